//===- runtime_streams.cpp - Streams and events ---------------------------===//

#include "runtime.h"

using namespace gpurw::emulator;

extern "C" {

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                         int priority) {
  return runtime_call([&](device &gpu) {
    result_at(stream) = gpu.streams().create_stream(flags, priority);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
  return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return runtime_call([&](device &gpu) { gpu.streams().destroy(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return runtime_call([&](device &gpu) { gpu.streams().check(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return runtime_call([&](device &gpu) {
    gpu.streams().check(stream);
    gpu.synchronize();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                                unsigned flags) {
  return runtime_call([&](device &gpu) {
    gpu.streams().check(stream);
    gpu.streams().check(event);
    require(flags <= cudaEventWaitExternal);
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
  return runtime_call([&](device &gpu) {
    result_at(flags) = gpu.streams().check(stream).flags;
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
  return runtime_call([&](device &gpu) {
    result_at(priority) = gpu.streams().check(stream).priority;
  });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *ordinal) {
  return runtime_call([&](device &gpu) {
    gpu.streams().check(stream);
    result_at(ordinal) = 0;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
  return runtime_call([&](device &gpu) {
    gpu.streams().check(stream);
    result_at(id) = reinterpret_cast<std::uint64_t>(
        stream != nullptr ? stream : cudaStreamLegacy);
  });
}

/// These only steer caches, or how the host waits.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID which,
                                   const cudaStreamAttrValue *value) {
  return runtime_call([&](device &gpu) {
    gpu.streams().check(stream);
    require(value != nullptr);
    if (which != cudaStreamAttributeAccessPolicyWindow &&
        which != cudaStreamAttributeSynchronizationPolicy)
      throw failure(status::not_supported,
                    "the emulator does not support stream attribute " +
                        std::to_string(which));
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return runtime_call([](device &) {});
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
                                  cudaStreamCaptureStatus *capture) {
  return runtime_call([&](device &gpu) {
    gpu.streams().check(stream);
    result_at(capture) = cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least != nullptr)
    *least = 0;
  if (greatest != nullptr)
    *greatest = streams::greatest_priority;
  return cudaSuccess;
}

// The stream's earlier work is done, so a callback runs at once.

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function,
                               void *data) {
  const cudaError_t result = runtime_call([&](device &gpu) {
    gpu.streams().check(stream);
    require(function != nullptr);
    gpu.synchronize();
  });
  if (result == cudaSuccess)
    function(data);
  return result;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream,
                                  cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
  status fault = status::success;
  const cudaError_t result = runtime_call(
      [&](device &gpu) {
        gpu.streams().check(stream);
        require(callback != nullptr && flags == 0);
        gpu.synchronize();
        fault = gpu.fault();
      },
      needs::nothing);
  if (result == cudaSuccess)
    callback(stream, static_cast<cudaError_t>(fault), data);
  return result;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  return runtime_call([&](device &gpu) {
    result_at(event) = gpu.streams().create_event(flags);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return runtime_call([&](device &gpu) { gpu.streams().destroy(event); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream,
                                     unsigned flags) {
  return runtime_call([&](device &gpu) {
    require(flags <= cudaEventRecordExternal);
    gpu.streams().record(event, stream);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return runtime_call(
      [&](device &gpu) { gpu.streams().record(event, stream); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return runtime_call([&](device &gpu) { gpu.streams().check(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return runtime_call([&](device &gpu) {
    gpu.streams().check(event);
    gpu.synchronize();
  });
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start,
                                 cudaEvent_t end) {
  return runtime_call([&](device &gpu) {
    result_at(milliseconds) = gpu.streams().milliseconds_between(start, end);
  });
}
}
