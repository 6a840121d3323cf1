// Clang ignores __managed__, and host and device would each get a variable of their own.
// RUN: %exits 2 gpu-rewrite compile %s --emit=obj -o %t -- -w | FileCheck %s
// RUN: gpu-rewrite %s | grep -v '^//' | FileCheck %s --check-prefix=SOURCE

// CHECK: :[[@LINE+1]]:1: error: 'gpu-rewrite compile' does not support __managed__ variables
__managed__ float gain;

// SOURCE: gain = __expf(gain * 0.5f);
__global__ void kernel() { gain = exp(gain * 0.5); }
