//===- Devices.cpp - Chooses a device, and the doctor command -------------===//

#include "core/devices.h"
#include "Commands.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace gpurw {

/// The emulator imitates one major version of CUDA, whose headers it was built
/// with.
Error checkEmulator(const Options &options, const Installation &installation) {
  if (!sys::fs::exists(installation.getResource("libgpurwEmulator.so")))
    return inputError(
        "this gpu-rewrite was built without the emulator, which "
        "needs the headers of CUDA 13; install them and build it again");
  if (options.runsBuiltProgram)
    return Error::success();
  Expected<CudaToolkit> toolkit =
      CudaToolkit::find(options.cudaPath, installation);
  if (!toolkit)
    return toolkit.takeError();
  if (!findEmulatorWraps(installation, *toolkit))
    return inputError("the emulator needs CUDA 13, and the toolkit in " +
                      toolkit->root + " is CUDA " + Twine(toolkit->major));
  return Error::success();
}

static Error checkChoice(const Options &options,
                         const Installation &installation) {
  if (options.device == Device::Emulator)
    return checkEmulator(options, installation);
  if (!options.statisticsFile.empty())
    return inputError("only the emulator counts instructions; with --stats, "
                      "use --device=emulator");
  if (options.device == Device::Cpu && any_of(options.files, isCudaFile))
    return inputError(
        "a CUDA program runs on a GPU or with --device=emulator; --device=cpu "
        "is for programs that use the array library");
  // A launcher may reach a GPU that this machine lacks.
  if (options.device == Device::Cuda && options.trials.launcher.empty())
    if (cuda_status gpu = probe_cuda(); !gpu.is_usable)
      return inputError("--device=cuda needs a GPU, but " + gpu.description +
                        "; --device=emulator needs none");
  return Error::success();
}

Expected<Device> chooseDevice(const Options &options,
                              const Installation &installation,
                              raw_ostream &log) {
  if (options.device != Device::Auto) {
    if (Error error = checkChoice(options, installation))
      return error;
    return options.device;
  }
  bool isCuda = options.runsBuiltProgram || any_of(options.files, isCudaFile);
  bool counts = !options.statisticsFile.empty();
  cuda_status gpu =
      counts ? cuda_status{false, "--stats needs it"} : probe_cuda();
  if (gpu.is_usable && !isCuda &&
      errorToBool(
          CudaToolkit::find(options.cudaPath, installation).takeError()))
    gpu = {false, "there is no CUDA toolkit to build for the GPU"};
  if (gpu.is_usable) {
    log << "gpu-rewrite: running on " << gpu.description << "\n";
    return Device::Cuda;
  }
  bool emulates = isCuda || counts;
  if (emulates)
    if (Error error = checkEmulator(options, installation))
      return error;
  log << "gpu-rewrite: running on the " << (emulates ? "emulator" : "CPU")
      << ", as " << gpu.description << "\n";
  return emulates ? Device::Emulator : Device::Cpu;
}

void printDiagnosis(Session &session) {
  raw_ostream &out = session.out;
  const Installation &installation = session.installation;
  out << "Clang:        " << LLVM_VERSION_STRING << ", " << installation.clang
      << "\n";
  Expected<const CudaToolkit &> toolkit = session.getToolkit();
  out << "CUDA toolkit: ";
  if (toolkit)
    out << toolkit->major << "." << toolkit->minor << ", "
        << sys::path::parent_path(toolkit->tools) << "\n";
  else
    out << toString(toolkit.takeError()) << "\n";
  auto printProgram = [&](StringRef label, ArrayRef<StringRef> names,
                          StringRef remedy) {
    out << left_justify(label, 14);
    for (StringRef name : names) {
      if (ErrorOr<std::string> path = sys::findProgramByName(name)) {
        out << *path << "\n";
        return;
      }
    }
    out << "not on the PATH; " << remedy << "\n";
  };
  printProgram("nvcc:", {"nvcc"},
               "for 'launch', add the toolkit's bin folder to it");
  printProgram(
      "C++ compiler:", {"g++", "c++"},
      "Clang needs its headers and its linker: install the package g++");
  out << "GPU:          " << probe_cuda().description << "\n";
  out << "CPU:          " << sys::getHostCPUName() << ", " << describe_cpu()
      << "\n";
  std::string problem = toString(checkEmulator(session.options, installation));
  out << "Emulator:     "
      << (problem.empty() ? installation.getResource("emulator") : problem)
      << "\n";
}

} // namespace gpurw
