//===- Facts.cpp - What the host hands to the device ----------------------===//

#include "Loops.h"
#include "Stubs.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Target/Pipeline.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace gpurw {
namespace {

class Collector {
public:
  Collector(Module &host, const Module &device)
      : memory(host), layout(device.getDataLayout()) {}

  void addLaunch(const CallBase &launch, const Value *stub,
                 const Function &kernel);
  void addVariable(const Value *shadow, const GlobalVariable &variable);
  void joinCopiedBuffers();
  void addTest(const LoopTest &test);

  HostMemory memory;
  HostFacts facts;

private:
  /// Adds each scalar of a `type` that the host keeps at `address`.
  void addScalars(const Slot &slot, const HostAddress &address, Type *type);
  void addTargets(const Slot &slot, const HostMemory::Addresses &targets);

  const DataLayout &layout;
  std::map<HostAddress, unsigned> buffers;
  std::map<HostObject, std::set<unsigned>> buffersOfObject;
  std::map<Slot, std::set<HostObject>> objects;
  std::map<const Value *, std::string> kernelOfStub;
};

} // namespace

/// A longer array is a table, whose values are data.
static constexpr uint64_t longestArray = 32;

static bool isRepeated(const Instruction *instruction) {
  return instruction && any_of(successors(instruction->getParent()),
                               [&](const BasicBlock *next) {
                                 return is_contained(depth_first(next),
                                                     instruction->getParent());
                               });
}

void Collector::addTargets(const Slot &slot,
                           const HostMemory::Addresses &targets) {
  for (HostAddress target : targets) {
    // Parts of one allocation are buffers of their own, unless they take turns.
    if (isRepeated(dyn_cast_if_present<Instruction>(target.index)))
      target = {target.object, 0, target.object.root};
    unsigned buffer = buffers.try_emplace(target, buffers.size()).first->second;
    facts[slot].buffers.insert(buffer);
    buffersOfObject[target.object].insert(buffer);
    objects[slot].insert(target.object);
  }
}

/// A copy makes one buffer of two. One by way of the host counts only in a
/// loop, since a program often fetches its results to where its inputs were.
void Collector::joinCopiedBuffers() {
  for (const auto &[slot, targets] : objects) {
    std::set<HostObject> seen = targets;
    for (std::vector<HostObject> work(targets.begin(), targets.end());
         !work.empty();) {
      HostObject target = work.back();
      work.pop_back();
      for (const HostMemory::Write &write : memory.getWrites(target)) {
        if (!write.source)
          continue;
        for (const HostAddress &from : memory.resolve(write.source)) {
          if (auto known = buffersOfObject.find(from.object);
              known != buffersOfObject.end())
            facts[slot].buffers.insert(known->second.begin(),
                                       known->second.end());
          else if (isRepeated(write.instruction) &&
                   seen.insert(from.object).second)
            work.push_back(from.object);
        }
      }
    }
  }
}

void Collector::addScalars(const Slot &slot, const HostAddress &address,
                           Type *type) {
  auto addPart = [&](Type *part, uint64_t offset) {
    auto distance = static_cast<int64_t>(offset);
    addScalars({slot.symbol, slot.parameter, slot.offset + distance},
               {address.object, address.offset + distance, address.index},
               part);
  };
  if (auto *record = dyn_cast<StructType>(type); record && record->isSized()) {
    for (auto [index, member] : enumerate(record->elements()))
      addPart(member, layout.getStructLayout(record)->getElementOffset(index));
  } else if (auto *array = dyn_cast<ArrayType>(type)) {
    Type *element = array->getElementType();
    if (layout.getTypeAllocSize(array) <= longestArray * sizeof(double))
      for (uint64_t index = 0; index < array->getNumElements(); ++index)
        addPart(element, index * layout.getTypeAllocSize(element));
  } else if (type->isPointerTy()) {
    addTargets(slot, memory.dereference(address));
  } else if (type->isDoubleTy() || type->isFloatTy() || type->isIntegerTy(32) ||
             type->isIntegerTy(64)) {
    append_range(facts[slot].constants, memory.readConstants(address, type));
  }
}

void Collector::addLaunch(const CallBase &launch, const Value *stub,
                          const Function &kernel) {
  kernelOfStub[stub] = kernel.getName();
  for (HostAddress entry :
       memory.resolve(launch.getArgOperand(LaunchArguments))) {
    for (const Argument &parameter : kernel.args()) {
      Type *type = parameter.hasByValAttr() ? parameter.getParamByValType()
                                            : parameter.getType();
      for (const HostAddress &address : memory.dereference(entry))
        addScalars(
            {kernel.getName().str(), static_cast<int>(parameter.getArgNo())},
            address, type);
      entry.offset += sizeof(void *);
    }
  }
}

void Collector::addVariable(const Value *shadow,
                            const GlobalVariable &variable) {
  std::string name = variable.getName().str();
  HostAddress address{{shadow, {}}};
  addTargets({name, Slot::address}, {address});
  addScalars({name, Slot::contents}, address, variable.getValueType());
}

void Collector::addTest(const LoopTest &test) {
  bool isTraced = false;
  for (const auto &[slot, targets] : objects) {
    if (any_of(targets, [&](const HostObject &target) {
          return test.objects.contains(target);
        })) {
      facts[slot].testedAt = test.position;
      isTraced = true;
    }
  }
  if (isTraced || !test.readsDevice)
    return;
  // The trail is lost, so any result of the loop's kernels may be the one.
  for (const Value *stub : test.launched)
    for (const Slot &slot : make_first_range(objects))
      if (slot.symbol == kernelOfStub[stub])
        facts[slot].testedAt = test.position;
}

/// Brings helpers and variables into sight, whatever the user's flags.
static Error simplify(Module &host) {
  for (Function &function : host) {
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
  }
  return runPipeline(host,
                     "function(sroa),cgscc(inline,function(sroa,"
                     "early-cse,instsimplify,jump-threading,simplifycfg))");
}

Expected<HostFacts> findHostFacts(Module &host, const Module &device,
                                  const SourceFacts &source) {
  if (Error error = simplify(host))
    return error;
  std::map<const Value *, const Function *> kernels;
  for (const auto &[name, registration] :
       findRegistrations(host, /*ofVariables=*/false))
    kernels[getRegistered(registration)] = device.getFunction(name);

  Collector collector(host, device);
  for (const Function &function : host)
    for (const Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && isLaunch(*call))
        for (const HostAddress &stub :
             collector.memory.resolve(call->getArgOperand(LaunchedFunction)))
          if (const Function *kernel = kernels[stub.object.root])
            collector.addLaunch(*call, stub.object.root, *kernel);
  for (const auto &[name, registration] :
       findRegistrations(host, /*ofVariables=*/true))
    if (const GlobalVariable *variable = device.getNamedGlobal(name))
      collector.addVariable(getRegistered(registration), *variable);
  collector.joinCopiedBuffers();
  for (const LoopTest &test : findLoopTests(host, collector.memory, source))
    collector.addTest(test);
  return std::move(collector.facts);
}

} // namespace gpurw
