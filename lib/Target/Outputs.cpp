//===- Outputs.cpp - The memory that a kernel writes ----------------------===//
//
// Each write is traced back to a parameter or a variable. The address
// arithmetic on the way shows the type of the buffer's elements.
//
//===----------------------------------------------------------------------===//

#include "gpu-rewrite/Target/Outputs.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace gpurw {
namespace {

struct Hop {
  int64_t offset = 0;
  int64_t stride = 0;

  auto operator<=>(const Hop &) const = default;
};

/// The way to a buffer.
struct Route {
  int parameter = -1;
  std::string variable;
  std::vector<Hop> hops;

  auto operator<=>(const Route &) const = default;
};

/// What is known of a write, part of the way back from it.
struct Trail {
  Type *element;
  /// Whether address arithmetic has shown `element`, and not the value alone.
  bool isDeclared = false;
  /// The last is the innermost. While there are none, the pointer at hand leads
  /// to the buffer itself.
  std::vector<Hop> hops{};
  /// From the pointer at hand, while it is a constant.
  std::optional<int64_t> offset = 0;
};

/// Numbers of one kind that follow each other in an element.
struct Run {
  uint64_t offset;
  Type *type;
  uint64_t count;
  unsigned group;
};

class Tracer {
public:
  Tracer(Function &kernel, bool hasClosure);

  std::map<Route, Trail> found;
  bool hasLostSome = false;

private:
  void visit(Instruction &instruction);
  void trace(Value *pointer, Trail trail);
  void step(GEPOperator &address, Trail trail);
  void enter(Argument &parameter, Trail trail);
  void traceLocal(AllocaInst &local, const Trail &trail);
  void arrive(Route route, const Trail &trail);
  void assembleStructs();

  Function &kernel;
  const DataLayout &layout;
  bool hasClosure;
  SetVector<Function *> functions;
  /// What is written at constant offsets. A null stands for any other write.
  std::map<Route, std::set<std::pair<int64_t, Type *>>> pieces;
  std::set<std::pair<Value *, std::vector<Hop>>> seen;
  /// The way back so far. A loop may come to a value with ever new offsets.
  std::set<std::pair<Value *, size_t>> entered;
};

} // namespace

static constexpr size_t mostHops = 4;
static constexpr size_t mostRuns = 1024;
static constexpr size_t mostSteps = 10000;

static Type *stripArrays(Type *type) {
  while (isa<ArrayType, FixedVectorType>(type))
    type = type->getContainedType(0);
  return type;
}

static void listRuns(Type *type, uint64_t offset, unsigned group,
                     const DataLayout &layout, std::vector<Run> &runs) {
  Type *inner = stripArrays(type);
  uint64_t size = layout.getTypeAllocSize(inner);
  uint64_t count = size == 0 ? 0 : layout.getTypeAllocSize(type) / size;
  if (auto *record = dyn_cast<StructType>(inner)) {
    for (uint64_t copy = 0; copy < count && runs.size() < mostRuns; ++copy)
      for (auto [index, member] : enumerate(record->elements()))
        listRuns(member,
                 offset + (copy * size) +
                     layout.getStructLayout(record)->getElementOffset(index),
                 group, layout, runs);
  } else if (inner->isFloatTy() || inner->isDoubleTy() || inner->isHalfTy() ||
             (inner->isIntegerTy() && size <= sizeof(uint64_t))) {
    runs.push_back({offset, inner, count, group});
  }
}

/// Each member of a struct is judged by itself.
static std::vector<Run> listRuns(Type *element, const DataLayout &layout) {
  std::vector<Run> runs;
  auto *record = dyn_cast<StructType>(element);
  if (!record) {
    listRuns(element, 0, 0, layout, runs);
    return runs;
  }
  for (auto [index, member] : enumerate(record->elements()))
    // Clang pads with arrays of bytes.
    if (!member->isArrayTy() || !stripArrays(member)->isIntegerTy(8))
      listRuns(member, layout.getStructLayout(record)->getElementOffset(index),
               index, layout, runs);
  return runs;
}

