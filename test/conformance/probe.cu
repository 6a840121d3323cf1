//===- probe.cu - What the probe of check and tune asks of the driver -----===//

#include "harness.h"
#include "probe/probe.h"

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

constexpr int count = 32;
constexpr int offset = 4;

__global__ void fill(double *plain, double *managed) {
  plain[threadIdx.x] = threadIdx.x + 0.5;
  managed[threadIdx.x] = -1.0 - threadIdx.x;
}

/// Reads the next record, and expects `value` at the kernel's pointer.
void expectRecord(std::istream &values, int first, double value) {
  std::string id;
  int launch = 0;
  int number = 0;
  int size = 0;
  int begin = 0;
  std::size_t bytes = 0;
  values >> id >> launch >> number >> size >> begin >> bytes;
  std::getline(values, id);
  EXPECT(begin == first && bytes >= (count - first) * sizeof(double));
  std::string data(bytes + ((bytes + 7) / 8), '\0');
  values.read(data.data(), static_cast<std::streamsize>(data.size()));
  double found = 0;
  if (values && begin == first)
    std::memcpy(&found, &data[-first * sizeof(double)], sizeof found);
  EXPECT(found == value);
}

} // namespace

int main() {
  std::string folder = "/tmp/probe-XXXXXX";
  EXPECT(mkdtemp(folder.data()) != nullptr);
  std::filesystem::create_directory(folder + "/trace");
  setenv("GPU_REWRITE_PROBE", folder.c_str(), 1);

  double *plain = nullptr;
  EXPECT_OK(cudaMalloc(&plain, (count + offset) * sizeof(double)));
  plain += offset;
  const Buffer<double> buffer(count);
  double *managed = buffer.data();
  const std::array<void *, 2> arguments{static_cast<void *>(&plain),
                                        static_cast<void *>(&managed)};
  gpurw_probe_kernel(&count,
                     "id fill\n0 - 8 1 0 0\tplain\n1 - 8 1 0 0\tmanaged\n");
  void *launch = gpurw_probe_begin_cuda(&count, arguments.data(), nullptr);
  fill<<<1, count>>>(plain, managed);
  gpurw_probe_end_cuda(launch);
  EXPECT_OK(cudaGetLastError());

  std::ifstream values(folder + "/trace/0-0.values", std::ios::binary);
  expectRecord(values, -offset, 0.5);
  expectRecord(values, 0, -1);
  std::string id;
  int launches = 0;
  double seconds = 0;
  std::ifstream(folder + "/trace/0-0.kernels") >> id >> launches >> seconds;
  EXPECT(id == "id" && launches == 1 && seconds > 0);
  std::filesystem::remove_all(folder);
  return failures;
}
