// A star with a disc of planets, in SI units. docs/tutorial.md tunes it.
// Usage: nbody [BODIES [STEPS]]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

constexpr double G = 6.674e-11;

struct Body {
  double x, y, z, mass;
};

struct Vector {
  double x, y, z;
};

__global__ void accelerate(const Body *bodies, Vector *pull, int n, double softening) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  const Body self = bodies[i];
  double ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; ++j) {
    const double dx = bodies[j].x - self.x;
    const double dy = bodies[j].y - self.y;
    const double dz = bodies[j].z - self.z;
    const double inverse = 1.0 / sqrt(dx * dx + dy * dy + dz * dz + softening * softening);
    const double strength = G * bodies[j].mass * inverse * inverse * inverse;
    ax += strength * dx;
    ay += strength * dy;
    az += strength * dz;
  }
  pull[i] = {ax, ay, az};
}

__global__ void advance(Body *bodies, Vector *speed, const Vector *pull, int n, double dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  speed[i].x += dt * pull[i].x;
  speed[i].y += dt * pull[i].y;
  speed[i].z += dt * pull[i].z;
  bodies[i].x += dt * speed[i].x;
  bodies[i].y += dt * speed[i].y;
  bodies[i].z += dt * speed[i].z;
}

__global__ void weigh(const Body *bodies, const Vector *speed, double *energy, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  const Body self = bodies[i];
  const Vector v = speed[i];
  double potential = 0;
  for (int j = 0; j < i; ++j) {
    const double dx = bodies[j].x - self.x;
    const double dy = bodies[j].y - self.y;
    const double dz = bodies[j].z - self.z;
    const double closeness = 1.0 / sqrt(dx * dx + dy * dy + dz * dz);
    const double bond = self.mass * bodies[j].mass * closeness;
    potential -= G * bond;
  }
  energy[i] = potential + 0.5 * self.mass * (v.x * v.x + v.y * v.y + v.z * v.z);
}

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 256;
  const int steps = argc > 2 ? std::atoi(argv[2]) : 20;
  if (n < 2 || steps < 0) {
    std::fprintf(stderr, "usage: nbody [BODIES [STEPS]], with two bodies or more\n");
    return 2;
  }
  Body *bodies;
  Vector *speed, *pull;
  double *energy;
  cudaMallocManaged(&bodies, n * sizeof(Body));
  cudaMallocManaged(&speed, n * sizeof(Vector));
  cudaMallocManaged(&pull, n * sizeof(Vector));
  cudaMallocManaged(&energy, n * sizeof(double));

  std::mt19937 engine(1);
  const auto draw = [&](double low, double high) { return low + (high - low) * engine() / engine.max(); };
  bodies[0] = {0, 0, 0, 2e30};
  speed[0] = {0, 0, 0};
  for (int i = 1; i < n; ++i) {
    const double radius = draw(1e11, 1e12), angle = draw(0, 2 * M_PI);
    const double orbit = std::sqrt(G * bodies[0].mass / radius);
    bodies[i] = {radius * std::cos(angle), radius * std::sin(angle), draw(-1e10, 1e10), draw(1e23, 1e25)};
    speed[i] = {-orbit * std::sin(angle), orbit * std::cos(angle), 0};
  }

  const int threads = 128, blocks = (n + threads - 1) / threads;
  for (int step = 0; step <= steps; ++step) {
    if (step > 0) {
      accelerate<<<blocks, threads>>>(bodies, pull, n, 1e7);
      advance<<<blocks, threads>>>(bodies, speed, pull, n, 86400);
    }
    if (step % 10 != 0)
      continue;
    weigh<<<blocks, threads>>>(bodies, speed, energy, n);
    if (const cudaError_t error = cudaDeviceSynchronize()) {
      std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
      return 1;
    }
    double total = 0;
    for (int i = 0; i < n; ++i)
      total += energy[i];
    std::printf("day %3d: energy %.9e J\n", step, total);
  }
}
