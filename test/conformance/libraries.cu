//===- libraries.cu - Thrust and CUB --------------------------------------===//

#include "harness.h"

#include <algorithm>
#include <cub/block/block_scan.cuh>
#include <numeric>
#include <random>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <vector>

namespace {

struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};

struct ByLastDigit {
  __host__ __device__ bool operator()(int a, int b) const {
    return a % 10 < b % 10;
  }
};

struct BlockScan {
  static __device__ int onDevice(int t) {
    using Scan = cub::BlockScan<int, 96>;
    __shared__ Scan::TempStorage scratch;
    Scan(scratch).ExclusiveSum(t, t);
    return t;
  }
  static int expected(int t) { return t * (t - 1) / 2; }
};

template <class T>
bool equal(const thrust::device_vector<T> &got, const std::vector<T> &wanted) {
  std::vector<T> copy(got.size());
  thrust::copy(got.begin(), got.end(), copy.begin());
  return copy == wanted;
}

} // namespace

int main() {
  // Enough for many blocks, which wait for one another in a scan.
  std::vector<int> host(100003);
  std::mt19937 generator(1);
  for (int &value : host)
    value = static_cast<int>(generator() % 20001) - 10000;
  thrust::device_vector<int> device(host.begin(), host.end());
  EXPECT(thrust::reduce(device.begin(), device.end()) ==
         std::reduce(host.begin(), host.end()));

  thrust::device_vector<double> sums(device.begin(), device.end());
  std::vector<double> hostSums(host.begin(), host.end());
  thrust::inclusive_scan(sums.begin(), sums.end(), sums.begin());
  std::inclusive_scan(hostSums.begin(), hostSums.end(), hostSums.begin());
  EXPECT(equal(sums, hostSums));

  thrust::transform(sums.begin(), sums.end(), sums.begin(),
                    cuda::std::negate<>());
  std::transform(hostSums.begin(), hostSums.end(), hostSums.begin(),
                 std::negate<>());
  EXPECT(equal(sums, hostSums));

  thrust::device_vector<int> odd(device.size());
  odd.erase(thrust::copy_if(device.begin(), device.end(), odd.begin(), IsOdd()),
            odd.end());
  std::vector<int> hostOdd;
  std::copy_if(host.begin(), host.end(), std::back_inserter(hostOdd), IsOdd());
  EXPECT(equal(odd, hostOdd));

  // A merge sort, and then a radix sort.
  thrust::stable_sort(device.begin(), device.end(), ByLastDigit());
  std::stable_sort(host.begin(), host.end(), ByLastDigit());
  EXPECT(equal(device, host));
  thrust::sort(device.begin(), device.end());
  std::sort(host.begin(), host.end());
  EXPECT(equal(device, host));

  checkEachThread<BlockScan>(1, 96);
  return failures;
}
