//===- driver_api.cu - The driver's calls, and their errors ---------------===//

#include "harness.h"

#include <cstring>
#include <cuda.h>

#define EXPECT_DONE(...) EXPECT((__VA_ARGS__) == CUDA_SUCCESS)
#define EXPECT_INVALID(...) EXPECT((__VA_ARGS__) == CUDA_ERROR_INVALID_VALUE)

namespace {

constexpr const char *ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 step = 3;
.visible .entry add(.param .u64 to, .param .u32 times) {
  .reg .b64 at;
  .reg .b32 %r<3>;
  ld.param.u64 at, [to];
  ld.param.u32 %r0, [times];
  ld.global.u32 %r1, [step];
  mul.lo.u32 %r2, %r0, %r1;
  red.add.u32 [at], %r2;
})";

void checkStart() {
  int value = 0;
  const char *text = nullptr;
  CUdevice device = -1;
  EXPECT(cuDeviceGetCount(&value) == CUDA_ERROR_NOT_INITIALIZED);
  EXPECT(cuDriverGetVersion(&value) == CUDA_SUCCESS && value >= 13000);
  EXPECT_DONE(cuGetErrorName(CUDA_ERROR_NOT_FOUND, &text));
  EXPECT(std::strcmp(text, "CUDA_ERROR_NOT_FOUND") == 0);
  EXPECT(cuGetErrorString(static_cast<CUresult>(998), &text) ==
             CUDA_ERROR_INVALID_VALUE &&
         text == nullptr);
  EXPECT_INVALID(cuInit(1));
  EXPECT_DONE(cuInit(0));
  EXPECT(cuDeviceGetCount(&value) == CUDA_SUCCESS &&
         cuDeviceGet(&device, value) == CUDA_ERROR_INVALID_DEVICE);

  char name[4];
  std::size_t size = 0;
  EXPECT(cuDeviceGetName(name, sizeof name, 0) == CUDA_SUCCESS &&
         name[0] != '\0');
  EXPECT(cuDeviceTotalMem(&size, 0) == CUDA_SUCCESS && size > 0);
  EXPECT(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0) ==
             CUDA_SUCCESS &&
         value == 32);
  EXPECT_INVALID(
      cuDeviceGetAttribute(nullptr, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
  void *function = nullptr;
  EXPECT(cuGetProcAddress("cuMemAlloc", &function, CUDA_VERSION, 0, nullptr) ==
             CUDA_SUCCESS &&
         function != nullptr);
}

void checkContexts() {
  CUdeviceptr memory = 0;
  CUcontext own = nullptr;
  CUcontext primary = nullptr;
  CUcontext current = nullptr;
  CUdevice device = -1;
  std::size_t limit = 0;
  EXPECT(cuMemAlloc(&memory, 4) == CUDA_ERROR_INVALID_CONTEXT);
  EXPECT(cuCtxPopCurrent(&current) == CUDA_ERROR_INVALID_CONTEXT);
  EXPECT(cuCtxSynchronize() == CUDA_ERROR_INVALID_CONTEXT);
  EXPECT(cuDevicePrimaryCtxRetain(&primary, 99) == CUDA_ERROR_INVALID_DEVICE);
  EXPECT(cuDevicePrimaryCtxRetain(&primary, 0) == CUDA_SUCCESS &&
         cuCtxSetCurrent(primary) == CUDA_SUCCESS);
  EXPECT_DONE(cuCtxCreate(&own, nullptr, 0, 0));
  EXPECT(cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == own);
  EXPECT(cuCtxPushCurrent(primary) == CUDA_SUCCESS &&
         cuCtxPopCurrent(&current) == CUDA_SUCCESS && current == primary);
  EXPECT(cuCtxDestroy(own) == CUDA_SUCCESS &&
         cuCtxGetCurrent(&current) == CUDA_SUCCESS && current == primary);
  EXPECT(cuCtxGetDevice(&device) == CUDA_SUCCESS && device == 0);
  EXPECT(cuCtxGetDevice_v2(&device, primary) == CUDA_SUCCESS &&
         cuCtxSynchronize_v2(nullptr) == CUDA_SUCCESS);
  void *older = nullptr;
  EXPECT_DONE(cuGetProcAddress("cuCtxSynchronize", &older, 12000, 0, nullptr));
  EXPECT_DONE(reinterpret_cast<CUresult (*)()>(older)());
  EXPECT_DONE(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
  EXPECT(cuCtxGetLimit(&limit, CU_LIMIT_STACK_SIZE) == CUDA_SUCCESS &&
         limit == 2048);
}

void checkMemory() {
  CUdeviceptr memory = 0;
  CUdeviceptr managed = 0;
  void *pinned = nullptr;
  std::size_t available = 0;
  std::size_t total = 0;
  EXPECT(cuMemGetInfo(&available, &total) == CUDA_SUCCESS &&
         available <= total);
  EXPECT_INVALID(cuMemAlloc(&memory, 0));
  EXPECT(cuMemAlloc(&memory, std::size_t{1} << 50) == CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_INVALID(cuMemAllocManaged(&managed, 0, CU_MEM_ATTACH_GLOBAL));
  EXPECT_INVALID(cuMemHostAlloc(&pinned, 16, 0x100));
  EXPECT_DONE(cuMemAlloc(&memory, 16));
  EXPECT_DONE(cuMemAllocManaged(&managed, 16, CU_MEM_ATTACH_GLOBAL));
  EXPECT_DONE(cuMemAllocHost(&pinned, 17));

  EXPECT_DONE(cuMemsetD32(memory, 0x64636261, 4));
  EXPECT_DONE(cuMemsetD16(memory + 2, 0x2d2b, 2));
  EXPECT_DONE(cuMemsetD8(memory + 6, '.', 1));
  EXPECT_DONE(cuMemsetD8Async(memory + 7, ',', 1, nullptr));
  EXPECT_DONE(cuMemcpyHtoD(memory + 8, "xy", 2));
  EXPECT_DONE(cuMemcpyHtoDAsync(memory + 10, "z", 1, nullptr));
  EXPECT_DONE(cuMemcpyDtoD(memory + 11, memory, 1));
  EXPECT_DONE(cuMemcpyDtoDAsync(memory + 12, memory + 8, 1, nullptr));
  EXPECT_DONE(cuMemcpy(managed, memory, 8));
  EXPECT_DONE(cuMemcpyAsync(managed + 8, memory + 8, 8, nullptr));
  EXPECT_DONE(cuMemcpyDtoH(pinned, managed, 16));
  EXPECT(std::memcmp(pinned, "ab+-+-.,xyzaxbcd", 16) == 0);
  EXPECT_INVALID(cuMemsetD32Async(memory + 2, 0, 1, nullptr));
  EXPECT_INVALID(cuMemcpyDtoHAsync(pinned, memory, 17, nullptr));
  EXPECT(cuMemFree(memory) == CUDA_SUCCESS &&
         cuMemFreeHost(pinned) == CUDA_SUCCESS);
  EXPECT_INVALID(cuMemFree(memory));
}

void checkLaunches(CUfunction add, CUdeviceptr total) {
  struct {
    CUdeviceptr to;
    unsigned times;
  } packed{total, 100};
  std::size_t size = sizeof packed.to + sizeof packed.times;
  void *arguments[] = {&packed.to, &packed.times};
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  CUstream stream = nullptr;
  CUevent start = nullptr;
  CUevent end = nullptr;
  float time = -1;
  EXPECT_INVALID(cuStreamCreate(&stream, 0x40));
  EXPECT_INVALID(cuEventCreate(&start, 0x40));
  EXPECT_DONE(cuStreamCreate(&stream, 0));
  EXPECT(cuEventCreate(&start, 0) == CUDA_SUCCESS &&
         cuEventCreate(&end, 0) == CUDA_SUCCESS);
  EXPECT(cuEventRecord(start, stream) == CUDA_SUCCESS &&
         cuEventElapsedTime(&time, start, end) == CUDA_ERROR_INVALID_HANDLE);
  EXPECT_DONE(
      cuLaunchKernel(add, 2, 1, 1, 5, 1, 1, 0, stream, arguments, nullptr));
  EXPECT_DONE(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, extra));
  EXPECT_DONE(
      cuLaunchCooperativeKernel(add, 1, 1, 1, 1, 2, 1, 0, stream, arguments));
  EXPECT_INVALID(
      cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, arguments, extra));
  EXPECT_INVALID(
      cuLaunchKernel(add, 1, 1, 1, 2000, 1, 1, 0, stream, arguments, nullptr));
  EXPECT(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, stream, arguments,
                        nullptr) == CUDA_ERROR_INVALID_HANDLE);
  EXPECT(cuEventRecord(end, stream) == CUDA_SUCCESS &&
         cuStreamWaitEvent(nullptr, end, 0) == CUDA_SUCCESS);
  EXPECT(cuEventSynchronize(end) == CUDA_SUCCESS &&
         cuEventQuery(end) == CUDA_SUCCESS);
  EXPECT(cuEventElapsedTime(&time, start, end) == CUDA_SUCCESS && time >= 0);
  EXPECT(cuStreamSynchronize(stream) == CUDA_SUCCESS &&
         cuStreamQuery(stream) == CUDA_SUCCESS);
  EXPECT(cuEventDestroy(end) == CUDA_SUCCESS &&
         cuStreamDestroy(stream) == CUDA_SUCCESS);
}

