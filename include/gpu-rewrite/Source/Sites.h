//===- Sites.h - Numbers the parts of a parsed file -------------*- C++ -*-===//
//
// Line and column cannot address a plan: the operations of a macro share one
// position, and the instantiations of a template share all of theirs. So while
// Clang generates code, each operator and math call stands on a line of its own
// in a file that does not exist, and each variable carries an annotation.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_SOURCE_SITES_H
#define GPU_REWRITE_SOURCE_SITES_H

#include "gpu-rewrite/Numerics/MathTable.h"
#include "gpu-rewrite/Plan/Facts.h"
#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class ASTContext;
class CallExpr;
class Decl;
class Expr;
class FunctionDecl;
class QualType;
class VarDecl;
} // namespace clang

namespace gpurw {

/// The file whose line numbers are site ids.
inline constexpr llvm::StringLiteral siteFileName = "<gpurw-sites>";

/// A variable's annotation is this, and then its site id.
inline constexpr llvm::StringLiteral siteAnnotationPrefix = "gpurw.site.";

/// The same for the site of a range that is promised for the variable.
inline constexpr llvm::StringLiteral rangeAnnotationPrefix = "gpurw.range.";

struct EditScope;

class SiteTable {
public:
  /// The ids begin after `base`, so that files can be linked.
  explicit SiteTable(SiteId base = 0) : base(base) {}

  /// Numbers all that lies outside system headers, in every instantiation.
  /// With a `scope`, the sites are for editing: code of other owners has none,
  /// a call of it has one if there is a float form to call, and so has a
  /// parameter that leads to doubles.
  void number(clang::ASTContext &context, const EditScope *scope);

  /// The site that stands on `line` of the synthetic file.
  SiteId getSiteOfLine(unsigned line) const { return base + line; }
  bool contains(SiteId site) const {
    return site > base && site - base <= sites.size();
  }

  /// Adds a site that the values of `variable` will pass through on `lines`, or
  /// everywhere if those name no file.
  SiteId addRange(clang::VarDecl *variable, LineRange lines);
  const LineRange &getRangeLines(SiteId site) const {
    return rangeLines.at(site);
  }

  /// Runs `generate` with the sites moved to their synthetic locations.
  void withSyntheticLocations(clang::ASTContext &context,
                              llvm::function_ref<void()> generate) const;

  /// The site of an expression, of a variable, or of a function's result.
  SiteId get(const void *node) const { return ids.lookup(node); }

  /// Where the user sees `site`: for a macro, at its use.
  const SourcePosition &getPosition(SiteId site) const {
    return sites[site - base - 1].position;
  }

private:
  friend class SiteFinder;

  struct Site {
    clang::Expr *expression;
    clang::Decl *declaration;
    SourcePosition position;
  };

  SiteId base;
  std::vector<Site> sites;
  std::map<SiteId, LineRange> rangeLines;
  llvm::DenseMap<const void *, SiteId> ids;
};

bool isDouble(clang::QualType type);
bool isWideInteger(clang::QualType type, const clang::ASTContext &context);

/// The row for a call of a library's math function, in float or in double.
const MathFunction *getMathFunction(const clang::CallExpr *call);

/// The floating-point type that such a call computes in.
clang::QualType getMathType(const clang::CallExpr *call);

/// Whether `call` is one of CUDA's shuffles of a double.
bool isDoubleShuffle(const clang::CallExpr *call);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_SITES_H
