// Moist air. This library has never heard of CUDA or of gpu-rewrite.
#pragma once

namespace air {

/// Of water, in pascals. Throws outside the range of the liquid.
double saturationPressure(double kelvin);

/// Kilograms of vapour for each of dry air, at sea level.
double mixingRatio(double kelvin, double relativeHumidity);

} // namespace air
