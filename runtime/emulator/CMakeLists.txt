add_library(gpurwEmulator SHARED
  api/driver_contexts.cpp
  api/driver_memory.cpp
  api/driver_modules.cpp
  api/entry.cpp
  api/fallbacks.cpp
  api/runtime_copies.cpp
  api/runtime_device.cpp
  api/runtime_kernels.cpp
  api/runtime_memory.cpp
  api/runtime_registration.cpp
  api/runtime_streams.cpp
  decode/binding.cpp
  decode/decoder.cpp
  decode/layout.cpp
  decode/linker.cpp
  decode/symbols.cpp
  device/allocations.cpp
  device/card.cpp
  device/device.cpp
  device/messages.cpp
  device/streams.cpp
  isa/approximate.cpp
  isa/async_copy.cpp
  isa/atomic.cpp
  isa/bits.cpp
  isa/collective.cpp
  isa/compare.cpp
  isa/control.cpp
  isa/convert.cpp
  isa/half.cpp
  isa/instruction_set.cpp
  isa/integer.cpp
  isa/load_store.cpp
  isa/move.cpp
  isa/printf.cpp
  isa/real.cpp
  isa/special_registers.cpp
  isa/system_calls.cpp
  isa/video.cpp
  machine/access.cpp
  machine/barriers.cpp
  machine/block.cpp
  machine/call_stack.cpp
  machine/heap.cpp
  machine/launch.cpp
  machine/memory.cpp
  machine/module.cpp
  machine/rendezvous.cpp
  machine/report.cpp
  machine/warp.cpp
  ptx/image.cpp
  ptx/lexer.cpp
  ptx/operands.cpp
  ptx/parser.cpp
  ptx/syntax.cpp
  ptx/variables.cpp)
target_compile_features(gpurwEmulator PRIVATE cxx_std_20)
target_include_directories(gpurwEmulator SYSTEM PRIVATE
  "${GPURW_CUDA_HEADERS}" "${GPURW_CUDA_LISTS}")
# A PTX instruction rounds once, and a register is read as several types.
target_compile_options(gpurwEmulator PRIVATE -ffp-contract=off -fno-math-errno
  -fno-trapping-math -fno-strict-aliasing -fno-semantic-interposition)
# Under -O3, GCC 12 warns of overflows that are not there in `"text" + std::string`.
target_compile_options(gpurwEmulator PRIVATE $<$<NOT:$<CXX_COMPILER_ID:GNU>>:-O3>)
target_precompile_headers(gpurwEmulator PRIVATE
  <algorithm> <chrono> <cmath> <deque> <functional> <list> <map> <memory_resource> <mutex>
  <set> <span> <string> <thread> <unordered_map> <variant> <vector>)
target_link_libraries(gpurwEmulator PRIVATE gpurwRuntime)

# Programs ask for the runtime's functions by a version, and for the driver's by none.
set(runtime_name "libcudart.so.${GPURW_CUDA_MAJOR}")
set(exports "${CMAKE_CURRENT_BINARY_DIR}/exports.map")
file(CONFIGURE OUTPUT "${exports}" CONTENT
  "${runtime_name} { global: cuda*; __cuda*; local: _Z*; gpurw_*; };\n")
# With the driver's name inside it, a program that links it also runs on NVIDIA's driver.
target_link_options(gpurwEmulator PRIVATE LINKER:-soname,libcuda.so.1
  "LINKER:--version-script=${exports}" LINKER:-Bsymbolic LINKER:-z,defs LINKER:-z,nodelete)
set_target_properties(gpurwEmulator PROPERTIES NO_SONAME ON
  LIBRARY_OUTPUT_DIRECTORY "${GPURW_RESOURCE_DIR}" LINK_DEPENDS "${exports}")

# With this folder on LD_LIBRARY_PATH, the emulator stands in for both of NVIDIA's libraries.
file(MAKE_DIRECTORY "${GPURW_RESOURCE_DIR}/emulator")
foreach(name libcuda.so libcuda.so.1 ${runtime_name})
  file(CREATE_LINK ../libgpurwEmulator.so "${GPURW_RESOURCE_DIR}/emulator/${name}" SYMBOLIC)
endforeach()
