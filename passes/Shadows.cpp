//===- Shadows.cpp - Computes the rewritten values beside the real --------===//
//
// The kernels keep their types and their branches. Each floating-point value
// gets a shadow, which is what the plan would make of it, and a culprit.
// resources/Shadow.cpp has the functions that are called here.
//
//===----------------------------------------------------------------------===//

#include "Declarations.h"
#include "PlanHolder.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Analysis/Program.h"
#include "gpu-rewrite/Passes/Passes.h"
#include "gpu-rewrite/Plan/Faults.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace gpurw {
namespace {

struct Shadow {
  /// Always a double.
  Value value;
  Value culprit;
};

class Shadows {
public:
  Shadows(ModuleOp module, const Plan &plan, const SourceFacts &facts,
          std::vector<ShadowSite> &sites)
      : plan(plan), facts(facts), sites(sites), program(module),
        declarations(module),
        builder(UnknownLoc::get(module.getContext()), module.getContext()) {}

  void run();

private:
  Value call(StringRef name, ValueRange arguments, Type result = {});
  Value getNumber(unsigned number) {
    return arith::ConstantIntOp::create(builder, builder.getI32Type(), number);
  }
  Value addSite(Operation *op, ShadowSite::Kind kind);
  Value convert(Value value, Type type);
  Value widen(Value value) { return convert(value, builder.getF64Type()); }
  Shadow get(Value value);
  void recall(Value value);
  void reconcile(Operation *op);
  void appendOperands(Operation *op, SmallVectorImpl<Value> &arguments);
  Value repeat(Operation *op, bool isRewritten);
  void addArithmetic(Operation *op);
  void addChoice(Operation *op);
  void addCopy(Operation *op, Shadow copy);
  void addExit(Operation *op);
  void add(Operation *op);
  void addFunction(Program::Function function);

  const Plan &plan;
  const SourceFacts &facts;
  std::vector<ShadowSite> &sites;
  Program program;
  Declarations declarations;
  ImplicitLocOpBuilder builder;
  DenseMap<Value, Shadow> shadows;
  /// What a value was when it was recalled, if it has only been copied since.
  DenseMap<Value, Value> recalled;
};

} // namespace

static bool isReal(Value value) {
  return value.getType().isF32() || value.getType().isF64();
}

static Location withoutPlace(Location location) {
  auto named = dyn_cast<NameLoc>(location);
  return named ? named.getChildLoc() : location;
}

Value Shadows::call(StringRef name, ValueRange arguments, Type result) {
  std::string symbol = ("gpurw_shadow_" + name).str();
  LLVM::LLVMFuncOp function = declarations.get(
      symbol, arguments,
      result ? result : LLVM::LLVMVoidType::get(builder.getContext()));
  function.removeMemoryEffectsAttr();
  return LLVM::CallOp::create(builder, function, arguments).getResult();
}

Value Shadows::addSite(Operation *op, ShadowSite::Kind kind) {
  sites.push_back({kind, getPosition(op->getLoc(), facts)});
  return getNumber(sites.size());
}

Value Shadows::convert(Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (type.isF64())
    return arith::ExtFOp::create(builder, type, value);
  return arith::TruncFOp::create(builder, type, value);
}

Shadow Shadows::get(Value value) {
  if (auto found = shadows.find(value); found != shadows.end())
    return found->second;
  return {widen(value),
          arith::ConstantIntOp::create(builder, builder.getI64Type(), 0)};
}

void Shadows::recall(Value value) {
  if (!value.getType().isF64())
    return;
  Value found =
      call("recall", value,
           LLVM::LLVMStructType::getLiteral(
               builder.getContext(), {value.getType(), builder.getI64Type()}));
  shadows[value] = {LLVM::ExtractValueOp::create(builder, found, 0),
                    LLVM::ExtractValueOp::create(builder, found, 1)};
  recalled[value] = shadows[value].value;
}

/// A value may be forgotten between two loads, as `x[i]` before `x[j]` meets
/// it. Its two shadows would then differ for no reason.
void Shadows::reconcile(Operation *op) {
  if (!isa<arith::SubFOp, arith::CmpFOp>(op))
    return;
  Value a = op->getOperand(0);
  Value b = op->getOperand(1);
  if (!recalled.contains(a) || !recalled.contains(b))
    return;
  Value isAtOdds = arith::AndIOp::create(
      builder, arith::CmpFOp::create(builder, arith::CmpFPredicate::OEQ, a, b),
      arith::CmpFOp::create(builder, arith::CmpFPredicate::ONE, recalled[a],
                            recalled[b]));
  shadows[b].value = arith::SelectOp::create(
      builder, isAtOdds, shadows[a].value, shadows[b].value);
}

