//===- ProjectFiles.h - The files that a run reads and may edit -*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_PROJECTFILES_H
#define GPU_REWRITE_LIB_DRIVER_PROJECTFILES_H

#include "Session.h"
#include "gpu-rewrite/Frontend/CompileCommands.h"
#include "gpu-rewrite/Source/Scope.h"

#include "llvm/Support/GlobPattern.h"

namespace gpurw {

class ProjectFiles {
public:
  /// From the command line, and from the compilation database if it names one.
  /// Settles the policy for them.
  static llvm::Expected<std::unique_ptr<ProjectFiles>> find(Options &options);

  /// The patterns of `--exclude` that name the file at `path`.
  std::vector<std::string> findExclusions(llvm::StringRef path) const;

  /// Where a patch or a mirror has the file at `path`. Empty if it lies
  /// outside.
  std::string getPathFromRoot(llvm::StringRef path) const;

  /// The files whose kernels are wanted, and the rest of the database.
  std::vector<CompileCommand> chosen;
  std::vector<CompileCommand> others;
  /// With symbolic links resolved.
  std::string root;
  EditScope scope;
  DeviceCosts costs;

private:
  llvm::Error addDatabase(const Options &options);
  llvm::Error findRoot(const Options &options);
  std::string findOwner(llvm::StringRef path) const;

  std::vector<std::pair<std::string, llvm::GlobPattern>> exclusions;
  /// The files on the command line that are links to somewhere outside the
  /// root, by their targets.
  std::map<std::string, std::string> links;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_PROJECTFILES_H
