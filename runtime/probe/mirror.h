//===- mirror.h - A run's own view of the files -----------------*- C++ -*-===//
//
// `root` in the run's folder stands for `/`. A folder there begins as a link
// to the real one. When something in it is to change, it becomes a folder of
// links, and a file that is to be written becomes a copy.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_PROBE_MIRROR_H
#define GPU_REWRITE_RUNTIME_PROBE_MIRROR_H

#include <cstdint>
#include <string>

namespace gpurw::probe {

enum class intent : std::uint8_t {
  read,
  /// To look at the name itself, which must not seem to be a link.
  inspect,
  /// To open for writing, with or without the old contents.
  update,
  replace,
  /// To make, rename or remove the name.
  rename,
  enter,
};

/// The path to use in place of `path`, which starts from the open `folder`.
/// Empty if that is `path` itself.
std::string redirect(int folder, const char *path, intent wanted);

} // namespace gpurw::probe

#endif // GPU_REWRITE_RUNTIME_PROBE_MIRROR_H
