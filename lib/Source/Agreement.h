//===- Agreement.h - From several plans to one set of changes ---*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_AGREEMENT_H
#define GPU_REWRITE_LIB_SOURCE_AGREEMENT_H

#include "SiteGroups.h"

namespace gpurw {

/// Also makes `plans` say what will not be edited, and why.
Changes agreeOnChanges(llvm::MutableArrayRef<Plan> plans, const Reach &reach,
                       const Layout &layout, const SiteGroups &groups,
                       const HiddenText &hidden);

/// Which kernels get a copy under their guard, and which functions can follow.
struct GuardedCode {
  GuardedCode(llvm::ArrayRef<Plan> plans, const Reach &reach,
              const Layout &layout);

  std::map<const FunctionText *, Guard> guards;
  /// Why another kernel gets none.
  std::map<const FunctionText *, std::string> obstacles;
  /// The kernels included.
  std::set<const FunctionText *> functions;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_AGREEMENT_H
