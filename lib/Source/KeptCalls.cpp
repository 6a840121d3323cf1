//===- KeptCalls.cpp - Calls that go on using the original ----------------===//

#include "KeptCalls.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace gpurw {

/// A copy of a function is not worth reading for fewer operations.
static constexpr size_t leastGain = 2;

static ArrayRef<CallStep> getCalls(const Decision &decision) {
  return ArrayRef(decision.callPath).drop_back(!decision.callPath.empty());
}

bool isBehind(const Decision &decision, const std::set<SourcePosition> &kept) {
  return any_of(getCalls(decision), [&](const CallStep &step) {
    return kept.contains(step.position);
  });
}

/// The calls whose callees can have twins, and are inlined, so that the plan
/// tells their copies apart.
static std::set<SourcePosition> findCandidates(const Layout &layout) {
  std::set<SourcePosition> suitable;
  std::set<SourcePosition> unsuitable;
  for (const Instance &caller : layout.instances) {
    for (const CallRecord &call : caller.record->calls) {
      const Instance *callee = caller.isReached && !call.isConstant
                                   ? layout.getCallee(caller, call)
                                   : nullptr;
      if (!callee)
        continue;
      bool canPart =
          callee->whole == callee && callee->record->canHaveTwin &&
          callee->text->canCallTwin && !callee->isOutOfLine &&
          !callee->isKernel &&
          none_of(callee->record->sites, [](const SiteRecord &site) {
            return site.isVector && site.kind == SiteRecord::Kind::Signature;
          });
      (canPart ? suitable : unsuitable).insert(call.position);
    }
  }
  std::erase_if(suitable, [&](const SourcePosition &position) {
    return unsuitable.contains(position);
  });
  return suitable;
}

namespace {

/// The copies of the operations of one function.
struct Copies {
  std::vector<const Decision *> tied;
  std::vector<const Decision *> kept;
};

} // namespace

/// For each copy that holds others back, the innermost call that leads to none
/// of those.
static std::set<SourcePosition>
separate(const Copies &copies, const std::set<SourcePosition> &candidates) {
  std::set<SourcePosition> shared;
  std::set<SourcePosition> tiedSites;
  for (const Decision *decision : copies.tied) {
    tiedSites.insert(decision->position);
    for (const CallStep &step : getCalls(*decision))
      shared.insert(step.position);
  }
  std::set<SourcePosition> calls;
  for (const Decision *decision : copies.kept) {
    auto path = reverse(getCalls(*decision));
    auto own = find_if(path, [&](const CallStep &step) {
      return !shared.contains(step.position) &&
             candidates.contains(step.position);
    });
    if (tiedSites.contains(decision->position) && own != path.end())
      calls.insert(own->position);
  }
  return calls;
}

std::set<SourcePosition> findCallsToKeep(ArrayRef<Plan> plans,
                                         const Layout &layout,
                                         const SiteGroups &groups,
                                         const std::set<SourcePosition> &kept) {
  std::map<StringRef, Copies> functions;
  std::vector<const Decision *> operations;
  for (const Plan &plan : plans) {
    for (const Decision &decision : plan.getDecisions()) {
      const PlacedSite *site = groups.find(decision.place.site);
      if (!site || site->obstacle || decision.aspect != Aspect::Float ||
          !decision.isOperation || isBehind(decision, kept))
        continue;
      operations.push_back(&decision);
      Copies &copies = functions[site->instance->text->key];
      if (site->instance->record->canHaveTwin && !decision.isNarrowed())
        (decision.outcome == Outcome::Refused ? copies.tied : copies.kept)
            .push_back(&decision);
    }
  }

  std::set<SourcePosition> candidates = findCandidates(layout);
  std::set<SourcePosition> chosen;
  for (const Copies &copies : make_second_range(functions)) {
    std::set<SourcePosition> calls = separate(copies, candidates);
    if (calls.empty())
      continue;
    std::set<SourcePosition> stillKept;
    size_t lost = 0;
    for (const Decision *decision : operations) {
      bool isCutOff = isBehind(*decision, calls);
      lost += isCutOff && decision->isNarrowed();
      if (!isCutOff && decision->outcome == Outcome::Kept)
        stillKept.insert(decision->position);
    }
    size_t gained = count_if(copies.tied, [&](const Decision *decision) {
      return !stillKept.contains(decision->position);
    });
    if (gained >= lost + leastGain)
      chosen.merge(calls);
  }
  return chosen;
}

static bool reachesDoubles(const Instance &function, const Layout &layout) {
  SetVector<const Instance *> reached;
  reached.insert(&function);
  for (size_t next = 0; next < reached.size(); ++next) {
    const Instance &each = *reached[next];
    if (any_of(each.record->sites, [](const SiteRecord &site) {
          return site.type == SiteRecord::Type::Double;
        }))
      return true;
    reached.insert_range(each.parts);
    for (const CallRecord &call : each.record->calls)
      if (const Instance *callee = layout.getCallee(each, call))
        reached.insert(callee);
  }
  return false;
}

std::set<SourcePosition> findCallsFromDouble(const Layout &layout) {
  std::set<SourcePosition> calls;
  for (const Instance &caller : layout.instances)
    if (caller.isReached && caller.isNeutral())
      for (const CallRecord &call : caller.record->calls)
        if (const Instance *callee = layout.getCallee(caller, call);
            callee && callee->isEdited() && !call.isConstant &&
            reachesDoubles(*callee, layout))
          calls.insert(call.position);
  return calls;
}

} // namespace gpurw
