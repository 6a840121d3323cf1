# Only `tools/dev fuzz` builds these. A fuzzer has its own copy of the sources that
# it tests, with sanitizers, and takes all else from the usual libraries.
add_custom_target(fuzzers)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_library(gpurwFuzzer OBJECT EXCLUDE_FROM_ALL Fuzzer.cpp)
target_compile_options(gpurwFuzzer PUBLIC ${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS)
target_include_directories(gpurwFuzzer PUBLIC
  "${PROJECT_SOURCE_DIR}/lib" "${PROJECT_SOURCE_DIR}/runtime")
target_link_libraries(gpurwFuzzer PUBLIC gpurwWarnings)
target_link_options(gpurwFuzzer PUBLIC ${sanitizers})

# gpurw_add_fuzzer(name main TESTS file... [LINKS target...])
function(gpurw_add_fuzzer name main)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "TESTS;LINKS")
  list(TRANSFORM arg_TESTS PREPEND "${PROJECT_SOURCE_DIR}/")
  add_library(fuzzed-${name} OBJECT EXCLUDE_FROM_ALL ${arg_TESTS})
  target_link_libraries(fuzzed-${name} PUBLIC gpurwFuzzer ${arg_LINKS})
  # The linter is to see each file once.
  set_target_properties(fuzzed-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${main})
  target_link_libraries(fuzz-${name} PRIVATE fuzzed-${name} gpurwFuzzer)
  set_target_properties(fuzz-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(fuzzers fuzz-${name})
endfunction()

gpurw_add_fuzzer(bodies Bodies.cpp
  TESTS lib/Driver/Bodies.cpp lib/Plan/InputLimits.cpp LINKS gpurwTarget gpurwPlan)
gpurw_add_fuzzer(command-line CommandLine.cpp
  TESTS
    lib/Driver/Launch/NvccSteps.cpp
    lib/Frontend/GccArguments.cpp
    lib/Frontend/NvccArguments.cpp
    lib/Frontend/NvccFlags.cpp
  LINKS gpurwDriver)
gpurw_add_fuzzer(config Config.cpp
  TESTS lib/Plan/Config.cpp lib/Plan/Tuned.cpp LINKS gpurwPlan)
gpurw_add_fuzzer(fatbin Fatbin.cpp TESTS runtime/emulator/ptx/image.cpp)
gpurw_add_fuzzer(outputs Outputs.cpp
  TESTS lib/Tuning/CompareBuffers.cpp lib/Tuning/CompareText.cpp lib/Tuning/Series.cpp
  LINKS gpurwTuning)
gpurw_add_fuzzer(ptx Ptx.cpp
  TESTS
    runtime/emulator/ptx/lexer.cpp
    runtime/emulator/ptx/operands.cpp
    runtime/emulator/ptx/parser.cpp
    runtime/emulator/ptx/syntax.cpp
    runtime/emulator/ptx/variables.cpp)
gpurw_add_fuzzer(steering Steering.cpp
  TESTS lib/Source/SteeringComments.cpp LINKS gpurwPlan clang-cpp)