/// A vector or a complex number counts as its parts, and a wrapper as what it
/// wraps. A fourth member is often of another size, such as a mass.
static Type *simplify(Type *type, const DataLayout &layout) {
  type = stripArrays(type);
  auto *record = dyn_cast<StructType>(type);
  if (record && (record->getName().starts_with("struct.__half") ||
                 record->getName().contains("bfloat16")))
    return Type::getHalfTy(type->getContext());
  if (record && record->getNumElements() == 1)
    return simplify(record->getElementType(0), layout);
  if (!record || record->getNumElements() == 0 ||
      record->getNumElements() > 3 || !all_equal(record->elements()) ||
      record->getElementType(0)->isAggregateType())
    return type;
  return record->getElementType(0);
}

static bool contains(Type *outer, Type *inner) {
  return outer == inner || any_of(outer->subtypes(), [&](Type *member) {
           return contains(member, inner);
         });
}

/// A float that is written as an integer, as by `atomicCAS`, is still a float.
static Type *getWrittenType(Value *value) {
  auto *source = dyn_cast<Instruction>(value);
  auto *call = dyn_cast<CallBase>(value);
  bool isPun = isa<BitCastInst>(value) ||
               (call && call->getCalledOperand()->getName().contains("_as_"));
  return isPun && source->getOperand(0)->getType()->isFPOrFPVectorTy()
             ? source->getOperand(0)->getType()
             : value->getType();
}

Tracer::Tracer(Function &kernel, bool hasClosure)
    : kernel(kernel), layout(kernel.getDataLayout()), hasClosure(hasClosure) {
  functions.insert(&kernel);
  for (size_t next = 0; next < functions.size(); ++next)
    for (Instruction &instruction : instructions(functions[next]))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        if (Function *callee = call->getCalledFunction();
            callee && !callee->isDeclaration())
          functions.insert(callee);
  for (Function *function : functions)
    for (Instruction &instruction : instructions(function))
      visit(instruction);
  assembleStructs();
}

/// The members of a lone struct are written without a trace of its type.
void Tracer::assembleStructs() {
  for (const auto &[route, written] : pieces) {
    SmallVector<Type *> members;
    int64_t end = 0;
    for (auto [offset, type] : written) {
      if (!type || offset < end) {
        members.clear();
        break;
      }
      if (offset > end)
        members.push_back(
            ArrayType::get(Type::getInt8Ty(kernel.getContext()), offset - end));
      members.push_back(type);
      end = offset + static_cast<int64_t>(layout.getTypeAllocSize(type));
    }
    if (Type *&element = found.at(route).element;
        element && element->isVoidTy() && !members.empty())
      element = StructType::get(kernel.getContext(), members);
  }
}

static bool isHiddenWrite(const CallBase &call) {
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    StringRef text = StringRef(assembly->getAsmString()).ltrim("{ \t\n");
    return !text.contains(".shared") &&
           (text.starts_with("st.") || text.starts_with("atom.") ||
            text.starts_with("red."));
  }
  return call.getCalledOperand()->getName().starts_with("llvm.nvvm.atomic.");
}

/// Such as `sincos`, or what is called through a pointer.
static bool mayWriteUnseen(const CallBase &call) {
  Function *callee = call.getCalledFunction();
  if (!callee)
    return !call.isInlineAsm();
  return callee->isDeclaration() && !callee->isIntrinsic() &&
         !is_contained<StringRef>({"vprintf", "free", "__assertfail"},
                                  callee->getName());
}

