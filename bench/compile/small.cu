//===- small.cu - The least that a CUDA file holds ------------------------===//

extern "C" __global__ void damp(float *values, size_t count, double rate) {
  const size_t i = (size_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  if (i < count)
    values[i] = static_cast<float>(values[i] * exp(-rate * values[i]));
}
