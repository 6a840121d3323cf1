//===- Run.cpp - The run and doctor commands ------------------------------===//

#include "Commands.h"
#include "core/devices.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"

#include <sys/wait.h>

using namespace llvm;

namespace gpurw {

/// As shells report a program that a signal ended.
static constexpr int signalStatusBase = 128;

Expected<Device> chooseDevice(const Options &options,
                              const Installation &installation,
                              raw_ostream &log) {
  bool isCuda = any_of(options.files, isCudaFile);
  if (isCuda && options.device == Device::Cpu)
    return inputError("a CUDA program runs only on a GPU; --device=cpu is for "
                      "programs that use the array library");
  if (options.device == Device::Cpu)
    return Device::Cpu;
  cuda_status gpu = probe_cuda();
  if (!gpu.is_usable && (isCuda || options.device == Device::Cuda))
    return inputError("this program needs a GPU, but " + gpu.description +
                      "; 'gpu-rewrite compile' builds it for another machine");
  if (options.device == Device::Cuda)
    return Device::Cuda;
  if (gpu.is_usable && !isCuda &&
      errorToBool(
          CudaToolkit::find(options.cudaPath, installation).takeError()))
    gpu = {false, "there is no CUDA toolkit to build for the GPU"};
  log << "gpu-rewrite: running on " << (gpu.is_usable ? "" : "the CPU, as ")
      << gpu.description << "\n";
  return gpu.is_usable ? Device::Cuda : Device::Cpu;
}

Expected<int> runProgram(Session &session) {
  const Options &options = session.options;
  Expected<std::string> program = buildProgram(session);
  if (!program)
    return program.takeError();
  session.printSummary();
  session.log.flush();

  setenv("GPU_REWRITE_DEVICE", options.device == Device::Cuda ? "cuda" : "cpu",
         /*replace=*/1);
  SmallVector<StringRef> command{*program};
  append_range(command, options.programArguments);
  std::string cause;
  sys::ProcessInfo child =
      sys::ExecuteNoWait(*program, command, std::nullopt, {}, 0, &cause);
  int status = 0;
  if (child.Pid == sys::ProcessInfo::InvalidPid ||
      sys::RetryAfterSignal(-1, waitpid, child.Pid, &status, 0) < 0)
    return inputError("cannot run the program: " + cause);
  if (WIFEXITED(status))
    return WEXITSTATUS(status);
  session.log << "gpu-rewrite: the program was ended by a signal: "
              << strsignal(WTERMSIG(status)) << "\n";
  return signalStatusBase + WTERMSIG(status);
}

void printDiagnosis(Session &session) {
  raw_ostream &out = session.out;
  out << "Clang:        " << LLVM_VERSION_STRING << ", "
      << session.installation.clang << "\n";
  Expected<const CudaToolkit &> toolkit = session.getToolkit();
  out << "CUDA toolkit: ";
  if (toolkit)
    out << toolkit->major << "." << toolkit->minor << ", " << toolkit->root
        << "\n";
  else
    out << toString(toolkit.takeError()) << "\n";
  out << "GPU:          " << probe_cuda().description << "\n";
  out << "CPU:          " << sys::getHostCPUName() << ", " << describe_cpu()
      << "\n";
}

} // namespace gpurw
