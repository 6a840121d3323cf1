// An ensemble of Lorenz systems, each with its own rho, stepped by Euler's
// method. The state is in float, and the right-hand side is written in double.
// Try: build/bin/gpu-rewrite run examples/lorenz.cpp > lorenz.csv
#include "trajectory.h"

struct Point {
  double x, y, z;
};

static Point lorenz(Point at, double rho) {
  const double sigma = 10.0;
  const double beta = 8.0 / 3.0;
  return {sigma * (at.y - at.x), (at.x * (rho - at.z)) - at.y,
          (at.x * at.y) - (beta * at.z)};
}

static void step(long member, gpurw::span<float> state,
                 gpurw::span<const float> rho, double dt) {
  const Point at{state(0, member), state(1, member), state(2, member)};
  const Point slope = lorenz(at, rho[member]);
  state(0, member) = static_cast<float>(at.x + (dt * slope.x));
  state(1, member) = static_cast<float>(at.y + (dt * slope.y));
  state(2, member) = static_cast<float>(at.z + (dt * slope.z));
}

int main(int argc, char **argv) {
  const Run run(argc, argv);
  const double dt = 0.002;
  const gpurw::scope on(gpurw::default_device());
  const gpurw::array<float> rho = gpurw::linspace(0.5, 28.0, run.members);
  gpurw::array<float> state = gpurw::ones<float>({3, run.members});

  Trajectory<float> trajectory("x,y,z");
  trajectory.save(0, state);
  for (long done = 1; done <= run.steps; ++done) {
    gpurw::launch(run.members, step, state, rho, dt);
    if (done % run.every == 0)
      trajectory.save(static_cast<double>(done) * dt, state);
  }
  trajectory.finish();
}
