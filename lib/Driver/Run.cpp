//===- Run.cpp - The run command ------------------------------------------===//

#include "Commands.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <csignal>
#include <sys/wait.h>
#include <thread>

using namespace llvm;

namespace gpurw {

/// As shells report a program that a signal ended, and `timeout` a late one.
static constexpr int signalStatusBase = 128;
static constexpr int timedOutStatus = 124;

static constexpr int statisticsVersion = 1;

/// The emulator logs a line for each launch: its counts, and the kernel.
static std::string formatStatistics(StringRef launchLog) {
  std::string text;
  raw_string_ostream os(text);
  json::OStream json(os, /*IndentSize=*/2);
  auto writeLaunch = [&](StringRef line) {
    static constexpr StringLiteral keys[] = {"instructions", "fp64",
                                             "conversions",  "bytes",
                                             "divisions",    "fp64Divisions"};
    SmallVector<StringRef> fields;
    line.split(fields, ' ', /*MaxSplit=*/std::size(keys));
    json.attribute("kernel", json::isUTF8(fields.back())
                                 ? fields.back().str()
                                 : json::fixUTF8(fields.back()));
    for (auto [key, field] : zip(keys, fields))
      if (uint64_t count = 0; to_integer(field, count))
        json.attribute(key, count);
  };
  json.object([&] {
    json.attribute("version", statisticsVersion);
    json.attributeArray("launches", [&] {
      for (StringRef line : split(launchLog, '\n'))
        if (!line.empty())
          json.object([&] { writeLaunch(line); });
    });
  });
  return text + "\n";
}

static void exportSettings(const Session &session,
                           const std::string &launchLog) {
  const Options &options = session.options;
  auto set = [](const char *name, const std::string &value) {
    setenv(name, value.c_str(), /*replace=*/1);
  };
  if (options.device != Device::Emulator) {
    set("GPU_REWRITE_DEVICE", options.device == Device::Cuda ? "cuda" : "cpu");
    return;
  }
  set("GPU_REWRITE_DEVICE", "emulator");
  set("GPU_REWRITE_LAUNCH_LOG", launchLog);
  if (options.timeout)
    set("GPU_REWRITE_TIMEOUT", formatv("{0:E9}", *options.timeout));
  // For code that was linked with NVIDIA's shared libraries.
  StringRef path = getenv("LD_LIBRARY_PATH");
  set("LD_LIBRARY_PATH", session.installation.getResource("emulator") + ":" +
                             session.installation.resources +
                             (path.empty() ? "" : ":" + path.str()));
}

/// Returns false, and leaves the child to be reaped, if it is not done in time.
static bool endsWithin(pid_t child, double seconds) {
  using Clock = std::chrono::steady_clock;
  for (Clock::time_point start = Clock::now();
       Clock::now() - start < std::chrono::duration<double>(seconds);
       std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    siginfo_t ended{};
    if (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        ended.si_pid != 0)
      return true;
  }
  return false;
}

static Expected<int> execute(Session &session, const std::string &program) {
  const Options &options = session.options;
  SmallVector<StringRef> command{program};
  append_range(command, options.programArguments);
  std::string cause;
  sys::ProcessInfo child =
      sys::ExecuteNoWait(program, command, std::nullopt, {}, 0, &cause);
  if (child.Pid == sys::ProcessInfo::InvalidPid)
    return inputError("cannot run the program: " + cause);
  // Only the emulator can end one kernel, and leave the program running.
  bool isLate = options.timeout && options.device != Device::Emulator &&
                !endsWithin(child.Pid, *options.timeout);
  if (isLate)
    kill(child.Pid, SIGKILL);
  int status = 0;
  if (sys::RetryAfterSignal(-1, waitpid, child.Pid, &status, 0) < 0)
    return inputError("cannot wait for the program: " + sys::StrError());
  if (isLate) {
    session.log << "gpu-rewrite: the program was ended at the timeout\n";
    return timedOutStatus;
  }
  if (WIFEXITED(status))
    return WEXITSTATUS(status);
  session.log << "gpu-rewrite: the program was ended by a signal: "
              << strsignal(WTERMSIG(status)) << "\n";
  if (WTERMSIG(status) == SIGSEGV)
    session.log
        << "  one cause of that is host code that follows a device pointer\n";
  return signalStatusBase + WTERMSIG(status);
}

/// Finds out before a long run that its statistics have nowhere to go.
static Expected<std::string> prepareLaunchLog(Session &session) {
  const std::string &path = session.options.statisticsFile;
  if (path.empty())
    return "";
  StringRef folder = sys::path::parent_path(path);
  if (sys::fs::is_directory(path) ||
      (!folder.empty() && !sys::fs::is_directory(folder)))
    return inputError("cannot write '" + path +
                      "': it is a folder, or lies in none");
  return session.scratch.add("launches");
}

Expected<int> runProgram(Session &session) {
  const Options &options = session.options;
  Expected<std::string> launchLog = prepareLaunchLog(session);
  if (!launchLog)
    return launchLog.takeError();
  Expected<std::string> program =
      options.runsBuiltProgram ? options.files.front() : buildProgram(session);
  if (!program)
    return program.takeError();
  if (Error error = session.finish({}))
    return error;
  session.printSummary();
  session.log.flush();

  exportSettings(session, *launchLog);
  Expected<int> status = execute(session, *program);
  if (!status || launchLog->empty())
    return status;
  Expected<std::string> launches = readFile(*launchLog);
  if (!launches)
    return launches.takeError();
  if (Error error = writeFiles(
          {{options.statisticsFile, formatStatistics(*launches)}}, session.out))
    return error;
  return status;
}

} // namespace gpurw
