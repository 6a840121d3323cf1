//===- real.h - What floating-point instructions share ----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_ISA_REAL_H
#define GPU_REWRITE_RUNTIME_EMULATOR_ISA_REAL_H

#include "instruction_set.h"

#include <cfenv>
#include <cmath>
#include <limits>

namespace gpurw::emulator {

/// `.rn`, `.rz`, `.rm` or `.rp`, as `<cfenv>` names it. `.rn` if there is none.
inline int take_rounding(decoder &d) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                             FE_UPWARD};
  return modes[d.take_any({"rn", "rz", "rm", "rp"}).value_or(0)];
}

/// What `.ftz` does to an instruction's inputs and result. It leaves doubles
/// alone.
class subnormals {
public:
  explicit subnormals(bool flushes)
      : least_(flushes ? std::numeric_limits<float>::min() : 0) {}
  explicit subnormals(decoder &d) : subnormals(d.take("ftz")) {}

  float in(float x) const {
    return std::fabs(x) < least_ ? std::copysign(0.0F, x) : x;
  }
  static double in(double x) { return x; }

  /// A GPU has one NaN among its float results, which is not the host's.
  float out(float x) const {
    return std::isnan(x) ? std::bit_cast<float>(0x7fffffff) : in(x);
  }
  static double out(double x) { return x; }

private:
  float least_;
};

/// `.sat`, which makes 0 of a NaN.
template <class T> T saturate(T x) { return x > 0 ? std::min(x, T{1}) : 0; }

/// The modifiers of `min` and `max`, and their meaning.
class extremum {
public:
  explicit extremum(decoder &d)
      : is_max_(d.opcode() == "max"), keeps_nan_(d.take("NaN")),
        drops_signs_(d.take("abs")), combines_signs_(d.take("xorsign")) {}

  template <class T> T operator()(T a, T b) const {
    const T sign =
        combines_signs_ && std::signbit(a) != std::signbit(b) ? -1 : 1;
    a = drops_signs_ ? std::fabs(a) : a;
    b = drops_signs_ ? std::fabs(b) : b;
    // -0 is less than +0.
    const bool is_a_less = a == b ? std::signbit(a) : a < b;
    const bool takes_a = std::isunordered(a, b) ? std::isnan(a) == keeps_nan_
                                                : is_a_less != is_max_;
    return sign * (takes_a ? a : b);
  }

private:
  bool is_max_;
  bool keeps_nan_;
  bool drops_signs_;
  bool combines_signs_;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_ISA_REAL_H
