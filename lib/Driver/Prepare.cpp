//===- Prepare.cpp - Readies source for the rewriter ----------------------===//

#include "Prepare.h"
#include "Retyping.h"
#include "clang/AST/Decl.h"

using namespace llvm;

namespace gpurw {

void annotateUnit(const ParsedFile &parsed, const EditScope &scope,
                  Preparation &preparation) {
  for (const Function *function :
       findHostEntries(*parsed.module, [&](const Function &each) {
         return parsed.isDeclaredByUser(each.getName());
       }))
    if (auto *definition = cast_if_present<clang::FunctionDecl>(
            parsed.findDefinition(function->getName())))
      annotateFunction(*definition, scope, preparation);
}

Error prepareContexts(Workspace &workspace, const EditScope &scope,
                      Preparation &preparation) {
  SourceFacts all;
  std::set<unsigned> units;
  for (const LinkedKernels &kernels : workspace.linked) {
    const SourceFacts &facts = kernels.request.facts;
    all.add(facts);
    for (const auto &[line, calls] : facts.replacedCalls) {
      units.insert(kernels.units.begin(), kernels.units.end());
      for (const auto &[callee, names] : calls)
        all.replacedCalls[line][callee].insert(names.begin(), names.end());
    }
    for (const Context &context : make_second_range(facts.contexts))
      for (const CallRule &rule : context.rules)
        if (rule.hasMatched && (rule.kind == CallRule::Kind::Before ||
                                rule.kind == CallRule::Kind::After))
          preparation.warnings.emplace(
              rule.function.position,
              "hooks are not written into source; 'gpu-rewrite run', 'compile' "
              "and 'launch' call them");
  }
  for (const auto &[line, calls] : all.replacedCalls)
    for (const auto &[callee, names] : calls)
      if (!all.userFiles.contains(line.file) && !names.rbegin()->empty())
        preparation.warnings.emplace(
            line, "this call of '" + callee +
                      "' is in a system header, and is replaced only under "
                      "'gpu-rewrite compile' and 'launch'");
  std::vector<Preparation> found(workspace.units.size());
  Error error = workspace.revisit(
      to_vector(units), [&](unsigned unit, const ParsedFile &parsed) {
        replaceCalls(parsed.getSource().context, all, scope, found[unit]);
      });
  for (const Preparation &each : found)
    preparation.add(each);
  return error;
}

bool adoptPreparation(Session &session, const Workspace &workspace,
                      const Preparation &preparation) {
  FileEdits edits;
  for (const auto &[path, own] : preparation.edits)
    append_range(edits[path], make_second_range(own));
  if (edits.empty())
    return false;
  auto layer = std::make_shared<Retyping>();
  layer->patch = ProjectPatch(workspace.getTexts(), std::move(edits));
  session.preparations.push_back(std::move(layer));
  return true;
}

} // namespace gpurw
