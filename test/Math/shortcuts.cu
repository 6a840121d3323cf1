// RUN: %ptx %s | FileCheck %s
// RUN: %ptx %s --math=accurate | FileCheck %s --check-prefix=ACCURATE --implicit-check-not=rsqrt --implicit-check-not=tanh.approx
// RUN: %ptx %s --math=fastest | FileCheck %s --check-prefix=FASTEST
// RUN: gpu-rewrite %s | grep -v '^ *//' | FileCheck %s --check-prefix=SOURCE
// RUN: gpu-rewrite %s -- --use_fast_math 2>%t.log | grep -v '^ *//' | FileCheck %s --check-prefix=OWN
// RUN: FileCheck %s --check-prefix=OWN-LOG < %t.log

// CHECK-LABEL: .entry roots(
// CHECK: rsqrt.approx.f32
// CHECK: rcp.approx.f32
// CHECK: sqrt.approx.f32
// CHECK: sqrt.rn.f32
// ACCURATE: rcp.rn.f32
extern "C" __global__ void roots(float *v, int *count) {
  // SOURCE: v[0] = v[1] * rsqrtf(v[0] + 0.1f);
  v[0] = v[1] / sqrt(v[0] + 0.1);
  v[2] = 1.0 / (v[2] + 0.1);
  v[3] = sqrt(v[3] * 0.1);
  *count = sqrtf(v[4]);
}

// One reduction of the angle serves both results.
// CHECK-LABEL: .entry both(
// CHECK: cvt.rni.s32.f32
// CHECK-NOT: cvt.rni.s32.f32
// CHECK-LABEL: .entry split(
extern "C" __global__ void both(const float *in, float2 *out) { *out = make_float2(sin(*in * 0.1), cos(*in * 0.1)); }

// CHECK-NOT: fma.rn.f64
// FASTEST: sin.approx.ftz.f32
// FASTEST: tanh.approx.f32
extern "C" __global__ void split(float *v) {
  // SOURCE: float s, c;
  // SOURCE-NEXT: sincosf(v[0] * 0.1f, &s, &c);
  // SOURCE-NEXT: v[1] = tanhf(s * c);
  double s, c;
  sincos(v[0] * 0.1, &s, &c);
  v[1] = tanh(s * c);
}

// Under the user's own flag, `cosf` would be `__cosf` for any angle.
extern "C" __global__ void ownFlags(float *v) {
  // OWN: v[0] = (float)cos((double)(v[0] * 0.3f)) + __expf(v[1] * 0.3f);
  // OWN-LOG: :[[@LINE+1]]:10: remark: kept in double: your fast-math flag {{.*}} [intrinsic-domain]
  v[0] = cos(v[0] * 0.3) + exp(v[1] * 0.3);
}
