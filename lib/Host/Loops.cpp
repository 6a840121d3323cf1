//===- Loops.cpp - What decides when a loop of launches ends --------------===//

#include "Loops.h"
#include "ExitTests.h"
#include "Stubs.h"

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
  Tracer(HostCode &code, const Loop &loop, LoopTest &test)
      : code(code), loop(loop), test(test) {}
  void trace(const Value *start);

private:
  void addPointer(const Value *pointer, bool isWhole);
  void addSourcesOf(const HostAddress &address);

  HostCode &code;
  const Loop &loop;
  LoopTest &test;
  bool comparesReals = false;
  SetVector<const Value *> values;
  std::set<HostAddress> visited;
  std::vector<HostAddress> pending;
};

} // namespace

static bool isLibraryCall(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || callee->isIntrinsic())
    return false;
  StringRef name = callee->getName();
  return !name.ltrim('_').starts_with("cuda") && !name.contains("printf") &&
         !name.starts_with("_ZNS") && !name.starts_with("_ZSt");
}

static std::set<const Value *> findLaunched(const CallBase &call,
                                            const HostCode &code) {
  std::set<const Value *> stubs;
  if (isLaunch(call))
    for (const HostAddress &stub :
         code.memory.resolve(call.getArgOperand(LaunchedFunction)))
      stubs.insert(stub.object.root);
  for (const Function *callee : getCallees(call))
    if (auto known = code.launches.find(callee); known != code.launches.end())
      stubs.insert(known->second.begin(), known->second.end());
  return stubs;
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
      // As in `if (residual < tolerance) isDone = true`.
      if (isa<ConstantInt>(write.value))
        values.insert_range(
            getConditionsBefore(write.instruction->getParent()));
    } else if (write.source &&
               (write.target.mayMeet(address) ||
                (distance > 0 &&
                 distance < write.length.value_or(INT64_MAX)))) {
      test.readsDevice |= !isa<MemTransferInst>(write.instruction);
      addPointer(write.source, /*isWhole=*/true);
    }
  }
  for (const auto &[argument, call] : code.libraryCalls[address.object])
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
    auto *compare = dyn_cast<FCmpInst>(value);
    if (value->getType()->isPointerTy() ||
        (compare && !mayNeedDigits(*compare, loop, code.memory)))
      continue;
    comparesReals |= compare != nullptr;
    if (auto *load = dyn_cast<LoadInst>(value)) {
      addPointer(load->getPointerOperand(), /*isWhole=*/false);
    } else if (call && !value->getType()->isIntegerTy()) {
      test.readsDevice |= !findLaunched(*call, code).empty();
      for (const Value *argument : call->args()) {
        values.insert(argument);
        addPointer(argument, /*isWhole=*/true);
      }
    } else if (!call && isa<Instruction>(value)) {
      values.insert_range(cast<User>(value)->operand_values());
    }
    values.insert_range(getAlternatives(value));
  }
  test.readsDevice &= comparesReals;
}

static void survey(const Module &host, HostCode &code) {
  DenseMap<const Function *, SmallVector<const CallBase *>> calls;
  SmallVector<const CallBase *> work;
  for (const Function &function : host) {
    for (const Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<CallBase>(&instruction);
      if (!call)
        continue;
      for (const Function *callee : getCallees(*call))
        calls[callee].push_back(call);
      if (isLaunch(*call))
        work.push_back(call);
      for (const Value *argument : call->args())
        if (isLibraryCall(*call) && argument->getType()->isPointerTy())
          for (const HostAddress &address : code.memory.resolve(argument))
            code.libraryCalls[address.object].emplace_back(address, call);
    }
  }
  while (!work.empty()) {
    const CallBase *call = work.pop_back_val();
    std::set<const Value *> &stubs = code.launches[call->getFunction()];
    size_t before = stubs.size();
    stubs.merge(findLaunched(*call, code));
    if (stubs.size() != before)
      append_range(work, calls.lookup(call->getFunction()));
  }
}

static std::set<const Value *> findLaunched(const Loop &loop,
                                            const HostCode &code) {
  std::set<const Value *> stubs;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block)
      if (auto *call = dyn_cast<CallBase>(&instruction))
        stubs.merge(findLaunched(*call, code));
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

        LoopTest test{locate(*exit, *loop, source), {}, false, launched};
        if (test.position.line == 0)
          continue;
        Tracer(code, *loop, test).trace(exit);
        tests.push_back(std::move(test));
      }
    }
  }
  return tests;
}

} // namespace gpurw
