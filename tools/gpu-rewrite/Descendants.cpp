//===- Descendants.cpp - Ends what a run has left running -----------------===//

#include "Descendants.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <map>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace gpurw {

/// All living processes, by their parents.
static std::map<pid_t, std::vector<pid_t>> listChildren() {
  std::map<pid_t, std::vector<pid_t>> children;
  std::error_code problem;
  for (sys::fs::directory_iterator entry("/proc", problem), end;
       entry != end && !problem; entry.increment(problem)) {
    pid_t process = 0;
    if (!to_integer(sys::path::filename(entry->path()), process, 10))
      continue;
    auto text = MemoryBuffer::getFileAsStream(entry->path() + "/stat");
    // The line begins `12 (name) S 1`, and the name may hold anything.
    auto [state, rest] =
        getToken(text ? (*text)->getBuffer().rsplit(')').second : "");
    if (pid_t parent = 0;
        state != "Z" && to_integer(getToken(rest).first, parent, 10))
      children[parent].push_back(process);
  }
  return children;
}

Descendants::Descendants() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (siginfo_t any; waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) == 0)
    inherited = list();
}

std::set<pid_t> Descendants::list() const {
  std::map<pid_t, std::vector<pid_t>> children = listChildren();
  std::set<pid_t> found;
  for (SmallVector<pid_t> parents{getpid()}; !parents.empty();)
    for (pid_t child : children[parents.pop_back_val()])
      if (!inherited.contains(child) && found.insert(child).second)
        parents.push_back(child);
  return found;
}

void Descendants::end(bool areTold) const {
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  std::set<pid_t> living = list();
  std::set<pid_t> told = areTold ? living : std::set<pid_t>();
  // One that waits for a device, or is another user's, may outlast any signal.
  for (; !living.empty() && Clock::now() - start < 2 * gracePeriod;
       living = list()) {
    for (pid_t process : living) {
      if (Clock::now() - start > gracePeriod)
        kill(process, SIGKILL);
      else if (told.insert(process).second)
        kill(process, SIGTERM);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  while (waitpid(-1, nullptr, WNOHANG) > 0)
    ;
}

} // namespace gpurw
