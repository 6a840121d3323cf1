//===- Declarations.cpp - Calls of functions that a pass declares ---------===//

#include "Declarations.h"
#include "gpu-rewrite/Plan/Conventions.h"

using namespace mlir;

namespace gpurw {

LLVM::LLVMFuncOp Declarations::get(StringRef name, ValueRange arguments,
                                   Type result) {
  MLIRContext *context = result.getContext();
  LLVM::LLVMFuncOp function = find(name);
  if (!function) {
    OpBuilder builder(context);
    function = LLVM::LLVMFuncOp::create(
        builder, UnknownLoc::get(context), name,
        LLVM::LLVMFunctionType::get(result,
                                    llvm::to_vector(arguments.getTypes())));
    symbols.insert(function);
  }
  function.setNoUnwind(true);
  if (name.starts_with(shufflePrefix)) {
    function.setConvergent(true);
  } else if (llvm::none_of(arguments.getTypes(),
                           llvm::IsaPred<LLVM::LLVMPointerType>)) {
    constexpr LLVM::ModRefInfo none = LLVM::ModRefInfo::NoModRef;
    function.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
        context, none, none, none, none, none, none));
    function.setWillReturn(true);
  }
  return function;
}

Value Declarations::call(OpBuilder &builder, Location location, StringRef name,
                         ValueRange arguments, Type result) {
  return LLVM::CallOp::create(builder, location, get(name, arguments, result),
                              arguments)
      .getResult();
}

} // namespace gpurw
