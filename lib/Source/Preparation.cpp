//===- Preparation.cpp - Edits that come before narrowing -----------------===//

#include "gpu-rewrite/Source/Preparation.h"
#include "SourceText.h"
#include "UserCodeVisitor.h"
#include "gpu-rewrite/Source/Steering.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw {

static constexpr StringRef wayRound =
    "; 'gpu-rewrite compile' and 'launch' do without an edit";

void Preparation::add(const Preparation &other) {
  for (const auto &[path, more] : other.edits)
    edits[path].insert(more.begin(), more.end());
  warnings.insert(other.warnings.begin(), other.warnings.end());
}

static SourcePosition locateText(const SourceManager &sources,
                                 SourceLocation location) {
  PresumedLoc at = sources.getPresumedLoc(location);
  return at.isValid()
             ? SourcePosition{at.getFilename(), at.getLine(), at.getColumn()}
             : SourcePosition();
}

/// Empty if the text at `location` may be edited.
static std::string findTextObstacle(const SourceManager &sources,
                                    SourceLocation location,
                                    const EditScope &scope) {
  if (sources.isInSystemHeader(location))
    return "it is in a system header";
  if (location.isMacroID())
    return "a macro makes it";
  return scope.findObstacle(getRealPath(sources, sources.getFileID(location)));
}

static void addEdit(const SourceManager &sources, SourceLocation location,
                    unsigned length, std::string text,
                    Preparation &preparation) {
  auto [file, offset] = sources.getDecomposedLoc(location);
  preparation.edits[getRealPath(sources, file)][offset] = {
      {offset, offset + length}, std::move(text)};
}

/// Warns of what nvcc would refuse in a device function. Returns whether Clang
/// would too.
static bool warnOfHostHabits(const Stmt *statement,
                             const SourceManager &sources,
                             Preparation &preparation) {
  if (!statement)
    return false;
  auto *name = dyn_cast<DeclRefExpr>(statement);
  auto *table = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  auto isWritten = [](const Attr *attribute) {
    return isa<CUDADeviceAttr, CUDAConstantAttr>(attribute) &&
           !attribute->isImplicit();
  };
  std::string text;
  bool throws = isa<CXXThrowExpr, CXXTryStmt>(statement);
  if (throws)
    text = "nvcc has no exceptions in device code; use assert";
  else if (table && table->isFileVarDecl() &&
           !table->getType()->isScalarType() &&
           llvm::none_of(table->attrs(), isWritten))
    text = "nvcc does not let device code read '" + table->getNameAsString() +
           "'; move it into the function";
  if (!text.empty())
    preparation.warnings.emplace(locateText(sources, statement->getBeginLoc()),
                                 text + wayRound.str());
  for (const Stmt *child : statement->children())
    throws |= warnOfHostHabits(child, sources, preparation);
  return throws;
}

void annotateFunction(const FunctionDecl &function, const EditScope &scope,
                      Preparation &preparation) {
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const FunctionDecl &written = pattern ? *pattern : function;
  if (written.isImplicit() || written.isExplicitlyDefaulted())
    return;
  const SourceManager &sources = function.getASTContext().getSourceManager();
  auto getStart = [&](const FunctionDecl *declaration) {
    SourceLocation start = declaration->getInnerLocStart();
    // A macro for `inline` or for a type may begin the declaration.
    return declaration->getLocation().isFileID()
               ? sources.getExpansionLoc(start)
               : start;
  };
  for (const FunctionDecl *each : written.redecls()) {
    std::string obstacle = findTextObstacle(sources, getStart(each), scope);
    if (obstacle.empty())
      continue;
    preparation.warnings.emplace(locateText(sources, written.getLocation()),
                                 "nvcc needs __host__ __device__ on '" +
                                     written.getNameAsString() + "', but " +
                                     obstacle + wayRound.str());
    return;
  }
  if (warnOfHostHabits(written.getBody(), sources, preparation))
    return;
  for (const FunctionDecl *each : written.redecls()) {
    FileID file = sources.getFileID(getStart(each));
    std::string path = getRealPath(sources, file);
    bool isCudaText = file == sources.getMainFileID() ||
                      path.ends_with(".cu") || path.ends_with(".cuh");
    auto *host = each->getAttr<CUDAHostAttr>();
    std::string text = bothSidesMacro.str() + " ";
    if (host && !host->isInherited())
      text = "__device__ ";
    else if (isCudaText)
      text = "__host__ __device__ ";
    addEdit(sources, getStart(each), 0, text, preparation);
  }
}

