gpurw_add_library(gpurwPlan SOURCES Error.cpp Plan.cpp Report.cpp)
