//===- Loops.cpp - What decides when a loop of launches ends --------------===//

#include "Loops.h"
#include "Stubs.h"
#include "gpu-rewrite/Numerics/Tolerances.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpurw {
namespace {

/// What is known of the whole file.
struct HostCode {
  HostMemory &memory;
  /// The stubs that each function may launch, directly or not.
  std::map<const Value *, std::set<const Value *>> launches;
  /// Calls of libraries, which may compute one buffer from another.
  std::map<HostObject, std::vector<std::pair<HostAddress, const CallBase *>>>
      libraryCalls;
};

/// Follows a tested value back to the memory that it comes from.
class Tracer {
public:
  Tracer(HostCode &code, LoopTest &test) : code(code), test(test) {}
  void trace(const Value *start);

private:
  void addPointer(const Value *pointer, bool isWhole);
  void addSourcesOf(const HostAddress &address);

  HostCode &code;
  LoopTest &test;
  SetVector<const Value *> values;
  std::set<HostAddress> visited;
  std::vector<HostAddress> pending;
};

} // namespace

static constexpr size_t longestTrace = 20000;

static bool isLibraryCall(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || callee->isIntrinsic())
    return false;
  StringRef name = callee->getName();
  return !name.ltrim('_').starts_with("cuda") && !name.contains("printf") &&
         !name.starts_with("_ZNS") && !name.starts_with("_ZSt");
}

void Tracer::addPointer(const Value *pointer, bool isWhole) {
  if (!pointer->getType()->isPointerTy())
    return;
  for (HostAddress address : code.memory.resolve(pointer)) {
    if (isWhole || address.index)
      address = {address.object, 0, address.object.root};
    if (visited.insert(address).second)
      pending.push_back(address);
  }
}

void Tracer::addSourcesOf(const HostAddress &address) {
  test.objects.insert(address.object);
  for (const HostMemory::Write &write : code.memory.getWrites(address.object)) {
    int64_t distance = address.offset - write.target.offset;
    if (write.value && write.target.mayMeet(address)) {
      values.insert(write.value);
    } else if (write.source &&
               (write.target.mayMeet(address) ||
                (distance > 0 &&
                 distance < write.length.value_or(INT64_MAX)))) {
      test.readsDevice |= !isa<MemTransferInst>(write.instruction);
      addPointer(write.source, /*isWhole=*/true);
    }
  }
  for (auto [argument, call] : code.libraryCalls[address.object])
    if (argument.mayMeet(address))
      for (const Value *other : call->args())
        addPointer(other, /*isWhole=*/false);
}

void Tracer::trace(const Value *start) {
  size_t next = values.size();
  values.insert(start);
  while ((next < values.size() || !pending.empty()) && next < longestTrace) {
    if (!pending.empty()) {
      HostAddress address = pending.back();
      pending.pop_back();
      addSourcesOf(address);
      continue;
    }
    const Value *value = values[next++];
    auto *call = dyn_cast<CallBase>(value);
    if (value->getType()->isPointerTy())
      continue;
    if (auto *load = dyn_cast<LoadInst>(value)) {
      addPointer(load->getPointerOperand(), /*isWhole=*/false);
    } else if (call && !value->getType()->isIntegerTy()) {
      test.readsDevice |= code.launches.contains(call->getCalledOperand());
      for (const Value *argument : call->args()) {
        values.insert(argument);
        addPointer(argument, /*isWhole=*/true);
      }
    } else if (!call && isa<Instruction>(value)) {
      values.insert_range(cast<User>(value)->operand_values());
    }
    values.insert_range(getAlternatives(value));
  }
}

/// If `value` is a sum, the term that may be the total so far.
static const Value *getAugend(const Value *value) {
  auto *fused = dyn_cast<IntrinsicInst>(value);
  if (fused && fused->getIntrinsicID() == Intrinsic::fmuladd)
    return fused->getArgOperand(2);
  auto *sum = dyn_cast<BinaryOperator>(value);
  if (!sum || (sum->getOpcode() != Instruction::FAdd &&
               sum->getOpcode() != Instruction::FSub))
    return nullptr;
  return sum->getOperand(sum->getOpcode() == Instruction::FAdd &&
                         isa<PHINode>(sum->getOperand(1)) &&
                         !isa<PHINode>(sum->getOperand(0)));
}

/// Whether `value` only ever has steps added to it, as a simulation's time has.
static bool isClock(const Value *value, const Loop &loop, HostMemory &memory) {
  if (isa<FPExtInst, FPTruncInst>(value))
    value = cast<User>(value)->getOperand(0);
  if (const Value *before = getAugend(value))
    value = before;
  if (auto *carried = dyn_cast<PHINode>(value))
    return carried->getParent() == loop.getHeader() &&
           all_of(carried->incoming_values(), [&](const Use &next) {
             return !loop.contains(carried->getIncomingBlock(next)) ||
                    getAugend(next) == carried;
           });
  auto *load = dyn_cast<LoadInst>(value);
  if (!load)
    return false;
  bool advances = false;
  for (const HostAddress &address : memory.resolve(load->getPointerOperand())) {
    for (const HostMemory::Write &write : memory.getWrites(address.object)) {
      if (!write.target.mayMeet(address) || !loop.contains(write.instruction))
        continue;
      if (!write.value || !getAugend(write.value))
        return false;
      auto *before = dyn_cast<LoadInst>(getAugend(write.value));
      advances |=
          before && before->getPointerOperand() == load->getPointerOperand();
    }
  }
  return advances;
}

