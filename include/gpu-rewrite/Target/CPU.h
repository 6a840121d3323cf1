//===- CPU.h - Code for CPU threads -----------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_TARGET_CPU_H
#define GPU_REWRITE_TARGET_CPU_H

#include "gpu-rewrite/Plan/ArrayKernel.h"
#include "llvm/IR/Module.h"

#include <array>

namespace gpurw {

struct CpuIsa {
  llvm::StringLiteral name;
  llvm::StringLiteral features;
  unsigned floatsInRegister;
  /// How far ahead long accesses prefetch, or 0. On Zen 4, which has AVX-512,
  /// prefetching slows a sum down.
  unsigned prefetchBytes;
};

/// In the order of the runtime's `cpu_isa`.
inline constexpr std::array<CpuIsa, 3> cpuIsas{{
    {"baseline", "", 1, 0},
    {"avx2", "+avx2,+fma,+bmi,+bmi2", 8, 1024},
    {"avx512", "+avx2,+fma,+bmi,+bmi2,+avx512f,+avx512vl,+avx512dq,+avx512bw",
     16, 0},
}};

/// The name of the function `(closure, begin, end, row, streams)` for `kernel`
/// and `isa`.
std::string getCpuEntryName(const ArrayKernel &kernel, const CpuIsa &isa);

struct CpuKernelFacts {
  /// Why the kernel is not vectorised. Empty if it is.
  std::string obstacle;
  /// Whether it still does arithmetic or comparisons in double.
  bool computesInDouble = false;
};

/// Replaces each work-item function by an optimised entry for each instruction
/// set. `vectorMath` is the bitcode of the inline math functions, or empty to
/// call libm.
llvm::Expected<std::vector<CpuKernelFacts>>
addCpuEntries(llvm::Module &module, llvm::ArrayRef<ArrayKernel> kernels,
              llvm::StringRef vectorMath, bool vectorizes = true);

} // namespace gpurw

#endif // GPU_REWRITE_TARGET_CPU_H
