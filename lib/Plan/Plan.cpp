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

void Plan::movePositions(llvm::function_ref<void(SourcePosition &)> move) {
  for (Decision &decision : decisions) {
    move(decision.position);
    move(decision.origin);
    for (CallStep &step : decision.callPath)
      move(step.position);
  }
  for (Advice &each : advice)
    move(each.position);
}

} // namespace gpurw
