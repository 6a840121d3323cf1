//===- Disk.h - Small things that trials do with files ----------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_TUNING_DISK_H
#define GPU_REWRITE_LIB_TUNING_DISK_H

#include "llvm/Support/Error.h"

namespace gpurw {

/// Empty if it cannot be read.
std::string readOrEmpty(const std::string &path);
/// In one step.
llvm::Error writeWhole(const std::string &path, llvm::StringRef contents);
/// Makes it anew, and those above it if they are missing.
llvm::Error makeEmptyFolder(const std::string &path);
/// Follows no links.
void removeTree(const std::string &path);
/// The paths, in order.
std::vector<std::string> listFolder(const std::string &path);

std::string hashText(llvm::StringRef text);
std::string replaceAll(llvm::StringRef text, llvm::StringRef from,
                       llvm::StringRef to);
/// The last lines of a log, each on a new line and indented, for a message.
std::string quoteEnd(llvm::StringRef log);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_TUNING_DISK_H
