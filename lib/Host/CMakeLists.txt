gpurw_add_library(gpurwHost
  SOURCES
    Dispatch.cpp
    ExitTests.cpp
    Facts.cpp
    Loops.cpp
    Memory.cpp
    Stubs.cpp
  HEADERS IR
  LINKS gpurwTarget)
