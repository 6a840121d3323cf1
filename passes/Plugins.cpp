//===- Plugins.cpp - Passes that users load -------------------------------===//

#include "Plugins.h"
#include "gpu-rewrite/Plan/Error.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;

namespace gpurw {

/// MLIR lists what is registered only as the values of an option.
static std::set<std::string> listRegisteredPasses() {
  constexpr StringLiteral name = "gpurw-registered-passes";
  PassNameCLParser parser(name, "");
  llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(name);
  option->removeArgument();
  option->ArgStr = "";
  SmallVector<StringRef> names;
  option->getExtraOptionNames(names);
  return {names.begin(), names.end()};
}

llvm::Expected<std::vector<std::string>>
loadPassPlugin(const std::string &path) {
  static std::map<std::string, std::vector<std::string>> loaded;
  if (loaded.contains(path))
    return loaded[path];
  llvm::Expected<PassPlugin> plugin = PassPlugin::load(path);
  if (!plugin)
    return inputError("--load-pass-plugin takes a plugin for MLIR " +
                      Twine(LLVM_VERSION_MAJOR) + ": " +
                      toString(plugin.takeError()));
  std::set<std::string> before = listRegisteredPasses();
  plugin->registerPassRegistryCallbacks();
  std::vector<std::string> passes;
  std::vector<std::string> pipelines;
  for (const std::string &name : listRegisteredPasses())
    if (!before.contains(name))
      (PassPipelineInfo::lookup(name) ? pipelines : passes).push_back(name);
  if (passes.empty() && pipelines.empty())
    return inputError("the plugin '" + path + "' registers no pass");
  return loaded[path] = pipelines.empty() ? passes : pipelines;
}

LogicalResult addPluginPass(StringRef name, OpPassManager &passes) {
  const PassRegistryEntry *entry = PassPipelineInfo::lookup(name);
  if (!entry)
    entry = PassInfo::lookup(name);
  return entry->addToPipeline(passes, "",
                              [](const Twine &) { return failure(); });
}

} // namespace gpurw
