//===- NvccSteps.h - What nvcc would do with a source -----------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_LAUNCH_NVCCSTEPS_H
#define GPU_REWRITE_LIB_DRIVER_LAUNCH_NVCCSTEPS_H

#include "../Options.h"

namespace gpurw {

/// nvcc's own reading of its command line, from `--dryrun`. It settles the
/// architectures, the host's flags, and those of ptxas and fatbinary.
struct NvccSteps {
  using Words = std::vector<std::string>;

  struct DevicePass {
    /// Such as `sm_80`.
    std::string arch;
    /// The file that the later steps read.
    std::string ptx;
  };

  /// `text` is what nvcc prints for one source.
  static NvccSteps read(llvm::StringRef text);

  /// Fails if the device's compiler would get a flag that changes the meaning
  /// of the code, and that gpu-rewrite lacks.
  llvm::Error applyDeviceFlags(Options &options) const;
  bool embedsPtx() const;

  /// Folders that may be the toolkit's, the likeliest first.
  Words roots;
  std::string hostCompiler;
  /// Without what Clang has its own way to say.
  Words hostFlags;
  std::vector<DevicePass> passes;
  Words deviceFlags;
  /// The commands of ptxas, and of fatbinary if there is one.
  std::vector<Words> assemblies;
  Words bundling;
  /// The file that the last step writes.
  std::string output;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_LAUNCH_NVCCSTEPS_H
