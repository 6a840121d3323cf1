//===- Merge.h - From drafts to the edits of each file ----------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_MERGE_H
#define GPU_REWRITE_LIB_SOURCE_MERGE_H

#include "HiddenText.h"

namespace gpurw {

/// A macro or a constant is edited where it is defined if all its uses ask for
/// the same. Otherwise its uses are.
FileEdits mergeDrafts(llvm::ArrayRef<Draft> drafts,
                      llvm::ArrayRef<Survey> surveys, const HiddenText &hidden,
                      const std::map<std::string, std::string> &sources);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_MERGE_H
