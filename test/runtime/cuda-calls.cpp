// The CUDA back end against a driver that only takes notes. No kernel runs here. The emulator does
// each piece of work at once, so only this test sees whether streams wait for each other.
// RUN: gpu-rewrite compile %s -o %t -- -g
// RUN: env GPU_REWRITE_DEVICE=cuda LD_LIBRARY_PATH=%recording-driver %t | FileCheck %s
// RUN: env GPU_REWRITE_DEVICE=cuda LD_LIBRARY_PATH=%recording-driver FAILING_CALL=launch %t | FileCheck %s --check-prefix=FAILS
// RUN: %ptx %s | FileCheck %s --check-prefix=PTX --implicit-check-not=.local
#include <cstdio>
#include <gpu-rewrite/array.h>

// PTX: .entry gpurw_kernel_0(
// PTX: st.global.b32
// PTX: .entry gpurw_kernel_1(
// PTX: st.shared.b32
// PTX: barrier.sync
// PTX: {{atom|red}}{{.*}}.global.add.f32

static void scale(gpurw::array<float> &to, const gpurw::array<float> &from) { to = from * 2; }

int main() try {
  // CHECK: driver: allocate 4000
  // CHECK-NEXT: driver: upload 4000
  // CHECK-NEXT: driver: synchronize 0
  gpurw::array<float> v(std::vector<float>(1000));
  // Blocks of 128 fill the multiprocessor, and those of 256 do not.
  // CHECK-NEXT: driver: load
  // CHECK-NEXT: driver: gpurw_kernel_0
  // CHECK-NEXT: driver: gpurw_kernel_0<<<8, 128, 0, 0>>>
  // CHECK-NEXT: driver: launch 1000
  scale(v, v);

  // CHECK-NEXT: driver: allocate 4000
  auto w = gpurw::uninitialized<float>(1000);
  {
    // Another stream waits for the writer, once.
    // CHECK-NEXT: driver: record 0
    // CHECK-NEXT: driver: wait 1
    // CHECK-NEXT: driver: gpurw_kernel_0<<<8, 128, 0, 1>>>
    // CHECK-NEXT: driver: launch 1000
    // CHECK-NEXT: driver: gpurw_kernel_0<<<8, 128, 0, 1>>>
    // CHECK-NEXT: driver: launch 1000
    const gpurw::scope on{gpurw::stream()};
    scale(w, v);
    scale(w, v);
  }
  // A second reader does not wait for the first.
  // CHECK-NEXT: driver: download 4000
  // CHECK-NEXT: driver: synchronize 0
  v.to_vector();

  // Memory that a stream is using is not freed, and its next user waits.
  // CHECK-NEXT: driver: record 1
  // CHECK-NEXT: driver: wait 0
  // CHECK-NEXT: driver: gpurw_kernel_1
  // CHECK-NEXT: driver: gpurw_kernel_1<<<20, 50, 200, 0>>>
  // CHECK-NEXT: driver: launch 50
  w = {};
  w = gpurw::uninitialized<float>(1000);
  const auto gather = [](gpurw::group_item<1> at, gpurw::span<float> out, gpurw::span<float> tile) {
    tile[at.local(0)] = at[0];
    at.barrier();
    gpurw::atomic_add(out[0], tile[0]);
  };
  gpurw::launch(1000, gpurw::group(50), gather, w, gpurw::shared<float>());

  // CHECK-NEXT: driver: allocate 4000
  // CHECK-NEXT: driver: download 4000
  // CHECK-NEXT: driver: synchronize 0
  // CHECK-NEXT: driver: upload 4000
  // CHECK: the arrays are on different devices, cuda:1 and cuda:0
  scale(v, v.to(gpurw::get_device("cuda:1")));
} catch (const gpurw::error &problem) {
  // FAILS: CUDA could not launch a kernel: out of memory (error 2)
  std::puts(problem.what());
}
