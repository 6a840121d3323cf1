//===- GuardPlanner.cpp - Integers that fit in most launches --------------===//
//
// Only index arithmetic is guarded: what leads to an address or a division. A
// seed or a byte count in the guard would turn good launches away.
//
//===----------------------------------------------------------------------===//

#include "../Planners.h"
#include "LaunchBounds.h"
#include "gpu-rewrite/Analysis/Primitives.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace gpurw {
namespace {

struct Narrowable {
  IntegerFit fit;
  const Term *needs;
};

/// The values of one kernel that 32 bits would hold under a guard.
class Selection {
public:
  Selection(const Analyses &analyses, const Plan &plan, LaunchBounds &bounds,
            Terms &terms)
      : analyses(analyses), plan(plan), bounds(bounds), terms(terms) {}

  void addWithSources(Value root);
  /// Whether `value` is chosen, or is a chosen one with an offset.
  bool isNearChosen(Value value, unsigned depth = 4) const;

  llvm::MapVector<Value, Narrowable> chosen;

private:
  std::optional<Narrowable> examine(Value value);
  bool canEdit(const Decision &decision, Value value) const {
    const std::optional<TextConstraints> &text = analyses.request.text;
    return !text || !decision.isOperation ||
           getEditableSite(value.getLoc(), *text) != noSite;
  }

  const Analyses &analyses;
  const Plan &plan;
  LaunchBounds &bounds;
  Terms &terms;
  DenseSet<Value> visited;
};

} // namespace

/// In instructions. A copy of the kernel is not worth less than one division,
/// two products, or four 64-bit values that a loop holds in registers.
static constexpr int64_t leastGain = 6;
static constexpr unsigned crowdingCounters = 4;

static bool isDivision(Operation *op) {
  return isa_and_present<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
                         arith::RemUIOp>(op);
}

std::optional<Narrowable> Selection::examine(Value value) {
  Operation *op = value.getDefiningOp();
  SmallVector<Bounds, 3> parts;
  const Term *needs = nullptr;
  if (op && isIntegerArithmetic(op)) {
    for (Value operand : op->getOperands())
      parts.push_back(bounds.getAt(operand, op->getBlock()));
    if (!parts[0].isClosed() || !parts[1].isClosed())
      return std::nullopt;
    if (isa<arith::DivUIOp, arith::RemUIOp, arith::ShRUIOp>(op))
      needs = terms.isNotNegative(terms.min(parts[0].lo, parts[1].lo));
    // The least `int` over -1 overflows, even on the way to a remainder.
    else if (isDivision(op) && !parts[1].isNotNegative())
      needs = terms.negate(parts[0].lo);
    if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
      needs = terms.all({needs, terms.isNotNegative(parts[1].lo),
                         terms.atMost(parts[1].hi, terms.getConstant(31))});
  }
  if (!isa_and_present<arith::CmpIOp>(op))
    parts.push_back(bounds.get(value));
  IntegerFit fit{true, true};
  for (Bounds part : parts) {
    if (!part.isClosed())
      return std::nullopt;
    needs = terms.all({needs, part.needs});
    fit.asUnsigned &= part.isNotNegative();
  }
  return isPlausible(needs) ? std::optional(Narrowable{fit, needs})
                            : std::nullopt;
}

void Selection::addWithSources(Value root) {
  SmallVector<Value> work{root};
  while (!work.empty()) {
    Value value = work.pop_back_val();
    if (!visited.insert(value).second)
      continue;
    Operation *op = value.getDefiningOp();
    const Decision *decision =
        findDecision(plan, value.getLoc(), Aspect::Integer);
    if (decision &&
        (decision->rule == Rule::KeepComment || decision->rule == Rule::Policy))
      continue;
    std::optional<Narrowable> narrowable =
        decision ? examine(value) : std::nullopt;
    if (narrowable && !decision->isNarrowed() && canEdit(*decision, value))
      chosen.insert({value, *narrowable});

    auto follow = [&](Value source) {
      if (source.getType().isInteger(64))
        work.push_back(source);
    };
    if (!op)
      analyses.program.forEachSource(cast<BlockArgument>(value), follow);
    else if (Program::Function callee = analyses.program.getCallee(op))
      for (LLVM::ReturnOp exit : analyses.program.getReturns(callee))
        follow(exit.getArg());
    // Part of an address may fit where the whole does not.
    else if (narrowable || isVariableMark(op) ||
             isa<arith::AddIOp, arith::SubIOp>(op))
      llvm::for_each(op->getOperands(), follow);
  }
}

bool Selection::isNearChosen(Value value, unsigned depth) const {
  if (chosen.contains(value))
    return true;
  Operation *op = value.getDefiningOp();
  if (op && isVariableMark(op))
    return isNearChosen(op->getOperand(0), depth);
  if (depth == 0)
    return false;
  bool isNear = false;
  auto follow = [&](Value source) {
    isNear |= isNearChosen(source, depth - 1);
  };
  if (!op && value.getParentBlock()->isEntryBlock())
    analyses.program.forEachSource(cast<BlockArgument>(value), follow);
  else if (isa_and_present<arith::AddIOp, arith::SubIOp>(op) &&
           matchPattern(op->getOperand(1), m_Constant()))
    follow(op->getOperand(0));
  return isNear;
}

static bool isExtended(Value value) {
  value = stripVariableMarks(value);
  return matchPattern(value, m_Constant()) ||
         isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(value.getDefiningOp());
}

