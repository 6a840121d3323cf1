// nvcc takes a member template without its keyword. Clang's own error does not name the cause.
// RUN: %exits 2 gpu-rewrite audit %s 2>&1 | FileCheck %s
struct Other {};
bool operator<(Other, Other);

template <class T> struct Tools {
  template <int Step> __device__ static void skip(T *, T *) {}
};
// CHECK: :[[@LINE+2]]:{{.*}} error:
// CHECK: note: write 'template' ahead of the member's name
template <class T, int Step> __global__ void kernel(T *a, T *b) { Tools<T>::skip<Step>(a, b); }
template __global__ void kernel<int, 2>(int *, int *);
