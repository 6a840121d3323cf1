//===- Site.h - How a plan addresses the program ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_SITE_H
#define GPU_REWRITE_PLAN_SITE_H

#include <compare>
#include <cstdint>
#include <string>

namespace gpurw {

/// One operator, math call or declaration of one instantiation, as numbered by
/// the front end.
using SiteId = uint32_t;

/// The site of whatever has no text of its own: code in system headers, and
/// values that exist only in IR.
inline constexpr SiteId noSite = 0;

/// One occurrence of a site in IR. A helper's site has a copy for each call
/// path, and a variable's site has one for each read and write.
struct Place {
  SiteId site = noSite;
  uint32_t copy = 0;

  auto operator<=>(const Place &) const = default;
};

/// Where to point a user.
struct SourcePosition {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const SourcePosition &) const = default;
};

/// Both ends are included.
struct LineRange {
  std::string file;
  unsigned first = 0;
  unsigned last = 0;

  bool contains(std::string_view path, unsigned line) const {
    return line >= first && line <= last && path == file;
  }
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_SITE_H
