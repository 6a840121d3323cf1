// Host code that follows a device pointer crashes, as it does with a GPU.
// RUN: %exits 139 %emulate %s | FileCheck %s
// CHECK: ended by a signal: Segmentation fault

int main() {
  volatile int *values;
  cudaMalloc(&values, sizeof(int));
  return *values;
}
