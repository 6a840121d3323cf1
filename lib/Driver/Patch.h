//===- Patch.h - The edited files, in each form of output -------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_PATCH_H
#define GPU_REWRITE_LIB_DRIVER_PATCH_H

#include "Workspace.h"
#include "gpu-rewrite/Source/Drafts.h"

namespace gpurw {

struct ProjectPatch {
  ProjectPatch(std::map<std::string, std::string> sources, FileEdits edits);

  std::string formatDiff(const ProjectFiles &files) const;

  /// Adds a file at `path` for clang-apply-replacements.
  llvm::Error addFixes(const ProjectFiles &files, const std::string &path,
                       std::vector<OutputFile> &outputs) const;

  /// Fails if a file is no longer what was read.
  llvm::Error addInPlace(std::vector<OutputFile> &outputs) const;

  /// Adds `paths`, edited or not, under `folder`, and creates the folders for
  /// them.
  llvm::Error addMirror(const ProjectFiles &files, const std::string &folder,
                        const std::set<std::string> &paths,
                        std::vector<OutputFile> &outputs) const;

  /// All by their real paths.
  std::map<std::string, std::string> sources;
  FileEdits edits;
  std::map<std::string, std::string> edited;
};

/// Lowers the edited source again. Fails if it does not compile, or if it has
/// 64-bit work on a line where `plans` narrowed all of it.
llvm::Error verify(Session &session, const ProjectFiles &files,
                   const Workspace &original, const ProjectPatch &patch,
                   llvm::ArrayRef<Plan> plans);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_PATCH_H
