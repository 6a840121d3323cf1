// Doubles go wherever the call graph takes them, inlined or not.
// RUN: %ptx %s --emit=ptx --kernel=kernel | sed -n '/^\(.visible .entry\|.func .*_in_\)/,/^}/p' | FileCheck %s --implicit-check-not=.f64

struct Vector {
  double x, y;
  __device__ Vector operator*(double k) const { return {k * x, k * y}; }
};

__device__ __noinline__ void damp(Vector &v, double &energy) {
  energy = exp(-v.x * v.y);
  v.y = tanh(v.x);
}

__device__ __noinline__ Vector turn(Vector v) { return {tanh(v.y), -v.x}; }

__device__ double nested(double x, int depth) { return depth == 0 ? x : nested(tanh(x) * 0.5, depth - 1); }

// CHECK-DAG: .func _Z4dampR6VectorRd_in_kernel
// CHECK-DAG: shfl.sync.bfly.b32
extern "C" __global__ void kernel(float *v, int i) {
  Vector p = turn(Vector{v[0], v[1]} * 0.5);
  double energy, history[8];
  damp(p, energy);
  for (int step = 0; step < 8; ++step)
    history[step] = tanh(p.y * step);
  v[0] = nested(history[i], i) + __shfl_xor_sync(~0u, energy, 1);
}
