//===- integer.cpp - Integer arithmetic -----------------------------------===//

#include "instruction_set.h"

#include <algorithm>
#include <limits>

namespace gpurw::emulator {
namespace {

template <class T> struct doubled;
template <> struct doubled<s16> {
  using type = s32;
};
template <> struct doubled<u16> {
  using type = u32;
};
template <> struct doubled<s32> {
  using type = s64;
};
template <> struct doubled<u32> {
  using type = u64;
};
template <> struct doubled<s64> {
  using type = __int128_t;
};
template <> struct doubled<u64> {
  using type = __uint128_t;
};
template <class T> using wide = doubled<T>::type;

template <class T> wide<T> full_product(T a, T b) { return wide<T>{a} * b; }
template <class T> T high_product(T a, T b) {
  return full_product(a, b) >> (8 * sizeof(T));
}

s32 saturate(s64 value) {
  return std::clamp<s64>(value, std::numeric_limits<s32>::min(),
                         std::numeric_limits<s32>::max());
}

template <class Visit> void with_integer(decoder &d, Visit visit) {
  d.with_type<s16, s32, s64, u16, u32, u64>(d.take_type(), visit);
}

/// For operations whose low bits depend on neither sign nor high bits.
template <class Visit> void with_word(decoder &d, Visit visit) {
  d.with_type<u16, u32, u64>(d.take_type(),
                             [&]<class T>(T) { visit(word<T>{}); });
}

/// Sets operand 0 to `a + b` or `a - b`, with the carry coming in, going out,
/// or both. A subtraction adds the complement, so its carry is set if it does
/// not borrow. The ISA does not say so, but nvcc's 128-bit division counts on
/// it.
template <class T>
void add_with_carry(decoder &d, reg<T> a, reg<T> b, bool subtracts) {
  const reg<u32> carry_in =
      d.opcode().ends_with('c') ? d.carry() : d.constant<u32>(subtracts);
  const reg<u32> carry_out = d.take("cc") ? d.carry() : d.temporary<u32>();
  d.emit([=, result = d.out<T>(0)](warp &in, lanes active) {
    const register_file &file = in.registers();
    for_each_lane(active, [&](unsigned lane) {
      const T right = subtracts ? ~file.get(b, lane) : file.get(b, lane);
      const wide<T> total =
          wide<T>{file.get(a, lane)} + right + (file.get(carry_in, lane) & 1);
      file.set(result, lane, total);
      file.set(carry_out, lane, total >> (8 * sizeof(T)));
    });
  });
}

bool uses_carry(const decoder &d) {
  return d.opcode().ends_with('c') ||
         std::ranges::count(d.statement().modifiers, "cc") != 0;
}

void decode_add_or_sub(decoder &d) {
  const bool subtracts = d.opcode().starts_with("sub");
  if (uses_carry(d)) {
    d.with_type<u32, u64>(d.take_type(), [&]<class T>(T) {
      add_with_carry(d, d.in<T>(1), d.in<T>(2), subtracts);
    });
  } else if (d.take("sat")) {
    d.take_one({"s32"});
    d.map([=](s32 a, s32 b) {
      return saturate(subtracts ? s64{a} - b : s64{a} + b);
    });
  } else {
    with_word(d, [&]<class T>(T) {
      if (subtracts)
        d.map([](T a, T b) { return a - b; });
      else
        d.map([](T a, T b) { return a + b; });
    });
  }
}

void decode_mul(decoder &d) {
  if (d.take("lo"))
    with_word(d, [&]<class T>(T) { d.map([](T a, T b) { return a * b; }); });
  else if (d.take("hi"))
    with_integer(d, [&]<class T>(T) {
      d.map([](T a, T b) { return high_product(a, b); });
    });
  else if (d.take_one({"wide"}) == 0)
    d.with_type<s16, s32, u16, u32>(d.take_type(), [&]<class T>(T) {
      d.map([](T a, T b) { return full_product(a, b); });
    });
}

void decode_mad_with_carry(decoder &d) {
  const bool is_high = d.take_one({"lo", "hi"}) == 1;
  d.with_type<s32, s64, u32, u64>(d.take_type(), [&]<class T>(T) {
    using bits = word<T>;
    const reg<bits> product = d.compute_each(
        d.temporary<bits>(),
        [=](T a, T b) -> bits {
          return full_product(a, b) >> (is_high ? 8 * sizeof(T) : 0);
        },
        d.in<T>(1), d.in<T>(2));
    add_with_carry(d, product, d.in<bits>(3), false);
  });
}

void decode_mad(decoder &d) {
  if (uses_carry(d)) {
    decode_mad_with_carry(d);
  } else if (d.take("lo")) {
    with_word(d, [&]<class T>(T) {
      d.map([](T a, T b, T c) { return (a * b) + c; });
    });
  } else if (d.take("wide")) {
    d.with_type<s16, s32, u16, u32>(d.take_type(), [&]<class T>(T) {
      d.map([](T a, T b, word<wide<T>> c) { return c + full_product(a, b); });
    });
  } else if (d.take_one({"hi"}) == 0 && d.take("sat")) {
    d.take_one({"s32"});
    d.map_each([](s32 a, s32 b, s32 c) {
      return saturate(s64{high_product(a, b)} + c);
    });
  } else {
    with_integer(d, [&]<class T>(T) {
      d.map_each([](T a, T b, word<T> c) -> word<T> {
        return c + high_product(a, b);
      });
    });
  }
}

void decode_24_bit(decoder &d) {
  const unsigned shift = d.take_one({"lo", "hi"}) * 16;
  const bool saturates = d.take("sat");
  const reg<s32> addend = d.opcode() == "mad24" ? d.in<s32>(3) : d.constant(0);
  d.with_type<s32, u32>(d.take_type(), [&]<class T>(T) {
    d.compute(
        d.out<s32>(0),
        [=](u32 a, u32 b, s32 c) {
          const auto cut = [](u32 x) { return static_cast<T>(x << 8) >> 8; };
          const s64 sum =
              static_cast<s32>(full_product(cut(a), cut(b)) >> shift) + s64{c};
          return saturates ? saturate(sum) : static_cast<s32>(sum);
        },
        d.in<u32>(1), d.in<u32>(2), addend);
  });
}

/// The ISA leaves division by zero to the machine. Here it gives all ones.
void decode_div_or_rem(decoder &d) {
  const bool is_remainder = d.opcode() == "rem";
  with_integer(d, [&]<class T>(T) {
    d.map_each([=](T a, T b) -> T {
      if (b == 0)
        return -1;
      if (std::is_signed_v<T> && b == T(-1))
        return is_remainder ? 0 : -static_cast<u64>(a);
      return is_remainder ? a % b : a / b;
    });
  });
}

void decode_abs(decoder &d) {
  d.with_type<s16, s32, s64>(d.take_type(), [&]<class T>(T) {
    d.map([](T a) -> word<T> { return a < 0 ? -to_word(a) : to_word(a); });
  });
}

void decode_neg(decoder &d) {
  with_word(d, [&]<class T>(T) { d.map([](T a) { return -a; }); });
}

void decode_min_or_max(decoder &d) {
  const bool is_max = d.opcode() == "max";
  const bool clamps = d.take("relu");
  if (const auto pair = d.take_any({"s16x2", "u16x2"})) {
    d.map_each([=, is_signed = pair == 0U](u32 a, u32 b) {
      const auto choose = [&](u16 x, u16 y) -> u32 {
        const s32 left = is_signed ? static_cast<s16>(x) : x;
        const s32 right = is_signed ? static_cast<s16>(y) : y;
        const s32 chosen = (left < right) != is_max ? left : right;
        return clamps && chosen < 0 ? 0 : static_cast<u16>(chosen);
      };
      return choose(a, b) | (choose(a >> 16, b >> 16) << 16);
    });
    return;
  }
  with_integer(d, [&]<class T>(T) {
    const T floor = clamps ? 0 : std::numeric_limits<T>::min();
    d.map([=](T a, T b) -> T {
      const T chosen = (a < b) != is_max ? a : b;
      return chosen < floor ? floor : chosen;
    });
  });
}

void decode_add_pairs(decoder &d) {
  d.take_one({"s16x2", "u16x2"});
  d.map([](u32 a, u32 b) {
    return ((a + b) & 0xffff) | ((a & ~0xffffU) + (b & ~0xffffU));
  });
}

void decode_sad(decoder &d) {
  with_integer(d, [&]<class T>(T) {
    d.map_each([](T a, T b, word<T> c) -> word<T> {
      return c + (a < b ? to_word(b) - to_word(a) : to_word(a) - to_word(b));
    });
  });
}

} // namespace

family integer_instructions() {
  using enum domain;
  return {
      {"add", integer, decode_add_or_sub},  {"add", any, decode_add_pairs},
      {"addc", integer, decode_add_or_sub}, {"sub", integer, decode_add_or_sub},
      {"subc", integer, decode_add_or_sub}, {"mul", integer, decode_mul},
      {"mad", integer, decode_mad},         {"madc", integer, decode_mad},
      {"mul24", integer, decode_24_bit},    {"mad24", integer, decode_24_bit},
      {"div", integer, decode_div_or_rem},  {"rem", integer, decode_div_or_rem},
      {"abs", integer, decode_abs},         {"neg", integer, decode_neg},
      {"min", any, decode_min_or_max},      {"max", any, decode_min_or_max},
      {"sad", integer, decode_sad}};
}

} // namespace gpurw::emulator
