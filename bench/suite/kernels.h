//===- kernels.h - The suite's kernels, as people write them ----*- C++ -*-===//
//
// The includer defines KERNEL, HELPER, `Item` and `Stored`, so that one text
// serves CUDA, the array library and OpenMP.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_BENCH_SUITE_KERNELS_H
#define GPU_REWRITE_BENCH_SUITE_KERNELS_H

#include <cmath>
#include <cstdint>

// A CUDA kernel cannot be inline, and each program is one file.
// NOLINTBEGIN(misc-definitions-in-headers)

using Offset = std::int64_t;

HELPER double normalCdf(double d) {
  const double k = 1.0 / (1.0 + 0.2316419 * std::fabs(d));
  const double series =
      k * (0.31938153 +
           k * (-0.356563782 +
                k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const double tail = 0.3989422804014327 * std::exp(-0.5 * d * d) * series;
  return d > 0 ? 1.0 - tail : tail;
}

KERNEL blackScholes(Item at, Stored *__restrict__ price,
                    const Stored *__restrict__ spots,
                    const Stored *__restrict__ strikes,
                    const Stored *__restrict__ terms, std::size_t count,
                    double rate, double volatility) {
  const std::size_t i = at.column();
  if (Item::isPast(i, count))
    return;
  const double spot = spots[i];
  const double strike = strikes[i];
  const double years = terms[i];
  const double spread = volatility * std::sqrt(years);
  const double d1 = (std::log(spot / strike) +
                     (rate + 0.5 * volatility * volatility) * years) /
                    spread;
  price[i] = (spot * normalCdf(d1)) -
             (strike * std::exp(-rate * years) * normalCdf(d1 - spread));
}

KERNEL expSin(Item at, Stored *__restrict__ out, const Stored *__restrict__ in,
              std::size_t count) {
  const std::size_t i = at.column();
  if (Item::isPast(i, count))
    return;
  const double x = in[i];
  out[i] = std::exp(std::sin(x));
}

HELPER double drawUniform(std::uint32_t &state) {
  state = (state * 1664525U) + 1013904223U;
  return ((state >> 9) + 0.5) / 8388608.0;
}

/// The payoff of an Asian call on one path of a geometric Brownian motion.
KERNEL monteCarlo(Item at, Stored *__restrict__ payoff, std::size_t paths,
                  std::size_t steps, double drift, double noise) {
  const std::size_t i = at.column();
  if (Item::isPast(i, paths))
    return;
  auto state = static_cast<std::uint32_t>(i) * 2654435761U;
  double price = 1;
  double total = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    const double radius = std::sqrt(-2.0 * std::log(drawUniform(state)));
    const double normal = radius * std::cos(2.0 * M_PI * drawUniform(state));
    price *= std::exp(drift + (noise * normal));
    total += price;
  }
  payoff[i] = std::fmax((total / static_cast<double>(steps)) - 1.0, 0.0);
}

struct Complex {
  double re;
  double im;
};

HELPER Complex operator*(Complex a, Complex b) {
  return {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
}

HELPER Complex exponential(Complex z) {
  const double size = std::exp(z.re);
  return {size * std::cos(z.im), size * std::sin(z.im)};
}

/// Carries a complex wave through an absorbing medium.
KERNEL propagate(Item at, Stored *__restrict__ out,
                 const Stored *__restrict__ wave,
                 const Stored *__restrict__ depths, std::size_t count,
                 double absorption, double wavenumber) {
  const std::size_t i = at.column();
  if (Item::isPast(i, count))
    return;
  const double depth = depths[i];
  const Complex result = Complex{wave[i], wave[count + i]} *
                         exponential({-absorption * depth, wavenumber * depth});
  out[i] = result.re;
  out[count + i] = result.im;
}

/// `bodies` holds all x, then all y, z and masses.
KERNEL nBody(Item at, Stored *__restrict__ pull,
             const Stored *__restrict__ bodies, std::size_t count,
             double softening) {
  const std::size_t i = at.column();
  if (Item::isPast(i, count))
    return;
  const double x = bodies[i];
  const double y = bodies[count + i];
  const double z = bodies[(2 * count) + i];
  double ax = 0;
  double ay = 0;
  double az = 0;
  for (std::size_t j = 0; j < count; ++j) {
    const double dx = bodies[j] - x;
    const double dy = bodies[count + j] - y;
    const double dz = bodies[(2 * count) + j] - z;
    const double inverse =
        1.0 / std::sqrt((dx * dx) + (dy * dy) + (dz * dz) + softening);
    const double weight = bodies[(3 * count) + j] * inverse * inverse * inverse;
    ax += weight * dx;
    ay += weight * dy;
    az += weight * dz;
  }
  pull[i] = ax;
  pull[count + i] = ay;
  pull[(2 * count) + i] = az;
}

/// The energy of each atom among all others.
KERNEL lennardJones(Item at, Stored *__restrict__ energy,
                    const Stored *__restrict__ atoms, std::size_t count,
                    double sigma, double cutoff) {
  const std::size_t i = at.column();
  if (Item::isPast(i, count))
    return;
  const double x = atoms[i];
  const double y = atoms[count + i];
  const double z = atoms[(2 * count) + i];
  double total = 0;
  for (std::size_t j = 0; j < count; ++j) {
    const double dx = atoms[j] - x;
    const double dy = atoms[count + j] - y;
    const double dz = atoms[(2 * count) + j] - z;
    const double squared = (dx * dx) + (dy * dy) + (dz * dz);
    if (squared > 0 && squared < cutoff * cutoff) {
      const double ratio = sigma * sigma / squared;
      const double sixth = ratio * ratio * ratio;
      total += 4.0 * sixth * (sixth - 1.0);
    }
  }
  energy[i] = total;
}

struct State {
  double x;
  double y;
  double z;
};

HELPER State lorenzSlope(State s, double rho) {
  return {10.0 * (s.y - s.x), (s.x * (rho - s.z)) - s.y,
          (s.x * s.y) - (8.0 / 3.0 * s.z)};
}

HELPER State advance(State s, State slope, double dt) {
  return {s.x + (dt * slope.x), s.y + (dt * slope.y), s.z + (dt * slope.z)};
}

/// The classical Runge-Kutta method, for one `rho` of an ensemble.
KERNEL lorenz(Item at, Stored *__restrict__ height,
              const Stored *__restrict__ rhos, std::size_t count,
              std::size_t steps, double dt) {
  const std::size_t i = at.column();
  if (Item::isPast(i, count))
    return;
  const double rho = rhos[i];
  State s{1, 1, 1};
  for (std::size_t step = 0; step < steps; ++step) {
    const State a = lorenzSlope(s, rho);
    const State b = lorenzSlope(advance(s, a, 0.5 * dt), rho);
    const State c = lorenzSlope(advance(s, b, 0.5 * dt), rho);
    const State d = lorenzSlope(advance(s, c, dt), rho);
    s = advance(s,
                {a.x + (2.0 * (b.x + c.x)) + d.x,
                 a.y + (2.0 * (b.y + c.y)) + d.y,
                 a.z + (2.0 * (b.z + c.z)) + d.z},
                dt / 6.0);
  }
  height[i] = s.z;
}

/// One sweep of a five-point smoother.
KERNEL stencil(Item at, Stored *__restrict__ out, const Stored *__restrict__ in,
               std::size_t side, double weight) {
  const std::size_t x = at.column() + 1;
  const std::size_t y = at.row() + 1;
  if (Item::isPast(x + 1, side) || Item::isPast(y + 1, side))
    return;
  const std::size_t i = (y * side) + x;
  const double centre = in[i];
  const double around =
      static_cast<double>(in[i - 1]) + in[i + 1] + in[i - side] + in[i + side];
  out[i] = centre + (weight * (around - 4.0 * centre));
}

/// A matrix in compressed rows times a vector.
KERNEL sparseProduct(Item at, Stored *__restrict__ out,
                     const Offset *__restrict__ starts,
                     const Offset *__restrict__ columns,
                     const Stored *__restrict__ entries,
                     const Stored *__restrict__ in, std::size_t rows) {
  const std::size_t i = at.column();
  if (Item::isPast(i, rows))
    return;
  double total = 0;
  for (Offset k = starts[i]; k < starts[i + 1]; ++k)
    total += static_cast<double>(entries[k]) * in[columns[k]];
  out[i] = total;
}

/// From the axes (z, y, x) to (y, z, x).
KERNEL permute(Item at, Stored *__restrict__ out, const Stored *__restrict__ in,
               std::size_t depth, std::size_t height, std::size_t width) {
  const std::size_t i = at.column();
  if (Item::isPast(i, depth * height * width))
    return;
  const std::size_t x = i % width;
  const std::size_t z = i / width % depth;
  const std::size_t y = i / width / depth;
  out[i] = in[(((z * height) + y) * width) + x];
}

/// The first pass of a squared distance: a sum for each of `lanes`.
KERNEL reduction(Item at, Stored *__restrict__ sums,
                 const Stored *__restrict__ a, const Stored *__restrict__ b,
                 std::size_t count, std::size_t lanes) {
  const std::size_t i = at.column();
  if (Item::isPast(i, lanes))
    return;
  double total = 0;
  for (std::size_t k = i; k < count; k += lanes) {
    const double gap = static_cast<double>(a[k]) - b[k];
    total += gap * gap;
  }
  sums[i] = total;
}

// NOLINTEND(misc-definitions-in-headers)

#endif // GPU_REWRITE_BENCH_SUITE_KERNELS_H
