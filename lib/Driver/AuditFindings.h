//===- AuditFindings.h - What an audit finds in one file --------*- C++ -*-===//

#ifndef GPU_REWRITE_DRIVER_AUDITFINDINGS_H
#define GPU_REWRITE_DRIVER_AUDITFINDINGS_H

#include "Workspace.h"
#include "gpu-rewrite/Source/Promotions.h"

namespace gpurw {

/// The 64-bit work of one kind on one line.
struct Finding {
  /// Under `Rule::Promotion` for an accident.
  Decision decision;
  std::string function;
  /// For each accident on the line, with its place.
  std::vector<std::pair<SourcePosition, Fix>> fixes;
};

struct AuditedFile {
  /// In the order of the text.
  std::vector<Finding> findings;
  std::vector<Instantiation> instantiations;
  /// The names of the macros that it may use, among other words.
  std::set<std::string> macroUses;
};

// AuditFindings.cpp

/// One for each unit of `workspace`, which this reads.
llvm::Expected<std::vector<AuditedFile>> auditProject(Session &session,
                                                      Workspace &workspace);

// AuditFixes.cpp

/// Gives an obstacle to each fix that would change what another file computes,
/// or that is in a file which may not be edited.
void withdrawFixes(llvm::MutableArrayRef<AuditedFile> audited,
                   const Workspace &workspace, const ProjectFiles &files);

} // namespace gpurw

#endif // GPU_REWRITE_DRIVER_AUDITFINDINGS_H
