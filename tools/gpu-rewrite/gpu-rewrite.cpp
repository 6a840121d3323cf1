//===- gpu-rewrite.cpp - The program --------------------------------------===//

#include "gpu-rewrite/Driver/Driver.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/thread.h"

/// Long expressions make deep syntax trees, which are walked by recursion.
static constexpr std::optional<unsigned> stackSize = 512U << 20;

int main(int argc, const char **argv) {
  llvm::setBugReportMsg("gpu-rewrite crashed. Please report it with the "
                        "command and its input files.\n");
  llvm::InitLLVM init(argc, argv);
  int status = 0;
  llvm::thread(stackSize, [&] {
    status = gpurw::runDriver(llvm::ArrayRef(argv, argc), llvm::outs(),
                              llvm::errs());
  }).join();
  return status;
}
