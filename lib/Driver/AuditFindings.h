//===- AuditFindings.h - What an audit finds in one file --------*- C++ -*-===//

#ifndef GPU_REWRITE_DRIVER_AUDITFINDINGS_H
#define GPU_REWRITE_DRIVER_AUDITFINDINGS_H

#include "Session.h"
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
};

llvm::Expected<AuditedFile> auditFile(Session &session,
                                      const std::string &file);

/// The fixes of the accidents in `parsed` that kernels reach. One that a rule
/// of `plan` keeps in double has an obstacle.
std::vector<std::pair<const DoubleExpression *, Fix>>
findSafeFixes(ParsedFile &parsed, llvm::ArrayRef<DoubleExpression> expressions,
              const Plan &plan);

} // namespace gpurw

#endif // GPU_REWRITE_DRIVER_AUDITFINDINGS_H