void checkModules() {
  CUmodule module = nullptr;
  CUfunction add = nullptr;
  CUdeviceptr step = 0;
  CUdeviceptr total = 0;
  std::size_t size = 0;
  int value = 0;
  EXPECT(cuModuleLoad(&module, "no such file") == CUDA_ERROR_FILE_NOT_FOUND);
  EXPECT_INVALID(cuModuleLoadFatBinary(&module, nullptr));
  EXPECT(cuModuleLoadDataEx(&module, ptx, 0, nullptr, nullptr) ==
             CUDA_SUCCESS &&
         cuModuleUnload(module) == CUDA_SUCCESS);
  EXPECT_DONE(cuModuleLoadData(&module, ptx));
  EXPECT(cuModuleGetFunction(&add, module, "subtract") == CUDA_ERROR_NOT_FOUND);
  EXPECT(cuModuleGetGlobal(&step, &size, module, "stride") ==
         CUDA_ERROR_NOT_FOUND);
  EXPECT(cuModuleGetGlobal(&step, &size, module, "step") == CUDA_SUCCESS &&
         size == 4);
  EXPECT_DONE(cuModuleGetFunction(&add, module, "add"));
  EXPECT(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                            add) == CUDA_SUCCESS &&
         value == 1024);
  EXPECT_INVALID(cuFuncSetAttribute(add, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
  EXPECT(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, add, 1024, 0) ==
             CUDA_SUCCESS &&
         value >= 1);

  EXPECT(cuMemAlloc(&total, 4) == CUDA_SUCCESS &&
         cuMemsetD32(total, 0, 1) == CUDA_SUCCESS);
  checkLaunches(add, total);
  EXPECT(cuMemcpyDtoH(&value, total, 4) == CUDA_SUCCESS && value == 13 * 300);
}

} // namespace

int main() {
  checkStart();
  checkContexts();
  checkMemory();
  checkModules();
  EXPECT(cuDevicePrimaryCtxReset(0) == CUDA_SUCCESS &&
         cuDevicePrimaryCtxRelease(0) == CUDA_SUCCESS);
  EXPECT(cuDevicePrimaryCtxRelease(0) == CUDA_ERROR_INVALID_CONTEXT);
  return failures;
}
