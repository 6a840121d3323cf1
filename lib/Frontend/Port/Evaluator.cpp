//===- Evaluator.cpp - Runs the initialiser of a constant -----------------===//
//
// LLVM's own evaluator gives up at the first loop, and tables are filled by
// loops. This one leaves each operation to LLVM's constant folder, and each
// math function to the C library, so the values are those that the host
// computes.
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "Port.h"
#include "gpu-rewrite/Numerics/MathTable.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

#include <dlfcn.h>

using namespace llvm;

namespace gpurw {

static constexpr unsigned mostEvaluatorSteps = 10'000'000;
static constexpr unsigned deepestEvaluatorCall = 200;

namespace {

/// What returns null has given up. What has no value returns `nothing`.
class Evaluator {
public:
  Evaluator(const GlobalVariable &variable, const FindDefinition &findElsewhere)
      : variable(variable), findElsewhere(findElsewhere),
        layout(variable.getDataLayout()), memory(layout),
        nothing(ConstantTokenNone::get(variable.getContext())) {}

  Constant *evaluate(const Instruction &first, const Instruction &last);

private:
  using Frame = DenseMap<const Value *, Constant *>;

  uint64_t place(const GlobalValue &declared);
  Constant *lower(const Constant &constant);
  Constant *get(const Value *value, Frame &frame);
  Constant *allocate(const AllocaInst &local, uint64_t count, bool isUnknown);
  Constant *run(const Instruction *next, const Instruction *last, Frame &frame);
  Constant *execute(const Instruction &instruction,
                    ArrayRef<Constant *> operands);
  Constant *call(const CallBase &site, ArrayRef<Constant *> operands);
  Constant *callIntrinsic(const IntrinsicInst &site,
                          ArrayRef<Constant *> arguments);
  Constant *check(bool hasWorked) const {
    return hasWorked ? nothing : nullptr;
  }

