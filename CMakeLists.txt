cmake_minimum_required(VERSION 3.25)
project(GpuRewrite VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "compiler that narrows the 64-bit arithmetic of GPU kernels")

option(GPURW_BUILD_TESTS "Build the tests, which need GoogleTest and MPFR" OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# What the compiler needs when it runs. It finds this folder from its own path.
set(GPURW_RESOURCE_DIR "${PROJECT_BINARY_DIR}/lib/gpu-rewrite")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Clang REQUIRED CONFIG HINTS "${LLVM_LIBRARY_DIR}/cmake/clang")
find_package(MLIR REQUIRED CONFIG HINTS "${LLVM_LIBRARY_DIR}/cmake/mlir")
include(GpuRewriteTargets)

add_subdirectory(runtime)
add_subdirectory(resources)
add_subdirectory(lib)
add_subdirectory(passes)
add_subdirectory(tools)

include(GpuRewriteInstall)

if(GPURW_BUILD_TESTS)
  add_subdirectory(test)
endif()
