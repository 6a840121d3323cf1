//===- Passes.td - The passes of gpu-rewrite ---------------*- tablegen -*-===//

#ifndef GPU_REWRITE_PASSES_TD
#define GPU_REWRITE_PASSES_TD

include "mlir/Pass/PassBase.td"

def RaisePass : Pass<"gpurw-raise", "::mlir::ModuleOp"> {
  let summary = "Raise imported LLVM operations to arith, math and gpu";
  let description = [{
    In kernels and all that they call, scalar arithmetic becomes `arith`; calls
    of libm, libdevice and LLVM's math intrinsics become `math`; thread indices
    and `__syncthreads` become `gpu`. A known function that `math` lacks becomes
    a call of its libdevice name. Results do not change, except that math
    functions no longer set `errno`.

    Vector arithmetic, pointers, memory and control flow are left alone, as is
    a function of the user's that only shares its name with one of libm.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::gpu::GPUDialect",
                           "::mlir::math::MathDialect"];
}

def CloneContextsPass : Pass<"gpurw-clone-contexts", "::mlir::ModuleOp"> {
  let summary = "Give each kernel its own copy of its call graph";
  let description = [{
    Follows direct calls from each function marked `gpurw.kernel`, clones every
    callee once for that kernel, and marks the clones `gpurw.context`. Recursion
    stays within the context. Later passes change only kernels and clones, so
    other callers keep the originals. Results do not change.

    Functions that are variadic, or called through a pointer, are left alone.
  }];
}

def MakePlanPass : Pass<"gpurw-plan", "::mlir::ModuleOp"> {
  let summary = "Decide what to narrow";
  let description = [{
    Numbers the places of all contexts, runs the analyses, and leaves the plan
    for the passes that follow. Only locations change. A pass that finds no plan
    makes one with the default options.
  }];
  let options = [
    Option<"force", "force", "bool", "false",
           "Narrow floats despite the cost model and the numerical rules">,
    Option<"math", "math", "std::string", "\"fast\"",
           "accurate, fast or fastest">,
    Option<"device", "device", "std::string", "",
           "Whose costs decide: cpu, an architecture or a card">,
    Option<"guards", "guards", "bool", "false",
           "Plan guards, as if the host tested them at every launch">,
    Option<"remarks", "remarks", "bool", "false",
           "Emit each decision about an operation as a remark">
  ];
}

def NarrowFloatsPass : Pass<"gpurw-narrow-floats", "::mlir::ModuleOp"> {
  let summary = "Turn the doubles that the plan names into floats";
  let description = [{
    Retypes arithmetic, math functions, block arguments, shuffles, struct
    values, the parameters and results of clones, and loads and stores of local
    memory. A local double keeps its 8-byte slot and uses half of it.
    Conversions appear only where a float meets a double; constants are rounded
    once. Narrowed results have about 7 digits and float's range.

    Kernel signatures and all memory that others can see are left alone.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CompensateSumsPass : Pass<"gpurw-compensate-sums", "::mlir::ModuleOp"> {
  let summary = "Give the float sums that the plan names a second float";
  let description = [{
    Each addition becomes Kahan's four, and the part that it loses travels
    beside the sum through branches and selects. The error of the sum no longer
    grows with the number of terms. An infinite sum becomes NaN.

    Other uses of the sum read its first float, and are left alone.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def CloneGuardedPass : Pass<"gpurw-clone-guarded", "::mlir::ModuleOp"> {
  let summary = "Copy each kernel that has a guard";
  let description = [{
    For each guard of the plan, copies the kernel and its context under names
    that end in `__i32`, and marks the copies `gpurw.guarded`. Only there may
    `gpurw-narrow-integers` rely on the guard. Nothing calls a copy until the
    guard is emitted, after the export.

    Results do not change. Kernels without a guard are left alone.
  }];
}

def NarrowIntegersPass : Pass<"gpurw-narrow-integers", "::mlir::ModuleOp"> {
  let summary = "Turn the 64-bit integers that the plan names into 32-bit ones";
  let description = [{
    Retypes arithmetic, comparisons and block arguments whose values are proven
    to fit a signed or an unsigned 32-bit type, and in a guarded copy those that
    the guard covers. Results do not change.

    Signatures and memory are left alone.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def LowerMathPass : Pass<"gpurw-lower-math", "::mlir::ModuleOp"> {
  let summary = "Turn math functions into calls of the target's library";
  let description = [{
    For NVPTX each math function becomes a call of libdevice, and of the fast
    intrinsic where the plan says so (`exp` to `__nv_fast_expf`, which is
    `__expf`). For the CPU it becomes an LLVM intrinsic if it is an instruction
    there, and otherwise a call of its C name, marked where only libm will do.
    Small integer powers become products, and a division by
    a square root a product with `rsqrtf`.
    Intrinsics have the error that NVIDIA documents for them.

    Double functions and divisions never become intrinsics.
  }];
  let options = [
    Option<"forCpu", "cpu", "bool", "false", "Lower for the CPU back end">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect"];
}

def LowerToLLVMPass : Pass<"gpurw-lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower arith, gpu and shuffles to the llvm and nvvm dialects";
  let description = [{
    Undoes `gpurw-raise`, after `gpurw-lower-math`. A shuffle of a double
    becomes two shuffles of its halves. Results do not change.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::NVVM::NVVMDialect"];
}

#endif // GPU_REWRITE_PASSES_TD
