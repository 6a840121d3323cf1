//===- special_registers.cpp - %tid and its kin ---------------------------===//

#include "instruction_set.h"

#include <chrono>

namespace gpurw::emulator {

static symbol from_row(special which, unsigned offset = 0) {
  return {slot{static_cast<unsigned>(which) + offset, bank::special}};
}

static symbol from_value(u64 value) { return {std::nullopt, 4, value}; }

/// A launch has no clusters, so each block is one of its own.
static std::optional<symbol> find_dimension(std::string_view name,
                                            unsigned axis) {
  if (name == "%tid")
    return from_row(special::thread, axis);
  if (name == "%ntid")
    return from_row(special::block_size, axis);
  if (name == "%ctaid" || name == "%clusterid")
    return from_row(special::block, axis);
  if (name == "%nctaid" || name == "%nclusterid")
    return from_row(special::grid_size, axis);
  if (name == "%cluster_ctaid" || name == "%cluster_nctaid")
    return from_value(name == "%cluster_nctaid");
  return std::nullopt;
}

static std::optional<symbol> find_lane_property(decoder &d,
                                                std::string_view name) {
  row values;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const lanes own = lanes{1} << lane;
    const std::array<std::pair<std::string_view, u32>, 6> properties{
        {{"%laneid", lane},
         {"%lanemask_eq", own},
         {"%lanemask_lt", own - 1},
         {"%lanemask_le", own | (own - 1)},
         {"%lanemask_gt", ~(own | (own - 1))},
         {"%lanemask_ge", ~(own - 1)}}};
    const auto *found = std::ranges::find(
        properties, name, [](auto entry) { return entry.first; });
    if (found == properties.end())
      return std::nullopt;
    values.words[lane] = found->second;
  }
  return symbol{d.link().constant(values)};
}

/// The clock runs at 1 GHz of real time, so that a kernel which waits on it
/// waits as long as it means to.
static symbol read_clock(decoder &d, unsigned shift) {
  const reg<u64> time = d.temporary<u64>();
  d.emit([=](warp &in, lanes active) {
    const u64 now = std::chrono::nanoseconds(
                        std::chrono::steady_clock::now().time_since_epoch())
                        .count();
    for_each_lane(active, [&](unsigned lane) {
      in.registers().set(time, lane, now >> shift);
    });
  });
  return {time, 8};
}

std::optional<symbol> decode_special_register(decoder &d,
                                              std::string_view name) {
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z"))
    return find_dimension(name.substr(0, name.size() - 2), name.back() - 'x');
  if (name == "%warpid")
    return from_row(special::warp);
  if (name == "%nwarpid")
    return from_value(64);
  if (name == "%smid")
    return from_row(special::multiprocessor);
  if (name == "%nsmid")
    return from_value(multiprocessor_count);
  if (name == "%dynamic_smem_size")
    return from_row(special::dynamic_shared_size);
  if (name == "%total_smem_size")
    return from_row(special::total_shared_size);
  if (name == "%cluster_ctarank" || name == "%cluster_nctarank" ||
      name == "%is_explicit_cluster")
    return from_value(name == "%cluster_nctarank");
  // Cooperative groups find the grid's barrier, and their scratch, by these.
  if (name == "%envreg1" || name == "%envreg2")
    return from_row(name == "%envreg1" ? special::workspace_high
                                       : special::workspace_low);
  if (name == "%reserved_smem_offset_1") {
    d.link().result().uses_reserved_shared = true;
    return from_value(kernel::shared_start / 4);
  }
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer" ||
      name == "%globaltimer_lo")
    return read_clock(d, 0);
  if (name == "%clock_hi" || name == "%globaltimer_hi")
    return read_clock(d, 32);
  return find_lane_property(d, name);
}

} // namespace gpurw::emulator
