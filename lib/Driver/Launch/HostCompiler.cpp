//===- HostCompiler.cpp - Clang in the host compiler's place --------------===//

#include "Launch.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {

namespace {

struct HostCompiler {
  bool isClang = false;
  unsigned gccVersion = 0;
  /// Where it looks for `<headers>`, in order.
  std::vector<std::string> folders;
  /// Those of `folders` that come with GCC itself, and suit no other compiler.
  std::string gccHeaders;
};

} // namespace

static Expected<HostCompiler> inspect(Launch &launch, StringRef name) {
  Expected<std::string> path = findProgram(name);
  if (!path)
    return path.takeError();
  Expected<ProgramResult> result = launch.scratch.capture(
      {*path, "-E", "-dM", "-v", "-x", "c++", "/dev/null"});
  if (!result)
    return result.takeError();
  if (result->status != 0)
    return inputError(
        "'" + name + "' does not say where its headers are: " + result->output);

  HostCompiler compiler;
  StringRef output = result->output;
  compiler.isClang = output.contains("#define __clang__ ");
  output.split("#define __GNUC__ ")
      .second.consumeInteger(10, compiler.gccVersion);
  // The lines around the list are translated, but for this much.
  for (StringRef line :
       drop_begin(split(output.split("#include <...>").second, '\n'))) {
    if (!line.consume_front(" "))
      break;
    std::string folder = getRealPath(line);
    if (sys::fs::exists(folder + "/../crtbegin.o") &&
        sys::fs::exists(folder + "/stddef.h"))
      compiler.gccHeaders = folder;
    else if (!sys::fs::exists(folder + "/__stddef_max_align_t.h") &&
             sys::path::filename(folder) != "include-fixed")
      compiler.folders.push_back(folder);
  }
  return compiler;
}

/// What makes Clang read the headers of `compiler`, and agree with its objects.
static std::vector<std::string> imitate(const HostCompiler &compiler,
                                        const Installation &installation) {
  // GCC lets a function end without a result, as long as nothing uses that.
  std::vector<std::string> flags{"-fno-strict-return",
                                 "-Wno-unknown-warning-option",
                                 "-Wno-ignored-optimization-argument"};
  // A wrapper such as mpicxx adds folders. Clang drops those that it has.
  for (const std::string &folder : compiler.folders)
    if (!StringRef(folder).contains("/c++/"))
      append_values(flags, "-idirafter", folder);
  if (compiler.gccHeaders.empty())
    return flags;
  append_values(
      flags,
      "--gcc-install-dir=" + sys::path::parent_path(compiler.gccHeaders).str(),
      "-isystem", installation.getResource("include/gcc"),
      "-DGPURW_OPENMP_HEADER=\"" + compiler.gccHeaders + "/omp.h\"",
      "-DGPURW_QUADMATH_HEADER=\"" + compiler.gccHeaders + "/quadmath.h\"");
  // Both changed how they mangle templates: Clang in 18, and GCC in 14.
  if (compiler.gccVersion < 14)
    flags.emplace_back("-fclang-abi-compat=17");
  return flags;
}

Expected<bool> adoptHostFlags(Launch &launch, StringRef name,
                              ArrayRef<std::string> given, Options &options) {
  Expected<ClangFlags> flags = translateGccFlags(given);
  if (!flags)
    return flags.takeError();
  Expected<HostCompiler> compiler = inspect(launch, name);
  if (!compiler)
    return compiler.takeError();

  if (!compiler->isClang && is_contained(given, "-fsanitize=thread"))
    return inputError("Clang, which compiles this file, cannot use GCC's "
                      "thread sanitizer; build with clang++");

  std::vector<std::string> &host = options.build.hostFlags;
  options.flags = host = imitate(*compiler, launch.installation);
  StringRef level = "-O0";
  for (StringRef flag : flags->host)
    level = flag.starts_with("-O") ? flag : level;
  host.emplace_back(level);
  // The IR is made as for an optimiser in any case.
  if (level == "-O0")
    for (std::vector<std::string> *side : {&host, &options.flags})
      side->emplace_back("-U__OPTIMIZE__");
  // GCC relies on the aliasing rules only from -O2 on.
  if (is_contained({"-O", "-O0", "-O1", "-Og"}, level))
    host.emplace_back("-fno-strict-aliasing");
  append_range(host, flags->host);
  append_range(options.flags, flags->device);
  options.flags.emplace_back("-Wno-unknown-pragmas");

  options.build.usesGnuOpenMP = flags->hasOpenMP && !compiler->isClang;
  if (flags->hasOpenMP)
    for (std::vector<std::string> *side : {&host, &options.flags})
      append_values(*side, "-U_OPENMP", "-D_OPENMP=201511");
  return flags->hasFatalWarnings;
}

} // namespace gpurw
