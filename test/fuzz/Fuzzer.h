//===- Fuzzer.h - What each fuzzer defines ----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TEST_FUZZ_FUZZER_H
#define GPU_REWRITE_TEST_FUZZ_FUZZER_H

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace gpurw {

/// `input` ends where its allocation does, so a read past it is caught.
void fuzz(std::string_view input);

inline void expect(bool holds, const char *claim) {
  if (holds)
    return;
  std::fprintf(stderr, "this does not hold: %s\n", claim);
  std::abort();
}

} // namespace gpurw

#endif // GPU_REWRITE_TEST_FUZZ_FUZZER_H
