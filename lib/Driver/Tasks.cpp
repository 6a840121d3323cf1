//===- Tasks.cpp - Runs work on several files at once ---------------------===//

#include "Tasks.h"

#include "gpu-rewrite/Driver/DeepThread.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Threading.h"

#include <atomic>
#include <mutex>

using namespace llvm;

namespace gpurw {

Error runTasks(Session &session, StringRef activity,
               ArrayRef<std::string> files,
               function_ref<Error(Session &, size_t)> task) {
  constexpr StringLiteral clearLine = "\r\x1b[K";
  bool showsProgress = files.size() > 1 && session.log.is_displayed();
  std::vector<std::string> logs(files.size());
  std::vector<std::optional<Error>> errors(files.size());
  std::mutex mutex;
  size_t started = 0;
  auto run = [&](size_t index) {
    if (std::scoped_lock lock(mutex); showsProgress) {
      session.log << clearLine << "[" << ++started << "/" << files.size()
                  << "] " << activity << " "
                  << sys::path::filename(files[index]);
      session.log.flush();
    }
    PrettyStackTraceFormat stage("%s '%s'", activity.str().c_str(),
                                 files[index].c_str());
    raw_string_ostream log(logs[index]);
    Session own(session.options, session.installation, nulls(), log);
    errors[index].emplace(task(own, index));
  };

  if (files.size() == 1 || session.options.jobs == 1) {
    for (size_t index = 0; index < files.size(); ++index)
      run(index);
  } else {
    std::atomic<size_t> next = 0;
    std::vector<thread> threads(std::min<size_t>(
        hardware_concurrency(session.options.jobs).compute_thread_count(),
        files.size()));
    for (thread &each : threads)
      each = startDeepThread([&] {
        for (size_t index = next++; index < files.size(); index = next++)
          run(index);
      });
    for (thread &each : threads)
      each.join();
  }
  if (showsProgress)
    session.log << clearLine;
  Error all = Error::success();
  for (auto [log, error] : zip(logs, errors)) {
    session.log << log;
    all = joinErrors(std::move(all), std::move(*error));
  }
  return all;
}

} // namespace gpurw
