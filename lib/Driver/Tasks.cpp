//===- Tasks.cpp - Runs work on several files at once ---------------------===//

#include "Tasks.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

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
    raw_string_ostream log(logs[index]);
    Session own(session.options, session.installation, nulls(), log);
    errors[index].emplace(task(own, index));
  };

  if (files.size() == 1 || session.options.jobs == 1) {
    for (size_t index = 0; index < files.size(); ++index)
      run(index);
  } else {
    DefaultThreadPool pool(hardware_concurrency(
        std::min<size_t>(session.options.jobs, files.size())));
    for (size_t index = 0; index < files.size(); ++index)
      pool.async(run, index);
    pool.wait();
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
