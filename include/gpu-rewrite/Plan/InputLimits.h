//===- InputLimits.h - How large and deep input may be ----------*- C++ -*-===//
//
// docs/limits.md lists these.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_PLAN_INPUTLIMITS_H
#define GPU_REWRITE_PLAN_INPUTLIMITS_H

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

namespace gpurw {

/// Of a config file, or a file of nvcc's options.
inline constexpr size_t mostSettingsBytes = size_t(4) << 20;
/// Of lists and maps in YAML and JSON.
inline constexpr unsigned deepestData = 100;
inline constexpr unsigned mostOptionsFiles = 1000;

/// Stops at `mostSettingsBytes`, as `path` may be a stream without an end.
llvm::Expected<std::string> readSettingsFile(const std::string &path);

/// LLVM's parser has no limit of its own on nesting.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef text);

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_INPUTLIMITS_H
