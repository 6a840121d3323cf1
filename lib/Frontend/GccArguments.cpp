//===- GccArguments.cpp - GCC's command line, for Clang -------------------===//

#include "gpu-rewrite/Frontend/GccArguments.h"
#include "ClangOptions.h"
#include "gpu-rewrite/Frontend/NvccArguments.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "clang/Basic/MakeSupport.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang::options;

namespace gpurw {

bool isAnyOf(const opt::Arg &argument, ArrayRef<ID> ids) {
  return any_of(ids, [&](ID id) { return argument.getOption().matches(id); });
}

StringRef guessLanguage(StringRef file) {
  return StringSwitch<StringRef>(sys::path::extension(file))
      .Case(".c", "c")
      .Cases({".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP"}, "c++")
      .Case(".cu", "cuda")
      .Default("");
}

Expected<opt::InputArgList> parseWords(ArrayRef<std::string> given,
                                       StringRef directory,
                                       BumpPtrAllocator &allocator) {
  SmallVector<const char *> words;
  for (const std::string &word : given)
    words.push_back(word.c_str());
  if (Error error = cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
                        .setCurrentDir(directory)
                        .expandResponseFiles(words))
    return inputError("bad options file: " + toString(std::move(error)));
  for (StringRef word : words)
    if (word.consume_front("@"))
      return inputError("cannot read the options file '" +
                        resolvePath(word, directory) + "'");
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  opt::InputArgList arguments = clang::getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount, opt::Visibility(ClangOption));
  if (missingCount > 0)
    return inputError("'" + Twine(words[missingIndex]) + "' needs a value");
  return arguments;
}

std::string escapeForMake(StringRef path) {
  SmallString<128> escaped;
  clang::quoteMakeTarget(path, escaped);
  return std::string(escaped);
}

/// An option's words end where the next begins.
static std::vector<std::string> getWords(const opt::InputArgList &all,
                                         const opt::Arg &argument) {
  auto next = find_if(all, [&](const opt::Arg *other) {
    return other->getIndex() > argument.getIndex();
  });
  unsigned end =
      next == all.end() ? all.getNumInputArgStrings() : (*next)->getIndex();
  std::vector<std::string> words;
  for (unsigned index = argument.getIndex(); index < end; ++index)
    words.emplace_back(all.getArgString(index));
  return words;
}

static void readDependencyOptions(const opt::InputArgList &arguments,
                                  GccCommand &command) {
  DependencyRequest &request = command.dependencies;
  command.wantsDependencies = arguments.hasArg(OPT_M, OPT_MM, OPT_MD, OPT_MMD);
  request.file = arguments.getLastArgValue(OPT_MF);
  request.listsSystemHeaders = !arguments.hasArg(OPT_MM, OPT_MMD);
  request.hasPhonyTargets = arguments.hasArg(OPT_MP);
  for (const opt::Arg *target : arguments.filtered(OPT_MT, OPT_MQ))
    request.target +=
        (request.target.empty() ? "" : " ") +
        (isAnyOf(*target, OPT_MQ) ? escapeForMake(target->getValue())
                                  : target->getValue());
}

Expected<GccCommand> readGccCommand(ArrayRef<std::string> words) {
  BumpPtrAllocator allocator;
  auto arguments = parseWords(words, getAbsolutePath("."), allocator);
  if (!arguments)
    return arguments.takeError();
  GccCommand command;
  using enum GccCommand::Goal;
  // The earliest stage that is named is the last that runs.
  for (auto [id, goal] : {std::pair(OPT_c, Object),
                          {OPT_S, Assembly},
                          {OPT_E, Preprocessed},
                          {OPT_M, Dependencies},
                          {OPT_MM, Dependencies}})
    if (arguments->hasArg(id))
      command.goal = goal;
  command.output = arguments->getLastArgValue(OPT_o);
  readDependencyOptions(*arguments, command);

  StringRef language = "none";
  for (const opt::Arg *argument : *arguments) {
    std::vector<std::string> own = getWords(*arguments, *argument);
    if (isAnyOf(*argument, OPT_x)) {
      language = argument->getValue();
    } else if (isAnyOf(*argument, OPT_INPUT)) {
      StringRef kind =
          language == "none" ? guessLanguage(own.front()) : language;
      if (kind.empty())
        command.linkerInputs.push_back(own.front());
      else
        command.sources.push_back(
            {own.front(), kind.str(), command.words.size()});
    } else if (isAnyOf(*argument, OPT_l)) {
      for (const std::string &folder : arguments->getAllArgValues(OPT_L))
        if (std::string path = folder + "/lib" + argument->getValue() + ".a";
            sys::fs::exists(path))
          command.linkerInputs.push_back(path);
    } else if (isAnyOf(*argument, OPT_coverage) ||
               !isAnyOf(*argument, {OPT_o, OPT_c, OPT_S, OPT_E, OPT_M_Group,
                                    OPT_Link_Group, OPT_Wl_COMMA})) {
      append_range(command.flags, own);
    }
    append_range(command.words, own);
  }
  return command;
}

