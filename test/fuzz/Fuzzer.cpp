//===- Fuzzer.cpp - What libFuzzer and the sanitizers call ----------------===//

#include "Fuzzer.h"

#include <cstdint>
#include <sanitizer/asan_interface.h>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer wants this name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  gpurw::fuzz({reinterpret_cast<const char *>(data), size});
  return 0;
}

/// LLVM's allocators poison memory in our files, and its library, which has no
/// sanitizers, would never lift that.
const char *__asan_default_options() { return "allow_user_poisoning=0"; }
