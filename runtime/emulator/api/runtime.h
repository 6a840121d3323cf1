//===- runtime.h - What the runtime's functions share -----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_API_RUNTIME_H
#define GPU_REWRITE_RUNTIME_EMULATOR_API_RUNTIME_H

#include "entry.h"

#include <cuda_runtime_api.h>

namespace gpurw::emulator {

template <class Body>
cudaError_t runtime_call(Body body, needs need = needs::context,
                         const char *name = __builtin_FUNCTION()) {
  return static_cast<cudaError_t>(remember(enter(name, need, [&](device &gpu) {
    start_driver_for_runtime();
    body(gpu);
  })));
}

/// The kernel that a host function stands for.
kernel &find_kernel(const void *host_function);

/// The device's copy of a host variable.
const region &find_symbol(const void *host_variable);

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_API_RUNTIME_H
