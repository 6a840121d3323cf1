//===- files.cpp - Leads the C library to the mirror ----------------------===//
//
// The library's headers are left out where they would define these names
// inline, or declare them with other attributes.
//
//===----------------------------------------------------------------------===//

#include "mirror.h"
#include <cstdarg>
#include <cstring>
#include <dlfcn.h>
#include <linux/fcntl.h>

using gpurw::probe::intent;

namespace {

/// A path as the C library is to see it.
class path {
public:
  path(const char *given, intent wanted, int folder = AT_FDCWD)
      : given_(given), chosen_(gpurw::probe::redirect(folder, given, wanted)) {}
  const char *get() const { return chosen_.empty() ? given_ : chosen_.c_str(); }

private:
  const char *given_;
  std::string chosen_;
};

template <class Result = int, class... Arguments>
Result pass(const char *name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(
      arguments...);
}

intent judge_flags(int flags) {
  if ((flags & O_ACCMODE) == O_RDONLY && (flags & (O_CREAT | O_TRUNC)) == 0)
    return intent::read;
  return (flags & O_TRUNC) != 0 && (flags & (O_CREAT | O_EXCL)) == O_CREAT
             ? intent::replace
             : intent::update;
}

intent judge_lookup(int flags) {
  return (flags & AT_SYMLINK_NOFOLLOW) != 0 ? intent::inspect : intent::read;
}

intent judge_mode(const char *mode) {
  if (*mode == 'r' && std::strchr(mode, '+') == nullptr)
    return intent::read;
  return *mode == 'w' && std::strchr(mode, 'x') == nullptr ? intent::replace
                                                           : intent::update;
}

/// Gives the caller's pattern the letters that the library has chosen.
template <class Result, class... Arguments>
Result make_unique(const char *name, char *pattern, Arguments... arguments) {
  std::string own = path(pattern, intent::rename).get();
  const Result result = pass<Result>(name, own.data(), arguments...);
  char *const slash = std::strrchr(pattern, '/');
  char *const base = slash != nullptr ? slash + 1 : pattern;
  const std::size_t length = std::strlen(base);
  own.copy(base, length, own.size() - length);
  return result;
}

} // namespace

// Each is defined under the library's symbol, with and without `64` where it
// has both. On x86-64, an optional `mode` arrives as a named one does.
#define GPURW_HOOK(result, name, parameters, ...)                              \
  extern "C" result hook_##name parameters asm(#name);                         \
  result hook_##name parameters { return pass<result>(#name, __VA_ARGS__); }
#define GPURW_HOOKS(result, name, ...)                                         \
  GPURW_HOOK(result, name, __VA_ARGS__)                                        \
  GPURW_HOOK(result, name##64, __VA_ARGS__)

using text = const char *;

// NOLINTBEGIN(misc-use-internal-linkage)
GPURW_HOOKS(int, open, (text file, int flags, unsigned mode),
            path(file, judge_flags(flags)).get(), flags, mode)
GPURW_HOOKS(int, openat, (int at, text file, int flags, unsigned mode), at,
            path(file, judge_flags(flags), at).get(), flags, mode)
GPURW_HOOKS(int, creat, (text file, unsigned mode),
            path(file, intent::replace).get(), mode)
GPURW_HOOKS(void *, fopen, (text file, text mode),
            path(file, judge_mode(mode)).get(), mode)
GPURW_HOOKS(void *, freopen, (text file, text mode, void *stream),
            path(file, judge_mode(mode)).get(), mode, stream)
GPURW_HOOKS(int, truncate, (text file, long size),
            path(file, intent::update).get(), size)
GPURW_HOOKS(int, stat, (text file, void *status),
            path(file, intent::read).get(), status)
GPURW_HOOKS(int, lstat, (text file, void *status),
            path(file, intent::inspect).get(), status)
GPURW_HOOKS(int, fstatat, (int at, text file, void *status, int flags), at,
            path(file, judge_lookup(flags), at).get(), status, flags)
GPURW_HOOK(int, statx,
           (int at, text file, int flags, unsigned mask, void *status), at,
           path(file, judge_lookup(flags), at).get(), flags, mask, status)
GPURW_HOOK(long, readlink, (text file, char *to, unsigned long size),
           path(file, intent::inspect).get(), to, size)
GPURW_HOOK(long, readlinkat, (int at, text file, char *to, unsigned long size),
           at, path(file, intent::inspect, at).get(), to, size)
GPURW_HOOK(int, access, (text file, int mode), path(file, intent::read).get(),
           mode)
GPURW_HOOK(int, chdir, (text file), path(file, intent::enter).get())
GPURW_HOOK(int, mkdir, (text file, unsigned mode),
           path(file, intent::rename).get(), mode)
GPURW_HOOK(int, mkdirat, (int at, text file, unsigned mode), at,
           path(file, intent::rename, at).get(), mode)
GPURW_HOOK(int, rmdir, (text file), path(file, intent::rename).get())
GPURW_HOOK(int, remove, (text file), path(file, intent::rename).get())
GPURW_HOOK(int, unlink, (text file), path(file, intent::rename).get())
GPURW_HOOK(int, unlinkat, (int at, text file, int flags), at,
           path(file, intent::rename, at).get(), flags)
GPURW_HOOK(int, rename, (text from, text to), path(from, intent::rename).get(),
           path(to, intent::rename).get())
GPURW_HOOK(int, renameat, (int at, text from, int other, text to), at,
           path(from, intent::rename, at).get(), other,
           path(to, intent::rename, other).get())
GPURW_HOOK(int, renameat2,
           (int at, text from, int other, text to, unsigned flags), at,
           path(from, intent::rename, at).get(), other,
           path(to, intent::rename, other).get(), flags)
GPURW_HOOK(int, link, (text from, text to), path(from, intent::update).get(),
           path(to, intent::rename).get())
GPURW_HOOK(int, linkat, (int at, text from, int other, text to, int flags), at,
           path(from, intent::update, at).get(), other,
           path(to, intent::rename, other).get(), flags)
GPURW_HOOK(int, symlink, (text target, text file), target,
           path(file, intent::rename).get())
GPURW_HOOK(int, symlinkat, (text target, int at, text file), target, at,
           path(file, intent::rename, at).get())
GPURW_HOOK(int, mkfifo, (text file, unsigned mode),
           path(file, intent::rename).get(), mode)

// These differ only in how many integers follow the pattern.
#define GPURW_UNIQUE(name)                                                     \
  extern "C" int hook_##name(char *pattern, int first, int second) asm(#name); \
  int hook_##name(char *pattern, int first, int second) {                      \
    return make_unique<int>(#name, pattern, first, second);                    \
  }
GPURW_UNIQUE(mkstemp)
GPURW_UNIQUE(mkstemp64)
GPURW_UNIQUE(mkstemps)
GPURW_UNIQUE(mkstemps64)
GPURW_UNIQUE(mkostemp)
GPURW_UNIQUE(mkostemp64)
GPURW_UNIQUE(mkostemps)
GPURW_UNIQUE(mkostemps64)
extern "C" char *hook_mkdtemp(char *pattern) asm("mkdtemp");
char *hook_mkdtemp(char *pattern) {
  return make_unique<char *>("mkdtemp", pattern) != nullptr ? pattern : nullptr;
}

// What `open` becomes under _FORTIFY_SOURCE, if it has no mode.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
GPURW_HOOK(int, __open_2, (text file, int flags),
           path(file, judge_flags(flags)).get(), flags)
GPURW_HOOK(int, __open64_2, (text file, int flags),
           path(file, judge_flags(flags)).get(), flags)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
// NOLINTEND(misc-use-internal-linkage)
