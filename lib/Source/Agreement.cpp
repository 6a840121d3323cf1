//===- Agreement.cpp - From several plans to one set of changes -----------===//

#include "Agreement.h"
#include "KeptCalls.h"

using namespace llvm;

namespace gpurw {

namespace {

/// What all copies of the sites of one group were planned to be.
struct Votes {
  /// A variable that only holds floats is not worth a patch on its own.
  bool wantsFloat = false;
  bool refusesFloat = false;
  std::optional<IntegerFit> fit;
  std::optional<IntegerFit> guardedFit;
  bool wantsGuard = false;
};

/// The same for the cheaper math of one piece of text.
struct MathVotes {
  const Decision *last = nullptr;
  bool isRefused = false;
  bool isWanted = false;
};

class Agreement {
public:
  Agreement(MutableArrayRef<Plan> plans, const Reach &reach,
            const Layout &layout, const SiteGroups &groups,
            const HiddenText &hidden)
      : plans(plans), reach(reach), layout(layout), groups(groups),
        guarded(plans, reach, layout), names(hidden) {}

  Changes run();

private:
  const FunctionText *getKernel(size_t plan, const Decision &decision) const {
    auto found = reach.kernels[plan].find(decision.kernel);
    return found == reach.kernels[plan].end() ? nullptr
                                              : layout.get(found->second).text;
  }
  std::optional<Obstacle> findObstacle(size_t plan,
                                       const Decision &decision) const;
  bool isCarriedOut(size_t plan, const Decision &decision) const;
  void countVotes(size_t plan);
  void addSites();
  void dropIdleGuards();
  void correct(size_t plan);
  void nameCopies(std::map<const FunctionText *, std::string> &copies,
                  StringRef suffix,
                  function_ref<bool(const FunctionText &)> mayHaveCopy,
                  function_ref<bool(const SiteChange &)> isChanged);
  std::string makeName(const FunctionText &text, const std::string &base) {
    const FunctionRecord &record = text.getRecord();
    // These copies are static, or members of a class.
    bool isLocal = record.homes.size() == 1 &&
                   (text.canCallLocalTwin || text.instances.front()->isKernel ||
                    record.isMethod);
    return names.make(base, isLocal ? record.file : "");
  }
  FunctionChange describe(const Instance &instance);

