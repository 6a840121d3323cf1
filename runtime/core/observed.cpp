//===- observed.cpp - Shows array kernels to the probe --------------------===//

#include "../probe/probe.h"
#include <dlfcn.h>
#include <gpu-rewrite/array.h>
#include <span>

namespace gpurw {
namespace {

class operands final : public probe::memory {
public:
  operands(backend_stream &stream, std::span<const detail::block *const> blocks)
      : stream_(stream), blocks_(blocks) {}

  probe::extent find(const void *pointer) override {
    for (const detail::block *each : blocks_)
      if (const char *begin = static_cast<char *>(each->data);
          pointer >= begin && pointer < begin + each->bytes)
        return {begin, begin + each->bytes};
    return {};
  }

  bool read(void *to, const void *from, std::size_t bytes) override try {
    stream_.copy(to, from, bytes, copy_kind::download);
    stream_.synchronize();
    return true;
  } catch (const error &) {
    return false;
  }

private:
  backend_stream &stream_;
  std::span<const detail::block *const> blocks_;
};

template <class Function> Function *find_in_probe(const char *name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
}

} // namespace

void detail::gpurw_launch_observed(queue &on, const launch_request &request,
                                   const block *const *blocks,
                                   std::size_t count) {
  static auto *const begin =
      find_in_probe<decltype(gpurw_probe_begin)>("gpurw_probe_begin");
  static auto *const end =
      find_in_probe<decltype(gpurw_probe_end)>("gpurw_probe_end");
  if (begin == nullptr)
    return on.launch(request);

  backend_stream &stream = on.stream();
  backend &source = on.get_device().get_backend();
  const std::unique_ptr<backend_event> start = source.make_event();
  const std::unique_ptr<backend_event> stop = source.make_event();
  // This loads the kernel, which is no part of its time.
  source.choose_group_size(request.code, 0, 0);
  stream.synchronize();
  operands device(stream, {blocks, count});
  void *const arguments[] = {const_cast<void *>(request.closure)};
  void *launch = begin(request.code.image->outputs, arguments, device);
  double seconds = 0;
  try {
    stream.record(*start);
    on.launch(request);
    stream.record(*stop);
    stop->synchronize();
    seconds = stop->seconds_since(*start);
  } catch (...) {
    end(launch, 0);
    throw;
  }
  end(launch, seconds);
}

} // namespace gpurw
