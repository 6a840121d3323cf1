//===- CommandLine.cpp - Fuzzes the readers of compilers' commands --------===//

#include "Driver/Launch/NvccSteps.h"
#include "Frontend/NvccFlags.h"
#include "Fuzzer.h"
#include "gpu-rewrite/Frontend/GccArguments.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

void gpurw::fuzz(std::string_view input) {
  Options options;
  consumeError(NvccSteps::read(input).applyDeviceFlags(options));

  std::vector<std::string> words = splitShellWords(input);
  expect(splitShellWords(join(map_range(words, quoteForShell), " ")) == words,
         "quoted words read back");
  // Options files are looked for only in the fuzzer's own folder.
  for (std::string &word : words)
    replace(word, '/', '_');
  consumeError(readNvccCommand(words, ".").takeError());
  if (std::optional<GccCommand> gcc = expectedToOptional(readGccCommand(words)))
    consumeError(translateGccFlags(gcc->flags).takeError());
}
