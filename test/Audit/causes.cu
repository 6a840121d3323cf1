// Each line that is marked gets a warning or a remark, and no other line does.
// RUN: %exits 1 gpu-rewrite audit %s | grep -v -e '^ ' -e '^__' | FileCheck %s --implicit-check-not=warning: --implicit-check-not=remark:
#include <cstdio>

constexpr double gravity = 9.81;

// CHECK: :[[@LINE+1]]:48: warning: float code runs in FP64: the literal 0.3 is a double [promotion]
__device__ float helper(float x) { return x *  0.3; }

__global__ void accidents(float *v, int i) {
  // CHECK-NEXT: :[[@LINE+1]]:10: note: called from 'accidents'
  v[0] = helper(v[0]);
  v[1] = v[1] * gravity; // CHECK: :[[@LINE]]:17: warning: {{.*}} 'gravity' is a double
  v[2] = i * 0.1;        // CHECK: :[[@LINE]]:14: warning: {{.*}} the literal 0.1
  v[3] = sqrt(i);        // CHECK: :[[@LINE]]:10: warning: {{.*}} the double 'sqrt'
  if (v[4] > 0.1)        // CHECK: :[[@LINE]]:14: warning: {{.*}} the literal 0.1
    v[4] = 0;
  const auto scaled = v[5] * 0.7; // CHECK: :[[@LINE]]:30: warning: {{.*}} the literal 0.7
  v[5] = scaled * scaled;
}

__global__ void harmless(float *v) {
  v[0] = v[0] * float(1.0 / 3.0) + sinf(v[1]);
  v[1] = sqrt(2.0) / 3;
  v[2] = v[2] * 0.5;
  if (v[3] > 0.0)
    printf("%f %f\n", v[3], v[3] * 0.1);
  const float unused = v[4] * 0.1;
  if (sizeof(unused) > 4)
    v[5] *= 0.1;
}

__global__ void deliberate(float *v, double *total, long *index) {
  *total += v[0] * 0.1;              // CHECK: :[[@LINE]]:{{.*}} remark: kept in double: it works on doubles in memory [deliberate]
  v[1] = (double)v[1] * v[2] + v[3]; // CHECK: :[[@LINE]]:{{.*}} remark: kept in double: a cast asks for double [deliberate]
  v[4] = log(v[4] + 1e-300);         // CHECK: :[[@LINE]]:{{.*}} remark: {{.*}} [magnitude]
  // CHECK: :[[@LINE+1]]:{{.*}} remark: {{.*}} [keep-comment]
  v[5] *= 0.1; // gpu-rewrite: keep
  index[0] /= index[1]; // CHECK: :[[@LINE]]:{{.*}} remark: kept in 64 bits: {{.*}} [wide-integer]
}
// CHECK: gpu-rewrite: 6 accidental promotions, and 5 other lines with 64-bit work
