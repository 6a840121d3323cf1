//===- LongFunctions.cpp - Spares them LLVM's quadratic passes ------------===//

#include "LongFunctions.h"

using namespace llvm;

namespace gpurw {

/// In instructions. Up to here, the passes take about a second.
static constexpr unsigned longestOptimized = 20000;

static bool isLong(const Function &function) {
  return function.getInstructionCount() > longestOptimized;
}

void spareLongFunctions(PassInstrumentationCallbacks &callbacks) {
  callbacks.registerShouldRunOptionalPassCallback([](StringRef pass, Any unit) {
    return pass != "SLPVectorizerPass" ||
           !isLong(*any_cast<const Function *>(unit));
  });
}

LongFunctionGate::LongFunctionGate(Module &module)
    : context(module.getContext()), before(context.getOptPassGate()) {
  for (const Function &function : module)
    if (isLong(function))
      descriptions.insert(("function (" + function.getName() + ")").str());
  context.setOptPassGate(*this);
}

bool LongFunctionGate::shouldRunPass(StringRef pass,
                                     StringRef description) const {
  return !descriptions.contains(description) ||
         !is_contained({"gvn", "nary-reassociate", "slsr"}, pass);
}

} // namespace gpurw