  MutableArrayRef<Plan> plans;
  const Reach &reach;
  const Layout &layout;
  const SiteGroups &groups;
  GuardedCode guarded;
  NameMaker names;
  std::map<SiteId, Votes> votes;
  std::map<StringRef, MathVotes> mathVotes;
  std::map<const FunctionText *, std::string> twins;
  std::map<const FunctionText *, std::string> guardedTwins;
  std::map<const FunctionText *, std::pair<std::string, std::string>>
      guardNames;
  Changes changes;
};

} // namespace

static bool hasText(const Decision &decision) {
  return decision.aspect != Aspect::Integer || decision.isOperation ||
         decision.isVariable;
}

std::optional<Obstacle>
Agreement::findObstacle(size_t plan, const Decision &decision) const {
  const PlacedSite *site = groups.find(decision.place.site);
  if (!site)
    return Obstacle{Rule::Uneditable,
                    "the arithmetic is inside a library or is implicit"};
  if (site->obstacle)
    return site->obstacle;
  if (decision.aspect == Aspect::Math)
    return SiteGroups::findMathObstacle(*site, decision.rule);
  if (decision.aspect == Aspect::Integer && !site->record->isInteger())
    return Obstacle{Rule::Uneditable, "it is inside a library"};
  if (decision.rule != Rule::GuardedInteger)
    return std::nullopt;
  if (auto found = guarded.obstacles.find(getKernel(plan, decision));
      found != guarded.obstacles.end())
    return Obstacle{Rule::Uneditable, found->second};
  if (!guarded.functions.contains(site->instance->text))
    return Obstacle{
        Rule::Uneditable,
        "it needs a guard, and its function cannot be given a 32-bit copy"};
  return std::nullopt;
}

void Agreement::countVotes(size_t plan) {
  std::set<StringRef> changedKernels;
  for (const Decision &decision : plans[plan].getDecisions())
    if (decision.isOperation && decision.isNarrowed())
      changedKernels.insert(decision.kernel);
  for (const Decision &decision : plans[plan].getDecisions()) {
    const PlacedSite *site = groups.find(decision.place.site);
    // A branch argument or a select has no text of its own.
    if (!site || site->obstacle || !hasText(decision) ||
        isBehind(decision, layout.keptCalls))
      continue;
    Votes &own = votes[groups.getLeader(decision.place.site)];
    bool isNarrowed = decision.isNarrowed() && !findObstacle(plan, decision);
    if (decision.aspect == Aspect::Float) {
      own.wantsFloat |= isNarrowed && changedKernels.contains(decision.kernel);
      own.refusesFloat |= !isNarrowed;
    } else if (decision.aspect == Aspect::Math) {
      MathVotes &math = mathVotes[site->key];
      math.isRefused |=
          !isNarrowed ||
          (math.last && (math.last->rule != decision.rule ||
                         math.last->exponent != decision.exponent));
      math.isWanted |= decision.isOperation;
      math.last = &decision;
    } else {
      IntegerFit fit = isNarrowed ? decision.fit : IntegerFit();
      // In source, a value of an unsigned type cannot pass as a negative one.
      fit.asSigned &= site->record->type != SiteRecord::Type::Unsigned;
      bool isGuarded = decision.rule == Rule::GuardedInteger;
      own.fit = own.fit.value_or(fit) &
                (isGuarded || site->isKernelParameter() ? IntegerFit() : fit);
      own.wantsGuard |= isGuarded;
      if (guarded.guards.contains(getKernel(plan, decision)))
        own.guardedFit = own.guardedFit.value_or(fit) & fit;
    }
  }
}

void Agreement::addSites() {
  for (const auto &[id, site] : groups.sites) {
    auto found = site.obstacle ? votes.end() : votes.find(groups.getLeader(id));
    if (found == votes.end())
      continue;
    const Votes &own = found->second;
    SiteChange change;
    change.becomesFloat =
        own.wantsFloat && !own.refusesFloat && !site.record->isInteger();
    change.fit = own.fit.value_or(IntegerFit());
    if (own.wantsGuard && guarded.functions.contains(site.instance->text))
      change.guardedFit = own.guardedFit.value_or(IntegerFit());
    if (const MathVotes &math = mathVotes[site.key];
        math.isWanted && !math.isRefused) {
      change.math = math.last->rule;
      change.exponent = math.last->exponent;
    }
    if (change.becomesFloat || change.fit.any() || change.guardedFit.any() ||
        change.math)
      changes.sites[id] = change;
  }
}

bool Agreement::isCarriedOut(size_t plan, const Decision &decision) const {
  auto found = changes.sites.find(decision.place.site);
  if (found == changes.sites.end() || isBehind(decision, layout.keptCalls))
    return false;
  const SiteChange &change = found->second;
  if (decision.aspect != Aspect::Integer)
    return decision.aspect == Aspect::Float ? change.becomesFloat
                                            : change.math.has_value();
  return change.fit.any() ||
         (change.guardedFit.any() &&
          guarded.guards.contains(getKernel(plan, decision)));
}

void Agreement::dropIdleGuards() {
  std::set<const FunctionText *> useful;
  for (auto [index, plan] : enumerate(plans))
    for (const Decision &decision : plan.getDecisions())
      if (decision.rule == Rule::GuardedInteger && decision.isOperation &&
          isCarriedOut(index, decision))
        useful.insert(getKernel(index, decision));
  std::erase_if(guarded.guards, [&](const auto &entry) {
    return !useful.contains(entry.first);
  });
}

void Agreement::correct(size_t plan) {
  for (Decision decision : std::vector(plans[plan].getDecisions())) {
    const PlacedSite *site = groups.find(decision.place.site);
    if (decision.rule == Rule::Uneditable &&
        isBehind(decision, layout.keptCalls)) {
      decision.rule = Rule::Tie;
      decision.reason =
          "other values need the double function on this call path";
    } else if (decision.rule == Rule::Uneditable && site && site->obstacle) {
      decision.rule = site->obstacle->rule;
    } else if (decision.isNarrowed() && hasText(decision) &&
               !isCarriedOut(plan, decision)) {
      bool isIdle = decision.aspect == Aspect::Float && !decision.isOperation;
      Obstacle obstacle =
          findObstacle(plan, decision)
              .value_or(isIdle ? Obstacle{Rule::Unprofitable,
                                          "no arithmetic would gain from it"}
                               : Obstacle{Rule::Tie,
                                          "it shares its text with code "
                                          "that has to stay as it is"});
      decision.outcome = obstacle.rule == Rule::Unprofitable ? Outcome::Kept
                                                             : Outcome::Refused;
      decision.rule = obstacle.rule;
      decision.reason = obstacle.reason;
    }
    plans[plan].add(std::move(decision));
  }
  std::erase_if(plans[plan].guards, [&](const Guard &guard) {
    return !guarded.guards.contains(
        layout.get(reach.kernels[plan].at(guard.kernel)).text);
  });
}

/// A function that only calls a copy needs one of its own.
void Agreement::nameCopies(std::map<const FunctionText *, std::string> &copies,
                           StringRef suffix,
                           function_ref<bool(const FunctionText &)> mayHaveCopy,
                           function_ref<bool(const SiteChange &)> isChanged) {
  auto needsCopy = [&](const Instance &instance) {
    return any_of(instance.record->sites,
                  [&](const SiteRecord &site) {
                    auto found = changes.sites.find(site.id);
                    return found != changes.sites.end() &&
                           isChanged(found->second);
                  }) ||
           any_of(instance.record->calls, [&](const CallRecord &call) {
             const Instance *callee = layout.getCallee(instance, call);
             return callee && !layout.isLeftAlone(call) && callee->isEdited() &&
                    callee->whole == callee &&
                    (copies.contains(callee->text) ||
                     (callee->rebinds && &copies == &twins));
           });
  };
  for (size_t before = SIZE_MAX; before != copies.size();) {
    before = copies.size();
    for (const Instance &instance : layout.instances)
      if (instance.isEdited() && !copies.contains(instance.text) &&
          mayHaveCopy(*instance.text) && needsCopy(instance))
        copies[instance.text] = makeName(
            *instance.text, instance.text->getRecord().name + suffix.str());
  }
}

FunctionChange Agreement::describe(const Instance &instance) {
  FunctionChange change;
  const Instance *definition = instance.definition;
  if (!definition || !definition->isReached)
    return change;
  const FunctionText &text = *definition->text;
  change.key = text.key;

  if (auto guard = guarded.guards.find(&text);
      guard != guarded.guards.end() && definition->whole == definition) {
    const std::string &name = text.getRecord().name;
    auto [entry, isNew] = guardNames.try_emplace(&text);
    if (isNew)
      entry->second = {makeName(text, name + "_fits_i32"),
                       makeName(text, "launch_" + name)};
    std::tie(change.testName, change.launcherName) = entry->second;
    change.guard = guard->second;
    change.isLaunchedOnStream =
        any_of(text.instances, [](const Instance *each) {
          return each->record->isLaunchedOnStream;
        });
  }
  if (definition->isNeutral())
    return change;
  change.placement = text.placement;
  change.isPartOfOwner = definition->whole != definition;
  change.reach = text.setback.reach;
  change.precision = text.precision;
  change.rebinds = definition->rebinds;
  change.result = definition->record->result;
  change.parameters = definition->record->parameters;
  if (change.isPartOfOwner)
    return change;
  if (auto twin = twins.find(&text); twin != twins.end())
    change.twinName = twin->second;
  if (auto twin = guardedTwins.find(&text); twin != guardedTwins.end())
    change.guardedName = twin->second;
  change.isTwinLocal = text.canCallLocalTwin;
  return change;
}

Changes Agreement::run() {
  for (size_t plan = 0; plan < plans.size(); ++plan)
    countVotes(plan);
  changes.keptCalls = layout.keptCalls;
  addSites();
  dropIdleGuards();
  nameCopies(
      twins, "_f32",
      [](const FunctionText &text) {
        return text.placement == Placement::Twin;
      },
      [](const SiteChange &change) {
        return change.becomesFloat || change.fit.any() || change.math;
      });
  if (!guarded.guards.empty())
    nameCopies(
        guardedTwins, "_i32",
        [&](const FunctionText &text) {
          return text.instances.front()->isKernel
                     ? guarded.guards.contains(&text)
                     : guarded.functions.contains(&text);
        },
        [](const SiteChange &change) { return change.guardedFit.any(); });
  for (const Instance &instance : layout.instances) {
    changes.functions.resize(instance.id.unit + 1);
    changes.functions.back().push_back(describe(instance));
  }
  // The votes point into the plans until here.
  for (size_t plan = 0; plan < plans.size(); ++plan)
    correct(plan);
  return std::move(changes);
}

Changes agreeOnChanges(MutableArrayRef<Plan> plans, const Reach &reach,
                       const Layout &layout, const SiteGroups &groups,
                       const HiddenText &hidden) {
  return Agreement(plans, reach, layout, groups, hidden).run();
}

} // namespace gpurw
