//===- Flags.cpp - The user's compiler flags, and ours --------------------===//

#include "Flags.h"
#include "gpu-rewrite/Frontend/Parse.h"
#include "gpu-rewrite/Plan/Error.h"

#include "NvccDialect.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"

using namespace clang;

namespace gpurw {

/// Thrust and CUB put this list into the names of their kernels, so it must be
/// the same on the host and for each architecture.
static std::string defineArchList(llvm::ArrayRef<std::string> archs) {
  std::set<unsigned> numbers;
  for (StringRef arch : archs)
    if (unsigned number = 0;
        arch.consume_front("sm_") && !arch.consumeInteger(10, number))
      numbers.insert(10 * number);
  return "-D__CUDA_ARCH_LIST__=" +
         llvm::join(llvm::map_range(
                        numbers,
                        [](unsigned number) { return std::to_string(number); }),
                    ",");
}

/// nvcc tells device code of an architecture with a letter, as in sm_90a. Clang
/// does not.
static void defineArchLetter(StringRef arch, std::vector<std::string> &flags) {
  std::string number = arch.drop_front(3).rtrim("af").str() + "0";
  if (arch.ends_with("a"))
    flags.push_back("-D__CUDA_ARCH_SPECIFIC__=" + number);
  if (arch.ends_with("a") || arch.ends_with("f"))
    flags.push_back("-D__CUDA_ARCH_FAMILY_SPECIFIC__=" + number);
}

/// Clang makes errors of these, where nvcc and GCC let them pass.
static constexpr const char *leniencies[] = {
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-Wno-reserved-user-defined-literal",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-error=return-mismatch",
    "-Wno-error=non-pod-varargs",
    "-Wno-error=address-of-temporary",
    "-Wno-invalid-constexpr"};

std::vector<std::string> ParseJob::getSourceFlags(bool forHost) const {
  std::vector<std::string> all{"-O3", "-Qunused-arguments",
                               "-ffp-contract=fast-honor-pragmas", "-isystem",
                               installation.getResource("include")};
  if (toolkit) {
    // With -nocudalib, Clang forgets the toolkit's version, and `exp` stays a
    // call of `__nv_exp` for the passes to find.
    std::string version =
        toolkit->major > 12 ? "12.9" : "12." + std::to_string(toolkit->minor);
    llvm::append_values(
        all, "--cuda-path=" + toolkit->root,
        "--cuda-gpu-arch=" + StringRef(arch).rtrim('f').str(),
        "--cuda-feature=" + toolkit->getPtxFeature(arch), "-nocudalib",
        "-Xclang", "-target-sdk-version=" + version,
        "-Wno-unknown-cuda-version", "-isystem",
        toolkit->root + "/include/cccl", "-isystem", toolkit->root + "/include",
        "-iquote", installation.getResource("include/prelude"),
        "-DGPURW_CUDA_VERSION=" +
            std::to_string((1000 * toolkit->major) + (10 * toolkit->minor)),
        "-include", "gpu-rewrite/nvcc_compat.h");
    llvm::append_range(all, defineNvccMacros(*toolkit));
    llvm::append_range(all, leniencies);
    if (!forHost)
      defineArchLetter(arch, all);
    if (allArchs.size() > 1)
      llvm::append_values(all, "-Xclang", "-U__CUDA_ARCH_LIST__", "-Xclang",
                          defineArchList(allArchs));

    if (policy.flushesSubnormalsOnGpu())
      all.emplace_back("-fgpu-flush-denormals-to-zero");
  } else {
    all.emplace_back("-D__GPU_REWRITE__");
  }
  llvm::append_range(all, forHost && !hostFlags.empty() ? hostFlags : flags);
  // With this macro, cuda_runtime.h would include <new> before Clang has a
  // `malloc` for the device. nvcc_compat.h defines it later.
  std::ranges::replace(all, "-D__CUDACC_EXTENDED_LAMBDA__",
                       "-DGPURW_EXTENDED_LAMBDA");
  for (const std::string &header : helpers)
    llvm::append_values(all, "-include", header);
  if (!showsWarnings)
    all.emplace_back("-w");
  if (toolkit)
    llvm::append_values(all, "-x", "cuda");
  return all;
}

/// Clang would take a source file among the flags for the one to compile, and
/// one of our own flags for a missing value.
llvm::Error checkFlags(ArrayRef<std::string> flags) {
  std::vector<const char *> words;
  for (const std::string &flag : flags) {
    // Clang would take these for a library and for an option with a value.
    if (flag == "-lineinfo" || flag == "-G")
      return inputError(
          "'" + flag +
          "' is nvcc's; flags are in Clang's spelling, where it is -g");
    words.push_back(flag.c_str());
  }
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  llvm::opt::InputArgList arguments = getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount,
      llvm::opt::Visibility(options::ClangOption));
  if (missingCount > 0)
    return inputError("'" + flags[missingIndex] + "' needs a value");
  for (const llvm::opt::Arg *given : arguments.filtered(options::OPT_INPUT))
    if (StringRef input = given->getValue(); !input.ends_with(".o") &&
                                             !input.ends_with(".a") &&
                                             !input.contains(".so"))
      return inputError("'" + input +
                        "' follows '--' but is no compiler flag; name source "
                        "files before '--'");
  return llvm::Error::success();
}

bool asksForDebugInfo(ArrayRef<std::string> flags) {
  bool asks = false;
  for (StringRef flag : flags)
    if (llvm::is_contained(
            {"-g", "-ggdb", "-gdwarf", "-gdwarf-", "-gline-tables-only"},
            flag.rtrim("012345")))
      asks = !flag.ends_with("0");
  return asks;
}

bool asksForIntrinsics(ArrayRef<std::string> flags) {
  return llvm::any_of(flags, [](StringRef flag) {
    return llvm::is_contained({"-fgpu-approx-transcendentals",
                               "-fcuda-approx-transcendentals", "-ffast-math"},
                              flag);
  });
}

std::vector<std::string> translateFlags(ArrayRef<std::string> flags) {
  std::vector<std::string> translated;
  for (const std::string &flag : flags) {
    StringRef name = flag.starts_with("-") ? StringRef(flag).ltrim('-') : "";
    if (name == "use_fast_math")
      translated.emplace_back("-fgpu-approx-transcendentals");
    if (name == "use_fast_math" || name == "ftz=true")
      translated.emplace_back("-fgpu-flush-denormals-to-zero");
    else if (name == "ftz=false")
      translated.emplace_back("-fno-gpu-flush-denormals-to-zero");
    else
      translated.push_back(flag);
  }
  return translated;
}

} // namespace gpurw
