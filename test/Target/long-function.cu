// LLVM's strength reduction, whose time is quadratic, skips a very long function and no other.
// RUN: gpu-rewrite compile %s --no-rewrite --emit=ptx -o - | FileCheck %s

#define X8(...) __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__ __VA_ARGS__
#define PRODUCTS *out = (b + 1) * s; *out = (b + 2) * s; *out = (b + 3) * s;

// CHECK-LABEL: .entry brief(
// CHECK-COUNT-1: {{mul|mad}}.lo
// CHECK-NOT: {{mul|mad}}.lo
extern "C" __global__ void brief(volatile int *out, int b, int s) { PRODUCTS }

// CHECK-LABEL: .entry lengthy(
// CHECK-COUNT-3: {{mul|mad}}.lo
extern "C" __global__ void lengthy(volatile int *out, int b, int s) {
  PRODUCTS
  X8(X8(X8(X8(asm volatile(""); asm volatile(""); asm volatile(""); asm volatile(""); asm volatile("");))))
}