/// Two operands stand for all: the first and the last that have a shadow.
void Shadows::appendOperands(Operation *op, SmallVectorImpl<Value> &arguments) {
  auto operands = llvm::filter_to_vector(op->getOperands(), isReal);
  if (operands.size() > 2 && !shadows.contains(operands.front()))
    operands.erase(operands.begin());
  for (Value operand : {operands.front(), operands.back()}) {
    Shadow shadow = get(operand);
    llvm::append_values(arguments, widen(operand), shadow.value,
                        shadow.culprit);
  }
}

/// Only a rewritten copy has the place by which later passes find the plan.
Value Shadows::repeat(Operation *op, bool isRewritten) {
  bool narrows =
      isRewritten && findNarrowed(plan, op->getLoc(), Aspect::Float) != nullptr;
  auto retype = [&](Value value) {
    return narrows && isReal(value) ? builder.getF32Type() : value.getType();
  };
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(isReal(operand)
                           ? convert(get(operand).value, retype(operand))
                           : operand);
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  Value result = copy->getResult(0);
  result.setType(retype(result));
  if (!isRewritten)
    copy->setLoc(withoutPlace(op->getLoc()));
  if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(copy))
    copy->setAttr(flagged.getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(builder.getContext(),
                                                arith::FastMathFlags::none));
  if (auto called = dyn_cast<LLVM::CallOp>(copy); called && narrows) {
    std::string name = getMathFunction(op)->getLibdeviceName(/*isFloat=*/true);
    declarations.get(name, operands, result.getType());
    called.setCallee(name);
  }
  return isReal(result) ? widen(result) : result;
}

/// Whether the result takes the place of the first operand.
static bool isRunningSum(Operation *op) {
  Value old = stripVariableMarks(op->getOperand(0));
  if (auto join = dyn_cast<BlockArgument>(old)) {
    bool isFedBack = false;
    if (!join.getOwner()->isEntryBlock())
      forEachIncoming(join, [&](Value from, Operation *, unsigned) {
        isFedBack |= stripVariableMarks(from) == op->getResult(0);
      });
    return isFedBack;
  }
  auto load = old.getDefiningOp<LLVM::LoadOp>();
  return load && llvm::any_of(op->getUsers(), [&](Operation *user) {
           return getWrite(user).first == load.getAddr();
         });
}

void Shadows::addArithmetic(Operation *op) {
  const Decision *math = findNarrowed(plan, op->getLoc(), Aspect::Math);
  bool isSteadySum =
      math &&
      llvm::is_contained({Rule::FloatPair, Rule::RunningTotal}, math->rule);
  bool isChanged =
      !isSteadySum && (math || findNarrowed(plan, op->getLoc(), Aspect::Float));
  if (!isChanged && llvm::none_of(op->getOperands(), [&](Value operand) {
        return shadows.contains(operand);
      }))
    return;
  unsigned traits =
      (isChanged ? isShadowChanged : 0) |
      (isa<arith::AddFOp, arith::SubFOp>(op) ? isShadowSum : 0) |
      (math && math->rule == Rule::FastMath && math->ground != Ground::Proven
           ? isShadowShortcut
           : 0);
  if ((traits & isShadowSum) != 0 && isRunningSum(op))
    traits |= isShadowTotal;
  Value exact = repeat(op, /*isRewritten=*/false);
  Value rounded = isChanged ? repeat(op, /*isRewritten=*/true) : exact;
  SmallVector<Value> arguments{addSite(op, ShadowSite::Kind::Operation),
                               getNumber(traits), widen(op->getResult(0)),
                               exact, rounded};
  appendOperands(op, arguments);
  shadows[op->getResult(0)] = {rounded,
                               call("step", arguments, builder.getI64Type())};
}

void Shadows::addChoice(Operation *op) {
  Value differs =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, op->getResult(0),
                            repeat(op, /*isRewritten=*/true));
  SmallVector<Value> arguments{
      addSite(op, isa<arith::CmpFOp>(op) ? ShadowSite::Kind::Branch
                                         : ShadowSite::Kind::Integer),
      arith::ExtUIOp::create(builder, builder.getI32Type(), differs)};
  appendOperands(op, arguments);
  call("choice", arguments);
}

void Shadows::addCopy(Operation *op, Shadow copy) {
  if (findNarrowed(plan, op->getLoc(), Aspect::Float) != nullptr)
    copy = {widen(convert(copy.value, builder.getF32Type())),
            call("copy",
                 {addSite(op, ShadowSite::Kind::Operation), copy.value,
                  copy.culprit},
                 builder.getI64Type())};
  shadows[op->getResult(0)] = copy;
}

/// Whether only the thread or its block can see what `pointer` leads to.
static bool isScratch(Value pointer) {
  constexpr unsigned sharedSpace = 3;
  Value base = getBasePointer(pointer);
  return base.getDefiningOp<LLVM::AllocaOp>() ||
         cast<LLVM::LLVMPointerType>(base.getType()).getAddressSpace() ==
             sharedSpace;
}

