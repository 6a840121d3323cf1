// Epidemics in a population of 10,000, by the chemical Langevin form of the SIR
// model and Euler-Maruyama steps. Each member draws its own noise, which is the
// same on every device.
// Try: build/bin/gpu-rewrite run examples/sir.cpp > sir.csv
#include "trajectory.h"

static constexpr double population = 10000;

/// How many events of this rate happen in `dt`, among at most `people`.
static double countEvents(double rate, double dt, double noise, double people) {
  const double mean = rate * dt;
  return std::fmin(mean + (std::sqrt(mean) * noise), people);
}

static void step(long member, gpurw::span<float> state, double dt,
                 unsigned number) {
  const double contacts = 0.5;
  const double recoveries = 0.25;
  gpurw::generator random(/*seed=*/2024, member, number);
  const double susceptible = state(0, member);
  const double infected = state(1, member);
  const double infections =
      std::fmax(countEvents(contacts * susceptible * infected / population, dt,
                            random.normal(), susceptible),
                -infected);
  const double cures = countEvents(recoveries * infected, dt, random.normal(),
                                   infected + infections);
  state(0, member) = static_cast<float>(susceptible - infections);
  state(1, member) = static_cast<float>(infected + infections - cures);
  state(2, member) += static_cast<float>(cures);
}

int main(int argc, char **argv) {
  const Run run(argc, argv);
  const double dt = 0.1;
  const gpurw::scope on(gpurw::default_device());
  const gpurw::array<float> first({3, 1},
                                  std::vector{population - 100, 100.0, 0.0});
  gpurw::array<float> state = first.broadcast_to({3, run.members});

  Trajectory<float> trajectory("susceptible,infected,recovered");
  trajectory.save(0, state);
  for (long done = 1; done <= run.steps; ++done) {
    gpurw::launch(run.members, step, state, dt, static_cast<unsigned>(done));
    if (done % run.every == 0)
      trajectory.save(static_cast<double>(done) * dt, state);
  }
  trajectory.finish();
}
