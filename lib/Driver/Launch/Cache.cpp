//===- Cache.cpp - Working with ccache ------------------------------------===//
//
// ccache gets the command, with gpu-rewrite as the prefix of the compiler and
// of the preprocessor. So a hit costs no parse, and a miss comes back here.
//
//===----------------------------------------------------------------------===//

#include "../Commands.h"
#include "Step.h"
#include "gpu-rewrite/Driver/Ledger.h"
#include "gpu-rewrite/Frontend/NvccArguments.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

using namespace llvm;

namespace gpurw {

/// Holds the words from `launch` up to `ccache`, with the separator between
/// them.
static constexpr const char *wordsVariable = "GPU_REWRITE_CACHED_LAUNCH";
static constexpr const char *separator = "\x1f";

static bool hasWordsFromCache = false;

std::vector<std::string> takeWordsFromCache() {
  const char *text = getenv(wordsVariable);
  if (!text)
    return {};
  std::vector<std::string> words;
  for (StringRef word : split(text, separator))
    words.emplace_back(word);
  unsetenv(wordsVariable);
  hasWordsFromCache = true;
  return words;
}

bool isRunByOwnCache() { return hasWordsFromCache; }

bool isRunByOtherCache() {
  return !hasWordsFromCache &&
         sys::path::filename(getRealPath("/proc/" +
                                         std::to_string(ledger::getCaller()) +
                                         "/exe"))
             .ends_with("ccache");
}

Error refuseOtherCache() {
  return inputError("ccache cannot see what steers a rewrite; put it after "
                    "'gpu-rewrite launch'");
}

/// All that decides the result, and that ccache cannot see.
static Expected<std::string> makeKey(const Launch &launch) {
  std::vector<std::string> files{launch.installation.program};
  for (StringRef name :
       {"include/gpu-rewrite/nvcc_compat.h", "KernelLibrary.bc",
        "OpenMPAdapter.bc", "VectorMath.bc"})
    files.push_back(launch.installation.getResource(name));
  append_range(files, launch.options.plugins);
  if (launch.plan)
    files.push_back(launch.options.planFile);
  std::vector<std::string> words(launch.getArguments().begin(),
                                 launch.getArguments().end());
  // The sources may be named in an options file.
  if (auto arguments =
          expectedToOptional(splitNvccCommand(words, getAbsolutePath("."))))
    for (const NvccArgument &argument : *arguments)
      if (argument.isInput())
        words.push_back(argument.words.front());
  std::string key;
  for (StringRef word : drop_begin(launch.options.words))
    if (!word.starts_with("--source-folder="))
      key += word.str() + separator;
  for (const std::string &word : words) {
    if (std::optional<std::string> config =
            isSourceFile(word) ? launch.options.findConfig(word)
                               : std::nullopt) {
      files.push_back(*config);
      // Its entries may choose by path.
      key += getPathFrom(sys::path::parent_path(getAbsolutePath(*config)),
                         getAbsolutePath(word));
    }
  }
  for (const std::string &file : files) {
    Expected<std::string> hash = hashFile(file);
    if (!hash)
      return hash;
    key += "\n" + *hash;
  }
  return key;
}

Expected<int> launchCache(Launch &launch) {
  if (launch.getArguments().empty() ||
      launch.getArguments().front().starts_with('-'))
    return inputError("a compiler must follow 'ccache'");
  // A hit would write no report.
  if (!launch.options.reportFile.empty()) {
    Options direct = launch.options;
    direct.compilerCommand.erase(direct.compilerCommand.begin());
    return launchCompiler(direct, launch.installation, launch.out, launch.log);
  }
  Expected<std::string> key = makeKey(launch);
  if (!key)
    return key.takeError();
  Expected<std::string> keyFile = launch.scratch.add("key", *key);
  if (!keyFile)
    return keyFile.takeError();
  Expected<ProgramResult> others =
      launch.askCompiler({"--get-config", "extra_files_to_hash"});
  if (!others)
    return others.takeError();
  if (others->status != 0)
    return inputError("ccache does not run: " + others->output);
  if (StringRef list = StringRef(others->output).trim(); !list.empty())
    *keyFile += ":" + list.str();

  // ccache splits a prefix at spaces, and this name has none.
  std::string self = "/proc/" + std::to_string(getpid()) + "/exe";
  std::string words =
      join(ArrayRef(launch.options.words).drop_front(), separator);
  setenv("CCACHE_PREFIX", self.c_str(), /*replace=*/1);
  setenv("CCACHE_PREFIX_CPP", self.c_str(), /*replace=*/1);
  setenv("CCACHE_EXTRAFILES", keyFile->c_str(), /*replace=*/1);
  // What stands in for the preprocessor's output cannot be compiled.
  setenv("CCACHE_CPP2", "1", /*replace=*/1);
  setenv(wordsVariable, words.c_str(), /*replace=*/1);
  return launch.runCompiler(launch.getArguments());
}

} // namespace gpurw
