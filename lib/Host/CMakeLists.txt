gpurw_add_library(gpurwHost
  SOURCES
    Closures.cpp
  Dispatch.cpp
    ExitTests.cpp
    Facts.cpp
    Loops.cpp
    Managed.cpp
    Memory.cpp
    OpenMP.cpp
    Probes.cpp
    Stubs.cpp
    Symbols.cpp
  HEADERS IR
  LINKS gpurwTarget)
