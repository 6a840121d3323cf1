//===- twins.h - The same kernels, written in 32 bits -----------*- C++ -*-===//
//
// Only what the rules keep is wide: running sums and products, an integrator's
// state, and an exponential that goes into a running product.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_BENCH_SUITE_TWINS_H
#define GPU_REWRITE_BENCH_SUITE_TWINS_H

#include <cmath>
#include <cstdint>

// A CUDA kernel cannot be inline, and each program is one file.
// NOLINTBEGIN(misc-definitions-in-headers)

using Offset = int;

HELPER float normalCdf(float d) {
  const float k = 1.0F / (1.0F + 0.2316419F * fabsf(d));
  const float series =
      k * (0.31938153F +
           k * (-0.356563782F +
                k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  const float tail = 0.39894228F * expf(-0.5F * d * d) * series;
  return d > 0 ? 1.0F - tail : tail;
}

KERNEL blackScholes(Item at, float *__restrict__ price,
                    const float *__restrict__ spots,
                    const float *__restrict__ strikes,
                    const float *__restrict__ terms, int count, float rate,
                    float volatility) {
  const int i = at.column();
  if (Item::isPast(i, count))
    return;
  const float spot = spots[i];
  const float strike = strikes[i];
  const float years = terms[i];
  const float spread = volatility * sqrtf(years);
  const float d1 =
      (logf(spot / strike) + (rate + 0.5F * volatility * volatility) * years) /
      spread;
  price[i] = (spot * normalCdf(d1)) -
             (strike * expf(-rate * years) * normalCdf(d1 - spread));
}

KERNEL expSin(Item at, float *__restrict__ out, const float *__restrict__ in,
              int count) {
  const int i = at.column();
  if (Item::isPast(i, count))
    return;
  const float x = in[i];
  out[i] = expf(sinf(x));
}

HELPER float drawUniform(std::uint32_t &state) {
  state = (state * 1664525U) + 1013904223U;
  return (static_cast<float>(state >> 9) + 0.5F) / 8388608.0F;
}

KERNEL monteCarlo(Item at, float *__restrict__ payoff, int paths, int steps,
                  float drift, float noise) {
  const int i = at.column();
  if (Item::isPast(i, paths))
    return;
  auto state = static_cast<std::uint32_t>(i) * 2654435761U;
  double price = 1;
  double total = 0;
  for (int step = 0; step < steps; ++step) {
    const float radius = sqrtf(-2.0F * logf(drawUniform(state)));
    const float normal = radius * cosf(2.0F * 3.14159265F * drawUniform(state));
    price *= exp(double{drift + (noise * normal)});
    total += price;
  }
  payoff[i] = fmaxf(
      (static_cast<float>(total) / static_cast<float>(steps)) - 1.0F, 0.0F);
}

struct Complex {
  float re;
  float im;
};

HELPER Complex operator*(Complex a, Complex b) {
  return {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
}

HELPER Complex exponential(Complex z) {
  const float size = expf(z.re);
  return {size * cosf(z.im), size * sinf(z.im)};
}

KERNEL propagate(Item at, float *__restrict__ out,
                 const float *__restrict__ wave,
                 const float *__restrict__ depths, int count, float absorption,
                 float wavenumber) {
  const int i = at.column();
  if (Item::isPast(i, count))
    return;
  const float depth = depths[i];
  const Complex result = Complex{wave[i], wave[count + i]} *
                         exponential({-absorption * depth, wavenumber * depth});
  out[i] = result.re;
  out[count + i] = result.im;
}

KERNEL nBody(Item at, float *__restrict__ pull,
             const float *__restrict__ bodies, int count, float softening) {
  const int i = at.column();
  if (Item::isPast(i, count))
    return;
  const float x = bodies[i];
  const float y = bodies[count + i];
  const float z = bodies[(2 * count) + i];
  double ax = 0;
  double ay = 0;
  double az = 0;
  for (int j = 0; j < count; ++j) {
    const float dx = bodies[j] - x;
    const float dy = bodies[count + j] - y;
    const float dz = bodies[(2 * count) + j] - z;
    const float inverse =
        1.0F / sqrtf((dx * dx) + (dy * dy) + (dz * dz) + softening);
    const float weight = bodies[(3 * count) + j] * inverse * inverse * inverse;
    ax += weight * dx;
    ay += weight * dy;
    az += weight * dz;
  }
  pull[i] = static_cast<float>(ax);
  pull[count + i] = static_cast<float>(ay);
  pull[(2 * count) + i] = static_cast<float>(az);
}

KERNEL lennardJones(Item at, float *__restrict__ energy,
                    const float *__restrict__ atoms, int count, float sigma,
                    float cutoff) {
  const int i = at.column();
  if (Item::isPast(i, count))
    return;
  const float x = atoms[i];
  const float y = atoms[count + i];
  const float z = atoms[(2 * count) + i];
  double total = 0;
  for (int j = 0; j < count; ++j) {
    const float dx = atoms[j] - x;
    const float dy = atoms[count + j] - y;
    const float dz = atoms[(2 * count) + j] - z;
    const float squared = (dx * dx) + (dy * dy) + (dz * dz);
    if (squared > 0 && squared < cutoff * cutoff) {
      const float ratio = sigma * sigma / squared;
      const float sixth = ratio * ratio * ratio;
      total += 4.0F * sixth * (sixth - 1.0F);
    }
  }
  energy[i] = static_cast<float>(total);
}

struct State {
  float x;
  float y;
  float z;
};

HELPER State lorenzSlope(State s, float rho) {
  return {10.0F * (s.y - s.x), (s.x * (rho - s.z)) - s.y,
          (s.x * s.y) - (8.0F / 3.0F * s.z)};
}

HELPER State advance(State s, State slope, float dt) {
  return {s.x + (dt * slope.x), s.y + (dt * slope.y), s.z + (dt * slope.z)};
}

KERNEL lorenz(Item at, float *__restrict__ height,
              const float *__restrict__ rhos, int count, int steps, float dt) {
  const int i = at.column();
  if (Item::isPast(i, count))
    return;
  const float rho = rhos[i];
  double x = 1;
  double y = 1;
  double z = 1;
  for (int step = 0; step < steps; ++step) {
    const State s{static_cast<float>(x), static_cast<float>(y),
                  static_cast<float>(z)};
    const State a = lorenzSlope(s, rho);
    const State b = lorenzSlope(advance(s, a, 0.5F * dt), rho);
    const State c = lorenzSlope(advance(s, b, 0.5F * dt), rho);
    const State d = lorenzSlope(advance(s, c, dt), rho);
    x += dt / 6.0F * (a.x + (2.0F * (b.x + c.x)) + d.x);
    y += dt / 6.0F * (a.y + (2.0F * (b.y + c.y)) + d.y);
    z += dt / 6.0F * (a.z + (2.0F * (b.z + c.z)) + d.z);
  }
  height[i] = static_cast<float>(z);
}

KERNEL stencil(Item at, float *__restrict__ out, const float *__restrict__ in,
               int side, float weight) {
  const int x = at.column() + 1;
  const int y = at.row() + 1;
  if (Item::isPast(x + 1, side) || Item::isPast(y + 1, side))
    return;
  const int i = (y * side) + x;
  const float centre = in[i];
  const float around = in[i - 1] + in[i + 1] + in[i - side] + in[i + side];
  out[i] = centre + (weight * (around - 4.0F * centre));
}

KERNEL sparseProduct(Item at, float *__restrict__ out,
                     const Offset *__restrict__ starts,
                     const Offset *__restrict__ columns,
                     const float *__restrict__ entries,
                     const float *__restrict__ in, int rows) {
  const int i = at.column();
  if (Item::isPast(i, rows))
    return;
  double total = 0;
  for (Offset k = starts[i]; k < starts[i + 1]; ++k)
    total += entries[k] * in[columns[k]];
  out[i] = static_cast<float>(total);
}

KERNEL permute(Item at, float *__restrict__ out, const float *__restrict__ in,
               unsigned depth, unsigned height, unsigned width) {
  const unsigned i = at.column();
  if (Item::isPast(i, depth * height * width))
    return;
  const unsigned x = i % width;
  const unsigned z = i / width % depth;
  const unsigned y = i / width / depth;
  out[i] = in[(((z * height) + y) * width) + x];
}

KERNEL reduction(Item at, float *__restrict__ sums, const float *__restrict__ a,
                 const float *__restrict__ b, int count, int lanes) {
  const int i = at.column();
  if (Item::isPast(i, lanes))
    return;
  double total = 0;
  for (int k = i; k < count; k += lanes) {
    const float gap = a[k] - b[k];
    total += gap * gap;
  }
  sums[i] = static_cast<float>(total);
}

// NOLINTEND(misc-definitions-in-headers)

#endif // GPU_REWRITE_BENCH_SUITE_TWINS_H
