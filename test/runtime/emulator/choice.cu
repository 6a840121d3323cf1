// A built program loads the emulator only when it is chosen, or there is no GPU.
// RUN: gpu-rewrite compile %s -o %t
// RUN: llvm-readelf --needed-libs %t | FileCheck %s --check-prefix=NEEDED --implicit-check-not=cuda --implicit-check-not=Emulator
// NEEDED: libc.so
// RUN: env GPU_REWRITE_DEVICE=emulator %t 2>&1 | FileCheck %s --implicit-check-not=running
// RUN: env GPU_REWRITE_DEVICE=cuda CUDA_VISIBLE_DEVICES= %exits 1 %t | FileCheck %s --check-prefix=REAL
// REAL: emulator loaded: 0
// RUN: env GPU_REWRITE_DEVICE=abacus %exits 2 %t | FileCheck %s --check-prefix=BAD
// BAD: it takes auto, cuda, cpu or emulator

// RUN: %if no-gpu %{ env GPU_REWRITE_DEVICE=auto %t 2>&1 | FileCheck %s --check-prefixes=AUTO,CHECK %}
// RUN: %if no-gpu %{ gpu-rewrite run %s 2>&1 | FileCheck %s --check-prefixes=AUTO,CHECK %}
// AUTO: gpu-rewrite: running on the emulator, as
// CHECK: emulator loaded: 1
// CHECK-NEXT: 42 on gpu-rewrite emulator

// With a driver that has a GPU, neither takes the emulator.
// RUN: env LD_LIBRARY_PATH=%recording-driver GPU_REWRITE_DEVICE=auto %exits 1 %t | FileCheck %s --check-prefix=REAL
// RUN: env LD_LIBRARY_PATH=%recording-driver %exits 1 gpu-rewrite run %s | FileCheck %s --check-prefix=GPU
// GPU: running on a recording driver
// GPU: emulator loaded: 0

// RUN: %exits 2 gpu-rewrite run %t --no-rewrite | FileCheck %s --check-prefix=BUILT
// BUILT: is already built, so it takes no other files and no compiler options
#include <cstdio>
#include <dlfcn.h>

__global__ void answer(int *out) { *out = 42; }

// Constructors and destructors may use CUDA too.
struct Cell {
  Cell() { cudaMallocManaged(&value, sizeof(int)); }
  ~Cell() { cudaFree(value); }
  int *value = nullptr;
} cell;

int main() {
  std::printf("emulator loaded: %d\n", dlopen("libgpurwEmulator.so", RTLD_LAZY | RTLD_NOLOAD) != nullptr);
  cudaDeviceProp card;
  if (cudaGetDeviceProperties(&card, 0) != cudaSuccess)
    return 1;
  answer<<<1, 1>>>(cell.value);
  cudaDeviceSynchronize();
  std::printf("%d on %s\n", *cell.value, card.name);
}
