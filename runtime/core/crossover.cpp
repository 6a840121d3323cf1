//===- crossover.cpp - The size from which a GPU pays ---------------------===//
//
// It is what the CPU streams through in the time that the GPU needs for a small
// upload, an empty kernel and a small download. The first program to need it
// measures it and notes it in the user's cache: otherwise an array near that
// size would change its device, and so its rounding, from run to run.
//
//===----------------------------------------------------------------------===//

#include "crossover.h"
#include "devices.h"
#include "settings.h"

#include <bit>
#include <filesystem>
#include <fstream>
#include <gpu-rewrite/array/region.h>
#include <unistd.h>

namespace gpurw {

namespace fs = std::filesystem;

static constexpr std::string_view cache_format = "gpu-rewrite-crossover-1";

template <class Work> static double time_best(Work work) {
  using clock = std::chrono::steady_clock;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int round = 0; round < 16; ++round) {
    const clock::time_point start = clock::now();
    work();
    best = std::min<decltype(best)>(best, clock::now() - start);
  }
  return best.count();
}

static double time_round_trip(device &gpu) {
  const detail::block_ref memory = detail::allocate({&gpu, false}, 1024);
  char bytes[1024] = {};
  backend_stream &stream = gpu.default_queue().stream();
  return time_best([&] {
    stream.copy(memory->data, bytes, sizeof bytes, copy_kind::upload);
    stream.launch({get_empty_cuda_kernel(), bytes, 1, 1});
    stream.copy(bytes, memory->data, sizeof bytes, copy_kind::download);
    stream.synchronize();
  });
}

static std::size_t measure(device &cpu, device &gpu) {
  constexpr std::size_t bytes = 1 << 20;
  std::vector<char> memory(2 * bytes);
  const double copying = time_best([&] {
    cpu.default_queue().stream().copy(&memory[bytes], memory.data(), bytes,
                                      copy_kind::within);
  });
  return std::bit_floor(static_cast<std::size_t>(
      std::clamp(bytes * time_round_trip(gpu) / copying, 0x1p10, 0x1p26)));
}

/// Empty if there is no cache.
static fs::path find_cache_file(const device &cpu, const device &gpu) {
  fs::path folder = read_setting("XDG_CACHE_HOME");
  if (const fs::path home = read_setting("HOME");
      folder.empty() && !home.empty())
    folder = home / ".cache";
  if (folder.empty())
    return {};
  std::string name = "crossover " + gpu.description() + " " + cpu.description();
  std::ranges::replace_if(
      name, [](unsigned char each) { return std::isalnum(each) == 0; }, '-');
  return folder / "gpu-rewrite" / name;
}

/// Zero if the file is missing or damaged.
static std::size_t read_cache(const fs::path &file) {
  std::string format;
  std::size_t bytes = 0;
  std::ifstream(file) >> format >> bytes;
  return format == cache_format && std::has_single_bit(bytes) ? bytes : 0;
}

static void write_cache(const fs::path &file, std::size_t bytes) {
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  const fs::path draft = file.string() + "." + std::to_string(getpid());
  if (std::ofstream(draft) << cache_format << "\n"
                           << bytes << "\n"
                           << std::flush)
    fs::rename(draft, file, ignored);
  fs::remove(draft, ignored);
}

std::size_t find_crossover(device &cpu, device &gpu) {
  if (const std::optional<std::size_t> given = read_crossover())
    return *given;
  const fs::path file = find_cache_file(cpu, gpu);
  if (const std::size_t known = read_cache(file))
    return known;
  std::size_t bytes = 0;
  try {
    bytes = measure(cpu, gpu);
  } catch (const error &) {
    // The GPU is busy or full. Small arrays work, and a large one says why.
    return 1 << 20;
  }
  if (!file.empty())
    write_cache(file, bytes);
  return bytes;
}

} // namespace gpurw
