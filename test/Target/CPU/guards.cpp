// Lanes that throw must not run on into what the check was guarding.
// RUN: gpu-rewrite run %s --device=cpu -- -I%inputs
#include "expect.h"
#include <gpu-rewrite/array.h>

template <class Function> static bool faults(int bad, Function function) {
  try {
    gpurw::map(function, gpurw::array<int>(std::vector<int>{1, 2, bad, 3})).to_vector();
  } catch (const gpurw::error &) {
    return true;
  }
  return false;
}

static constexpr int table[] = {5, 3, 8, 1};

int main() {
  auto divide = [](int d) {
    if (d == 0)
      throw 1;
    return 100 / d;
  };
  auto lookUp = [](int i) {
    if (i < 0 || i > 3)
      throw 1;
    return table[i];
  };
  expectTrue("division", faults(0, divide) && !faults(4, divide));
  expectTrue("lookup", faults(2000000000, lookUp) && !faults(0, lookUp));

  auto doubled = gpurw::map([](double x) { return x + x; }, gpurw::array<double>(3, 1e-310)).to_vector();
  expectTrue("subnormal doubles are not flushed", doubled[2] == 2e-310);
  return failures;
}
