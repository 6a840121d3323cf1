//===- Values.cpp - What the stored values need ---------------------------===//

#include "Solver.h"
#include "gpu-rewrite/Plan/Paths.h"

using namespace llvm;

namespace gpurw::storage {

static Keep judge(Shape shape, Rule rule, std::string reason,
                  SourcePosition position) {
  return {shape,
          Depth::Layout,
          rule,
          std::move(reason),
          std::move(position),
          /*isOnlyForIntegers=*/false,
          /*isJudgement=*/rule != Rule::BitPattern};
}

namespace {
class AnchorTable {
public:
  explicit AnchorTable(const Program &program) {
    for (const Anchor &anchor : program.anchors)
      byLine[getLine(anchor.position, anchor.kind)].push_back(&anchor);
  }

  /// An access that the optimiser has moved is at least on its line.
  SmallVector<Shape> find(const HeldValue &held) {
    SmallVector<Shape> exact;
    SmallVector<Shape> near;
    for (const Anchor *anchor : byLine[getLine(held.position, held.kind)])
      (anchor->position.column == held.position.column ? exact : near)
          .push_back(anchor->shape);
    return exact.empty() && held.kind == HeldValue::Kind::Access ? near : exact;
  }

private:
  using Line = std::tuple<StringRef, unsigned, HeldValue::Kind>;

  /// Debug information spells paths in its own way.
  Line getLine(const SourcePosition &position, HeldValue::Kind kind) {
    auto [path, isNew] = realPaths.try_emplace(position.file);
    if (isNew && !position.file.empty())
      path->second = getRealPath(position.file);
    return {path->second, position.line, kind};
  }

  std::map<std::string, std::string> realPaths;
  std::map<Line, std::vector<const Anchor *>> byLine;
};
} // namespace

void Solver::followHeldValues() {
  AnchorTable anchors(program);
  for (const HeldValue &held : request.held) {
    for (Shape shape : anchors.find(held)) {
      SmallVector<Shape> holders{shape};
      for (auto [parameter, input] : program.standIns)
        if (shapes.getGroup(parameter) == shapes.getGroup(shape))
          holders.push_back(input);
      for (Shape holder : holders)
        for (Shape group : findNumbers(shapes, holder, Depth::Layout))
          if (shapes.getForm(group) == Form::Double)
            pin(judge(group, held.rule, held.reason, held.origin));
    }
  }
}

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
  DenseSet<Shape> written;
  for (const Access &access : program.accesses)
    if (sides.runsOnHost[access.function] && access.kind == Access::Kind::Write)
      written.insert_range(shapes.reach(access.shape, Depth::Layout));
  for (const Access &access : program.accesses) {
    Shape group = shapes.getGroup(access.shape);
    if (!sides.runsOnHost[access.function] ||
        shapes.getForm(group) != Form::Double)
      continue;
    // A value that only moves within the device's memory is not computed with.
    bool isMoved = access.destination &&
                   shapes.getGroup(access.destination) == group &&
                   sides.deviceGroups.contains(group);
    if (access.kind == Access::Kind::TemplateArithmetic)
      pin(judge(
          group, Rule::HostUse,
          "the host computes in its type, which is a template's parameter",
          access.position));
    else if (access.kind == Access::Kind::Read && written.contains(group) &&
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
