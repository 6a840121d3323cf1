//===- PrecompiledHeaders.cpp - Spares Clang the system's headers ---------===//

#include "PrecompiledHeaders.h"
#include "HeaderCache.h"
#include "Invocation.h"
#include "gpu-rewrite/Source/Steering.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/Version.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace clang;

namespace gpurw {

static constexpr StringRef includerName = "/gpu-rewrite-headers";
static constexpr StringRef precompiledName = "/gpu-rewrite-headers.pch";
static constexpr StringRef withheldMark = "gpurw.withheld";

/// The headers in angle brackets that `text` includes before it does anything
/// else.
static SmallVector<StringRef> findLeadingIncludes(StringRef text,
                                                  const LangOptions &language) {
  Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  SmallVector<StringRef> names;
  Token token;
  auto next = [&](tok::TokenKind kind) {
    lexer.LexFromRawLexer(token);
    return token.is(kind);
  };
  while (next(tok::hash) && token.isAtStartOfLine() &&
         next(tok::raw_identifier) && token.getRawIdentifier() == "include") {
    lexer.LexIncludeFilename(token);
    if (token.isNot(tok::header_name))
      break;
    StringRef name(token.getLiteralData(), token.getLength());
    if (!name.consume_front("<") || !name.consume_back(">"))
      break;
    names.push_back(name);
  }
  return names;
}

/// Lines that include the system headers with which the source begins. Empty
/// unless one of them is slow enough to be worth an entry of its own.
static std::string chooseSlowHeaders(const CompilerInvocation &invocation,
                                     llvm::vfs::FileSystem &files) {
  constexpr StringRef slow[] = {"cooperative_groups", "cub/", "cuda/",
                                "gpu-rewrite/", "thrust/"};
  auto source = files.getBufferForFile(
      invocation.getFrontendOpts().Inputs.front().getFile());
  if (!source)
    return "";
  std::string lines;
  bool isWorthwhile = false;
  for (StringRef name :
       findLeadingIncludes((*source)->getBuffer(), invocation.getLangOpts())) {
    if (llvm::any_of(invocation.getHeaderSearchOpts().UserEntries,
                     [&](const HeaderSearchOptions::Entry &folder) {
                       return folder.Group == frontend::Angled &&
                              files.exists(folder.Path + "/" + name);
                     }))
      break;
    lines += ("#include <" + name + ">\n").str();
    isWorthwhile |= llvm::any_of(
        slow, [&](StringRef start) { return name.starts_with(start); });
  }
  return isWorthwhile ? lines : "";
}

/// `invocation` without what is particular to one source file.
static std::shared_ptr<CompilerInvocation>
generalise(const CompilerInvocation &invocation, size_t preludeSize,
           bool keepsUsersMacros) {
  auto general = std::make_shared<CompilerInvocation>(invocation);
  FrontendOptions &frontend = general->getFrontendOpts();
  frontend.Inputs = {{includerName, frontend.Inputs.front().getKind()}};
  frontend.OutputFile.clear();
  general->getLangOpts().CUID.clear();
  general->getCodeGenOpts().MainFileName.clear();
  general->getCodeGenOpts().DebugCompilationDir.clear();
  general->getCodeGenOpts().CoverageCompilationDir.clear();
  general->getDependencyOutputOpts() = {};
  general->getDiagnosticOpts() = {};
  general->getDiagnosticOpts().Warnings = {"no-everything"};
  PreprocessorOptions &preprocessing = general->getPreprocessorOpts();
  preprocessing.Includes.resize(preludeSize);
  if (!keepsUsersMacros)
    std::erase_if(preprocessing.Macros, [](const auto &macro) {
      return isUsersOwnMacro(macro.first);
    });
  return general;
}

namespace {

/// Marks the functions for `usesWithheldErrors`.
class MarkingGenerator : public PCHGenerator {
public:
  using PCHGenerator::PCHGenerator;

  void InitializeSema(Sema &given) override {
    sema = &given;
    PCHGenerator::InitializeSema(given);
  }

  void HandleTranslationUnit(ASTContext &context) override {
    for (const auto &[function, held] : sema->DeviceDeferredDiags)
      for (FunctionDecl *each : function->redecls())
        each->addAttr(ErrorAttr::CreateImplicit(context, withheldMark));
    PCHGenerator::HandleTranslationUnit(context);
  }

private:
  Sema *sema = nullptr;
};

class PrecompileAction : public ASTFrontendAction, public CommentHandler {
public:
  bool HandleComment(Preprocessor &preprocessor, SourceRange comment) override {
    auto parsed = expectedToOptional(parseSteering(Lexer::getSourceText(
        CharSourceRange::getCharRange(comment), preprocessor.getSourceManager(),
        preprocessor.getLangOpts())));
    hasSteering |= !parsed || !parsed->empty();
    return false;
  }

