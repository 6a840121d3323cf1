// RUN: %exits 124 gpu-rewrite run %s --device=emulator --timeout=0.2 | FileCheck %s
// RUN: gpu-rewrite compile %s -o %t
// RUN: env GPU_REWRITE_DEVICE=emulator GPU_REWRITE_TIMEOUT=soon %exits 2 %t | FileCheck %s --check-prefix=SETTING
// SETTING: GPU_REWRITE_TIMEOUT is 'soon'; it takes a positive number of seconds
// RUN: %exits 2 gpu-rewrite run %s --timeout=-1 | FileCheck %s --check-prefix=OPTION
// OPTION: --timeout takes a positive number of seconds, not '-1'

// On another device, the limit is on the whole program.
// RUN: printf '#!/bin/sh\nexec sleep 100\n' > %t.sh && chmod +x %t.sh
// RUN: %exits 124 gpu-rewrite run %t.sh --device=cpu --timeout=0.1 | FileCheck %s --check-prefix=WHOLE
// WHOLE: the program was ended at the timeout
#include <cstdio>

// CHECK: the kernel is still running at the timeout of 0.2 s [cudaErrorLaunchTimeout]
// CHECK-NEXT: in kernel 'stall'
// CHECK-NEXT: at {{.*}}timeout.cu:
// CHECK: got 702
__global__ void stall(float *clock) {
  float time = 0;
  while (time < 1e9f)
    time += 1;
  *clock = time;
}

// CHECK: in kernel 'await'
// CHECK: got 702
__global__ void await(float *flag) {
  while (*static_cast<volatile float *>(flag) == 0)
    __syncthreads();
}

int main() {
  for (auto kernel : {stall, await}) {
    float *cell;
    cudaMalloc(&cell, sizeof(float));
    kernel<<<300, 64>>>(cell);
    std::fprintf(stderr, "got %d\n", cudaDeviceSynchronize());
    cudaDeviceReset();
  }
}
