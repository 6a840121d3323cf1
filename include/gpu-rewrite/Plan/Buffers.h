//===- Buffers.h - What became of stored values -----------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_BUFFERS_H
#define GPU_REWRITE_PLAN_BUFFERS_H

#include "gpu-rewrite/Plan/Rules.h"
#include "gpu-rewrite/Plan/Site.h"
#include "llvm/Support/raw_ostream.h"
#include <set>
#include <vector>
namespace gpurw {
/// A value that a numerical rule keeps, for finding the memory that holds it.
struct HeldValue {
  enum class Kind : uint8_t {
    /// A load, a store or an atomic.
    Access,
    Variable,
    Operation,
    FirstOperand,
    SecondOperand,
    ThirdOperand,
  };

  Kind kind = Kind::Access;
  /// Empty for a store in a library's kernel.
  SourcePosition position;
  Rule rule = Rule::RunningTotal;
  std::string reason;
  SourcePosition origin;
  bool isStore = false;
  /// Whether a loop carries what the rule found at `origin`, and not memory
  /// alone.
  bool isCarriedByLoop = false;

  static Kind getOperand(unsigned index) {
    return static_cast<Kind>(static_cast<unsigned>(Kind::FirstOperand) +
                             std::min(index, 2U));
  }
};

/// One declaration that `--float=storage` or `--int=storage` considered.
struct Buffer {
  enum class Kind : uint8_t { Device, Host, Field, Parameter };

  Kind kind = Kind::Device;
  std::string name;
  SourcePosition position;
  /// Of one element.
  uint64_t bytesBefore = 0;
  uint64_t bytesAfter = 0;
  Rule rule = Rule::NarrowStorage;
  std::string reason{};
  /// Where the rule found its cause.
  SourcePosition origin{};

  /// Whether it holds doubles, or held them.
  bool hasFloats = false;
  /// Whether it holds structs, whose fields have entries of their own.
  bool hasFields = false;
  /// For a wide array of the host: whether its copies to or from the device
  /// convert.
  bool isConverted = false;

  bool isNarrowed() const { return rule == Rule::NarrowStorage; }
  /// Such as "'x' is narrowed from 8 to 4 bytes an element".
  std::string describe() const;
  llvm::StringRef getKindName() const;
};

/// A way in which the project already chooses between float and double.
struct PrecisionSwitch {
  SourcePosition position;
  std::string name;
  /// How to choose float.
  std::string advice;

  std::string describe() const;

  auto operator<=>(const PrecisionSwitch &) const = default;
};

struct StorageReport {
  /// In order of position.
  std::vector<Buffer> buffers;
  std::set<PrecisionSwitch> switches;
  /// The kernels that callers out of sight must now pass narrower types.
  std::set<std::string> changedKernels;
  /// Whether integers are tested as they are stored.
  bool hasChecks = false;

  bool narrowsAnything() const;
  bool narrowsFloats() const;
};

class DiagnosticPrinter;

/// Prints the switches, and each buffer that is kept. With `everything`, the
/// narrowed ones too.
void printRemarks(const StorageReport &storage, bool everything,
                  DiagnosticPrinter &printer);
/// Prints the lines of a summary that concern buffers.
void printBufferCounts(const StorageReport &storage, llvm::raw_ostream &os);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_BUFFERS_H
