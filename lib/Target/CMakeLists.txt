gpurw_add_library(gpurwTarget
  SOURCES
    Callers.cpp
    CPU/Barriers.cpp
    CPU/CpuEntries.cpp
    CPU/Divisions.cpp
    CPU/Lanes.cpp
    CPU/PartialSums.cpp
    CPU/Shapes.cpp
    CPU/Streams.cpp
    CPU/Strides.cpp
    CPU/Vectorizer.cpp
    CPU/Widener.cpp
    Export.cpp
    Guards.cpp
    Images.cpp
    LongFunctions.cpp
    NVPTX/Approximations.cpp
    NVPTX/CudaEntries.cpp
    NVPTX/Lines.cpp
    NVPTX/MathCalls.cpp
    NVPTX/Ptx.cpp
    Optimizer.cpp
    Outputs.cpp
    WideWork.cpp
  HEADERS IR
  LINKS gpurwNumerics gpurwPlan MLIR)
