//===- Project.h - One patch for all uses of the text -----------*- C++ -*-===//
//
// The caller goes round until nothing has to be reconsidered: it plans under
// the constraints, lets the plans agree, and drafts the edits of each file.
// Every further round gives up some edit for good, so there is a last one.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_SOURCE_PROJECT_H
#define GPU_REWRITE_SOURCE_PROJECT_H

#include "gpu-rewrite/Plan/Facts.h"
#include "gpu-rewrite/Source/Changes.h"
#include "gpu-rewrite/Source/Drafts.h"

#include <memory>

namespace gpurw {

/// The numbers of a survey, and of a function in it.
struct FunctionId {
  unsigned unit = 0;
  unsigned index = 0;

  auto operator<=>(const FunctionId &) const = default;
};

/// What the compiled code shows of the functions.
struct Reach {
  /// For each plan, its kernels by symbol.
  std::vector<std::map<std::string, FunctionId>> kernels;
  /// The kernels included.
  std::set<FunctionId> reached;
  /// Reached, and still called after inlining.
  std::set<FunctionId> outOfLine;
  /// What the kernels that were not chosen reach, and what is excluded by name.
  std::set<FunctionId> reachedByOthers;
  std::set<FunctionId> excluded;
};

/// A file of the project that was not parsed. It may use whatever it names.
struct UnreadFile {
  std::string path;
  bool isCuda = false;
  /// It is known to be built with the others, so it may declare their
  /// functions.
  bool isLinked = false;
  /// The parsed files that it includes, directly or not.
  std::set<std::string> includes;
  std::set<std::string> words;
  /// The device functions that it declares, and that no unread file defines.
  std::set<std::string> imports{};
};

class ProjectRewriter {
public:
  ProjectRewriter(llvm::ArrayRef<Survey> surveys, Reach reach,
                  std::vector<UnreadFile> unread);
  ~ProjectRewriter();

  /// What a plan has to respect whose code comes from `units`.
  TextConstraints getConstraints(const std::set<unsigned> &units) const;

  /// These return true if the constraints have changed.
  bool reconsider(llvm::ArrayRef<Plan> plans);
  bool reconsider(llvm::ArrayRef<Draft> drafts);

  /// Also makes `plans` say what will not be edited, and why.
  Changes agree(llvm::MutableArrayRef<Plan> plans) const;

  /// `sources` has the text of each surveyed file.
  FileEdits merge(llvm::ArrayRef<Draft> drafts,
                  const std::map<std::string, std::string> &sources) const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_PROJECT_H
