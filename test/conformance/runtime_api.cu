//===- runtime_api.cu - The runtime's calls, and their errors -------------===//

#include "harness.h"

#include <cstring>
#include <cuda_occupancy.h>
#include <thread>
#include <vector>

// Not every toolkit has the header for these.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

/// The call returns the error, and leaves it as the last one.
#define EXPECT_ERROR(error, ...)                                               \
  EXPECT((__VA_ARGS__) == (error) && cudaPeekAtLastError() == (error) &&       \
         cudaGetLastError() == (error) && cudaGetLastError() == cudaSuccess)
#define EXPECT_INVALID(...) EXPECT_ERROR(cudaErrorInvalidValue, __VA_ARGS__)

namespace {

__constant__ int factors[4] = {1, 2, 3, 4};
__device__ int counter = 5;

constexpr std::size_t tooMuch = std::size_t{1} << 50;
int onHost[4];

__global__ void scale(int *values) {
  values[threadIdx.x] *= factors[threadIdx.x];
  atomicAdd(&counter, 1);
}

__global__ void __launch_bounds__(64) bounded(int *values) {
  __shared__ int staged[1000];
  staged[threadIdx.x] = values[0];
  __syncthreads();
  values[1] = staged[values[2]];
}

void checkDevice() {
  int value = -1;
  int count = 0;
  cudaDeviceProp properties;
  EXPECT(cudaGetDeviceCount(&count) == cudaSuccess && count >= 1);
  EXPECT(cudaGetDevice(&value) == cudaSuccess && value == 0);
  EXPECT_OK(cudaSetDevice(0));
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaSetDevice(count));
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaInitDevice(count, 0, 0));
  EXPECT_ERROR(cudaErrorInvalidDevice,
               cudaGetDeviceProperties(&properties, count));
  EXPECT_ERROR(cudaErrorInvalidDevice,
               cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, -1));
  EXPECT_ERROR(cudaErrorInvalidDevice,
               cudaDeviceCanAccessPeer(&value, 0, count));
  EXPECT_INVALID(
      cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(255), 0));
  EXPECT_INVALID(cudaGetDeviceCount(nullptr));
  EXPECT_INVALID(cudaRuntimeGetVersion(nullptr));
  EXPECT_INVALID(cudaDriverGetVersion(nullptr));
  EXPECT_OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT(properties.warpSize == 32 && properties.maxThreadsDim[2] == 64 &&
         properties.maxGridSize[1] == 65535 &&
         properties.sharedMemPerBlock == 48 << 10);
  EXPECT(cudaChooseDevice(&value, &properties) == cudaSuccess && value < count);
  char bus[16];
  EXPECT_ERROR(cudaErrorInvalidDevice,
               cudaDeviceGetPCIBusId(bus, sizeof bus, count));

  std::size_t limit = 0;
  EXPECT_OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  EXPECT(cudaDeviceGetLimit(&limit, cudaLimitStackSize) == cudaSuccess &&
         limit == 4096);
  EXPECT_INVALID(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  EXPECT_ERROR(cudaErrorUnsupportedLimit,
               cudaDeviceGetLimit(&limit, static_cast<cudaLimit>(7)));
  unsigned flags = 0;
  EXPECT_OK(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  EXPECT(cudaGetDeviceFlags(&flags) == cudaSuccess &&
         (flags & cudaDeviceScheduleYield) != 0);
  EXPECT_INVALID(cudaSetDeviceFlags(0x4000));
  cudaFuncCache cache = cudaFuncCachePreferL1;
  EXPECT_OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  EXPECT(cudaDeviceGetCacheConfig(&cache) == cudaSuccess &&
         cache == cudaFuncCachePreferNone);
  EXPECT(cudaProfilerStart() == cudaSuccess &&
         cudaProfilerStop() == cudaSuccess);

  void *function = nullptr;
  cudaDriverEntryPointQueryResult outcome = cudaDriverEntryPointSuccess;
  EXPECT_OK(
      cudaGetDriverEntryPointByVersion("cuMemAlloc", &function, 12000, 0));
  EXPECT(function != nullptr);
  EXPECT_OK(cudaGetDriverEntryPointByVersion("cuNothing", &function, 12000, 0,
                                             &outcome));
  EXPECT(function == nullptr && outcome == cudaDriverEntryPointSymbolNotFound);

  // Each host thread has its own last error.
  std::thread([] { cudaSetDevice(-1); }).join();
  EXPECT_OK(cudaGetLastError());
}

cudaMemoryType typeOf(const void *pointer) {
  cudaPointerAttributes attributes;
  EXPECT_OK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

void checkAllocation() {
  char *device = nullptr;
  std::size_t available = 0;
  std::size_t total = 0;
  EXPECT(cudaMemGetInfo(&available, &total) == cudaSuccess && available > 0 &&
         available <= total);
  EXPECT_ERROR(cudaErrorMemoryAllocation, cudaMalloc(&device, tooMuch));
  EXPECT_INVALID(cudaMalloc(nullptr, 8));
  EXPECT_OK(cudaMalloc(&device, 100));
  EXPECT(reinterpret_cast<std::size_t>(device) % 256 == 0);
  EXPECT(typeOf(device + 99) == cudaMemoryTypeDevice &&
         typeOf(onHost) == cudaMemoryTypeUnregistered);
  EXPECT_INVALID(cudaPointerGetAttributes(nullptr, device));
  EXPECT_INVALID(cudaFree(device + 4));
  EXPECT_INVALID(cudaFree(onHost));
  EXPECT_INVALID(cudaFreeHost(device));
  EXPECT(cudaFree(device) == cudaSuccess && cudaFree(nullptr) == cudaSuccess);
  EXPECT_INVALID(cudaFree(device));

  cudaMemPool_t pool = nullptr;
  std::uint64_t threshold = 1 << 20;
  EXPECT_ERROR(cudaErrorInvalidDevice, cudaDeviceGetDefaultMemPool(&pool, -1));
  EXPECT_OK(cudaDeviceGetMemPool(&pool, 0));
  EXPECT_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold,
                                    &threshold));
  EXPECT_OK(
      cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &total));
  EXPECT(total == threshold && cudaMemPoolTrimTo(pool, 0) == cudaSuccess);
  EXPECT_ERROR(cudaErrorMemoryAllocation,
               cudaMallocAsync(&device, tooMuch, nullptr));
  EXPECT_OK(cudaMallocFromPoolAsync(&device, 64, pool, nullptr));
  EXPECT_OK(cudaFreeAsync(device, nullptr));
}

