//===- SiteGroups.cpp - Which sites change together -----------------------===//

#include "SiteGroups.h"

using namespace llvm;

namespace gpurw {

using Kind = SiteRecord::Kind;

static constexpr StringLiteral fixedType = "its type has to stay";

static Obstacle uneditable(StringRef reason) {
  return {Rule::Uneditable, reason.str()};
}

static Obstacle servesDouble() {
  return {Rule::Tie, "the same text also serves double"};
}

static bool canRetypeSignature(const PlacedSite &site) {
  const Instance &instance = *site.instance;
  if (site.isKernelParameter())
    return site.record->isInteger() && !site.record->isDependent &&
           instance.record->isCuda && !instance.record->runsOnHost;
  if (site.isOfPrecision())
    return instance.whole->rebinds;
  // To mention a template's parameter would change how it is deduced.
  if (site.record->isDependent ||
      (instance.record->isInstance && !instance.text->precision.empty()))
    return false;
  return instance.whole == &instance ? !instance.text->keepsSignature
                                     : instance.record->canChangeSignature;
}

static std::optional<Obstacle> findObstacle(const PlacedSite &site,
                                            const Layout &layout) {
  const SiteRecord &record = *site.record;
  const Instance &instance = *site.instance;
  const FunctionText &text = *instance.text;
  if (text.placement == Placement::Nowhere)
    return uneditable(text.obstacle);
  if (instance.isNeutral() && !record.isInteger())
    return Obstacle{Rule::Tie, "the template also serves float, so its double "
                               "instantiation stays as it is"};
  if (!record.obstacle.empty())
    return uneditable(record.obstacle);
  if (record.isInMacro && text.setback.reach == MacroReach::None)
    return uneditable("a macro uses one piece of text in two ways");
  if (record.isBeforeBody && text.placement == Placement::DeviceBranch)
    return uneditable("host code runs this initialiser too");
  if (record.isInteger() &&
      (text.servesOutside() || (record.isDependent && text.servesDouble()) ||
       (instance.isNeutral() && text.placement != Placement::InPlace)))
    return servesDouble();
  if (record.isVariable() && record.isDependent && text.servesDouble() &&
      !site.isOfPrecision() && record.typeName != "auto")
    return servesDouble();
  if (!text.precision.empty() && !record.hasFloatOverload &&
      record.type == SiteRecord::Type::Double)
    return Obstacle{Rule::Tie, "the same text also serves double, and the "
                               "function has no overload for float"};
  if ((record.isVector &&
       (!text.precision.empty() || record.isDependent ||
        (record.kind == Kind::Signature && text.isCalledFromAfar))) ||
      (record.kind == Kind::Signature && !canRetypeSignature(site)) ||
      any_of(record.accessors, [&](unsigned index) {
        return layout.get({instance.id.unit, index}).isOutOfLine;
      }))
    return uneditable(fixedType);
  return std::nullopt;
}

std::optional<Obstacle> SiteGroups::findMathObstacle(const PlacedSite &site,
                                                     Rule rule) {
  const SiteRecord &record = *site.record;
  const FunctionText &text = *site.instance->text;
  const FunctionRecord &whole = *site.instance->whole->record;
  bool isDouble = record.type == SiteRecord::Type::Double;
  if (record.kind == Kind::LibraryCall)
    return uneditable("it is inside a library");
  if ((isDouble ? !text.precision.empty() : record.isDependent) ||
      text.servesOutside())
    return Obstacle{Rule::Tie,
                    "the same text may serve double, which has no such form"};
  if (rule != Rule::SmallPower && whole.runsOnHost && !whole.isGenericLambda &&
      text.placement == Placement::InPlace)
    return Obstacle{
        Rule::Tie,
        "the same text is compiled for the host, which has no intrinsics"};
  if (rule == Rule::SmallPower && !record.hasLiteralExponent)
    return uneditable("its exponent is no literal");
  if (!record.mathObstacle.empty())
    return uneditable(record.mathObstacle);
  return std::nullopt;
}

void SiteGroups::link(SiteId a, SiteId b) {
  if (sites.contains(a) && sites.contains(b)) {
    groups.unionSets(a, b);
    return;
  }
  for (SiteId id : {a, b})
    if (auto site = sites.find(id);
        site != sites.end() && !site->second.obstacle)
      site->second.obstacle =
          uneditable(site->second.record->isVariable()
                         ? fixedType
                         : "it writes to a value whose type has to stay");
}

void SiteGroups::addAliases(const Layout &layout, const Instance &caller) {
  for (const CallRecord &call : caller.record->calls) {
    const Instance *callee =
        layout.isLeftAlone(call) ? nullptr : layout.getCallee(caller, call);
    for (auto [index, variable] : call.aliases) {
      SiteId parameter = callee && index < callee->record->parameters.size()
                             ? callee->record->parameters[index]
                             : noSite;
      if (const PlacedSite *known = find(parameter);
          known && !known->record->isAlias)
        continue;
      link(parameter, variable);
      for (SiteId id : {parameter, variable})
        if (auto site = sites.find(id); site != sites.end())
          site->second.isAliased = true;
    }
  }
}

void SiteGroups::spreadObstacles() {
  std::map<SiteId, Obstacle> obstacles;
  for (const auto &[id, site] : sites)
    if (site.obstacle)
      obstacles.try_emplace(getLeader(id), *site.obstacle);
  for (auto &[id, site] : sites)
    if (auto found = obstacles.find(getLeader(id));
        found != obstacles.end() && !site.obstacle)
      site.obstacle = found->second;
}

SiteGroups::SiteGroups(const Layout &layout, const Setbacks &setbacks) {
  auto reached = make_filter_range(
      layout.instances, [](const Instance &each) { return each.isReached; });
  std::map<std::string, SiteId> firstOfKey;
  for (const Instance &instance : reached) {
    for (const SiteRecord &record : instance.record->sites) {
      PlacedSite site{&record, &instance, instance.text->key + "|" + record.key,
                      std::nullopt};
      site.key += record.isInteger()
                      ? 'i'
                      : "df"[record.type == SiteRecord::Type::Float];
      site.isAliased = record.isVector;
      site.obstacle = setbacks.unlinked.contains(site.key)
                          ? uneditable(fixedType)
                          : findObstacle(site, layout);
      groups.insert(record.id);
      if (!instance.isNeutral() || record.isInteger())
        groups.unionSets(
            firstOfKey.try_emplace(site.key, record.id).first->second,
            record.id);
      // What does not depend on a template's arguments is one site in all
      // instances.
      if (auto [entry, isNew] = sites.try_emplace(record.id, site);
          !isNew && site.obstacle)
        entry->second = site;
    }
  }
  std::map<const Instance *, SiteId> firstOfPrecision;
  for (const auto &[id, site] : sites)
    if (site.instance->whole->rebinds && site.isOfPrecision())
      link(firstOfPrecision.try_emplace(site.instance->whole, id).first->second,
           id);
  for (const Instance &instance : reached) {
    for (auto [a, b] : instance.record->links)
      link(a, b);
    addAliases(layout, instance);
  }
  spreadObstacles();

  // `x += y` is computed in the type of `x` if that is wide.
  auto isEditable = [&](SiteId id) { return find(id) && !find(id)->obstacle; };
  for (auto &[id, site] : sites)
    if (site.record->updated && !isEditable(*site.record->updated) &&
        !site.record->canSpellOut && !site.obstacle)
      site.obstacle = uneditable("it updates a value whose type has to stay");
  spreadObstacles();
  for (const auto &[id, site] : sites)
    if (site.record->updated && isEditable(*site.record->updated) &&
        !site.obstacle)
      groups.unionSets(id, *site.record->updated);
}

TextConstraints SiteGroups::getConstraints(const std::set<unsigned> &units,
                                           const Setbacks &setbacks) const {
  TextConstraints constraints;
  constraints.keptCalls = setbacks.keptCalls;
  std::map<SiteId, SiteId> firstOfGroup;
  for (const auto &[id, site] : sites) {
    if (!units.contains(site.instance->id.unit))
      continue;
    if (site.obstacle) {
      constraints.uneditable[id] = site.obstacle->reason;
      continue;
    }
    if (auto [first, isNew] = firstOfGroup.try_emplace(getLeader(id), id);
        !isNew)
      constraints.ties.emplace_back(first->second, id);
    if (setbacks.wide.contains(site.key))
      constraints.pinned.insert(id);
    if (site.record->type == SiteRecord::Type::Unsigned)
      constraints.unsignedSites.insert(id);
    if (site.record->isRootDivision)
      constraints.rootDivisions.insert(id);
    if (site.record->isPairable)
      constraints.pairableSums.insert(id);
  }
  return constraints;
}

} // namespace gpurw
