//===- NvccSource.h - One CUDA file of an nvcc command ----------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_LAUNCH_NVCCSOURCE_H
#define GPU_REWRITE_LIB_DRIVER_LAUNCH_NVCCSOURCE_H

#include "Launch.h"

namespace gpurw {

enum class NvccGoal : uint8_t {
  Object,
  Ptx,
  Cubin,
  Fatbin,
  Dependencies,
  Digest
};

struct NvccSource {
  /// The arguments with which nvcc would take the source to `goal`.
  std::vector<std::string> getArguments() const;
  /// The same for another result, and with no other file written.
  std::vector<std::string> getArguments(llvm::StringRef phase,
                                        const std::string &result) const;

  std::string path;
  NvccGoal goal = NvccGoal::Object;
  /// All of nvcc's options that bear on the code.
  std::vector<std::string> flags;
  /// Those that say what to write, and where.
  std::vector<std::string> outputFlags;
  /// For `Digest`, or if the result is a temporary object, what the user would
  /// call it.
  std::string name;
  DependencyRequest dependencies;
  bool keepsSteps = false;
};

/// Returns the exit status.
llvm::Expected<int> buildNvccSource(Launch &launch, NvccSource source);
/// The same for a C or C++ file, whose object a plan may change.
llvm::Expected<int> buildHostSource(Launch &launch, const NvccSource &source);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_LAUNCH_NVCCSOURCE_H
