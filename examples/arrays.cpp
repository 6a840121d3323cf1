// Plain C++ in double. Try: build/bin/gpu-rewrite run examples/arrays.cpp
#include <cmath>
#include <cstdio>
#include <gpu-rewrite/array.h>

static double damped(double t) {
  return std::exp(-0.5 * t) * std::cos(3.0 * t);
}

int main() {
  const gpurw::array<float> times(std::vector<float>{0, 0.5F, 1, 2});
  const gpurw::array<float> wave =
      gpurw::map([](double t) { return damped(t); }, times);
  for (const float height : wave.to_vector())
    std::printf("%.4f\n", height);
  std::printf("energy %.4f\n",
              gpurw::sum(gpurw::map([](double h) { return h * h; }, wave)));
}
