// Host and device share a __managed__ variable. nvcc's own program passes too.
// RUN: %emulate-nvcc %s
// RUN: gpu-rewrite compile %s -o %t && %fp64 %t | FileCheck %s
// RUN: gpu-rewrite compile %s -o %t --no-rewrite -- -O0 -g && %t
// RUN: gpu-rewrite %s | grep -v '^//' | FileCheck %s --check-prefix=SOURCE
// CHECK: kernel: narrow
__managed__ float gain = 1;
namespace counts {
static __device__ __managed__ int table[4] = {1, 2, 3, 4};
}
__managed__ struct { char tag; double value; } pair;
__managed__ int onlyHost = 7;

__global__ void kernel() {
  // SOURCE: gain = __expf(gain * 0.5f);
  gain = exp(gain * 0.5);
  counts::table[2] += pair.tag;
  pair.value = 0.25;
}

static int early = counts::table[3];
struct Holder { int size, *place; } holder = {3, &onlyHost};

int main(int argc, char **) {
  if (holder.size != 3 || *holder.place != 7)
    return 1;
  int *places[] = {&counts::table[1], &onlyHost};
  *places[argc - 1] += *(argc > 1 ? &counts::table[0] : places[argc]);
  gain *= 2;
  pair.tag = 10;
  kernel<<<1, 1>>>();
  int copied[4];
  cudaMemcpyFromSymbol(copied, counts::table, sizeof copied);
  return early != 4 || copied[1] != 9 || copied[2] != 13 || pair.value != 0.25 || !(fabs(gain - 2.7182818) < 1e-6);
}
