//===- Tolerances.h - What float can be tested against ----------*- C++ -*-===//

#ifndef GPU_REWRITE_NUMERICS_TOLERANCES_H
#define GPU_REWRITE_NUMERICS_TOLERANCES_H

namespace gpurw {

/// A threshold this large is within float's reach for values of order one.
inline constexpr double coarseThreshold = 1e-2;
/// A threshold this small asks for digits that float does not have.
inline constexpr double fineThreshold = 1e-5;

} // namespace gpurw

#endif // GPU_REWRITE_NUMERICS_TOLERANCES_H
