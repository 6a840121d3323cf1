//===- Rewrite.cpp - The rewrite command ----------------------------------===//

#include "AuditFindings.h"
#include "Commands.h"
#include "SourceKernels.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {

/// Mends the promotions in templates and macros, which the rewriter itself does
/// not edit, and notes that in `plan`.
static std::vector<Edit> fixUneditablePromotions(ParsedFile &parsed,
                                                 const std::string &file,
                                                 Plan &plan) {
  std::vector<DoubleExpression> expressions =
      findDoubleExpressions(parsed.source.context, parsed.source.sites);
  std::vector<Patch> patches;
  std::set<SiteId> mended;
  for (auto &[accident, fix] : findSafeFixes(parsed, expressions, plan)) {
    auto isOutOfReach = [&](const Patch &patch) {
      return patch.file == file &&
             (accident->isInTemplate || patch.isInMacroBody);
    };
    if (!accident->isDeviceOnly || fix.patches.empty() ||
        !all_of(fix.patches, isOutOfReach))
      continue;
    append_range(patches, fix.patches);
    mended.insert(accident->sites.begin(), accident->sites.end());
  }
  for (Decision decision : std::vector(plan.getDecisions())) {
    if (decision.aspect != Aspect::Float ||
        !mended.contains(decision.place.site))
      continue;
    decision.outcome = Outcome::Narrowed;
    decision.rule = Rule::NarrowFloat;
    decision.ground = Ground::Assumed;
    decision.reason = "float code fell into it";
    plan.add(std::move(decision));
  }
  return getEdits(patches, file);
}

/// Plans for the text of `parsed` and returns the edits.
static Expected<std::vector<Edit>>
findEdits(Session &session, const ParseJob &job, ParsedFile &parsed) {
  Expected<SourceKernels> kernels = takeKernels(session, job, parsed);
  if (!kernels)
    return kernels.takeError();
  std::vector<Edit> edits;
  if (kernels->names.empty())
    return edits;
  SourceRewriter rewriter(parsed.source);
  kernels->request.text = rewriter.getConstraints();
  Expected<PlannedModule> planned = session.plan(
      std::move(kernels->module), kernels->names, kernels->request);
  if (!planned)
    return planned.takeError();

  // A variable that only holds floats is not worth a patch on its own.
  Tally tally;
  tally.add(planned->plan);
  if (tally.changesAnything())
    edits = rewriter.rewrite(planned->plan);
  if (job.policy.floats == Narrowing::Promotions) {
    std::vector<Edit> all;
    std::ranges::merge(
        edits, fixUneditablePromotions(parsed, job.file, planned->plan),
        std::back_inserter(all), [](const Edit &a, const Edit &b) {
          return a.span.begin < b.span.begin;
        });
    edits = std::move(all);
  }
  session.report(planned->plan, kernels->request.costs);
  return edits;
}

/// The path of `file` from the current folder, or only its name if it is
/// outside.
static std::string getRelativePath(StringRef file) {
  SmallString<128> path(file);
  SmallString<128> here;
  if (sys::fs::make_absolute(path) || sys::fs::current_path(here))
    return file.str();
  sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  StringRef relative = path;
  return (relative.consume_front((StringRef(here).rtrim('/') + "/").str())
              ? relative
              : sys::path::filename(file))
      .str();
}

static Error rewriteFile(Session &session, const std::string &file,
                         std::vector<OutputFile> &outputs) {
  const Options &options = session.options;
  Expected<ParseJob> job = session.makeJob(file, options.archs.front());
  if (!job)
    return job.takeError();
  std::string source;
  if (Error error = readFile(file).moveInto(source))
    return error;
  job->texts[file] = source;
  std::vector<Edit> edits;
  if (Error error = parse(
          *job, session.llvmContext, session.log, [&](ParsedFile &parsed) {
            return findEdits(session, *job, parsed).moveInto(edits);
          }))
    return error;
  std::string text = applyEdits(source, edits);
  if (text != source)
    if (Error error = checkEdited(session, file, {{file, text}}))
      return error;

  if (options.printsDiff)
    outputs.push_back({"-", formatDiff(getRelativePath(file), source, edits)});
  else if (!options.outputFolder.empty())
    outputs.push_back(
        {options.outputFolder + "/" + getRelativePath(file), text});
  else if (!options.editsInPlace)
    outputs.push_back({options.output.empty() ? "-" : options.output, text});
  else if (text != source)
    outputs.push_back({file, text});
  return Error::success();
}

Error rewriteFiles(Session &session) {
  std::vector<OutputFile> outputs;
  for (const std::string &file : session.options.files)
    if (Error error = rewriteFile(session, file, outputs))
      return error;
  if (Error error = session.checkKernelNames())
    return error;
  if (!session.options.outputFolder.empty()) {
    std::set<std::string> paths;
    for (const OutputFile &output : outputs)
      if (!paths.insert(output.path).second)
        return inputError("two files would both be written to '" + output.path +
                          "'; run from a folder that contains them both");
    for (const std::string &path : paths)
      if (std::error_code problem =
              sys::fs::create_directories(sys::path::parent_path(path)))
        return inputError("cannot create the folder for '" + path +
                          "': " + problem.message());
  }
  return session.finish(std::move(outputs));
}

} // namespace gpurw
