//===- CompileCommands.cpp - How a build compiles each file ---------------===//

#include "gpu-rewrite/Frontend/CompileCommands.h"
#include "NvccFlags.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/InputLimits.h"

#include "ClangOptions.h"
#include "clang/Options/Options.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;
using namespace clang::options;

namespace gpurw {

namespace {

struct Entry {
  std::string directory;
  /// As `-x` names it; empty for an entry to skip.
  std::string language;
  CompileCommand command;
};

} // namespace

/// -fopenmp is not here: with `_OPENMP`, sources include omp.h, which Clang
/// only has if its OpenMP runtime is installed.
constexpr ID keptOptions[] = {OPT_ansi,
                              OPT_stdlib_EQ,
                              OPT_nostdinc,
                              OPT_nostdincxx,
                              OPT_pthread,
                              OPT_fexceptions,
                              OPT_fno_exceptions,
                              OPT_frtti,
                              OPT_fno_rtti,
                              OPT_fsigned_char,
                              OPT_fno_signed_char,
                              OPT_funsigned_char,
                              OPT_fno_unsigned_char,
                              OPT_fwrapv,
                              OPT_fno_strict_overflow,
                              OPT_fno_strict_aliasing,
                              OPT_fshort_enums,
                              OPT_fms_extensions,
                              OPT_fgnu89_inline,
                              OPT_ftemplate_depth_EQ,
                              OPT_fconstexpr_depth_EQ,
                              OPT_march_EQ,
                              OPT_m_x86_Features_Group};
constexpr ID floatOptions[] = {OPT_ffast_math,
                               OPT_fno_fast_math,
                               OPT_ffp_contract,
                               OPT_fgpu_approx_transcendentals,
                               OPT_fno_gpu_approx_transcendentals,
                               OPT_fgpu_flush_denormals_to_zero,
                               OPT_fno_gpu_flush_denormals_to_zero};
constexpr ID pathOptions[] = {OPT_I,         OPT_isystem,  OPT_iquote,
                              OPT_idirafter, OPT_isysroot, OPT__sysroot_EQ,
                              OPT_include,   OPT_imacros};

static bool isToolkitFolder(StringRef folder) {
  if (sys::path::filename(folder) == "cccl")
    folder = sys::path::parent_path(folder);
  return sys::fs::exists(folder + "/cuda_runtime.h") &&
         sys::fs::exists(folder + "/driver_types.h");
}

static void addPath(const opt::Arg &argument, Entry &entry) {
  std::vector<std::string> &flags = entry.command.flags;
  std::string path = resolvePath(argument.getValue(), entry.directory);
  // A file that is not in the working folder is looked up like an #include.
  if (isAnyOf(argument, {OPT_include, OPT_imacros}) && !sys::fs::exists(path))
    path = argument.getValue();
  if (isAnyOf(argument, {OPT_I, OPT_isystem}) && isToolkitFolder(path)) {
    // Only CUDA sources are given our toolkit's headers.
    if (entry.language != "cuda")
      append_values(flags, "-isystem", path);
  } else if (isAnyOf(argument, {OPT_I, OPT__sysroot_EQ})) {
    flags.push_back(argument.getOption().getPrefixedName().str() + path);
  } else {
    append_values(flags, argument.getOption().getPrefixedName().str(), path);
  }
}

static void addArch(StringRef arch, std::vector<std::string> &archs) {
  if (arch.starts_with("sm_") && !is_contained(archs, arch))
    archs.emplace_back(arch);
}

static void addFlag(const opt::Arg &argument, bool keepsFloats, Entry &entry) {
  std::string flag = argument.getOption().getPrefixedName().str();
  if (argument.getNumValues() > 0)
    flag += argument.getValue();
  // GCC only warns of another language's standard, where Clang stops.
  bool isStandard = isAnyOf(argument, OPT_std_EQ) &&
                    StringRef(flag).contains("++") == (entry.language != "c");
  if (isAnyOf(argument, pathOptions))
    addPath(argument, entry);
  else if (isAnyOf(argument, OPT_offload_arch_EQ))
    for (StringRef list : argument.getValues())
      for (StringRef arch : split(list, ','))
        addArch(arch, entry.command.archs);
  else if (isStandard || isAnyOf(argument, {OPT_D, OPT_U}) ||
           isAnyOf(argument, keptOptions) ||
           (keepsFloats && isAnyOf(argument, floatOptions)))
    entry.command.flags.push_back(flag);
}

static Error addFlags(ArrayRef<std::string> words, bool keepsFloats,
                      Entry &entry) {
  BumpPtrAllocator allocator;
  auto arguments = parseWords(words, entry.directory, allocator);
  if (!arguments)
    return arguments.takeError();
  // CMake names the header of a precompiled one with -Xclang.
  std::vector<std::string> wrapped;
  for (const opt::Arg *argument : *arguments)
    if (isAnyOf(*argument, {OPT_Wp_COMMA, OPT_Xpreprocessor, OPT_Xclang}))
      append_range(wrapped, argument->getValues());
    else
      addFlag(*argument, keepsFloats, entry);
  return wrapped.empty() ? Error::success() : addFlags(wrapped, false, entry);
}

static Error readGccLine(StringRef compiler, ArrayRef<std::string> words,
                         Entry &entry) {
  BumpPtrAllocator allocator;
  auto arguments = parseWords(words, entry.directory, allocator);
  if (!arguments)
    return arguments.takeError();
  StringRef language = "none";
  for (const opt::Arg *argument : arguments->filtered(OPT_x, OPT_INPUT))
    if (isAnyOf(*argument, OPT_x))
      language = argument->getValue();
    else if (resolvePath(argument->getValue(), entry.directory) ==
             entry.command.file)
      break;
  if (language != "none")
    entry.language = language;
  else if (entry.language == "c" && compiler.contains("++"))
    entry.language = "c++";
  // bear also records the steps that nvcc and Clang start.
  if (arguments->hasArg(OPT_E) || is_contained(words, "-cc1"))
    entry.language.clear();
  return addFlags(words, /*keepsFloats=*/true, entry);
}

static Error readNvccLine(StringRef compiler, ArrayRef<std::string> words,
                          Entry &entry) {
  Expected<NvccCommand> nvcc = readNvccCommand(words, entry.directory);
  if (!nvcc)
    return nvcc.takeError();
  if (!nvcc->language.empty())
    entry.language = nvcc->language;
  else if (compiler == "nvcc_wrapper" && entry.language == "c++" &&
           !is_contained(words, "--host-only"))
    entry.language = "cuda";
  bool isCuda = entry.language == "cuda";
  // The host compiler's float flags do not reach kernels.
  if (Error error = addFlags(nvcc->hostFlags, /*keepsFloats=*/!isCuda, entry))
    return error;
  if (isCuda)
    append_range(nvcc->flags, nvcc->cudaFlags);
  for (StringRef arch : nvcc->archs)
    addArch(arch, entry.command.archs);
  return addFlags(nvcc->flags, /*keepsFloats=*/true, entry);
}

static bool namesCompiler(StringRef word) {
  StringRef name = sys::path::filename(word).rtrim("-.0123456789");
  return !word.starts_with("-") &&
         (name.ends_with("cc") || name.ends_with("++") ||
          name.ends_with("cxx") || name == "clang");
}

static ArrayRef<std::string> dropLaunchers(ArrayRef<std::string> words) {
  bool isInEnv = false;
  while (!words.empty()) {
    StringRef word = words.front();
    StringRef name = sys::path::filename(word);
    size_t count = 1;
    if (name == "env" || name == "cmake")
      isInEnv = true;
    else if (name == "gpu-rewrite")
      // Up to the compiler. The value of an option may be a word of its own.
      count = find_if(drop_begin(words), namesCompiler) - words.begin();
    else if (is_contained({"ccache", "sccache", "distcc", "icecc"}, name))
      isInEnv = false;
    else if (isInEnv && is_contained({"-u", "--unset", "--modify"}, word))
      count = 2;
    else if (word.starts_with("-")
                 ? !isInEnv
                 : !word.take_until([](char c) { return c == '/'; })
                        .contains('='))
      break;
    words = words.drop_front(std::min(count, words.size()));
  }
  return words;
}

static Error readLine(ArrayRef<std::string> words, Entry &entry) {
  StringRef file = entry.command.file;
  StringRef usualLanguage = guessLanguage(file);
  words = dropLaunchers(words);
  bool mayNameLanguage = any_of(words, [](StringRef word) {
    return word.starts_with("-x") || word.starts_with("--x");
  });
  if ((usualLanguage.empty() && !mayNameLanguage) ||
      sys::path::filename(file).starts_with("tmpxft_"))
    return Error::success();
  if (words.empty())
    return inputError("it names no compiler");
  // distcc runs cc if it is given no compiler.
  StringRef compiler = words.front().starts_with("-")
                           ? "cc"
                           : sys::path::filename(words.consume_front());
  entry.language = usualLanguage;
  auto read = compiler.starts_with("nvcc") ? readNvccLine : readGccLine;
  if (Error error = read(compiler, words, entry))
    return error;
  entry.command.isCuda = entry.language == "cuda";
  if (!entry.command.isCuda && entry.language != usualLanguage)
    append_values(entry.command.flags, "-x", entry.language);
  return Error::success();
}

static Expected<std::vector<clang::tooling::CompileCommand>>
loadDatabase(StringRef path) {
  auto text = MemoryBuffer::getFile(path);
  if (!text)
    return inputError("cannot read '" + path +
                      "': " + text.getError().message() +
                      "; CMake writes one with "
                      "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and 'bear -- make' "
                      "does for other builds");
  // Clang reads it as YAML, prints its own errors and accepts a cut-off file.
  if (Error error = parseJson((*text)->getBuffer()).takeError())
    return inputError("'" + path +
                      "' is not valid JSON: " + toString(std::move(error)));
  std::string cause;
  auto database = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      (*text)->getBuffer(), cause, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database)
    return inputError("'" + path + "' is no compilation database: " + cause);
  return database->getAllCompileCommands();
}

