// What nvcc accepts and Clang alone does not.
// RUN: nvcc -arch=sm_90 -c %s -o %t.o
// RUN: %ptx %s --arch=sm_90 --math=accurate | FileCheck %s
// RUN: gpu-rewrite compile %s -o %t && %t

// CHECK-LABEL: .entry hints
// CHECK: ld.global.ca.b32
// CHECK: st.global.cs.b32
// CHECK: st.global.cg.v2.b64
extern "C" __global__ void hints(float *v, int4 *wide) {
  __stcs(v, __ldca(v + 1));
  __stcg(wide, wide[1]);
}

// CHECK-LABEL: .entry atomics
// CHECK: ld.acquire.sys
extern "C" __global__ void atomics(int *v) {
  v[1] = __nv_atomic_load_n(v, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE);
}

// CHECK-LABEL: .entry numbers
// CHECK: sqrt.rn.f32
// CHECK: st.global.b64 {{.*}}, 9221120237041090560;
extern "C" __global__ void numbers(float *v, double *out) {
  *v = sqrtf(*v);
  *out = nan("");
}

struct Shape {
  __device__ __noinline__ Shape() {}
  __device__ virtual float area() const = 0;
};
struct Square : Shape {
  __device__ float area() const override { return 4; }
};
__global__ void virtuals(Shape **out) { *out = new Square; }

int main() {
  bool ok = min(2, 3) == 2 && max(2.5f, 1.0) == 2.5 && min(-1, 1u) == 1 && max(NAN, 1.0f) == 1;
  return !(ok && isfinite(1.0) && !isnan(1.0f));
}
