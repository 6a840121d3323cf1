//===- gpu-rewrite.cpp - The program --------------------------------------===//

#include "Supervisor.h"
#include "gpu-rewrite/Driver/DeepThread.h"
#include "gpu-rewrite/Driver/Driver.h"
#include "gpu-rewrite/Driver/Ledger.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

#include <map>

using namespace gpurw;

/// LLVM cannot return from some errors, such as an operation that a GPU lacks.
/// The abort prints the stage and the stack.
static void abortAsBug(void *, const char *reason, bool) {
  llvm::errs() << "gpu-rewrite: error: this is a bug in gpu-rewrite: " << reason
               << "\n";
  ledger::noteBug();
  std::abort();
}

static void exitForMemory(void *, const char *, bool) {
  llvm::errs() << "gpu-rewrite: error: out of memory\n";
  std::_Exit(badInputStatus);
}

/// Only the thread that works takes signals, so that it can put them off.
static int runOnDeepThread(llvm::ArrayRef<const char *> arguments) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  int status = 0;
  startDeepThread([&] {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    status = runDriver(arguments, llvm::outs(), llvm::errs());
  }).join();
  return status;
}

static int work(int argc, const char **argv) {
  // LLVM would take SIGQUIT for a crash, and heed what `nohup` ignores.
  std::map<int, struct sigaction> usual;
  for (int number : ledger::interrupts)
    sigaction(number, nullptr, &usual[number]);
  llvm::setBugReportMsg("");
  llvm::InitLLVM init(argc, argv);
  for (const auto &[number, action] : usual)
    if (number == SIGQUIT || action.sa_handler == SIG_IGN)
      sigaction(number, &action, nullptr);
  // A write past `ulimit -f` then fails like one to a full disk.
  std::signal(SIGXFSZ, [](int) {});
  llvm::install_fatal_error_handler(abortAsBug);
  llvm::install_bad_alloc_error_handler(exitForMemory);
  int status = runOnDeepThread({argv, argv + argc});
  // There is nowhere to report that messages were lost.
  llvm::errs().clear_error();
  return status;
}

int main(int argc, const char **argv) {
  return supervise({argv, argv + argc}, [&] { return work(argc, argv); });
}
