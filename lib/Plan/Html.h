//===- Html.h - The parts of the HTML report --------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_PLAN_HTML_H
#define GPU_REWRITE_LIB_PLAN_HTML_H

#include "gpu-rewrite/Plan/Evidence.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace gpurw {

std::string escapeHtml(llvm::StringRef text);

/// `link` gives the markup that leads to a line of the source.
void writeEvidence(const Evidence &evidence,
                   llvm::function_ref<std::string(const SourcePosition &)> link,
                   llvm::raw_ostream &os);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_PLAN_HTML_H
