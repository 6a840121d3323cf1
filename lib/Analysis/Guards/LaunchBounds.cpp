//===- LaunchBounds.cpp - Integers in terms of the launch -----------------===//

#include "LaunchBounds.h"
#include "gpu-rewrite/Analysis/Primitives.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace gpurw {

/// Past these, a value has only its proven range.
static constexpr unsigned deepestRecursion = 200;
static constexpr unsigned mostEvaluations = 1000000;

LaunchBounds::LaunchBounds(const Program &program,
                           const IntegerRanges &integers, const Slots &slots,
                           const HostFacts &host, Terms &terms)
    : program(program), integers(integers), slots(slots), host(host),
      terms(terms), arithmetic(terms) {}

/// Whether an end says no more than that the value came from an `int`.
static bool isVague(const Term *end) {
  return !end || (end->isConstant() && !llvm::isInt<31>(end->least));
}

static bool isSharp(Bounds bounds) {
  return !isVague(bounds.lo) && !isVague(bounds.hi);
}

Bounds LaunchBounds::getProven(Value value) const {
  llvm::ConstantRange range = integers.get(value);
  if (range.isEmptySet())
    return {};
  auto end = [&](const APInt &bound) {
    return bound.isSignedIntN(32) ? terms.getConstant(bound.getSExtValue())
                                  : nullptr;
  };
  return {end(range.getSignedMin()), end(range.getSignedMax())};
}

Bounds LaunchBounds::get(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  Bounds proven = getProven(value);
  Type type = value.getType();
  if (proven.isExact() || depth > deepestRecursion ||
      ++evaluations > mostEvaluations ||
      !(type.isInteger(32) || type.isInteger(64) || type.isIndex()))
    return proven;

  // A cycle that comes back here finds the proven range.
  known[value] = proven;
  learnt.push_back(value);
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Bounds bounds = evaluate(value);
  if (!bounds.isClosed())
    bounds = {bounds.lo ? bounds.lo : proven.lo,
              bounds.hi ? bounds.hi : proven.hi, bounds.needs};
  else if (proven.isNotNegative() && !bounds.isNotNegative())
    bounds.lo = proven.lo;
  return known[value] = bounds;
}

Bounds LaunchBounds::getAt(Value value, Block *block,
                           std::optional<unsigned> successor) {
  Bounds bounds = get(value);
  if (bounds.isExact() && bounds.isNotNegative())
    return bounds;
  integers.forEachComparison(
      value, block, successor,
      [&](llvm::CmpInst::Predicate predicate, Value other) {
        bounds = arithmetic.restrict(bounds, predicate, get(other));
      });
  return bounds;
}

Bounds LaunchBounds::evaluateInput(Value value, ArrayRef<Slot> places) {
  const Term *largest = nullptr;
  const Term *needs = nullptr;
  for (const Slot &slot : places) {
    // A seed that is known to be huge would fail the guard at every launch.
    auto passed = host.find(slot);
    if (slot.parameter < 0 ||
        (passed != host.end() && !passed->second.constants.empty() &&
         llvm::all_of(
             passed->second.constants,
             [](double constant) {
               return constant < 0 || constant > INT32_MAX;
             })))
      return {};
    const Term *argument = terms.getArgument(
        slot.parameter, slot.offset, value.getType().getIntOrFloatBitWidth());
    largest = largest ? terms.max(largest, argument) : argument;
    needs = terms.all({needs, argument});
  }
  return arithmetic.make(places.size() == 1 ? largest : terms.getConstant(0),
                         largest, needs);
}

Bounds LaunchBounds::evaluate(Value value) {
  if (SmallVector<Slot, 1> places = slots.find(value); !places.empty())
    return evaluateInput(value, places);
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return evaluate(value.getDefiningOp());
  CFGLoop *loop = program.getLoop(argument.getOwner());
  if (loop && loop->getHeader() == argument.getOwner())
    return solveLoop(argument, loop);
  return joinIncoming(argument, [](Block *) { return true; });
}

Bounds LaunchBounds::evaluate(Operation *op) {
  auto in = [&](unsigned index) {
    return getAt(op->getOperand(index), op->getBlock());
  };
  if (isa<gpu::BlockIdOp, gpu::GridDimOp, gpu::ThreadIdOp, gpu::BlockDimOp>(
          op)) {
    auto axis = op->getAttrOfType<gpu::DimensionAttr>("dimension").getValue();
    const Term *size =
        terms.getLaunchSize(static_cast<unsigned>(axis) +
                            (isa<gpu::BlockIdOp, gpu::GridDimOp>(op) ? 0 : 3));
    return isa<gpu::GridDimOp, gpu::BlockDimOp>(op)
               ? arithmetic.make(size, size, nullptr)
               : arithmetic.make(terms.getConstant(0), terms.add(size, -1),
                                 nullptr);
  }
  if (isVariableMark(op)) {
    // A range that the user promised narrows the proven one.
    Bounds bounds = in(0);
    Bounds promised = getProven(op->getResult(0));
    return isSharp(promised) && !isSharp(getProven(op->getOperand(0)))
               ? promised
               : bounds;
  }
  if (isa<arith::ExtSIOp, arith::IndexCastUIOp>(op))
    return in(0);
  if (isa<arith::ExtUIOp>(op))
    return arithmetic.makeNotNegative(in(0));
  if (isa<arith::TruncIOp>(op))
    return in(0).isClosed() ? in(0) : Bounds{};
  if (isa<arith::SelectOp>(op))
    return arithmetic.join(in(1), in(2));
  if (Program::Function callee = program.getCallee(op)) {
    std::optional<Bounds> all;
    for (LLVM::ReturnOp exit : program.getReturns(callee)) {
      Bounds bounds = getAt(exit.getArg(), exit->getBlock());
      all = all ? arithmetic.join(*all, bounds) : bounds;
    }
    return all.value_or(Bounds{});
  }
  if (isa<arith::ArithDialect>(op->getDialect()) && op->getNumOperands() == 2)
    return arithmetic.apply(op, in(0), in(1));
  return {};
}

