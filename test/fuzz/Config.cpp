//===- Config.cpp - Fuzzes the reader of config files ---------------------===//

#include "gpu-rewrite/Plan/Config.h"
#include "Fuzzer.h"

using namespace llvm;

void gpurw::fuzz(std::string_view input) {
  // Like a file's contents, it ends with a zero.
  std::string text(input);
  std::optional<Config> config = expectedToOptional(Config::parse("c", text));
  if (!config)
    return;
  for (const ConfigEntry &entry : config->entries)
    std::ignore = config->selectsFile(entry, "source/kernel.cu");
  std::string tuned = config->tuned.format();
  // `tune` writes only ASCII.
  if (!all_of(tuned, [](char c) { return c > 0; }))
    return;
  std::optional<Config> again =
      expectedToOptional(Config::parse("c", replaceTunedSection("", tuned)));
  expect(again && again->tuned.format() == tuned, "a tuned section reads back");
}
