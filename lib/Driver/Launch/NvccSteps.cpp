//===- NvccSteps.cpp - What nvcc would do with a source -------------------===//

#include "NvccSteps.h"
#include "gpu-rewrite/Frontend/NvccArguments.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {

using Words = NvccSteps::Words;

static std::string findValue(const Words &words, StringRef option) {
  auto found = find(words, option);
  return words.end() - found > 1 ? found[1] : "";
}

static bool beginsWithAny(StringRef word, StringRef beginnings) {
  return any_of(split(beginnings, ' '), [&](StringRef beginning) {
    return word.starts_with(beginning);
  });
}

/// `words` preprocess a source into a file. `ownFolders` are flags for the
/// toolkit's headers.
static Words takeHostFlags(ArrayRef<std::string> words,
                           const Words &ownFolders) {
  constexpr StringRef ownMacros =
      "-D__CUDA_ARCH -D__CUDA_API_VER_ -D__CUDACC_VER_ -D__NVCC_ "
      "-D__CUDACC_DEVICE_ATOMIC_BUILTINS__ -DCUDA_DOUBLE_MATH_FUNCTIONS";
  Words flags;
  words = words.drop_front().drop_back(3);
  while (!words.empty()) {
    const std::string &word = words.consume_front();
    StringRef next = words.empty() ? "" : StringRef(words.front());
    if (word == "-x" || (word == "-include" && next == "cuda_runtime.h") ||
        (word == "-isystem" && is_contained(ownFolders, next)))
      words = words.drop_front(!words.empty());
    else if (word != "-E" && word != "-D__CUDACC__" &&
             !beginsWithAny(word, ownMacros) &&
             (word == "-isystem" || !is_contained(ownFolders, word)))
      flags.push_back(word);
  }
  return flags;
}

NvccSteps NvccSteps::read(StringRef text) {
  NvccSteps steps;
  Words ownFolders;
  std::string lines = "\n" + text.str();
  for (StringRef line : drop_begin(split(lines, "\n#$ "))) {
    auto [name, value] = line.split('=');
    if (name == "_HERE_" || name == "TOP")
      steps.roots.push_back(getRealPath(
          name == "TOP" ? value.trim() : sys::path::parent_path(value.trim())));
    if (name == "INCLUDES" || name == "SYSTEM_INCLUDES")
      append_range(ownFolders, splitShellWords(value));
    // A warning may follow a step.
    Words words = splitShellWords(line.split("\nnvcc ").first);
    if (words.size() < 4 || (!name.contains(' ') && name != line))
      continue;
    StringRef program = sys::path::filename(words.front());
    if (std::string output = findValue(words, "-o"); !output.empty())
      steps.output = output;
    if (program == "cicc") {
      steps.passes.push_back(
          {"sm_" + StringRef(findValue(words, "-arch")).split('_').second.str(),
           findValue(words, "-o")});
      steps.deviceFlags.assign(words.begin() + 1, words.end());
    } else if (program == "ptxas") {
      steps.assemblies.push_back(words);
    } else if (program == "fatbinary") {
      steps.bundling = words;
      for (StringRef word : words)
        if (word.consume_front("--create="))
          steps.output = word;
    } else if (is_contained(words, "-E")) {
      steps.hostCompiler = words.front();
      steps.hostFlags = takeHostFlags(words, ownFolders);
    }
  }
  return steps;
}

bool NvccSteps::embedsPtx() const {
  return any_of(bundling,
                [](StringRef word) { return word.contains("kind=ptx"); });
}

/// Their values follow as words of their own.
static constexpr StringRef flagsWithValue[] = {"--diag_error",
                                               "--diag_suppress",
                                               "--diag_warn",
                                               "--frandom-seed",
                                               "--gen_c_file_name",
                                               "--gen_device_file_name",
                                               "--include_file_name",
                                               "--module_id_file_name",
                                               "--orig_src_file_name",
                                               "--orig_src_path_name",
                                               "--stub_file_name",
                                               "-arch",
                                               "-maxreg",
                                               "-o",
                                               "-split-compile"};

/// What the host's flags say too, and what only steers NVIDIA's optimiser or
/// its messages.
static constexpr StringRef harmlessBeginnings =
    "--allow_managed --brief_diagnostics --c++ --clang --context_limit "
    "--debug_mode --diag_ --display_error_number --extended-lambda "
    "--gen_module_id_file --gnu_version --no_host_device_ --no-version-ident "
    "--Ofast-compile --pending_instantiations --promote_warnings "
    "--relaxed_constexpr --static-host-stub --unicode_source_kind "
    "--unsigned_chars --device-stack-protector=false "
    "-extra-device-vectorization -inline-info -jump-table-density "
    "-kernel-params-are-restrict -m64 -O -show-src -split-compile -tused -w "
    "-ftz=0 -prec_div= -prec_sqrt= -fmad=1";

static Error refuse(StringRef flag) {
  static constexpr std::pair<StringRef, StringRef> causes[] = {
      {"-olto", "-dlto"},
      {"-lto", "-dlto"},
      {"--partial-link", "-ewp"},
      {"--device-stack-protector", "-device-stack-protector"},
      {"-sanitize", "-sanitize"}};
  for (auto [beginning, option] : causes)
    if (flag.starts_with(beginning))
      return inputError("'launch' does not support nvcc's " + option);
  return inputError(
      "nvcc would give '" + flag +
      "' to its device compiler, and 'launch' does not support that");
}

Error NvccSteps::applyDeviceFlags(Options &options) const {
  BuildSettings &build = options.build;
  auto has = [&](StringRef flag) { return is_contained(deviceFlags, flag); };
  std::vector<StringRef> known;
  auto take = [&](StringRef flag) { return has(known.emplace_back(flag)); };

  build.isRelocatable = take("--device-c");
  build.keepsDeviceFunctions = take("--keep-device-functions");
  build.sharesInstantiations =
      take("--host-stub-linkage-explicit") && !has("--static-host-stub");
  build.letsKernelsBeReplaced = !take("--device-hidden-visibility");
  build.isForDebugger = take("-g");
  build.hasDeviceLines = take("-generate-line-info") || build.isForDebugger;
  using enum Approximations::Division;
  bool dividesFast = take("--gen_div_approx_ftz");
  build.approximations = {!has("-prec_div=0") ? Exact
                          : dividesFast       ? Fast
                                              : FullRange,
                          has("-prec_sqrt=0")};
  for (auto [flag, clangFlag] :
       {std::pair("-fast-math", "-fgpu-approx-transcendentals"),
        {"-ftz=1", "-fgpu-flush-denormals-to-zero"},
        {"-fmad=0", "-ffp-contract=off"}})
    if (take(flag))
      options.flags.emplace_back(clangFlag);

  for (ArrayRef<std::string> words = deviceFlags; !words.empty();) {
    StringRef word = words.consume_front();
    if (is_contained(flagsWithValue, word) && !words.empty())
      words = words.drop_front();
    else if (word.starts_with("-") && !is_contained(known, word) &&
             !beginsWithAny(word, harmlessBeginnings))
      return refuse(word);
  }
  return Error::success();
}

} // namespace gpurw
