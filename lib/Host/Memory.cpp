//===- Memory.cpp - Where the host's values come from ---------------------===//

#include "Memory.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

#include <cmath>

using namespace llvm;

namespace gpurw {

static constexpr unsigned deepestSearch = 24;
static constexpr size_t longestPath = 3;
static constexpr size_t mostAnswers = 16;

SmallVector<const Function *, 1> getCallees(const CallBase &call) {
  if (const Function *callee = call.getCalledFunction())
    return {callee};
  SmallVector<const Function *, 1> all;
  for (const Function &function : *call.getModule())
    if (function.getFunctionType() == call.getFunctionType() &&
        !function.isDeclaration() && function.hasAddressTaken())
      all.push_back(&function);
  return all;
}

SmallVector<const Value *> getAlternatives(const Value *value) {
  SmallVector<const Value *> all;
  if (auto *merge = dyn_cast<PHINode>(value)) {
    append_range(all, merge->incoming_values());
  } else if (auto *choice = dyn_cast<SelectInst>(value)) {
    all = {choice->getTrueValue(), choice->getFalseValue()};
  } else if (auto *parameter = dyn_cast<Argument>(value)) {
    for (const Use &use : parameter->getParent()->uses())
      if (auto *call = dyn_cast<CallBase>(use.getUser());
          call && call->isCallee(&use) &&
          parameter->getArgNo() < call->arg_size())
        all.push_back(call->getArgOperand(parameter->getArgNo()));
  } else if (auto *call = dyn_cast<CallBase>(value);
             call && !value->getType()->isPointerTy()) {
    // Each call of an allocating helper is a buffer of its own.
    for (const Function *callee : getCallees(*call))
      for (const BasicBlock &block : *callee)
        if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
            exit && exit->getReturnValue())
          all.push_back(exit->getReturnValue());
  }
  return all;
}

HostMemory::HostMemory(const Module &host) : layout(host.getDataLayout()) {
  std::vector<Write> found;
  for (const Function &function : host)
    for (const Instruction &instruction : instructions(function))
      addWrites(instruction, found);
  for (const Write &write : found)
    writes[write.target.object].push_back(write);
  // These were resolved without knowing what memory holds.
  addresses.clear();
}

void HostMemory::addWrites(const Instruction &instruction,
                           std::vector<Write> &found) {
  if (auto *store = dyn_cast<StoreInst>(&instruction))
    for (const HostAddress &target : resolve(store->getPointerOperand()))
      found.push_back({target, store, store->getValueOperand()});
  auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || call->arg_size() < 3)
    return;
  StringRef name = call->getCalledOperand()->getName();
  if (name == "cudaHostGetDevicePointer")
    for (const HostAddress &target : resolve(call->getArgOperand(0)))
      found.push_back({target, call, call->getArgOperand(1)});
  if (!isa<MemTransferInst>(call) && !name.starts_with("cudaMemcpy"))
    return;
  // The copies of rectangles have a pitch between their pointers.
  const Value *source = call->getArgOperand(name.contains("2D") ? 2 : 1);
  if (!source->getType()->isPointerTy() ||
      !call->getArgOperand(0)->getType()->isPointerTy())
    return;
  auto getNumber = [&](unsigned index) -> std::optional<int64_t> {
    auto *number = dyn_cast<ConstantInt>(call->getArgOperand(index));
    return number ? std::optional(number->getSExtValue()) : std::nullopt;
  };
  for (HostAddress target : resolve(call->getArgOperand(0))) {
    if (name.contains("ToSymbol") && call->arg_size() > 3)
      target.offset += getNumber(3).value_or(0);
    found.push_back({target, call, nullptr, source, getNumber(2)});
  }
}

ArrayRef<HostMemory::Write>
HostMemory::getWrites(const HostObject &object) const {
  auto found = writes.find(object);
  return found == writes.end() ? ArrayRef<Write>() : ArrayRef(found->second);
}

/// `slot`, and the places whose contents are copied to it.
HostMemory::Addresses HostMemory::findOrigins(const HostAddress &slot,
                                              unsigned depth) {
  Addresses origins{slot};
  for (std::vector<HostAddress> work{slot};
       !work.empty() && origins.size() < mostAnswers;) {
    HostAddress at = work.back();
    work.pop_back();
    for (const Write &write : getWrites(at.object)) {
      int64_t distance = at.offset - write.target.offset;
      if (!write.source || distance < 0 ||
          distance >= write.length.value_or(INT64_MAX))
        continue;
      for (HostAddress from : resolve(write.source, depth + 1)) {
        from.offset += distance;
        if (origins.insert(from).second)
          work.push_back(from);
      }
    }
  }
  return origins;
}

HostMemory::Addresses HostMemory::dereference(const HostAddress &slot,
                                              unsigned depth) {
  Addresses targets;
  for (const HostAddress &origin : findOrigins(slot, depth)) {
    HostObject pointee = origin.object;
    pointee.path.push_back(origin.offset);
    if (pointee.path.size() <= longestPath)
      targets.insert({pointee, 0, origin.index});
    for (const Write &write : getWrites(origin.object))
      if (write.value && write.target.mayMeet(origin))
        targets.merge(resolve(write.value, depth + 1));
  }
  return targets;
}

