//===- Storage.h - Narrowing what is stored ---------------------*- C++ -*-===//
//
// Layout is Clang's business, and `sizeof` is folded before any IR exists. So
// buffers, fields and signatures are narrowed in source. The edits change what
// is stored and nothing else: a load is cast back wherever the arithmetic
// around it would differ, and the usual plan then decides about that
// arithmetic.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_STORAGE_STORAGE_H
#define GPU_REWRITE_STORAGE_STORAGE_H

#include "gpu-rewrite/Plan/Facts.h"
#include "gpu-rewrite/Plan/Policy.h"
#include "gpu-rewrite/Source/Drafts.h"
#include "gpu-rewrite/Source/Project.h"
#include "gpu-rewrite/Source/Rewriter.h"
#include "gpu-rewrite/Storage/Program.h"
namespace gpurw::storage {
struct SurveyRequest {
  const SourceFacts &facts;
  /// The values of `--kernel` and `--exclude`.
  llvm::ArrayRef<std::string> kernels;
  llvm::ArrayRef<std::string> exclusions;
  /// Whether the kernels of this file are wanted.
  bool isChosen = true;
};

/// Adds what one parse shows to `program`.
void survey(const SourceUnit &unit, const SurveyRequest &request,
            Program &program);

struct Request {
  Policy policy;
  std::vector<HeldValue> held;
  std::vector<UnreadFile> unread;
  /// Those of them that were parsed, but took one of the project's headers for
  /// the system's.
  std::set<std::string> blind;
  /// Whether the edits will outlast this build, and so meet other flags.
  bool isPermanent = false;
  /// Whether objects or libraries are linked in, whose source is not seen.
  bool hasOtherObjects = false;
  /// What the checks of earlier results have found.
  std::vector<Keep> setbacks;
};

struct Result {
  /// They add no line. Helpers that they call are not among them.
  FileEdits edits;
  StorageReport report;
  /// The symbols whose meaning has changed, each with its name in the source.
  std::map<std::string, std::string> symbols;
  /// For each of the report's buffers that holds records: their `place`.
  std::map<size_t, std::string> recordOfBuffer;
};

/// Makes the ties that need all surveys. Call it once, after them.
void complete(Program &program);
Result plan(const Program &program, const Request &request);

/// The lines on which `edited` takes memory of one type for another, and
/// `original` does not.
std::vector<SourcePosition> findNewPuns(const Program &original,
                                        const Program &edited);
/// Keeps all that `lines` name. Without lines, keeps everything.
std::vector<Keep> blame(const Program &program,
                        llvm::ArrayRef<SourcePosition> lines,
                        llvm::StringRef reason);
/// Gives the buffers of `result` that hold records their sizes in the `edited`
/// program.
void measureRecords(const Program &edited, Result &result);

/// The headers of the helpers that `edits` call, each after those that it
/// needs.
std::vector<std::string> findHelpers(llvm::ArrayRef<Edit> edits);
/// Puts the text of some of those headers into `source`, but for what it has
/// already.
Edit insertHelpers(llvm::StringRef source,
                   llvm::ArrayRef<std::string> headerTexts);

} // namespace gpurw::storage

#endif // GPU_REWRITE_STORAGE_STORAGE_H
