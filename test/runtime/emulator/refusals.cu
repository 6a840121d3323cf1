// What the emulator lacks is named, and the program cannot then exit with 0.
// RUN: nvcc -cudart shared -L%cuda/lib -no-compress -lineinfo %s -o %t
// RUN: gpu-rewrite run %t --device=emulator --arg=unreached
// RUN: %exits 2 gpu-rewrite run %t --device=emulator --arg=texture | FileCheck %s --check-prefixes=TEXTURE,STATUS
// RUN: %exits 2 gpu-rewrite run %t --device=emulator --arg=mma | FileCheck %s --check-prefixes=MMA,STATUS
// RUN: %exits 2 gpu-rewrite run %t --device=emulator --arg=graph | FileCheck %s --check-prefixes=GRAPH,STATUS

// RUN: nvcc -cudart shared -L%cuda/lib %s -o %t.compressed
// RUN: %exits 2 gpu-rewrite run %t.compressed --device=emulator --arg=u | FileCheck %s --check-prefix=COMPRESSED
// COMPRESSED: the program's PTX is compressed; give nvcc -no-compress
// RUN: nvcc -cudart shared -L%cuda/lib -gencode arch=compute_75,code=sm_75 %s -o %t.sass
// RUN: %exits 2 gpu-rewrite run %t.sass --device=emulator --arg=u | FileCheck %s --check-prefix=NO-PTX
// NO-PTX: the program holds no PTX
// RUN: nvcc -L%cuda/lib -no-compress %s -o %t.static
// RUN: %exits 2 gpu-rewrite run %t.static --device=emulator --arg=u | FileCheck %s --check-prefix=STATIC
// STATIC: give nvcc -cudart shared
#include <cuda_fp16.h>
#include <mma.h>

__global__ void special(char what, float *out) {
  // TEXTURE: does not support the instruction 'tex.1d.v4.f32.s32', or textures and surfaces at all [cudaErrorNotSupported]
  // TEXTURE: refusals.cu:[[@LINE+2]]:
  if (what == 't')
    *out = tex1Dfetch<float>(0, 0);
  // MMA: does not support the instruction 'wmma.store{{.*}}', or tensor cores at all
  if (what == 'm') {
    nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> tile;
    nvcuda::wmma::fill_fragment(tile, 0);
    nvcuda::wmma::store_matrix_sync(out, tile, 16, nvcuda::wmma::mem_row_major);
  }
}

int main(int, char **argv) {
  float *out;
  cudaMalloc(&out, 1024);
  special<<<1, 32>>>(argv[1][0], out);
  // GRAPH: cudaGraphCreate: the emulator does not support this function, or graphs at all [cudaErrorNotSupported]
  cudaGraph_t graph;
  if (argv[1][0] == 'g' && cudaGraphCreate(&graph, 0) != cudaErrorNotSupported)
    return 1;
}
// STATUS: the exit status is 2 and not 0
