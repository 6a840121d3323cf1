//===- runtime_kernels.cpp - Launches, and what kernels need --------------===//

#include "runtime.h"

#include <cuda.h>

using namespace gpurw::emulator;

static launch_request make_request(dim3 grid, dim3 block, void **arguments,
                                   size_t shared, cudaStream_t stream) {
  return {{grid.x, grid.y, grid.z},
          {block.x, block.y, block.z},
          shared,
          stream,
          arguments};
}

/// The arguments of a launch may hold launches of their own.
static std::vector<cudaLaunchConfig_t> &configurations() {
  // Never destroyed, since a static object's destructor may launch a kernel.
  static thread_local auto *const stack = new std::vector<cudaLaunchConfig_t>;
  return *stack;
}

static void apply(const cudaLaunchAttribute &attribute,
                  launch_request &request) {
  switch (attribute.id) {
  case cudaLaunchAttributeCooperative:
    request.is_cooperative = attribute.val.cooperative != 0;
    return;
  case cudaLaunchAttributeClusterDimension:
    if (const auto size = attribute.val.clusterDim;
        size.x * size.y * size.z > 1)
      throw failure(status::not_supported,
                    "the emulator does not support clusters");
    return;
  // These only steer caches and the order of work.
  case cudaLaunchAttributeIgnore:
  case cudaLaunchAttributeAccessPolicyWindow:
  case cudaLaunchAttributeProgrammaticStreamSerialization:
  case cudaLaunchAttributePriority:
  case cudaLaunchAttributeMemSyncDomain:
  case cudaLaunchAttributeMemSyncDomainMap:
  case cudaLaunchAttributePreferredSharedMemoryCarveout:
    return;
  default:
    throw failure(status::not_supported,
                  "the emulator does not support launch attribute " +
                      std::to_string(attribute.id));
  }
}

extern "C" {

// NOLINTBEGIN(bugprone-reserved-identifier)
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared,
                                     cudaStream_t stream) {
  configurations().push_back({grid, block, shared, stream, nullptr, 0});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                       void *stream) {
  if (configurations().empty())
    return static_cast<cudaError_t>(remember(status::missing_configuration));
  const cudaLaunchConfig_t last = configurations().back();
  configurations().pop_back();
  *grid = last.gridDim;
  *block = last.blockDim;
  *shared = last.dynamicSmemBytes;
  *static_cast<cudaStream_t *>(stream) = last.stream;
  return cudaSuccess;
}

/// A kernel's handle is its host function.
cudaError_t __cudaGetKernel(cudaKernel_t *handle, const void *function) {
  *handle = static_cast<cudaKernel_t>(const_cast<void *>(function));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t handle, dim3 grid, dim3 block,
                               void **arguments, size_t shared,
                               cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared, stream);
}

cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *function) {
  return runtime_call([&](device &) {
    find_kernel(function);
    __cudaGetKernel(&result_at(handle), function);
  });
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block,
                             void **arguments, size_t shared,
                             cudaStream_t stream) {
  return runtime_call([&](device &gpu) {
    gpu.run(find_kernel(function),
            make_request(grid, block, arguments, shared, stream));
  });
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid,
                                        dim3 block, void **arguments,
                                        size_t shared, cudaStream_t stream) {
  return runtime_call([&](device &gpu) {
    launch_request request =
        make_request(grid, block, arguments, shared, stream);
    request.is_cooperative = true;
    gpu.run(find_kernel(function), request);
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config,
                                const void *function, void **arguments) {
  return runtime_call([&](device &gpu) {
    require(config != nullptr);
    launch_request request =
        make_request(config->gridDim, config->blockDim, arguments,
                     config->dynamicSmemBytes, config->stream);
    for (const cudaLaunchAttribute &attribute :
         std::span(config->attrs, config->numAttrs))
      apply(attribute, request);
    gpu.run(find_kernel(function), request);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes,
                                  const void *function) {
  return runtime_call([&](device &gpu) {
    const kernel &code = find_kernel(function);
    cudaFuncAttributes &found = result_at(attributes) = {};
    const auto get = [&](CUfunction_attribute which) {
      return gpu.model().attribute(code, which);
    };
    found.sharedSizeBytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    found.constSizeBytes = get(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
    found.localSizeBytes = get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    found.maxThreadsPerBlock = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    found.numRegs = get(CU_FUNC_ATTRIBUTE_NUM_REGS);
    found.ptxVersion = get(CU_FUNC_ATTRIBUTE_PTX_VERSION);
    found.binaryVersion = get(CU_FUNC_ATTRIBUTE_BINARY_VERSION);
    found.maxDynamicSharedSizeBytes =
        get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    found.preferredShmemCarveout =
        get(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  });
}

cudaError_t cudaFuncSetAttribute(const void *function, cudaFuncAttribute which,
                                 int value) {
  return runtime_call([&](device &gpu) {
    gpu.model().set_attribute(find_kernel(function), which, value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void *function, cudaFuncCache) {
  return runtime_call([&](device &) { find_kernel(function); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void *function,
                                       cudaSharedMemConfig) {
  return runtime_call([&](device &) { find_kernel(function); });
}

cudaError_t cudaFuncGetName(const char **name, const void *function) {
  return runtime_call([&](device &) {
    result_at(name) = find_kernel(function).symbol.c_str();
  });
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index,
                                 size_t *offset, size_t *size) {
  return runtime_call([&](device &) {
    const std::vector<extent> &parameters = find_kernel(function).parameters;
    require(index < parameters.size());
    result_at(offset) = parameters[index].offset;
    if (size != nullptr)
      *size = parameters[index].size;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *function, int threads, size_t shared,
    unsigned flags) {
  return runtime_call([&](device &gpu) {
    require(threads > 0 && flags <= cudaOccupancyDisableCachingOverride);
    result_at(blocks) =
        gpu.model().occupancy(find_kernel(function), threads, shared);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                          const void *function,
                                                          int threads,
                                                          size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      blocks, function, threads, shared, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared,
                                                      const void *function,
                                                      int blocks, int threads) {
  return runtime_call([&](device &gpu) {
    const kernel &code = find_kernel(function);
    const card model = gpu.model();
    const auto fits = [&](size_t size) {
      return std::cmp_greater_equal(model.occupancy(code, threads, size),
                                    blocks);
    };
    require(blocks > 0 && threads > 0 && fits(0));
    size_t most = 0;
    for (size_t step = std::bit_floor(model.most_shared_per_block()); step > 0;
         step /= 2)
      most += fits(most + step) ? step : 0;
    result_at(shared) = most;
  });
}
}
