//===- Places.h - Sites and places in MLIR locations ------------*- C++ -*-===//
//
// The front end leaves a site id in the discriminator of an operation's debug
// scope, where it survives inlining and the import. Numbering then wraps each
// location in a name, `site.copy`, by which the plan finds the operation.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_ANALYSIS_PLACES_H
#define GPU_REWRITE_ANALYSIS_PLACES_H

#include "gpu-rewrite/Plan/Site.h"
#include "mlir/IR/BuiltinOps.h"

#include <optional>

namespace gpurw {

/// Gives a place to each operation and block argument that lacks one.
void numberPlaces(mlir::ModuleOp module);

std::optional<Place> getPlace(mlir::Location location);

/// The innermost position of `location` that lies in one of the user's files.
SourcePosition getPosition(mlir::Location location, const SourceFacts &facts);

/// Whether `location`, or a call that was inlined to reach it, is on a line
/// that the user asked to keep.
bool isOnKeptLine(mlir::Location location, const SourceFacts &facts);

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_PLACES_H