HostMemory::Addresses HostMemory::evaluate(const Value *pointer,
                                           unsigned depth) {
  Addresses all;
  if (auto *gep = dyn_cast<GEPOperator>(pointer)) {
    APInt distance(64, 0);
    bool isFixed = gep->accumulateConstantOffset(layout, distance);
    for (HostAddress address : resolve(gep->getPointerOperand(), depth + 1)) {
      address.offset += isFixed ? distance.getSExtValue() : 0;
      address.index = isFixed ? address.index : gep;
      all.insert(address);
    }
  } else if (auto *load = dyn_cast<LoadInst>(pointer)) {
    for (const HostAddress &slot :
         resolve(load->getPointerOperand(), depth + 1))
      all.merge(dereference(slot, depth));
  } else if (isa<PtrToIntInst, IntToPtrInst, FreezeInst>(pointer)) {
    all = resolve(cast<User>(pointer)->getOperand(0), depth + 1);
  } else if (auto others = getAlternatives(pointer); !others.empty()) {
    for (const Value *other : others)
      all.merge(resolve(other, depth + 1));
  } else if (pointer->getType()->isPointerTy() && !isa<ConstantData>(pointer)) {
    all.insert(HostAddress{{pointer, {}}});
  }
  return all;
}

HostMemory::Addresses HostMemory::resolve(const Value *pointer,
                                          unsigned depth) {
  if (auto known = addresses.find(pointer); known != addresses.end())
    return known->second;
  if (depth > deepestSearch)
    return {};
  // A cycle finds nothing here.
  Addresses &known = addresses[pointer];
  Addresses all = evaluate(pointer, depth);
  if (all.size() > 4 * mostAnswers)
    all.clear();
  return known = all;
}

static void addConstants(std::vector<double> &all, ArrayRef<double> more) {
  for (double value : more)
    if (all.size() < mostAnswers && !std::isnan(value) &&
        !is_contained(all, value))
      all.push_back(value);
}

static double compute(unsigned opcode, double a, double b) {
  switch (opcode) {
  case Instruction::FAdd:
    return a + b;
  case Instruction::FSub:
    return a - b;
  case Instruction::FMul:
    return a * b;
  case Instruction::FDiv:
    return a / b;
  default:
    return NAN;
  }
}

std::vector<double> HostMemory::getConstants(const Value *value,
                                             unsigned depth) {
  if (auto *real = dyn_cast<ConstantFP>(value))
    return real->getType()->isDoubleTy() || real->getType()->isFloatTy()
               ? std::vector{real->getValueAPF().convertToDouble()}
               : std::vector<double>{};
  if (auto *integer = dyn_cast<ConstantInt>(value))
    return {integer->getValue().signedRoundToDouble()};
  if (depth > deepestSearch || !constants.try_emplace(value).second)
    return constants.lookup(value);

  std::vector<double> all;
  auto in = [&](unsigned index) {
    return getConstants(cast<User>(value)->getOperand(index), depth + 1);
  };
  if (auto *load = dyn_cast<LoadInst>(value)) {
    for (const HostAddress &slot : resolve(load->getPointerOperand()))
      addConstants(all, readConstants(slot, load->getType(), depth + 1));
  } else if (isa<FPExtInst, FPTruncInst, SIToFPInst, UIToFPInst, SExtInst,
                 ZExtInst>(value)) {
    all = in(0);
  } else if (isa<UnaryOperator>(value)) {
    for (double negated : in(0))
      all.push_back(-negated);
  } else if (auto *operation = dyn_cast<BinaryOperator>(value)) {
    for (double a : in(0))
      for (double b : in(1))
        addConstants(all, compute(operation->getOpcode(), a, b));
  } else {
    for (const Value *other : getAlternatives(value))
      addConstants(all, getConstants(other, depth + 1));
  }
  return constants[value] = all;
}

std::vector<double> HostMemory::readConstants(const HostAddress &slot,
                                              Type *type, unsigned depth) {
  std::vector<double> all;
  auto addPart = [&](const Constant *whole, int64_t offset) {
    if (Constant *part =
            ConstantFoldLoadFromConst(const_cast<Constant *>(whole), type,
                                      APInt(64, offset, true), layout))
      addConstants(all, getConstants(part, depth + 1));
  };
  for (const HostAddress &origin : findOrigins(slot, 0)) {
    // A variable that starts as zero is waiting for its value.
    auto *global = dyn_cast<GlobalVariable>(origin.object.root);
    if (global && origin.object.path.empty() && global->hasInitializer() &&
        !global->getInitializer()->isNullValue())
      addPart(global->getInitializer(), origin.offset);
    for (const Write &write : getWrites(origin.object)) {
      if (!write.value || write.target.offset != origin.offset)
        continue;
      if (write.value->getType() == type)
        addConstants(all, getConstants(write.value, depth + 1));
      else if (auto *constant = dyn_cast<Constant>(write.value))
        addPart(constant, 0);
    }
  }
  return all;
}

} // namespace gpurw
