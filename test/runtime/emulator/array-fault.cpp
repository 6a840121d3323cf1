// The CUDA back end turns a fault into an exception, and the emulator gives its line.
// RUN: %exits 1 %emulate %s | FileCheck %s
#include <cstdio>
#include <gpu-rewrite/array.h>

int main() try {
  const gpurw::array<int> indices(3, 1 << 28);
  const auto lookUp = [](int index) {
    const volatile int table[] = {1, 2};
    // CHECK: is out of bounds
    // CHECK: at {{.*}}array-fault.cpp:[[@LINE+1]]:
    return table[index];
  };
  gpurw::map(lookUp, indices).to_vector();
} catch (const gpurw::error &problem) {
  // CHECK: an illegal memory access was encountered (error 700)
  std::puts(problem.what());
  return 1;
}
