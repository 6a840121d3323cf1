//===- Toolchain.cpp - What gpu-rewrite builds with -----------------------===//

#include "gpu-rewrite/Frontend/Toolchain.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace gpurw {
namespace {

struct Architecture {
  StringLiteral name;
  /// The first toolkit that has it, as major * 10 + minor.
  unsigned since;
  /// The last one.
  unsigned until = UINT_MAX;
};

} // namespace

static constexpr Architecture architectures[] = {
    {"sm_50", 120, 129}, {"sm_52", 120, 129}, {"sm_53", 120, 129},
    {"sm_60", 120, 129}, {"sm_61", 120, 129}, {"sm_62", 120, 129},
    {"sm_70", 120, 129}, {"sm_72", 120, 129}, {"sm_75", 120},
    {"sm_80", 120},      {"sm_86", 120},      {"sm_87", 120},
    {"sm_88", 130},      {"sm_89", 120},      {"sm_90", 120},
    {"sm_90a", 120},     {"sm_100", 128},     {"sm_100a", 128},
    {"sm_100f", 129},    {"sm_103", 129},     {"sm_103a", 129},
    {"sm_103f", 129},    {"sm_110", 130},     {"sm_110a", 130},
    {"sm_110f", 130},    {"sm_120", 128},     {"sm_120a", 128},
    {"sm_120f", 129},    {"sm_121", 129},     {"sm_121a", 129},
    {"sm_121f", 129}};

static constexpr StringLiteral howToGetToolkit =
    "install CUDA 12 or later, name its folder with --cuda-path or CUDA_PATH, "
    "or in gpu-rewrite's source tree run 'tools/dev build' to fetch NVIDIA's "
    "packages";

Expected<Installation> Installation::find(const char *programName) {
  static int anchor = 0;
  std::string program = sys::fs::getMainExecutable(programName, &anchor);
  StringRef prefix = sys::path::parent_path(sys::path::parent_path(program));
  Installation installation{program, (prefix + "/lib/gpu-rewrite").str(),
                            GPURW_CLANG};
  if (!sys::fs::exists(installation.resources))
    return inputError("'" + installation.resources +
                      "' is missing; the folders bin and lib of an "
                      "installation move together");
  if (!sys::fs::exists(installation.clang))
    return inputError("'" + installation.clang +
                      "' is missing; install the package clang-22");
  return installation;
}

std::string Installation::getResource(StringRef name) const {
  return (resources + "/" + name).str();
}

static Expected<CudaToolkit> inspectToolkit(StringRef root) {
  CudaToolkit toolkit{root.str(), root.str() + "/bin"};
  // Conda keeps all but the programs a level down.
  if (std::string target = root.str() + "/targets/x86_64-linux";
      !sys::fs::exists(root + "/include/cuda.h") && sys::fs::exists(target))
    toolkit.root = target;
  std::string header = toolkit.root + "/include/cuda.h";
  for (const std::string &needed :
       {header, toolkit.getTool("ptxas"), toolkit.getLibdevice()})
    if (!sys::fs::exists(needed))
      return inputError("no CUDA toolkit in '" + root + "': '" + needed +
                        "' is missing; " + howToGetToolkit);
  unsigned version = 0;
  if (auto text = MemoryBuffer::getFile(header))
    (*text)
        ->getBuffer()
        .split("#define CUDA_VERSION")
        .second.ltrim()
        .consumeInteger(10, version);
  toolkit.major = version / 1000;
  toolkit.minor = version % 1000 / 10;
  if (toolkit.major < 12)
    return inputError("the CUDA toolkit in '" + root + "' is too old; " +
                      howToGetToolkit);
  return toolkit;
}

Expected<CudaToolkit> CudaToolkit::find(StringRef requested,
                                        const Installation &installation) {
  if (!requested.empty())
    return inspectToolkit(requested);
  if (std::optional<std::string> root = sys::Process::GetEnv("CUDA_PATH");
      root && !root->empty())
    return inspectToolkit(*root);

  SmallVector<std::string> roots;
  SmallString<128> nvcc;
  if (auto found = sys::findProgramByName("nvcc");
      found && !sys::fs::real_path(*found, nvcc))
    roots.push_back(sys::path::parent_path(sys::path::parent_path(nvcc)).str());
  roots.append(
      {"/usr/local/cuda", "/opt/cuda", installation.getResource("cuda")});
  for (const std::string &root : roots)
    if (std::optional<CudaToolkit> toolkit =
            expectedToOptional(inspectToolkit(root)))
      return *toolkit;
  return inputError("no CUDA toolkit found; " + howToGetToolkit);
}

std::string CudaToolkit::getLibraryFolder() const {
  return sys::fs::exists(root + "/lib64") ? root + "/lib64" : root + "/lib";
}

static const Architecture *findArchitecture(StringRef name) {
  const Architecture *found =
      find_if(architectures,
              [&](const Architecture &known) { return known.name == name; });
  return found == std::end(architectures) ? nullptr : found;
}

std::string CudaToolkit::getPtxFeature(StringRef arch) const {
  const Architecture *known = findArchitecture(arch);
  if (known && known->since >= 130)
    return "+ptx90";
  if (major > 12)
    return "+ptx88";
  // CUDA 12.6 kept PTX 8.5, so later releases are one behind.
  return "+ptx8" + std::to_string(minor > 5 ? minor - 1 : minor);
}

Error CudaToolkit::checkArch(StringRef arch) const {
  SmallVector<StringRef> names;
  for (const Architecture &known : architectures)
    if (unsigned version = (major * 10) + minor;
        known.since <= version && version <= known.until)
      names.push_back(known.name);
  if (is_contained(names, arch))
    return Error::success();
  return inputError("unknown architecture '" + arch + "'; with CUDA " +
                    Twine(major) + "." + Twine(minor) + ", --arch takes " +
                    join(names, ", "));
}

} // namespace gpurw
