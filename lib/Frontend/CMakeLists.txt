gpurw_add_library(gpurwFrontend
  SOURCES
    CompileCommands.cpp
    DeviceSupport.cpp
    ExpressionLines.cpp
  Extract.cpp
    Flags.cpp
    GccArguments.cpp
    HostBuiltins.cpp
    Import.cpp
    Invocation.cpp
    Kernels.cpp
    NvccArguments.cpp
    NvccDialect.cpp
    NvccFlags.cpp
    Parse.cpp
  PlainFunctions.cpp
    Simplify.cpp
    SiteMarks.cpp
    SplitMath.cpp
    StandIns.cpp
    Toolchain.cpp
  HEADERS IR
  LINKS gpurwSource MLIR)
set_source_files_properties(Toolchain.cpp PROPERTIES
  COMPILE_DEFINITIONS "GPURW_CLANG=\"${LLVM_TOOLS_BINARY_DIR}/clang\"")
