gpurw_add_library(gpurwTuning
  SOURCES
    Bench.cpp
    Blame.cpp
    CompareBuffers.cpp
    CompareText.cpp
    Disk.cpp
    Judge.cpp
    Process.cpp
    ProjectBuilder.cpp
    Records.cpp
    Repair.cpp
    Run.cpp
    Search.cpp
    Series.cpp
    WorkFolder.cpp
  LINKS gpurwPlan)
target_include_directories(gpurwTuning PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
