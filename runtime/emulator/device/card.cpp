//===- card.cpp - The GPU that the emulator claims to be ------------------===//

#include "card.h"
#include "../failure.h"
#include "../machine/module.h"

#include <algorithm>
#include <cuda.h>
#include <driver_types.h>

namespace gpurw::emulator {

namespace {
struct generation {
  unsigned arch;
  unsigned threads;
  unsigned blocks;
  std::size_t shared_kib;
};
} // namespace

/// Each holds from its architecture up to the next.
static constexpr std::array<generation, 8> generations{{{75, 1024, 16, 64},
                                                        {80, 2048, 32, 164},
                                                        {86, 1536, 16, 100},
                                                        {87, 1536, 16, 164},
                                                        {88, 1536, 16, 100},
                                                        {89, 1536, 24, 100},
                                                        {90, 2048, 32, 228},
                                                        {120, 1536, 24, 100}}};

card::card(unsigned wanted) : arch(std::max(wanted, oldest_arch)) {
  const generation &limits =
      std::ranges::upper_bound(generations, arch, {}, &generation::arch)[-1];
  threads_per_multiprocessor = limits.threads;
  blocks_per_multiprocessor = limits.blocks;
  shared_per_multiprocessor = limits.shared_kib << 10;
  reserved_shared = arch >= 80 ? kernel::shared_start : 0;
}

/// Each of a multiprocessor's four quarters gives out registers 256 at a time.
static unsigned count_warps_with_registers(const kernel &code) {
  return 4 * (card::registers / 4 /
              round_up(std::max(code.register_count, 1U) * warp_size, 256));
}

std::size_t card::most_dynamic_shared(const kernel &code) const {
  return code.most_dynamic_shared.value_or(
      shared_per_block - std::min(code.static_shared_size(), shared_per_block));
}

unsigned card::most_threads(const kernel &code) const {
  return std::min<std::uint64_t>(
      {threads_per_block, count_warps_with_registers(code) * warp_size,
       code.entry().source->most_threads.value_or(threads_per_block)});
}

unsigned card::occupancy(const kernel &code, unsigned threads,
                         std::size_t dynamic_shared) const {
  if (threads > threads_per_block || dynamic_shared > most_dynamic_shared(code))
    return 0;
  const unsigned warps = round_up(threads, warp_size) / warp_size;
  const std::size_t shared =
      round_up(code.static_shared_size() + dynamic_shared + reserved_shared,
               arch >= 80 ? 128 : 256);
  return std::min<std::size_t>(
      {blocks_per_multiprocessor,
       threads_per_multiprocessor / warp_size / warps,
       count_warps_with_registers(code) / warps,
       shared_per_multiprocessor / std::max<std::size_t>(shared, 1)});
}

static bool fits(dimensions given, dimensions largest) {
  return given.x - 1 < largest.x && given.y - 1 < largest.y &&
         given.z - 1 < largest.z;
}

void card::check_launch(const kernel &code, dimensions grid, dimensions block,
                        std::size_t dynamic_shared) const {
  using std::to_string;
  const auto refuse = [&](status result, const std::string &cause) {
    throw failure(result, "kernel '" + code.name +
                              "' cannot be launched with grid (" + grid.text() +
                              ") and block (" + block.text() + "): " + cause);
  };
  const ptx::function &source = *code.entry().source;
  if (!fits(grid, largest_grid))
    refuse(status::invalid_configuration,
           "a grid goes from (1,1,1) to (" + largest_grid.text() + ")");
  if (!fits(block, largest_block) || block.count() > threads_per_block)
    refuse(status::invalid_configuration,
           "a block goes from (1,1,1) to (" + largest_block.text() +
               "), with at most " + to_string(threads_per_block) + " threads");
  if (dynamic_shared > most_dynamic_shared(code))
    refuse(status::invalid_configuration,
           "it asks for " + to_string(dynamic_shared) +
               " bytes of dynamic shared memory and may have " +
               to_string(most_dynamic_shared(code)) +
               "; cudaFuncSetAttribute may allow more");
  if (block.count() > most_threads(code))
    refuse(status::launch_out_of_resources,
           "its launch bounds and its " + to_string(code.register_count) +
               " registers allow " + to_string(most_threads(code)) +
               " threads");
  std::vector<std::uint64_t> required = source.required_block;
  required.resize(3, 1);
  if (!source.required_block.empty() &&
      required != std::vector<std::uint64_t>{block.x, block.y, block.z})
    refuse(status::invalid_configuration,
           "it was compiled for another size of block");
  if (code.static_shared_size() > most_shared_per_block() ||
      std::ranges::any_of(code.functions, [](const function_code &function) {
        return function.frame_size > local_per_thread;
      }))
    refuse(status::launch_out_of_resources,
           "its shared or local variables are too large");
  if (source.needs_clusters)
    refuse(status::not_supported, "the emulator does not support clusters");
}

int card::attribute(int which) const {
  switch (which) {
  case cudaDevAttrMaxThreadsPerBlock:
    return threads_per_block;
  case cudaDevAttrMaxBlockDimX:
    return largest_block.x;
  case cudaDevAttrMaxBlockDimY:
    return largest_block.y;
  case cudaDevAttrMaxBlockDimZ:
    return largest_block.z;
  case cudaDevAttrMaxGridDimX:
    return largest_grid.x;
  case cudaDevAttrMaxGridDimY:
    return largest_grid.y;
  case cudaDevAttrMaxGridDimZ:
    return largest_grid.z;
  case cudaDevAttrMaxSharedMemoryPerBlock:
    return shared_per_block;
  case cudaDevAttrMaxSharedMemoryPerBlockOptin:
    return most_shared_per_block();
  case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
    return shared_per_multiprocessor;
  case cudaDevAttrReservedSharedMemoryPerBlock:
    return reserved_shared;
  case cudaDevAttrTotalConstantMemory:
    return 64 << 10;
  case cudaDevAttrWarpSize:
    return warp_size;
  case cudaDevAttrMaxPitch:
    return 0x7fffffff;
  case cudaDevAttrMaxRegistersPerBlock:
  case cudaDevAttrMaxRegistersPerMultiprocessor:
    return registers;
  case cudaDevAttrMultiProcessorCount:
    return multiprocessor_count;
  case cudaDevAttrMaxThreadsPerMultiProcessor:
    return threads_per_multiprocessor;
  case cudaDevAttrMaxBlocksPerMultiprocessor:
    return blocks_per_multiprocessor;
  case cudaDevAttrComputeCapabilityMajor:
    return arch / 10;
  case cudaDevAttrComputeCapabilityMinor:
    return arch % 10;
  // Programs divide by these, so they have the values of a plausible card.
  case cudaDevAttrClockRate:
  case cudaDevAttrMemoryClockRate:
    return 1000000;
  case cudaDevAttrGlobalMemoryBusWidth:
    return 256;
  case cudaDevAttrL2CacheSize:
    return 4 << 20;
  case cudaDevAttrTextureAlignment:
    return 512;
  case cudaDevAttrTexturePitchAlignment:
  case cudaDevAttrSingleToDoublePrecisionPerfRatio:
    return 32;
  case cudaDevAttrCanMapHostMemory:
  case cudaDevAttrUnifiedAddressing:
  case cudaDevAttrManagedMemory:
  case cudaDevAttrConcurrentManagedAccess:
  case cudaDevAttrCooperativeLaunch:
  case cudaDevAttrHostRegisterSupported:
  case cudaDevAttrCanUseHostPointerForRegisteredMem:
  case cudaDevAttrMemoryPoolsSupported:
  case cudaDevAttrStreamPrioritiesSupported:
  case cudaDevAttrGlobalL1CacheSupported:
  case cudaDevAttrLocalL1CacheSupported:
    return 1;
  default:
    require(which > 0 && which < cudaDevAttrMax);
    return 0;
  }
}

int card::attribute(const kernel &code, int which) const {
  switch (which) {
  case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    return most_threads(code);
  case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
    return code.static_shared_size();
  case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
    return code.owner->constant_size();
  case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
    return code.entry().local_size;
  case CU_FUNC_ATTRIBUTE_NUM_REGS:
    return code.register_count;
  case CU_FUNC_ATTRIBUTE_PTX_VERSION:
    return code.owner->syntax().arch;
  case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
    return arch;
  case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
    return most_dynamic_shared(code);
  case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
    return code.shared_carveout;
  default:
    require(which >= 0 && which < CU_FUNC_ATTRIBUTE_MAX);
    return 0;
  }
}

void card::set_attribute(kernel &code, int which, int value) const {
  if (which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    require(value >= 0 &&
            code.static_shared_size() + value <= most_shared_per_block());
    code.most_dynamic_shared = value;
    return;
  }
  if (which > CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT &&
      which < CU_FUNC_ATTRIBUTE_MAX)
    throw failure(status::not_supported,
                  "the emulator does not support clusters");
  require(which == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT &&
          value >= -1 && value <= 100);
  code.shared_carveout = value;
}

} // namespace gpurw::emulator
