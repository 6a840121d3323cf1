gpurw_add_library(gpurwAnalysis
  SOURCES
    FloatPlanner.cpp
    FloatRanges.cpp
    FlowGraph.cpp
    Hazards/BitPattern.cpp
    Hazards/Cancellation.cpp
    Hazards/Convergence.cpp
    Hazards/ExactInteger.cpp
    Hazards/ExitTests.cpp
    Hazards/Hazards.cpp
    Hazards/Magnitude.cpp
    Hazards/RunningTotal.cpp
    IntegerPlanner.cpp
    IntegerRanges.cpp
    MathPlanner.cpp
    MemoryObjects.cpp
    Places.cpp
    Planner.cpp
    Primitives.cpp
    Program.cpp
  HEADERS MLIR
  LINKS gpurwNumerics gpurwPlan MLIR)
