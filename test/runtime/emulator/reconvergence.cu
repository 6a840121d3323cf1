// Threads join again where their paths meet, in whatever order the blocks are written.
// RUN: %emulate-nvcc %s
__global__ void meet(unsigned *masks) {
  unsigned everyRound = ~0u;
  asm volatile("{ .reg .pred p; .reg .u32 i, m, t;\n"
               "  mov.u32 i, 0; bra test;\n"
               "join: activemask.b32 m; and.b32 %0, %0, m;\n"
               "  add.u32 i, i, 1; setp.lt.u32 p, %1, 9; @p bra test;\n"
               "  bra test;\n"
               "cold: add.u32 t, t, 1; setp.lt.u32 p, t, %1; @p bra cold; bra join;\n"
               "test: setp.eq.u32 p, i, 5; @p bra done;\n"
               "  mov.u32 t, 0; setp.gt.u32 p, %1, i; @p bra cold; bra join;\n"
               "done: }"
               : "+r"(everyRound)
               : "r"(threadIdx.x));
  masks[threadIdx.x] = everyRound & __activemask();
}

int main() {
  unsigned *masks;
  cudaMallocManaged(&masks, 32 * sizeof(unsigned));
  meet<<<1, 32>>>(masks);
  return cudaDeviceSynchronize() != cudaSuccess || masks[0] != ~0u || masks[31] != ~0u;
}
