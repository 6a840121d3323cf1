// RUN: %on-all-devices %s %t
// RUN: %on-all-devices %s %t --no-rewrite -- -DTOLERANCE=1e-13
#include "compare.h"
#include <array>
#include <cerrno>

static const double weights[] = {0.5, 0.25, 0.125, 0.0625};
static double neverWritten[] = {3, -2, 0.5};
const double halfLog = std::log(2.0) / 2;
const std::array<double, 64> sines = [] {
  std::array<double, 64> all;
  for (int k = 0; k < 64; ++k) all[k] = std::sin(k * halfLog);
  return all;
}();

double horner(double x, double *terms, int count) {
  double sum = *terms++;
  while (--count) sum = sum * x + *terms++;
  return sum;
}

struct Scale {
  explicit Scale(double base) : factor(std::cbrt(base)) {}
  double factor;
};
const Scale &scale() {
  static const Scale only(5);
  return only;
}
double locals(double x) {
  static const double norm = 1 / std::sqrt(2 * M_PI) / scale().factor;
  static double table[] = {1, 2, 4};
  return norm * std::exp(-x * x) * table[x > 0] * scale().factor;
}

double legendre(int n, double x) {
  return n < 2 ? (n ? x : 1) : ((2 * n - 1) * x * legendre(n - 1, x) - (n - 1) * legendre(n - 2, x)) / n;
}

double square(double x) { return x * x; }
double wave(double x) { return std::sin(x); }
double (*const choices[])(double) = {square, wave, ::cos};
double midpoint(double (*f)(double), double end) { return end * (f(end / 4) + f(3 * end / 4)) / 2; }

struct Shape {
  virtual ~Shape() = default;
  virtual double area(double size) const = 0;
  virtual double save(double size) const { return std::fprintf(stderr, "%g", size); }
};
struct Disc : Shape {
  double area(double size) const override;
};
double Disc::area(double size) const { return M_PI * size * size; }
struct Tile : Shape {
  double area(double size) const override { return size * size; }
};
double measure(const Shape &shape, double size) { return shape.area(size); }

long double extended(long double x) { return std::exp(x) / 3 + 0.1L; }

double guarded(double x) {
  if (x < -5) {
    errno = EDOM;
    return 0;
  }
  if (x > 5) throw x;
  return x;
}
constexpr double positive(double x) { return x < 0 ? throw x : x; }

int main() {
  COMPARE("constant tables", 0, 3.9, weights[int(x)] + sines[int(x * 16)] + halfLog);
  COMPARE("a table of C's", -2, 2, horner(x, neverWritten, 3));
  COMPARE("local constants", -2, 2, locals(x));
  COMPARE("recursion", -1, 1, legendre(5, x));
  COMPARE("pointers", 0, 2.9, midpoint(wave, x) + choices[int(x)](x));
  COMPARE("virtual", 0, 2, x > 1 ? measure(Disc(), x) : measure(Tile(), x));
  COMPARE("long double", -2, 2, extended(x));
  COMPARE("throws not taken", 0, 2, guarded(x) + positive(x));
  return failures;
}
