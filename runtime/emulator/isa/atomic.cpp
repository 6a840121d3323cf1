//===- atomic.cpp - Atomic updates and reductions -------------------------===//

#include "../machine/access.h"
#include "half.h"

#include <atomic>
#include <mutex>

namespace gpurw::emulator {
namespace {

/// The new bits from the old ones, the operands, and whether the address is
/// global.
using update = u64 (*)(u64 old, u64 b, u64 c, bool is_global);

template <class T, class Operation> u64 combine(u64 old, u64 b, u64, bool) {
  return to_word<T>(Operation()(from_word<T>(old), from_word<T>(b)));
}

struct minimum {
  auto operator()(auto a, auto b) const { return std::min(a, b); }
};
struct maximum {
  auto operator()(auto a, auto b) const { return std::max(a, b); }
};

/// The ISA has global memory flush subnormals, and shared memory keep them.
u64 add_floats(u64 old, u64 b, u64, bool is_global) {
  const subnormals ftz(is_global);
  return to_word(
      ftz.out(ftz.in(from_word<float>(old)) + ftz.in(from_word<float>(b))));
}

template <ptx::type Kind> u64 add_halves(u64 old, u64 b, u64, bool) {
  const half_format format(Kind);
  return on_halves(
      is_pair(Kind),
      [&](u16 x, u16 y) {
        return format.narrow(format.widen(x) + format.widen(y));
      },
      old, b);
}

update find_sum(ptx::type kind) {
  using enum ptx::type;
  switch (kind) {
  case f32:
    return add_floats;
  case f64:
    return combine<double, std::plus<>>;
  case f16:
    return add_halves<f16>;
  case f16x2:
    return add_halves<f16x2>;
  case bf16:
    return add_halves<bf16>;
  case bf16x2:
    return add_halves<bf16x2>;
  default:
    return combine<std::uint64_t, std::plus<>>;
  }
}

update take_update(decoder &d, ptx::type kind) {
  if (d.take("add"))
    return find_sum(kind);
  if (!ptx::is_integer(kind))
    d.refuse();
  if (const auto which = d.take_any({"min", "max"})) {
    update found = nullptr;
    d.with_type<s32, s64, u32, u64>(kind, [&]<class T>(T) {
      found = which == 0U ? combine<T, minimum> : combine<T, maximum>;
    });
    return found;
  }
  static constexpr std::array<update, 7> others{
      combine<u64, std::bit_and<>>,
      combine<u64, std::bit_or<>>,
      combine<u64, std::bit_xor<>>,
      [](u64, u64 b, u64, bool) { return b; },
      [](u64 old, u64 b, u64 c, bool) { return old == b ? c : old; },
      [](u64 old, u64 b, u64, bool) { return old >= b ? 0 : old + 1; },
      [](u64 old, u64 b, u64, bool) {
        return old == 0 || old > b ? b : old - 1;
      }};
  return others[d.take_one({"and", "or", "xor", "exch", "cas", "inc", "dec"})];
}

template <class T>
void emit_update(decoder &d, address place, update apply, reg<T> result,
                 reg<T> b, reg<T> c) {
  d.emit([=, polls = d.opcode() == "atom"](warp &in, lanes active) {
    locations found;
    locate(in, place, sizeof(T), access::update, active, found);
    const register_file &file = in.registers();
    u64 digest = 0;
    for_each_lane(active, [&](unsigned lane) {
      const std::atomic_ref<T> cell(*reinterpret_cast<T *>(found.data[lane]));
      T old = cell.load();
      while (true) {
        const T next = apply(old, file.get(b, lane), file.get(c, lane),
                             contains(found.global, lane));
        if (next == old || cell.compare_exchange_weak(old, next))
          break;
      }
      file.set(result, lane, old);
      digest += reinterpret_cast<u64>(found.data[lane]) + old;
    });
    if (polls)
      in.note_poll(digest);
  });
}

void decode_128(decoder &d, address place) {
  const bool compares = d.take_one({"exch", "cas"}) == 1;
  d.emit([=, result = d.halves(d.operand(0)), expected = d.halves(d.operand(2)),
          desired = d.halves(d.operand(compares ? 3 : 2))](warp &in,
                                                           lanes active) {
    using pair = std::array<u64, 2>;
    static std::mutex lock;
    locations found;
    locate(in, place, sizeof(pair), access::update, active, found);
    const register_file &file = in.registers();
    const std::scoped_lock hold(lock);
    for_each_lane(active, [&](unsigned lane) {
      const auto read = [&](auto halves) {
        return pair{file.get(halves[0], lane), file.get(halves[1], lane)};
      };
      pair &cell = *reinterpret_cast<pair *>(found.data[lane]);
      const pair old = cell;
      if (!compares || old == read(expected))
        cell = read(desired);
      file.set(result[0], lane, old[0]);
      file.set(result[1], lane, old[1]);
      in.note_poll(old[0] ^ old[1]);
    });
  });
}

void decode_atomic(decoder &d) {
  const std::size_t first = d.opcode() == "atom" ? 1 : 0;
  const bool compares = std::ranges::count(d.statement().modifiers, "cas") != 0;
  ignore_memory_hints(d);
  d.take("noftz");
  const std::optional<unsigned> vector = d.take_any({"v2", "v4", "v8"});
  const std::size_t count = vector ? 2U << *vector : 1;
  const ptx::type kind = d.take_type();
  address place = d.memory_operand(first, d.take_space());
  if (kind == ptx::type::b128) {
    decode_128(d, place);
    return;
  }
  if (kind == ptx::type::f64)
    d.count_fp64();
  const update apply = take_update(d, kind);
  // Each element of a vector is atomic on its own. A result may be another
  // element's operand, so none is written before the end.
  d.with_type<u16, u32, u64>(kind, [&]<class T>(T) {
    std::vector<reg<T>> results;
    for (const ptx::operand &element : d.elements(first + 1, count)) {
      const reg<T> b = d.in<T>(element);
      emit_update(d, place, apply, results.emplace_back(d.temporary<T>()), b,
                  compares ? d.in<T>(3) : b);
      place.offset += sizeof(T);
    }
    for (std::size_t i = 0; first == 1 && i < count; ++i)
      d.copy(d.out<T>(d.elements(0, count)[i]), results[i]);
  });
}

} // namespace

family atomic_instructions() {
  return {{"atom", domain::any, decode_atomic},
          {"red", domain::any, decode_atomic}};
}

} // namespace gpurw::emulator
