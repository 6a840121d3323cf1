//===- bits.cpp - Logic, shifts and bit fields ----------------------------===//

#include "instruction_set.h"

#include <algorithm>

namespace gpurw::emulator {
namespace {

template <class T> constexpr u32 width_of = 8 * sizeof(T);

/// The low `count` bits, for any count.
template <class T> T low_bits(u32 count) {
  return count >= width_of<T> ? ~T{0} : (T{1} << count) - 1;
}

/// A predicate is all ones or all zeros, so it takes the same logic.
template <class Operation> void decode_logic(decoder &d) {
  const ptx::type kind = d.take_type();
  if (kind == ptx::type::pred)
    d.compute(reg<u32>{d.out<bool>(0)}, Operation(), reg<u32>{d.in<bool>(1)},
              reg<u32>{d.in<bool>(2)});
  else
    d.with_type<u16, u32, u64>(kind, [&]<class T>(T) {
      using bits = word<T>;
      d.compute(d.out<bits>(0), Operation(), d.in<bits>(1), d.in<bits>(2));
    });
}

void decode_not(decoder &d) {
  if (d.take("pred"))
    d.map([](bool a) { return !a; });
  else
    d.with_type<u16, u32, u64>(d.take_type(), [&]<class T>(T) {
      d.map([](word<T> a) { return ~a; });
    });
}

void decode_cnot(decoder &d) {
  d.with_type<u16, u32, u64>(d.take_type(), [&]<class T>(T) {
    d.map_each([](T a) -> T { return a == 0; });
  });
}

void decode_lop3(decoder &d) {
  d.take_one({"b32"});
  d.map([](u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (unsigned row = 0; row < 8; ++row)
      result |= -((table >> row) & 1) & ((row & 4) != 0 ? a : ~a) &
                ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    return result;
  });
}

void decode_shl(decoder &d) {
  d.with_type<u16, u32, u64>(d.take_type(), [&]<class T>(T) {
    d.map(
        [](T a, u32 n) -> T { return n < width_of<T> ? to_word(a) << n : 0; });
  });
}

void decode_shr(decoder &d) {
  d.with_type<s16, s32, s64, u16, u32, u64>(d.take_type(), [&]<class T>(T) {
    d.map([](T a, u32 n) -> T {
      if (std::is_unsigned_v<T> && n >= width_of<T>)
        return 0;
      return a >> (n < width_of<T> ? n : width_of<T> - 1);
    });
  });
}

/// What `.clamp` or `.wrap` makes of a count of bits.
auto take_count_mode(decoder &d) {
  return [clamps = d.take_one({"wrap", "clamp"}) == 1](u32 n) {
    return clamps ? std::min(n, 32U) : n % 32;
  };
}

void decode_shf(decoder &d) {
  const bool is_left = d.take_one({"r", "l"}) == 1;
  d.take_one({"b32"});
  d.map([=, count = take_count_mode(d)](u32 low, u32 high, u32 n) -> u32 {
    return ((u64{high} << 32) | low) >> (is_left ? 32 - count(n) : count(n));
  });
}

void decode_szext(decoder &d) {
  d.with_type<s32, u32>(d.take_type(), [&]<class T>(T) {
    d.map_each([count = take_count_mode(d)](u32 a, u32 n) -> T {
      const u32 dropped = 32 - count(n);
      return dropped == 32 ? 0 : static_cast<T>(a << dropped) >> dropped;
    });
  });
}

void decode_bmsk(decoder &d) {
  d.take_one({"b32"});
  d.map_each([count = take_count_mode(d)](u32 start, u32 length) -> u32 {
    return low_bits<u64>(count(length)) << count(start);
  });
}

void decode_counting(decoder &d) {
  const unsigned which = d.opcode() == "popc" ? 0 : 1;
  d.with_type<u32, u64>(d.take_type(), [&]<class T>(T) {
    if (which == 0)
      d.map([](T a) -> u32 { return std::popcount(a); });
    else
      d.map_each([](T a) -> u32 { return std::countl_zero(a); });
  });
}

void decode_bfind(decoder &d) {
  const bool gives_shift = d.take("shiftamt");
  d.with_type<s32, s64, u32, u64>(d.take_type(), [&]<class T>(T) {
    d.map_each([=](T a) -> u32 {
      const word<T> bits = std::cmp_less(a, 0) ? ~a : a;
      if (bits == 0)
        return ~0U;
      return gives_shift ? std::countl_zero(bits) : std::bit_width(bits) - 1;
    });
  });
}

void decode_fns(decoder &d) {
  d.take_one({"b32"});
  d.map_each([](u32 mask, u32 base, s32 offset) -> u32 {
    if (offset == 0)
      return base < 32 && contains(mask, base) ? base : ~0U;
    const int step = offset > 0 ? 1 : -1;
    for (u32 at = base; at < 32; at += step) {
      offset -= contains(mask, at) ? step : 0;
      if (offset == 0)
        return at;
    }
    return ~0U;
  });
}

void decode_brev(decoder &d) {
  d.with_type<u32, u64>(d.take_type(), [&]<class T>(T) {
    d.map([](T a) {
      T mask = ~T{0};
      for (u32 half = width_of<T> / 2; half > 0; half /= 2) {
        mask ^= mask << half;
        a = ((a >> half) & mask) | ((a << half) & ~mask);
      }
      return a;
    });
  });
}

void decode_bfe(decoder &d) {
  d.with_type<s32, s64, u32, u64>(d.take_type(), [&]<class T>(T) {
    d.map([](T a, u8 start, u8 length) -> T {
      constexpr u32 top = width_of<T> - 1;
      // A signed shift repeats the top bit, as a field beyond it must.
      const word<T> shifted = std::is_unsigned_v<T> && start > top
                                  ? 0
                                  : a >> std::min<u32>(start, top);
      const auto field = low_bits<word<T>>(length);
      const bool is_negative =
          std::is_signed_v<T> && (shifted & (field ^ (field >> 1))) != 0;
      return is_negative ? shifted | ~field : shifted & field;
    });
  });
}

void decode_bfi(decoder &d) {
  d.with_type<u32, u64>(d.take_type(), [&]<class T>(T) {
    d.map([](T a, T b, u8 start, u8 length) -> T {
      if (start >= width_of<T>)
        return b;
      const T field = low_bits<T>(length) << start;
      return (b & ~field) | ((a << start) & field);
    });
  });
}

void decode_prmt(decoder &d) {
  // For each mode, the general selectors that `c[1:0]` stands for.
  static constexpr std::array<std::array<u32, 4>, 6> selectors{
      {{0x3210, 0x4321, 0x5432, 0x6543},
       {0x5670, 0x6701, 0x7012, 0x0123},
       {0x0000, 0x1111, 0x2222, 0x3333},
       {0x3210, 0x3211, 0x3222, 0x3333},
       {0x0000, 0x1110, 0x2210, 0x3210},
       {0x1010, 0x3232, 0x1010, 0x3232}}};
  d.take_one({"b32"});
  reg<u32> selector = d.in<u32>(3);
  if (const auto mode = d.take_any({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}))
    selector = d.compute_each(
        d.temporary<u32>(),
        [row = *mode](u32 c) { return selectors[row][c % 4]; }, selector);
  d.compute(
      d.out<u32>(0),
      [](u32 a, u32 b, u32 c) {
        u32 result = 0;
        for (unsigned i = 0; i < 4; ++i, c >>= 4) {
          const u32 byte = (((c & 4) != 0 ? b : a) >> (8 * (c & 3))) & 0xff;
          result |= ((c & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
        }
        return result;
      },
      d.in<u32>(1), d.in<u32>(2), selector);
}

} // namespace

family bit_instructions() {
  using enum domain;
  return {{"and", integer, decode_logic<std::bit_and<>>},
          {"or", integer, decode_logic<std::bit_or<>>},
          {"xor", integer, decode_logic<std::bit_xor<>>},
          {"not", integer, decode_not},
          {"cnot", integer, decode_cnot},
          {"lop3", integer, decode_lop3},
          {"shl", integer, decode_shl},
          {"shr", integer, decode_shr},
          {"shf", integer, decode_shf},
          {"szext", integer, decode_szext},
          {"bmsk", integer, decode_bmsk},
          {"popc", integer, decode_counting},
          {"clz", integer, decode_counting},
          {"bfind", integer, decode_bfind},
          {"fns", integer, decode_fns},
          {"brev", integer, decode_brev},
          {"bfe", integer, decode_bfe},
          {"bfi", integer, decode_bfi},
          {"prmt", integer, decode_prmt}};
}

} // namespace gpurw::emulator
