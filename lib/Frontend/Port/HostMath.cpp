//===- HostMath.cpp - The host's C library on a device --------------------===//

#include "Port.h"
#include "gpu-rewrite/Numerics/MathTable.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <dlfcn.h>

using namespace llvm;

namespace gpurw {

/// Here a `long double` is a double, so `expl` is `exp`.
static const MathFunction *findHostMath(const Function &function) {
  StringRef name = function.getName();
  if (const MathFunction *math = findMathFunction(name))
    return math;
  return name.consume_back("l") && function.arg_size() > 0 &&
                 function.getArg(0)->getType()->isDoubleTy()
             ? findMathFunction(name)
             : nullptr;
}

bool isNamedAsHostMath(const Function &function) {
  return !function.getName().starts_with("__nv_") && findHostMath(function);
}

static bool isOnlyCudasMath(const Function &function) {
  return isNamedAsHostMath(function) &&
         !dlsym(RTLD_DEFAULT, function.getName().str().c_str());
}

bool isProvided(const Function &function) {
  StringRef name = function.getName();
  return name.starts_with("llvm.") || name.starts_with("gpurw.") ||
         name.starts_with("__nv_") ||
         (findHostMath(function) &&
          (isForGpu(*function.getParent()) || !isOnlyCudasMath(function))) ||
         is_contained(
             {kernelFaultFunction, barrierFunction, groupMemoryFunction},
             name) ||
         is_contained({"malloc", "free", "printf", "vprintf", "__assertfail",
                       "__cxa_pure_virtual"},
                      name);
}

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

static bool isPtxInstruction(const IntrinsicInst &builtin, StringRef name) {
  return builtin.hasApproxFunc() ||
         is_contained({"ceil", "copysign", "fabs", "floor", "fma", "nearbyint",
                       "rint", "round", "sqrt", "trunc"},
                      name);
}

/// The passes read the simple intrinsics, but do not run on all CUDA code.
static void replaceBuiltins(Function &function) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *builtin = dyn_cast<IntrinsicInst>(&instruction);
    if (!builtin)
      continue;
    StringRef name =
        Intrinsic::getBaseName(builtin->getIntrinsicID()).split('.').second;
    const MathFunction *known = findMathFunction(name);
    if (!known || name == "powi" ||
        (known->result == 'f' && known->parameters.ltrim('f').empty() &&
         (!isForGpu(*function.getParent()) ||
          isPtxInstruction(*builtin, name))))
      continue;
    Type *type = builtin->getArgOperand(0)->getType();
    if (type->isFloatTy() || type->isDoubleTy()) {
      builtin->replaceAllUsesWith(replace(*builtin, name));
      builtin->eraseFromParent();
    }
  }
}

/// No device sets `errno`, and no thread of the host would see it if one did.
static void dropErrno(Module &module) {
  Function *place = module.getFunction("__errno_location");
  auto isWrite = [](const Use &use) {
    return isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1;
  };
  if (!place || !all_of(place->users(), [&](const User *call) {
        return isa<CallInst>(call) && all_of(call->uses(), isWrite);
      }))
    return;
  for (User *call : to_vector(place->users())) {
    while (!call->use_empty())
      cast<Instruction>(call->user_back())->eraseFromParent();
    cast<Instruction>(call)->eraseFromParent();
  }
}

void adaptHostMath(Module &module) {
  dropErrno(module);
  // Host code also reaches the host's `constexpr` functions, which are both
  // sides'.
  if (any_of(module, isHostCode))
    for_each(module, replaceBuiltins);
  for (Function &function : make_early_inc_range(module)) {
    const MathFunction *math =
        function.isDeclaration() && !function.getName().starts_with("__nv_")
            ? findHostMath(function)
            : nullptr;
    if (!math || function.arg_size() != math->parameters.size())
      continue;
    size_t real = std::min(math->parameters.find('f'), function.arg_size() - 1);
    bool isFloat = function.getArg(real)->getType()->isFloatTy();
    Value *own = module
                     .getOrInsertFunction(isForGpu(module)
                                              ? math->getLibdeviceName(isFloat)
                                              : math->getName(isFloat),
                                          function.getFunctionType())
                     .getCallee();
    if (own != &function) {
      function.replaceAllUsesWith(own);
      function.eraseFromParent();
    }
  }
}

} // namespace gpurw
