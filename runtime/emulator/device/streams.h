//===- streams.h - Streams and events ---------------------------*- C++ -*-===//
//
// Work is done when it is given, so these keep only what can be asked of them.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_STREAMS_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_STREAMS_H

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>

// NOLINTBEGIN(readability-identifier-naming): CUDA's names.
struct CUstream_st;
struct CUevent_st;
// NOLINTEND(readability-identifier-naming)

namespace gpurw::emulator {

class streams {
public:
  struct stream {
    unsigned flags = 0;
    int priority = 0;
  };

  static constexpr int greatest_priority = -5;

  CUstream_st *create_stream(unsigned flags, int priority);
  void destroy(CUstream_st *handle);
  /// Throws unless the stream exists. The default ones always do.
  stream check(CUstream_st *handle) const;

  CUevent_st *create_event(unsigned flags);
  void destroy(CUevent_st *handle);
  void check(CUevent_st *handle) { find(handle); }
  void record(CUevent_st *handle, CUstream_st *on);
  float milliseconds_between(CUevent_st *start, CUevent_st *end);

  void destroy_all();

private:
  using clock = std::chrono::steady_clock;

  struct event {
    bool is_timed;
    std::optional<clock::time_point> recorded;
  };

  event &find(CUevent_st *handle);

  /// No handle is given twice, so a stale one is always noticed.
  std::uint64_t last_handle_ = 0x1000;
  std::map<CUstream_st *, stream> streams_;
  std::map<CUevent_st *, event> events_;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DEVICE_STREAMS_H