Bounds LaunchBounds::joinIncoming(BlockArgument argument,
                                  function_ref<bool(Block *)> isWanted) {
  std::optional<Bounds> all;
  auto add = [&](Value value, Block *from, std::optional<unsigned> successor) {
    // A variable without a value yet may have any, so it need not count.
    if (!isWanted(from) ||
        isa_and_present<LLVM::UndefOp, LLVM::PoisonOp>(value.getDefiningOp()))
      return;
    Bounds bounds = getAt(value, from, successor);
    all = all ? arithmetic.join(*all, bounds) : bounds;
  };
  Block *block = argument.getOwner();
  if (block->isEntryBlock())
    for (LLVM::CallOp call :
         program.getCalls(cast<Program::Function>(block->getParentOp())))
      add(call.getArgOperands()[argument.getArgNumber()], call->getBlock(), {});
  else
    forEachIncoming(argument, [&](Value value, Operation *from, unsigned way) {
      add(value, from->getBlock(), way);
    });
  return all.value_or(Bounds{});
}

Bounds LaunchBounds::suppose(Value value, Bounds bounds,
                             function_ref<Bounds()> compute) {
  size_t count = learnt.size();
  Bounds before = std::exchange(known[value], bounds);
  Bounds result = compute();
  for (; learnt.size() > count; learnt.pop_back())
    known.erase(learnt.back());
  known[value] = before;
  return result;
}

/// What each way round `loop` adds to `carried`.
Bounds LaunchBounds::getStride(BlockArgument carried, CFGLoop *loop) {
  SmallVector<Operation *> updates;
  forEachIncoming(carried, [&](Value value, Operation *from, unsigned) {
    if (loop->contains(from->getBlock()))
      updates.push_back(stripVariableMarks(value).getDefiningOp());
  });
  if (updates.size() != 1 ||
      !isa_and_present<arith::AddIOp, arith::SubIOp>(updates[0]) ||
      stripVariableMarks(updates[0]->getOperand(0)) != carried)
    return {};
  Bounds amount = getAt(updates[0]->getOperand(1), updates[0]->getBlock());
  return isa<arith::SubIOp>(updates[0]) ? arithmetic.negate(amount) : amount;
}

/// Bounds on how often control has gone round `loop`, from one of its counters.
Bounds LaunchBounds::countTrips(CFGLoop *loop, BlockArgument except) {
  for (BlockArgument counter : loop->getHeader()->getArguments()) {
    // A shorter counter has small bounds even if it wraps round.
    if (counter == except ||
        !(counter.getType().isInteger(32) || counter.getType().isInteger(64)))
      continue;
    Bounds range = get(counter);
    Bounds stride = getStride(counter, loop);
    if (stride.hi && stride.hi->most <= 0)
      stride = arithmetic.negate(stride);
    if (!isSharp(range) || !isSharp(stride))
      continue;
    Bounds trips = arithmetic.make(
        terms.getConstant(0),
        terms.divide(terms.subtract(range.hi, range.lo), stride.lo),
        terms.all({range.needs, stride.needs,
                   terms.atMost(terms.getConstant(1), stride.lo)}));
    if (trips.isClosed())
      return trips;
  }
  return {};
}

/// Supposes that `carried` stays on one side of its start. If the loop's test
/// then bounds the next value, and that is on the same side, induction holds.
Bounds LaunchBounds::solveLoop(BlockArgument carried, CFGLoop *loop) {
  Bounds start =
      joinIncoming(carried, [&](Block *from) { return !loop->contains(from); });
  if (!start.isClosed())
    return {};
  Bounds rising = arithmetic.make(start.lo, nullptr, start.needs);
  Bounds shrinking =
      arithmetic.join(arithmetic.makeNotNegative(start),
                      {terms.getConstant(0), terms.getConstant(0)});
  Bounds falling{nullptr, start.hi, start.needs};
  for (Bounds supposed : {rising, shrinking, falling}) {
    Bounds next = suppose(carried, supposed, [&] {
      return joinIncoming(carried,
                          [&](Block *from) { return loop->contains(from); });
    });
    if (!isSharp(next))
      continue;
    next.needs =
        terms.all({next.needs, supposed.needs,
                   supposed.lo ? terms.atMost(supposed.lo, next.lo) : nullptr,
                   supposed.hi ? terms.atMost(next.hi, supposed.hi) : nullptr});
    if (Bounds all = arithmetic.join(start, next); all.isClosed())
      return all;
  }
  // An offset that no test bounds moves in step with a counter that one does.
  return suppose(carried, getProven(carried), [&] {
    Bounds stride = getStride(carried, loop);
    return stride.isClosed()
               ? arithmetic.add(start, arithmetic.multiply(
                                           countTrips(loop, carried), stride))
               : Bounds{};
  });
}

} // namespace gpurw
