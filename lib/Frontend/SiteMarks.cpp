//===- SiteMarks.cpp - Carries site ids through LLVM IR -------------------===//

#include "SiteMarks.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpurw {

/// Passes a returned double through. The inliner would fold a bitcast away.
static constexpr StringLiteral resultTag = "gpurw.result";

static DILocation *locate(DILocalScope *scope, SiteId site,
                          const SiteTable &sites) {
  const SourcePosition &position = sites.getPosition(site);
  LLVMContext &context = scope->getContext();
  return DILocation::get(
      context, position.line, position.column,
      DILexicalBlockFile::get(context, scope->getNonLexicalBlockFileScope(),
                              DIFile::get(context, position.file, "."), site));
}

static SiteId getTaggedVariable(const Instruction &instruction) {
  auto *tag = dyn_cast<IntrinsicInst>(&instruction);
  StringRef text;
  SiteId site = noSite;
  if (tag && tag->getIntrinsicID() == Intrinsic::var_annotation &&
      getConstantStringInfo(tag->getArgOperand(1), text) &&
      text.consume_front(siteAnnotationPrefix))
    text.consumeInteger(10, site);
  return site;
}

static bool isResultTag(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == resultTag;
}

void markSites(Module &module, const SiteTable &sites,
               function_ref<const clang::Decl *(StringRef)> findDefinition) {
  for (Function &function : module) {
    DISubprogram *scope = function.getSubprogram();
    if (!scope)
      continue;
    SiteId result = function.getReturnType()->isDoubleTy()
                        ? sites.get(findDefinition(function.getName()))
                        : noSite;
    for (Instruction &instruction : instructions(function)) {
      DILocation *at = instruction.getDebugLoc();
      if (SiteId variable = getTaggedVariable(instruction))
        instruction.setDebugLoc(locate(scope, variable, sites));
      else if (at && at->getFilename().ends_with(siteFileName) &&
               at->getLine() != 0)
        instruction.setDebugLoc(locate(at->getScope(), at->getLine(), sites));

      if (result != noSite && isa<ReturnInst>(instruction)) {
        IRBuilder<> builder(&instruction);
        builder.SetCurrentDebugLocation(locate(scope, result, sites));
        Type *type = function.getReturnType();
        instruction.setOperand(
            0, builder.CreateCall(
                   module.getOrInsertFunction(resultTag, type, type),
                   instruction.getOperand(0)));
      }
    }
  }
}

static Instruction *createMark(Value *value, BasicBlock::iterator before,
                               DebugLoc site) {
  auto *mark = new BitCastInst(value, value->getType(), "", before);
  mark->setDebugLoc(std::move(site));
  return mark;
}

void turnTagsIntoMarks(Function &function) {
  DenseMap<const Value *, DebugLoc> siteOfVariable;
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    if (getTaggedVariable(instruction) != noSite)
      siteOfVariable[instruction.getOperand(0)->stripPointerCasts()] =
          instruction.getDebugLoc();
    else if (isResultTag(instruction))
      instruction.replaceAllUsesWith(createMark(instruction.getOperand(0),
                                                instruction.getIterator(),
                                                instruction.getDebugLoc()));
    else
      continue;
    instruction.eraseFromParent();
  }

  for (Instruction &access : make_early_inc_range(instructions(function))) {
    Value *pointer = getLoadStorePointerOperand(&access);
    auto variable =
        siteOfVariable.find(pointer ? getUnderlyingObject(pointer) : nullptr);
    if (variable == siteOfVariable.end() ||
        !(getLoadStoreType(&access)->isDoubleTy() ||
          getLoadStoreType(&access)->isIntegerTy(64)))
      continue;
    if (isa<StoreInst>(access)) {
      access.setOperand(0, createMark(access.getOperand(0),
                                      access.getIterator(), variable->second));
    } else {
      Instruction *mark = createMark(&access, std::next(access.getIterator()),
                                     variable->second);
      access.replaceUsesWithIf(mark,
                               [&](Use &use) { return use.getUser() != mark; });
    }
  }
}

void removeSiteMarks(Module &module) {
  for (Function &function : module) {
    for (Instruction &instruction :
         make_early_inc_range(instructions(function))) {
      if (isResultTag(instruction))
        instruction.replaceAllUsesWith(instruction.getOperand(0));
      else if (getTaggedVariable(instruction) == noSite)
        continue;
      instruction.eraseFromParent();
    }
  }
  if (Function *tag = module.getFunction(resultTag))
    tag->eraseFromParent();
  for (GlobalVariable &text : make_early_inc_range(module.globals())) {
    text.removeDeadConstantUsers();
    if (text.getSection() == "llvm.metadata" && text.hasPrivateLinkage() &&
        text.use_empty())
      text.eraseFromParent();
  }
}

} // namespace gpurw
