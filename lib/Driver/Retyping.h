//===- Retyping.h - The source with its buffers narrowed --------*- C++ -*-===//
//
// Storage is narrowed first and in text. The rest of a run takes that text for
// the user's own.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_DRIVER_RETYPING_H
#define GPU_REWRITE_LIB_DRIVER_RETYPING_H

#include "Patch.h"
#include "gpu-rewrite/Frontend/Parse.h"
#include "gpu-rewrite/Plan/Buffers.h"

namespace gpurw {

/// One file that the build compiles.
struct RetypedSource {
  /// Whether it reads an edited file, or names a function whose types have
  /// changed.
  bool isAffected = false;
  /// The headers that its edits need.
  std::vector<std::string> helpers;
  /// For each of its commands, the `-D` and `-U` flags that matter.
  std::set<std::vector<std::string>> macros;
};

struct Retyping {
  /// Null if `file` was not read.
  const RetypedSource *find(llvm::StringRef file) const;
  /// Has `job` read the edited text.
  void applyTo(ParseJob &job) const;
  /// Takes the positions of `plan` from the edited text back to the user's.
  void restorePositions(Plan &plan) const;
  /// These edits, then the `later` ones to their result, and the helpers that
  /// they call.
  llvm::Expected<ProjectPatch> combine(const ProjectPatch &later,
                                       const Installation &installation) const;
  /// Gives the changed symbols new names, so that code with the old layout
  /// cannot link.
  void renameSymbols(llvm::Module &host) const;
  /// Those of `flags` that define a macro which the project's files name.
  std::vector<std::string> findMacros(llvm::ArrayRef<std::string> flags) const;

  /// Its sources are all the files that were read. Its edits add no line.
  ProjectPatch patch{{}, {}};
  StorageReport report;
  /// By real path.
  std::map<std::string, RetypedSource> sources;
  std::set<std::string> symbols;
  /// Differs between plans that disagree. Empty if one run compiles the whole
  /// program.
  std::string symbolSuffix;
};

// RetypingSearch.cpp

/// Reads the whole program and sets `session.retyping`, if the policy covers
/// storage.
llvm::Error retype(Session &session, const ProjectFiles &files);
/// The same for the files of `compile` and `run`.
llvm::Error retypeInputs(Session &session);

// PlanFile.cpp

llvm::Error savePlan(Session &session, const ProjectFiles &files);
/// Fails if a file has changed since the plan was made.
llvm::Expected<std::shared_ptr<const Retyping>>
loadPlan(const std::string &path);
llvm::Error refuseAsStale(const std::string &path, const llvm::Twine &cause);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_RETYPING_H
