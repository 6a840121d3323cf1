//===- CpuEntries.cpp - Makes work-items into CPU loops -------------------===//

#include "../Optimizer.h"
#include "Barriers.h"
#include "Divisions.h"
#include "Lanes.h"
#include "PartialSums.h"
#include "Streams.h"
#include "Vectorizer.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Target/CPU.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpurw {

static constexpr StringLiteral vectorMathPrefix = "gpurw_";

/// Everything of -O3 that comes before vectorising and unrolling.
static constexpr StringLiteral simplification = "thinlto-pre-link<O3>";

/// Small groups and the edges of a tree leave fewer lanes idle, and less lives
/// across a barrier.
static constexpr unsigned lanesInGroups = 16;

std::string getCpuEntryName(const ArrayKernel &kernel, const CpuIsa &isa) {
  return (kernel.name + "_" + isa.name).str();
}

static void setFeatures(Function &function, const CpuIsa &isa) {
  function.addFnAttr("target-cpu", "x86-64");
  function.addFnAttr("tune-cpu", "generic");
  function.addFnAttr("target-features", isa.features);
  function.addFnAttr("min-legal-vector-width", "512");
  function.addFnAttr("prefer-vector-width", "512");
}

/// The C name of the math function that `call` calls. By now LLVM has made
/// some of them intrinsics.
static std::string getMathFunctionName(const CallInst &call) {
  Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration())
    return "";
  StringRef name = callee->getName();
  if (!name.consume_front("llvm."))
    return name.str();
  return (name.split('.').first + (call.getType()->isFloatTy() ? "f" : ""))
      .str();
}

static Error inlineVectorMath(Module &module, ArrayRef<Function *> items,
                              StringRef path) {
  return linkLibrary(module, path, [&](Module &library) {
    for (Function &function : library)
      if (!function.isDeclaration())
        function.addFnAttr(Attribute::AlwaysInline);
    for (Function *item : items) {
      for (Instruction &instruction :
           make_early_inc_range(instructions(item))) {
        auto *call = dyn_cast<CallInst>(&instruction);
        std::string name =
            call ? (vectorMathPrefix + getMathFunctionName(*call)).str() : "";
        if (!call || !library.getFunction(name) ||
            library.getFunction(name)->getFunctionType() !=
                call->getFunctionType())
          continue;
        IRBuilder<> builder(call);
        call->replaceAllUsesWith(builder.CreateCall(
            module.getOrInsertFunction(name, call->getFunctionType()),
            SmallVector<Value *>(call->args())));
        call->eraseFromParent();
      }
    }
  });
}

static void callLibm(Module &module) {
  for (Function &function : module)
    if (StringRef name = function.getName(); name.consume_front(libmPrefix))
      function.replaceAllUsesWith(
          module.getOrInsertFunction(name, function.getFunctionType())
              .getCallee());
}

static IRBuilder<> startEntry(Function &entry, const ArrayKernel &kernel,
                              const CpuIsa &isa) {
  setFeatures(entry, isa);
  entry.setDoesNotThrow();
  // This is what lets the captures be loaded once, outside the loop.
  entry.addParamAttrs(0, AttrBuilder(entry.getContext())
                             .addAttribute(Attribute::NoAlias)
                             .addDereferenceableAttr(kernel.closureSize)
                             .addAlignmentAttr(kernel.closureAlignment));
  return IRBuilder<>(BasicBlock::Create(entry.getContext(), "", &entry));
}

/// `work` does one work-item or, if it takes a mask, a vector of them.
static void addEntry(Function &work, const ArrayKernel &kernel,
                     const CpuIsa &isa) {
  work.setLinkage(GlobalValue::InternalLinkage);
  work.addFnAttr(Attribute::AlwaysInline);
  unsigned lanes =
      work.arg_size() == 3
          ? 1
          : cast<FixedVectorType>(work.getArg(3)->getType())->getNumElements();
  if (lanes > 1)
    setFeatures(work, isa);
  Type *index = work.getArg(1)->getType();
  auto *type = FunctionType::get(work.getReturnType(),
                                 {work.getArg(0)->getType(), index, index,
                                  index, Type::getInt1Ty(work.getContext())},
                                 /*isVarArg=*/false);
  Function *entry =
      Function::Create(type, GlobalValue::ExternalLinkage,
                       getCpuEntryName(kernel, isa), work.getParent());
  IRBuilder<> builder = startEntry(*entry, kernel, isa);

  // The last items run under a mask, so that they get the very same results.
  auto emitSome = [&](IRBuilderBase &at, ArrayRef<Value *> range) {
    SmallVector<Value *> arguments{range[0], range[1], range[3]};
    if (lanes > 1) {
      Value *count = at.CreateVectorSplat(
          lanes,
          at.CreateTrunc(at.CreateSub(range[2], range[1]), at.getInt16Ty()));
      arguments.push_back(
          at.CreateICmpULT(at.CreateStepVector(count->getType()), count));
    }
    return at.CreateCall(&work, arguments);
  };
  Value *closure = entry->getArg(0);
  Value *begin = entry->getArg(1);
  Value *end = entry->getArg(2);
  Value *row = entry->getArg(3);
  Value *step = builder.getInt64(lanes);
  if (hasBarrier(work)) {
    emitGroup(builder, lanes, emitSome);
    builder.CreateRetVoid();
    return;
  }
  if (lanes > 1) {
    Value *leftOver = builder.CreateURem(builder.CreateSub(end, begin), step);
    begin = buildLoop(
        builder, begin, builder.CreateSub(end, leftOver), step,
        [&](Value *first) {
          builder.CreateCall(
              &work, {closure, first, row,
                      builder.getAllOnesMask(ElementCount::getFixed(lanes))});
        });
  }
  buildLoop(builder, begin, end, step, [&](Value *first) {
    emitSome(builder, {closure, first, end, row});
  });
  builder.CreateRetVoid();
}

