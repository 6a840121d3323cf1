//===- Report.h - A plan, told to the user ----------------------*- C++ -*-===//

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

private:
  llvm::StringRef getLine(const SourcePosition &position);

  llvm::raw_ostream &os;
  llvm::SourceMgr sources;
  llvm::StringMap<unsigned> bufferOfFile;
};

/// Counts of operations. All copies of a site count once for each outcome.
struct Tally {
  unsigned floatsNarrowed = 0;
  unsigned floatsKept = 0;
  unsigned floatsRefused = 0;
  /// The part of `floatsKept` that only the cost model holds back.
  unsigned floatsUnprofitable = 0;
  /// The part of `floatsKept` that `--force` would narrow.
  unsigned floatsForceable = 0;
  unsigned integersNarrowed = 0;
  unsigned integersKept = 0;
  unsigned cheaperMath = 0;

  void add(const Plan &plan);
  bool changesAnything() const {
    return floatsNarrowed + integersNarrowed + cheaperMath > 0;
  }
};

/// Prints one remark for each source line and rule that kept a double, or with
/// `everything`, for each decision about an operation.
void printRemarks(const Plan &plan, bool everything,
                  DiagnosticPrinter &printer);

/// Prints what a run narrowed and kept. `forceCommand` is the user's own
/// command with `--force` added.
void printSummary(const Tally &tally, llvm::StringRef device,
                  llvm::StringRef forceCommand, llvm::raw_ostream &os);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_REPORT_H
