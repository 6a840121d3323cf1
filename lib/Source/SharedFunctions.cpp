//===- SharedFunctions.cpp - Which functions may change in place ----------===//

#include "Editability.h"
#include "TextUses.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace gpurw {

StringRef Editability::findObstacle(const FunctionDecl *function) const {
  const SourceManager &sources = unit.context.getSourceManager();
  if (!sources.isWrittenInMainFile(
          sources.getExpansionLoc(function->getLocation())))
    return "it is in another file";
  if (isInstantiated(function))
    return "it is in a template";
  if (function->isImplicit() ||
      !file.isWritten(function->getBody()->getBeginLoc()))
    return "it is in a macro";
  if (function->isConstexpr() && !isLambdaCallOperator(function))
    return "it is in a constexpr function";
  return "";
}

static bool isCallableFromHost(const FunctionDecl *function) {
  return !function->hasAttr<CUDADeviceAttr>() ||
         function->hasAttr<CUDAHostAttr>();
}

void Editability::findSharedFunctions() {
  auto mayHaveUnseenCallers = [&](const FunctionDecl *function) {
    if (isLambdaCallOperator(function))
      return isCallableFromHost(function) &&
             (unit.context.getLangOpts().CUDA ||
              !inventory.argumentLambdas.contains(function));
    // A library's templates can call a method without naming it, and this parse
    // of CUDA is blind to what only the host's side contains.
    if (isCallableFromHost(function))
      return function->isExternallyVisible() || isa<CXXMethodDecl>(function) ||
             unit.context.getLangOpts().CUDA || isInSkippedText(function);
    return function->isExternallyVisible() &&
           !file.isWritten(function->getFirstDecl()->getLocation());
  };

  llvm::SetVector<const FunctionDecl *> outside;
  for (const auto &[function, contents] : inventory.functions)
    if (!function ||
        (functions.contains(function) ? !unit.kernels.contains(function) &&
                                            mayHaveUnseenCallers(function)
                                      : !function->isTemplated()))
      outside.insert(function);
  for (size_t next = 0; next < outside.size(); ++next)
    if (const auto *known = inventory.functions.find(outside[next]);
        known != inventory.functions.end())
      for (const Reference &reference : known->second.references)
        if (!unit.kernels.contains(reference.target))
          outside.insert(reference.target);

  for (auto &[function, status] : functions) {
    status.isShared = outside.contains(function);
    if (status.isShared && status.obstacle.empty() && !canHaveTwin(function))
      status.obstacle =
          "host code may call it too, and it cannot be given a twin";
  }
}

bool Editability::isInSkippedText(const FunctionDecl *function) const {
  return function->getIdentifier() &&
         file.isInSkippedText(function->getName(), unit.skippedRanges);
}

/// Whether `function` is declared with others, as in `double f(int), g(int);`.
static bool sharesDeclaration(const FunctionDecl *function,
                              const MainFile &file) {
  return llvm::any_of(
      function->redecls(), [&](const FunctionDecl *declaration) {
        if (!file.isWritten(declaration->getLocation()))
          return false;
        Span span = file.getExpandedSpan(
            {declaration->getLocation(), declaration->getEndLoc()});
        return file.getText().take_front(span.begin).rtrim().ends_with(",") ||
               file.getText().drop_front(span.end).ltrim().starts_with(",");
      });
}

bool Editability::canHaveTwin(const FunctionDecl *function) const {
  auto *method = dyn_cast<CXXMethodDecl>(function);
  bool hasStatics = llvm::any_of(function->decls(), [](const Decl *local) {
    auto *variable = dyn_cast<VarDecl>(local);
    return variable && variable->isStaticLocal() &&
           !variable->getType().isConstQualified();
  });
  return function->getIdentifier() && file.isWritten(function->getLocation()) &&
         !function->getQualifier() && !function->getFriendObjectKind() &&
         !hasStatics && !sharesDeclaration(function, file) &&
         !function->isFunctionTemplateSpecialization() &&
         !(method && method->isVirtual());
}

bool Editability::canEditCall(const FunctionDecl *caller,
                              const Reference &reference) const {
  const auto *status = functions.find(caller);
  return status != functions.end() && status->second.obstacle.empty() &&
         reference.isInBody && reference.call &&
         file.isWritten(getNameLocation(reference.name)) &&
         file.hasSpan(reference.call) &&
         llvm::all_of(reference.call->arguments(), [&](const Expr *argument) {
           return isa<CXXDefaultArgExpr>(argument) || file.hasSpan(argument);
         });
}

bool Editability::canChangeSignature(const FunctionDecl *function) const {
  if (unit.kernels.contains(function) || !function->getIdentifier() ||
      function->isVariadic())
    return false;
  if (functions.lookup(function).isShared)
    return true;
  auto *method = dyn_cast<CXXMethodDecl>(function);
  return !isOverloaded(function) && !sharesDeclaration(function, file) &&
         !(method && method->isVirtual()) &&
         !(function->isExternC() && function->isExternallyVisible()) &&
         !isInSkippedText(function) &&
         llvm::all_of(function->redecls(),
                      [&](const FunctionDecl *declaration) {
                        return file.isWritten(declaration->getLocation());
                      });
}

/// Whether a twin that follows each declaration in this file will be in scope.
static bool seesTwin(const Reference &reference, const MainFile &file) {
  if (auto *name = dyn_cast<DeclRefExpr>(reference.name);
      name && isa<UsingShadowDecl>(name->getFoundDecl()))
    return false;
  return isa<CXXMethodDecl>(reference.target) ||
         llvm::any_of(
             reference.target->redecls(), [&](const FunctionDecl *declaration) {
               return file.isWritten(declaration->getLocation()) &&
                      !declaration->isLocalExternDecl() &&
                      declaration->getLocation() < reference.name->getExprLoc();
             });
}

void Editability::checkCalls() {
  for (auto &[function, status] : functions)
    status.keepsSignature = !canChangeSignature(function);
  // A function that turns out uneditable makes its own calls so.
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto &[caller, contents] : inventory.functions) {
      for (const Reference &reference : contents.references) {
        auto *callee = functions.find(reference.target);
        if (callee == functions.end() || !callee->second.obstacle.empty())
          continue;
        FunctionStatus &status = callee->second;
        bool isEditable = canEditCall(caller, reference);
        if (!status.isShared) {
          status.keepsSignature |= !isEditable;
        } else if (functions.contains(caller) &&
                   !(isEditable && seesTwin(reference, file))) {
          status.obstacle =
              "host code may call it too, and a call cannot be sent to a twin";
          changed = true;
        }
      }
    }
  }
}

} // namespace gpurw
