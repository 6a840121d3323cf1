//===- Stubs.h - How Clang registers and launches kernels -------*- C++ -*-===//

#ifndef GPU_REWRITE_HOST_STUBS_H
#define GPU_REWRITE_HOST_STUBS_H

#include "llvm/IR/Instructions.h"

#include <map>

namespace gpurw {

/// The operands of `cudaLaunchKernel`. A `dim3` takes two: x and y, and z.
enum LaunchOperand : uint8_t {
  LaunchedFunction,
  GridSize,
  BlockSize = GridSize + 2,
  LaunchArguments = BlockSize + 2,
  SharedBytes,
  Stream,
};

/// Whether `call` has the operands of `cudaLaunchKernel`, and does what it
/// does.
bool isLaunch(const llvm::CallBase &call);

/// The calls that tell the runtime of a kernel's stub, or with `ofVariables`,
/// of a device variable's shadow. By the symbol on the device.
std::map<std::string, llvm::CallBase *> findRegistrations(llvm::Module &host,
                                                          bool ofVariables);

inline llvm::Value *getRegistered(const llvm::CallBase *registration) {
  return registration->getArgOperand(1);
}

} // namespace gpurw

#endif // GPU_REWRITE_HOST_STUBS_H
