# cmake -B build && cmake --build build && ctest --test-dir build
# Without a GPU, add -DEMULATE=ON to the first command.
cmake_minimum_required(VERSION 3.21)
project(Waves LANGUAGES CXX CUDA)
option(EMULATE "Build for gpu-rewrite's emulator" OFF)

add_executable(waves main.cu waves.cu)

find_package(GpuRewrite REQUIRED)
if(EMULATE)
  set(emulator EMULATOR)
endif()
gpu_rewrite_target(waves FLOAT compute INT compute MATH fast ${emulator})

enable_testing()
add_test(NAME waves COMMAND waves)
gpu_rewrite_add_audit(no-accidental-fp64 TARGETS waves)