/// Comes ahead of an operation that takes values out of sight.
void Shadows::addExit(Operation *op) {
  Value pointer = getWrite(op).first;
  for (Value operand : op->getOperands()) {
    if (!shadows.contains(operand))
      continue;
    Shadow shadow = get(operand);
    if (operand.getType().isF64())
      call("remember", {operand, shadow.value, shadow.culprit});
    if (pointer ? !isScratch(pointer) : isa<LLVM::InlineAsmOp>(op))
      call("result", {addSite(op, ShadowSite::Kind::Result), widen(operand),
                      shadow.value, shadow.culprit});
  }
}

void Shadows::add(Operation *op) {
  builder.setLoc(withoutPlace(op->getLoc()));
  builder.setInsertionPointAfter(op);
  Value result = op->getNumResults() == 1 ? op->getResult(0) : Value();
  const MathFunction *math = getMathFunction(op);
  bool isPure = result && llvm::any_of(op->getOperands(), isReal) &&
                (math ? llvm::none_of(math->parameters, llvm::isUpper)
                      : isa<arith::ArithDialect>(op->getDialect()));
  if (Value origin =
          isVariableMark(op) ? recalled.lookup(op->getOperand(0)) : Value())
    recalled[result] = origin;
  if (!isPure || (isa<arith::BitcastOp>(op) && !isVariableMark(op))) {
    if (result && !op->hasTrait<OpTrait::ConstantLike>() &&
        !isa<arith::SIToFPOp, arith::UIToFPOp>(op))
      recall(result);
    builder.setInsertionPoint(op);
    addExit(op);
  } else if (isa<arith::SelectOp>(op)) {
    Shadow a = get(op->getOperand(1));
    Shadow b = get(op->getOperand(2));
    Value test = op->getOperand(0);
    addCopy(op, {arith::SelectOp::create(builder, test, a.value, b.value),
                 arith::SelectOp::create(builder, test, a.culprit, b.culprit)});
  } else if (isVariableMark(op) &&
             findNarrowed(plan, op->getLoc(), Aspect::Float)) {
    addCopy(op, get(op->getOperand(0)));
  } else if (isa<arith::BitcastOp, arith::ExtFOp, arith::TruncFOp>(op)) {
    if (Shadow copy = shadows.lookup(op->getOperand(0));
        copy.value && isReal(result))
      shadows[result] = {widen(convert(copy.value, result.getType())),
                         copy.culprit};
  } else {
    // What is reconciled holds for this operation alone.
    Value last = op->getOperands().back();
    Shadow usual = shadows.lookup(last);
    reconcile(op);
    if (isReal(result))
      addArithmetic(op);
    else if (result.getType().isInteger())
      addChoice(op);
    if (usual.value)
      shadows[last] = usual;
  }
}

void Shadows::addFunction(Program::Function function) {
  SmallVector<Operation *> operations;
  SmallVector<BlockArgument> joins;
  for (Block *block : program.getBlocks(function)) {
    llvm::append_range(operations, llvm::make_pointer_range(*block));
    if (!block->isEntryBlock())
      llvm::append_range(
          joins, llvm::make_filter_range(block->getArguments(), isReal));
  }
  builder.setLoc(function.getLoc());
  builder.setInsertionPointToStart(&function.getBody().front());
  for (Value parameter : function.getArguments())
    recall(parameter);
  for (BlockArgument join : joins) {
    Block *block = join.getOwner();
    Location unknown = builder.getUnknownLoc();
    shadows[join] = {block->addArgument(builder.getF64Type(), unknown),
                     block->addArgument(builder.getI64Type(), unknown)};
  }
  for (Operation *op : operations) {
    if (!isa<BranchOpInterface>(op))
      add(op);
    op->setLoc(withoutPlace(op->getLoc()));
  }
  for (BlockArgument join : joins) {
    SmallVector<std::tuple<Value, Operation *, unsigned>> edges;
    forEachIncoming(join, [&](Value from, Operation *branch, unsigned edge) {
      edges.emplace_back(from, branch, edge);
    });
    for (auto [from, branch, edge] : edges) {
      builder.setLoc(branch->getLoc());
      builder.setInsertionPoint(branch);
      Shadow passed = get(from);
      cast<BranchOpInterface>(branch).getSuccessorOperands(edge).append(
          {passed.value, passed.culprit});
    }
  }
}

void Shadows::run() {
  for (Program::Function function : program.getFunctions())
    addFunction(function);
}

void addShadows(ModuleOp module, Plan &plan, const SourceFacts &facts,
                std::vector<ShadowSite> &sites) {
  Shadows(module, plan, facts, sites).run();
  Plan rest;
  for (const Decision &decision : plan.getDecisions())
    if (decision.aspect == Aspect::Math && decision.rule != Rule::FloatPair)
      rest.add(decision);
  plan = std::move(rest);
}

} // namespace gpurw
