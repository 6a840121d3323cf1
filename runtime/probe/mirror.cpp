//===- mirror.cpp - A run's own view of the files -------------------------===//

#include "mirror.h"
#include "settings.h"
#include <cerrno>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <unistd.h>

namespace gpurw::probe {

namespace fs = std::filesystem;

static bool is_within(const std::string &folder, const std::string &path) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/');
}

static std::string get_root() { return get_run_folder() + "/root"; }

static std::string leave_mirror(const std::string &path) {
  return is_within(get_root(), path) ? path.substr(get_root().size()) : path;
}

/// Where `path` leads, as a path of the real tree. Only the mirror may have it.
static std::string resolve(int folder, const fs::path &path, bool follows) {
  std::error_code ignored;
  fs::path whole = path;
  if (path.is_relative())
    whole = (folder == AT_FDCWD
                 ? fs::current_path(ignored)
                 : fs::read_symlink("/proc/self/fd/" + std::to_string(folder),
                                    ignored)) /
            path;
  if (!whole.has_filename())
    whole = whole.parent_path();
  whole = leave_mirror(whole);
  const fs::path mirrored = get_root() + whole.string();
  if (fs::exists(mirrored.parent_path(), ignored))
    whole = mirrored;
  return leave_mirror(follows
                          ? fs::weakly_canonical(whole, ignored)
                          : fs::weakly_canonical(whole.parent_path(), ignored) /
                                whole.filename());
}

/// Makes `real` and all above it folders of the mirror's own.
static void unfold(const fs::path &real) {
  std::error_code ignored;
  fs::path above;
  for (const fs::path &step : real) {
    above /= step;
    const fs::path own = get_root() + above.string();
    if (fs::is_directory(fs::symlink_status(own, ignored)))
      continue;
    if (!fs::is_directory(above, ignored))
      return;
    fs::remove(own, ignored);
    fs::create_directory(own, ignored);
    for (fs::directory_iterator entry(above, ignored), end; entry != end;
         entry.increment(ignored))
      fs::create_symlink(entry->path(), own / entry->path().filename(),
                         ignored);
  }
}

static std::string prepare(const fs::path &real, intent wanted) {
  std::error_code ignored;
  const fs::path own = get_root() + real.string();
  // The processes of one run share the mirror.
  const int lock = open(get_run_folder().c_str(), O_RDONLY | O_CLOEXEC);
  flock(lock, LOCK_EX);
  unfold(wanted == intent::enter ? real : real.parent_path());
  if ((wanted == intent::update || wanted == intent::replace) &&
      fs::is_symlink(own, ignored)) {
    fs::remove(own, ignored);
    if (wanted == intent::update)
      fs::copy_file(real, own, ignored);
  }
  close(lock);
  return own;
}

static std::string choose(int folder, const char *path, intent wanted) {
  for (const char *special : {"/dev", "/proc", "/sys"})
    if (is_within(special, path))
      return "";
  const std::string real = resolve(
      folder, path, wanted != intent::rename && wanted != intent::inspect);
  for (const std::string &special : {std::string("/dev"), std::string("/proc"),
                                     std::string("/sys"), get_run_folder()})
    if (is_within(special, real))
      return "";
  std::error_code ignored;
  const std::string own = get_root() + real;
  if (wanted == intent::inspect)
    return fs::read_symlink(own, ignored) == real         ? real
           : fs::exists(fs::symlink_status(own, ignored)) ? own
                                                          : "";
  if (wanted == intent::read)
    return fs::exists(own, ignored) && !fs::equivalent(own, real, ignored) &&
                   !(fs::is_directory(own, ignored) &&
                     fs::exists(real, ignored))
               ? own
               : "";
  // Nothing can be copied of a pipe or a socket.
  const fs::file_status old = fs::status(real, ignored);
  if (wanted != intent::rename && wanted != intent::enter && fs::exists(old) &&
      !fs::is_regular_file(old))
    return "";
  return prepare(real.empty() ? "/" : real, wanted);
}

std::string redirect(int folder, const char *path, intent wanted) {
  // What is done here passes through the same functions.
  [[gnu::tls_model("initial-exec")]] static thread_local bool is_busy = false;
  if (is_busy || path == nullptr || *path == '\0' || get_run_folder().empty())
    return "";
  is_busy = true;
  const int earlier_error = errno;
  std::string chosen = choose(folder, path, wanted);
  errno = earlier_error;
  is_busy = false;
  return chosen;
}

} // namespace gpurw::probe
