//===- Values.cpp - What the stored values need ---------------------------===//

#include "Solver.h"

using namespace llvm;

namespace gpurw::storage {

void Solver::followTaints() {
  DenseMap<Shape, SmallVector<Shape, 2>> targets;
  for (auto [from, to] : program.flows)
    targets[shapes.getGroup(from)].push_back(to);
  for (const Transfer &transfer : program.transfers)
    targets[shapes.getGroup(transfer.from)].push_back(transfer.to);
  std::vector<const Taint *> taints;
  for (const Taint &taint : program.taints)
    if (!taint.function || sides.runsOnHost[*taint.function])
      taints.push_back(&taint);
  sort(taints, [](const Taint *a, const Taint *b) {
    return std::tie(a->position, a->reason) < std::tie(b->position, b->reason);
  });
  DenseSet<Shape> reached;
  for (const Taint *taint : taints) {
    for (SmallVector<Shape> work{taint->shape}; !work.empty();) {
      Shape group = shapes.getGroup(work.pop_back_val());
      if (released.contains(group) || !reached.insert(group).second)
        continue;
      pin(judge(group, taint->rule, taint->reason, taint->position));
      append_range(work, targets.lookup(group));
    }
  }
}

void Solver::findHostUses() {
  // Arrays that only share their type are told apart. The fields of a record
  // are not.
  DenseSet<Shape> writtenHolders;
  DenseSet<Shape> writtenFields;
  for (const Access &access : program.accesses) {
    if (!sides.runsOnHost[access.function] ||
        access.kind != Access::Kind::Write)
      continue;
    writtenHolders.insert(shapes.getHolder(access.shape));
    if (shapes.getForm(access.shape) == Form::Record)
      writtenFields.insert_range(shapes.reach(access.shape, Depth::Layout));
  }
  for (const Access &access : program.accesses) {
    Shape group = shapes.getGroup(access.shape);
    if (!sides.runsOnHost[access.function] ||
        shapes.getForm(group) != Form::Double)
      continue;
    // A value that only moves within the device's memory is not computed with.
    bool isMoved = access.destination &&
                   shapes.getHolder(access.destination) ==
                       shapes.getHolder(access.shape) &&
                   sides.deviceGroups.contains(group);
    if (access.kind == Access::Kind::TemplateArithmetic)
      pin(judge(
          group, Rule::HostUse,
          "the host computes in its type, which is a template's parameter",
          access.position));
    else if (access.kind == Access::Kind::Read &&
             (writtenHolders.contains(shapes.getHolder(access.shape)) ||
              writtenFields.contains(group)) &&
             !isMoved)
      pin(judge(group, Rule::HostUse,
                "the host computes with what it has stored there",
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
