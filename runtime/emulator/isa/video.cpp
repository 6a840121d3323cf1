//===- video.cpp - Arithmetic on packed bytes and halves ------------------===//
//
// These are what `__vadd4` and its kin become. Operands with selectors, which
// only hand-written PTX has, are refused as unknown names.
//
//===----------------------------------------------------------------------===//

#include "instruction_set.h"

#include <algorithm>

namespace gpurw::emulator {
namespace {

using operation = s32 (*)(s32, s32);

/// Field `index` of `width` bits.
s32 unpack(u32 packed, unsigned width, unsigned index, bool is_signed) {
  const u32 top = packed << (32 - (width * (index + 1)));
  return is_signed ? static_cast<s32>(top) >> (32 - width)
                   : static_cast<s32>(top >> (32 - width));
}

void decode_packed(decoder &d, operation apply, bool is_result_signed) {
  const unsigned width = d.opcode().ends_with('4') ? 8 : 16;
  const bool is_a_signed = ptx::is_signed(d.take_type());
  const bool is_b_signed = ptx::is_signed(d.take_type());
  const bool saturates = d.take("sat");
  const bool accumulates = d.take("add");
  const s32 mask = (1 << width) - 1;
  const s32 least = is_result_signed ? -(mask + 1) / 2 : 0;
  d.map_each([=](u32 a, u32 b, u32 c) {
    u32 result = accumulates ? c : 0;
    for (unsigned i = 0; i * width < 32; ++i) {
      s32 value = apply(unpack(a, width, i, is_a_signed),
                        unpack(b, width, i, is_b_signed));
      if (saturates)
        value = std::clamp(value, least, least + mask);
      result +=
          accumulates ? value : static_cast<u32>(value & mask) << (i * width);
    }
    return result;
  });
}

template <operation Apply> void decode_arithmetic(decoder &d) {
  decode_packed(d, Apply, ptx::is_signed(d.take_type()));
}

template <class Compare> s32 compare(s32 a, s32 b) { return Compare()(a, b); }

void decode_set(decoder &d) {
  static constexpr std::array<operation, 6> comparisons{
      compare<std::equal_to<>>, compare<std::not_equal_to<>>,
      compare<std::less<>>,     compare<std::less_equal<>>,
      compare<std::greater<>>,  compare<std::greater_equal<>>};
  decode_packed(
      d, comparisons[d.take_one({"eq", "ne", "lt", "le", "gt", "ge"})], false);
}

s32 add(s32 a, s32 b) { return a + b; }
s32 subtract(s32 a, s32 b) { return a - b; }
/// Halves round away from zero.
s32 average(s32 a, s32 b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }
s32 distance(s32 a, s32 b) { return std::abs(a - b); }
s32 minimum(s32 a, s32 b) { return std::min(a, b); }
s32 maximum(s32 a, s32 b) { return std::max(a, b); }

void decode_dot_product(decoder &d) {
  const unsigned terms = d.opcode() == "dp4a" ? 4 : 2;
  const unsigned first = terms == 2 ? 2 * d.take_one({"lo", "hi"}) : 0;
  const bool is_a_signed = ptx::is_signed(d.take_type());
  const bool is_b_signed = ptx::is_signed(d.take_type());
  d.map_each([=](u32 a, u32 b, u32 sum) {
    for (unsigned i = 0; i < terms; ++i)
      sum += unpack(a, 32 / terms, i, is_a_signed) *
             unpack(b, 8, first + i, is_b_signed);
    return sum;
  });
}

} // namespace

family video_instructions() {
  using enum domain;
  return {{"vadd2", integer, decode_arithmetic<add>},
          {"vadd4", integer, decode_arithmetic<add>},
          {"vsub2", integer, decode_arithmetic<subtract>},
          {"vsub4", integer, decode_arithmetic<subtract>},
          {"vavrg2", integer, decode_arithmetic<average>},
          {"vavrg4", integer, decode_arithmetic<average>},
          {"vabsdiff2", integer, decode_arithmetic<distance>},
          {"vabsdiff4", integer, decode_arithmetic<distance>},
          {"vmin2", integer, decode_arithmetic<minimum>},
          {"vmin4", integer, decode_arithmetic<minimum>},
          {"vmax2", integer, decode_arithmetic<maximum>},
          {"vmax4", integer, decode_arithmetic<maximum>},
          {"vset2", integer, decode_set},
          {"vset4", integer, decode_set},
          {"dp4a", integer, decode_dot_product},
          {"dp2a", integer, decode_dot_product}};
}

} // namespace gpurw::emulator
