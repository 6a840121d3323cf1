//===- Verify.cpp - Checks edited source against the plan -----------------===//

#include "Patch.h"
#include "Tasks.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"

#include <ranges>

using namespace llvm;

namespace gpurw {

using LineAspect = std::tuple<std::string, unsigned, Aspect>;

/// The lines on which the plans narrow arithmetic, and leave nothing wide.
static std::set<LineAspect> findNarrowLines(ArrayRef<Plan> plans) {
  std::map<std::string, std::string> realPaths;
  std::set<LineAspect> narrowed;
  std::set<LineAspect> wide;
  for (const Plan &plan : plans) {
    for (const Decision &decision : plan.getDecisions()) {
      auto [path, isNew] = realPaths.try_emplace(decision.position.file);
      if (isNew)
        path->second = getRealPath(decision.position.file);
      LineAspect line{path->second, decision.position.line, decision.aspect};
      // What a guard narrows stays wide in the fallback.
      if (!decision.isNarrowed() || decision.ground == Ground::Guarded ||
          decision.rule == Rule::GuardedInteger) {
        if (!decision.isVariable &&
            (decision.isOperation || decision.aspect == Aspect::Integer))
          wide.insert(line);
      } else if (decision.isOperation) {
        narrowed.insert(line);
      }
    }
  }
  std::erase_if(narrowed,
                [&](const LineAspect &line) { return wide.contains(line); });
  return narrowed;
}

Error verify(Session &session, const ProjectFiles &files,
             const Workspace &original, const ProjectPatch &patch,
             ArrayRef<Plan> plans) {
  if (patch.edited.empty())
    return Error::success();
  Workspace workspace(session, files);
  if (Error error = workspace.readEdited(original, patch.edited))
    return error;
  std::vector<std::vector<WideInstruction>> work(workspace.linked.size());
  if (Error error = runTasks(
          session, "checking", workspace.getKernelFiles(),
          [&](Session &worker, size_t index) {
            return workspace.findWideWork(worker, workspace.linked[index])
                .moveInto(work[index]);
          }))
    return error;

  std::map<std::string, std::vector<unsigned>> origins;
  for (const auto &[path, edits] : patch.edits)
    origins[path] = traceLines(patch.sources.at(path), edits);
  std::set<LineAspect> narrowLines = findNarrowLines(plans);
  unsigned count = 0;
  for (const WideInstruction &instruction : work | std::views::join) {
    std::string path = getRealPath(instruction.position.file);
    unsigned line = instruction.position.line;
    if (auto traced = origins.find(path); traced != origins.end())
      line = line < traced->second.size() ? traced->second[line] : 0;
    bool isInteger = instruction.kind == WideInstruction::Kind::Integer;
    // Work without a site is a library's, or moves a value to or from double
    // memory.
    if (instruction.site == noSite ||
        instruction.kind == WideInstruction::Kind::Conversion ||
        !narrowLines.erase(
            {path, line, isInteger ? Aspect::Integer : Aspect::Float}))
      continue;
    ++count;
    session.printer.print({instruction.position.file, line},
                          SourceMgr::DK_Error,
                          Twine("after the edit this line still computes in ") +
                              (isInteger ? "64-bit integers" : "double"));
  }
  if (count > 0)
    return internalError(
        "the rewritten source has 64-bit work that the plan does not explain, "
        "so nothing was "
        "written; '// gpu-rewrite: keep' on those lines leaves them alone");
  return Error::success();
}

} // namespace gpurw
