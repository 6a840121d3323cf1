//===- HostBuiltins.cpp - Turns host-only intrinsics into calls -----------===//

#include "HostBuiltins.h"
#include "gpu-rewrite/Numerics/MathTable.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpurw {

static Value *replace(IntrinsicInst &builtin, StringRef name) {
  IRBuilder<> builder(&builtin);
  SmallVector<Value *> arguments(builtin.args());
  auto call = [&](StringRef function, Type *result) {
    SmallVector<Type *> types;
    for (Value *argument : arguments)
      types.push_back(argument->getType());
    return builder.CreateCall(
        builtin.getModule()->getOrInsertFunction(
            (function + (types[0]->isFloatTy() ? "f" : "")).str(),
            FunctionType::get(result, types, /*isVarArg=*/false)),
        arguments);
  };
  auto *pair = dyn_cast<StructType>(builtin.getType());
  if (!pair)
    return call(name, builtin.getType());

  Value *first = nullptr;
  Value *second = nullptr;
  if (name == "sincos") {
    first = call("sin", pair->getElementType(0));
    second = call("cos", pair->getElementType(1));
  } else {
    // C returns the second result through a pointer.
    Value *slot = IRBuilder<>(&builtin.getFunction()->front().front())
                      .CreateAlloca(pair->getElementType(1));
    arguments.push_back(slot);
    first = call(name, pair->getElementType(0));
    second = builder.CreateLoad(pair->getElementType(1), slot);
  }
  return builder.CreateInsertValue(
      builder.CreateInsertValue(PoisonValue::get(pair), first, 0), second, 1);
}

void replaceHostBuiltins(Function &function) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *builtin = dyn_cast<IntrinsicInst>(&instruction);
    if (!builtin)
      continue;
    StringRef name =
        Intrinsic::getBaseName(builtin->getIntrinsicID()).split('.').second;
    const MathFunction *known = findMathFunction(name);
    if (!known || name == "powi" ||
        (known->result == 'f' && known->parameters.ltrim('f').empty()))
      continue;
    Type *type = builtin->getArgOperand(0)->getType();
    if (type->isFloatTy() || type->isDoubleTy()) {
      builtin->replaceAllUsesWith(replace(*builtin, name));
      builtin->eraseFromParent();
    }
  }
}

} // namespace gpurw
