//===- Plan.cpp - The decisions that both appliers carry out --------------===//

#include "gpu-rewrite/Plan/Plan.h"
#include "llvm/Support/ErrorHandling.h"

namespace gpurw {

llvm::StringRef getRuleName(Rule rule) {
  switch (rule) {
  case Rule::NarrowFloat:
    return "narrow-float";
  case Rule::NarrowInteger:
    return "narrow-integer";
  case Rule::FastMath:
    return "fast-math";
  case Rule::SmallPower:
    return "small-power";
  case Rule::BitPattern:
    return "bit-pattern";
  case Rule::KeepComment:
    return "keep-comment";
  case Rule::RunningTotal:
    return "running-total";
  case Rule::Convergence:
    return "convergence";
  case Rule::Magnitude:
    return "magnitude";
  case Rule::Cancellation:
    return "cancellation";
  case Rule::ExactInteger:
    return "exact-integer";
  case Rule::OpaqueUse:
    return "opaque-use";
  case Rule::Unprofitable:
    return "unprofitable";
  case Rule::IntegerRange:
    return "integer-range";
  case Rule::IntrinsicDomain:
    return "intrinsic-domain";
  case Rule::Tie:
    return "tie";
  case Rule::Uneditable:
    return "uneditable";
  }
  llvm_unreachable("unknown rule");
}

void Plan::add(Decision decision) {
  index[{decision.aspect, decision.place}] = decisions.size();
  decisions.push_back(std::move(decision));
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
