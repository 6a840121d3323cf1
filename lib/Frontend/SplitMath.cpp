//===- SplitMath.cpp - Math calls with two floating-point results ---------===//

#include "SplitMath.h"
#include "gpu-rewrite/Numerics/MathTable.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gpurw {

static void split(CallInst &call, const MathFunction &function) {
  IRBuilder<> builder(&call);
  Value *argument = call.getArgOperand(0);
  Type *type = argument->getType();
  auto storeResult = [&](const MathFunction &part, unsigned operand) {
    FunctionCallee callee = call.getModule()->getOrInsertFunction(
        part.getLibdeviceName(type->isFloatTy()), type, type);
    builder.CreateStore(builder.CreateCall(callee, argument),
                        call.getArgOperand(operand));
  };
  if (auto [sine, cosine] = function.getParts(); sine) {
    storeResult(*sine, 1);
    storeResult(*cosine, 2);
    call.eraseFromParent();
    return;
  }
  // What `modf` stores goes to a slot that nobody reads, in either width.
  storeResult(*findMathFunction("trunc"), 1);
  call.setArgOperand(
      1, IRBuilder<>(&call.getFunction()->front().front()).CreateAlloca(type));
}

void splitMathCalls(Module &module) {
  for (Function &callee : module) {
    const MathFunction *function = findMathFunction(callee.getName());
    if (!function || !function->parameters.contains('F') ||
        !callee.isDeclaration() ||
        callee.arg_size() != function->parameters.size() ||
        !callee.getArg(0)->getType()->isFloatingPointTy())
      continue;
    for (User *user : to_vector(callee.users()))
      if (auto *call = dyn_cast<CallInst>(user);
          call && call->getCalledFunction() == &callee)
        split(*call, *function);
  }
}

} // namespace gpurw
