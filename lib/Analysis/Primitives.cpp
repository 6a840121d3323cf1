//===- Primitives.cpp - Operations known by name --------------------------===//

#include "gpu-rewrite/Analysis/Primitives.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace gpurw {

StringRef getCalleeName(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return call ? call.getCallee().value_or("") : "";
}

Type getMathType(Operation *op) {
  for (Type type : op->getOperandTypes())
    if (type.isF32() || type.isF64())
      return type;
  return nullptr;
}

const MathFunction *getMathFunction(Operation *op) {
  if (op->getNumResults() != 1 || !getMathType(op))
    return nullptr;
  StringRef callee = getCalleeName(op);
  if (callee.starts_with("__nv_"))
    return findMathFunction(callee);
  return findMathOperation(op->getName().getStringRef());
}

bool isShuffle(Operation *op) {
  return getCalleeName(op).starts_with(shufflePrefix);
}

bool isIntegerArithmetic(Operation *op) {
  return isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::DivSIOp,
             arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::AndIOp,
             arith::OrIOp, arith::XOrIOp, arith::ShLIOp, arith::ShRSIOp,
             arith::ShRUIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
             arith::MaxUIOp, arith::CmpIOp>(op);
}

bool isVariableMark(Operation *op) {
  auto cast = dyn_cast_if_present<arith::BitcastOp>(op);
  return cast && cast.getType() == cast.getIn().getType();
}

Value stripVariableMarks(Value value) {
  while (isVariableMark(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

std::pair<Value, Value> getWrite(Operation *op) {
  if (auto store = dyn_cast_if_present<LLVM::StoreOp>(op))
    return {store.getAddr(), store.getValue()};
  if (isa_and_present<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op))
    return {op->getOperand(0), op->getOperands().back()};
  return {};
}

Value getBasePointer(Value pointer) {
  while (isa_and_present<LLVM::GEPOp, LLVM::AddrSpaceCastOp>(
      pointer.getDefiningOp()))
    pointer = pointer.getDefiningOp()->getOperand(0);
  return pointer;
}

Type narrowDoubles(Type type) {
  if (type.isF64())
    return Float32Type::get(type.getContext());
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return LLVM::LLVMArrayType::get(narrowDoubles(array.getElementType()),
                                    array.getNumElements());
  auto record = dyn_cast<LLVM::LLVMStructType>(type);
  if (!record || record.isOpaque())
    return type;
  SmallVector<Type> members =
      llvm::map_to_vector(record.getBody(), narrowDoubles);
  return record.getBody() == ArrayRef(members)
             ? type
             : LLVM::LLVMStructType::getLiteral(type.getContext(), members,
                                                record.isPacked());
}

void forEachIncoming(BlockArgument argument,
                     function_ref<void(Value, Operation *, unsigned)> visit) {
  for (BlockOperand &edge : argument.getOwner()->getUses()) {
    auto branch = cast<BranchOpInterface>(edge.getOwner());
    unsigned successor = edge.getOperandNumber();
    visit(branch.getSuccessorOperands(successor)[argument.getArgNumber()],
          branch, successor);
  }
}

} // namespace gpurw
