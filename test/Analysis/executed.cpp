// Hazards that the code itself shows. Each kernel is compared with the host's own double result.
// RUN: gpu-rewrite run %s --device=cpu -- -I%inputs
#include "expect.h"
#include <gpu-rewrite/array.h>

using namespace std;

template <class In, class Function> static void compare(const char *name, In input, Function function) {
  expectNear(name, gpurw::map(function, gpurw::array<In>(3, input)).to_vector()[1], function(input), 1e-5L);
}

static double factorial40() {
  double product = 1;
  for (int i = 1; i <= 40; ++i)
    product *= i;
  return product;
}

#define COMPARE(input, expression) compare(#expression, input, [](decltype(input) x) { return expression; })

int main() {
  COMPARE(1.0, log(factorial40() * x));
  COMPARE(1.0, factorial40() * exp(-50 * x));
  COMPARE(35, pow(20.0, x) * exp(-20.0) / tgamma(x + 1.0));
  COMPARE(1.0, log(erfc(10 * x)));
  COMPARE(11.4, exp(x * x) * erfc(x));
  COMPARE(1.0, log(ldexp(exp(x), -200)));
  COMPARE(1.5, log(exp(-480 * x)));

  COMPARE(1.5, 1 / sqrt(1 - (x * 1e-4) * (x * 1e-4)) - 1);
  COMPARE(1.0, (-1e5 + sqrt(1e10 - 4 * x)) / 2 * exp(x));
  COMPARE(2.0, exp(lgamma(x + 1e5) - lgamma(x + 99999)));
  COMPARE(1.0, int(exp(x) < exp(x + 1e-9)));
  COMPARE(1700000064L, tanh((x - 1.7e9) / 100));
  return failures;
}
