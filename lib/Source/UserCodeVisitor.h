//===- UserCodeVisitor.h - Visits what is not in system headers -*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_USERCODEVISITOR_H
#define GPU_REWRITE_LIB_SOURCE_USERCODEVISITOR_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"

namespace gpurw {

/// Visits the user's declarations, with their instantiations and lambdas.
class UserCodeVisitor : public clang::DynamicRecursiveASTVisitor {
public:
  explicit UserCodeVisitor(clang::ASTContext &context) : context(context) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  /// Leaves precompiled headers unloaded, as they hold none.
  void visitUserCode() {
    for (clang::Decl *declaration :
         llvm::to_vector(context.getTranslationUnitDecl()->noload_decls()))
      // A lambda's class is reached through its expression.
      if (auto *record = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
          !declaration->isFromASTFile() && (!record || !record->isLambda()) &&
          !TraverseDecl(declaration))
        return;
  }

  bool TraverseDecl(clang::Decl *declaration) override {
    if (!declaration || (declaration->getLocation().isValid() &&
                         context.getSourceManager().isInSystemHeader(
                             declaration->getLocation())))
      return true;
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

protected:
  clang::ASTContext &context;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_USERCODEVISITOR_H
