//===- TextUses.h - All that one piece of text stands for -------*- C++ -*-===//
//
// A template's text is used by each instantiation, and a macro's by each
// expansion. An edit for one of them is an edit for all.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_SOURCE_TEXTUSES_H
#define GPU_REWRITE_SOURCE_TEXTUSES_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

#include <map>

namespace gpurw {

class TextUses {
public:
  struct LiteralUse {
    /// A literal, or the name of a double.
    const clang::Expr *literal;
    /// Null outside functions.
    const clang::FunctionDecl *function;
    /// Whether it is an operand next to a double, so that a float of the same
    /// value would do as well.
    bool meetsDouble;
  };

  explicit TextUses(clang::ASTContext &context);

  /// The functions with the body of `function`, itself included.
  llvm::ArrayRef<const clang::FunctionDecl *>
  getInstantiations(const clang::FunctionDecl *function) const;
  /// All uses of the text of `literal`, but for those in a template's pattern
  /// that has instantiations.
  std::vector<LiteralUse> getUses(const clang::Expr *literal) const;

  std::vector<const clang::FunctionDecl *> getFunctions() const;

private:
  friend class UseFinder;

  const clang::SourceManager &sources;
  std::map<clang::SourceLocation, std::vector<const clang::FunctionDecl *>>
      bodies;
  std::map<clang::SourceLocation, std::vector<LiteralUse>> literals;
};

/// The type parameters around `function`, with what they stand for, innermost
/// first.
std::vector<std::pair<llvm::StringRef, clang::QualType>>
getTemplateArguments(const clang::FunctionDecl *function);

/// The type that the template parameter `name` stands for in `function`, or
/// null.
clang::QualType findTemplateArgument(const clang::FunctionDecl *function,
                                     llvm::StringRef name);

bool isInstantiated(const clang::FunctionDecl *function);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_TEXTUSES_H
