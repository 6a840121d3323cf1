// Broadcasts a plain library's function over a column and a row. Try:
//   gpu-rewrite run examples/library/main.cpp examples/library/air.cpp
#include "air.h"

#include <cstdio>
#include <gpu-rewrite/array.h>

int main() {
  const gpurw::array<float> kelvin(
      {3, 1}, std::vector<float>{283.15F, 293.15F, 303.15F});
  const gpurw::array<float> humidity(std::vector<float>{0.5F, 1});
  const gpurw::array<float> grams =
      1000 * gpurw::map(air::mixingRatio, kelvin, humidity);
  const std::vector<float> table = grams.to_vector();
  for (std::size_t row = 0; row < 3; ++row)
    std::printf("%zu C: %.1f and %.1f g/kg\n", 10 * (row + 1), table[2 * row],
                table[(2 * row) + 1]);

  try {
    const gpurw::array<float> frozen =
        gpurw::map(air::saturationPressure, kelvin - 40);
    std::printf("%g\n", frozen.to_vector().front());
  } catch (const gpurw::error &problem) {
    std::puts(problem.what());
  }
}
