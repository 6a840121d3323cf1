//===- driver.h - What the driver's functions share -------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_API_DRIVER_H
#define GPU_REWRITE_RUNTIME_EMULATOR_API_DRIVER_H

#include "entry.h"

#include <cuda.h>

namespace gpurw::emulator {

/// Throws unless the driver is started and, if one is needed, this thread has a
/// context. The runtime does both for a program that uses it.
void check_driver(needs need);

template <class Body>
CUresult driver_call(Body body, needs need = needs::context,
                     const char *name = __builtin_FUNCTION()) {
  const status result = enter(name, need, [&](device &gpu) {
    check_driver(need);
    body(gpu);
  });
  return static_cast<CUresult>(
      result == status::invalid_configuration ? status::invalid_value : result);
}

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_API_DRIVER_H
