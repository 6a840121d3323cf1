//===- Steering.h - From comments and config to facts -----------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_STEERING_H
#define GPU_REWRITE_SOURCE_STEERING_H

#include "gpu-rewrite/Plan/Config.h"
#include "gpu-rewrite/Source/Sites.h"

#include "llvm/Support/Error.h"

namespace gpurw {

struct SteeringComment {
  /// On the line that the comment points at.
  clang::SourceLocation target;
  clang::SourceLocation written;
  /// Without either, this promises `range` for `variable`.
  std::optional<Action> action;
  std::string context;
  std::string variable;
  RangePromise range;
};

/// Reads a comment, which may steer nothing or have several ranges. The error
/// is a message for the user.
llvm::Expected<std::vector<SteeringComment>>
parseSteering(llvm::StringRef text);

/// Finds the code that `comments` and `config` speak of, adds a site for each
/// range, and fills in `facts`. A filter holds the user's own names for
/// kernels.
void resolveSteering(clang::ASTContext &context,
                     llvm::ArrayRef<SteeringComment> comments, Config *config,
                     SiteTable &sites, SourceFacts &facts);

/// Whether a user who writes `name`, with or without scopes, means `function`.
bool hasName(const clang::FunctionDecl *function, llvm::StringRef name);

/// Has the functions called `names` compiled even if nothing calls them.
void markAsUsed(clang::ASTContext &context, llvm::ArrayRef<std::string> names);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_STEERING_H
