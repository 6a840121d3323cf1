//===- Twins.h - Edited copies of functions ---------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_TWINS_H
#define GPU_REWRITE_LIB_SOURCE_TWINS_H

#include "Editor.h"

namespace gpurw {

/// The text of a declaration in a file.
struct Extent {
  /// With its template header and its attributes.
  Piece all;
  /// Where a specifier such as `static` can go.
  unsigned specifiers;
};

std::optional<Extent> findExtent(const clang::FunctionDecl *declaration,
                                 const SourceText &text);

/// A copy of `original` on the lines after it, indented alike.
Copy placeAfter(const Piece &original);

/// Adds the edits that make a copy of `declaration` a device function called
/// `name`.
std::optional<Copy> makeTwin(const clang::FunctionDecl *declaration,
                             llvm::StringRef name, bool isLocal,
                             const SourceText &text, Editor &edits);

/// A copy of the body for the device, which leaves the original to the host.
/// `original` gets the end of the `#ifdef`.
std::optional<Copy> makeDeviceBranch(const clang::FunctionDecl *definition,
                                     const SourceText &text, Editor &original);

/// The text of the attribute as it is written on `declaration` itself.
template <typename Attribute>
std::optional<Piece> findAttribute(const clang::FunctionDecl *declaration,
                                   const SourceText &text) {
  for (const Attribute *attribute : declaration->specific_attrs<Attribute>())
    if (!attribute->isInherited() && !attribute->isImplicit())
      return text.findExpanded(attribute->getRange());
  return std::nullopt;
}

/// Removes `piece` and a space after it.
void removeWord(const Piece &piece, Editor &edits);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_TWINS_H
