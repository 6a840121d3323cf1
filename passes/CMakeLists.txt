gpurw_tablegen(gpurwPassDeclarations mlir-tblgen
  "${CMAKE_CURRENT_SOURCE_DIR}/Passes.td" gpu-rewrite/Passes/Passes.h.inc
  -gen-pass-decls -name Rewrite)

gpurw_add_library(gpurwPasses
  SOURCES
    CloneContexts.cpp
    CloneGuarded.cpp
    Cloning.cpp
    CompensateSums.cpp
    Declarations.cpp
    LowerMath.cpp
    LowerToLLVM.cpp
    MakePlan.cpp
    NarrowFloats.cpp
    NarrowIntegers.cpp
    Pipelines.cpp
    Plugins.cpp
    Raise.cpp
    Retyper.cpp
    Shadows.cpp
  HEADERS MLIR
  LINKS gpurwAnalysis)
add_dependencies(gpurwPasses gpurwPassDeclarations)
