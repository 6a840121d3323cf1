//===- SiteGroups.h - Which sites change together ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_SITEGROUPS_H
#define GPU_REWRITE_LIB_SOURCE_SITEGROUPS_H

#include "Layout.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace gpurw {

struct Obstacle {
  Rule rule = Rule::Uneditable;
  std::string reason;
};

struct PlacedSite {
  const SiteRecord *record;
  const Instance *instance;
  /// Equal for the sites that one piece of text stands for.
  std::string key;
  std::optional<Obstacle> obstacle;
  /// It is a variable that another function's parameter stands for, or such a
  /// parameter.
  bool isAliased = false;

  /// Such a parameter can only change in the copy that a guard chooses.
  bool isKernelParameter() const {
    return record->kind == SiteRecord::Kind::Signature && instance->isKernel;
  }
  /// Whether its type is the parameter that its template is to be given float
  /// for.
  bool isOfPrecision() const {
    return record->isDependent && !record->typeName.empty() &&
           record->typeName == instance->text->precision;
  }
};

class SiteGroups {
public:
  SiteGroups(const Layout &layout, const Setbacks &setbacks);

  /// Null for a site in no function that is reached.
  const PlacedSite *find(SiteId site) const {
    auto found = sites.find(site);
    return found == sites.end() ? nullptr : &found->second;
  }
  /// The same for all sites of a group.
  SiteId getLeader(SiteId site) const { return groups.getLeaderValue(site); }

  /// Why the site cannot take the cheaper math of `rule`.
  static std::optional<Obstacle> findMathObstacle(const PlacedSite &site,
                                                  Rule rule);

  TextConstraints getConstraints(const std::set<unsigned> &units,
                                 const Setbacks &setbacks) const;

  std::map<SiteId, PlacedSite> sites;

private:
  void link(SiteId a, SiteId b);
  void addAliases(const Layout &layout, const Instance &caller);
  void spreadObstacles();

  llvm::EquivalenceClasses<SiteId> groups;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_SITEGROUPS_H
