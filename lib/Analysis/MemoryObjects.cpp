//===- MemoryObjects.cpp - Which pointers reach the same memory -----------===//

#include "MemoryObjects.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <numeric>
#include <set>

using namespace mlir;

namespace gpurw {

static bool isPointer(Value value) {
  return isa<LLVM::LLVMPointerType>(value.getType());
}

MemoryObjects::MemoryObjects(const Program &program, const Slots &slots,
                             const HostFacts &host)
    : program(program), layout(program.getModule()),
      symbols(program.getModule()) {
  for (Program::Function function : program.getFunctions())
    for (Block *block : program.getBlocks(function))
      for (BlockArgument pointer : block->getArguments())
        if (isPointer(pointer) &&
            !program.forEachSource(
                pointer, [&](Value from) { derive(from, pointer, {}); }))
          addRoot(pointer, /*isLocal=*/false);
  program.forEachOperation([&](Operation *op) {
    if (op->getNumResults() == 1 && isPointer(op->getResult(0)))
      addDefinition(op, op->getResult(0));
    addUses(op);
  });
  joinHostBuffers(slots, host);
  propagateOffsets();
  for (Value root : roots) {
    MemoryObject &object = getOrCreate(root);
    if (auto address = root.getDefiningOp<LLVM::AddressOfOp>())
      if (auto global = symbols.lookup<LLVM::GlobalOp>(address.getGlobalName());
          global && !llvm::is_contained(object.globals, global))
        object.globals.push_back(global);
  }
  checkAccesses();
  for (Value pointer : exposed)
    getOrCreate(pointer).isPrivate = false;
}

const MemoryObject *MemoryObjects::get(Value pointer) const {
  auto leader = classes.findLeader(pointer);
  auto found =
      leader == classes.member_end() ? objects.end() : objects.find(*leader);
  return found == objects.end() ? nullptr : &found->second;
}

void MemoryObjects::joinHostBuffers(const Slots &slots, const HostFacts &host) {
  DenseMap<unsigned, Value> firstInBuffer;
  SmallVector<std::pair<Value, SourcePosition>> tested;
  for (Value root : roots) {
    for (const Slot &slot : slots.find(root)) {
      auto passed = host.find(slot);
      if (passed == host.end())
        continue;
      for (unsigned buffer : passed->second.buffers)
        classes.unionSets(firstInBuffer.try_emplace(buffer, root).first->second,
                          root);
      if (const std::optional<SourcePosition> &test = passed->second.testedAt)
        tested.emplace_back(root, *test);
    }
  }
  for (const auto &[root, position] : tested)
    getOrCreate(root).testedAt = position;
}

MemoryObject &MemoryObjects::getOrCreate(Value pointer) {
  return objects[classes.getOrInsertLeaderValue(pointer)];
}

void MemoryObjects::addRoot(Value pointer, bool isLocal) {
  roots.push_back(pointer);
  if (!isLocal)
    exposed.push_back(pointer);
}

void MemoryObjects::derive(Value from, Value to, Offsets distance) {
  classes.unionSets(from, to);
  derived[from].push_back({to, distance});
}

void MemoryObjects::addDefinition(Operation *op, Value pointer) {
  auto joinEarlier = [&](const void *kind, int64_t offset) {
    classes.unionSets(
        firstOfItsKind.try_emplace({kind, offset}, pointer).first->second,
        pointer);
  };
  if (auto gep = dyn_cast<LLVM::GEPOp>(op))
    return derive(gep.getBase(), pointer, getDistance(gep, layout));
  if (isa<LLVM::AddrSpaceCastOp>(op))
    return derive(op->getOperand(0), pointer, {});
  if (isa<LLVM::SelectOp, arith::SelectOp>(op)) {
    derive(op->getOperand(1), pointer, {});
    return derive(op->getOperand(2), pointer, {});
  }
  if (Program::Function callee = program.getCallee(op)) {
    for (LLVM::ReturnOp exit : program.getReturns(callee))
      derive(exit.getArg(), pointer, {});
    return;
  }
  addRoot(pointer, isa<LLVM::AllocaOp>(op));
  if (auto address = dyn_cast<LLVM::AddressOfOp>(op)) {
    joinEarlier(address.getGlobalNameAttr().getAsOpaquePointer(), 0);
  } else if (auto load = dyn_cast<LLVM::LoadOp>(op)) {
    Value slot = load.getAddr();
    int64_t offset = 0;
    while (auto gep = slot.getDefiningOp<LLVM::GEPOp>()) {
      offset += getDistance(gep, layout).offset;
      slot = gep.getBase();
    }
    auto global = slot.getDefiningOp<LLVM::AddressOfOp>();
    // The offset is shifted so as to differ from the key of the global itself.
    joinEarlier(global ? global.getGlobalNameAttr().getAsOpaquePointer()
                       : slot.getAsOpaquePointer(),
                (2 * offset) + 1);
  }
}

void MemoryObjects::addUses(Operation *op) {
  if (auto store = dyn_cast<LLVM::StoreOp>(op);
      store && isPointer(store.getValue()))
    exposed.push_back(store.getValue());
  if (isa<LLVM::MemcpyOp, LLVM::MemmoveOp>(op))
    classes.unionSets(op->getOperand(0), op->getOperand(1));
  if (isa<LLVM::LoadOp, LLVM::StoreOp, LLVM::MemcpyOp, LLVM::MemmoveOp,
          LLVM::MemsetOp>(op)) {
    accesses.push_back(op);
    return;
  }

  bool isHarmless =
      isa<LLVM::GEPOp, LLVM::AddrSpaceCastOp, LLVM::SelectOp, arith::SelectOp,
          LLVM::ICmpOp, LLVM::LifetimeStartOp, LLVM::LifetimeEndOp,
          LLVM::ReturnOp, BranchOpInterface>(op) ||
      program.getCallee(op);
  if (!isHarmless)
    llvm::append_range(exposed,
                       llvm::make_filter_range(op->getOperands(), isPointer));
}

void MemoryObjects::propagateOffsets() {
  SmallVector<Value> work(roots);
  for (Value root : roots)
    offsets[root] = {};
  while (!work.empty()) {
    Value from = work.pop_back_val();
    for (const auto &[to, distance] : derived.lookup(from)) {
      Offsets base = offsets[from];
      Offsets arriving{base.offset + distance.offset,
                       std::gcd(base.stride, distance.stride)};
      auto [known, isNew] = offsets.try_emplace(to, arriving);
      int64_t stride = std::gcd(std::gcd(known->second.stride, arriving.stride),
                                known->second.offset - arriving.offset);
      if (isNew || stride != known->second.stride)
        work.push_back(to);
      known->second.stride = stride;
    }
  }
}

static bool isInLocal(Value pointer) {
  return getBasePointer(pointer).getDefiningOp<LLVM::AllocaOp>();
}

/// Whether a copy or a fill does the same to a double and to a float in its
/// slot.
bool MemoryObjects::movesWholeSlots(Operation *op) const {
  Offsets target = offsets.lookup(op->getOperand(0));
  APInt length;
  if (!target.isOnSlots() ||
      !matchPattern(op->getOperand(2), m_ConstantInt(&length)) ||
      length.urem(8) != 0)
    return false;
  // All-zero bytes are zero in both widths. A copy must leave each member at
  // its offset, which is what the check for overlaps goes by.
  if (isa<LLVM::MemsetOp>(op))
    return matchPattern(op->getOperand(1), m_Zero());
  return target.stride == 0 && target == offsets.lookup(op->getOperand(1));
}

void MemoryObjects::checkAccesses() {
  struct Touched {
    std::set<Offsets> doubles;
    /// Offsets, size, and whether it is a load of an integer.
    std::set<std::tuple<Offsets, int64_t, bool>> others;
    bool isLocal = false;
    /// A copy may have moved a double to any other offset.
    bool isShuffled = false;
  };
  DenseMap<Value, Touched> touched;
  for (Value root : roots)
    if (root.getDefiningOp<LLVM::AllocaOp>())
      touched[classes.getLeaderValue(root)].isLocal = true;

  for (Operation *op : accesses) {
    auto load = dyn_cast<LLVM::LoadOp>(op);
    auto store = dyn_cast<LLVM::StoreOp>(op);
    Value pointer = store ? store.getAddr() : op->getOperand(0);
    getOrCreate(pointer);
    if (!load && !store) {
      if (!movesWholeSlots(op)) {
        exposed.push_back(pointer);
        touched[classes.getLeaderValue(pointer)].isShuffled |=
            !isa<LLVM::MemsetOp>(op) &&
            llvm::all_of(op->getOperands().take_front(2), isInLocal);
      }
      continue;
    }
    if (load ? load.getVolatile_() : store.getVolatile_())
      exposed.push_back(pointer);
    Type type = load ? load.getType() : store.getValue().getType();
    Touched &object = touched[classes.getLeaderValue(pointer)];
    if (!object.isLocal)
      continue;
    if (type.isF64() && !offsets.lookup(pointer).isOnSlots())
      exposed.push_back(pointer);
    if (type.isF64())
      object.doubles.insert(offsets.lookup(pointer));
    else
      object.others.emplace(offsets.lookup(pointer), layout.getTypeSize(type),
                            load && type.isInteger());
  }

  for (const auto &[leader, object] : touched) {
    for (Offsets real : object.doubles) {
      for (auto [other, size, readsInteger] : object.others) {
        int64_t period = std::gcd(real.stride, other.stride);
        int64_t gap = other.offset - real.offset;
        if (period != 0)
          gap = llvm::mod(gap, period);
        bool overlaps = period == 0 ? gap < 8 && -gap < size
                                    : gap < 8 || period - gap < size;
        objects[leader].isPunned |=
            object.isShuffled && readsInteger && size == 8;
        if (!overlaps)
          continue;
        exposed.push_back(leader);
        objects[leader].isPunned |= readsInteger && real.stride == other.stride;
      }
    }
  }
}

} // namespace gpurw
