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

/// A call of this and a type passes a value through, until it becomes a mark.
/// The inliner would fold a bitcast away.
static constexpr StringLiteral valueTag = "gpurw.value.";

static DILocation *locate(DILocalScope *scope, SiteId site,
                          const SiteTable &sites) {
  const SourcePosition &position = sites.getPosition(site);
  LLVMContext &context = scope->getContext();
  return DILocation::get(
      context, position.line, position.column,
      DILexicalBlockFile::get(context, scope->getNonLexicalBlockFileScope(),
                              DIFile::get(context, position.file, "."), site));
}

static SiteId getTaggedVariable(const Instruction &instruction,
                                StringRef prefix = siteAnnotationPrefix) {
  auto *tag = dyn_cast<IntrinsicInst>(&instruction);
  StringRef text;
  SiteId site = noSite;
  if (tag && tag->getIntrinsicID() == Intrinsic::var_annotation &&
      getConstantStringInfo(tag->getArgOperand(1), text) &&
      text.consume_front(prefix))
    text.consumeInteger(10, site);
  return site;
}

static bool isValueTag(const Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName().starts_with(valueTag);
}

static CallInst *createTag(Value *value, BasicBlock::iterator before,
                           DILocation *site) {
  std::string name = valueTag.str();
  raw_string_ostream(name) << *value->getType();
  auto *tag = CallInst::Create(before->getModule()->getOrInsertFunction(
                                   name, value->getType(), value->getType()),
                               value, "", before);
  tag->setDebugLoc(site);
  return tag;
}

/// The loads and stores of the numbers that `pointer` leads to.
static void findAccesses(Value *pointer, bool mayHoldPointer,
                         SmallVectorImpl<Instruction *> &accesses) {
  for (User *user : pointer->users()) {
    bool isAccess = getLoadStorePointerOperand(user) == pointer;
    Type *type = isAccess ? getLoadStoreType(user) : user->getType();
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user))
      findAccesses(user, /*mayHoldPointer=*/isa<AddrSpaceCastInst>(user) &&
                             mayHoldPointer,
                   accesses);
    else if (isAccess && (type->isIntegerTy() || type->isFloatingPointTy()))
      accesses.push_back(cast<Instruction>(user));
    else if (isa<LoadInst>(user) && type->isPointerTy() && mayHoldPointer)
      findAccesses(user, /*mayHoldPointer=*/false, accesses);
  }
}

/// Sends the values that a range is promised for through the range's site.
static void tagRange(Instruction &annotation, SiteId site,
                     const SiteTable &sites) {
  SmallVector<Instruction *> accesses;
  findAccesses(annotation.getOperand(0)->stripPointerCasts(),
               /*mayHoldPointer=*/true, accesses);
  const LineRange &lines = sites.getRangeLines(site);
  erase_if(accesses, [&](Instruction *access) {
    unsigned line = access->getDebugLoc() ? access->getDebugLoc().getLine() : 0;
    return !lines.file.empty() && (line < lines.first || line > lines.last);
  });
  // On `x = wrap(x)`, the promise is about the new value.
  bool isAboutWrites =
      !lines.file.empty() && any_of(accesses, IsaPred<StoreInst>);
  DILocation *at =
      locate(annotation.getFunction()->getSubprogram(), site, sites);
  for (Instruction *access : accesses) {
    if (isAboutWrites && isa<StoreInst>(access)) {
      access->setOperand(
          0, createTag(access->getOperand(0), access->getIterator(), at));
    } else if (!isAboutWrites && isa<LoadInst>(access)) {
      CallInst *tag = createTag(access, std::next(access->getIterator()), at);
      access->replaceUsesWithIf(tag,
                                [&](Use &use) { return use.getUser() != tag; });
    }
  }
  annotation.eraseFromParent();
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
        instruction.setDebugLoc(
            locate(at->getScope(), sites.getSiteOfLine(at->getLine()), sites));

      if (result != noSite && isa<ReturnInst>(instruction))
        instruction.setOperand(0, createTag(instruction.getOperand(0),
                                            instruction.getIterator(),
                                            locate(scope, result, sites)));
    }
    SmallVector<std::pair<Instruction *, SiteId>> ranges;
    for (Instruction &instruction : instructions(function))
      if (SiteId range = getTaggedVariable(instruction, rangeAnnotationPrefix))
        ranges.emplace_back(&instruction, range);
    for (auto [annotation, range] : ranges)
      tagRange(*annotation, range, sites);
  }
}

static Instruction *createMark(Value *value, BasicBlock::iterator before,
                               DebugLoc site) {
  auto *mark = new BitCastInst(value, value->getType(), "", before);
  mark->setDebugLoc(std::move(site));
  return mark;
}

/// Makes each copy into a `double2` or one of its kin a store for each member,
/// so that it gets marks.
static void splitCopies(Function &function,
                        const DenseMap<const Value *, DebugLoc> &variables) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *copy = dyn_cast<MemTransferInst>(&instruction);
    auto *store = dyn_cast<StoreInst>(&instruction);
    if (copy ? !isa<ConstantInt>(copy->getLength())
             : !store || !store->getValueOperand()->getType()->isStructTy())
      continue;
    Value *target = copy ? copy->getRawDest() : store->getPointerOperand();
    auto *variable = dyn_cast<AllocaInst>(getUnderlyingObject(target));
    auto *type =
        variable ? dyn_cast<StructType>(variable->getAllocatedType()) : nullptr;
    if (!type || !variables.contains(variable))
      continue;
    IRBuilder<> builder(&instruction);
    uint64_t count =
        copy ? cast<ConstantInt>(copy->getLength())->getZExtValue() /
                   sizeof(double)
             : store->getValueOperand()->getType()->getStructNumElements();
    for (unsigned index = 0; index < count; ++index) {
      auto getMember = [&](Value *vector) {
        return builder.CreateConstInBoundsGEP1_32(builder.getDoubleTy(), vector,
                                                  index);
      };
      builder.CreateStore(
          copy ? builder.CreateLoad(builder.getDoubleTy(),
                                    getMember(copy->getRawSource()))
               : builder.CreateExtractValue(store->getValueOperand(), index),
          getMember(target));
    }
    instruction.eraseFromParent();
  }
}

void turnTagsIntoMarks(Function &function) {
  DenseMap<const Value *, DebugLoc> siteOfVariable;
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    if (getTaggedVariable(instruction) != noSite)
      siteOfVariable[instruction.getOperand(0)->stripPointerCasts()] =
          instruction.getDebugLoc();
    else if (isValueTag(instruction))
      instruction.replaceAllUsesWith(createMark(instruction.getOperand(0),
                                                instruction.getIterator(),
                                                instruction.getDebugLoc()));
    else
      continue;
    instruction.eraseFromParent();
  }

  splitCopies(function, siteOfVariable);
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
      if (isValueTag(instruction))
        instruction.replaceAllUsesWith(instruction.getOperand(0));
      else if (getTaggedVariable(instruction) == noSite)
        continue;
      instruction.eraseFromParent();
    }
  }
  for (Function &function : make_early_inc_range(module))
    if (function.getName().starts_with(valueTag))
      function.eraseFromParent();
  for (GlobalVariable &text : make_early_inc_range(module.globals())) {
    text.removeDeadConstantUsers();
    if (text.getSection() == "llvm.metadata" && text.hasPrivateLinkage() &&
        text.use_empty())
      text.eraseFromParent();
  }
}

} // namespace gpurw
