//===- ByteCounts.cpp - Lengths and offsets follow their memory -----------===//
//
// A count is edited where it comes from if every use agrees, and is otherwise
// scaled where it is used.
//
//===----------------------------------------------------------------------===//

#include "Solver.h"

using namespace llvm;

namespace gpurw::storage {

bool Solver::isPlaced(const CountUse &use) const {
  using enum CountUse::Kind;
  return is_contained({Length, Offset, FileLength}, use.kind);
}

Solver::Change Solver::getChange(Shape shape) const {
  if (shapes.getForm(shape) == Form::Record)
    return reachesNarrowed(shape, Depth::Layout) ? Change::Reshaped
                                                 : Change::None;
  return isNarrowed(shape) ? Change::Halves : Change::None;
}

/// The helpers that convert count in wide bytes, as the code did.
Solver::Change Solver::getWanted(const CountUse &use) const {
  bool converts =
      use.otherMemory && isNarrowed(use.memory) != isNarrowed(use.otherMemory);
  return converts || use.kind == CountUse::Kind::FileLength
             ? Change::None
             : getChange(use.memory);
}

/// Whether `use` means the same if the sizes in its operands halve.
static bool isIndifferent(const CountUse &use, const Measure &left,
                          const Measure &right) {
  using enum CountUse::Kind;
  if (use.kind == Shown || (use.kind == Ratio && right.sizes.empty()))
    return true;
  if (use.kind == Compared && (left.sizes.empty() || right.sizes.empty()))
    return !left.isDivided && !right.isDivided;
  return (use.kind == Ratio || use.kind == Compared) &&
         left.sizes.size() == 1 && left.sizes == right.sizes &&
         !left.isInexact && !right.isInexact;
}

/// A `sizeof(double)` becomes `sizeof(float)` if all that it leads to wants
/// that.
void Solver::chooseSizes() {
  DenseSet<Shape> halved;
  for (const CountUse &use : program.countUses)
    for (Shape size : measures[use.count].sizes)
      if (isPlaced(use) && getWanted(use) == Change::Halves &&
          freeSizes.contains(size) && !pins.contains(size))
        halved.insert(size);
  auto drop = [&](const Measure &measure) {
    for (Shape size : measure.sizes)
      halved.erase(size);
  };
  for (const auto &[holder, measure] : measures.getStored())
    if (escaped.contains(shapes.getGroup(holder)))
      drop(measure);
  for (size_t before = SIZE_MAX;
       std::exchange(before, halved.size()) != halved.size();) {
    for (const CountUse &use : program.countUses) {
      const Measure &measure = measures[use.count];
      bool agrees = isPlaced(use)
                        ? getWanted(use) == Change::Halves &&
                              !measure.isInexact &&
                              all_of(measure.sizes,
                                     [&](Shape size) {
                                       return halved.contains(size) ||
                                              narrowed.contains(size);
                                     })
                        : use.kind != CountUse::Kind::Shown &&
                              isIndifferent(use, measure, measures[use.other]);
      if (agrees)
        continue;
      drop(measure);
      drop(measures[use.other]);
    }
  }
  narrowed.insert_range(halved);
}

void Solver::keepSizes(const Measure &measure, StringRef reason,
                       const SourcePosition &position) {
  for (Shape size : measure.sizes)
    if (getChange(size) != Change::None)
      pin({size, Depth::Layout, Rule::ByteCount, reason.str(), position});
}

/// A size that changes with its type must not change anything but lengths.
void Solver::checkCounts() {
  for (const auto &[holder, measure] : measures.getStored())
    if (auto found = escaped.find(shapes.getGroup(holder));
        found != escaped.end())
      keepSizes(measure, "code out of sight can read its size", found->second);
  for (const CountUse &use : program.countUses)
    if (!isPlaced(use) &&
        !isIndifferent(use, measures[use.count], measures[use.other]))
      for (CountId count : {use.count, use.other})
        keepSizes(measures[count],
                  "its size is used for more than a length of memory",
                  use.position);
}

/// The 8 in `n * 8`, where that product is a length of 8-byte numbers.
bool Solver::editLiteral(CountId count, Wish &wish) const {
  SmallVector<const Count *> eights;
  for (SmallVector<CountId> work{count}; !work.empty();) {
    const Count &factor = program.counts[work.pop_back_val()];
    if (factor.kind == Count::Kind::Product)
      append_values(work, factor.left, factor.right);
    else if (factor.kind == Count::Kind::Literal && factor.value == 8)
      eights.push_back(&factor);
  }
  if (eights.size() != 1 || !eights.front()->text ||
      eights.front()->text.isRepeated || !wish.text.macro.empty())
    return false;
  wish.text = eights.front()->text;
  wish.nesting = Nesting::Name;
  wish.replacement = "sizeof(" + spellNarrow(wish.shapes.front()) + ")";
  return true;
}

void Solver::placeCount(const CountUse &use, Wishes &wishes) {
  const Measure &measure = measures[use.count];
  Change wanted = getWanted(use);
  auto allAre = [&](Change change) {
    return all_of(measure.sizes,
                  [&](Shape size) { return getChange(size) == change; });
  };
  bool isSame = allAre(Change::None);
  bool halves = !isSame && !measure.isInexact && allAre(Change::Halves);
  bool followsRecord = !measure.isInexact &&
                       measure.sizes == std::set{shapes.getGroup(use.memory)};
  Wish wish{use.text, Nesting::Count, {use.memory}, use.position};
  wish.isHarmless = true;
  bool isOffset = use.kind == CountUse::Kind::Offset;
  if (measure.isZero() || (wanted == Change::None && isSame) ||
      (wanted == Change::Halves && halves) ||
      (wanted == Change::Reshaped && followsRecord)) {
    wishes.add(std::move(wish));
    return;
  }
  if (!isSame && !halves) {
    keepSizes(measure, "a number of bytes mixes its size with others",
              use.position);
    return;
  }
  Wish literal = wish;
  if (wanted == Change::Halves && measure.sizes.empty() &&
      editLiteral(use.count, literal)) {
    wishes.add(literal);
    // Another use of this text may want the count to stay.
    wish.isEditedWithin = true;
    wishes.add(std::move(wish));
    return;
  }
  if (wanted == Change::Reshaped ||
      (isOffset && wanted == Change::Halves && measure.isInexact)) {
    pin({use.memory, Depth::Layout, Rule::ByteCount,
         "a number of its bytes does not come from its size", use.position});
    return;
  }
  Shape unit =
      measure.sizes.empty() || !isWide(shapes.getForm(*measure.sizes.begin()))
          ? use.memory
          : *measure.sizes.begin();
  std::string sizes[] = {"sizeof(" + spellWide(unit) + ")",
                         "sizeof(" + spellNarrow(unit) + ")"};
  if (halves)
    wish.shapes.assign(measure.sizes.begin(), measure.sizes.end());
  wish.before = use.text.isCompound ? "(" : "";
  wish.after = use.text.isCompound ? ")" : "";
  // An offset may be negative, and `sizeof` would make it unsigned.
  if (isOffset)
    wish.after += halves ? " * 2" : " / 2";
  else
    wish.after += " / " + sizes[halves] + " * " + sizes[!halves];
  wishes.add(std::move(wish));
}

} // namespace gpurw::storage
