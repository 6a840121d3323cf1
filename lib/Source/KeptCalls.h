//===- KeptCalls.h - Calls that go on using the original --------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_KEPTCALLS_H
#define GPU_REWRITE_LIB_SOURCE_KEPTCALLS_H

#include "SiteGroups.h"

namespace gpurw {

/// A helper may have to stay in double on some call paths and not on others.
/// Returns the calls that should keep the original, so that the rest can have a
/// twin.
std::set<SourcePosition> findCallsToKeep(llvm::ArrayRef<Plan> plans,
                                         const Layout &layout,
                                         const SiteGroups &groups,
                                         const std::set<SourcePosition> &kept);

/// The calls by which a template's double instantiation, which is to stay as it
/// is, reaches double arithmetic that could be edited.
std::set<SourcePosition> findCallsFromDouble(const Layout &layout);

/// Whether one of the `kept` calls leads to `decision`.
bool isBehind(const Decision &decision, const std::set<SourcePosition> &kept);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_KEPTCALLS_H
