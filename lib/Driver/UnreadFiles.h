//===- UnreadFiles.h - The rest of the project, as words --------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_UNREADFILES_H
#define GPU_REWRITE_LIB_DRIVER_UNREADFILES_H

#include "ProjectFiles.h"
#include "gpu-rewrite/Source/Project.h"

namespace gpurw {

/// The C, C++ and CUDA files under the root, but for hidden folders, CMake's
/// own and `skipped`.
std::vector<std::string> listSourceFiles(const std::string &root,
                                         const std::string &skipped);

/// Those of `candidates` that include one of the `parsed` files, are in the
/// database or declare a device function, and were not parsed themselves.
std::vector<UnreadFile> findUnreadFiles(const ProjectFiles &files,
                                        llvm::ArrayRef<std::string> candidates,
                                        const std::set<std::string> &parsed);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_UNREADFILES_H
