//===- half.cpp - Arithmetic on f16 and bf16 ------------------------------===//

#include "half.h"
#include "approximate.h"

namespace gpurw::emulator {

double half_format::widen(u16 bits) const {
  const int size = bits & ~sign;
  double value = size > infinity() ? NAN : INFINITY;
  if (size < infinity()) {
    const int step = std::max((size >> digits_) - 1, 0);
    const u64 scale = u64{1023} + least_exponent() + step - digits_;
    value = (size - (step << digits_)) * std::bit_cast<double>(scale << 52);
  }
  return (bits & sign) != 0 ? -value : value;
}

u16 half_format::narrow(double value, int mode) const {
  if (std::isnan(value))
    return nan;
  const u16 signed_zero = std::signbit(value) ? sign : 0;
  if (std::isinf(value))
    return signed_zero | infinity();
  const int exponent = std::max(std::ilogb(value), least_exponent());
  const double units = std::ldexp(std::fabs(value), digits_ - exponent);
  const bool rounds_away = mode == (signed_zero != 0 ? FE_DOWNWARD : FE_UPWARD);
  const double directed = rounds_away ? std::ceil(units) : std::floor(units);
  // The leading digit, and a carry out of the rest, add to the exponent.
  const int size =
      ((exponent - least_exponent()) << digits_) +
      static_cast<int>(mode == FE_TONEAREST ? std::rint(units) : directed);
  const bool may_overflow = mode == FE_TONEAREST || rounds_away;
  return signed_zero | std::min(size, infinity() - (may_overflow ? 0 : 1));
}

/// The product is exact in double. Knuth's two-sum gives what the sum loses,
/// and an inexact sum is made odd, so that the second rounding cannot see a
/// tie.
u16 half_format::fuse(double a, double b, double c) const {
  const double product = a * b;
  double sum = product + c;
  const double c_part = sum - product;
  const double lost = (product - (sum - c_part)) + (c - c_part);
  if (std::isfinite(sum) && lost != 0 && std::bit_cast<u64>(sum) % 2 == 0)
    sum = std::nextafter(sum, lost * INFINITY);
  return narrow(sum);
}

/// `operation` takes the format and the values of operands 1 to
/// `sizeof...(Index)`, and returns the result's bits.
template <std::size_t... Index, class Operation>
static void decode_half(decoder &d, Operation operation) {
  const ptx::type kind = d.take_type();
  const half_format format(kind);
  d.take("rn");
  const auto one = [=, flushes = d.take("ftz"), saturates = d.take("sat"),
                    rectifies = d.take("relu")](auto... x) {
    u16 result =
        operation(format, format.widen(flushes ? format.flush(x) : x)...);
    result = flushes ? format.flush(result) : result;
    result = saturates ? format.narrow(saturate(format.widen(result))) : result;
    return rectifies ? rectify(result) : result;
  };
  d.compute_each(
      d.out<u32>(0),
      [=](auto... words) { return on_halves(is_pair(kind), one, words...); },
      d.in<u32>(Index)...);
}

template <class Operation> static void decode_exact(decoder &d) {
  // Double has more than twice the digits, so rounding twice does no harm.
  decode_half<1, 2>(d, [](half_format format, double a, double b) {
    return format.narrow(Operation()(a, b));
  });
}

static void decode_fma(decoder &d) {
  decode_half<1, 2, 3>(d, [](half_format format, double a, double b, double c) {
    return format.fuse(a, b, c);
  });
}

static void decode_abs_or_neg(decoder &d) {
  decode_half<1>(d,
                 [is_abs = d.opcode() == "abs"](half_format format, double x) {
                   return format.narrow(is_abs ? std::fabs(x) : -x);
                 });
}

static void decode_min_or_max(decoder &d) {
  decode_half<1, 2>(
      d, [choose = extremum(d)](half_format format, double a, double b) {
        return format.narrow(choose(a, b));
      });
}

/// The ISA allows about one unit in the last place, which is the error of
/// rounding `ex2` toward zero. For `tanh` it allows less near 1.
static void decode_ex2(decoder &d) {
  d.take_one({"approx"});
  decode_half<1>(d, [](half_format format, double x) {
    const double value = approximate::ex2(static_cast<float>(x));
    const u16 nearest = format.narrow(value);
    return std::isinf(format.widen(nearest))
               ? nearest
               : format.narrow(value, FE_TOWARDZERO);
  });
}

static void decode_tanh(decoder &d) {
  d.take_one({"approx"});
  decode_half<1>(d, [](half_format format, double x) {
    const double value = std::tanh(x);
    const bool is_plain = std::fabs(x) < 0x1p-10 || std::fabs(x) > 4;
    return format.narrow(value, is_plain ? FE_TONEAREST : FE_TOWARDZERO);
  });
}

family half_instructions() {
  using enum domain;
  return {{"add", half, decode_exact<std::plus<>>},
          {"sub", half, decode_exact<std::minus<>>},
          {"mul", half, decode_exact<std::multiplies<>>},
          {"fma", half, decode_fma},
          {"abs", half, decode_abs_or_neg},
          {"neg", half, decode_abs_or_neg},
          {"min", half, decode_min_or_max},
          {"max", half, decode_min_or_max},
          {"ex2", half, decode_ex2},
          {"tanh", half, decode_tanh}};
}

} // namespace gpurw::emulator