  std::shared_ptr<PCHBuffer> result = std::make_shared<PCHBuffer>();
  /// Comments are lost in precompiling.
  bool hasSteering = false;

protected:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef) override {
    compiler.getPreprocessor().addCommentHandler(this);
    return std::make_unique<MarkingGenerator>(
        compiler.getPreprocessor(), compiler.getModuleCache(), precompiledName,
        /*isysroot=*/"", result, compiler.getCodeGenOpts(),
        ArrayRef<std::shared_ptr<ModuleFileExtension>>());
  }
};

} // namespace

static CachedHeaders precompile(const ParseJob &job,
                                std::shared_ptr<CompilerInvocation> invocation,
                                StringRef lines) {
  invocation->getLangOpts().CompilingPCH = true;
  invocation->getPreprocessorOpts().WriteCommentListToPCH = false;
  invocation->getPreprocessorOpts().addRemappedFile(
      includerName, llvm::MemoryBuffer::getMemBufferCopy(lines).release());
  auto files = llvm::makeIntrusiveRefCnt<WatchingFileSystem>(
      llvm::makeIntrusiveRefCnt<AdaptingFileSystem>(
          SharedObjects(), std::map<std::string, std::string>()));
  PrecompileAction action;
  CompilerInstance compiler(std::move(invocation));
  compiler.createVirtualFileSystem(files);
  compiler.createDiagnostics(new IgnoringDiagConsumer());
  compiler.setVerboseOutputStream(llvm::nulls());
  InputFiles inputs;
  bool isUsable = runAction(job, compiler, action, inputs) &&
                  action.result->IsComplete && !action.hasSteering;
  if (!action.getCurrentInput().isEmpty())
    action.EndSourceFile();

  CachedHeaders headers;
  inputs.erase(includerName.str());
  for (const auto &[path, isSystem] : inputs) {
    isUsable &= isSystem && llvm::sys::path::is_absolute(path);
    headers.inputs.push_back(path);
  }
  if (!isUsable)
    action.result->Data.clear();
  headers.precompiled = std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(action.result->Data), /*RequiresNullTerminator=*/false);
  headers.lookups = std::move(files->lookups);
  return headers;
}

/// Nothing if these headers cannot be had precompiled.
static std::optional<CachedHeaders>
findOrPrecompile(const ParseJob &job, const HeaderCache &cache,
                 const CompilerInvocation &invocation, size_t preludeSize,
                 StringRef lines) {
  std::shared_ptr<CompilerInvocation> general =
      generalise(invocation, preludeSize, /*keepsUsersMacros=*/!lines.empty());
  std::vector<std::string> words = general->getCC1CommandLine();
  llvm::append_values(words, getClangFullVersion(), lines.str());
  std::string key = llvm::join(words, StringRef("\0", 1));
  std::optional<CachedHeaders> headers = cache.find(key);
  if (!headers && cache.isWritable())
    cache.store(key, headers.emplace(precompile(job, general, lines)));
  if (!headers || headers->precompiled->getBufferSize() == 0)
    return std::nullopt;
  return headers;
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem>
usePrecompiledHeaders(const ParseJob &job, CompilerInvocation &invocation,
                      IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                      InputFiles &inputs) {
  PreprocessorOptions &preprocessing = invocation.getPreprocessorOpts();
  const DiagnosticOptions &diagnostics = invocation.getDiagnosticOpts();
  if (!preprocessing.ImplicitPCHInclude.empty() ||
      !preprocessing.MacroIncludes.empty() ||
      invocation.getLangOpts().Modules ||
      llvm::is_contained(diagnostics.Warnings, "system-headers"))
    return files;
  // Clang's wrapper and nvcc_compat.h come first.
  size_t preludeSize = job.toolkit ? 2 : 0;
  if (preprocessing.Includes.size() < preludeSize)
    return files;
  std::string lines = preprocessing.Includes.size() == preludeSize
                          ? chooseSlowHeaders(invocation, *files)
                          : "";
  std::optional<HeaderCache> cache =
      job.toolkit || !lines.empty() ? HeaderCache::open() : std::nullopt;
  if (!cache)
    return files;
  std::optional<CachedHeaders> headers;
  if (!lines.empty())
    headers = findOrPrecompile(job, *cache, invocation, preludeSize, lines);
  if (!headers && job.toolkit)
    headers = findOrPrecompile(job, *cache, invocation, preludeSize, "");
  if (!headers)
    return files;

  for (const std::string &path : headers->inputs)
    inputs[path] = true;
  preprocessing.ImplicitPCHInclude = precompiledName;
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(precompiledName, 0, std::move(headers->precompiled));
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(files);
  both->pushOverlay(memory);
  return both;
}

bool loadsCachedHeaders(const CompilerInvocation &invocation) {
  return invocation.getPreprocessorOpts().ImplicitPCHInclude == precompiledName;
}

bool usesWithheldErrors(const llvm::Module &module) {
  return llvm::any_of(module, [](const llvm::Function &function) {
    return function.getFnAttribute("dontcall-error").getValueAsString() ==
           withheldMark;
  });
}

} // namespace gpurw