void checkHostVisibleMemory() {
  int *managed = nullptr;
  const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0};
  EXPECT_INVALID(cudaMallocManaged(&managed, 0));
  EXPECT_INVALID(cudaMallocManaged(&managed, 16, 77));
  EXPECT(cudaMallocManaged(&managed, 16) == cudaSuccess &&
         typeOf(managed) == cudaMemoryTypeManaged);
  EXPECT_OK(cudaMemPrefetchAsync(managed, 16, gpu, 0));
  EXPECT_ERROR(cudaErrorInvalidDevice,
               cudaMemPrefetchAsync(managed, 16, {gpu.type, 99}, 0));
  EXPECT_OK(cudaMemAdvise(managed, 16, cudaMemAdviseSetReadMostly, gpu));
  EXPECT_INVALID(
      cudaMemAdvise(managed, 16, static_cast<cudaMemoryAdvise>(7), gpu));
  EXPECT_INVALID(
      cudaStreamAttachMemAsync(nullptr, managed, 0, cudaMemAttachSingle));
  EXPECT_OK(cudaFree(managed));

  int *pinned = nullptr;
  int *mapped = nullptr;
  unsigned flags = 0;
  EXPECT_INVALID(cudaHostAlloc(&pinned, 16, 0x100));
  EXPECT(cudaMallocHost(&pinned, 16) == cudaSuccess &&
         typeOf(pinned) == cudaMemoryTypeHost);
  EXPECT_OK(cudaHostGetFlags(&flags, pinned));
  EXPECT_INVALID(cudaHostGetFlags(&flags, onHost));
  EXPECT_INVALID(cudaHostGetDevicePointer(&mapped, onHost, 0));
  EXPECT_OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  pinned[1] = 21;
  scale<<<1, 4>>>(mapped);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess && pinned[1] == 42);
  EXPECT_INVALID(cudaFree(pinned));
  EXPECT_OK(cudaFreeHost(pinned));

  std::vector<int> page(4096);
  EXPECT_ERROR(cudaErrorHostMemoryNotRegistered,
               cudaHostUnregister(page.data()));
  EXPECT_OK(cudaHostRegister(page.data(), 4096, cudaHostRegisterDefault));
  EXPECT_ERROR(cudaErrorHostMemoryAlreadyRegistered,
               cudaHostRegister(&page[8], 64, 0));
  EXPECT(typeOf(&page[8]) == cudaMemoryTypeHost &&
         cudaHostUnregister(page.data()) == cudaSuccess);
}

