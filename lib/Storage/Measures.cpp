//===- Measures.cpp - Which numbers count bytes ---------------------------===//

#include "Measures.h"

using namespace llvm;

namespace gpurw::storage {

/// Whether a divisor is a size can hang on another quotient. This many may be
/// chained.
static constexpr unsigned mostRounds = 8;

static void add(const Measure &more, Measure &measure) {
  measure.sizes.insert(more.sizes.begin(), more.sizes.end());
  measure.isInexact |= more.isInexact;
  measure.isDivided |= more.isDivided;
}

/// The flags only make sense once the sizes are known.
Measure Measures::combine(CountId id, bool findsFlags) const {
  using enum Count::Kind;
  const Count &count = program.counts[id];
  const Measure &left = measures[count.left];
  const Measure &right = measures[count.right];
  Measure plain{{}, findsFlags};
  Measure result;
  switch (count.kind) {
  case Zero:
    return {};
  case Plain:
  case Literal:
    return plain;
  case Size:
    return {{program.shapes.getGroup(count.shape)}};
  case Stored:
    return stored.lookup_or(program.shapes.getHolder(count.shape), plain);
  case Quotient:
    result = left;
    result.isDivided = findsFlags && !left.sizes.empty();
    return cancels[id] ? plain : result;
  case Product:
    if (left.sizes.empty() != right.sizes.empty())
      return left.sizes.empty() ? right : left;
    result = plain;
    [[fallthrough]];
  case Sum:
  case Either:
    add(left, result);
    add(right, result);
  }
  return result;
}

void Measures::spread(bool findsFlags) {
  for (bool hasChanged = true; hasChanged;) {
    hasChanged = false;
    for (CountId id = 0; id < measures.size(); ++id) {
      Measure next = combine(id, findsFlags);
      add(measures[id], next);
      hasChanged |= std::exchange(measures[id], next) != next;
    }
    for (auto [shape, count] : program.storedCounts)
      add(measures[count], stored[program.shapes.getHolder(shape)]);
  }
}

Measures::Measures(const Program &program)
    : program(program), cancels(program.counts.size()) {
  for (unsigned round = 1;; ++round) {
    measures.assign(program.counts.size(), {});
    stored.clear();
    spread(/*findsFlags=*/false);
    std::vector<bool> found;
    for (const Count &count : program.counts)
      found.push_back(count.kind == Count::Kind::Quotient &&
                      !measures[count.right].sizes.empty());
    if (found == cancels || round == mostRounds)
      break;
    cancels = std::move(found);
  }
  spread(/*findsFlags=*/true);
}

} // namespace gpurw::storage
