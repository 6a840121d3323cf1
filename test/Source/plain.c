// Any C function can be the start. Its signature stays, and it gets no intrinsics.
// RUN: gpu-rewrite %s --kernel=smooth -o %t.c && grep -v '^ *//' %t.c | FileCheck %s
// RUN: gcc -Wall -Werror %t.c -lm -o %t && %t
#include <math.h>

// CHECK: static float bell(float x) { return expf(-0.5f * x * x); }
static double bell(double x) { return exp(-0.5 * x * x); }

// CHECK: double smooth(double x) { return bell(x) * 0.25f; }
double smooth(double x) { return bell(x) * 0.25; }

int main(void) { return fabs(smooth(1) - 0.15163266492815836) > 1e-7; }
