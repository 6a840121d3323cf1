//===- Supervisor.cpp - Cleans up however a run ends ----------------------===//

#include "Supervisor.h"
#include "Descendants.h"
#include "gpu-rewrite/Driver/Driver.h"
#include "gpu-rewrite/Driver/Ledger.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Errno.h"

#include <cstring>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace gpurw {
namespace {

struct Ending {
  /// As `waitpid` gives it.
  int status = 0;
  /// The first that came, or 0.
  int interrupt = 0;
  /// A terminal interrupts all processes of the job.
  bool isFromTerminal = false;
};

} // namespace

static bool isCrash(int number) {
  return is_contained(
      {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP}, number);
}

/// What is ignored, as under `nohup`, stays so.
static sigset_t chooseSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  for (int number : ledger::interrupts)
    if (struct sigaction now;
        sigaction(number, nullptr, &now) == 0 && now.sa_handler != SIG_IGN)
      sigaddset(&signals, number);
  return signals;
}

static Ending await(pid_t worker, const sigset_t &signals) {
  using Clock = std::chrono::steady_clock;
  constexpr timespec tick{1, 0};
  Ending ending;
  Clock::time_point deadline;
  for (bool hasEnded = false; !hasEnded;) {
    siginfo_t info;
    int number =
        sigtimedwait(&signals, &info, ending.interrupt != 0 ? &tick : nullptr);
    if (number > 0 && number != SIGCHLD) {
      kill(worker, number);
      if (ending.interrupt == 0) {
        ending.interrupt = number;
        ending.isFromTerminal = info.si_code == SI_KERNEL;
        deadline = Clock::now() + gracePeriod;
      }
    }
    // `check` and `tune` look for an interrupt only between their steps.
    if (ending.interrupt != 0 && Clock::now() > deadline &&
        !ledger::Uninterrupted::isInForce())
      kill(worker, SIGKILL);
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == worker) {
        ending.status = status;
        hasEnded = true;
      }
    }
  }
  return ending;
}

static void printReproduction(ArrayRef<const char *> arguments,
                              raw_ostream &os) {
  os << "gpu-rewrite: note: please report it with all of these messages and "
        "the input files\n"
     << "  version: " << getVersion() << ", on LLVM " LLVM_VERSION_STRING "\n"
     << "  to repeat it: cd " << quoteForShell(getRealPath(".")) << " &&";
  for (char **variable = environ; *variable; ++variable)
    if (auto [name, value] = StringRef(*variable).split('=');
        name == "CUDA_PATH" || name.starts_with("GPU_REWRITE_"))
      os << " " << name << "=" << quoteForShell(value);
  for (const char *argument : arguments)
    os << " " << quoteForShell(argument);
  os << "\n";
}

/// A shell stops its script only for a program that the signal has ended.
static int endWith(int number) {
  constexpr rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  std::signal(number, SIG_DFL);
  sigset_t all;
  sigfillset(&all);
  raise(number);
  sigprocmask(SIG_UNBLOCK, &all, nullptr);
  return 128 + number;
}

static int conclude(const Ending &ending, ArrayRef<const char *> arguments,
                    raw_ostream &log) {
  int number = WIFSIGNALED(ending.status) ? WTERMSIG(ending.status) : 0;
  if (isCrash(number) && !ledger::hasBug())
    log << "gpu-rewrite: error: this is a bug in gpu-rewrite: it has crashed ("
        << strsignal(number) << ")\n";
  if (isCrash(number) || ledger::hasBug()) {
    printReproduction(arguments, log);
    return internalErrorStatus;
  }
  if (number == 0)
    return WEXITSTATUS(ending.status);
  if (number == SIGKILL && ending.interrupt == 0)
    log << "gpu-rewrite: error: it was killed, perhaps for lack of memory\n";
  return endWith(ending.interrupt != 0 ? ending.interrupt : number);
}

int supervise(ArrayRef<const char *> arguments, function_ref<int()> work) {
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t signals = chooseSignals();
  sigset_t before;
  sigprocmask(SIG_BLOCK, &signals, &before);
  ledger::open();
  Descendants descendants;
  pid_t worker = fork();
  if (worker < 0) {
    errs() << "gpu-rewrite: error: cannot start a process: " << sys::StrError()
           << "\n";
    return badInputStatus;
  }
  if (worker == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    return work();
  }

  Ending ending = await(worker, signals);
  bool wasCutShort = WIFSIGNALED(ending.status) || ending.interrupt != 0;
  // Otherwise what still runs is meant to, as a compiler cache's server is.
  if (wasCutShort)
    descendants.end(/*areTold=*/ending.isFromTerminal);
  ledger::removeLeftovers(wasCutShort);
  int status = conclude(ending, arguments, errs());
  errs().clear_error();
  return status;
}

} // namespace gpurw
