//===- convert.cpp - Conversions between types ----------------------------===//

#include "half.h"

#include <algorithm>

namespace gpurw::emulator {
namespace {

using ptx::type;

template <class Visit> void with_integer(decoder &d, type kind, Visit visit) {
  d.with_type<s8, s16, s32, s64, u8, u16, u32, u64>(kind, visit);
}

template <class To, class From> To clamp_to(From value) {
  using limits = std::numeric_limits<To>;
  return std::clamp<__int128_t>(value, limits::min(), limits::max());
}

void integer_to_integer(decoder &d, type to, type from) {
  const bool saturates = d.take("sat");
  with_integer(d, from, [&]<class From>(From) {
    with_integer(d, to, [&]<class To>(To) {
      if (saturates)
        d.map_each([](From x) { return clamp_to<To>(x); });
      else if constexpr (sizeof(To) >= 4 || sizeof(From) >= 4)
        d.map([](From x) { return static_cast<To>(x); });
      else
        d.map_each([](From x) { return static_cast<To>(x); });
    });
  });
}

/// Reads operand 1 as a float, or as a double if it is one, and passes it on.
/// Both hold a half exactly.
template <class Visit>
void with_real_source(decoder &d, type from, bool flushes, Visit visit) {
  if (from == type::f64)
    visit(d.in<double>(1));
  else if (from == type::f32 && !flushes)
    visit(d.in<float>(1));
  else if (from == type::f32)
    visit(d.compute(
        d.temporary<float>(), [](float x) { return subnormals(true).in(x); },
        d.in<float>(1)));
  else if (from == type::f16 || from == type::bf16)
    visit(d.compute_each(
        d.temporary<float>(),
        [format = half_format(from)](u16 x) -> float {
          return format.widen(x);
        },
        d.in<u16>(1)));
  else
    d.refuse();
}

/// Applies `.rni`, `.rzi`, `.rmi` or `.rpi`, if there is one.
template <class T> reg<T> round_to_integral(decoder &d, reg<T> value) {
  const std::optional<unsigned> mode = d.take_any({"rni", "rzi", "rmi", "rpi"});
  if (!mode)
    return value;
  const reg<T> result = d.temporary<T>();
  switch (*mode) {
  case 0:
    return d.compute(result, [](T x) { return std::nearbyint(x); }, value);
  case 1:
    return d.compute(result, [](T x) { return std::trunc(x); }, value);
  case 2:
    return d.compute(result, [](T x) { return std::floor(x); }, value);
  default:
    return d.compute(result, [](T x) { return std::ceil(x); }, value);
  }
}

template <class To, class From> To to_integer(From x) {
  using limits = std::numeric_limits<To>;
  if (std::isnan(x))
    return sizeof(From) == 8 || sizeof(To) == 8 ? u64{1} << (8 * sizeof(To) - 1)
                                                : 0;
  if (x <= static_cast<From>(limits::min()))
    return limits::min();
  return x >= static_cast<From>(limits::max()) ? limits::max()
                                               : static_cast<To>(x);
}

void real_to_integer(decoder &d, type to, type from) {
  d.take("sat");
  with_real_source(d, from, d.take("ftz"), [&]<class From>(reg<From> source) {
    const reg<From> whole = round_to_integral(d, source);
    with_integer(d, to, [&]<class To>(To) {
      d.compute_each(
          d.out<To>(0), [](From x) { return to_integer<To>(x); }, whole);
    });
  });
}

/// What `cvt` makes of a value on its way to a half.
auto take_narrowing(decoder &d, type to, int mode, bool saturates) {
  return [=, format = half_format(to), rectifies = d.take("relu"),
          stays_finite = d.take("satfinite")](double x) -> u16 {
    u16 bits = format.narrow(saturates ? saturate(x) : x, mode);
    bits = stays_finite ? format.make_finite(bits) : bits;
    return rectifies ? rectify(bits) : bits;
  };
}

void real_to_real(decoder &d, type to, type from) {
  const int mode = take_rounding(d);
  const bool flushes = d.take("ftz");
  const bool saturates = d.take("sat");
  with_real_source(d, from, flushes, [&]<class From>(reg<From> source) {
    const reg<From> value = round_to_integral(d, source);
    if (ptx::is_half(to)) {
      d.compute_each(d.out<u16>(0), take_narrowing(d, to, mode, saturates),
                     value);
      return;
    }
    d.with_type<float, double>(to, [&]<class To>(To) {
      const reg<To> result = d.compute(
          d.out<To>(0),
          [ftz = subnormals(flushes)](From x) {
            return ftz.out(static_cast<To>(x));
          },
          value);
      d.round_last_step(mode);
      if (saturates)
        d.compute_each(result, [](To x) { return saturate(x); }, result);
    });
  });
}

void reals_to_pair(decoder &d, type to) {
  const auto narrow = take_narrowing(d, to, take_rounding(d), false);
  d.map_each([=](float high, float low) {
    return (u32{narrow(high)} << 16) | narrow(low);
  });
}

/// Keeps 53 digits, and a trace in the last one of any beyond, which is all
/// that rounding to fewer digits needs.
double to_sticky_double(__int128_t value) {
  u64 size = value < 0 ? -value : value;
  if (constexpr u64 beyond = 0x7ff; size >> 53 != 0 && (size & beyond) != 0)
    size = (size & ~beyond) | (beyond + 1);
  return value < 0 ? -static_cast<double>(size) : static_cast<double>(size);
}

template <class To, class From>
void integer_to_wide_real(decoder &d, int mode) {
  const reg<To> result = d.out<To>(0);
  if (mode == FE_TONEAREST) {
    d.compute(result, [](From x) { return static_cast<To>(x); }, d.in<From>(1));
  } else {
    // The host converts unsigned integers in steps that assume the nearest.
    d.compute_each(
        result,
        [](From x) {
          const volatile long double exact = x;
          return static_cast<To>(exact);
        },
        d.in<From>(1));
    d.round_last_step(mode);
  }
}

void integer_to_real(decoder &d, type to, type from) {
  const int mode = take_rounding(d);
  const bool saturates = d.take("sat");
  d.take("ftz");
  with_integer(d, from, [&]<class From>(From) {
    if (ptx::is_half(to))
      d.map_each([narrow = take_narrowing(d, to, mode, saturates)](From x) {
        return narrow(to_sticky_double(x));
      });
    else
      d.with_type<float, double>(to, [&]<class To>(To) {
        if (saturates)
          d.map_each([](From x) -> To { return x > 0; });
        else
          integer_to_wide_real<To, From>(d, mode);
      });
  });
}

void decode_pack(decoder &d) {
  d.take_one({"sat"});
  const unsigned form =
      d.take_one({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const unsigned width = 2U << (form / 2);
  const s32 mask = (1 << width) - 1;
  const s32 least = form % 2 == 1 ? -(mask + 1) / 2 : 0;
  d.ignore({"s32", "b32"});
  d.compute_each(
      d.out<u32>(0),
      [=](s32 high, s32 low, u32 rest) -> u32 {
        const auto field = [&](s32 x) -> u64 {
          return std::clamp(x, least, least + mask) & mask;
        };
        return (((u64{rest} << width) | field(high)) << width) | field(low);
      },
      d.in<s32>(1), d.in<s32>(2), width < 16 ? d.in<u32>(3) : d.constant(0U));
}

void decode_cvt(decoder &d) {
  if (d.take("pack")) {
    decode_pack(d);
    return;
  }
  const type to = d.take_type();
  const type from = d.take_type();
  if (to == type::f64 && from == type::f64)
    d.count_fp64();
  else if (to == type::f64 || from == type::f64)
    d.count_conversion();

  if (is_pair(to) && from == type::f32)
    reals_to_pair(d, to);
  else if (ptx::is_integer(from))
    (ptx::is_integer(to) ? integer_to_integer : integer_to_real)(d, to, from);
  else
    (ptx::is_integer(to) ? real_to_integer : real_to_real)(d, to, from);
}

} // namespace

family conversion_instructions() { return {{"cvt", domain::any, decode_cvt}}; }

} // namespace gpurw::emulator
