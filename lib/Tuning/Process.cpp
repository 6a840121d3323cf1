//===- Process.cpp - Runs a command of the user's -------------------------===//
//
// The command goes into a script with all that it needs, so that a launcher
// only has to start that script, here or on another machine.
//
//===----------------------------------------------------------------------===//

#include "Process.h"
#include "Disk.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Tuning/Bench.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <csignal>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>

using namespace llvm;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

namespace gpurw {

/// As shells report a program that a signal has ended.
static constexpr int signalledStatus = 128;

static volatile std::sig_atomic_t hasSeenInterrupt = 0;

void catchInterrupts() {
  for (int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    if (std::signal(number, [](int) { hasSeenInterrupt = 1; }) == SIG_IGN &&
        number == SIGHUP)
      std::signal(number, SIG_IGN);
}

bool isInterrupted() { return hasSeenInterrupt != 0; }

std::string Ending::describe() const {
  if (hasHung)
    return formatv("is still running after {0:F1} s", seconds);
  if (status > signalledStatus && status < signalledStatus + SIGRTMIN)
    return formatv("is ended by a signal ({0})",
                   strsignal(status - signalledStatus));
  return "exits with status " + std::to_string(status);
}

static std::string writeScript(const ShellCommand &command) {
  std::string script;
  raw_string_ostream os(script);
  // The ranks of a parallel job share the files.
  os << formatv("exec >>{0}.out 2>>{0}.err <{1}\n", quoteForShell(command.stem),
                quoteForShell(command.input));
  for (const auto &[name, value] : command.variables)
    os << "export " << name << "=" << quoteForShell(value) << "\n";
  for (const auto &[name, value] : command.prefixes)
    os << "export " << name << "=" << quoteForShell(value) << "\"${" << name
       << ":+:$" << name << "}\"\n";
  os << "exec /bin/sh -c "
     << quoteForShell("trap exit TERM; cd " + quoteForShell(command.folder) +
                      " || exit\n" + command.text)
     << "\n";
  return script;
}

static pid_t startShell(const ShellCommand &command) {
  std::string line = formatv(
      "exec >{0}.launcher 2>&1 </dev/null\ntrap exit TERM\n{1} /bin/sh {0}.sh",
      quoteForShell(command.stem),
      command.launcher.empty() ? "exec" : command.launcher);
  pid_t child = fork();
  if (child == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(EXIT_FAILURE);
  }
  if (child > 0)
    setpgid(child, child);
  return child;
}

/// Leaves it to be reaped, so that its group's number is not given away.
static bool hasEnded(pid_t child) {
  siginfo_t ended{};
  return waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         ended.si_pid != 0;
}

static void pause() { std::this_thread::sleep_for(Seconds(0.002)); }

/// A launcher gets a moment to call off its job. The shells wait for it, since
/// they trap the signal.
static int endGroup(pid_t child) {
  kill(-child, SIGTERM);
  for (Clock::time_point start = Clock::now();
       !hasEnded(child) && Clock::now() - start < Seconds(2);)
    pause();
  kill(-child, SIGKILL);
  int status = 0;
  sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status)
                           : signalledStatus + WTERMSIG(status);
}

Expected<Ending> runShell(const ShellCommand &command) {
  if (Error error = writeWhole(command.stem + ".sh", writeScript(command)))
    return error;
  pid_t child = startShell(command);
  if (child < 0)
    return inputError("cannot start a process: " + sys::StrError());
  auto hasStarted = [&] { return sys::fs::exists(command.stem + ".out"); };
  while (!hasStarted() && !hasEnded(child) && !isInterrupted())
    pause();
  Ending ending;
  for (Clock::time_point start = Clock::now();
       !hasEnded(child) && !isInterrupted() && !ending.hasHung; pause()) {
    ending.seconds = Seconds(Clock::now() - start).count();
    ending.hasHung = command.limit && ending.seconds > *command.limit;
  }
  ending.status = endGroup(child);
  if (isInterrupted())
    return inputError("interrupted");
  if (!hasStarted())
    return inputError("the launcher " + ending.describe() +
                      ", and has not run the trial; it has to wait for the "
                      "command that follows it, on a machine that sees '" +
                      command.stem + ".sh'" +
                      quoteEnd(readOrEmpty(command.stem + ".launcher")));
  return ending;
}

FileLock::FileLock(const std::string &path, bool isExclusive)
    : file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  flock(file, isExclusive ? LOCK_EX : LOCK_SH);
}

FileLock::~FileLock() { close(file); }

} // namespace gpurw
