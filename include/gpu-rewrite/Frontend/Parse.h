//===- Parse.h - From a source file to LLVM IR ------------------*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_PARSE_H
#define GPU_REWRITE_FRONTEND_PARSE_H

#include "gpu-rewrite/Frontend/Toolchain.h"
#include "gpu-rewrite/Plan/Config.h"
#include "gpu-rewrite/Plan/Policy.h"
#include "gpu-rewrite/Source/Rewriter.h"
#include "llvm/IR/Module.h"

namespace gpurw {

/// Gives Clang's spelling to those of nvcc's flags that change numbers.
std::vector<std::string> translateFlags(llvm::ArrayRef<std::string> flags);

struct ParseJob {
  const Installation &installation;
  std::string file;
  /// The user's compiler flags.
  llvm::ArrayRef<std::string> flags;
  Policy policy;
  /// Set for CUDA, whose device side is then compiled for `arch`.
  const CudaToolkit *toolkit = nullptr;
  std::string arch;
  /// These stand in for the contents of the files that they name.
  std::map<std::string, std::string> texts{};
  Config *config = nullptr;
  bool showsWarnings = true;
  /// The code will not be shipped, so it may use what only nvcc implements.
  bool isOnlyRead = false;
  /// Every architecture that the program is built for, if `arch` is not alone.
  llvm::ArrayRef<std::string> allArchs{};

  /// The flags that say what the source means, whichever side is compiled.
  std::vector<std::string> getSourceFlags() const;
};

/// A file as Clang sees it. Only the module outlives the callback of `parse`.
struct ParsedFile {
  /// Unoptimised, with line tables, and with site ids unless nothing is to be
  /// rewritten.
  std::unique_ptr<llvm::Module> module;
  SourceFacts facts;
  /// Has no kernels until someone fills them in.
  SourceUnit source;
  /// The definition of one of the module's functions, or null.
  llvm::function_ref<const clang::Decl *(llvm::StringRef mangledName)>
      findDefinition;
};

/// Runs Clang's parser and code generator, with diagnostics going to `log`.
llvm::Error parse(const ParseJob &job, llvm::LLVMContext &context,
                  llvm::raw_ostream &log,
                  llvm::function_ref<llvm::Error(ParsedFile &)> use);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_PARSE_H
