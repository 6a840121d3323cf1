//===- Json.h - Writing JSON of users' text ---------------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_JSON_H
#define GPU_REWRITE_PLAN_JSON_H

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace gpurw {

/// Paths and source lines need not be UTF-8, and JSON must be.
inline std::string toUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

inline std::string formatIndented(llvm::json::Value value) {
  return llvm::formatv("{0:2}\n", value);
}

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_JSON_H