static bool mayNeedDigits(const FCmpInst &compare, const Loop &loop,
                          HostMemory &memory) {
  if (is_contained({FCmpInst::FCMP_ORD, FCmpInst::FCMP_UNO},
                   compare.getPredicate()))
    return false;
  return none_of(compare.operand_values(), [&](const Value *side) {
    auto *limit = dyn_cast<ConstantFP>(side);
    return isClock(side, loop, memory) ||
           (limit &&
            (limit->isInfinity() ||
             (!compare.isEquality() &&
              (side->getType()->isDoubleTy() || side->getType()->isFloatTy()) &&
              std::abs(limit->getValueAPF().convertToDouble()) >=
                  coarseThreshold)));
  });
}

static const Value *getCondition(const BasicBlock *block) {
  const Instruction *last = block->getTerminator();
  auto *branch = dyn_cast<BranchInst>(last);
  return isa<SwitchInst>(last) || (branch && branch->isConditional())
             ? last->getOperand(0)
             : nullptr;
}

/// The comparisons of reals, and the loads of flags, that the ways out of
/// `loop` hang on. A way that only leads to an abort does not count.
static SmallVector<const Instruction *> findExitTests(const Loop &loop) {
  SetVector<const Value *> conditions;
  SmallVector<Loop::Edge> exits;
  loop.getExitEdges(exits);
  for (auto [from, to] : exits)
    if (!isa<UnreachableInst>(to->getTerminator()))
      conditions.insert(getCondition(from));

  SmallVector<const Instruction *> tests;
  for (size_t next = 0; next < conditions.size() && next < longestTrace;
       ++next) {
    auto *step = dyn_cast_if_present<Instruction>(conditions[next]);
    if (!step || !step->getType()->isIntegerTy() ||
        (step->getFunction() == loop.getHeader()->getParent() &&
         !loop.contains(step)))
      continue;
    if (isa<FCmpInst, LoadInst>(step)) {
      tests.push_back(step);
      continue;
    }
    conditions.insert_range(getAlternatives(step));
    if (!isa<CallBase>(step))
      conditions.insert_range(step->operand_values());
    // A flag is set on one way into the block, and not on another.
    auto *merge = dyn_cast<PHINode>(step);
    if (!merge || merge->getParent() == loop.getHeader())
      continue;
    for (const BasicBlock *way : merge->blocks()) {
      conditions.insert(getCondition(way));
      if (const BasicBlock *before = way->getSinglePredecessor())
        conditions.insert(getCondition(before));
    }
  }
  return tests;
}

static void survey(const Module &host, HostCode &code) {
  for (const Function &function : host) {
    for (const Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<CallBase>(&instruction);
      if (call && isLaunch(*call))
        for (const HostAddress &stub :
             code.memory.resolve(call->getArgOperand(LaunchedFunction)))
          code.launches[&function].insert(stub.object.root);
      if (!call || !isLibraryCall(*call))
        continue;
      for (const Value *argument : call->args())
        if (argument->getType()->isPointerTy())
          for (const HostAddress &address : code.memory.resolve(argument))
            code.libraryCalls[address.object].emplace_back(address, call);
    }
  }
  SmallVector<const Value *> work(make_first_range(code.launches));
  while (!work.empty()) {
    const Value *callee = work.pop_back_val();
    for (const Use &use : callee->uses()) {
      auto *call = dyn_cast<CallBase>(use.getUser());
      if (!call || !call->isCallee(&use))
        continue;
      std::set<const Value *> &stubs = code.launches[call->getFunction()];
      size_t before = stubs.size();
      stubs.insert(code.launches[callee].begin(), code.launches[callee].end());
      if (stubs.size() != before)
        work.push_back(call->getFunction());
    }
  }
}

static std::set<const Value *> findLaunched(const Loop &loop, HostCode &code) {
  std::set<const Value *> stubs;
  for (const BasicBlock *block : loop.blocks()) {
    for (const Instruction &instruction : *block) {
      auto *call = dyn_cast<CallBase>(&instruction);
      if (call && isLaunch(*call))
        stubs.insert(call->getArgOperand(LaunchedFunction));
      if (auto known =
              code.launches.find(call ? call->getCalledOperand() : nullptr);
          known != code.launches.end())
        stubs.insert(known->second.begin(), known->second.end());
    }
  }
  return stubs;
}

static SourcePosition locate(const Instruction &test, const Loop &loop,
                             const SourceFacts &source) {
  for (const DILocation *at :
       {test.getDebugLoc().get(), loop.getStartLoc().get()})
    for (; at; at = at->getInlinedAt())
      if (at->getLine() != 0 &&
          source.userFiles.contains(at->getFilename().str()))
        return {at->getFilename().str(), at->getLine(), at->getColumn()};
  return {};
}

std::vector<LoopTest> findLoopTests(Module &host, HostMemory &memory,
                                    const SourceFacts &source) {
  HostCode code{memory, {}, {}};
  survey(host, code);
  std::vector<LoopTest> tests;
  for (Function &function : host) {
    if (!code.launches.contains(&function))
      continue;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (const Loop *loop : loops.getLoopsInPreorder()) {
      std::set<const Value *> launched = findLaunched(*loop, code);
      if (launched.empty())
        continue;
      for (const Instruction *exit : findExitTests(*loop)) {
        auto *compare = dyn_cast<FCmpInst>(exit);
        LoopTest test{locate(*exit, *loop, source), {}, false, launched};
        if (test.position.line == 0 ||
            (compare && !mayNeedDigits(*compare, *loop, memory)))
          continue;
        Tracer(code, test).trace(exit);
        test.readsDevice &= compare != nullptr;
        tests.push_back(std::move(test));
      }
    }
  }
  return tests;
}

} // namespace gpurw
