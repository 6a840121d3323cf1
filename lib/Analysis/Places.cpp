//===- Places.cpp - Sites and places in MLIR locations --------------------===//

#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace gpurw {

static StringRef getFunctionName(Location location) {
  auto fused = dyn_cast<FusedLoc>(location);
  Attribute scope = fused ? fused.getMetadata() : Attribute();
  while (scope) {
    if (auto function = dyn_cast<LLVM::DISubprogramAttr>(scope))
      return function.getName() ? function.getName().getValue() : "";
    auto block = dyn_cast<LLVM::DILexicalBlockAttr>(scope);
    auto part = dyn_cast<LLVM::DILexicalBlockFileAttr>(scope);
    scope = block ? block.getScope() : (part ? part.getScope() : nullptr);
  }
  return "";
}

/// Appends the frames of `location`, innermost first.
static void collectFrames(Location location, SmallVectorImpl<Frame> &frames) {
  if (auto named = dyn_cast<NameLoc>(location)) {
    collectFrames(named.getChildLoc(), frames);
  } else if (auto call = dyn_cast<CallSiteLoc>(location)) {
    collectFrames(call.getCallee(), frames);
    collectFrames(call.getCaller(), frames);
  } else if (auto position = location->findInstanceOf<FileLineColLoc>()) {
    auto scoped =
        dyn_cast<FusedLocWith<LLVM::DILexicalBlockFileAttr>>(location);
    frames.push_back({position,
                      scoped ? scoped.getMetadata().getDiscriminator() : noSite,
                      getFunctionName(location)});
  }
}

SmallVector<Frame> getFrames(Location location) {
  SmallVector<Frame> frames;
  collectFrames(location, frames);
  return frames;
}

/// The code inside a math function's wrapper takes the site of the call.
static SiteId getSite(Location location) {
  for (const Frame &frame : getFrames(location))
    if (frame.site != noSite)
      return frame.site;
  return noSite;
}

std::optional<Place> getPlace(Location location) {
  auto named = dyn_cast<NameLoc>(location);
  if (!named)
    return std::nullopt;
  auto [site, copy] = named.getName().getValue().split('.');
  Place place;
  if (site.getAsInteger(10, place.site) || copy.getAsInteger(10, place.copy))
    return std::nullopt;
  return place;
}

void numberPlaces(ModuleOp module) {
  DenseMap<SiteId, uint32_t> copies;
  auto number = [&](Location location, SiteId site) -> Location {
    if (getPlace(location))
      return location;
    auto name = StringAttr::get(module.getContext(),
                                Twine(site) + "." + Twine(copies[site]++));
    return NameLoc::get(name, location);
  };
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    if (!function->hasAttr(kernelAttribute) &&
        !function->hasAttr(contextAttribute))
      continue;
    for (Block &block : function.getBody()) {
      for (BlockArgument argument : block.getArguments())
        argument.setLoc(number(argument.getLoc(), noSite));
      for (Operation &op : block)
        op.setLoc(number(op.getLoc(), getSite(op.getLoc())));
    }
  }
}

static SourcePosition getPosition(const Frame &frame) {
  return {frame.position.getFilename().str(), frame.position.getLine(),
          frame.position.getColumn()};
}

SourcePosition getPosition(Location location, const SourceFacts &facts) {
  SourcePosition innermost;
  for (const Frame &frame : getFrames(location)) {
    SourcePosition position = getPosition(frame);
    if (position.line != 0 && facts.userFiles.contains(position.file))
      return position;
    if (innermost.line == 0)
      innermost = position;
  }
  return innermost;
}

std::vector<CallStep> getCallSteps(Location location,
                                   const SourceFacts &facts) {
  std::vector<CallStep> steps;
  SmallVector<Frame> frames = getFrames(location);
  for (const Frame &frame : llvm::reverse(frames))
    if (SourcePosition position = getPosition(frame);
        facts.userFiles.contains(position.file))
      steps.push_back({frame.function.str(), std::move(position)});
  return steps;
}

} // namespace gpurw
