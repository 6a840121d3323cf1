//===- streams.cpp - Streams and events -----------------------------------===//

#include "streams.h"
#include "../failure.h"

#include <algorithm>
#include <bit>
#include <driver_types.h>

namespace gpurw::emulator {

CUstream_st *streams::create_stream(unsigned flags, int priority) {
  require(flags <= cudaStreamNonBlocking);
  auto *handle = std::bit_cast<CUstream_st *>(last_handle_ += 16);
  streams_[handle] = {flags, std::clamp(priority, greatest_priority, 0)};
  return handle;
}

void streams::destroy(CUstream_st *handle) {
  require(streams_.erase(handle) == 1, status::invalid_handle);
}

streams::stream streams::check(CUstream_st *handle) const {
  if (handle == nullptr || handle == cudaStreamLegacy ||
      handle == cudaStreamPerThread)
    return {};
  const auto found = streams_.find(handle);
  if (found == streams_.end())
    throw failure(status::invalid_handle,
                  "the stream was never created, or is destroyed");
  return found->second;
}

CUevent_st *streams::create_event(unsigned flags) {
  const bool is_timed = (flags & cudaEventDisableTiming) == 0;
  require(flags < 2 * cudaEventInterprocess &&
          (!is_timed || (flags & cudaEventInterprocess) == 0));
  auto *handle = std::bit_cast<CUevent_st *>(last_handle_ += 16);
  events_[handle] = {is_timed, std::nullopt};
  return handle;
}

void streams::destroy(CUevent_st *handle) {
  require(events_.erase(handle) == 1, status::invalid_handle);
}

streams::event &streams::find(CUevent_st *handle) {
  const auto found = events_.find(handle);
  if (found == events_.end())
    throw failure(status::invalid_handle,
                  "the event was never created, or is destroyed");
  return found->second;
}

void streams::record(CUevent_st *handle, CUstream_st *on) {
  check(on);
  find(handle).recorded = clock::now();
}

float streams::milliseconds_between(CUevent_st *start, CUevent_st *end) {
  const auto time_of = [&](CUevent_st *handle) {
    const event &found = find(handle);
    require(found.is_timed && found.recorded, status::invalid_handle);
    return *found.recorded;
  };
  return std::chrono::duration<float, std::milli>(time_of(end) - time_of(start))
      .count();
}

void streams::destroy_all() {
  streams_.clear();
  events_.clear();
}

} // namespace gpurw::emulator
