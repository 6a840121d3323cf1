//===- real.cpp - Arithmetic on floats and doubles ------------------------===//
//
// ptxas may fuse a `mul` and an `add` that name no rounding. Here each rounds,
// which the ISA also allows.
//
//===----------------------------------------------------------------------===//

#include "real.h"
#include "approximate.h"

namespace gpurw::emulator {
namespace {

template <class Visit> void with_real(decoder &d, Visit visit) {
  const ptx::type kind = d.take_type();
  if (kind == ptx::type::f64)
    d.count_fp64();
  d.with_type<float, double>(kind, visit);
}

/// Decodes `operation` on operands 1 to `sizeof...(Index)`, with `.ftz`, `.sat`
/// and a rounding mode.
template <std::size_t... Index, class Operation>
void decode_rounded(decoder &d, Operation operation) {
  const int mode = take_rounding(d);
  const bool saturates = d.take("sat");
  if (d.operand_count() != 1 + sizeof...(Index))
    d.refuse();
  with_real(d, [&, ftz = subnormals(d)]<class T>(T) {
    const reg<T> result = d.compute(
        d.out<T>(0),
        [operation, ftz](auto... x) {
          return ftz.out(operation(ftz.in(x)...));
        },
        d.in<T>(Index)...);
    d.round_last_step(mode);
    if (saturates)
      d.compute(result, [](T x) { return saturate(x); }, result);
  });
}

void decode_add(decoder &d) { decode_rounded<1, 2>(d, std::plus()); }
void decode_sub(decoder &d) { decode_rounded<1, 2>(d, std::minus()); }
void decode_mul(decoder &d) { decode_rounded<1, 2>(d, std::multiplies()); }
void decode_fma(decoder &d) {
  decode_rounded<1, 2, 3>(
      d, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
}

template <float (*Function)(float)> void decode_approximate(decoder &d) {
  d.take_one({"approx"});
  d.take_one({"f32"});
  d.map_each(
      [ftz = subnormals(d)](float x) { return ftz.out(Function(ftz.in(x))); });
}

bool has(const decoder &d, std::string_view modifier) {
  return std::ranges::count(d.statement().modifiers, modifier) != 0;
}

/// What ptxas turns into a sequence of instructions.
template <std::size_t... Index, class Operation>
void decode_iterated(decoder &d, Operation operation) {
  d.count_division();
  decode_rounded<Index...>(d, operation);
}

void decode_div(decoder &d) {
  const std::optional<unsigned> form = d.take_any({"approx", "full"});
  if (!form) {
    decode_iterated<1, 2>(d, std::divides());
    return;
  }
  d.take_one({"f32"});
  d.map_each([ftz = subnormals(d),
              divide = form == 0U ? approximate::div
                                  : approximate::div_full](float a, float b) {
    return ftz.out(divide(ftz.in(a), ftz.in(b)));
  });
}

void decode_sqrt(decoder &d) {
  if (has(d, "approx"))
    decode_approximate<approximate::sqrt>(d);
  else
    decode_iterated<1>(d, [](auto x) { return std::sqrt(x); });
}

/// The seeds from which libdevice refines double results.
bool decode_seed(decoder &d, double (*seed)(double)) {
  if (!has(d, "approx") || !has(d, "ftz") || !d.take("f64"))
    return false;
  d.ignore({"approx", "ftz"});
  d.count_fp64();
  d.map_each([=](double x) { return seed(x); });
  return true;
}

void decode_rcp(decoder &d) {
  if (!has(d, "approx"))
    decode_iterated<1>(d, [](auto x) { return 1 / x; });
  else if (!decode_seed(d, approximate::rcp_seed))
    decode_approximate<approximate::rcp>(d);
}

void decode_rsqrt(decoder &d) {
  if (!has(d, "f64"))
    decode_approximate<approximate::rsqrt>(d);
  else if (!decode_seed(d, approximate::rsqrt_seed) && d.take("approx"))
    // ptxas expands this one into a sequence with about this error.
    decode_iterated<1>(d, [](auto x) { return 1 / std::sqrt(x); });
}

/// These change one bit, even of a NaN.
void decode_abs_or_neg(decoder &d) {
  with_real(d, [&, ftz = subnormals(d)]<class T>(T) {
    if (d.opcode() == "abs")
      d.map([ftz](T x) { return std::fabs(ftz.in(x)); });
    else
      d.map([ftz](T x) { return -ftz.in(x); });
  });
}

void decode_min_or_max(decoder &d) {
  with_real(d, [&, ftz = subnormals(d), choose = extremum(d)]<class T>(T) {
    const auto step = [ftz, choose](T a, T b) {
      return ftz.out(choose(ftz.in(a), ftz.in(b)));
    };
    reg<T> first = d.in<T>(1);
    if (d.operand_count() == 4)
      first = d.compute(d.temporary<T>(), step, first, d.in<T>(3));
    d.compute(d.out<T>(0), step, first, d.in<T>(2));
  });
}

void decode_copysign(decoder &d) {
  d.with_type<float, double>(d.take_type(), [&]<class T>(T) {
    d.map([](T sign, T size) { return std::copysign(size, sign); });
  });
}

void decode_testp(decoder &d) {
  static_assert(FP_NAN < 8 && FP_INFINITE < 8 && FP_ZERO < 8 &&
                FP_SUBNORMAL < 8 && FP_NORMAL < 8);
  constexpr int nan = 1 << FP_NAN;
  constexpr int infinite = 1 << FP_INFINITE;
  // The ISA counts zero as normal.
  constexpr std::array classes{
      ~(nan | infinite), infinite, ~nan, nan, (1 << FP_NORMAL) | (1 << FP_ZERO),
      1 << FP_SUBNORMAL};
  const int accepted = classes[d.take_one(
      {"finite", "infinite", "number", "notanumber", "normal", "subnormal"})];
  with_real(d, [&]<class T>(T) {
    d.map_each(
        [=](T x) { return ((accepted >> std::fpclassify(x)) & 1) != 0; });
  });
}

} // namespace

family real_instructions() {
  using enum domain;
  return {{"add", real, decode_add},
          {"sub", real, decode_sub},
          {"mul", real, decode_mul},
          {"fma", real, decode_fma},
          {"mad", real, decode_fma},
          {"div", real, decode_div},
          {"sqrt", real, decode_sqrt},
          {"rcp", real, decode_rcp},
          {"rsqrt", real, decode_rsqrt},
          {"sin", real, decode_approximate<approximate::sin>},
          {"cos", real, decode_approximate<approximate::cos>},
          {"lg2", real, decode_approximate<approximate::lg2>},
          {"ex2", real, decode_approximate<approximate::ex2>},
          {"tanh", real, decode_approximate<approximate::tanh>},
          {"abs", real, decode_abs_or_neg},
          {"neg", real, decode_abs_or_neg},
          {"min", real, decode_min_or_max},
          {"max", real, decode_min_or_max},
          {"copysign", real, decode_copysign},
          {"testp", real, decode_testp}};
}

} // namespace gpurw::emulator
