//===- Prepare.h - Readies source for the rewriter --------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_PREPARE_H
#define GPU_REWRITE_LIB_DRIVER_PREPARE_H

#include "Workspace.h"
#include "gpu-rewrite/Source/Preparation.h"

namespace gpurw {

/// Annotates the host functions that the device code of `parsed` calls.
void annotateUnit(const ParsedFile &parsed, const EditScope &scope,
                  Preparation &preparation);

/// Adds the replacements that the contexts of `workspace` ask for, and warns of
/// the hooks.
llvm::Error prepareContexts(Workspace &workspace, const EditScope &scope,
                            Preparation &preparation);

/// Has all later jobs of `session` read the edits. Returns whether there are
/// any.
bool adoptPreparation(Session &session, const Workspace &workspace,
                      const Preparation &preparation);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_PREPARE_H