void checkCopies() {
  const char text[] = "abcdefghijkl";
  char back[13] = {};
  char *device = nullptr;
  EXPECT_OK(cudaMalloc(&device, 12));
  EXPECT_OK(cudaMemcpy(device, text, 12, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaMemcpyAsync(device, device + 9, 3, cudaMemcpyDeviceToDevice));
  EXPECT_OK(cudaMemcpyPeer(device + 3, 0, device + 11, 0, 1));
  EXPECT(cudaMemset(device + 4, '-', 2) == cudaSuccess &&
         cudaMemsetAsync(device + 6, '+', 1) == cudaSuccess);
  EXPECT_OK(cudaMemcpy(back, device, 12, cudaMemcpyDefault));
  EXPECT(std::strcmp(back, "jkll--+hijkl") == 0);
  EXPECT_ERROR(cudaErrorInvalidMemcpyDirection,
               cudaMemcpy(back, device, 1, static_cast<cudaMemcpyKind>(7)));
  EXPECT_ERROR(cudaErrorInvalidDevice,
               cudaMemcpyPeerAsync(device, 99, device, 0, 1));
  EXPECT_INVALID(cudaMemcpy(back, device, 13, cudaMemcpyDeviceToHost));
  EXPECT_INVALID(cudaMemcpy(back, device, 12, cudaMemcpyHostToDevice));
  EXPECT_INVALID(cudaMemcpy(nullptr, device, 12, cudaMemcpyDeviceToHost));
  EXPECT_INVALID(cudaMemset(device + 1, 0, 12));
  EXPECT_OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaFree(device));

  std::size_t pitch = 0;
  EXPECT(cudaMallocPitch(&device, &pitch, 4, 3) == cudaSuccess && pitch >= 4);
  EXPECT_OK(cudaMemcpy2D(device, pitch, text, 4, 4, 3, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaMemset2D(device + 1, pitch, '.', 1, 2));
  EXPECT_OK(cudaMemset2DAsync(device + 3, pitch, ',', 1, 3));
  EXPECT_OK(
      cudaMemcpy2DAsync(back, 4, device, pitch, 4, 3, cudaMemcpyDeviceToHost));
  EXPECT(cudaDeviceSynchronize() == cudaSuccess &&
         std::strcmp(back, "a.c,e.g,ijk,") == 0);
  EXPECT_ERROR(
      cudaErrorInvalidPitchValue,
      cudaMemcpy2D(back, 3, device, pitch, 4, 3, cudaMemcpyDeviceToHost));
  EXPECT_OK(cudaFree(device));

  cudaMemcpy3DParms box = {};
  box.extent = make_cudaExtent(2, 3, 2);
  box.kind = cudaMemcpyDefault;
  EXPECT_OK(cudaMalloc3D(&box.srcPtr, box.extent));
  EXPECT_OK(cudaMemset3D(box.srcPtr, 'x', box.extent));
  EXPECT_OK(cudaMemset3DAsync(box.srcPtr, 'y', make_cudaExtent(1, 2, 2)));
  box.dstPtr = make_cudaPitchedPtr(back, 2, 2, 3);
  EXPECT(cudaMemcpy3D(&box) == cudaSuccess &&
         std::strcmp(back, "yxyxxxyxyxxx") == 0);
  box.dstPtr.pitch = 1;
  EXPECT_ERROR(cudaErrorInvalidPitchValue, cudaMemcpy3DAsync(&box));
}

void checkSymbols() {
  const int given[2] = {10, 20};
  int back[4] = {};
  std::size_t size = 0;
  void *address = nullptr;
  EXPECT_OK(cudaMemcpyToSymbol(factors, given, sizeof given, sizeof(int)));
  EXPECT_OK(cudaMemcpyFromSymbolAsync(back, factors, sizeof back));
  EXPECT(cudaDeviceSynchronize() == cudaSuccess && back[0] == 1 &&
         back[2] == 20 && back[3] == 4);
  EXPECT(cudaGetSymbolSize(&size, factors) == cudaSuccess &&
         size == sizeof back);
  EXPECT_OK(cudaGetSymbolAddress(&address, counter));
  EXPECT(cudaMemcpy(back, address, sizeof(int), cudaMemcpyDeviceToHost) ==
             cudaSuccess &&
         back[0] == 9);
  EXPECT_INVALID(
      cudaMemcpyToSymbolAsync(factors, given, sizeof given, 3 * sizeof(int)));
  EXPECT_ERROR(
      cudaErrorInvalidMemcpyDirection,
      cudaMemcpyToSymbol(factors, given, 4, 0, cudaMemcpyDeviceToHost));
  EXPECT_ERROR(cudaErrorInvalidSymbol, cudaMemcpyFromSymbol(back, onHost, 4));
  EXPECT_ERROR(cudaErrorInvalidSymbol, cudaGetSymbolAddress(&address, onHost));
  EXPECT_ERROR(cudaErrorInvalidSymbol, cudaGetSymbolSize(&size, onHost));
}

void checkStreams() {
  cudaStream_t stream = nullptr;
  int least = 0;
  int greatest = 0;
  int value = 0;
  unsigned flags = 0;
  unsigned long long ids[2] = {};
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusActive;
  EXPECT_INVALID(cudaStreamCreateWithFlags(&stream, 0x40));
  EXPECT_INVALID(cudaStreamCreate(nullptr));
  EXPECT_OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT_OK(
      cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -1000));
  EXPECT(cudaStreamGetPriority(stream, &value) == cudaSuccess &&
         value == greatest);
  EXPECT(cudaStreamGetFlags(stream, &flags) == cudaSuccess &&
         flags == cudaStreamNonBlocking);
  EXPECT(cudaStreamGetDevice(stream, &value) == cudaSuccess && value == 0);
  EXPECT(cudaStreamGetId(stream, ids) == cudaSuccess &&
         cudaStreamGetId(nullptr, ids + 1) == cudaSuccess && ids[0] != ids[1]);
  EXPECT(cudaStreamIsCapturing(stream, &capture) == cudaSuccess &&
         capture == cudaStreamCaptureStatusNone);

  const cudaStreamAttrValue noWindow = {};
  EXPECT_OK(cudaStreamSetAttribute(
      stream, cudaStreamAttributeAccessPolicyWindow, &noWindow));
  EXPECT_INVALID(cudaStreamSetAttribute(
      stream, cudaStreamAttributeAccessPolicyWindow, nullptr));

  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEvent_t untimed = nullptr;
  float time = -1;
  EXPECT_INVALID(cudaEventCreateWithFlags(&untimed, cudaEventInterprocess));
  EXPECT_OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  EXPECT(cudaEventCreate(&start) == cudaSuccess &&
         cudaEventCreate(&end) == cudaSuccess);
  EXPECT_OK(cudaEventRecord(start, stream));
  EXPECT_OK(cudaEventRecordWithFlags(untimed, stream, cudaEventRecordDefault));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle,
               cudaEventElapsedTime(&time, start, end));
  const auto sleepAndCount = [](void *count) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    ++*static_cast<int *>(count);
  };
  EXPECT_OK(cudaLaunchHostFunc(stream, sleepAndCount, &value));
  const auto multiply = [](cudaStream_t, cudaError_t, void *count) {
    *static_cast<int *>(count) *= 7;
  };
  EXPECT_OK(cudaStreamAddCallback(stream, multiply, &value, 0));
  EXPECT_INVALID(cudaStreamAddCallback(stream, multiply, &value, 1));
  EXPECT(cudaEventRecord(end, stream) == cudaSuccess &&
         cudaStreamWaitEvent(nullptr, end) == cudaSuccess);
  EXPECT(cudaEventSynchronize(end) == cudaSuccess &&
         cudaEventQuery(end) == cudaSuccess && value == 7);
  EXPECT(cudaEventElapsedTime(&time, start, end) == cudaSuccess && time >= 4);
  EXPECT_ERROR(cudaErrorInvalidResourceHandle,
               cudaEventElapsedTime(&time, start, untimed));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventQuery(nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventSynchronize(nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventRecord(nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaEventDestroy(nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle,
               cudaStreamWaitEvent(stream, nullptr));
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaStreamDestroy(nullptr));
  EXPECT(cudaStreamSynchronize(stream) == cudaSuccess &&
         cudaStreamQuery(stream) == cudaSuccess);
  EXPECT(cudaEventDestroy(end) == cudaSuccess &&
         cudaStreamDestroy(stream) == cudaSuccess);
}

void checkLaunches() {
  const Buffer<int> values(4);
  int *data = values.data();
  void *arguments[] = {static_cast<void *>(&data)};
  const auto launch = [&](dim3 grid, dim3 block, std::size_t shared = 0) {
    return cudaLaunchKernel(scale, grid, block, arguments, shared);
  };
  EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(0, 1));
  EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(1, 1025));
  EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(1, dim3(32, 32, 2)));
  EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(1, dim3(1, 1, 65)));
  EXPECT_ERROR(cudaErrorInvalidConfiguration, launch(dim3(1, 65536), 1));
  // The documentation names more than one code that could stand for these two.
  EXPECT(launch(1, 1, (48 << 10) + 1) != cudaSuccess &&
         cudaGetLastError() != cudaSuccess);
  bounded<<<1, 65>>>(data);
  EXPECT(cudaGetLastError() != cudaSuccess);
  EXPECT_ERROR(cudaErrorCooperativeLaunchTooLarge,
               cudaLaunchCooperativeKernel(scale, 1 << 20, 4, arguments));
  EXPECT_ERROR(cudaErrorInvalidDeviceFunction,
               cudaLaunchKernel(static_cast<void *>(nullptr), 1, 1, arguments));

  values[3] = 5;
  cudaLaunchAttribute priority = {};
  priority.id = cudaLaunchAttributePriority;
  const cudaLaunchConfig_t config{1, 4, 0, nullptr, &priority, 1};
  EXPECT(cudaLaunchKernelExC(&config, reinterpret_cast<void *>(scale),
                             arguments) == cudaSuccess &&
         values[3] == 20);
  cudaKernel_t handle = nullptr;
  EXPECT(cudaGetKernel(&handle, scale) == cudaSuccess && handle != nullptr);
}

