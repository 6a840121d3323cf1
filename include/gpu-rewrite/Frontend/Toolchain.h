//===- Toolchain.h - What gpu-rewrite builds with ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_TOOLCHAIN_H
#define GPU_REWRITE_FRONTEND_TOOLCHAIN_H

#include "llvm/Support/Error.h"

#include <string>

namespace gpurw {

/// gpu-rewrite's own files, and the Clang that it was built against.
struct Installation {
  std::string program;
  std::string resources;
  std::string clang;

  static llvm::Expected<Installation> find(const char *programName);
  std::string getResource(llvm::StringRef name) const;
};

struct CudaToolkit {
  std::string root;
  /// The folder of ptxas and its kin.
  std::string tools;
  unsigned major = 0;
  unsigned minor = 0;

  /// Takes `requested` or `CUDA_PATH` if set. Otherwise looks at `nvcc` on the
  /// path, the usual folders, and the copy that `tools/dev` installs.
  static llvm::Expected<CudaToolkit> find(llvm::StringRef requested,
                                          const Installation &installation);

  std::string getTool(llvm::StringRef name) const {
    return (tools + "/" + name).str();
  }
  std::string getLibdevice() const {
    return root + "/nvvm/libdevice/libdevice.10.bc";
  }
  std::string getLibraryFolder() const;

  /// The newest version of PTX that both LLVM and this toolkit know for `arch`,
  /// as a target feature.
  std::string getPtxFeature(llvm::StringRef arch) const;

  /// Refuses an architecture that LLVM or this toolkit lacks.
  llvm::Error checkArch(llvm::StringRef arch) const;
};

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_TOOLCHAIN_H
