//===- NvccArguments.h - The parts of nvcc's command line -------*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_NVCCARGUMENTS_H
#define GPU_REWRITE_FRONTEND_NVCCARGUMENTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace gpurw {

struct NvccArgument {
  /// The option's short name without its dash. Empty for an input, and for a
  /// word that nvcc would pass to the host compiler.
  llvm::StringRef name;
  std::string value;
  /// As it was written.
  std::vector<std::string> words;

  bool isInput() const {
    return name.empty() && !words.front().starts_with('-');
  }
};

/// Splits the words after `nvcc`, for a run in `directory`. Options files are
/// replaced by what they hold.
llvm::Expected<std::vector<NvccArgument>>
splitNvccCommand(llvm::ArrayRef<std::string> words, llvm::StringRef directory);

/// The items of an option's value. A comma separates unless it is escaped or
/// within double quotes.
std::vector<std::string> splitNvccList(llvm::StringRef list, bool keepsQuotes);

/// Splits `text` as a shell would, and expands nothing. A redirection ends it.
std::vector<std::string> splitShellWords(llvm::StringRef text);

/// `path` as seen from `directory`, without dots.
std::string resolvePath(llvm::StringRef path, llvm::StringRef directory);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_NVCCARGUMENTS_H
