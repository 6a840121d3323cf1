//===- Simplify.cpp - Brings kernels into a form fit for analysis ---------===//
//
// Inlining gives each call path its own copy of a helper, so that one caller's
// hazard does not keep another wide, and lets SROA turn members and references
// into plain values. What is not inlined is still cloned and narrowed later.
//
//===----------------------------------------------------------------------===//

#include "SimdIdioms.h"
#include "SiteMarks.h"
#include "SplitMath.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace gpurw {

/// In instructions. These bound the growth of a call graph made of diamonds.
static constexpr unsigned largestSharedCallee = 2000;
static constexpr unsigned largestCaller = 30000;
/// Each level copies all below it, so a long chain of calls is cut into pieces.
static constexpr unsigned deepestInlining = 128;

/// Clang's header shuffles a double as two integers, which would read as code
/// that cares for its bits. So shuffles are replaced before anything is
/// inlined.
static void recognizeShuffles(Module &module) {
  static constexpr std::pair<StringLiteral, StringLiteral> modes[] = {
      {"_Z11__shfl_syncj", "idx"},
      {"_Z14__shfl_up_syncj", "up"},
      {"_Z16__shfl_down_syncj", "down"},
      {"_Z15__shfl_xor_syncj", "bfly"}};
  for (Function &function : make_early_inc_range(module)) {
    Type *type = function.getReturnType();
    for (auto [prefix, mode] : modes) {
      if (!function.getName().starts_with(prefix) ||
          !(type->isDoubleTy() || type->isFloatTy()))
        continue;
      std::string name =
          (shufflePrefix + mode + (type->isDoubleTy() ? ".f64" : ".f32")).str();
      auto *shuffle = cast<Function>(
          module.getOrInsertFunction(name, function.getFunctionType())
              .getCallee());
      shuffle->setConvergent();
      shuffle->setDoesNotThrow();
      function.replaceUsesWithIf(shuffle, [](Use &use) {
        auto *call = dyn_cast<CallBase>(use.getUser());
        return call && call->isCallee(&use);
      });
    }
  }
}

/// A struct that an inlined function returned is packed and unpacked again.
static void unpackStructs(Function &function) {
  SmallVector<WeakTrackingVH> unused;
  for (Instruction &instruction : instructions(function)) {
    auto *member = dyn_cast<ExtractValueInst>(&instruction);
    if (Value *packed = member
                            ? FindInsertedValue(member->getAggregateOperand(),
                                                member->getIndices())
                            : nullptr) {
      member->replaceAllUsesWith(packed);
      unused.emplace_back(member);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

static void promoteLocals(Function &function, bool splitsVectors) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  FunctionPassManager passes;
  passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  if (splitsVectors) {
    ScalarizerPassOptions options;
    options.ScalarizeLoadStore = true;
    passes.addPass(ScalarizerPass(options));
  }
  if (function.hasFnAttribute(hostAttribute))
    foldAlignmentTests(function);
  removeUnreachableBlocks(function);
  passes.run(function, analyses);
  unpackStructs(function);
  if (splitsVectors)
    recognizeSignMasks(function);
}

/// A library's expression objects point to each other, and each round of
/// promotion frees those that the last one's pointed to.
static void promoteNestedLocals(Function &function) {
  auto countLocals = [&] {
    return count_if(function.front(), IsaPred<AllocaInst>);
  };
  for (ptrdiff_t before = PTRDIFF_MAX, now = countLocals();
       now > 0 && now < before; before = std::exchange(now, countLocals()))
    promoteLocals(function, /*splitsVectors=*/false);
}

namespace {
struct Body {
  unsigned size;
  /// The levels of calls that were inlined into it.
  unsigned depth;
};
} // namespace

/// Returns the depth of `caller`.
static unsigned inlineCalls(Function &caller,
                            const DenseMap<Function *, Body> &inlinable) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(caller))
    if (auto *call = dyn_cast<CallBase>(&instruction);
        call && inlinable.contains(call->getCalledFunction()))
      calls.push_back(call);
  unsigned size = caller.getInstructionCount();
  unsigned depth = 0;
  // Later calls go first, so that splitting a block moves few instructions.
  for (CallBase *call : reverse(calls)) {
    auto [calleeSize, calleeDepth] = inlinable.at(call->getCalledFunction());
    bool isAffordable = call->getCalledFunction()->hasOneUse() ||
                        (calleeSize <= largestSharedCallee &&
                         size + calleeSize <= largestCaller) ||
                        calleeSize <= 10;
    InlineFunctionInfo info;
    if (isAffordable && !call->isNoInline() &&
        InlineFunction(*call, info, /*MergeAttributes=*/true).isSuccess()) {
      size += calleeSize;
      depth = std::max(depth, calleeDepth + 1);
    }
  }
  return depth;
}

void simplifyKernels(Module &module, ArrayRef<std::string> names) {
  auto kernels = map_to_vector(
      names, [&](StringRef name) { return module.getFunction(name); });
  recognizeShuffles(module);
  splitMathCalls(module);
  SetVector<Function *> reached = findReachedFunctions(kernels);
  DenseMap<Function *, Body> inlinable;
  for (Function *function : reached) {
    unsigned depth = inlineCalls(*function, inlinable);
    promoteLocals(*function, /*splitsVectors=*/false);
    if (depth < deepestInlining && !function->isInterposable() &&
        isInlineViable(*function).isSuccess())
      inlinable[function] = {function->getInstructionCount(), depth};
  }

  SetVector<Function *> remaining = findReachedFunctions(kernels);
  for (Function *function : remaining) {
    turnTagsIntoMarks(*function);
    // The x86 ABI passes pairs of floats as vectors.
    bool isHost = function->hasFnAttribute(hostAttribute);
    if (isHost)
      promoteNestedLocals(*function);
    promoteLocals(*function, /*splitsVectors=*/isHost);
  }
  for (Function *function : reverse(reached))
    if (!remaining.contains(function) && function->use_empty() &&
        function->isDiscardableIfUnused())
      function->eraseFromParent();
  removeSiteMarks(module);
}

} // namespace gpurw
