# The runtime needs nothing of LLVM or CUDA, and this folder builds on its own.
# Only the emulator needs the toolkit's headers.
cmake_minimum_required(VERSION 3.25)
project(GpuRewriteRuntime LANGUAGES CXX)
find_package(Threads REQUIRED)

if(NOT GPURW_RESOURCE_DIR)
  set(GPURW_RESOURCE_DIR "${PROJECT_BINARY_DIR}")
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-O2 -Wall -Wextra)

add_library(gpurwRuntime STATIC
  core/crossover.cpp
  core/observed.cpp
  core/platform.cpp
  core/settings.cpp
  cpu/cpu_backend.cpp
  cpu/executor.cpp
  cpu/thread_pool.cpp
  cuda/context.cpp
  cuda/cuda_backend.cpp
  cuda/driver.cpp)
target_include_directories(gpurwRuntime PUBLIC include)
target_compile_features(gpurwRuntime PRIVATE cxx_std_20 INTERFACE cxx_std_17)
target_link_libraries(gpurwRuntime PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(gpurwRuntime PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${GPURW_RESOURCE_DIR}")

add_library(gpurwProbe SHARED
  probe/clocks.cpp
  probe/cuda.cpp
  probe/files.cpp
  probe/mirror.cpp
  probe/outputs.cpp
  probe/recorder.cpp)
target_compile_features(gpurwProbe PRIVATE cxx_std_20)
target_link_libraries(gpurwProbe PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(gpurwProbe PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${GPURW_RESOURCE_DIR}")

include(cmake/CudaApi.cmake)
if(GPURW_CUDA_HEADERS)
  target_sources(gpurwRuntime PRIVATE cuda/runtime_switch.cpp)
  target_include_directories(gpurwRuntime SYSTEM PRIVATE "${GPURW_CUDA_LISTS}")
  add_subdirectory(emulator)
endif()
