//===- Report.h - What the terminal shows of a plan -------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_REPORT_H
#define GPU_REWRITE_PLAN_REPORT_H

#include "gpu-rewrite/Plan/Plan.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SourceMgr.h"

namespace gpurw {

/// Writes diagnostics in Clang's form, with the source line and a caret.
class DiagnosticPrinter {
public:
  explicit DiagnosticPrinter(llvm::raw_ostream &os) : os(os) {}

  void print(const SourcePosition &position, llvm::SourceMgr::DiagKind kind,
             const llvm::Twine &message);
  /// Prints nothing, and returns false, if the plan for another device or file
  /// had the same remark.
  bool remarkOnce(const SourcePosition &position, const std::string &message);
  /// Prints a note without its source line.
  void note(const SourcePosition &position, const llvm::Twine &message);
  /// Prints a note for each call on the way to `decision`, innermost first.
  void noteCallPath(const Decision &decision);

  /// Empty if the file cannot be read.
  llvm::StringRef getLine(const SourcePosition &position);

private:
  llvm::raw_ostream &os;
  llvm::SourceMgr sources;
  llvm::StringMap<unsigned> bufferOfFile;
  std::set<std::pair<SourcePosition, std::string>> remarks;
};

/// Counts of operations. All copies of a site count once for each outcome.
struct Tally {
  unsigned floatsNarrowed = 0;
  unsigned floatsKept = 0;
  unsigned floatsRefused = 0;
  /// The part of `floatsKept` that only the cost model holds back.
  unsigned floatsUnprofitable = 0;
  /// The part of `floatsKept` that `--float=promotions` leaves alone.
  unsigned floatsDeliberate = 0;
  /// The part of `floatsKept` that `--force` would narrow.
  unsigned floatsForceable = 0;
  unsigned integersNarrowed = 0;
  /// The part of `integersNarrowed` that is under a guard.
  unsigned integersGuarded = 0;
  unsigned integersKept = 0;
  unsigned cheaperMath = 0;
  /// The names of the kernels that wait for memory.
  std::set<std::string> memoryBound;

  void add(const Plan &plan);
  bool changesAnything() const {
    return floatsNarrowed + integersNarrowed + cheaperMath > 0;
  }
};

/// Prints one remark for each source line and rule that kept a double, the
/// hazards that block most first, and then the advice. With `everything`,
/// prints one for each decision about an operation, and the guards.
void printRemarks(const Plan &plan, bool everything,
                  DiagnosticPrinter &printer);

/// The first few of `names`, and how many more there are.
std::string listSome(const std::set<std::string> &names);

/// Prints what a run narrowed and kept, under the name of `file` if there is
/// one. `spellCommand` gives the user's own command with an option added, or
/// for "check" the command that would check it. `storage` is null unless the
/// policy covers it.
void printSummary(const Tally &tally, const StorageReport *storage,
                  llvm::StringRef file, llvm::StringRef device,
                  llvm::function_ref<std::string(llvm::StringRef)> spellCommand,
                  llvm::raw_ostream &os);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_REPORT_H
