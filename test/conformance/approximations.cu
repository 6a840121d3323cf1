//===- approximations.cu - The error of approximate instructions ----------===//
//
// Measures each instruction on the device, and the emulator's model of it on
// the host. Both must keep the ISA's bound, and the model must be neither far
// inside that bound nor far more exact than the device.
//
//===----------------------------------------------------------------------===//

#include "emulator/isa/approximate.h"
#include "harness.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace model = gpurw::emulator::approximate;

namespace {

// NOLINTBEGIN(readability-identifier-naming): the instructions' names.
enum class Op : char { ex2, lg2, sin, cos, tanh, rcp, sqrt, rsqrt, div, full };
// NOLINTEND(readability-identifier-naming)

/// What the divisions divide.
constexpr float dividend = 1.2345678F;

__global__ void evaluate(Op op, float *values, int count) {
  const int index = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (index >= count)
    return;
  float &x = values[index];
#define UNARY(name) asm(#name ".approx.f32 %0, %0;" : "+f"(x))
#define DIVIDE(form)                                                           \
  asm("div." #form ".f32 %0, %1, %0;" : "+f"(x) : "f"(dividend))
  // NOLINTBEGIN(bugprone-branch-clone): it does not look into assembly.
  // clang-format off
  switch (op) {
  case Op::ex2:   UNARY(ex2);     break;
  case Op::lg2:   UNARY(lg2);     break;
  case Op::sin:   UNARY(sin);     break;
  case Op::cos:   UNARY(cos);     break;
  case Op::tanh:  UNARY(tanh);    break;
  case Op::rcp:   UNARY(rcp);     break;
  case Op::sqrt:  UNARY(sqrt);    break;
  case Op::rsqrt: UNARY(rsqrt);   break;
  case Op::div:   DIVIDE(approx); break;
  case Op::full:  DIVIDE(full);   break;
  }
  // clang-format on
  // NOLINTEND(bugprone-branch-clone)
}

std::vector<float> onDevice(Op op, const std::vector<float> &inputs) {
  const int count = static_cast<int>(inputs.size());
  const Buffer<float> values(count);
  std::copy(inputs.begin(), inputs.end(), &values[0]);
  evaluate<<<(count + 255) / 256, 256>>>(op, values.data(), count);
  return {&values[0], values.data() + count};
}

float onDevice(Op op, float x) {
  return onDevice(op, std::vector<float>{x})[0];
}

enum class Unit : char { Ulp, Absolute, Relative };

struct Row {
  const char *name;
  Op op;
  float (*modelled)(float);
  double (*exact)(double);
  double low, high;
  Unit unit;
  /// 0 where the ISA gives none.
  double bound;
};

double errorOf(const Row &row, float x, float result) {
  const double exact = row.exact(x);
  const double error =
      std::isnan(result) ? INFINITY : std::fabs(result - exact);
  if (row.unit == Unit::Absolute)
    return error;
  return error /
         (row.unit == Unit::Relative
              ? std::fabs(exact)
              : std::ldexp(1.0, std::max(std::ilogb(exact), -126) - 23));
}

void compare(const Row &row) {
  std::mt19937 generator(1);
  std::vector<float> inputs(1 << 18);
  for (float &x : inputs)
    x = row.low + ((row.high - row.low) * generator() * 0x1p-32);
  const std::vector<float> results = onDevice(row.op, inputs);
  double ofDevice = 0;
  double ofModel = 0;
  double same = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const float modelled = row.modelled(inputs[i]);
    ofDevice = std::max(ofDevice, errorOf(row, inputs[i], results[i]));
    ofModel = std::max(ofModel, errorOf(row, inputs[i], modelled));
    same += modelled == results[i] ? 100.0 / inputs.size() : 0;
  }
  const char *units[] = {"ulp", "absolute", "relative"};
  std::printf("%-11s %9.3g %9.3g  %-9s %9.3g %9.3g %9.3g %8.1f%%\n", row.name,
              row.low, row.high, units[static_cast<int>(row.unit)], row.bound,
              ofDevice, ofModel, same);
  EXPECT(ofModel >= ofDevice / 2 && ofModel >= row.bound / 2);
  EXPECT(row.bound == 0 || std::max(ofDevice, ofModel) <= row.bound);
}

void compareAll() {
  const auto ex2 = [](double x) { return std::exp2(x); };
  const auto lg2 = [](double x) { return std::log2(x); };
  const auto sine = [](double x) { return std::sin(x); };
  const auto cosine = [](double x) { return std::cos(x); };
  const auto quotient = [](double x) { return dividend / x; };
  const double near = std::exp2(-20.5);
  const double far = std::exp2(-14.7);
  const Row rows[] = {
      {"ex2", Op::ex2, model::ex2, ex2, -140, 127, Unit::Ulp, 2},
      {"lg2", Op::lg2, model::lg2, lg2, 0.5, 2, Unit::Absolute, 0x1p-22},
      {"lg2", Op::lg2, model::lg2, lg2, 2, 100, Unit::Relative, 0x1p-22},
      {"sin", Op::sin, model::sin, sine, -2 * M_PI, 2 * M_PI, Unit::Absolute,
       near},
      {"sin", Op::sin, model::sin, sine, -100 * M_PI, 100 * M_PI,
       Unit::Absolute, far},
      {"sin", Op::sin, model::sin, sine, 1e5, 131072, Unit::Absolute, 0},
      {"cos", Op::cos, model::cos, cosine, -2 * M_PI, 2 * M_PI, Unit::Absolute,
       near},
      {"cos", Op::cos, model::cos, cosine, -100 * M_PI, 100 * M_PI,
       Unit::Absolute, far},
      {"tanh", Op::tanh, model::tanh, [](double x) { return std::tanh(x); },
       -10, 10, Unit::Relative, 0x1p-11},
      {"rcp", Op::rcp, model::rcp, [](double x) { return 1 / x; }, -100, 100,
       Unit::Ulp, 1},
      {"sqrt", Op::sqrt, model::sqrt, [](double x) { return std::sqrt(x); },
       0.1, 100, Unit::Relative, 0x1p-23},
      {"rsqrt", Op::rsqrt, model::rsqrt,
       [](double x) { return 1 / std::sqrt(x); }, 0.1, 100, Unit::Relative,
       std::exp2(-22.9)},
      {"div.approx", Op::div, [](float x) { return model::div(dividend, x); },
       quotient, -100, 100, Unit::Ulp, 2},
      {"div.full", Op::full,
       [](float x) { return model::div_full(dividend, x); }, quotient, 1e30,
       1e38, Unit::Ulp, 2}};
  std::printf("%-11s %9s %9s  %-9s %9s %9s %9s %9s\n", "instruction", "from",
              "to", "error", "bound", "device", "model", "same bits");
  for (const Row &row : rows)
    compare(row);
}

/// The ISA's tables of results for -inf, -0, +0, +inf and NaN.
void checkCorners(Op op, const std::vector<float> &wanted) {
  const std::vector<float> got =
      onDevice(op, {-INFINITY, -0.0F, 0.0F, INFINITY, NAN});
  for (std::size_t i = 0; i < got.size(); ++i)
    EXPECT(std::isnan(wanted[i])
               ? std::isnan(got[i])
               : got[i] == wanted[i] &&
                     std::signbit(got[i]) == std::signbit(wanted[i]));
}

__global__ void findSeeds(double *values) {
  asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(values[0]));
  asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(values[1]));
  asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(values[2]));
}

