//===- gpu-rewrite-opt.cpp - Runs single passes on MLIR -------------------===//

#include "gpu-rewrite/Passes/Passes.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  gpurw::registerDialects(registry);
  gpurw::registerPasses();
  mlir::registerCSE();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "gpu-rewrite's passes\n", registry));
}
