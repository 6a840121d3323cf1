//===- Places.h - Sites and places in MLIR locations ------------*- C++ -*-===//
//
// The front end leaves a site id in the discriminator of an operation's debug
// scope, where it survives inlining and the import. Numbering then wraps each
// location in a name, `site.copy`, by which the plan finds the operation.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_ANALYSIS_PLACES_H
#define GPU_REWRITE_ANALYSIS_PLACES_H

#include "gpu-rewrite/Plan/Plan.h"
#include "mlir/IR/BuiltinOps.h"

#include <optional>

namespace gpurw {

/// One level of a location that went through inlining.
struct Frame {
  mlir::FileLineColLoc position;
  SiteId site = noSite;
  llvm::StringRef function;
};

/// Innermost first.
llvm::SmallVector<Frame> getFrames(mlir::Location location);

/// Gives a place to each operation and block argument that lacks one.
void numberPlaces(mlir::ModuleOp module);

std::optional<Place> getPlace(mlir::Location location);

/// The innermost position of `location` that lies in one of the user's files.
SourcePosition getPosition(mlir::Location location, const SourceFacts &facts);

/// The frames of `location` that lie in the user's files, outermost first.
std::vector<CallStep> getCallSteps(mlir::Location location,
                                   const SourceFacts &facts);

} // namespace gpurw

#endif // GPU_REWRITE_ANALYSIS_PLACES_H
