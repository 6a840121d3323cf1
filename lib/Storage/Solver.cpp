//===- Solver.cpp - Choosing the groups that are narrowed -----------------===//

#include "Solver.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace gpurw::storage {

Solver::Solver(const Program &program, const Request &request)
    : program(program), request(request), shapes(program.shapes),
      sides(program), measures(program) {
  for (Shape shape : program.released)
    released.insert_range(shapes.reach(shape, Depth::Everything));
  for (const Transfer &transfer : program.transfers) {
    Shape host = shapes.getGroup(transfer.from);
    Shape device = shapes.getGroup(transfer.to);
    if (sides.deviceGroups.contains(host))
      std::swap(host, device);
    if (sides.deviceGroups.contains(device) &&
        !sides.deviceGroups.contains(host) && isWide(shapes.getForm(host)))
      neighbours[host].push_back(device);
  }
  DenseSet<Shape> declaring;
  for (const Spot &spot : make_second_range(program.spots)) {
    Shape group = shapes.getGroup(spot.shape);
    (spot.isMeasured ? freeSizes : declaring).insert(group);
    if (auto alias = program.aliases.find(spot.alias);
        alias != program.aliases.end() && alias->second.choice &&
        spot.replacement == "float")
      wideNames[group] = spot.spelling;
  }
  set_subtract(freeSizes, declaring);
}

bool Solver::yields(Shape group, const Keep &keep) const {
  if (!keep.isJudgement)
    return false;
  if (shapes.getForm(group) != Form::Double)
    return released.contains(group);
  // The host's own array can be converted, so the reference never has to give
  // way.
  return released.contains(group) ||
         (request.policy.force && sides.deviceGroups.contains(group));
}

/// The order does not depend on which file was read first.
static auto weigh(const Keep &keep) {
  static constexpr Rule order[] = {Rule::Policy, Rule::KeepComment,
                                   Rule::BitPattern, Rule::Escape};
  return std::tuple(keep.isJudgement,
                    keep.position.line == 0 && keep.rule != Rule::Policy,
                    find(order, keep.rule), keep.rule == Rule::HostUse,
                    keep.position, keep.reason);
}

void Solver::pin(const Keep &keep) {
  for (Shape group : shapes.reach(keep.shape, keep.depth)) {
    Form form = shapes.getForm(group);
    if (keep.rule == Rule::Escape)
      escaped.try_emplace(group, keep.position);
    if (!isWide(form) || (keep.isOnlyForIntegers && form == Form::Double) ||
        yields(group, keep))
      continue;
    if (auto [entry, isNew] = pins.try_emplace(group, keep);
        !isNew && weigh(keep) < weigh(entry->second))
      entry->second = keep;
  }
}

bool Solver::reachesNarrowed(Shape shape, Depth depth) const {
  return any_of(shapes.reach(shape, depth),
                [&](Shape group) { return narrowed.contains(group); });
}

void Solver::chooseGroups() {
  narrowed.clear();
  for (Shape group : sides.deviceGroups)
    if (!pins.contains(group))
      narrowed.insert(group);
  for (const auto &[host, devices] : neighbours)
    if (!pins.contains(host) && all_of(devices, [&](Shape device) {
          return narrowed.contains(device);
        }))
      narrowed.insert(host);
  chooseSizes();
}

Result Solver::solve() {
  for (Shape group : sides.deviceGroups)
    if (bool isFloat = shapes.getForm(group) == Form::Double;
        (isFloat ? request.policy.floats : request.policy.integers) !=
        Narrowing::Storage)
      pin({group,
           Depth::Layout,
           Rule::Policy,
           isFloat ? "only --float=storage narrows it"
                   : "only --int=storage narrows it",
           {}});
  for (const Keep &keep : concat<const Keep>(program.keeps, request.setbacks))
    pin(keep);
  for (const Shapes::Conflict &conflict : shapes.conflicts)
    for (Shape shape : {conflict.first, conflict.second})
      pin({shape, Depth::Everything, Rule::BitPattern,
           shapes.getForm(findElement(shapes, conflict.first)) ==
                       Form::Record &&
                   shapes.getForm(findElement(shapes, conflict.second)) ==
                       Form::Record
               ? "the same memory is also used as another struct, or as a "
                 "second definition of this one"
               : "the same memory is also used as another type",
           conflict.position});
  findEscapes();
  findPassedOver();
  followSkippedText();
  findSpannedFields();
  followHeldValues();
  followMaps();
  followTaints();
  findHostUses();
  while (true) {
    size_t pinned = pins.size();
    Wishes wishes(program);
    chooseGroups();
    checkCounts();
    for (const CountUse &use : program.countUses)
      if (isPlaced(use))
        placeCount(use, wishes);
    spellTypes(wishes);
    hasChecks = hasDeviceChecks = false;
    addTransfers(wishes);
    addRepairs(wishes);
    addAlignments(wishes);
    // Wishes that stem from a group that has just been pinned prove nothing.
    for (const Wish *wish : pins.size() == pinned ? wishes.findRefused()
                                                  : std::vector<const Wish *>())
      for (Shape shape : wish->shapes)
        pin({shape, Depth::Layout, Rule::Uneditable,
             wish->text
                 ? "an edit that it needs would also reach other uses of a "
                   "macro, a template or a wrapper"
                 : "it needs a cast or a check in text that cannot take one, "
                   "such as a generic function; spell out the type there",
             wish->position});
    if (pins.size() != pinned)
      continue;
    Result result;
    result.edits = wishes.getEdits();
    listBuffers(result);
    describeInterface(result);
    return result;
  }
}

Result plan(const Program &program, const Request &request) {
  return Solver(program, request).solve();
}

} // namespace gpurw::storage
