//===- Replacements.h - Edits for Clang's tools -----------------*- C++ -*-===//

#ifndef GPU_REWRITE_SOURCE_REPLACEMENTS_H
#define GPU_REWRITE_SOURCE_REPLACEMENTS_H

#include "gpu-rewrite/Source/Drafts.h"

#include "llvm/Support/Error.h"

namespace gpurw {

/// The YAML that clang-apply-replacements reads. `sources` has the text of each
/// edited file.
llvm::Expected<std::string>
formatReplacements(const std::string &mainFile,
                   const std::map<std::string, std::string> &sources,
                   const FileEdits &edits);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_REPLACEMENTS_H
