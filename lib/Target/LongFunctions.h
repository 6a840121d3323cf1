//===- LongFunctions.h - Spares them LLVM's quadratic passes ----*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TARGET_LONGFUNCTIONS_H
#define GPU_REWRITE_LIB_TARGET_LONGFUNCTIONS_H

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/IR/PassInstrumentation.h"

namespace gpurw {

/// Has the optimiser skip, in very long functions, the optional passes whose
/// time grows with the square of the length.
void spareLongFunctions(llvm::PassInstrumentationCallbacks &callbacks);

/// The same for the code generator, while this lives.
class LongFunctionGate : public llvm::OptPassGate {
public:
  explicit LongFunctionGate(llvm::Module &module);
  LongFunctionGate(const LongFunctionGate &) = delete;
  LongFunctionGate &operator=(const LongFunctionGate &) = delete;
  ~LongFunctionGate() override { context.setOptPassGate(before); }

  bool isEnabled() const override { return !descriptions.empty(); }
  bool shouldRunPass(llvm::StringRef pass,
                     llvm::StringRef description) const override;

private:
  llvm::LLVMContext &context;
  llvm::OptPassGate &before;
  /// Of the long functions, in the pass manager's words.
  llvm::StringSet<> descriptions;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TARGET_LONGFUNCTIONS_H