namespace {

class CallReplacer : public UserCodeVisitor {
public:
  CallReplacer(ASTContext &context, const SourceFacts &facts,
               const EditScope &scope, Preparation &preparation)
      : UserCodeVisitor(context), sources(context.getSourceManager()),
        facts(facts), scope(scope), preparation(preparation) {}

  bool TraverseDecl(Decl *declaration) override {
    auto *function = dyn_cast_if_present<FunctionDecl>(declaration);
    if (function)
      declared.push_back(function);
    llvm::SaveAndRestore inner(
        isForDevice,
        isForDevice || (function && (function->hasAttr<CUDAGlobalAttr>() ||
                                     (function->hasAttr<CUDADeviceAttr>() &&
                                      !function->hasAttr<CUDAHostAttr>()))));
    return UserCodeVisitor::TraverseDecl(declaration);
  }

  bool VisitCallExpr(CallExpr *call) override {
    auto *name = dyn_cast<DeclRefExpr>(call->getCallee()->IgnoreImpCasts());
    SourcePosition position = locateText(sources, call->getBeginLoc());
    auto line = facts.replacedCalls.find({position.file, position.line});
    if (!name || !call->getDirectCallee() || line == facts.replacedCalls.end())
      return true;
    const MathFunction *math = getMathFunction(call);
    for (const auto &[callee, replacements] : line->second) {
      if (!hasName(call->getDirectCallee(), callee) &&
          !(math && math->name == StringRef(callee).substr(
                                      StringRef(callee).rfind(':') + 1)))
        continue;
      const std::string &replacement = *replacements.rbegin();
      if (replacement.empty())
        continue;
      std::string obstacle = replacements.size() > 1
                                 ? "it also runs under another context"
                                 : findObstacle(*name, position, replacement);
      if (!obstacle.empty())
        preparation.warnings.emplace(
            position, "this call is not replaced by '" + replacement +
                          "': " + obstacle + wayRound.str());
      else
        addEdit(sources, name->getBeginLoc(),
                Lexer::getSourceText(
                    CharSourceRange::getTokenRange(name->getSourceRange()),
                    sources, context.getLangOpts())
                    .size(),
                replacement, preparation);
    }
    return true;
  }

private:
  std::string findObstacle(const DeclRefExpr &name,
                           const SourcePosition &position,
                           StringRef replacement) const {
    if (!isForDevice && llvm::none_of(facts.attachments, [&](const auto &each) {
          return each.lines.contains(position.file, position.line);
        }))
      return "the host may run it too";
    if (llvm::none_of(declared,
                      [&](const FunctionDecl *function) {
                        return hasName(function, replacement);
                      }) &&
        !context.getTranslationUnitDecl()
             ->lookup(&context.Idents.get(replacement))
             .find_first<FunctionDecl>())
      return "that is not yet declared here";
    return findTextObstacle(sources, name.getBeginLoc(), scope);
  }

  const SourceManager &sources;
  const SourceFacts &facts;
  const EditScope &scope;
  Preparation &preparation;
  /// The functions so far.
  std::vector<const FunctionDecl *> declared;
  bool isForDevice = false;
};

} // namespace

void replaceCalls(ASTContext &context, const SourceFacts &facts,
                  const EditScope &scope, Preparation &preparation) {
  CallReplacer(context, facts, scope, preparation).visitUserCode();
}

} // namespace gpurw