void Tracer::visit(Instruction &instruction) {
  auto write = [&](Value *pointer, Type *type) {
    seen.clear();
    trace(pointer, {type ? simplify(type, layout) : nullptr});
  };
  if (auto *store = dyn_cast<StoreInst>(&instruction))
    write(store->getPointerOperand(), getWrittenType(store->getValueOperand()));
  else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    write(update->getPointerOperand(), getWrittenType(update->getValOperand()));
  else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    write(swap->getPointerOperand(), getWrittenType(swap->getNewValOperand()));
  else if (auto *copy = dyn_cast<MemIntrinsic>(&instruction))
    write(copy->getRawDest(), nullptr);
  else if (auto *call = dyn_cast<CallBase>(&instruction);
           call && call->arg_size() > 1 && isHiddenWrite(*call))
    write(call->getArgOperand(0), getWrittenType(*std::prev(call->arg_end())));
  else if (call && !hasClosure && mayWriteUnseen(*call))
    for (Value *argument : call->args())
      if (auto *variable =
              dyn_cast<GlobalVariable>(getUnderlyingObject(argument));
          argument->getType()->isPointerTy() &&
          (!variable || !variable->isConstant()))
        write(argument, nullptr);
}

void Tracer::step(GEPOperator &address, Trail trail) {
  if (!trail.hops.empty()) {
    APInt constant(64, 0);
    SmallMapVector<Value *, APInt, 4> variable;
    if (!address.collectOffset(layout, 64, variable, constant)) {
      hasLostSome = true;
      return;
    }
    Hop &hop = trail.hops.back();
    hop.offset += constant.getSExtValue();
    for (const APInt &scale : make_second_range(variable))
      hop.stride = std::gcd(hop.stride, scale.getSExtValue());
  } else if (Type *type = simplify(address.getSourceElementType(), layout);
             !type->isIntegerTy(8)) {
    // One allocation is being cut into arrays of several types.
    if (trail.isDeclared && !contains(type, trail.element) &&
        (trail.element->isFloatingPointTy() || type->isFloatingPointTy()))
      trail.element = Type::getVoidTy(type->getContext());
    else if (!trail.element || !trail.element->isVoidTy())
      trail = {type, /*isDeclared=*/true};
  } else if (APInt more(64, 0);
             trail.offset && address.accumulateConstantOffset(layout, more)) {
    *trail.offset += more.getSExtValue();
  } else {
    trail.offset.reset();
  }
  trace(address.getPointerOperand(), std::move(trail));
}

/// The elements of size `stride` from `offset` to the end of their array. Zero
/// if `type` has no such array there.
static uint64_t countFrom(Type *type, int64_t offset, int64_t stride,
                          const DataLayout &layout) {
  if (!type || offset < 0 ||
      std::cmp_greater_equal(offset,
                             layout.getTypeAllocSize(type).getFixedValue()))
    return 0;
  if (auto *record = dyn_cast<StructType>(type)) {
    const StructLayout *members = layout.getStructLayout(record);
    unsigned index = members->getElementContainingOffset(offset);
    return countFrom(record->getElementType(index),
                     offset -
                         static_cast<int64_t>(
                             members->getElementOffset(index).getFixedValue()),
                     stride, layout);
  }
  bool isArray =
      type->isArrayTy() &&
      std::cmp_equal(layout.getTypeAllocSize(stripArrays(type)).getFixedValue(),
                     stride);
  return isArray ? divideCeil(layout.getTypeAllocSize(type).getFixedValue() -
                                  offset,
                              stride)
                 : 0;
}

