//===- Lines.cpp - The source lines that PTX carries ----------------------===//

#include "gpu-rewrite/Target/NVPTX.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace gpurw {

/// Line tables mark the PTX as a debug build, which ptxas does not optimise.
/// Mere directives do not.
static void setDebugKind(Module &module,
                         DICompileUnit::DebugEmissionKind kind) {
  DebugInfoFinder found;
  found.processModule(module);
  if (found.compile_unit_count() == 0)
    return;
  const DICompileUnit &host = **found.compile_units().begin();
  module.getOrInsertNamedMetadata("llvm.dbg.cu")->clearOperands();
  DICompileUnit *unit = DIBuilder(module).createCompileUnit(
      host.getSourceLanguage(), host.getFile(), host.getProducer(),
      /*isOptimized=*/true,
      /*Flags=*/"", /*RV=*/0, /*SplitName=*/"", kind);
  for (DISubprogram *function : found.subprograms())
    if (function->getUnit())
      function->replaceUnit(unit);
}

/// ptxas cannot read a double quote in a path, even if it is escaped.
static void replaceQuotes(const Module &module) {
  DebugInfoFinder found;
  found.processModule(module);
  SmallVector<DIScope *> scopes(found.scopes());
  append_range(scopes, found.subprograms());
  for (DIScope *scope : scopes) {
    std::string path = scope->getFilename().str();
    std::ranges::replace(path, '"', '\'');
    if (path != scope->getFilename())
      scope->getFile()->replaceOperandWith(
          0, MDString::get(module.getContext(), path));
  }
}

void pointLinesAtUserCode(Module &module,
                          const std::set<std::string> &userFiles,
                          bool isForDebugger) {
  setDebugKind(module, isForDebugger ? DICompileUnit::LineTablesOnly
                                     : DICompileUnit::DebugDirectivesOnly);
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function)) {
      const DILocation *at = instruction.getDebugLoc();
      while (at && !userFiles.contains(at->getFilename().str()))
        at = at->getInlinedAt();
      if (at)
        instruction.setDebugLoc(at);
    }
  }
  replaceQuotes(module);
}

} // namespace gpurw
