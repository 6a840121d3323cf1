//===- gpu-rewrite.cpp - The program --------------------------------------===//

#include "gpu-rewrite/Driver/Driver.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/thread.h"

/// Long expressions make deep syntax trees, which are walked by recursion.
static constexpr std::optional<unsigned> stackSize = 512U << 20;

/// LLVM cannot return from some errors, such as an operation that a GPU lacks.
static void exitAsBug(void *, const char *reason, bool) {
  llvm::errs() << "gpu-rewrite: error: this is a bug in gpu-rewrite: " << reason
               << "\n";
  llvm::sys::RunInterruptHandlers();
  std::_Exit(gpurw::internalErrorStatus);
}

int main(int argc, const char **argv) {
  llvm::setBugReportMsg("gpu-rewrite crashed. Please report it with the "
                        "command and its input files.\n");
  llvm::InitLLVM init(argc, argv);
  llvm::install_fatal_error_handler(exitAsBug);
  int status = 0;
  llvm::thread(stackSize, [&] {
    status = gpurw::runDriver(llvm::ArrayRef(argv, argc), llvm::outs(),
                              llvm::errs());
  }).join();
  return status;
}
