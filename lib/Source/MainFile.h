//===- MainFile.h - From syntax to bytes of the main file -------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_MAINFILE_H
#define GPU_REWRITE_LIB_SOURCE_MAINFILE_H

#include "gpu-rewrite/Source/Edits.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

namespace gpurw {

class MainFile {
public:
  explicit MainFile(const clang::ASTContext &context);

  llvm::StringRef getText() const { return text; }
  llvm::StringRef getText(Span span) const {
    return text.slice(span.begin, span.end);
  }

  /// Whether the token at `location` is written here, outside any macro.
  bool isWritten(clang::SourceLocation location) const;

  /// The bytes of `range`, if it is here and cuts through no macro's expansion.
  std::optional<Span> findSpan(clang::SourceRange range) const;
  bool hasSpan(const clang::Stmt *node) const {
    return findSpan(node->getSourceRange()).has_value();
  }
  /// For what is known to have a span.
  Span getSpan(clang::SourceRange range) const {
    return findSpan(range).value_or(Span{});
  }

  /// The bytes of `range` with the whole of each macro that it touches.
  Span getExpandedSpan(clang::SourceRange range) const;

  /// Whether `name` is a word of one of the `skipped` ranges, and lies
  /// `within`.
  bool isInSkippedText(llvm::StringRef name,
                       llvm::ArrayRef<clang::SourceRange> skipped,
                       Span within = {0, UINT_MAX}) const;

  /// The bytes that name the type, or the element type, without qualifiers.
  std::optional<Span> findTypeSpan(clang::TypeLoc type) const;
  std::optional<Span> findTypeSpan(const clang::VarDecl *variable) const;
  std::optional<Span>
  findReturnTypeSpan(const clang::FunctionDecl *function) const;

private:
  const clang::ASTContext &context;
  llvm::StringRef text;
};

/// Skips the conversions and temporaries that have no text.
const clang::Expr *getWritten(const clang::Expr *expression);

/// The use of a variable that `expression` is, or is an element of.
const clang::DeclRefExpr *getAccessedVariable(const clang::Expr *expression);

/// The use of the variable whose address `argument` takes, if it does.
const clang::DeclRefExpr *getAddressedVariable(const clang::Expr *argument);

/// The divisor of `op` if that is a call of `sqrt`.
const clang::CallExpr *getRootDivisor(const clang::BinaryOperator *op);

/// Where the name stands in `ns::name`, `object.name` or `name`.
clang::SourceLocation getNameLocation(const clang::Expr *reference);

/// Whether a call of the name of `function` with floats would find a float
/// form.
bool hasFloatOverload(const clang::FunctionDecl *function);

/// Whether other functions that a call could choose share the name of this one.
bool isOverloaded(const clang::FunctionDecl *function);

/// Spells `value` as a float literal that reads back as `value` rounded once.
std::string spellAsFloat(llvm::StringRef spelling, llvm::APFloat value);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_MAINFILE_H
