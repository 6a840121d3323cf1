//===- half.h - The 16-bit floating-point formats ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_ISA_HALF_H
#define GPU_REWRITE_RUNTIME_EMULATOR_ISA_HALF_H

#include "real.h"

namespace gpurw::emulator {

class half_format {
public:
  /// For f16 and bf16, single or in pairs.
  explicit half_format(ptx::type kind)
      : digits_(kind >= ptx::type::bf16 ? 7 : 10) {}

  double widen(u16 bits) const;
  /// `mode` is as `<cfenv>` names it.
  u16 narrow(double value, int mode = FE_TONEAREST) const;
  /// `a * b + c`, rounded once.
  u16 fuse(double a, double b, double c) const;
  /// Subnormals become zero.
  u16 flush(u16 bits) const {
    return (bits & infinity()) == 0 ? bits & sign : bits;
  }
  /// Infinities become the largest finite value.
  u16 make_finite(u16 bits) const {
    return (bits & ~sign) == infinity() ? bits - 1 : bits;
  }

  static constexpr u16 sign = 0x8000;
  static constexpr u16 nan = 0x7fff;

private:
  u16 infinity() const { return nan >> digits_ << digits_; }
  /// Of the smallest normal value.
  int least_exponent() const { return 2 - (1 << (14 - digits_)); }

  /// After the point.
  int digits_;
};

inline bool is_pair(ptx::type kind) {
  return kind == ptx::type::f16x2 || kind == ptx::type::bf16x2;
}

/// Applies `function` to the low halves, and for a pair to the high ones too.
template <class Function, class... Words>
u32 on_halves(bool is_pair, Function function, Words... words) {
  const u32 low = static_cast<u16>(function(static_cast<u16>(words)...));
  return is_pair
             ? low |
                   (static_cast<u32>(function(static_cast<u16>(words >> 16)...))
                    << 16)
             : low;
}

/// `.relu`, which keeps a NaN.
inline u16 rectify(u16 bits) {
  return (bits & half_format::sign) != 0 ? 0 : bits;
}

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_ISA_HALF_H
