//===- Loops.h - What decides when a loop of launches ends ------*- C++ -*-===//

#ifndef GPU_REWRITE_HOST_LOOPS_H
#define GPU_REWRITE_HOST_LOOPS_H

#include "Memory.h"
#include "gpu-rewrite/Plan/Facts.h"

namespace gpurw {

/// A test that can end a loop with a launch in it, and is no mere clock.
struct LoopTest {
  SourcePosition position;
  /// The memory that the tested value may come from.
  std::set<HostObject> objects;
  /// Whether a tolerance is tested against a value that came off the device.
  bool readsDevice = false;
  /// The stubs of the kernels that the loop launches.
  std::set<const llvm::Value *> launched;
};

std::vector<LoopTest> findLoopTests(llvm::Module &host, HostMemory &memory,
                                    const SourceFacts &source);

} // namespace gpurw

#endif // GPU_REWRITE_HOST_LOOPS_H
