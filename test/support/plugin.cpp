//===- plugin.cpp - A user's pass, for the tests --------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

namespace {

/// Turns each product into a sum, and objects to divisions.
struct SumsPass : PassWrapper<SumsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SumsPass)

  StringRef getArgument() const override { return "sums"; }

  void runOnOperation() override {
    getOperation()->walk([](arith::MulFOp product) {
      OpBuilder builder(product);
      product.replaceAllUsesWith(
          arith::AddFOp::create(builder, product.getLoc(), product.getLhs(),
                                product.getRhs())
              .getResult());
      product.erase();
    });
    getOperation()->walk([&](arith::DivFOp division) {
      division.emitError("no divisions");
      signalPassFailure();
    });
  }
};

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Sums", "1",
          [] { PassRegistration<SumsPass>(); }};
}
