// A kernel may launch a kernel. This is only linked: the emulator cannot run it.
// RUN: echo '__global__ void cousin(float *v) { *v = 1; }' > %t.cu && nvcc -dc %t.cu -o %t.o
// RUN: gpu-rewrite launch nvcc -rdc=true %s %t.o -lcudadevrt -o %t
// RUN: gpu-rewrite launch nvcc -rdc=true -ptx %s -o %t.ptx && FileCheck %s --implicit-check-not=f64 < %t.ptx
// CHECK: .entry _Z6parentPf
// CHECK: _Z5childIfEvPT_
// CHECK: call{{.*}}LaunchDevice
template <class T> __global__ void child(T *v) { *v = exp(-0.5 * *v); }
__global__ void cousin(float *v);
__global__ void parent(float *v) {
  child<<<1, 1>>>(v);
  cousin<<<1, 1>>>(v);
}
int main() { parent<<<1, 1>>>(nullptr); }
