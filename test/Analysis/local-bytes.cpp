// A local double may live as a float in its slot only if nothing sees part of it.
// RUN: gpu-rewrite run %s --device=cpu -- -I%inputs
#include "expect.h"
#include <gpu-rewrite/array.h>

static double clearLowWord(double x, int i) {
  double d[4];
  for (int k = 0; k < 4; ++k)
    d[k] = std::tanh(x + k);
  std::memset(&d[i], 0, 4);
  return std::tanh(d[i]);
}

static double copyAsInteger(double x, int i) {
  double d[2];
  long words[2] = {};
  d[0] = std::tanh(x);
  std::memcpy(&words[i], &d[i - 1], 8);
  return words[1] & 0xffffffff;
}

int main() {
  const gpurw::array<float> x(3, 0.5f);
  const gpurw::array<int> one(3, 1);
  expectNear("memset", gpurw::map([](float x, int i) -> float { return clearLowWord(x, i); }, x, one).to_vector()[0],
             clearLowWord(0.5, 1), 1e-5L);
  expectNear("memcpy", gpurw::map([](float x, int i) { return copyAsInteger(x, i); }, x, one).to_vector()[0],
             copyAsInteger(0.5, 1), 0);
  return failures;
}
