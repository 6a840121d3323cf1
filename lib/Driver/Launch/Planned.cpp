//===- Planned.cpp - A build that follows a plan --------------------------===//

#include "../Retyping.h"
#include "Launch.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace gpurw {

Error Launch::checkPolicy(const Policy &policy) const {
  if (plan || !policy.narrowsStorage())
    return Error::success();
  return inputError("'launch' sees one file at a time, and needs a plan to "
                    "narrow storage; make one with 'gpu-rewrite -p BUILD --all "
                    "--save-plan=plan.json', and give it with --plan");
}

bool Launch::isRetyped(StringRef source) const {
  const RetypedSource *planned = plan ? plan->find(source) : nullptr;
  return planned && planned->isAffected;
}

Error Launch::checkPlan(const std::string &source,
                        ArrayRef<std::string> flags) const {
  // CMake tries the compiler on files of its own.
  if (!plan || !sys::fs::is_regular_file(source) ||
      StringRef(getRealPath(source)).contains("/CMakeFiles/"))
    return Error::success();
  const RetypedSource *planned = plan->find(source);
  if (!planned)
    return refuseAsStale(options.planFile, "it does not know '" + source + "'");
  std::vector<std::string> macros = plan->findMacros(flags);
  if (planned->macros.contains(macros))
    return Error::success();
  auto spell = [](ArrayRef<std::string> list) {
    return list.empty() ? "no macros" : join(list, " ");
  };
  return refuseAsStale(options.planFile,
                       "'" + source + "' is now built with " + spell(macros) +
                           ", and was planned with " +
                           spell(planned->macros.empty()
                                     ? std::vector<std::string>()
                                     : *planned->macros.begin()));
}

Error Launch::dependOnPlan(const DependencyRequest &request) const {
  if (!plan || request.file.empty() || !sys::fs::is_regular_file(request.file))
    return Error::success();
  Expected<std::string> list = readFile(request.file);
  if (!list)
    return list.takeError();
  return writeFiles(
      {{request.file, *list + request.target + ": " +
                          escapeForMake(getAbsolutePath(options.planFile)) +
                          "\n"}},
      out);
}

} // namespace gpurw
