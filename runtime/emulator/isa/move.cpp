//===- move.cpp - Moves, packing and address spaces -----------------------===//

#include "../machine/access.h"
#include "../machine/block.h"
#include "instruction_set.h"

namespace gpurw::emulator {
namespace {

using parts = std::span<const ptx::operand>;

template <class T>
void pack(decoder &d, reg<T> whole, parts from, unsigned bits) {
  const unsigned width = bits / from.size();
  const T mask = ~T{0} >> ((8 * sizeof(T)) - width);
  reg<T> high = d.in<T>(from.back());
  for (std::size_t left = from.size() - 1; left > 0; --left) {
    const auto append = [=](T above, u32 part) {
      return (above << width) | (part & mask);
    };
    high = d.compute(left == 1 ? whole : d.temporary<T>(), append, high,
                     d.in<u32>(from[left - 1]));
  }
}

template <class T>
void unpack(decoder &d, reg<T> whole, parts into, unsigned bits) {
  const unsigned width = bits / into.size();
  for (unsigned i = 0; i < into.size(); ++i)
    d.compute(
        d.out<u32>(into[i]),
        [shift = i * width](T x) -> u32 { return x >> shift; }, whole);
}

void decode_mov_128(decoder &d) {
  const ptx::operand &to = d.operand(0);
  const ptx::operand &from = d.operand(1);
  const parts pieces = to.parts.empty() ? from.parts : to.parts;
  const std::size_t count = pieces.size() / 2;
  for (unsigned i = 0; i < 2; ++i) {
    const parts half = pieces.subspan(i * count, count);
    if (count == 0)
      d.copy(d.halves(to)[i], d.halves(from)[i]);
    else if (to.parts.empty() && count == 1)
      d.copy(d.halves(to)[i], d.in<u64>(half[0]));
    else if (to.parts.empty())
      pack(d, d.halves(to)[i], half, 64);
    else if (count == 1)
      d.copy(d.out<u64>(half[0]), d.halves(from)[i]);
    else
      unpack(d, d.halves(from)[i], half, 64);
  }
}

void decode_mov(decoder &d) {
  const ptx::type kind = d.take_type();
  if (kind == ptx::type::b128) {
    decode_mov_128(d);
    return;
  }
  if (kind == ptx::type::pred) {
    d.copy(d.out<bool>(0), d.in<bool>(1));
    return;
  }
  const parts to = d.operand(0).parts;
  const parts from = d.operand(1).parts;
  d.with_type<u16, u32, u64>(kind, [&]<class T>(T) {
    using bits = word<T>;
    if (to.size() > 1)
      unpack(d, d.in<bits>(1), to, 8 * sizeof(T));
    else if (from.size() > 1)
      pack(d, d.out<bits>(0), from, 8 * sizeof(T));
    else
      d.copy(d.out<bits>(0), d.in<bits>(1));
  });
}

/// `cvta.param` is about a kernel's parameters even in a device function.
ptx::space take_window(decoder &d) {
  return d.take("param") ? ptx::space::param : d.take_space();
}

void decode_cvta(decoder &d) {
  const bool leaves_generic = d.take("to");
  const u64 window = window_of(take_window(d));
  d.take_one({"u64"});
  d.map(
      [shift = leaves_generic ? -window : window](u64 a) { return a + shift; });
}

void decode_isspacep(decoder &d) {
  d.emit([wanted = take_window(d), result = d.out<bool>(0),
          place = d.in<u64>(1)](warp &in, lanes active) {
    const register_file &file = in.registers();
    for_each_lane(active, [&](unsigned lane) {
      const ptx::space found =
          space_of(in.owner().work().global, file.get(place, lane));
      // The window of kernel parameters lies within the global one.
      file.set(result, lane,
               found == wanted || (found == ptx::space::param &&
                                   wanted == ptx::space::global));
    });
  });
}

} // namespace

family move_instructions() {
  using enum domain;
  return {{"mov", any, decode_mov},
          {"cvta", any, decode_cvta},
          {"isspacep", any, decode_isspacep}};
}

} // namespace gpurw::emulator
