# The runtime needs nothing of LLVM or CUDA, and this folder builds on its own.
cmake_minimum_required(VERSION 3.25)
project(GpuRewriteRuntime LANGUAGES CXX)
find_package(Threads REQUIRED)

add_library(gpurwRuntime STATIC
  core/select_device.cpp
  cpu/cpu_device.cpp
  cpu/thread_pool.cpp
  cuda/cuda_device.cpp
  cuda/driver.cpp)
target_include_directories(gpurwRuntime PUBLIC include)
target_compile_features(gpurwRuntime PRIVATE cxx_std_20 INTERFACE cxx_std_17)
target_compile_options(gpurwRuntime PRIVATE -O2 -Wall -Wextra)
target_link_libraries(gpurwRuntime PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(gpurwRuntime PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(GPURW_RESOURCE_DIR)
  set_target_properties(gpurwRuntime PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY "${GPURW_RESOURCE_DIR}")
endif()
