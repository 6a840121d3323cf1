//===- SourceKernels.h - Kernels for commands on text -----------*- C++ -*-===//

#ifndef GPU_REWRITE_DRIVER_SOURCEKERNELS_H
#define GPU_REWRITE_DRIVER_SOURCEKERNELS_H

#include "Session.h"

namespace gpurw {

/// The kernels of a parsed file in a module of their own, ready to be planned.
struct SourceKernels {
  std::unique_ptr<llvm::Module> module;
  /// Empty if the file has no kernel, or if nothing is to be rewritten.
  std::vector<std::string> names;
  PlanRequest request;
};

/// Takes the module of `parsed`, and notes in its source what the kernels
/// reach.
llvm::Expected<SourceKernels> takeKernels(Session &session, const ParseJob &job,
                                          ParsedFile &parsed);

/// Compiles `file` for every architecture, with `texts` in place of the files
/// that they name.
llvm::Error checkEdited(Session &session, const std::string &file,
                        const std::map<std::string, std::string> &texts);

} // namespace gpurw

#endif // GPU_REWRITE_DRIVER_SOURCEKERNELS_H
