//===- Holds.cpp - The numerical rules, carried over to memory ------------===//

#include "Solver.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace gpurw::storage {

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

/// The places where the rules have found a total in memory that in truth does
/// not grow. They assume that a kernel is launched again and again, and cannot
/// tell all buffers apart.
static std::set<SourcePosition> findFalseTotals(const Program &program,
                                                const Sides &sides,
                                                ArrayRef<HeldValue> values,
                                                AnchorTable &anchors) {
  const Shapes &shapes = program.shapes;
  IntEqClasses copies(shapes.size());
  for (const Transfer &transfer : program.transfers)
    copies.join(shapes.getGroup(transfer.to), shapes.getGroup(transfer.from));
  for (auto [from, to] : program.flows)
    if (!sides.deviceGroups.contains(shapes.getGroup(from)) ||
        !sides.deviceGroups.contains(shapes.getGroup(to)))
      copies.join(shapes.getGroup(from), shapes.getGroup(to));
  auto addNumbers = [&](Shape shape, std::set<unsigned> &numbers) {
    for (Shape group : findNumbers(shapes, shape, Depth::Layout))
      numbers.insert(copies.findLeader(group));
  };
  std::set<unsigned> rewritten;
  for (const Access &access : program.accesses)
    if (access.kind == Access::Kind::Write &&
        sides.runsOnDevice[access.function] &&
        (access.isRepeated || sides.repeats[access.function]))
      addNumbers(access.shape, rewritten);
  std::map<SourcePosition, std::array<std::set<unsigned>, 2>> loadsAndStores;
  for (const HeldValue &held : values)
    if (held.rule == Rule::RunningTotal && held.kind == HeldValue::Kind::Access)
      for (Shape shape : anchors.find(held))
        addNumbers(shape, loadsAndStores[held.origin][held.isStore]);
  std::set<SourcePosition> origins;
  for (const auto &[origin, both] : loadsAndStores) {
    const auto &[loads, stores] = both;
    if (!loads.empty() && !stores.empty() &&
        none_of(stores, [&](unsigned stored) {
          return loads.contains(stored) && rewritten.contains(stored);
        }))
      origins.insert(origin);
  }
  return origins;
}

void Solver::followHeldValues() {
  AnchorTable anchors(program);
  std::set<SourcePosition> falseTotals =
      findFalseTotals(program, sides, request.held, anchors);
  for (const HeldValue &held : request.held) {
    // A loop's own total still needs its type, which a template may share with
    // the memory.
    bool isLoopsOwn =
        held.isCarriedByLoop && (held.kind == HeldValue::Kind::Variable ||
                                 held.kind == HeldValue::Kind::Operation);
    if (held.rule == Rule::RunningTotal && falseTotals.contains(held.origin) &&
        !isLoopsOwn)
      continue;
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

/// The rules see one of a library's kernels at a time, and so miss state that
/// goes round.
void Solver::followMaps() {
  for (const Map &map : program.maps) {
    if (!map.isInLoop && !sides.repeats[map.function])
      continue;
    SmallSetVector<Shape, 8> reached;
    reached.insert(shapes.getGroup(map.to));
    for (size_t next = 0; next < reached.size(); ++next)
      for (const Map &other : program.maps)
        if (shapes.getGroup(other.from) == reached[next])
          reached.insert(shapes.getGroup(other.to));
    if (reached.contains(shapes.getGroup(map.from)))
      pin(judge(map.to, Rule::RunningTotal,
                "each step computes it from its own earlier values, and so "
                "gathers their errors",
                map.position));
  }
}

} // namespace gpurw::storage
