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

/// Whether Clang's `flags` ask for debug information.
bool asksForDebugInfo(llvm::ArrayRef<std::string> flags);

/// By path, whether each is a system header.
using InputFiles = std::map<std::string, bool>;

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
  /// In place of `flags` for the host's side of a CUDA file, unless empty.
  llvm::ArrayRef<std::string> hostFlags{};
  /// Receives the files that are read.
  InputFiles *inputs = nullptr;
  /// Every architecture that the program is built for, if `arch` is not alone.
  llvm::ArrayRef<std::string> allArchs{};

  /// Set for a parse whose text is to be edited.
  const EditScope *scope = nullptr;
  /// The ids of the sites begin after this.
  SiteId firstSite = 0;
  /// Names of functions that are to be compiled even if nothing calls them.
  llvm::ArrayRef<std::string> wanted{};
  /// Headers that are read ahead of the file, for the sake of `texts`.
  std::vector<std::string> helpers{};
  /// Whether `parse` takes the host's side of a CUDA file.
  bool parsesHostSide = false;
  /// Whether the host's `long double` is a double, as a device's is.
  bool hasShortLongDouble = false;

  /// The flags that say what the source means.
  std::vector<std::string> getSourceFlags(bool forHost) const;
};

/// A file as Clang sees it.
class ParsedFile {
public:
  struct Compilation;

  explicit ParsedFile(std::unique_ptr<Compilation> compilation);
  ~ParsedFile();

  SourceUnit getSource() const;
  /// The definition of one of the module's functions, or null.
  const clang::Decl *findDefinition(llvm::StringRef symbol) const;
  /// Whether one of them is declared outside the system's headers.
  bool isDeclaredByUser(llvm::StringRef symbol) const;
  /// Refuses what the closure of an array kernel cannot take to a device.
  llvm::Error checkClosure(llvm::StringRef item) const;
  /// The files outside those headers, by their real paths.
  std::map<std::string, std::string> getUserTexts() const;
  /// The others, by their real paths.
  std::set<std::string> getSystemFiles() const;
  /// Sets `numbers` to the place in the result of each function of the module.
  Survey survey(llvm::StringMap<unsigned> &numbers) const;

  /// Unoptimised, with line tables, and with site ids unless nothing is to be
  /// rewritten.
  std::unique_ptr<llvm::Module> module;
  SourceFacts facts;

private:
  std::unique_ptr<Compilation> compilation;
};

/// Runs Clang's parser and code generator, with diagnostics going to `log`.
llvm::Expected<std::unique_ptr<ParsedFile>>
parse(const ParseJob &job, llvm::LLVMContext &context, llvm::raw_ostream &log);

/// Runs only the parser. `forHost` chooses the side of a CUDA file.
bool compiles(const ParseJob &job, bool forHost, llvm::raw_ostream &log);

/// Runs only the preprocessor.
bool preprocess(const ParseJob &job, bool forHost, llvm::raw_ostream &log);

/// The host's side of a CUDA file, unoptimised, with at least line tables and
/// an empty fat binary. Null if it does not compile.
std::unique_ptr<llvm::Module> generateHostSide(const ParseJob &job,
                                               llvm::LLVMContext &context,
                                               llvm::raw_ostream &log);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_PARSE_H
