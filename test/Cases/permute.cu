// Index arithmetic in 64 bits, with three divisions. For sizes like these the launch should run a
// 32-bit kernel, and execute far fewer instructions than the original.
#include "expect.h"

__global__ void permute(const float *in, float *out, long planes, long rows, long columns) {
  const long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
  if (i < planes * rows * columns) {
    const long column = i % columns, row = i / columns % rows, plane = i / (columns * rows);
    out[(column * rows + row) * planes + plane] = in[i];
  }
}

int main() {
  const int n = 5 * 7 * 11;
  float *in, *out;
  cudaMallocManaged(&in, n * sizeof(float));
  cudaMallocManaged(&out, n * sizeof(float));
  for (int i = 0; i < n; ++i)
    in[i] = i;
  permute<<<4, 128>>>(in, out, 5, 7, 11);
  cudaDeviceSynchronize();
  expectNear("element", out[(9 * 7 + 3) * 5 + 2], (2 * 7 + 3) * 11 + 9, 0);
  return failures;
}

// RUN: %emulate %s --no-rewrite -- -I%inputs
// RUN: %emulate-nvcc %s -I%inputs
// RUN: %emulate %s -- -I%inputs
// RUN: gpu-rewrite %s -o %t.cu -- -I%inputs
// RUN: %emulate-nvcc %t.cu -I%inputs

// RUN: %emulate %s --no-rewrite --stats=%t.before.json -- -I%inputs
// RUN: %emulate %s --stats=%t.after.json -- -I%inputs
// RUN: %python -c "import json, sys; a, b = (json.load(open(f))['launches'][0]['instructions'] for f in sys.argv[1:]); assert b <= 0.75 * a, (a, b)" %t.before.json %t.after.json
