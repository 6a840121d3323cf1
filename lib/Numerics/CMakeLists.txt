gpurw_add_library(gpurwNumerics
  SOURCES Costs.cpp Interval.cpp MathTable.cpp MinCut.cpp)
