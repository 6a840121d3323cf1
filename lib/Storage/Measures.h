//===- Measures.h - Which numbers count bytes -------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_STORAGE_MEASURES_H
#define GPU_REWRITE_LIB_STORAGE_MEASURES_H

#include "gpu-rewrite/Storage/Program.h"
#include "llvm/ADT/DenseMap.h"

namespace gpurw::storage {

/// A count as a sum of terms, or a choice among them.
struct Measure {
  /// The groups whose size is a factor of some term.
  std::set<Shape> sizes;
  /// Whether some term has no such factor, or several.
  bool isInexact = false;
  /// Whether it has been divided, and so may no longer be in bytes.
  bool isDivided = false;

  bool isZero() const { return sizes.empty() && !isInexact; }
  bool operator==(const Measure &) const = default;
};

/// Follows each `sizeof` through arithmetic, variables and calls.
class Measures {
public:
  explicit Measures(const Program &program);

  const Measure &operator[](CountId count) const { return measures[count]; }
  /// Of all that is stored in each holder.
  const llvm::DenseMap<Shape, Measure> &getStored() const { return stored; }

private:
  Measure combine(CountId id, bool findsFlags) const;
  void spread(bool findsFlags);

  const Program &program;
  std::vector<Measure> measures;
  llvm::DenseMap<Shape, Measure> stored;
  /// The quotients of two sizes, which are plain numbers.
  std::vector<bool> cancels;
};

} // namespace gpurw::storage

#endif // GPU_REWRITE_LIB_STORAGE_MEASURES_H
