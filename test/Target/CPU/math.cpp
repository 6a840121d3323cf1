// The inline math functions against libm in double, over every range of float and its special values.
// Skipped without AVX2, where kernels call libm itself.
// REQUIRES: avx2
// RUN: gpu-rewrite run %s --device=cpu --math=accurate --float=keep
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <gpu-rewrite/array.h>
#include <random>

static std::vector<float> xs, ys;
static int failures = 0;

static double errorInUlps(float got, double want) {
  if (std::isnan(want) || std::isnan(got))
    return std::isnan(want) && std::isnan(got) ? 0 : INFINITY;
  if (std::signbit(got) != std::signbit(want))
    return INFINITY;
  if (got == float(want))
    return 0;
  if (want == 0 || std::isinf(want))
    return INFINITY;
  // Infinity is one step past the largest float.
  double size = std::isinf(got) ? 0x1p128 : std::fabs(got);
  return std::fabs(size - std::fabs(want)) / std::ldexp(1.0, std::max(std::ilogb(want), -126) - 23);
}

template <class Function> static void sweep(const char *name, Function function) {
  std::vector<float> got = gpurw::map(function, gpurw::array<float>(xs), gpurw::array<float>(ys)).to_vector();
  double worst = 0;
  size_t at = 0;
  for (size_t i = 0; i < xs.size(); ++i)
    if (double error = errorInUlps(got[i], function(double(xs[i]), double(ys[i]))); error > worst)
      worst = error, at = i;
  std::printf("%-6s %.2f ulp at %a, %a\n", name, worst, xs[at], ys[at]);
  failures += worst > 4;
}

/// The double functions, against libm in long double.
template <class Function> static void sweepWide(const char *name, Function function) {
  std::vector<double> wide{0x1p-1074, 0x1.8p-1023, 1.7e308, 709.7, 709.8, -745, -708.5, 1e9, 2e9, 1 + 1e-15, 1 - 1e-16};
  for (size_t i = 0; i < xs.size(); ++i)
    wide.push_back(xs[i] * (i < 2000 ? 1 : 1 + std::fmod(i * 0.6180339887, 5.0)));
  std::vector<double> got = gpurw::map(function, gpurw::array<double>(wide)).to_vector();
  long double worst = 0;
  for (size_t i = 0; i < wide.size(); ++i) {
    long double want = function((long double)wide[i]);
    if (std::isnan(want) ? std::isnan(got[i]) : got[i] == double(want) && std::signbit(got[i]) == std::signbit(want))
      continue;
    long double error = std::fabs(got[i] - want) / std::ldexp(1.0L, std::max(std::ilogb(want), -1022) - 52);
    worst = std::fmax(worst, std::isnan(error) || error == 0 ? INFINITY : error);
  }
  std::printf("%-6s %.2Lf ulp in double\n", name, worst);
  failures += worst > 3;
}

static float exp10(float x) { return exp10f(x); }

#define UNARY(name) sweep(#name, [](auto x, auto) { return std::name(x); })
#define WIDE(name) sweepWide(#name, [](auto x) { return std::name(x); })
#define BINARY(name) sweep(#name, [](auto x, auto y) { return std::name(x, y); })

int main(int argc, char **argv) {
  const float special[] = {0, 1, 0.5f, 2, 3, 0x1p-149f, 0x1p-126f, 0x1.fffffep127f, 88.72f, 89.41f, 103.9f,
                           3.14159265f, 1.57079633f, 131072, INFINITY, NAN, std::nanf("0x3fffff")};
  for (float x : special)
    for (float y : special)
      for (int signs = 0; signs < 4; ++signs)
        xs.push_back(signs & 1 ? -x : x), ys.push_back(signs & 2 ? -y : y);
  std::mt19937 bits(1);
  auto draw = [&](int kind) {
    float any;
    unsigned word = bits();
    std::memcpy(&any, &word, sizeof any);
    const float reach[] = {1.5f, 12, 160, 140000};
    return kind == 4 ? (std::isnan(any) ? NAN : any) : int(word) * 0x1p-31f * reach[kind];
  };
  for (int i = 0, count = argc > 1 ? std::atoi(argv[1]) : 500000; i < count; ++i)
    xs.push_back(draw(i % 5)), ys.push_back(draw(i / 5 % 5));

  UNARY(exp), UNARY(exp2), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p);
  UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan);
  UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(erf), UNARY(erfc), UNARY(cbrt);
  BINARY(pow), BINARY(atan2), BINARY(hypot);
  sweep("exp10", [](auto x, auto) { return exp10(x); });
  WIDE(exp), WIDE(log), WIDE(sin), WIDE(cos);
  return failures;
}
