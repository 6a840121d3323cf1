//===- Baseline.h - The promotions that a project accepts -------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_BASELINE_H
#define GPU_REWRITE_PLAN_BASELINE_H

#include "llvm/Support/Error.h"

#include <set>
#include <string>

namespace gpurw {

/// A finding goes by its text and not by its line, so that it may move.
struct Fingerprint {
  /// From the folder of the baseline.
  std::string file;
  std::string function;
  std::string cause;
  /// The source line without white space or a trailing comment.
  std::string code;

  auto operator<=>(const Fingerprint &) const = default;
};

class Baseline {
public:
  static constexpr unsigned version = 1;

  static llvm::Expected<Baseline> parse(const std::string &path,
                                        llvm::StringRef text);
  static Fingerprint identify(llvm::StringRef baselinePath,
                              llvm::StringRef file, llvm::StringRef function,
                              llvm::StringRef cause, llvm::StringRef line);
  static std::string getCode(llvm::StringRef line);
  std::string format() const;

  /// Equal lines of one function are told apart only by their number.
  std::multiset<Fingerprint> findings;
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_BASELINE_H
