//===- IntegerRanges.cpp - Proven bounds on integers ----------------------===//

#include "IntegerRanges.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

#include <cmath>

using namespace mlir;
using llvm::ConstantRange;

namespace gpurw {

static constexpr unsigned growthsBeforeWidening = 2;
/// In a row of loops up to one limit, each loop's exit tells the next something
/// about it, and the news travels one loop a sweep. It is cut off after these.
static constexpr unsigned patientSweeps = 24;
static constexpr unsigned descendingSweeps = 3;
static constexpr unsigned maxConditionDepth = 4;

static unsigned getWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

static llvm::CmpInst::Predicate toLLVM(arith::CmpIPredicate predicate) {
  using enum llvm::CmpInst::Predicate;
  // In the order of arith::CmpIPredicate.
  static constexpr std::array predicates{ICMP_EQ,  ICMP_NE,  ICMP_SLT, ICMP_SLE,
                                         ICMP_SGT, ICMP_SGE, ICMP_ULT, ICMP_ULE,
                                         ICMP_UGT, ICMP_UGE};
  return predicates[static_cast<size_t>(predicate)];
}

IntegerRanges::IntegerRanges(const Program &program, const Steering &steering)
    : program(program), steering(steering), facts(program),
      widerFacts(program) {
  program.forEachOperation([&](Operation *op) {
    if (auto branch = dyn_cast<LLVM::CondBrOp>(op)) {
      collectFacts(branch.getCondition(), true, op, 0, 0);
      collectFacts(branch.getCondition(), false, op, 1, 0);
    }
  });
  facts.inBlocks.link();
  widerFacts.inBlocks.link();
  for (Program::Function function : program.getFunctions()) {
    for (unsigned count = 1; sweep(function, /*isAscending=*/true); ++count)
      refinesLimits = count < patientSweeps;
    refinesLimits = true;
    for (unsigned count = 0; count < descendingSweeps; ++count)
      sweep(function, /*isAscending=*/false);
    finished.insert(function);
  }
}

void IntegerRanges::Facts::add(Value subject, const Fact &fact) {
  onEdges[{subject, fact.branch->getBlock(), fact.successor}].push_back(fact);
  if (Block *target = fact.branch->getSuccessor(fact.successor);
      target->getSinglePredecessor())
    inBlocks.add(subject, target, fact);
}

void IntegerRanges::addFact(Value subject, Fact fact) {
  subject = stripVariableMarks(subject);
  facts.add(subject, fact);
  Operation *extension = subject.getDefiningOp();
  if (isa_and_present<arith::ExtUIOp>(extension)) {
    // Only an upper bound carries over, and it speaks of an unsigned number.
    // One that fits `int` may still pass the sign bit of a shorter type.
    if (!extension->getOperand(0).getType().isInteger(32) ||
        (!llvm::ICmpInst::isLT(fact.predicate) &&
         !llvm::ICmpInst::isLE(fact.predicate)))
      return;
    fact.predicate = llvm::ICmpInst::getUnsignedPredicate(fact.predicate);
  } else if (!isa_and_present<arith::ExtSIOp>(extension)) {
    return;
  }
  widerFacts.add(stripVariableMarks(extension->getOperand(0)), fact);
}

void IntegerRanges::forEachComparison(
    Value value, Block *block, std::optional<unsigned> successor,
    function_ref<void(llvm::CmpInst::Predicate, Value)> visit) const {
  Value subject = stripVariableMarks(value);
  for (const Facts *table : {&facts, &widerFacts}) {
    for (const Fact *fact : table->inBlocks.find(subject, block))
      visit(fact->predicate, fact->other);
    if (successor)
      for (const Fact &fact : table->findOnEdge(subject, block, *successor))
        visit(fact.predicate, fact.other);
  }
}

void IntegerRanges::collectFacts(Value condition, bool holds, Operation *branch,
                                 unsigned successor, unsigned depth) {
  if (depth > maxConditionDepth)
    return;
  if (auto compare = condition.getDefiningOp<arith::CmpIOp>()) {
    llvm::CmpInst::Predicate predicate = toLLVM(compare.getPredicate());
    if (!holds)
      predicate = llvm::CmpInst::getInversePredicate(predicate);
    addFact(compare.getLhs(), {predicate, compare.getRhs(), branch, successor});
    addFact(compare.getRhs(), {llvm::CmpInst::getSwappedPredicate(predicate),
                               compare.getLhs(), branch, successor});
    return;
  }
  if (auto negation = condition.getDefiningOp<arith::XOrIOp>()) {
    if (matchPattern(negation.getRhs(), m_One()))
      collectFacts(negation.getLhs(), !holds, branch, successor, depth + 1);
    return;
  }
  // `a && b` is a block argument that is false on every way in but the last.
  // At a loop's header the comparison would speak of the previous iteration.
  auto merged = dyn_cast<BlockArgument>(condition);
  if (!merged || merged.getOwner() != branch->getBlock() ||
      merged.getOwner()->isEntryBlock())
    return;
  SmallVector<std::pair<Value, Block *>> ways;
  forEachIncoming(merged, [&](Value value, Operation *from, unsigned) {
    APInt constant;
    if (!matchPattern(value, m_ConstantInt(&constant)) ||
        constant.isOne() == holds)
      ways.emplace_back(value, from->getBlock());
  });
  if (ways.size() != 1 || program.dominates(merged.getOwner(), ways[0].second))
    return;
  auto [value, last] = ways.front();
  collectFacts(value, holds, branch, successor, depth + 1);
  if (Block *before = last->getSinglePredecessor())
    if (auto test = dyn_cast<LLVM::CondBrOp>(before->getTerminator()))
      collectFacts(test.getCondition(), test.getTrueDest() == last, branch,
                   successor, depth + 1);
}

ConstantRange IntegerRanges::get(Value value) const {
  auto found = ranges.find(value);
  return found == ranges.end()
             ? ConstantRange::getEmpty(getWidth(value.getType()))
             : found->second;
}

ConstantRange IntegerRanges::getAt(Value value, Block *block) const {
  return refine(value, block, /*depth=*/0);
}

ConstantRange IntegerRanges::restrict(const ConstantRange &range,
                                      const Fact &fact, unsigned depth) const {
  ConstantRange other =
      depth == 0 && refinesLimits
          ? refine(fact.other, fact.branch->getBlock(), 1)
          : get(refinesLimits ? fact.other : stripVariableMarks(fact.other));
  return range.intersectWith(
      ConstantRange::makeAllowedICmpRegion(fact.predicate, other),
      ConstantRange::Signed);
}

ConstantRange IntegerRanges::refine(Value value, Block *block,
                                    unsigned depth) const {
  ConstantRange range = get(value);
  if (range.isSingleElement())
    return range;
  for (const Fact *fact : facts.inBlocks.find(stripVariableMarks(value), block))
    range = restrict(range, *fact, depth);
  return range;
}

ConstantRange IntegerRanges::evaluate(BlockArgument argument) const {
  unsigned width = getWidth(argument.getType());
  ConstantRange all = ConstantRange::getEmpty(width);
  if (argument.getOwner()->isEntryBlock()) {
    auto function = cast<Program::Function>(argument.getOwner()->getParentOp());
    ArrayRef<LLVM::CallOp> calls = program.getCalls(function);
    for (LLVM::CallOp call : calls) {
      if (!finished.contains(call->getParentOp()))
        return ConstantRange::getFull(width);
      all = all.unionWith(getAt(call.getArgOperands()[argument.getArgNumber()],
                                call->getBlock()),
                          ConstantRange::Signed);
    }
    return calls.empty() ? ConstantRange::getFull(width) : all;
  }
  forEachIncoming(
      argument, [&](Value value, Operation *branch, unsigned successor) {
        ConstantRange range = getAt(value, branch->getBlock());
        for (const Fact &fact : facts.findOnEdge(stripVariableMarks(value),
                                                 branch->getBlock(), successor))
          range = restrict(range, fact, /*depth=*/0);
        all = all.unionWith(range, ConstantRange::Signed);
      });
  return all;
}

/// CUDA's limits on the shape of a launch, as [first, first + extent).
static ConstantRange getLaunchRange(gpu::Dimension dimension, bool isGrid,
                                    uint64_t first) {
  uint64_t inBlock = dimension == gpu::Dimension::z ? 64 : 1024;
  uint64_t inGrid = dimension == gpu::Dimension::x ? INT32_MAX : UINT16_MAX;
  return {APInt(64, first), APInt(64, first + (isGrid ? inGrid : inBlock))};
}

static ConstantRange getPromisedRange(const RangePromise &promise,
                                      unsigned width) {
  double limit = std::ldexp(1, static_cast<int>(std::min(width, 63U)) - 1);
  if (promise.lo < -limit)
    return ConstantRange::getFull(width);
  auto end = [&](double value) {
    return APInt(64, static_cast<int64_t>(value), /*isSigned=*/true)
        .sextOrTrunc(width);
  };
  // With a large upper end, the type may be an unsigned one.
  if (promise.hi >= limit * (promise.lo >= 0 ? 2 : 1))
    return ConstantRange::getFull(width);
  return ConstantRange::getNonEmpty(end(std::floor(promise.lo)),
                                    end(std::ceil(promise.hi)) + 1);
}

static unsigned getNoWrapKind(Operation *op) {
  using Overflowing = llvm::OverflowingBinaryOperator;
  auto flags = cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  return (flags.hasNoSignedWrap() ? Overflowing::NoSignedWrap : 0) |
         (flags.hasNoUnsignedWrap() ? Overflowing::NoUnsignedWrap : 0);
}

ConstantRange IntegerRanges::evaluate(Operation *op) const {
  unsigned width = getWidth(op->getResult(0).getType());
  APInt constant;
  if (matchPattern(op, m_ConstantInt(&constant)))
    return {constant};
  auto in = [&](unsigned index) {
    return getAt(op->getOperand(index), op->getBlock());
  };
  if (const RangePromise *promise = steering.getPromise(op))
    return in(0).intersectWith(getPromisedRange(*promise, width),
                               ConstantRange::Signed);
  if (isVariableMark(op))
    return in(0);
  auto shift = [&](ConstantRange (ConstantRange::*apply)(const ConstantRange &)
                       const) {
    // An oversized shift is undefined, but programs lean on what the hardware
    // does with it.
    return in(1).getUnsignedMax().ult(width) ? (in(0).*apply)(in(1))
                                             : ConstantRange::getFull(width);
  };
  return llvm::TypeSwitch<Operation *, ConstantRange>(op)
      .Case([&](arith::AddIOp) {
        return in(0).addWithNoWrap(in(1), getNoWrapKind(op));
      })
      .Case([&](arith::SubIOp) {
        return in(0).subWithNoWrap(in(1), getNoWrapKind(op));
      })
      .Case([&](arith::MulIOp) {
        return in(0).multiplyWithNoWrap(in(1), getNoWrapKind(op));
      })
      .Case([&](arith::DivSIOp) { return in(0).sdiv(in(1)); })
      .Case([&](arith::DivUIOp) { return in(0).udiv(in(1)); })
      .Case([&](arith::RemSIOp) { return in(0).srem(in(1)); })
      .Case([&](arith::RemUIOp) { return in(0).urem(in(1)); })
      .Case([&](arith::AndIOp) { return in(0).binaryAnd(in(1)); })
      .Case([&](arith::OrIOp) { return in(0).binaryOr(in(1)); })
      .Case([&](arith::XOrIOp) { return in(0).binaryXor(in(1)); })
      .Case([&](arith::ShLIOp) { return shift(&ConstantRange::shl); })
      .Case([&](arith::ShRSIOp) { return shift(&ConstantRange::ashr); })
      .Case([&](arith::ShRUIOp) { return shift(&ConstantRange::lshr); })
      .Case([&](arith::MinSIOp) { return in(0).smin(in(1)); })
      .Case([&](arith::MaxSIOp) { return in(0).smax(in(1)); })
      .Case([&](arith::MinUIOp) { return in(0).umin(in(1)); })
      .Case([&](arith::MaxUIOp) { return in(0).umax(in(1)); })
      .Case([&](arith::ExtSIOp) { return in(0).signExtend(width); })
      .Case<arith::ExtUIOp, arith::TruncIOp, arith::IndexCastUIOp>(
          [&](auto) { return in(0).zextOrTrunc(width); })
      .Case([&](arith::SelectOp) {
        return in(1).unionWith(in(2), ConstantRange::Signed);
      })
      .Case([](gpu::ThreadIdOp id) {
        return getLaunchRange(id.getDimension(), false, 0);
      })
      .Case([](gpu::BlockDimOp id) {
        return getLaunchRange(id.getDimension(), false, 1);
      })
      .Case([](gpu::BlockIdOp id) {
        return getLaunchRange(id.getDimension(), true, 0);
      })
      .Case([](gpu::GridDimOp id) {
        return getLaunchRange(id.getDimension(), true, 1);
      })
      .Default([&](Operation *) { return ConstantRange::getFull(width); });
}

/// Moves each end that has grown out to the next bound that matters to us.
static ConstantRange widen(const ConstantRange &old,
                           const ConstantRange &grown) {
  unsigned width = grown.getBitWidth();
  if (width > 64 || old.isEmptySet())
    return ConstantRange::getFull(width);
  int64_t least = llvm::minIntN(width);
  int64_t most = llvm::maxIntN(width);
  int64_t lo = grown.getSignedMin().getSExtValue();
  int64_t hi = grown.getSignedMax().getSExtValue();
  if (lo < old.getSignedMin().getSExtValue())
    for (int64_t bound : std::array<int64_t, 4>{0, -1, INT32_MIN, INT64_MIN})
      if (bound <= lo) {
        lo = std::max(bound, least);
        break;
      }
  if (hi > old.getSignedMax().getSExtValue())
    for (int64_t bound :
         std::array<int64_t, 3>{INT32_MAX, UINT32_MAX, INT64_MAX})
      if (bound >= hi) {
        hi = std::min(bound, most);
        break;
      }
  return ConstantRange::getNonEmpty(APInt(width, lo, /*isSigned=*/true),
                                    APInt(width, hi, /*isSigned=*/true) + 1);
}

bool IntegerRanges::sweep(Program::Function function, bool isAscending) {
  bool changed = false;
  for (Block *block : program.getBlocks(function)) {
    for (BlockArgument argument : block->getArguments()) {
      if (!argument.getType().isIntOrIndex())
        continue;
      ConstantRange old = get(argument);
      ConstantRange range = evaluate(argument);
      if (isAscending) {
        if (old.contains(range))
          continue;
        range = old.unionWith(range, ConstantRange::Signed);
        if (++timesGrown[argument] > growthsBeforeWidening)
          range = widen(old, range);
        changed = true;
      }
      ranges.insert_or_assign(argument, range);
    }
    for (Operation &op : *block)
      if (op.getNumResults() == 1 && op.getResult(0).getType().isIntOrIndex())
        ranges.insert_or_assign(op.getResult(0), evaluate(&op));
  }
  return changed;
}

/// The constant that every iteration of `loop` adds to `counter`, or zero.
static uint64_t getStep(BlockArgument counter, CFGLoop *loop) {
  std::optional<APInt> common;
  bool isRegular = true;
  forEachIncoming(counter, [&](Value value, Operation *branch, unsigned) {
    if (!loop->contains(branch->getBlock()))
      return;
    Operation *next = stripVariableMarks(value).getDefiningOp();
    APInt step;
    if (!isa_and_present<arith::AddIOp, arith::SubIOp>(next) || common ||
        stripVariableMarks(next->getOperand(0)) != counter ||
        !matchPattern(next->getOperand(1), m_ConstantInt(&step)))
      isRegular = false;
    common = step;
  });
  return isRegular && common ? common->abs().getLimitedValue() : 0;
}

std::optional<uint64_t> IntegerRanges::getTripBound(CFGLoop *loop) const {
  std::optional<uint64_t> best;
  for (BlockArgument counter : loop->getHeader()->getArguments()) {
    if (!counter.getType().isInteger(32) && !counter.getType().isInteger(64))
      continue;
    ConstantRange range = get(counter);
    uint64_t step = getStep(counter, loop);
    if (step == 0 || range.isSizeLargerThan(INT32_MAX))
      continue;
    uint64_t trips =
        ((range.getUpper() - range.getLower()).getZExtValue() / step) + 1;
    best = std::min(best.value_or(trips), trips);
  }
  return best;
}

} // namespace gpurw
