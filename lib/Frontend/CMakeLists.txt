gpurw_add_library(gpurwFrontend
  SOURCES
    Captures.cpp
    CompileCommands.cpp
    ExpressionLines.cpp
    Flags.cpp
    GccArguments.cpp
    HeaderCache.cpp
    HostFunctions.cpp
    Import.cpp
    Invocation.cpp
    Kernels.cpp
    NvccArguments.cpp
    NvccDialect.cpp
    NvccFlags.cpp
    Parse.cpp
    PlainFunctions.cpp
    Port/Abi.cpp
    Port/CallChains.cpp
    Port/Constants.cpp
    Port/Contexts.cpp
    Port/Evaluator.cpp
    Port/Extract.cpp
    Port/Faults.cpp
    Port/HostMath.cpp
    Port/Linker.cpp
    Port/Memory.cpp
    Port/Pointers.cpp
    Port/Port.cpp
    Port/Refusals.cpp
    Port/Simd.cpp
    PrecompiledHeaders.cpp
    SimdIdioms.cpp
    Simplify.cpp
    SiteMarks.cpp
    SplitMath.cpp
    StandIns.cpp
    Toolchain.cpp
  HEADERS IR
  LINKS gpurwSource gpurwTarget MLIR)
set_source_files_properties(Toolchain.cpp PROPERTIES
  COMPILE_DEFINITIONS "GPURW_CLANG=\"${LLVM_TOOLS_BINARY_DIR}/clang\"")
