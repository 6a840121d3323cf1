//===- Layout.cpp - Where the edits of each function go -------------------===//

#include "Layout.h"

using namespace llvm;

namespace gpurw {

bool FunctionText::servesOutside() const {
  return placement == Placement::InPlace &&
         any_of(instances,
                [](const Instance *each) { return each->isOutside; });
}

bool FunctionText::servesDouble() const {
  return servesOutside() || (placement == Placement::InPlace &&
                             any_of(instances, [](const Instance *each) {
                               return each->isNeutral();
                             }));
}

static const Precision *findPrecision(const Instance &instance,
                                      const std::string &name) {
  auto found = find_if(instance.record->precisions, [&](const Precision &each) {
    return each.name == name;
  });
  return found == instance.record->precisions.end() ? nullptr : &*found;
}

/// Edits that say `T` for `float` leave the text as it was where `T` is double.
/// That serves if every instance has one or the other, and some will have
/// float.
static bool tryPrecision(FunctionText &text, const std::string &name) {
  auto concrete = make_filter_range(text.instances, [](const Instance *each) {
    return !each->record->isPattern;
  });
  auto rebinds = [&](const Instance *each) {
    return each->isReached && !each->isKernel && !text.setback.keepsBinding &&
           findPrecision(*each, name)->canRebind &&
           count_if(each->record->precisions, [](const Precision &other) {
             return other.binding != Binding::Other;
           }) == 1;
  };
  bool isUseful = false;
  for (const Instance *each : concrete) {
    const Precision *own = findPrecision(*each, name);
    if (!own || own->binding == Binding::Other ||
        any_of(each->record->precisions, [&](const Precision &other) {
          return other.binding != Binding::Other &&
                 other.binding != own->binding;
        }))
      return false;
    isUseful |=
        (each->isReached && own->binding == Binding::Float) || rebinds(each);
  }
  if (!isUseful)
    return false;
  text.precision = name;
  for (Instance *each : concrete) {
    each->binding = findPrecision(*each, name)->binding;
    each->rebinds = rebinds(each);
  }
  return true;
}

static void choosePrecision(FunctionText &text) {
  auto first = find_if(text.instances,
                       [](const Instance *each) { return each->isReached; });
  if (first != text.instances.end())
    for (const Precision &candidate : (*first)->record->precisions)
      if (tryPrecision(text, candidate.name))
        return;
}

/// A header's function has an instance in each file that includes it. What
/// holds for one holds for all with the same symbol and language.
void Layout::addReach(const Reach &reach) {
  auto spread = [&](auto &&ids, bool Instance::*flag) {
    std::set<std::tuple<StringRef, StringRef, bool>> marked;
    for (FunctionId id : ids)
      marked.emplace(get(id).record->key, get(id).record->symbol,
                     get(id).record->isCuda);
    for (Instance &each : instances)
      each.*flag |= !each.record->key.empty() &&
                    marked.contains({each.record->key, each.record->symbol,
                                     each.record->isCuda});
  };
  spread(reach.reached, &Instance::isReached);
  spread(reach.outOfLine, &Instance::isOutOfLine);
  for (const auto &kernels : reach.kernels)
    spread(make_second_range(kernels), &Instance::isKernel);
}

void Layout::addTexts(const Setbacks &setbacks) {
  // A lambda comes after the function around it.
  for (Instance &each : instances) {
    const FunctionRecord &record = *each.record;
    each.whole = &each;
    if (record.key.empty())
      continue;
    each.definition = &each;
    Instance *owner =
        record.owner ? at({each.id.unit, *record.owner}).whole : nullptr;
    if (owner && owner->text && !record.isGenericLambda &&
        (owner->isReached || !each.isReached)) {
      each.whole = owner;
      each.text = owner->text;
      each.isReached = owner->isReached;
      owner->parts.push_back(&each);
      continue;
    }
    auto known = setbacks.functions.find(record.key);
    Setback setback =
        known == setbacks.functions.end() ? Setback() : known->second;
    std::string key = record.key + (setback.isSplit ? "#" + record.symbol : "");
    each.text = &texts[key];
    each.text->key = key;
    each.text->setback = setback;
    each.text->instances.push_back(&each);
  }
  for (FunctionText &text : make_second_range(texts)) {
    // A pattern says less about the function than its instances do.
    std::ranges::partition(
        text.instances, [](const Instance *each) { return each->isReached; });
    choosePrecision(text);
  }
}

void Layout::linkDeclarations() {
  std::map<StringRef, std::vector<Instance *>> definitions;
  for (Instance &each : instances)
    if (each.text && each.record->isExternal && !each.record->isPattern)
      definitions[each.record->symbol].push_back(&each);
  for (Instance &each : instances) {
    auto found = definitions.find(each.record->symbol);
    if (each.text || !each.record->isExternal || found == definitions.end())
      continue;
    std::vector<Instance *> &candidates = found->second;
    if (all_equal(map_range(
            candidates, [](const Instance *other) { return other->text; }))) {
      each.definition = candidates.front();
      each.definition->text->keepsSignature |= !each.record->canChangeSignature;
    } else {
      // Which one is meant is up to a linker that is out of sight.
      for (Instance *candidate : candidates)
        markOutside(*candidate, /*isOnDevice=*/true);
    }
  }
}

void Layout::share(FunctionText &text, bool isOnDevice, bool withPattern) {
  text.isShared = true;
  text.isSharedOnDevice |= isOnDevice;
  for (Instance *each : text.instances)
    if (withPattern || !each->record->isPattern)
      markOutside(*each, isOnDevice);
}

void Layout::markOutside(Instance &instance, bool isOnDevice) {
  const FunctionRecord &record = *instance.record;
  // To name a function as a kernel is to ask for its callers to get the edits.
  bool isKernel =
      instance.isKernel || (record.isPattern && instance.text &&
                            instance.text->instances.front()->isKernel);
  bool isAskedFor =
      isKernel && (isOnDevice || !record.isCuda || !record.runsOnHost);
  if (isAskedFor ||
      (instance.isOutside && (instance.isOutsideOnDevice || !isOnDevice)))
    return;
  instance.isOutside = true;
  instance.isOutsideOnDevice |= isOnDevice;
  if (instance.text && instance.whole == &instance &&
      instance.binding != Binding::Double)
    share(*instance.text, isOnDevice, record.isPattern);
  for (Instance *part : instance.parts)
    if (!part->record->isPattern || record.isPattern)
      markOutside(*part, isOnDevice);
  for (const CallRecord &call : record.calls)
    if (Instance *callee = getCallee(instance, call);
        callee && callee->whole == callee)
      markOutside(*callee, isOnDevice || (callee->record->isCuda &&
                                          !callee->record->runsOnHost));
}

/// Whether code that no file shows may call `instance`.
static bool hasUnseenCallers(const Instance &instance) {
  const FunctionRecord &record = *instance.record;
  if (record.isConstexpr)
    return true;
  if (!record.runsOnHost)
    return record.isExternal && record.isDeclaredElsewhere;
  if (record.isLambda)
    return !record.owner ? record.isCuda
                         : !record.isGenericLambda &&
                               (record.isCuda || !record.isArgument);
  // A library's templates can call a method without naming it, and the parse of
  // CUDA is blind to what only the host's side contains.
  bool isGeneric = record.isInstance && !instance.text->precision.empty();
  return record.isMethod ||
         (!isGeneric && (record.isExternal || record.isCuda));
}

void Layout::findOutside(const Reach &reach, const HiddenText &hidden) {
  using enum HiddenText::Mention;
  for (FunctionId id :
       concat<const FunctionId>(reach.reachedByOthers, reach.excluded))
    markOutside(*at(id).whole, /*isOnDevice=*/true);
  for (FunctionId id : reach.excluded)
    get(id).text->obstacle = "--exclude names it";
  for (Instance &each : instances) {
    const FunctionRecord &record = *each.record;
    bool isDeviceOnly = record.isCuda && !record.runsOnHost;
    if (each.id.index == 0)
      markOutside(each, /*isOnDevice=*/true);
    for (const CallRecord &call : record.calls)
      if (Instance *callee = getCallee(each, call);
          callee && keptCalls.contains(call.position))
        markOutside(*callee, /*isOnDevice=*/true);
    if (!each.text || each.whole != &each)
      continue;
    if (record.isGenericLambda && record.owner && !record.isPattern) {
      // It is edited where it stands, whatever becomes of the function around
      // it.
      const Instance &owner = *get({each.id.unit, *record.owner}).whole;
      if (owner.isReached
              ? owner.record->runsOnHost && !owner.isKernel
              : record.runsOnHost && (record.isCuda || !record.isArgument))
        markOutside(each, isDeviceOnly);
    }
    if (!record.isPattern && (!each.isReached || hasUnseenCallers(each) ||
                              each.text->setback.isSplit))
      markOutside(each, isDeviceOnly);
    if (record.isLambda || record.hasOtherDefinition ||
        any_of(each.text->instances,
               [](const Instance *other) { return other->isKernel; }))
      continue;
    if (HiddenText::Mention mention = hidden.findMention(
            record.name, record.homes, record.isExternal && !record.isMethod);
        mention == Anywhere || (mention == OnHost && record.runsOnHost))
      share(*each.text, mention == Anywhere, /*withPattern=*/true);
  }
}

static void place(FunctionText &text) {
  const FunctionRecord &record = text.getRecord();
  bool isKernel = text.instances.front()->isKernel;
  if (text.obstacle.empty())
    text.obstacle =
        text.setback.obstacle.empty() ? record.obstacle : text.setback.obstacle;
  if (!text.obstacle.empty() || !text.instances.front()->isReached) {
    text.placement = Placement::Nowhere;
  } else if (!text.isShared) {
    text.placement = Placement::InPlace;
  } else if (record.canHaveTwin && text.canCallTwin && !isKernel) {
    text.placement = Placement::Twin;
  } else if (record.canBranch && !text.isSharedOnDevice &&
             !text.setback.isSplit) {
    text.placement = Placement::DeviceBranch;
  } else {
    text.placement = Placement::Nowhere;
    text.obstacle =
        record.canHaveTwin && !isKernel
            ? "other code may call it too, and a call cannot be sent to a twin"
            : "other code may use it too, and it cannot be given a twin";
  }
}

/// Returns whether the call has taken something from its callee.
bool Layout::checkCall(const Instance &caller, const CallRecord &call) {
  Instance *callee = getCallee(caller, call);
  if (!callee || callee->whole != callee)
    return false;
  FunctionText &text = *callee->text;
  const FunctionText &own = *caller.text;
  bool isEditable =
      call.isEditable && own.placement != Placement::Nowhere &&
      !caller.isNeutral() &&
      (!call.isInMacro || own.setback.reach != MacroReach::None) &&
      (!call.isBeforeBody || own.placement != Placement::DeviceBranch);
  bool canChange = isEditable && !own.servesDouble();
  text.isCalledFromAfar |= caller.id.unit != callee->id.unit;
  auto before = std::tuple(callee->rebinds, text.canCallTwin);
  text.keepsSignature |= !canChange && !text.isShared;
  if (!isLeftAlone(call)) {
    callee->rebinds &= isEditable;
    text.canCallTwin &= callee->isNeutral() || (canChange && call.seesTwin);
    text.canCallLocalTwin &=
        call.seesLocalTwin && caller.id.unit == callee->id.unit;
  }
  return before != std::tuple(callee->rebinds, text.canCallTwin);
}

void Layout::checkCalls() {
  std::set<const FunctionText *> called;
  for (const Instance &caller : instances) {
    bool isUnused = caller.record->isPattern && caller.text &&
                    all_of(caller.text->instances, [](const Instance *each) {
                      return each->record->isPattern;
                    });
    for (const CallRecord &call : caller.record->calls) {
      if (Instance *callee = getCallee(caller, call);
          callee && callee->whole == callee) {
        callee->text->keepsSignature |= isUnused && !callee->text->isShared;
        if (caller.isReached && call.isEditable)
          called.insert(callee->text);
      }
    }
  }
  // What no call is seen to reach is reached through a library.
  for (FunctionText &text : make_second_range(texts)) {
    text.keepsSignature |= !called.contains(&text);
    text.canCallTwin &= called.contains(&text);
    for (Instance *each : text.instances)
      each->rebinds &= called.contains(&text);
  }
  // A function that turns out uneditable makes its own calls so.
  for (bool changed = true; std::exchange(changed, false);) {
    for_each(make_second_range(texts), place);
    for (const Instance &caller : instances)
      if (caller.isReached)
        for (const CallRecord &call : caller.record->calls)
          changed |= checkCall(caller, call);
  }
}

Layout::Layout(ArrayRef<Survey> surveys, const Reach &reach,
               const HiddenText &hidden, const Setbacks &setbacks)
    : keptCalls(setbacks.keptCalls) {
  for (auto [unit, survey] : enumerate(surveys)) {
    firstOfUnit.push_back(instances.size());
    for (auto [index, record] : enumerate(survey.functions)) {
      Instance &instance = instances.emplace_back();
      instance.record = &record;
      instance.id = {static_cast<unsigned>(unit), static_cast<unsigned>(index)};
    }
  }
  addReach(reach);
  addTexts(setbacks);
  linkDeclarations();
  findOutside(reach, hidden);
  checkCalls();
  for (FunctionText &text : make_second_range(texts)) {
    bool isTwin = text.placement == Placement::Twin;
    text.keepsSignature =
        (text.keepsSignature && !isTwin) || text.setback.keepsSignature ||
        text.placement == Placement::DeviceBranch ||
        any_of(text.instances, [&](const Instance *each) {
          return each->isKernel ||
                 (each->isReached &&
                  !(isTwin ? each->record->canChangeTwinSignature
                           : each->record->canChangeSignature));
        });
  }
}

} // namespace gpurw