/// Whether a flag only steers GCC's optimiser, its messages or the form of its
/// output.
static bool leavesMeaningAlone(StringRef flag) {
  // Clang's objects for link-time optimisation would not suit GCC's linker.
  constexpr StringRef beginnings[] = {"lto",
                                      "fat-lto-objects",
                                      "use-linker-plugin",
                                      "diagnostics-",
                                      "opt-info",
                                      "dump-",
                                      "tree-",
                                      "ipa-",
                                      "graphite",
                                      "loop-",
                                      "gcse",
                                      "sched",
                                      "align-",
                                      "inline-",
                                      "var-tracking",
                                      "lifetime-dse",
                                      "gnu-unique",
                                      "concepts",
                                      "aggressive-loop-optimizations",
                                      "predictive-commoning",
                                      "prefetch-loop-arrays",
                                      "vect-cost-model",
                                      "simd-cost-model",
                                      "split-loops",
                                      "split-paths",
                                      "unswitch-loops",
                                      "peel-loops",
                                      "devirtualize",
                                      "reorder-",
                                      "canonical-system-headers",
                                      "pretty-templates",
                                      "track-macro-expansion",
                                      "pch-",
                                      "analyzer",
                                      "stack-usage",
                                      "time-trace"};
  return flag.starts_with("--param") || flag.starts_with("-save-temps") ||
         flag == "-gsplit-dwarf" || flag == "-pipe" ||
         ((flag.consume_front("-fno-") || flag.consume_front("-f")) &&
          any_of(beginnings, [&](StringRef beginning) {
            return flag.starts_with(beginning);
          }));
}

/// nvcc gives the host compiler's flags to the preprocessor of both sides, and
/// nothing more of them to the device.
static bool isOnlyForHost(const opt::Arg &argument) {
  return isAnyOf(argument, {OPT_O_Group,
                            OPT_g_Group,
                            OPT_pg,
                            OPT_ffast_math,
                            OPT_ffp_contract,
                            OPT_ffinite_math_only,
                            OPT_funsafe_math_optimizations,
                            OPT_fassociative_math,
                            OPT_freciprocal_math,
                            OPT_fno_signed_zeros,
                            OPT_frounding_math,
                            OPT_ftrapping_math,
                            OPT_fsignaling_math,
                            OPT_fcx_limited_range,
                            OPT_fcx_fortran_rules,
                            OPT_ftrapv,
                            OPT_fwrapv,
                            OPT_fsanitize_EQ,
                            OPT_finstrument_functions,
                            OPT_fcf_protection,
                            OPT_fcf_protection_EQ,
                            OPT_fvisibility_EQ,
                            OPT_fstack_protector,
                            OPT_fstack_protector_all,
                            OPT_fstack_protector_strong,
                            OPT_fstack_clash_protection,
                            OPT_fopenmp,
                            OPT_fopenmp_EQ,
                            OPT_fopenmp_simd,
                            OPT_fno_builtin,
                            OPT_mfpmath_EQ,
                            OPT_mcmodel_EQ,
                            OPT_Wa_COMMA});
}

Expected<ClangFlags> translateGccFlags(ArrayRef<std::string> flags) {
  BumpPtrAllocator allocator;
  auto arguments = parseWords(flags, getAbsolutePath("."), allocator);
  if (!arguments)
    return arguments.takeError();
  ClangFlags result;
  bool namesHeaderNext = false;
  result.hasOpenMP = arguments->hasFlag(OPT_fopenmp, OPT_fno_openmp, false);
  for (const opt::Arg *argument : *arguments) {
    std::vector<std::string> words = getWords(*arguments, *argument);
    std::string spelling = words.front();
    StringRef flag = spelling;
    if (flag.starts_with("-Werror") || flag == "-pedantic-errors") {
      result.hasFatalWarnings = true;
      if (flag.consume_front("-Werror="))
        result.device.push_back("-W" + flag.str());
      continue;
    }
    if (leavesMeaningAlone(flag))
      continue;
    // A precompiled header suits one set of flags. CMake names its source too,
    // and Clang's driver would look for one beside an included file.
    bool isWrapped = isAnyOf(*argument, OPT_Xclang);
    if (std::exchange(namesHeaderNext,
                      isWrapped && words.back() == "-include-pch") ||
        namesHeaderNext)
      continue;
    if (isAnyOf(*argument, OPT_include))
      words = {"-Xclang", "-include", "-Xclang", argument->getValue()};
    // Clang's counters need a runtime that GCC does not link.
    if (isAnyOf(*argument, {OPT_UNKNOWN, OPT_coverage, OPT_fprofile_arcs,
                            OPT_fprofile_generate, OPT_fprofile_generate_EQ,
                            OPT_fprofile_use_EQ, OPT_fprofile_use}) ||
        argument->getOption().hasFlag(Unsupported) ||
        flag == "-fsingle-precision-constant" ||
        flag.starts_with("-fexec-charset") || flag == "-fopenacc")
      return inputError("Clang, which compiles this file, cannot honour '" +
                        flag + "'");
    append_range(result.host, words);
    if (!isOnlyForHost(*argument))
      append_range(result.device, words);
  }
  return result;
}

} // namespace gpurw
