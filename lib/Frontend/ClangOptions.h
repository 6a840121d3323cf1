//===- ClangOptions.h - Reading with Clang's option table -------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_CLANGOPTIONS_H
#define GPU_REWRITE_LIB_FRONTEND_CLANGOPTIONS_H

#include "clang/Options/Options.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/Error.h"

namespace gpurw {

bool isAnyOf(const llvm::opt::Arg &argument,
             llvm::ArrayRef<clang::options::ID> ids);

/// As `-x` names it. Empty for a file that is not C, C++ or CUDA.
llvm::StringRef guessLanguage(llvm::StringRef file);

/// Expands response files, for a run in `directory`. The result points into
/// `given` and `allocator`.
llvm::Expected<llvm::opt::InputArgList>
parseWords(llvm::ArrayRef<std::string> given, llvm::StringRef directory,
           llvm::BumpPtrAllocator &allocator);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_CLANGOPTIONS_H
