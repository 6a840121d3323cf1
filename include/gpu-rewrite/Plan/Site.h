//===- Site.h - How a plan addresses the program ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_SITE_H
#define GPU_REWRITE_PLAN_SITE_H

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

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

/// Lines that a `gpu-rewrite: keep` comment covers.
struct LineRange {
  std::string file;
  unsigned first = 0;
  unsigned last = 0;
};

/// What the front end knows about the source, whichever applier follows.
struct SourceFacts {
  /// The files that are not system headers. Reports point into these.
  std::set<std::string> userFiles;
  std::vector<LineRange> keptLines;
};

/// What a plan must respect if it is to be applied to text, where a variable
/// has one type and a function has one body.
struct TextConstraints {
  /// Sites that must agree, beyond the copies of one site.
  std::vector<std::pair<SiteId, SiteId>> ties;
  /// Sites that may not be edited, each with the reason.
  std::map<SiteId, std::string> uneditable;
  /// Integer sites whose type in source is unsigned.
  std::set<SiteId> unsignedSites;
  /// False for source that a plain C or C++ compiler must still accept.
  bool hasIntrinsics = true;
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_SITE_H
