//===- SourceLimits.h - Refuses source that is too large --------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_SOURCELIMITS_H
#define GPU_REWRITE_SOURCE_SOURCELIMITS_H

#include "clang/Lex/Preprocessor.h"

namespace gpurw {

/// Ends the parse with an error at the token that passes a limit on length or
/// nesting. A preprocessor has one watcher of tokens, so this calls `watcher`.
void limitSource(clang::Preprocessor &preprocessor,
                 std::function<void(const clang::Token &)> watcher = nullptr);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_SOURCELIMITS_H
