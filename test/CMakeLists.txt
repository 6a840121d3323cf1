find_package(GTest REQUIRED)

add_executable(gpurwUnitTests
  unit/CompareTest.cpp
  unit/CompileCommandsTest.cpp
  unit/EditsTest.cpp
  unit/NumericsTest.cpp
  unit/PlanTest.cpp
  unit/RuntimeTest.cpp)
target_include_directories(gpurwUnitTests PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
target_compile_options(gpurwUnitTests PRIVATE -Wno-sign-compare)
target_link_libraries(gpurwUnitTests PRIVATE gpurwFrontend gpurwRuntime gpurwTuning GTest::gtest_main)
set_source_files_properties(unit/RuntimeTest.cpp PROPERTIES COMPILE_OPTIONS -fexceptions)
set_target_properties(gpurwUnitTests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/unit")

find_library(MPFR_LIBRARY mpfr REQUIRED)
add_executable(gpurwMathSweep
  support/math/Cases.cpp
  support/math/Reference.cpp
  support/math/Tables.cpp
  support/math/main.cpp)
target_link_libraries(gpurwMathSweep PRIVATE gpurwNumerics "${MPFR_LIBRARY}")
set_target_properties(gpurwMathSweep PROPERTIES
  OUTPUT_NAME math-sweep RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(gpurwRecordingDriver SHARED support/recording_driver.cpp)
target_link_libraries(gpurwRecordingDriver PRIVATE gpurwWarnings)
set_target_properties(gpurwRecordingDriver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/driver")

add_library(gpurwTestPlugin MODULE support/plugin.cpp)
target_link_libraries(gpurwTestPlugin PRIVATE gpurwLLVM MLIR)
set_target_properties(gpurwTestPlugin PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_subdirectory(fuzz)
endif()

# Other builds compile these for real. Here they get our warnings, and an entry
# in compile_commands.json for the linter.
add_library(gpurwOtherSources OBJECT
  ../bench/arrays.cpp
  ../bench/boost_math.cpp
  ../bench/suite/cpu.cpp
  ../bench/suite/storage.cpp
  ../examples/arrays.cpp
  ../examples/first_nan/main.cpp
  ../examples/library/air.cpp
  ../examples/library/main.cpp
  ../examples/lorenz.cpp
  ../examples/sir.cpp
  ../resources/CLibrary.cpp
  ../resources/Complex.cpp
  ../resources/DoubleMath.cpp
  ../resources/FloatMath.cpp
  ../resources/OpenMP.cpp
  ../resources/Shadow.cpp
  conformance/arrays/broadcast.cpp
  conformance/arrays/huge.cpp
  conformance/arrays/kernels.cpp
  conformance/arrays/random.cpp
  conformance/arrays/reductions.cpp
  conformance/arrays/streams.cpp
  conformance/arrays/views.cpp
  conformance/instructions.cpp)
target_include_directories(gpurwOtherSources PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
target_compile_options(gpurwOtherSources PRIVATE -Wno-unknown-pragmas -O0)
target_link_libraries(gpurwOtherSources PRIVATE gpurwRuntime gpurwWarnings)

file(CONFIGURE OUTPUT "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gpu-rewrite-lit" @ONLY CONTENT [[
#!/bin/sh
exec "@LLVM_TOOLS_BINARY_DIR@/lit" -Dbuild="@PROJECT_BINARY_DIR@" \
  -Dllvm="@LLVM_TOOLS_BINARY_DIR@" "$@" "@PROJECT_SOURCE_DIR@/test" "@PROJECT_SOURCE_DIR@/test/unit"
]])
file(CHMOD "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gpu-rewrite-lit"
  PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
