//===- emulator.cu - Times the emulator beside native code ----------------===//
//
// Each line of output is a workload's name, and its best times in seconds as a
// kernel and as scalar code on the host. The two must give the same results.
//
//===----------------------------------------------------------------------===//

#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

constexpr int threads = 1 << 14;
constexpr int steps = 256;
constexpr int repetitions = 5;

template <class Real> struct Logistic {
  static __host__ __device__ float run(int thread, const float *) {
    Real x = Real(thread + 1) / (threads + 2);
    Real y = 0;
    for (int step = 0; step < steps; ++step) {
      x = Real(3.7) * x * (1 - x);
      y = std::fma(y, Real(0.5), x);
    }
    return static_cast<float>(y);
  }
};

struct Hash {
  static __host__ __device__ float run(int thread, const float *) {
    unsigned state = thread;
    for (int step = 0; step < steps; ++step)
      state = ((state ^ (state >> 15)) * 0x2c1b3c6d) + step;
    return static_cast<float>(state >> 8);
  }
};

struct Loads {
  static __host__ __device__ float run(int thread, const float *values) {
    float sum = 0;
    for (int step = 0; step < steps; ++step)
      sum += values[(thread + (step * 67)) % threads];
    return sum;
  }
};

struct Collatz {
  static __host__ __device__ float run(int thread, const float *) {
    int count = 0;
    for (unsigned n = thread + 1; n != 1; n = (3 * n + 1) / 2) {
      for (; n % 2 == 0; ++count)
        n /= 2;
      if (n == 1)
        break;
    }
    return static_cast<float>(count);
  }
};

template <class Work>
__global__ void emulated(float *out, const float *values) {
  const int thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  out[thread] = Work::run(thread, values);
}

template <class Run> double timeBest(Run run) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int repetition = 0; repetition < repetitions; ++repetition) {
    const Clock::time_point start = Clock::now();
    run();
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return best.count();
}

template <class Work>
bool measure(const char *name, float *out, const float *values) {
  const double onDevice = timeBest([&] {
    emulated<Work><<<threads / 256, 256>>>(out, values);
    cudaDeviceSynchronize();
  });
  std::vector<float> native(threads);
  const double onHost = timeBest([&] {
    for (int thread = 0; thread < threads; ++thread)
      native[thread] = Work::run(thread, values);
  });
  std::printf("%s;%g;%g\n", name, onDevice, onHost);
  return native == std::vector<float>(out, out + threads);
}

} // namespace

int main() {
  float *out = nullptr;
  if (cudaMallocManaged(&out, 2 * threads * sizeof(float)) != cudaSuccess)
    return 1;
  float *values = out + threads;
  for (int i = 0; i < threads; ++i)
    values[i] = static_cast<float>(i % 100);
  const bool agree =
      measure<Logistic<float>>("float arithmetic", out, values) &&
      measure<Logistic<double>>("double arithmetic", out, values) &&
      measure<Hash>("integer arithmetic", out, values) &&
      measure<Loads>("global loads", out, values) &&
      measure<Collatz>("divergent loops", out, values);
  return agree ? 0 : 1;
}
