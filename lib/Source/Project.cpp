//===- Project.cpp - One patch for all uses of the text -------------------===//

#include "Agreement.h"
#include "KeptCalls.h"
#include "Merge.h"

using namespace llvm;

namespace gpurw {

struct ProjectRewriter::State {
  void lay();
  bool findDisputes(ArrayRef<Plan> plans);
  bool findFailedBindings(ArrayRef<Plan> plans);

  ArrayRef<Survey> surveys;
  Reach reach;
  HiddenText hidden;
  Setbacks setbacks{};
  std::optional<Layout> layout{};
  std::optional<SiteGroups> groups{};
};

void ProjectRewriter::State::lay() {
  for (bool again = true; std::exchange(again, false);) {
    layout.emplace(surveys, reach, hidden, setbacks);
    // Where nothing is left for `T` to be float in, the edits say `float`.
    for (const FunctionText &text : make_second_range(layout->texts))
      if (!text.precision.empty() &&
          none_of(text.instances,
                  [](const Instance *each) { return each->isEdited(); }))
        again |= !std::exchange(
            setbacks.functions[text.getRecord().key].keepsBinding, true);
    if (!again)
      for (const SourcePosition &call : findCallsFromDouble(*layout))
        again |= setbacks.keptCalls.insert(call).second;
  }
  groups.emplace(*layout, setbacks);
}

ProjectRewriter::ProjectRewriter(ArrayRef<Survey> surveys, Reach reach,
                                 std::vector<UnreadFile> unread)
    : state(new State{surveys, std::move(reach),
                      HiddenText(surveys, std::move(unread))}) {
  state->lay();
}

ProjectRewriter::~ProjectRewriter() = default;

TextConstraints
ProjectRewriter::getConstraints(const std::set<unsigned> &units) const {
  return state->groups->getConstraints(units, state->setbacks);
}

static void forEachFloatDecision(
    ArrayRef<Plan> plans, const SiteGroups &groups, const Setbacks &setbacks,
    function_ref<void(const Decision &, const PlacedSite &)> visit) {
  for (const Plan &plan : plans)
    for (const Decision &decision : plan.getDecisions())
      if (const PlacedSite *site = groups.find(decision.place.site);
          site && decision.aspect == Aspect::Float &&
          !isBehind(decision, setbacks.keptCalls))
        visit(decision, *site);
}

/// One plan keeps what another narrows, or a variable is held back by others
/// that it need not share a type with.
bool ProjectRewriter::State::findDisputes(ArrayRef<Plan> plans) {
  std::set<SiteId> narrowed;
  std::set<SiteId> kept;
  std::set<SiteId> heldBack;
  forEachFloatDecision(
      plans, *groups, setbacks,
      [&](const Decision &decision, const PlacedSite &site) {
        SiteId group = groups->getLeader(decision.place.site);
        if (!site.obstacle)
          (decision.isNarrowed() ? narrowed : kept).insert(group);
        if (!site.obstacle && site.isAliased && decision.rule == Rule::Tie)
          heldBack.insert(group);
      });
  bool isNew = false;
  for (const auto &[id, site] : groups->sites) {
    SiteId group = groups->getLeader(id);
    bool isDisputed = narrowed.contains(group) && kept.contains(group);
    if (site.isAliased && (isDisputed || heldBack.contains(group)))
      isNew |= setbacks.unlinked.insert(site.key).second;
    else if (isDisputed && !site.isAliased)
      isNew |= setbacks.wide.insert(site.key).second;
  }
  return isNew;
}

/// A template can be given float only if all that has its parameter's type
/// narrows.
bool ProjectRewriter::State::findFailedBindings(ArrayRef<Plan> plans) {
  std::set<std::pair<const FunctionText *, StringRef>> narrowed;
  forEachFloatDecision(plans, *groups, setbacks,
                       [&](const Decision &decision, const PlacedSite &site) {
                         if (site.isOfPrecision() && decision.isNarrowed())
                           narrowed.emplace(
                               site.instance->text,
                               site.instance->whole->record->symbol);
                       });
  bool isNew = false;
  for (const Instance &instance : layout->instances)
    if (instance.rebinds &&
        !narrowed.contains({instance.text, instance.record->symbol}))
      isNew |= !std::exchange(
          setbacks.functions[instance.record->key].keepsBinding, true);
  return isNew;
}

bool ProjectRewriter::reconsider(ArrayRef<Plan> plans) {
  std::set<SourcePosition> calls = findCallsToKeep(
      plans, *state->layout, *state->groups, state->setbacks.keptCalls);
  state->setbacks.keptCalls.insert(calls.begin(), calls.end());
  if (calls.empty() && !state->findFailedBindings(plans) &&
      !state->findDisputes(plans))
    return false;
  state->lay();
  return true;
}

/// Gives up the least that may let a draft succeed.
static void stepBackFromFailure(Setback &setback, bool rebinds) {
  if (rebinds)
    setback.keepsBinding = true;
  else if (setback.reach != MacroReach::None)
    setback.reach = setback.reach == MacroReach::Everywhere ? MacroReach::Bodies
                                                            : MacroReach::None;
  else if (!setback.keepsSignature)
    setback.keepsSignature = true;
  else
    setback.obstacle = "an edit that it needs would fall into a macro";
}

static void stepBackFromDispute(Setback &setback, bool rebinds,
                                const FunctionRecord &record) {
  if (rebinds)
    setback.keepsBinding = true;
  else if (record.isInstance && record.canHaveTwin && !setback.isSplit)
    setback.isSplit = true;
  else
    setback.obstacle =
        record.isInstance ? "the template's instantiations need different edits"
                          : "the files that include it need different edits";
}

bool ProjectRewriter::reconsider(ArrayRef<Draft> drafts) {
  std::map<StringRef, const Draft *> firstOfKey;
  std::map<std::string, const Draft *> troubles;
  for (const Draft &draft : drafts) {
    const Draft &first =
        *firstOfKey.try_emplace(draft.key, &draft).first->second;
    // Trouble with the guarded copy may only follow from trouble with the
    // original.
    if (const Draft *&known = troubles[draft.function];
        (draft.hasFailed || draft != first) && (!known || known->isForGuard))
      known = &draft;
  }
  std::erase_if(troubles, [](const auto &entry) { return !entry.second; });
  std::set<StringRef> done;
  for (const auto &[key, draft] : troubles) {
    const FunctionText &text = state->layout->texts.at(key);
    if (!done.insert(text.getRecord().key).second)
      continue;
    Setback &setback = state->setbacks.functions[text.getRecord().key];
    bool rebinds = any_of(text.instances,
                          [](const Instance *each) { return each->rebinds; });
    if (draft->isForGuard && !setback.lacksGuard)
      setback.lacksGuard = true;
    else if (draft->hasFailed)
      stepBackFromFailure(setback, rebinds);
    else
      stepBackFromDispute(setback, rebinds, text.getRecord());
  }
  if (!troubles.empty())
    state->lay();
  return !troubles.empty();
}

Changes ProjectRewriter::agree(MutableArrayRef<Plan> plans) const {
  return agreeOnChanges(plans, state->reach, *state->layout, *state->groups,
                        state->hidden);
}

FileEdits ProjectRewriter::merge(
    ArrayRef<Draft> drafts,
    const std::map<std::string, std::string> &sources) const {
  return mergeDrafts(drafts, state->surveys, state->hidden, sources);
}

} // namespace gpurw
