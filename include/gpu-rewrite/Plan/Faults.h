//===- Faults.h - What a shadow run reports ---------------------*- C++ -*-===//
//
// Device code includes this, so it includes nothing.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_PLAN_FAULTS_H
#define GPU_REWRITE_PLAN_FAULTS_H

namespace gpurw {

/// How an error is born.
enum class Fault : unsigned char {
  Rounding,
  Overflow,
  Underflow,
  Cancellation,
  /// Any other operation that magnifies the error of its operands.
  Steep,
  StalledSum,
  Intrinsic,
  /// These two are the faults of what uses a value.
  Branch,
  Integer,
};

/// Sites count from one.
constexpr unsigned packCulprit(unsigned site, Fault fault) {
  return site << 4 | static_cast<unsigned>(fault);
}
constexpr unsigned getCulpritSite(unsigned culprit) { return culprit >> 4; }
constexpr Fault getCulpritFault(unsigned culprit) {
  return static_cast<Fault>(culprit & 15);
}

// The traits of an operation.
inline constexpr unsigned isShadowChanged = 1;
inline constexpr unsigned isShadowSum = 2;
inline constexpr unsigned isShadowShortcut = 4;
/// It adds to a running sum.
inline constexpr unsigned isShadowTotal = 8;

/// The key has the site that uses a value in its upper half, and the culprit in
/// the lower. The measure is the largest error that the one has met from the
/// other. Without a culprit it is the largest value. Without a user it is the
/// largest relative error as it was born.
struct ShadowSlot {
  unsigned long key;
  /// The bits of a double.
  unsigned long measure;
  double real;
  double shadow;
};

inline constexpr unsigned shadowSlotCount = 8192;

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_FAULTS_H