void checkSeeds() {
  const Buffer<double> values(3);
  values[0] = values[1] = 3;
  values[2] = -1e-310;
  findSeeds<<<1, 1>>>(values.data());
  for (const double ratio : {values[0] * 3, values[1] * std::sqrt(3.0)})
    EXPECT(std::fabs(ratio - 1) < 0x1p-19 && std::fabs(ratio - 1) > 0x1p-30);
  EXPECT(values[2] == -INFINITY);
}

} // namespace

int main() {
  compareAll();
  checkCorners(Op::ex2, {0, 1, 1, INFINITY, NAN});
  checkCorners(Op::lg2, {NAN, -INFINITY, -INFINITY, INFINITY, NAN});
  checkCorners(Op::sin, {NAN, -0.0F, 0, NAN, NAN});
  checkCorners(Op::cos, {NAN, 1, 1, NAN, NAN});
  checkCorners(Op::tanh, {-1, -0.0F, 0, 1, NAN});
  checkCorners(Op::rcp, {-0.0F, -INFINITY, INFINITY, 0, NAN});
  checkCorners(Op::sqrt, {NAN, -0.0F, 0, INFINITY, NAN});
  checkCorners(Op::rsqrt, {NAN, -INFINITY, INFINITY, 0, NAN});
  EXPECT(std::isnan(onDevice(Op::lg2, -3.0F)) &&
         onDevice(Op::tanh, 1e-40F) == 1e-40F);
  EXPECT(onDevice(Op::div, 0x1p127F) == 0 && onDevice(Op::full, 0x1p127F) > 0);
  checkSeeds();
  return failures;
}
