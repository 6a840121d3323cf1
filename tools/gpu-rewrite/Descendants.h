//===- Descendants.h - Ends what a run has left running ---------*- C++ -*-===//

#ifndef GPU_REWRITE_TOOLS_DESCENDANTS_H
#define GPU_REWRITE_TOOLS_DESCENDANTS_H

#include <chrono>
#include <set>
#include <sys/types.h>

namespace gpurw {

/// How long a process may take to end by itself after an interrupt.
inline constexpr std::chrono::seconds gracePeriod(5);

/// The processes that are started below this one from now on, even those whose
/// parents die.
class Descendants {
public:
  Descendants();

  /// Returns when all are gone. `areTold` says that they have had an interrupt.
  void end(bool areTold) const;

private:
  std::set<pid_t> list() const;

  /// A shell may leave us children of its own, as for `2> >(tee log)`.
  std::set<pid_t> inherited;
};

} // namespace gpurw

#endif // GPU_REWRITE_TOOLS_DESCENDANTS_H
