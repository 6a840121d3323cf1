// RUN: gpu-rewrite %s --explain 2>%t.log | grep -v '^ *//' | FileCheck %s
// RUN: FileCheck %s --check-prefix=GROUND < %t.log
// RUN: %ptx %s | FileCheck %s --check-prefix=PTX
// RUN: %exits 2 gpu-rewrite %s -- -DSYNTAX | FileCheck %s --check-prefix=SYNTAX
// RUN: %exits 2 gpu-rewrite %s -- -DNAME | FileCheck %s --check-prefix=NAME

// gpu-rewrite: range(angle, -pi, pi) range(in, 2, 1e6)
__global__ void parameters(float angle, const float *in, float *out) {
  // CHECK: out[0] = __cosf(angle) + __logf(in[threadIdx.x]) + logf(out[1]);
  // GROUND: :[[@LINE+1]]:12: remark: made cheaper: {{.*}}, given a range that a comment or the config promises
  out[0] = cosf(angle) + logf(in[threadIdx.x]) + logf(out[1]);
}

__global__ void stretch(float x, float y, float *out) {
  // CHECK: out[0] = cosf(x);
  out[0] = cosf(x);
  if (out[9] > 0) {
    // gpu-rewrite: range(x, 0, 1)
    out[1] = 0;
    // CHECK: out[2] = __cosf(x);
    out[2] = cosf(x);
  }
  // CHECK: out[3] = cosf(x);
  out[3] = cosf(x);
  // The promise is about the new value.
  // CHECK: y = cosf(y) * out[8];
  // CHECK-NEXT: out[4] = __cosf(y);
  y = cosf(y) * out[8]; // gpu-rewrite: range(y, -1, 1)
  out[4] = cosf(y);
}

// A range can also warn of sizes that the code does not show.
__global__ void huge(const double *in, float *out) {
  const double mass = in[0]; // gpu-rewrite: range(mass, 1e20, 1e30)
  // CHECK: *out = {{.*}}(mass * mass);
  // GROUND: :[[@LINE+1]]:19: remark: kept in double: {{.*}} [magnitude]
  *out = log(mass * mass);
}

// PTX-LABEL: .entry indices
// PTX-NOT: rem.{{.}}64
// PTX: rem.u32
extern "C" __global__ void indices(const long *in, long *out) {
  const long a = in[0], b = in[1]; // gpu-rewrite: range(a, 0, 40000) range(b, 1, 40000)
  *out = a * a % b;
#ifdef SYNTAX
  // SYNTAX: :[[@LINE+1]]:3: error: 'range' takes the name of a variable and two numbers
  // gpu-rewrite: range(a, 0)
  // SYNTAX: :[[@LINE+1]]:3: error: the range is empty
  // gpu-rewrite: range(a, 1, 0)
#endif
#ifdef NAME
  // NAME: :[[@LINE+1]]:13: error: 'c' is no parameter or local variable here
  *out = 0; // gpu-rewrite: range(c, 0, 1)
#endif
}
