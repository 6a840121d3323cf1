//===- load_store.cpp - Loads and stores ----------------------------------===//

#include "../machine/access.h"
#include "../machine/block.h"
#include "instruction_set.h"

#include <algorithm>
#include <atomic>

namespace gpurw::emulator {
namespace {

/// A vector moves in one host access, as CUB keeps a flag and its value in one
/// and counts on seeing both change together.
template <std::size_t Size> struct unit {
  using type[[ gnu::vector_size(Size), gnu::aligned(Size < 16 ? Size : 16) ]] =
      u8;
};
template <> struct unit<1> {
  using type = u8;
};
template <> struct unit<2> {
  using type = u16;
};
template <> struct unit<4> {
  using type = u32;
};
template <> struct unit<8> {
  using type = u64;
};

template <class T, std::size_t Count> struct transfer {
  using values = std::array<T, Count>;
  using whole = unit<sizeof(values)>::type;

  void load(warp &in, lanes active) const {
    locations found;
    locate(in, place, sizeof(values), polls ? access::poll : access::read,
           active, found);
    const std::array<word<T> *, Count> rows = find_rows(in);
    for_each_lane(active, [&](unsigned lane) {
      const whole bits =
          *reinterpret_cast<const volatile whole *>(found.data[lane]);
      values loaded;
      std::memcpy(&loaded, &bits, sizeof loaded);
      for (std::size_t i = 0; i < Count; ++i)
        rows[i][lane] = to_word(loaded[i]);
    });
    if (!polls)
      return;
    u64 digest = 0;
    for_each_lane(active, [&](unsigned lane) {
      digest += reinterpret_cast<u64>(found.data[lane]) + rows[0][lane];
    });
    in.note_poll(digest);
  }

  void store(warp &in, lanes active) const {
    locations found;
    locate(in, place, sizeof(values), access::write, active, found);
    const std::array<word<T> *, Count> rows = find_rows(in);
    for_each_lane(active, [&](unsigned lane) {
      values stored;
      for (std::size_t i = 0; i < Count; ++i)
        stored[i] = from_word<T>(rows[i][lane]);
      whole bits;
      std::memcpy(&bits, &stored, sizeof bits);
      *reinterpret_cast<volatile whole *>(found.data[lane]) = bits;
    });
  }

  std::array<word<T> *, Count> find_rows(const warp &in) const {
    std::array<word<T> *, Count> rows;
    for (std::size_t i = 0; i < Count; ++i)
      rows[i] = in.registers().words(registers[i]);
    return rows;
  }

  address place;
  std::array<reg<T>, Count> registers;
  bool polls;
};

template <class T, std::size_t Count>
void emit_transfer(decoder &d, const address &place,
                   std::span<const slot> slots, bool polls) {
  transfer<T, Count> move{place, {}, polls};
  for (std::size_t i = 0; i < Count; ++i)
    move.registers[i] = {slots[i]};
  if (d.opcode() == "st")
    d.emit([move](warp &in, lanes active) { move.store(in, active); });
  else
    d.emit([move](warp &in, lanes active) { move.load(in, active); });
}

/// A kernel's parameter is the same in all threads, and needs no check if it is
/// named.
template <class T>
bool emit_parameter_load(decoder &d, const address &place,
                         std::span<const slot> slots) {
  const std::size_t size = slots.size() * sizeof(T);
  const std::size_t limit = d.link().result().parameter_size;
  if (d.opcode() == "st" || place.where != ptx::space::param ||
      place.base.where != bank::constants || place.offset % size != 0 ||
      place.offset > limit || size > limit - place.offset)
    return false;
  for (std::size_t i = 0; i < slots.size(); ++i)
    d.emit([result = reg<T>{slots[i]},
            offset = place.offset + (i * sizeof(T))](warp &in, lanes active) {
      T value;
      std::memcpy(&value, &in.owner().work().parameters[offset], sizeof value);
      word<T> *words = in.registers().words(result);
      for_each_lane(active,
                    [&](unsigned lane) { words[lane] = to_word(value); });
    });
  return true;
}

template <class T>
void emit_any_count(decoder &d, const address &place,
                    std::span<const slot> slots, bool polls) {
  if (emit_parameter_load<T>(d, place, slots))
    return;
  if (slots.size() == 1)
    emit_transfer<T, 1>(d, place, slots, polls);
  else if (slots.size() == 2)
    emit_transfer<T, 2>(d, place, slots, polls);
  else if (slots.size() == 4)
    emit_transfer<T, 4>(d, place, slots, polls);
  else if constexpr (sizeof(T) == 4)
    emit_transfer<T, 8>(d, place, slots, polls);
  else
    d.refuse();
}

void decode_load_or_store(decoder &d) {
  const bool stores = d.opcode() == "st";
  const bool polls =
      std::ranges::any_of(d.statement().modifiers, [](auto name) {
        return name == "volatile" || name == "relaxed" || name == "acquire" ||
               name == "cv" || name == "cg";
      });
  ignore_memory_hints(d);
  d.take("nc");
  const std::optional<unsigned> vector = d.take_any({"v2", "v4", "v8"});
  const ptx::type kind = d.take_type();
  const address place = d.memory_operand(stores ? 0 : 1, d.take_space());
  const std::span elements =
      d.elements(stores ? 1 : 0, vector ? 2U << *vector : 1);
  std::vector<slot> slots;
  if (kind == ptx::type::b128) {
    for (const ptx::operand &element : elements)
      for (const reg<u64> half : d.halves(element))
        slots.push_back(half);
    emit_any_count<u64>(d, place, slots, polls);
    return;
  }
  d.with_type<s8, s16, s32, u8, u16, u32, u64>(kind, [&]<class T>(T) {
    for (const ptx::operand &element : elements)
      slots.push_back(stores ? d.in<T>(element) : d.out<T>(element));
    emit_any_count<std::conditional_t<std::is_same_v<T, s32>, u32, T>>(
        d, place, slots, polls);
  });
}

/// A loop with a fence in it may be waiting for a plain load to change.
void decode_fence(decoder &d) {
  ignore_memory_hints(d);
  d.ignore({"gl", "proxy", "alias", "async", "global", "shared",
            "mbarrier_init", "sync_restrict"});
  d.emit([](warp &in, lanes) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    in.note_poll(0);
  });
}

/// For instructions that only steer caches.
void decode_hint(decoder &d) { d.ignore({""}); }

void decode_createpolicy(decoder &d) {
  decode_hint(d);
  d.copy(d.out<u64>(0), d.constant(u64{0}));
}

} // namespace

family load_store_instructions() {
  using enum domain;
  return {{"ld", any, decode_load_or_store},
          {"ldu", any, decode_load_or_store},
          {"st", any, decode_load_or_store},
          {"membar", any, decode_fence},
          {"fence", any, decode_fence},
          {"prefetch", any, decode_hint},
          {"prefetchu", any, decode_hint},
          {"applypriority", any, decode_hint},
          {"discard", any, decode_hint},
          {"createpolicy", any, decode_createpolicy}};
}

} // namespace gpurw::emulator
