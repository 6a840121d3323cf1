//===- system_calls.cpp - The functions that the driver provides ----------===//

#include "../machine/block.h"
#include "instruction_set.h"
#include "printf.h"

#include <cstdio>

namespace gpurw::emulator {
namespace {

/// One thread's view of a call.
class system_call {
public:
  system_call(warp &in, unsigned lane, const call_site &site)
      : in_(in), lane_(lane), site_(site) {}

  u64 print() const {
    return print_formatted(in_, lane_, argument(0), argument(1));
  }

  u64 allocate() const { return the_heap().allocate(argument(0), argument(1)); }

  u64 release() const {
    if (argument(0) != 0 && !the_heap().release(argument(0)))
      in_.fail(lane_, status::launch_failure,
               "free is given " + to_hex(argument(0)) +
                   ", which no kernel's malloc has returned, or which is "
                   "already free");
    return 0;
  }

  /// In the form that CUDA documents.
  u64 report_assertion() const {
    const launch &work = in_.owner().work();
    const auto text = [&](std::size_t index) {
      return argument(index) != 0 ? read_string(in_, lane_, argument(index))
                                  : "";
    };
    std::fprintf(
        stderr, "%s:%u: %s: block: [%s], thread: [%s] Assertion `%s` failed.\n",
        text(1).c_str(), static_cast<unsigned>(argument(2)), text(3).c_str(),
        work.grid.at(in_.owner().index()).text().c_str(),
        work.block.at((in_.index() * warp_size) + lane_).text().c_str(),
        text(0).c_str());
    return 0;
  }

  void give_back(u64 result) const {
    if (!site_.results.empty())
      std::memcpy(find(site_.results[0]), &result,
                  std::min(site_.results[0].size, sizeof result));
  }

private:
  heap &the_heap() const { return *in_.owner().work().device_heap; }

  std::byte *find(const extent &place) const {
    return in_.stack().local_memory() + (lane_ * in_.stack().stride()) +
           in_.current().where->local_start + place.offset;
  }

  /// 0 if the call has no such argument.
  u64 argument(std::size_t index) const {
    u64 value = 0;
    if (index < site_.arguments.size())
      std::memcpy(&value, find(site_.arguments[index]),
                  std::min(site_.arguments[index].size, sizeof value));
    return value;
  }

  warp &in_;
  unsigned lane_;
  const call_site &site_;
};

void emit_for_each(decoder &d, const call_site &site,
                   u64 (system_call::*function)() const) {
  d.emit([=](warp &in, lanes active) {
    for_each_lane(active, [&](unsigned lane) {
      const system_call call(in, lane, site);
      call.give_back((call.*function)());
    });
  });
}

} // namespace

void decode_system_call(decoder &d, std::string_view name,
                        const call_site &site) {
  if (name == "vprintf") {
    emit_for_each(d, site, &system_call::print);
  } else if (name == "malloc" || name == "__nv_aligned_device_malloc_impl" ||
             name == "__nv_aligned_device_malloc" || name == "free") {
    d.link().result().uses_heap = true;
    emit_for_each(d, site,
                  name == "free" ? &system_call::release
                                 : &system_call::allocate);
  } else if (name == "__assertfail") {
    emit_for_each(d, site, &system_call::report_assertion);
    d.emit(
        [](warp &in, lanes active) {
          in.fail(first_of(active), status::assertion_failed,
                  "an assertion has failed");
        },
        flow::end);
  } else {
    const bool is_runtime_call =
        name.starts_with("cuda") || name.starts_with("__cuda");
    throw refusal{"the kernel calls '" + demangle(name) +
                  "', and the emulator does not " +
                  (is_runtime_call ? "support dynamic parallelism"
                                   : "link device code from other modules")};
  }
}

} // namespace gpurw::emulator