Expected<std::vector<CompileCommand>> readCompileCommands(StringRef path) {
  SmallString<128> database(path);
  if (std::error_code error = sys::fs::make_absolute(database))
    return inputError("cannot find '" + path + "': " + error.message());
  if (sys::fs::is_directory(database))
    sys::path::append(database, "compile_commands.json");
  auto lines = loadDatabase(database);
  if (!lines)
    return lines.takeError();

  std::vector<CompileCommand> commands;
  std::map<std::tuple<std::string, std::vector<std::string>, bool>, size_t>
      positions;
  for (const clang::tooling::CompileCommand &line : *lines) {
    Entry entry;
    CompileCommand &command = entry.command;
    entry.directory =
        resolvePath(line.Directory, sys::path::parent_path(database));
    command.file = resolvePath(line.Filename, entry.directory);
    if (Error error = readLine(line.CommandLine, entry))
      return inputError("'" + database + "', in the command for '" +
                        line.Filename + "': " + toString(std::move(error)));
    if (!is_contained({"c", "c++", "cuda"}, entry.language))
      continue;
    auto [position, isNew] = positions.try_emplace(
        {command.file, command.flags, command.isCuda}, commands.size());
    if (isNew)
      commands.push_back(command);
    for (StringRef arch : command.archs)
      addArch(arch, commands[position->second].archs);
  }
  return commands;
}

} // namespace gpurw
