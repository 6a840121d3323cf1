//===- clocks.cpp - Makes the times of a dawdling run differ --------------===//
//
// A time that a program prints can be the same in two runs by chance, and would
// then be taken for a result. So in one run, the program's first readings of a
// clock each take a while.
//
//===----------------------------------------------------------------------===//

#include "settings.h"
#include <atomic>
#include <cstdint>
#include <string_view>

namespace {

using moment = long[2];

template <class Result, class... Arguments>
Result pass(const char *name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(
      arguments...);
}

/// It spins, since `clock` counts the processor's time.
void dawdle(const void *caller) {
  static std::atomic<int> turns =
      gpurw::probe::read_setting("GPU_REWRITE_PROBE_DAWDLES").empty() ? 0 : 40;
  Dl_info found{};
  if (turns <= 0 || dladdr(caller, &found) == 0)
    return;
  for (const char *library : {"libcuda", "libgpurw", "libstdc++", "libnv"})
    if (std::string_view(found.dli_fname).find(library) != std::string::npos)
      return;
  --turns;
  const auto read = [] {
    constexpr int monotonic = 1;
    moment now{};
    pass<int>("clock_gettime", monotonic, now);
    return (now[0] * 1'000'000'000) + now[1];
  };
  for (const long end = read() + 13'000'000; read() < end;)
    ;
}

} // namespace

#define GPURW_CLOCK(result, name, parameters, arguments)                       \
  extern "C" result hook_##name parameters asm(#name);                         \
  result hook_##name parameters {                                              \
    static auto *const next =                                                  \
        reinterpret_cast<decltype(&hook_##name)>(dlsym(RTLD_NEXT, #name));     \
    dawdle(__builtin_return_address(0));                                       \
    return next arguments;                                                     \
  }

// NOLINTBEGIN(misc-use-internal-linkage,bugprone-macro-parentheses)
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
GPURW_CLOCK(int, clock_gettime, (int clock, void *now), (clock, now))
GPURW_CLOCK(int, gettimeofday, (void *now, void *zone), (now, zone))
GPURW_CLOCK(long, clock, (), ())
GPURW_CLOCK(long, _ZNSt6chrono3_V212steady_clock3nowEv, (), ())
GPURW_CLOCK(long, _ZNSt6chrono3_V212system_clock3nowEv, (), ())
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
// NOLINTEND(misc-use-internal-linkage,bugprone-macro-parentheses)
