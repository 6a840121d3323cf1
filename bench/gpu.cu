//===- gpu.cu - Times the benchmarks as CUDA kernels ----------------------===//
//
// Takes the number of elements. With TWIN defined, it runs the 32-bit twins.
//
//===----------------------------------------------------------------------===//

#include "suite.h"

#include <cstdlib>

namespace {

constexpr int repetitions = 20;
constexpr unsigned blockSize = 256;

#ifdef TWIN
using Index = unsigned;
#else
using Index = std::size_t;
#endif

template <class Kernel, class... Floats>
__global__ void apply(Kernel kernel, Index count, float *__restrict__ out,
                      const Floats *__restrict__... inputs) {
  const Index i = (Index{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i >= count)
    return;
#ifdef TWIN
  out[i] = kernel.twin(inputs[i]...);
#else
  out[i] = static_cast<float>(AsWritten<Kernel>{kernel}(inputs[i]...));
#endif
}

void check(cudaError_t result) {
  if (result == cudaSuccess)
    return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(result));
  std::exit(1);
}

float *upload(const std::vector<float> &values) {
  float *copy = nullptr;
  check(cudaMalloc(&copy, values.size() * sizeof(float)));
  check(cudaMemcpy(copy, values.data(), values.size() * sizeof(float),
                   cudaMemcpyHostToDevice));
  return copy;
}

/// In nanoseconds an element.
template <class Kernel, class... Floats>
double timeBest(Kernel kernel, Index count, float *out, Floats *...inputs) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  float best = INFINITY;
  for (int repetition = 0; repetition < repetitions; ++repetition) {
    float milliseconds = 0;
    check(cudaEventRecord(start));
    apply<<<((count - 1) / blockSize) + 1, blockSize>>>(kernel, count, out,
                                                        inputs...);
    check(cudaGetLastError());
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&milliseconds, start, end));
    best = std::min(best, milliseconds);
  }
  return 1e6 * best / count;
}

} // namespace

int main(int argc, char **argv) {
  const Index count = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 1 << 24;
  forEachBenchmark(
      count, [&](const char *name, auto kernel, const auto &...inputs) {
        std::vector<float> results(count);
        float *out = upload(results);
        const double time = timeBest(kernel, count, out, upload(inputs)...);
        check(cudaMemcpy(results.data(), out, count * sizeof(float),
                         cudaMemcpyDeviceToHost));
        check(cudaDeviceReset());
        printResult(name, time, results, kernel, inputs...);
      });
}
