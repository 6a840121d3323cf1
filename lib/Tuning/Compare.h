//===- Compare.h - Sets a run's outputs against the original's --*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TUNING_COMPARE_H
#define GPU_REWRITE_LIB_TUNING_COMPARE_H

#include "gpu-rewrite/Plan/Evidence.h"
#include "gpu-rewrite/Tuning/Settings.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>

namespace gpurw {

/// One output of three runs.
template <class T> struct Three {
  T original;
  /// The original's second run.
  T again;
  T rewritten;
};

struct Sample {
  Three<long double> values;
  /// A difference up to this is the rounding of printed digits.
  long double unit = 0;
};

/// Numbers that are judged by one norm.
struct Series {
  size_t size = 0;
  bool isIntegral = false;
  /// Nothing for a place that no run has written.
  llvm::function_ref<std::optional<Sample>(size_t)> get;
  /// Such as "[7]".
  llvm::function_ref<std::string(size_t)> describe;
  /// Threads may take their places in a buffer in any order.
  enum class Kind : uint8_t { File, Buffer, SortedBuffer } kind = Kind::File;
};

/// Adds `series` to `deviation`, which keeps the worst error of any.
void addSeries(const Series &series, const Limits &limits,
               Deviation &deviation);

// CompareText.cpp

void compareText(const Three<std::string> &texts, const Limits &limits,
                 Deviation &deviation);

// CompareBuffers.cpp

/// Takes a text for one, and anything else for bytes that have to be equal.
void compareFile(const Three<std::string> &contents, unsigned numberBytes,
                 const Limits &limits, Deviation &deviation);

struct Run;

/// One for each output of each kernel.
std::vector<Deviation> compareBuffers(const Three<const Run *> &runs,
                                      const Limits &limits);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TUNING_COMPARE_H