void Tracer::enter(Argument &parameter, Trail trail) {
  Function *function = parameter.getParent();
  if (function != &kernel) {
    for (User *user : function->users())
      if (auto *call = dyn_cast<CallBase>(user);
          call && call->getCalledFunction() == function &&
          functions.contains(call->getFunction()) &&
          (!parameter.hasByValAttr() || !trail.hops.empty()))
        trace(call->getArgOperand(parameter.getArgNo()), trail);
    return;
  }
  if (!parameter.hasByValAttr() && !hasClosure)
    trail.hops.emplace_back();
  if (trail.hops.empty())
    return;
  // The probe cannot tell where an array among the arguments ends.
  int64_t stride = std::exchange(trail.hops.back().stride, 0);
  uint64_t count = stride == 0
                       ? 1
                       : countFrom(parameter.getParamByValType(),
                                   trail.hops.back().offset, stride, layout);
  hasLostSome |= count == 0;
  for (count = std::max<uint64_t>(count, 1); count > 0;
       --count, trail.hops.back().offset += stride)
    arrive({static_cast<int>(parameter.getArgNo()), "", {}}, trail);
}

/// A pointer was read from a local object. Any that is put there may be it.
void Tracer::traceLocal(AllocaInst &local, const Trail &trail) {
  SmallVector<std::pair<Value *, int64_t>> parts{{&local, 0}};
  while (!parts.empty()) {
    auto [part, offset] = parts.pop_back_val();
    for (User *user : part->users()) {
      Trail next = trail;
      Hop &hop = next.hops.back();
      APInt more(64, 0);
      auto *store = dyn_cast<StoreInst>(user);
      auto *copy = dyn_cast<MemTransferInst>(user);
      if (auto *address = dyn_cast<GEPOperator>(user)) {
        std::ignore = address->accumulateConstantOffset(layout, more);
        parts.emplace_back(user, offset + more.getSExtValue());
      } else if (store && store->getPointerOperand() == part &&
                 store->getValueOperand()->getType()->isPointerTy() &&
                 (hop.stride != 0 || hop.offset == offset)) {
        next.hops.pop_back();
        trace(store->getValueOperand(), next);
      } else if (copy && copy->getRawDest() == part && hop.offset >= offset) {
        auto *length = dyn_cast<ConstantInt>(copy->getLength());
        hop.offset -= offset;
        if (length && hop.offset < length->getSExtValue())
          trace(copy->getRawSource(), next);
      }
    }
  }
}

void Tracer::trace(Value *pointer, Trail trail) {
  constexpr unsigned sharedSpace = 3;
  std::pair place(pointer, trail.hops.size());
  hasLostSome |= seen.size() >= mostSteps;
  if (isa<ConstantData>(pointer) || seen.size() >= mostSteps ||
      entered.contains(place) || !seen.emplace(pointer, trail.hops).second)
    return;
  entered.insert(place);
  scope_exit leave([&] { entered.erase(place); });
  auto *source = dyn_cast<Operator>(pointer);
  auto *call = dyn_cast<CallBase>(pointer);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  if (auto *address = dyn_cast<GEPOperator>(pointer)) {
    step(*address, std::move(trail));
  } else if (auto *parameter = dyn_cast<Argument>(pointer)) {
    enter(*parameter, std::move(trail));
  } else if (auto *variable = dyn_cast<GlobalVariable>(pointer)) {
    if (trail.hops.empty())
      trail = {simplify(variable->getValueType(), layout), true};
    if (variable->getAddressSpace() != sharedSpace)
      arrive({-1, variable->getName().str(), {}}, trail);
  } else if (auto *local = dyn_cast<AllocaInst>(pointer)) {
    if (!trail.hops.empty())
      traceLocal(*local, trail);
  } else if (isa<LoadInst>(pointer) && trail.hops.size() < mostHops) {
    trail.hops.emplace_back();
    trace(source->getOperand(0), std::move(trail));
  } else if (isa<PHINode, SelectInst>(pointer)) {
    for (Value *each :
         drop_begin(source->operands(), isa<SelectInst>(pointer) ? 1 : 0))
      trace(each, trail);
  } else if (callee && !callee->isDeclaration()) {
    for (BasicBlock &block : *callee)
      if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
        trace(exit->getReturnValue(), trail);
  } else if (source &&
             (Instruction::isCast(source->getOpcode()) ||
              (isa<BinaryOperator>(pointer) && trail.hops.empty()) ||
              (callee && callee->isIntrinsic() && call->arg_size() > 0))) {
    trace(source->getOperand(0), std::move(trail));
  } else {
    hasLostSome |= !callee || !is_contained<StringRef>(
                                  {groupMemoryFunction, "malloc", "_Znwm"},
                                  callee->getName());
  }
}

