// Structs, references and local arrays that cross real calls still give the right numbers as floats.
// RUN: gpu-rewrite run %s --device=cpu --force -- -I%inputs
// RUN: %ptx %s --force -- -I%inputs | FileCheck %s --implicit-check-not=.f64
// CHECK: .entry
#include "expect.h"
#include <gpu-rewrite/array.h>

struct Pair { double a, b; };
struct Many { int tag; double values[3]; short more; };

[[gnu::noinline]] static Pair mix(Pair p) { return {std::tanh(p.a + p.b), p.a * 0.3}; }
[[gnu::noinline]] static Many spread(double x, int tag) { return {tag, {x, std::tanh(x), x * x}, 7}; }
[[gnu::noinline]] static void square(double &x) { x *= x; }

static double model(double x) {
  Pair p = mix(mix({x, 0.25 * x}));
  Many many = spread(p.a, 2);
  square(many.values[0]);
  return p.b + many.values[0] + many.values[1] * many.tag + many.more;
}

int main() {
  expectNear("model", gpurw::array<float>(gpurw::map([](double x) { return model(x); }, gpurw::array<float>(70, 0.5f))).to_vector()[69],
             model(0.5), 1e-6L);
  return failures;
}
