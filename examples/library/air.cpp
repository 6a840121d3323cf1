#include "air.h"

#include <array>
#include <cmath>
#include <stdexcept>

namespace air {

/// The equation of Wagner and Pruss.
double saturationPressure(double kelvin) {
  static const std::array<double, 6> factors{-7.85951783, 1.84408259,
                                             -11.7866497, 22.6807411,
                                             -15.9618719, 1.80122502};
  static const std::array<double, 6> powers{1, 1.5, 3, 3.5, 4, 7.5};
  const double critical = 647.096;
  if (kelvin < 273.15 || kelvin > critical)
    throw std::domain_error("water is not liquid at this temperature");
  double sum = 0;
  for (std::size_t term = 0; term < factors.size(); ++term)
    sum += factors[term] * std::pow(1 - (kelvin / critical), powers[term]);
  return 22.064e6 * std::exp(critical / kelvin * sum);
}

double mixingRatio(double kelvin, double relativeHumidity) {
  const double vapour = relativeHumidity * saturationPressure(kelvin);
  return 0.622 * vapour / (101325 - vapour);
}

} // namespace air
