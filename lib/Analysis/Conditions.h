//===- Conditions.h - What branches establish about a value -----*- C++ -*-===//
//
// A long kernel tests one value in thousands of places, so a query must not
// look at them all. Sorted as the dominator tree is walked, they form a forest.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_CONDITIONS_H
#define GPU_REWRITE_LIB_ANALYSIS_CONDITIONS_H

#include "gpu-rewrite/Analysis/Program.h"

namespace gpurw {

template <typename Subject, typename Fact> class Conditions {
public:
  /// Leaving out the facts beyond the nearest ones only loosens a range.
  static constexpr size_t mostFacts = 32;

  explicit Conditions(const Program &program) : program(program) {}

  /// `fact` holds in all that `block` dominates.
  void add(Subject subject, mlir::Block *block, Fact fact) {
    List &list = lists[subject];
    list.push_back({program.getDominated(block), list.size(), fact});
  }

  /// Comes after all `add`s.
  void link() {
    for (List &list : llvm::make_second_range(lists)) {
      llvm::sort(list, [](const Entry &a, const Entry &b) {
        return std::tie(a.blocks.first, a.order) <
               std::tie(b.blocks.first, b.order);
      });
      for (size_t index = 1; index < list.size(); ++index)
        list[index].outer =
            findAround(&list[index - 1], list[index].blocks.first);
    }
  }

  /// What holds for `subject` in `block`, outermost first.
  llvm::SmallVector<const Fact *> find(Subject subject,
                                       mlir::Block *block) const {
    llvm::SmallVector<const Fact *> facts;
    auto known = lists.find(subject);
    if (known == lists.end())
      return facts;
    unsigned place = program.getDominated(block).first;
    const Entry *after =
        llvm::partition_point(known->second, [&](const Entry &entry) {
          return entry.blocks.first <= place;
        });
    for (const Entry *entry = after == known->second.begin()
                                  ? nullptr
                                  : findAround(after - 1, place);
         entry && facts.size() < mostFacts; entry = entry->outer)
      facts.push_back(&entry->fact);
    std::ranges::reverse(facts);
    return facts;
  }

private:
  struct Entry {
    Program::BlockNumbers blocks;
    size_t order;
    Fact fact;
    const Entry *outer = nullptr;
  };
  using List = llvm::SmallVector<Entry, 2>;

  static const Entry *findAround(const Entry *entry, unsigned place) {
    while (entry && entry->blocks.last < place)
      entry = entry->outer;
    return entry;
  }

  const Program &program;
  llvm::DenseMap<Subject, List> lists;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_ANALYSIS_CONDITIONS_H
