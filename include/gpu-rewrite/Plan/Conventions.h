//===- Conventions.h - Names that the stages share in IR --------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_CONVENTIONS_H
#define GPU_REWRITE_PLAN_CONVENTIONS_H

#include "llvm/ADT/StringRef.h"

namespace gpurw {

/// Function attribute: a rewrite starts here.
inline constexpr llvm::StringLiteral kernelAttribute = "gpurw.kernel";

/// Function attribute: the kernel whose context this clone belongs to.
inline constexpr llvm::StringLiteral contextAttribute = "gpurw.context";

/// On a function or a variable of a device's module: it was written for the
/// host.
inline constexpr llvm::StringLiteral hostAttribute = "gpurw.host";

/// Function attribute: its line stands for several, whose contexts differ.
inline constexpr llvm::StringLiteral sharedLineAttribute = "gpurw.shared_line";

/// Function attribute: this runs only when its kernel's guard holds.
inline constexpr llvm::StringLiteral guardedAttribute = "gpurw.guarded";

/// Module attributes that carry what MLIR's import of LLVM IR drops.
inline constexpr llvm::StringLiteral dataLayoutAttribute = "gpurw.data_layout";
inline constexpr llvm::StringLiteral inlineAsmAttribute = "gpurw.inline_asm";

/// Function attribute: the numbers of the `__grid_constant__` parameters.
inline constexpr llvm::StringLiteral gridConstantAttribute =
    "gpurw.grid_constant";

/// A warp shuffle is a call of `gpurw.shuffle.<mode>.<f32|f64>` with CUDA's
/// arguments: mask, value, lane and width. The modes are PTX's.
inline constexpr llvm::StringLiteral shufflePrefix = "gpurw.shuffle.";

/// A call of this stands in a function that cannot run on a device.
inline constexpr llvm::StringLiteral longDoubleBitsMarker =
    "gpurw.long_double_bits";

/// The section that marks a `__managed__` variable in IR. nvcc_compat.h names
/// it too.
inline constexpr llvm::StringLiteral managedSection = "gpurw.managed";

/// In relocatable code, this and a hash end the symbol of a kernel that is one
/// file's own. Clang chose the spelling.
inline constexpr llvm::StringLiteral privateMark = "__intern__";

/// The key of a piece of assembly in `inlineAsmAttribute`. Its value holds
/// whether it is volatile, whether it is convergent, and its memory effects.
inline std::string getInlineAsmKey(llvm::StringRef text,
                                   llvm::StringRef constraints) {
  return constraints.str() + ":" + text.str();
}

/// The array library calls this with the fields of an `ArrayKernel`. The
/// compiler replaces the call by the address of a `gpurw::kernel_image`.
inline constexpr llvm::StringLiteral kernelImageFunction = "gpurw_kernel_image";

/// It calls this where it makes a node of an expression, with the function that
/// computes the node.
inline constexpr llvm::StringLiteral expressionFunction = "gpurw_expression";

/// It calls this before a launch, with the work-item function and the closure.
inline constexpr llvm::StringLiteral closureFunction = "gpurw_closure";

/// The array library calls this for the devices of a rewritten program.
inline constexpr llvm::StringLiteral platformFunction = "gpurw_runtime";

/// It launches through this in the builds of `check` and `tune`.
inline constexpr llvm::StringLiteral observedLaunchFunction =
    "gpurw_launch_observed";

/// An array kernel calls these to wait for its group, and for the address of
/// the group's shared memory.
inline constexpr llvm::StringLiteral barrierFunction = "gpurw_barrier";
inline constexpr llvm::StringLiteral groupMemoryFunction = "gpurw_group_memory";

/// On the CPU, a call of this and a C name must reach libm, not an inline
/// version.
inline constexpr llvm::StringLiteral libmPrefix = "gpurw.libm.";

/// The runtime function that an array kernel calls, with a message, in place of
/// throwing or aborting.
inline constexpr llvm::StringLiteral kernelFaultFunction = "gpurw_kernel_fault";

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_CONVENTIONS_H