/// NVIDIA's own calculator is the reference for occupancy.
void checkAttributes() {
  const auto *function = reinterpret_cast<const void *>(bounded);
  cudaFuncAttributes attributes;
  const char *name = nullptr;
  std::size_t offset = 1;
  std::size_t size = 0;
  EXPECT_ERROR(cudaErrorInvalidDeviceFunction,
               cudaFuncGetAttributes(&attributes, nullptr));
  EXPECT_ERROR(cudaErrorInvalidDeviceFunction,
               cudaFuncSetCacheConfig(nullptr, cudaFuncCachePreferL1));
  EXPECT_INVALID(cudaFuncSetAttribute(
      bounded, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  EXPECT_INVALID(cudaFuncSetAttribute(
      bounded, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  EXPECT(cudaFuncGetName(&name, function) == cudaSuccess &&
         std::strstr(name, "7boundedE") != nullptr);
  EXPECT(cudaFuncGetParamInfo(function, 0, &offset, &size) == cudaSuccess &&
         offset == 0 && size == 8);
  EXPECT_INVALID(cudaFuncGetParamInfo(function, 1, &offset, &size));
  EXPECT_OK(cudaFuncGetAttributes(&attributes, bounded));
  EXPECT(attributes.sharedSizeBytes == 4000 &&
         attributes.maxThreadsPerBlock == 64);
  EXPECT(attributes.numRegs > 0 && attributes.numRegs < 32);

  cudaDeviceProp properties;
  EXPECT_OK(cudaGetDeviceProperties(&properties, 0));
  const cudaOccDeviceProp card(properties);
  const cudaOccFuncAttributes kernel(attributes);
  const cudaOccDeviceState state;
  int blocks = 0;
  for (const int threads : {1, 33, 64})
    for (const std::size_t shared : {0, 1100, 9000, 40000}) {
      cudaOccResult reference;
      EXPECT(cudaOccMaxActiveBlocksPerMultiprocessor(&reference, &card, &kernel,
                                                     &state, threads, shared) ==
             CUDA_OCC_SUCCESS);
      EXPECT_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded,
                                                              threads, shared));
      EXPECT(blocks == reference.activeBlocksPerMultiprocessor);
    }
  EXPECT_INVALID(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
      &blocks, bounded, 32, 0, 8));
  EXPECT_OK(cudaOccupancyAvailableDynamicSMemPerBlock(&size, function, 8, 64));
  EXPECT(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 64,
                                                       size) == cudaSuccess &&
         size > 0 && blocks >= 7);
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

void checkDeprecated() {
  cudaSharedMemConfig width = cudaSharedMemBankSizeEightByte;
  void *function = nullptr;
  EXPECT_OK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeFourByte));
  EXPECT(cudaDeviceGetSharedMemConfig(&width) == cudaSuccess &&
         width == cudaSharedMemBankSizeFourByte);
  EXPECT_ERROR(cudaErrorInvalidDeviceFunction,
               cudaFuncSetSharedMemConfig(nullptr, width));
  EXPECT(cudaGetDriverEntryPoint("cuInit", &function, 0) == cudaSuccess &&
         function != nullptr);
}

void checkReset() {
  int value = 0;
  EXPECT_OK(cudaDeviceReset());
  EXPECT(cudaMemcpyFromSymbol(&value, counter, sizeof value) == cudaSuccess &&
         value == 5);
}

} // namespace

int main() {
  checkDevice();
  checkAllocation();
  checkHostVisibleMemory();
  checkCopies();
  checkSymbols();
  checkStreams();
  checkLaunches();
  checkAttributes();
  checkDeprecated();
  checkReset();
  return failures;
}
