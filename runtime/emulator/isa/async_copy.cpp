//===- async_copy.cpp - Asynchronous copies and their barriers ------------===//
//
// CUB and cooperative groups use these from sm_80 on. A copy is done at once.
//
//===----------------------------------------------------------------------===//

#include "../machine/access.h"
#include "instruction_set.h"

namespace gpurw::emulator {
namespace {

using ptx::space;

/// The ISA leaves the layout of these 64 bits to the machine.
struct memory_barrier {
  void advance_if_complete() {
    if (pending != 0 || bytes != 0)
      return;
    phase ^= 1;
    pending = expected;
  }

  u64 expected : 20;
  s64 pending : 21;
  s64 bytes : 22;
  u64 phase : 1;
};

memory_barrier &find_barrier(warp &in, const address &place, unsigned lane) {
  return *reinterpret_cast<memory_barrier *>(
      locate(in, lane, place.where, evaluate(in, place, lane),
             sizeof(memory_barrier), sizeof(memory_barrier), access::update));
}

/// `change` takes the barrier and `amount`. What it returns goes to `result`.
template <class Result, class Change>
void emit_change(decoder &d, address place, reg<Result> result, reg<u32> amount,
                 Change change) {
  d.emit([=](warp &in, lanes active) {
    const register_file &file = in.registers();
    for_each_lane(active, [&](unsigned lane) {
      file.set(result, lane,
               change(find_barrier(in, place, lane), file.get(amount, lane)));
    });
  });
}

void emit_expect_bytes(decoder &d, address place, reg<u32> bytes, int sign) {
  emit_change(d, place, d.temporary<u32>(), bytes,
              [=](memory_barrier &barrier, u32 n) {
                barrier.bytes += sign * s64{n};
                barrier.advance_if_complete();
                return 0;
              });
}

void emit_arrive(decoder &d, address place, reg<u64> state, reg<u32> count,
                 bool drops) {
  emit_change(d, place, state, count, [=](memory_barrier &barrier, u32 n) {
    const u64 phase = barrier.phase;
    barrier.expected -= drops ? n : 0;
    barrier.pending -= n;
    barrier.advance_if_complete();
    return phase;
  });
}

void decode_arrive(decoder &d, space where, bool drops) {
  const address place = d.memory_operand(1, where);
  reg<u32> count = d.operand_count() > 2 ? d.in<u32>(2) : d.constant(1U);
  d.take("noComplete");
  if (d.take("expect_tx"))
    emit_expect_bytes(d, place, std::exchange(count, d.constant(1U)), 1);
  emit_arrive(d, place, d.out<u64>(0), count, drops);
}

void decode_mbarrier(decoder &d) {
  ignore_memory_hints(d);
  d.take_one({"b64"});
  const space where = d.take_space();
  if (const auto form = d.take_any({"arrive", "arrive_drop"})) {
    decode_arrive(d, where, form == 1U);
  } else if (d.take_any({"test_wait", "try_wait"})) {
    // A state and a parity both have the phase in their lowest bit.
    d.take("parity");
    emit_change(d, d.memory_operand(1, where), d.out<bool>(0), d.in<u32>(2),
                [](memory_barrier &barrier, u32 phase) {
                  return barrier.phase != phase % 2;
                });
    d.emit([](warp &in, lanes) { in.note_poll(0); });
  } else if (const auto form = d.take_any({"expect_tx", "complete_tx"})) {
    emit_expect_bytes(d, d.memory_operand(0, where), d.in<u32>(1),
                      form == 0U ? 1 : -1);
  } else if (d.take_one({"inval", "init"}) == 1) {
    emit_change(d, d.memory_operand(0, where), d.temporary<u32>(), d.in<u32>(1),
                [](memory_barrier &barrier, u32 count) {
                  barrier = {count, count, 0, 0};
                  return 0;
                });
  }
}

/// Copies `used` bytes, and fills the rest of `size` with zeros. A bulk copy is
/// aligned to 16 bytes, and any other to its size.
void emit_copy(decoder &d, reg<u32> size, reg<u32> used) {
  const space to_space = d.take_space();
  const address to = d.memory_operand(0, to_space);
  const address from = d.memory_operand(1, d.take_space());
  d.emit([=](warp &in, lanes active) {
    for_each_lane(active, [&](unsigned lane) {
      const u32 total = in.registers().get(size, lane);
      const u32 copied = std::min(in.registers().get(used, lane), total);
      const auto find = [&](const address &place, u32 bytes, access kind) {
        return locate(in, lane, place.where, evaluate(in, place, lane), bytes,
                      std::min(total, 16U), kind);
      };
      if (total == 0)
        return;
      std::byte *target = find(to, total, access::write);
      if (copied != 0)
        std::memmove(target, find(from, copied, access::read), copied);
      std::memset(target + copied, 0, total - copied);
    });
  });
}

/// The last operand says how many bytes to read, or that none are.
reg<u32> decode_bytes_read(decoder &d, reg<u32> size, bool has_cache_policy) {
  if (d.operand_count() == (has_cache_policy ? 4 : 3))
    return size;
  const auto *declared = std::get_if<ptx::registers>(
      d.function().find(d.operand(3).name, d.statement().scope));
  if (declared == nullptr || declared->kind != ptx::type::pred)
    return d.in<u32>(3);
  return d.compute_each(
      d.temporary<u32>(), [](bool skips, u32 all) { return skips ? 0 : all; },
      d.in<bool>(3), size);
}

void decode_cp(decoder &d) {
  d.take_one({"async"});
  const bool is_bulk = d.take("bulk");
  const bool has_cache_policy = d.take("L2::cache_hint");
  ignore_memory_hints(d);
  if (d.take_any({"commit_group", "wait_group", "wait_all", "prefetch"})) {
    d.ignore({"read", "L2", "global"});
  } else if (d.take("mbarrier")) {
    d.ignore({"arrive", "b64"});
    // Without `.noinc`, the arrival cancels an increment that comes with it.
    const address place = d.memory_operand(0, d.take_space());
    if (d.take("noinc"))
      emit_arrive(d, place, d.temporary<u64>(), d.constant(1U), false);
  } else if (!is_bulk) {
    const reg<u32> size = d.in<u32>(2);
    emit_copy(d, size, decode_bytes_read(d, size, has_cache_policy));
  } else if (d.take("tensor")) {
    d.refuse();
  } else {
    const reg<u32> size = d.in<u32>(2);
    emit_copy(d, size, size);
    if (d.take_one({"bulk_group", "mbarrier::complete_tx::bytes"}) == 1)
      emit_expect_bytes(d, d.memory_operand(3, space::shared), size, -1);
  }
}

} // namespace

family async_copy_instructions() {
  return {{"cp", domain::any, decode_cp},
          {"mbarrier", domain::any, decode_mbarrier}};
}

} // namespace gpurw::emulator
