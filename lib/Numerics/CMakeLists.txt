gpurw_add_library(gpurwNumerics
  SOURCES
    Costs.cpp
    Interval.cpp
    MathBounds.cpp
    MathTable.cpp
    MinCut.cpp)
