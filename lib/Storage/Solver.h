//===- Solver.h - Choosing the groups that are narrowed ---------*- C++ -*-===//
//
// Every group that the device stores is narrowed unless something pins it. An
// edit that cannot be made pins its groups, and the choice is made again.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_STORAGE_SOLVER_H
#define GPU_REWRITE_LIB_STORAGE_SOLVER_H

#include "Measures.h"
#include "Sides.h"
#include "Wishes.h"
#include "gpu-rewrite/Storage/Storage.h"

namespace gpurw::storage {

/// A reason that `narrow` and `--force` can overrule, unless it is about bits.
inline Keep judge(Shape shape, Rule rule, std::string reason,
                  SourcePosition position) {
  return {shape,
          Depth::Layout,
          rule,
          std::move(reason),
          std::move(position),
          /*isOnlyForIntegers=*/false,
          /*isJudgement=*/rule != Rule::BitPattern};
}

class Solver {
public:
  Solver(const Program &program, const Request &request);

  // Solver.cpp
  Result solve();

private:
  /// How the size of a type changes.
  enum class Change : uint8_t { None, Halves, Reshaped };

  // Solver.cpp
  /// Keeps the numbers that `keep` reaches, unless the user has overruled it.
  void pin(const Keep &keep);
  bool yields(Shape group, const Keep &keep) const;
  void chooseGroups();
  bool isNarrowed(Shape shape) const {
    return narrowed.contains(shapes.getGroup(shape));
  }
  bool reachesNarrowed(Shape shape, Depth depth) const;

  // Holds.cpp
  void followHeldValues();
  void followMaps();

  // Values.cpp
  void followTaints();
  llvm::DenseMap<Shape, llvm::SmallVector<Shape, 2>> findResults() const;
  void findHostUses();
  void findSpannedFields();

  // Outside.cpp
  void findEscapes();
  std::string findOutsideUse(const Export &entry) const;
  const UnreadFile *findReader(llvm::StringRef name,
                               const std::set<std::string> &headers,
                               bool isLinked) const;
  void followSkippedText();
  void findPassedOver();
  void describeInterface(Result &result) const;

  // ByteCounts.cpp
  void chooseSizes();
  Change getChange(Shape shape) const;
  Change getWanted(const CountUse &use) const;
  bool isPlaced(const CountUse &use) const;
  void checkCounts();
  void keepSizes(const Measure &measure, llvm::StringRef reason,
                 const SourcePosition &position);
  void placeCount(const CountUse &use, Wishes &wishes);
  bool editLiteral(CountId count, Wish &wish) const;

  // Spellings.cpp
  void spellTypes(Wishes &wishes);
  std::set<std::string> findRedefinedAliases() const;
  bool canRedefine(const Alias &alias) const;
  /// The name of the wide type of `shape`, or of the narrow one.
  std::string spellWide(Shape shape) const;
  std::string spellNarrow(Shape shape) const;

  // Repairs.cpp
  void addRepairs(Wishes &wishes);
  void addTransfers(Wishes &wishes);
  void addAlignments(Wishes &wishes) const;

  // Listing.cpp
  void listBuffers(Result &result) const;
  std::optional<Buffer> describe(const Declaration &declaration,
                                 Buffer::Kind kind) const;

  const Program &program;
  const Request &request;
  const Shapes &shapes;
  Sides sides;
  Measures measures;
  /// Whether no code out of sight can call this, or share its types.
  bool isWhole = false;

  /// By group, the weightiest reason to keep it.
  llvm::DenseMap<Shape, Keep> pins;
  /// The integers of any width that code out of sight can read.
  llvm::DenseMap<Shape, SourcePosition> escaped;
  llvm::DenseSet<Shape> released;
  /// For each group of the host, the device's that it is copied to or from.
  llvm::DenseMap<Shape, llvm::SmallVector<Shape, 2>> neighbours;
  /// The groups that only `sizeof` names, which can follow any buffer.
  llvm::DenseSet<Shape> freeSizes;
  /// By group, the switch that stands for `double`, so that edits hold for both
  /// its settings.
  llvm::DenseMap<Shape, llvm::StringRef> wideNames;

  llvm::DenseSet<Shape> narrowed;
  bool hasChecks = false;
  bool hasDeviceChecks = false;
};

} // namespace gpurw::storage

#endif // GPU_REWRITE_LIB_STORAGE_SOLVER_H
