// RUN: %exits 7 gpu-rewrite run %s --device=cpu --arg='a b; $(c)' --arg 7 -- -DWORD=hello | FileCheck %s
// CHECK: hello a b; $(c) on cpu
// RUN: %exits 134 gpu-rewrite run %s --device=cpu -- -DWORD=hello | FileCheck %s --check-prefix=SIGNAL
// SIGNAL: the program was ended by a signal: Aborted

// RUN: env LD_LIBRARY_PATH=%recording-driver gpu-rewrite run %s --arg=x --arg=0 -- -DWORD=hello 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AUTO
// AUTO: gpu-rewrite: running on a recording driver
// AUTO: hello x on cuda

// Without a toolkit it still builds, and then stays off the GPU.
// RUN: gpu-rewrite compile %s --cuda-path=nowhere -o %t -- -DWORD=hello 2>&1 | FileCheck %s --check-prefix=CPU-ONLY
// RUN: env GPU_REWRITE_DEVICE=auto LD_LIBRARY_PATH=%recording-driver %t 'a b; $(c)' 0 | FileCheck %s
// CPU-ONLY: note: building for the CPU only: no CUDA toolkit

// RUN: env GPU_REWRITE_DEVICE=abacus %exits 1 %t x 0 | FileCheck %s --check-prefix=BAD-DEVICE
// BAD-DEVICE: GPU_REWRITE_DEVICE is 'abacus'; it takes auto, cuda, cpu or emulator
// RUN: env GPU_REWRITE_THREADS=2x %exits 1 %t x 0 | FileCheck %s --check-prefix=BAD-THREADS
// BAD-THREADS: GPU_REWRITE_THREADS is '2x'; it takes a number
#include <cstdio>
#include <cstdlib>
#include <gpu-rewrite/array.h>

#define TEXT(word) #word
#define QUOTE(word) TEXT(word)

int main(int argc, char **argv) try {
  if (argc < 3)
    std::abort();
  gpurw::array<int> v(3, 1);
  v = gpurw::map([](int x) { return x + 1; }, v);
  std::printf("%s %s on %s\n", QUOTE(WORD), argv[1], v.get_device().name());
  return std::atoi(argv[2]);
} catch (const gpurw::error &problem) {
  std::puts(problem.what());
  return 1;
}
