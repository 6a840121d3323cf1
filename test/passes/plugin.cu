// DEFINE: %{plugin} = --load-pass-plugin=%build/test/libgpurwTestPlugin.so
// RUN: %emulate %s %{plugin} -- -DOPERATOR='*' | grep -x 8
// RUN: %emulate %s %{plugin} --no-rewrite -- -DOPERATOR='*' | grep -x 15
// RUN: %exits 2 %emulate %s %{plugin} -- -DOPERATOR=/ | FileCheck %s --check-prefix=FAILS
// FAILS: error: in the plugin's 'sums', a pass failed: {{.*}}plugin.cu{{.*}} no divisions
// RUN: %exits 2 %emulate %s --load-pass-plugin=%s -- -DOPERATOR=/ | grep 'takes a plugin for MLIR 22'
#include <cstdio>

__global__ void show(double x) { printf("%g\n", x OPERATOR 5); }

int main() {
  show<<<1, 1>>>(3);
  return cudaDeviceSynchronize();
}
