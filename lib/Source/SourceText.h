//===- SourceText.h - From syntax to bytes ----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_SOURCETEXT_H
#define GPU_REWRITE_LIB_SOURCE_SOURCETEXT_H

#include "gpu-rewrite/Source/Rewriter.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"

namespace gpurw {

/// Bytes that may be edited.
struct Piece {
  const Layer *layer;
  /// All of the layer's file.
  llvm::StringRef buffer;
  Span span;
  /// The first token as it is written, and as the parser got it. A macro may
  /// hand one written token to the parser several times.
  clang::SourceLocation written;
  clang::SourceLocation parsed;

  llvm::StringRef getText() const { return buffer.slice(span.begin, span.end); }
  /// Other bytes nearby.
  Piece with(unsigned begin, unsigned end) const {
    return {layer, buffer, {begin, end}, written, parsed};
  }
};

class SourceText {
public:
  explicit SourceText(const SourceUnit &unit);

  /// The text that stands for just `range`, as far out of macros as there is
  /// one.
  std::optional<Piece> find(clang::SourceRange range,
                            MacroReach reach = MacroReach::Everywhere) const;
  /// What to put a cast on. A macro's parentheses around a parameter give way
  /// to the argument.
  const clang::Expr *getOperand(const clang::Expr *expression,
                                MacroReach reach) const;
  std::optional<Piece> findOperand(const clang::Expr *expression,
                                   MacroReach reach) const {
    return find(getOperand(expression, reach)->getSourceRange(), reach);
  }
  /// The text that stands for just `range` within one layer.
  std::optional<Piece> findIn(clang::SourceRange range,
                              const Layer *layer) const;
  /// Where the characters of a token are.
  std::optional<Piece>
  findSpelling(clang::SourceLocation token,
               MacroReach reach = MacroReach::Everywhere) const;
  /// The text in a file, with the whole of each macro that `range` touches.
  std::optional<Piece> findExpanded(clang::SourceRange range) const;
  /// The name of the type, or of what it holds or points to, without
  /// qualifiers.
  std::optional<Piece>
  findType(clang::TypeLoc type,
           MacroReach reach = MacroReach::Everywhere) const;
  std::optional<Piece>
  findType(const clang::VarDecl *variable,
           MacroReach reach = MacroReach::Everywhere) const;

  /// Whether the token is in a file that may be edited, outside any macro.
  bool isPlain(clang::SourceLocation token) const {
    return token.isFileID() && findSpelling(token);
  }
  bool isWholeArgument(clang::SourceRange range) const;
  /// How often the parser got the first token of `piece`.
  unsigned countCopies(const Piece &piece) const;

  /// A layer for the declaration of a constant, as seen from the name at `use`.
  const Layer *addConstantLayer(const Piece &use,
                                const Piece &declaration) const;
  const Layer &getLayer(const std::string &key) const { return layers.at(key); }

  std::string getKey(clang::SourceLocation token) const;
  /// The file in which the token, or the macro that gives it, is written.
  const std::string &getPath(clang::SourceLocation token) const;
  /// Why the text at `token` may not be edited. Empty if it may.
  std::string findObstacle(clang::SourceLocation token) const;

private:
  using Accept = llvm::function_ref<bool(const Layer *)>;

  std::optional<Piece> search(clang::SourceLocation begin,
                              clang::SourceLocation end, MacroReach reach,
                              Accept accept) const;
  std::optional<Piece> makePiece(clang::SourceLocation begin,
                                 clang::SourceLocation end) const;
  const Layer *findLayer(clang::SourceLocation token) const;
  const Layer *addMacroLayer(clang::SourceLocation token) const;
  /// The place that the token's macro or argument has, if it begins or ends
  /// that.
  clang::SourceLocation leaveAtBegin(clang::SourceLocation token) const;
  clang::SourceLocation leaveAtEnd(clang::SourceLocation token) const;
  clang::SourceLocation getWrittenToken(clang::SourceLocation token) const;
  unsigned getLength(clang::SourceLocation token) const;
  void countViews(clang::SourceLocation token) const;

  const SourceUnit &unit;
  const clang::SourceManager &sources;
  mutable std::map<std::string, Layer> layers;
  mutable llvm::DenseMap<clang::FileID, const Layer *> layerOfFile;
  mutable std::map<clang::FileID, std::string> paths;
  mutable llvm::DenseMap<clang::SourceLocation, unsigned> copies;
};

/// Absolute, with symbolic links resolved. Empty for a buffer that is no file.
std::string getRealPath(const clang::SourceManager &sources,
                        clang::FileID file);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_SOURCETEXT_H
