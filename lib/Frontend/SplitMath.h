//===- SplitMath.h - Math calls with two floating-point results -*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_SPLITMATH_H
#define GPU_REWRITE_FRONTEND_SPLITMATH_H

namespace llvm {
class Module;
} // namespace llvm

namespace gpurw {

/// Turns `sincos`, `sincospi` and `modf`, which hand results back through
/// memory, into calls with one result each, and plain stores. The back end
/// joins a sine and a cosine again.
void splitMathCalls(llvm::Module &module);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_SPLITMATH_H
