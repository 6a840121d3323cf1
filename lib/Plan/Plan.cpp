//===- Plan.cpp - The decisions that both appliers carry out --------------===//

#include "gpu-rewrite/Plan/Plan.h"

namespace gpurw {

void Plan::add(Decision decision) {
  auto [entry, isNew] =
      index.try_emplace({decision.aspect, decision.place}, decisions.size());
  if (isNew)
    decisions.push_back(std::move(decision));
  else
    decisions[entry->second] = std::move(decision);
}

const Decision *Plan::find(Place place, Aspect aspect) const {
  auto found = index.find({aspect, place});
  return found == index.end() ? nullptr : &decisions[found->second];
}

const Decision *Plan::findNarrowed(Place place, Aspect aspect) const {
  const Decision *decision = find(place, aspect);
  return decision && decision->isNarrowed() ? decision : nullptr;
}

std::optional<Decision> Plan::findNarrowedSite(SiteId site,
                                               Aspect aspect) const {
  if (site == noSite)
    return std::nullopt;
  std::optional<Decision> common;
  auto end = index.lower_bound({aspect, Place{site + 1, 0}});
  for (auto it = index.lower_bound({aspect, Place{site, 0}}); it != end; ++it) {
    const Decision &copy = decisions[it->second];
    if (!common)
      common = copy;
    if (!copy.isNarrowed() || copy.rule != common->rule ||
        copy.exponent != common->exponent)
      return std::nullopt;
    common->fit = common->fit & copy.fit;
  }
  return common;
}

} // namespace gpurw