void Tracer::arrive(Route route, const Trail &trail) {
  route.hops.assign(trail.hops.rbegin(), trail.hops.rend());
  pieces[route].emplace(trail.offset.value_or(0),
                        trail.offset && !trail.isDeclared && trail.element &&
                                trail.element->isSized()
                            ? trail.element
                            : nullptr);
  auto [entry, isNew] = found.try_emplace(std::move(route), trail);
  Trail &known = entry->second;
  if (isNew || !trail.element || (known.isDeclared && !trail.isDeclared))
    return;
  if (!known.element || (trail.isDeclared && !known.isDeclared) ||
      contains(trail.element, known.element))
    known = trail;
  else if (!contains(known.element, trail.element))
    known.element = Type::getVoidTy(kernel.getContext());
}

static std::string nameRoot(const Route &route, const Function &kernel,
                            const SourceFacts &facts, bool hasClosure) {
  if (route.parameter < 0)
    return demangle(StringRef(route.variable).split("__static__").first);
  if (hasClosure)
    return "array";
  auto names = facts.parameterNames.find(kernel.getName().str());
  size_t index = route.parameter;
  return names != facts.parameterNames.end() && index < names->second.size() &&
                 !names->second[index].empty()
             ? names->second[index]
             : "parameter " + std::to_string(index + 1);
}

KernelOutputs describeOutputs(Function &kernel, const SourceFacts &facts,
                              bool hasClosure, StringRef unit) {
  Tracer tracer(kernel, hasClosure);
  const DataLayout &layout = kernel.getDataLayout();
  // A library's integers are its own bookkeeping, or hold the bits of floats.
  const DISubprogram *source = kernel.getSubprogram();
  bool isLibrarys = !hasClosure && source &&
                    !facts.userFiles.contains(source->getFilename().str());
  KernelOutputs outputs{"", tracer.hasLostSome && !isLibrarys};
  std::map<std::string, unsigned> totals;
  std::map<std::string, unsigned> counts;
  for (const Route &route : make_first_range(tracer.found))
    ++totals[nameRoot(route, kernel, facts, hasClosure)];
  raw_string_ostream os(outputs.lines);
  for (const auto &[route, trail] : tracer.found) {
    std::string name = nameRoot(route, kernel, facts, hasClosure);
    if (totals[name] > 1)
      name += " #" + std::to_string(++counts[name]);
    if (!trail.element || !trail.element->isSized()) {
      outputs.hasHiddenOutputs |= !isLibrarys;
      continue;
    }
    std::vector<Run> runs = listRuns(trail.element, layout);
    std::erase_if(runs, [&](const Run &run) {
      return run.type->isHalfTy() || (isLibrarys && run.type->isIntegerTy());
    });
    outputs.hasHiddenOutputs |= trail.element->isHalfTy();
    if (runs.empty())
      continue;
    os << formatv("{0} {1}@{2} {3} {4}", route.parameter, route.variable, unit,
                  layout.getTypeAllocSize(trail.element).getFixedValue(),
                  route.hops.size());
    for (Hop hop : route.hops)
      os << " " << hop.offset << " " << hop.stride;
    os << "\t" << name << "\t";
    for (const Run &run : runs)
      os << formatv("{0} {1} {2} {3} {4} ", run.offset,
                    run.type->isIntegerTy() ? "i" : "f",
                    layout.getTypeAllocSize(run.type).getFixedValue(),
                    run.count, run.group);
    os << "\n";
  }
  return outputs;
}

} // namespace gpurw