  const GlobalVariable &variable;
  const FindDefinition &findElsewhere;
  const DataLayout &layout;
  EvaluatorMemory memory;
  Constant *nothing;
  DenseMap<const GlobalValue *, uint64_t> addresses;
  unsigned steps = 0;
  unsigned depth = 0;
};

} // namespace

static uint64_t toNumber(const Constant *value) {
  auto *number = dyn_cast<ConstantInt>(value);
  return number ? number->getLimitedValue() : EvaluatorMemory::toAddress(value);
}

/// A variable that may change gets an address, and contents that are unknown.
uint64_t Evaluator::place(const GlobalValue &declared) {
  if (uint64_t known = addresses.lookup(&declared))
    return known;
  auto *global = dyn_cast<GlobalVariable>(&declared);
  if (global && global->isDeclaration())
    global = dyn_cast_if_present<GlobalVariable>(
        findElsewhere(global->getName(), /*forDevice=*/false));
  uint64_t address =
      memory.allocate(global ? layout.getTypeAllocSize(global->getValueType())
                             : TypeSize::getZero());
  if (address == 0)
    return 0;
  addresses[&declared] = address;
  EvaluatorMemory::Object &object = *memory.find(address);
  if (declared.getParent() == variable.getParent())
    object.global = &declared;
  if (!global)
    return address;

  // A static variable that this code initialises on its way is its own affair.
  bool isOwn = global == &variable || global->getName().starts_with("_ZGV");
  const Constant *value = isOwn ? global->getInitializer()
                                : findConstantValue(*global, findElsewhere);
  Constant *lowered = value ? lower(*value) : nullptr;
  if (!lowered || !memory.store(address, *lowered))
    object.isUnknown.set();
  else
    isOwn |=
        global->getParent()->getNamedValue(getGuardName(*global)) != nullptr;
  object.isWritable = isOwn;
  return address;
}

/// Replaces the globals in `constant` by addresses.
Constant *Evaluator::lower(const Constant &constant) {
  auto *own = const_cast<Constant *>(&constant);
  if (auto *alias = dyn_cast<GlobalAlias>(own))
    return lower(*alias->getAliasee());
  if (auto *global = dyn_cast<GlobalValue>(own))
    return EvaluatorMemory::toPointer(place(*global), own->getType());
  if (isa<ConstantExpr>(own) && own->getType()->isPointerTy()) {
    APInt offset(64, 0);
    auto *base = dyn_cast<GlobalValue>(own->stripAndAccumulateConstantOffsets(
        layout, offset, /*AllowNonInbounds=*/true));
    return base ? EvaluatorMemory::toPointer(toNumber(lower(*base)) +
                                                 offset.getZExtValue(),
                                             own->getType())
                : nullptr;
  }
  if (!isa<ConstantAggregate>(own))
    return isa<ConstantData>(own) ? own : nullptr;
  SmallVector<Constant *> parts;
  for (const Value *part : own->operands())
    if (!parts.emplace_back(lower(*cast<Constant>(part))))
      return nullptr;
  if (auto *array = dyn_cast<ArrayType>(own->getType()))
    return ConstantArray::get(array, parts);
  auto *record = dyn_cast<StructType>(own->getType());
  return record ? ConstantStruct::get(record, parts)
                : ConstantVector::get(parts);
}

Constant *Evaluator::allocate(const AllocaInst &local, uint64_t count,
                              bool isUnknown) {
  return EvaluatorMemory::toPointer(
      memory.allocate(count * layout.getTypeAllocSize(local.getAllocatedType()),
                      isUnknown),
      local.getType());
}

Constant *Evaluator::get(const Value *value, Frame &frame) {
  if (auto *constant = dyn_cast<Constant>(value))
    return lower(*constant);
  if (isa<BasicBlock, MetadataAsValue>(value))
    return nothing;
  // Where a function is entered midway, what its locals hold is not known.
  if (auto *local = dyn_cast<AllocaInst>(value);
      local && local->isStaticAlloca() && !frame.contains(local))
    frame[local] = allocate(*local, 1, /*isUnknown=*/true);
  return frame.lookup(value);
}

template <class Real>
static Constant *callLibm(void *function, Type *type,
                          ArrayRef<Constant *> arguments) {
  SmallVector<Real, 2> x;
  for (Constant *argument : arguments) {
    auto *real = dyn_cast<ConstantFP>(argument);
    if (!real || real->getType() != type)
      return nullptr;
    x.push_back(static_cast<Real>(real->getValue().convertToDouble()));
  }
  return ConstantFP::get(
      type, x.size() == 1
                ? reinterpret_cast<Real (*)(Real)>(function)(x[0])
                : reinterpret_cast<Real (*)(Real, Real)>(function)(x[0], x[1]));
}

static Constant *callMath(StringRef name, Type *type,
                          ArrayRef<Constant *> arguments) {
  const MathFunction *known = findMathFunction(name);
  if (!known && name.ends_with("l"))
    known = findMathFunction(name.drop_back());
  if (!known || known->result != 'f' ||
      known->parameters.size() != arguments.size() ||
      (known->parameters != "f" && known->parameters != "ff") ||
      !(type->isFloatTy() || type->isDoubleTy()))
    return nullptr;
  void *function =
      dlsym(RTLD_DEFAULT, known->getName(type->isFloatTy()).c_str());
  if (!function)
    return nullptr;
  return type->isFloatTy() ? callLibm<float>(function, type, arguments)
                           : callLibm<double>(function, type, arguments);
}

Constant *Evaluator::callIntrinsic(const IntrinsicInst &site,
                                   ArrayRef<Constant *> arguments) {
  auto number = [&](unsigned index) { return toNumber(arguments[index]); };
  if (isa<MemTransferInst>(site))
    return check(memory.copy(number(0), number(1), number(2)));
  if (isa<MemSetInst>(site))
    return check(memory.fill(number(0), number(1), number(2)));
  switch (site.getIntrinsicID()) {
  case Intrinsic::lifetime_start:
    if (EvaluatorMemory::Object *object = memory.find(number(0)))
      object->isUnknown.reset();
    return nothing;
  case Intrinsic::expect:
    return arguments[0];
  case Intrinsic::is_constant:
    return ConstantInt::getFalse(site.getType());
  default:
    return site.isAssumeLikeIntrinsic()
               ? nothing
               : ConstantFoldCall(&site, site.getCalledFunction(), arguments);
  }
}

Constant *Evaluator::call(const CallBase &site, ArrayRef<Constant *> operands) {
  ArrayRef<Constant *> arguments = operands.take_front(site.arg_size());
  if (auto *intrinsic = dyn_cast<IntrinsicInst>(&site))
    return callIntrinsic(*intrinsic, arguments);
  const Function *callee = site.getCalledFunction();
  if (EvaluatorMemory::Object *object = memory.find(toNumber(operands.back()));
      object && !callee)
    callee = dyn_cast_if_present<Function>(object->global);
  if (!callee)
    return nullptr;
  if (StringRef name = callee->getName(); callee->isDeclaration()) {
    if (name.starts_with("gpurw.value."))
      return arguments[0];
    if (name == "__cxa_guard_acquire")
      return ConstantInt::get(site.getType(), 1);
    if (name == "__cxa_guard_release")
      return check(memory.fill(toNumber(arguments[0]), 1, 1));
    callee = dyn_cast_if_present<Function>(findElsewhere(name, false));
    if (!callee)
      return callMath(name, site.getType(), arguments);
  }
  if (!callee || callee->getFunctionType() != site.getFunctionType() ||
      depth >= deepestEvaluatorCall)
    return nullptr;
  Frame frame;
  for (auto [parameter, argument] : zip(callee->args(), arguments)) {
    frame[&parameter] = argument;
    if (parameter.hasByValAttr()) {
      uint64_t size = parameter.getPassPointeeByValueCopySize(layout);
      uint64_t copy = memory.allocate(size);
      if (!memory.copy(copy, toNumber(argument), size))
        return nullptr;
      frame[&parameter] = EvaluatorMemory::toPointer(copy, argument->getType());
    }
  }
  ++depth;
  scope_exit leave([&] { --depth; });
  return run(&callee->front().front(), nullptr, frame);
}

Constant *Evaluator::execute(const Instruction &instruction,
                             ArrayRef<Constant *> operands) {
  Type *type = instruction.getType();
  if (auto *local = dyn_cast<AllocaInst>(&instruction))
    return allocate(*local, toNumber(operands[0]), /*isUnknown=*/false);
  if (isa<LoadInst>(instruction))
    return memory.load(toNumber(operands[0]), type);
  if (isa<StoreInst>(instruction))
    return check(memory.store(toNumber(operands[1]), *operands[0]));
  if (auto *site = dyn_cast<CallBase>(&instruction))
    return call(*site, operands);
  if (isa<AddrSpaceCastInst>(instruction))
    return EvaluatorMemory::toPointer(toNumber(operands[0]), type);
  if (auto *address = dyn_cast<GEPOperator>(&instruction)) {
    SmallVector<const Value *> indices(operands.drop_front());
    APInt offset(64, toNumber(operands[0]));
    return all_of(indices, IsaPred<ConstantInt>) &&
                   GEPOperator::accumulateConstantOffset(
                       address->getSourceElementType(), indices, layout, offset)
               ? EvaluatorMemory::toPointer(offset.getZExtValue(), type)
               : nullptr;
  }
  if (instruction.isTerminator())
    return isa<ReturnInst>(instruction) && !operands.empty()
               ? operands[0]
               : check(isa<ReturnInst, BranchInst, SwitchInst>(instruction));
  Constant *result = ConstantFoldInstOperands(&instruction, operands, layout);
  return isa_and_present<PoisonValue>(result) ? nullptr : result;
}

static const BasicBlock *chooseSuccessor(const Instruction &exit,
                                         ArrayRef<Constant *> operands) {
  if (isa<InvokeInst>(exit) || exit.getNumSuccessors() == 1)
    return exit.getSuccessor(0);
  auto *choice = dyn_cast<ConstantInt>(operands[0]);
  if (!choice)
    return nullptr;
  auto *cases = dyn_cast<SwitchInst>(&exit);
  return cases ? cases->findCaseValue(choice)->getCaseSuccessor()
               : exit.getSuccessor(choice->isZero() ? 1 : 0);
}

Constant *Evaluator::run(const Instruction *next, const Instruction *last,
                         Frame &frame) {
  SmallVector<Constant *> operands;
  while (next != last) {
    operands.clear();
    for (const Value *operand : next->operands())
      if (!operands.emplace_back(get(operand, frame)))
        return nullptr;
    Constant *result =
        ++steps < mostEvaluatorSteps ? execute(*next, operands) : nullptr;
    if (!result || isa<ReturnInst>(next))
      return last ? nullptr : result;
    frame[next] = result;
    if (!next->isTerminator()) {
      next = next->getNextNode();
      continue;
    }
    const BasicBlock *block = chooseSuccessor(*next, operands);
    if (!block)
      return nullptr;
    operands.clear();
    for (const PHINode &phi : block->phis())
      operands.push_back(
          get(phi.getIncomingValueForBlock(next->getParent()), frame));
    for (auto [phi, value] : zip(block->phis(), operands))
      frame[&phi] = value;
    next = &*block->getFirstNonPHIIt();
  }
  return nothing;
}

Constant *Evaluator::evaluate(const Instruction &first,
                              const Instruction &last) {
  uint64_t address = place(variable);
  Frame frame;
  if (address == 0 || !run(&first, &last, frame))
    return nullptr;
  // The type of a union may have padding where another member has data.
  Type *type = variable.getValueType();
  uint64_t check = memory.allocate(layout.getTypeAllocSize(type));
  Constant *plain = memory.load(address, type);
  if (!plain || !memory.store(check, *plain) ||
      memory.find(check)->bytes != memory.find(address)->bytes)
    return nullptr;
  return memory.load(address, type, /*namesGlobals=*/true);
}

Constant *evaluateInitializer(const GlobalVariable &variable,
                              const Instruction &first, const Instruction &last,
                              const FindDefinition &findElsewhere) {
  // Constants depend on each other, and may do so in a circle. While one is
  // under way, each that it needs is evaluated once.
  static thread_local DenseMap<const GlobalVariable *, Constant *> known;
  static thread_local unsigned depth = 0;
  if (auto [entry, isNew] = known.try_emplace(&variable);
      !isNew || depth >= deepestEvaluatorCall)
    return entry->second;
  ++depth;
  Constant *value = Evaluator(variable, findElsewhere).evaluate(first, last);
  known[&variable] = value;
  if (--depth == 0)
    known.clear();
  return value;
}

} // namespace gpurw
