//===- Driver.h - The commands of gpu-rewrite -------------------*- C++ -*-===//

#ifndef GPU_REWRITE_DRIVER_DRIVER_H
#define GPU_REWRITE_DRIVER_DRIVER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace gpurw {

inline constexpr int badInputStatus = 2;
inline constexpr int internalErrorStatus = 3;

llvm::StringRef getVersion();

/// Carries out the command line `arguments`, which start with the program's
/// name, and returns the exit status.
int runDriver(llvm::ArrayRef<const char *> arguments, llvm::raw_ostream &out,
              llvm::raw_ostream &log);

} // namespace gpurw

#endif // GPU_REWRITE_DRIVER_DRIVER_H
