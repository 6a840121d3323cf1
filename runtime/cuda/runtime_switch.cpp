//===- runtime_switch.cpp - Lets a CUDA program choose the emulator -------===//
//
// gpu-rewrite links a program with NVIDIA's static runtime, and has the linker
// wrap each of its functions. A wrapper jumps through a pointer, which this
// file turns to the emulator before the program's own constructors run.
//
//===----------------------------------------------------------------------===//

#include "../core/devices.h"
#include "../core/settings.h"
#include "driver.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
// Weak, since the toolkit that links may lack a function of the one that built.
#define GPURW_FUNCTION(name)                                                   \
  [[gnu::weak]] void __real_##name();                                          \
  [[gnu::used, gnu::visibility("hidden")]] void (*gpurw_to_##name)() =         \
      __real_##name;                                                           \
  asm(".pushsection .text\n"                                                   \
      ".globl __wrap_" #name "\n"                                              \
      ".type __wrap_" #name ", @function\n"                                    \
      "__wrap_" #name ": jmp *gpurw_to_" #name "(%rip)\n"                      \
      ".popsection");
#define GPURW_VARIANT(name, suffix) GPURW_FUNCTION(name##suffix)
#include "runtime_functions.inc"
#include "runtime_variants.inc"
#undef GPURW_FUNCTION

// Weak references alone would not bring NVIDIA's runtime out of its archive.
void __cudaGetProcAddress();
[[gnu::used]] static void (*const gpurw_anchor)() = __cudaGetProcAddress;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace gpurw {

static void turn_to(void *emulator) {
  const auto turn = [&](void (*&pointer)(), const char *name) {
    pointer = reinterpret_cast<void (*)()>(dlsym(emulator, name));
  };
#define GPURW_FUNCTION(name) turn(gpurw_to_##name, #name);
#include "runtime_functions.inc"
#include "runtime_variants.inc"
#undef GPURW_FUNCTION
#undef GPURW_VARIANT
}

/// Starting the driver is avoided where a GPU is plainly there, because the
/// program may yet fork, or set CUDA_VISIBLE_DEVICES.
static cuda_status look_for_gpu() {
  if (access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0)
    if (dlopen(nvidia_driver, RTLD_LAZY) != nullptr)
      return {true, ""};
  return probe_cuda();
}

[[gnu::constructor(101)]] static void choose_runtime() try {
  const device_choice choice = read_device_choice();
  if (choice == device_choice::emulator)
    turn_to(open_emulator());
  if (choice == device_choice::emulator || choice == device_choice::cuda)
    return;
  // CUDA kernels have no CPU back end, so `cpu` is as `auto` here.
  const cuda_status gpu = look_for_gpu();
  if (gpu.is_usable || dlopen(emulator_library, RTLD_LAZY) == nullptr)
    return;
  std::fprintf(stderr, "gpu-rewrite: running on the emulator, as %s\n",
               gpu.description.c_str());
  turn_to(open_emulator());
} catch (const std::exception &problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  std::exit(2);
}

} // namespace gpurw