/// The instructions that a GPU spends on the upper halves of `op`.
static int64_t getSaving(Operation *op) {
  APInt constant;
  bool hasConstant =
      matchPattern(op->getOperand(1), m_ConstantInt(&constant)) ||
      matchPattern(op->getOperand(0), m_ConstantInt(&constant));
  if (hasConstant && constant.isPowerOf2() &&
      !isa<arith::DivSIOp, arith::RemSIOp>(op))
    return 1;
  if (isDivision(op))
    return 12;
  // A product of two 32-bit values is one instruction in either width.
  return isa<arith::MulIOp>(op) && !llvm::all_of(op->getOperands(), isExtended)
             ? 3
             : 1;
}

static int64_t getCost(ArrayRef<GuardTerm> terms) {
  int64_t cost = 0;
  for (const GuardTerm &term : terms)
    cost += (term.kind == GuardTerm::Kind::Divide ? 20 : 2) *
                (term.kind != GuardTerm::Kind::Constant) +
            2 * term.needsCheck;
  return cost;
}

/// Says why `guard` does not pay, or nothing if it does.
static StringRef findObjection(const Guard &guard, const Selection &selection,
                               const Analyses &analyses) {
  const Program &program = analyses.program;
  int64_t gain = 0;
  int64_t heavyGain = 0;
  unsigned counters = 0;
  for (auto [value, narrowable] : selection.chosen) {
    Operation *op = value.getDefiningOp();
    Block *block = value.getParentBlock();
    if (CFGLoop *loop = program.getLoop(block); !op && loop)
      counters += loop->getHeader() == block;
    if (!op || !isIntegerArithmetic(op))
      continue;
    int64_t saving = getSaving(op) * program.getFrequency(block);
    gain += saving;
    heavyGain += getSaving(op) > 1 ? saving : 0;
  }
  // Under `--int=storage` any gain is worth a copy that nobody has to read.
  const PlanRequest &request = analyses.request;
  if (gain > 0 && guard.isOnHost && !request.text &&
      request.policy.integers == Narrowing::Storage)
    return "";
  if (heavyGain < leastGain && counters < crowdingCounters)
    return "a 32-bit copy of the kernel would gain too little";
  // With both copies in it, a kernel needs the registers of the larger.
  if (!guard.isOnHost && gain < 2 * getCost(guard.terms))
    return "not every use of the kernel is a launch in sight, and a guard "
           "inside it would cost more than it saves";
  return "";
}

static void select(ArrayRef<Operation *> operations, Selection &selection) {
  for (Operation *op : operations) {
    if (auto gep = dyn_cast<LLVM::GEPOp>(op))
      llvm::for_each(gep.getDynamicIndices(),
                     [&](Value index) { selection.addWithSources(index); });
    else if (isDivision(op))
      selection.addWithSources(op->getResult(0));
  }
  for (Operation *op : operations)
    if (isa<arith::CmpIOp>(op) &&
        llvm::any_of(op->getOperands(),
                     [&](Value in) { return selection.isNearChosen(in); }))
      selection.addWithSources(op->getResult(0));
}

/// In text a variable has one type, so what is chosen for one access is tried
/// for all.
static void selectTied(ArrayRef<Operation *> operations,
                       const TextConstraints &text, Selection &selection) {
  llvm::EquivalenceClasses<SiteId> groups;
  for (auto [a, b] : text.ties)
    groups.unionSets(a, b);
  auto getGroup = [&](Location location) {
    return groups.getOrInsertLeaderValue(getEditableSite(location, text));
  };
  for (size_t before = 0; before != selection.chosen.size();) {
    before = selection.chosen.size();
    DenseSet<SiteId> chosen;
    for (Value value : llvm::make_first_range(selection.chosen))
      chosen.insert(getGroup(value.getLoc()));
    chosen.erase(noSite);
    for (Operation *op : operations)
      if (op->getNumResults() == 1 && chosen.contains(getGroup(op->getLoc())))
        selection.addWithSources(op->getResult(0));
  }
}

static void planKernel(StringRef kernel, const Selection &selection,
                       const Analyses &analyses, Plan &plan) {
  const PlanRequest &request = analyses.request;
  Guard guard{kernel.str(), request.guards.onHost.contains(kernel.str())};
  guard.terms = Terms::flatten(llvm::map_to_vector(
      selection.chosen, [](const auto &entry) { return entry.second.needs; }));
  StringRef objection = findObjection(guard, selection, analyses);

  for (auto [value, narrowable] : selection.chosen) {
    Decision decision = *findDecision(plan, value.getLoc(), Aspect::Integer);
    if (objection.empty()) {
      decision.outcome = Outcome::Narrowed;
      decision.rule = Rule::GuardedInteger;
      decision.ground = Ground::Guarded;
      decision.fit = narrowable.fit;
      decision.reason = "a guard admits only the launches in which it fits";
    } else {
      decision.rule = Rule::Unprofitable;
      decision.reason = objection;
    }
    plan.add(std::move(decision));
  }
  if (!objection.empty())
    return;
  auto names = request.facts.parameterNames.find(guard.kernel);
  guard.description =
      describeGuard(guard.terms, names == request.facts.parameterNames.end()
                                     ? ArrayRef<std::string>()
                                     : ArrayRef(names->second));
  plan.guards.push_back(std::move(guard));
}

void planGuards(const Analyses &analyses, Plan &plan) {
  const Program &program = analyses.program;
  llvm::MapVector<Program::Function, std::vector<Operation *>> operations;
  program.forEachOperation([&](Operation *op) {
    operations[program.getKernel(op->getBlock())].push_back(op);
  });
  for (auto &[kernel, own] : operations) {
    Terms terms;
    LaunchBounds bounds(program, analyses.integers, analyses.slots,
                        analyses.request.host, terms);
    Selection selection(analyses, plan, bounds, terms);
    select(own, selection);
    if (analyses.request.text)
      selectTied(own, *analyses.request.text, selection);
    planKernel(kernel.getName(), selection, analyses, plan);
  }
}

} // namespace gpurw