static bool computesInDouble(Function &function,
                             SmallPtrSetImpl<Function *> &seen) {
  return seen.insert(&function).second &&
         any_of(instructions(function), [&](Instruction &instruction) {
           auto *call = dyn_cast<CallInst>(&instruction);
           if (call && !call->getCalledFunction()->isDeclaration())
             return computesInDouble(*call->getCalledFunction(), seen);
           return isa<BinaryOperator, FCmpInst, CallInst>(instruction) &&
                  any_of(instruction.operands(), [](Value *operand) {
                    return operand->getType()->isDoubleTy();
                  });
         });
}

Expected<std::vector<CpuKernelFacts>>
addCpuEntries(Module &module, ArrayRef<ArrayKernel> kernels,
              StringRef vectorMath, bool vectorizes) {
  StripDebugInfo(module);
  prepareGroups(module);
  Optimizer optimizer(module.getTargetTriple(), "x86-64", "");
  if (Error error = optimizer.run(module, simplification, /*vectorizes=*/false))
    return error;

  // The inline math functions need FMA, so the baseline keeps a copy without
  // them.
  std::vector<Function *> items;
  std::vector<CpuKernelFacts> facts;
  for (const ArrayKernel &kernel : kernels) {
    SmallPtrSet<Function *, 4> seen;
    facts.push_back(
        {"", computesInDouble(*module.getFunction(kernel.item), seen)});
    ValueToValueMapTy unused;
    items.push_back(CloneFunction(module.getFunction(kernel.item), unused));
    setFeatures(*items.back(), cpuIsas[1]);
  }
  if (!vectorMath.empty())
    if (Error error = inlineVectorMath(module, items, vectorMath))
      return error;
  callLibm(module);
  if (Error error = optimizer.run(
          module,
          "always-inline,function(early-cse,instcombine<no-verify-fixpoint>,"
          "scalarizer<load-store>,instsimplify,simplifycfg,lower-switch,"
          "unreachableblockelim,fix-irreducible,loop-simplify,lcssa)",
          /*vectorizes=*/false))
    return error;

  for (auto [kernel, item, found] : zip(kernels, items, facts)) {
    addEntry(*module.getFunction(kernel.item), kernel, cpuIsas.front());
    if (vectorizes && !vectorMath.empty())
      addPartialSums(*item);
    Shapes shapes(*item);
    found.obstacle = isTooLongForVectors(*item) && !kernel.hasGroups
                         ? "it is too long"
                         : shapes.findObstacle();
    for (const CpuIsa &isa : drop_begin(cpuIsas)) {
      unsigned lanes = 1;
      if (vectorizes && found.obstacle.empty())
        lanes =
            kernel.hasGroups ? lanesInGroups : chooseLanes(*item, shapes, isa);
      addEntry(lanes > 1 ? *vectorize(*item, shapes, lanes) : *item, kernel,
               isa);
    }
    item->setLinkage(GlobalValue::InternalLinkage);
  }
  if (Error error = optimizer.run(
          module,
          (prepareSplit + "," + simplification + "," + splitAtBarriers).str(),
          /*vectorizes=*/false))
    return error;
  for (Function &function : module)
    for (const CpuIsa &isa : drop_begin(cpuIsas))
      if (function.getFnAttribute("target-features").getValueAsString() ==
          isa.features)
        speedUpDivisions(function, isa);
  for (const ArrayKernel &kernel : kernels)
    for (const CpuIsa &isa : drop_begin(cpuIsas))
      orderAccesses(*module.getFunction(getCpuEntryName(kernel, isa)), isa);
  return facts;
}

} // namespace gpurw
