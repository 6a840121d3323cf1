//===- Retyper.cpp - Changes types in place and mends the seams -----------===//

#include "Retyper.h"
#include "PlanHolder.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace gpurw {

/// The block argument or parameter that `operand` is passed to, if any.
static Value getReceiver(OpOperand &operand, const Program &program) {
  if (auto branch = dyn_cast<BranchOpInterface>(operand.getOwner()))
    return branch.getSuccessorBlockArgument(operand.getOperandNumber())
        .value_or(nullptr);
  if (Program::Function callee = program.getCallee(operand.getOwner()))
    return callee.getArgument(operand.getOperandNumber());
  return nullptr;
}

SetVector<Operation *> Retyper::apply(const Program &program,
                                      const Plan &plan) const {
  auto isNarrowed = [&](Location location, Block *block) {
    const Decision *decision = findNarrowed(plan, location, aspect);
    return decision && (decision->rule != Rule::GuardedInteger ||
                        block->getParentOp()->hasAttr(guardedAttribute));
  };
  SmallVector<std::pair<OpOperand *, Type>> wideOperands;
  program.forEachOperation([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      if (Type type = operand.get().getType(); narrow(type) != type)
        wideOperands.emplace_back(&operand, type);
  });

  for (Program::Function function : program.getFunctions())
    for (Block *block : program.getBlocks(function))
      for (BlockArgument argument : block->getArguments())
        if (isNarrowed(argument.getLoc(), block))
          argument.setType(narrow(argument.getType()));
  SetVector<Operation *> narrowed;
  program.forEachOperation([&](Operation *op) {
    if (!isNarrowed(op->getLoc(), op->getBlock()))
      return;
    narrowed.insert(op);
    for (Value result : op->getResults())
      result.setType(narrow(result.getType()));
  });

  for (auto [operand, wide] : wideOperands) {
    Operation *user = operand->getOwner();
    Type wanted = narrowed.contains(user) ? narrow(wide) : wide;
    if (Value receiver = getReceiver(*operand, program))
      wanted = receiver.getType();
    if (operand->get().getType() == wanted)
      continue;
    // The conversion takes its user's position, but not its place.
    Location location = user->getLoc();
    if (auto place = dyn_cast<NameLoc>(location))
      location = place.getChildLoc();
    OpBuilder builder(user);
    operand->set(convert(builder, location, operand->get(), wanted));
  }

  for (Program::Function function : program.getFunctions()) {
    LLVM::LLVMFunctionType type = function.getFunctionType();
    ArrayRef<LLVM::ReturnOp> exits = program.getReturns(function);
    bool returnsNarrow = !exits.empty() && narrowed.contains(exits.front());
    function.setFunctionType(LLVM::LLVMFunctionType::get(
        returnsNarrow ? narrow(type.getReturnType()) : type.getReturnType(),
        llvm::to_vector(function.getBody().getArgumentTypes()),
        type.isVarArg()));
  }
  return narrowed;
}

void Retyper::removeLeftovers(const Program &program) const {
  SmallVector<Operation *> operations;
  program.forEachOperation([&](Operation *op) { operations.push_back(op); });
  for (Operation *op : llvm::reverse(operations)) {
    if (isVariableMark(op) &&
        op->getResult(0).getType().isInteger() == (aspect == Aspect::Integer))
      op->getResult(0).replaceAllUsesWith(op->getOperand(0));
    if (op->use_empty() && isa<arith::ArithDialect>(op->getDialect()))
      op->erase();
  }
}

} // namespace gpurw
