//===- Values.cpp - What the stored values need ---------------------------===//

#include "Solver.h"

using namespace llvm;

namespace gpurw::storage {

/// For each array, those that the kernels which read it write.
DenseMap<Shape, SmallVector<Shape, 2>> Solver::findResults() const {
  DenseMap<Shape, SmallVector<Shape, 2>> results;
  for (const Map &map : program.maps)
    results[shapes.getGroup(map.from)].push_back(map.to);
  std::vector<std::vector<const Access *>> accesses(program.functions.size());
  for (const Access &access : program.accesses)
    accesses[access.function].push_back(&access);
  for (FunctionId kernel = 0; kernel < program.functions.size(); ++kernel) {
    if (!program.functions[kernel].isKernel)
      continue;
    std::set<Shape> read;
    std::set<Shape> written;
    for (auto [isCalled, own] :
         zip(findCalled(program, [&](FunctionId id) { return id == kernel; }),
             accesses))
      for (const Access *access :
           isCalled ? ArrayRef(own) : ArrayRef<const Access *>())
        if (Shape group = shapes.getGroup(access->shape);
            sides.deviceGroups.contains(group) &&
            shapes.getForm(group) == Form::Double)
          (access->kind == Access::Kind::Write ? written : read).insert(group);
    // The rules know the constants that a launch passes.
    for (Shape parameter : program.functions[kernel].signature)
      read.erase(shapes.getGroup(parameter));
    for (Shape group : read)
      append_range(results[group], written);
  }
  return results;
}

void Solver::followTaints() {
  DenseMap<Shape, SmallVector<Shape, 2>> targets;
  DenseMap<Shape, SmallVector<Shape, 2>> sources;
  DenseMap<Shape, SmallVector<Shape, 2>> results = findResults();
  auto connect = [&](Shape from, Shape to) {
    targets[shapes.getGroup(from)].push_back(to);
    sources[shapes.getGroup(to)].push_back(from);
  };
  for (auto [from, to] : program.flows)
    connect(from, to);
  for (const Transfer &transfer : program.transfers)
    connect(transfer.from, transfer.to);
  std::vector<const Taint *> taints;
  for (const Taint &taint : program.taints)
    if (!taint.function || sides.runsOnHost[*taint.function])
      taints.push_back(&taint);
  sort(taints, [](const Taint *a, const Taint *b) {
    return std::tie(a->position, a->reason) < std::tie(b->position, b->reason);
  });
  std::set<std::pair<Shape, Rule>> reached;
  for (const Taint *taint : taints) {
    for (SmallVector<Shape> work{taint->shape}; !work.empty();) {
      Shape group = shapes.getGroup(work.pop_back_val());
      if (released.contains(group) ||
          !reached.emplace(group, taint->rule).second ||
          (taint->goesBack && shapes.getForm(group) != Form::Double))
        continue;
      pin(judge(group, taint->rule, taint->reason, taint->position));
      append_range(work, (taint->goesBack ? sources : targets).lookup(group));
      if (taint->rule == Rule::Magnitude && taint->function)
        append_range(work, results.lookup(group));
    }
  }
}

void Solver::findHostUses() {
  // Arrays that only share their type are told apart. The fields of a record
  // are not.
  DenseSet<Shape> writtenHolders;
  DenseSet<Shape> writtenFields;
  DenseSet<Shape> usedOnDevice;
  for (const Map &map : program.maps)
    usedOnDevice.insert(shapes.getGroup(map.to));
  for (const Access &access : program.accesses) {
    if (sides.runsOnDevice[access.function])
      usedOnDevice.insert_range(shapes.reach(access.shape, Depth::Layout));
    if (access.kind != Access::Kind::Write)
      continue;
    if (sides.runsOnHost[access.function])
      writtenHolders.insert(shapes.getHolder(access.shape));
    if (sides.runsOnHost[access.function] &&
        shapes.getForm(access.shape) == Form::Record)
      writtenFields.insert_range(shapes.reach(access.shape, Depth::Layout));
  }
  for (const Access &access : program.accesses) {
    Shape group = shapes.getGroup(access.shape);
    bool isOnDevice = sides.deviceGroups.contains(group);
    // Integers are exact, but an array of the host's own may share its group
    // with values that never reach the device.
    if (!sides.runsOnHost[access.function] ||
        (isOnDevice && shapes.getForm(group) != Form::Double))
      continue;
    if (access.kind == Access::Kind::TemplateArithmetic)
      pin(judge(
          group, Rule::HostUse,
          "the host computes in its type, which is a template's parameter",
          access.position));
    if (!writtenHolders.contains(shapes.getHolder(access.shape)) &&
        !writtenFields.contains(group))
      continue;
    // A value that only moves within the device's memory is not computed with.
    bool isMoved =
        isOnDevice && access.destination &&
        shapes.getHolder(access.destination) == shapes.getHolder(access.shape);
    if (access.kind == Access::Kind::Read && !isMoved)
      pin(judge(group, Rule::HostUse,
                "the host computes with what it has stored there",
                access.position));
    else if (access.kind == Access::Kind::Look && !usedOnDevice.contains(group))
      pin(judge(group, Rule::HostUse,
                "the host prints or saves what it has stored there",
                access.position));
  }
}

/// Code that steps from one field to the next relies on their being alike.
void Solver::findSpannedFields() {
  DenseMap<Shape, SourcePosition> spanned;
  for (const Anchor &step : program.indexed)
    spanned.try_emplace(shapes.getGroup(step.shape), step.position);
  for (const CountUse &use : program.countUses)
    if (isPlaced(use) && program.counts[use.count].kind != Count::Kind::Size &&
        !measures[use.count].isZero())
      for (Shape memory : {use.memory, use.otherMemory})
        spanned.try_emplace(shapes.getGroup(memory), use.position);
  for (auto [record, field] : program.addressedFields)
    if (auto found = spanned.find(shapes.getGroup(field));
        field && found != spanned.end())
      pin({record, Depth::Layout, Rule::ByteCount,
           "a pointer to one field is used as an array", found->second});
}

} // namespace gpurw::storage
