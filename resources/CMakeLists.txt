# Fills the resource folder: headers for users' code, and bitcode for kernels.

function(gpurw_link_header source destination)
  set(path "${GPURW_RESOURCE_DIR}/include/${destination}")
  get_filename_component(folder "${path}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "${source}" "${path}" SYMBOLIC)
endfunction()

foreach(header gcc/omp.h gcc/quadmath.h gpu-rewrite/host_device.h gpu-rewrite/nvcc_compat.h
    prelude/cuda.h prelude/curand_mtgp32_kernel.h)
  gpurw_link_header("${CMAKE_CURRENT_SOURCE_DIR}/include/${header}" ${header})
endforeach()
foreach(name copy copy_2d file fit staging staging_integers stop symbol update vector)
  gpurw_link_header("${CMAKE_CURRENT_SOURCE_DIR}/include/gpu-rewrite/storage/${name}.h"
    gpu-rewrite/storage/${name}.h)
endforeach()
foreach(header array array.h device.h dlpack.h)
  gpurw_link_header("${PROJECT_SOURCE_DIR}/runtime/include/gpu-rewrite/${header}"
    gpu-rewrite/${header})
endforeach()

function(gpurw_add_bitcode name)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp")
  add_custom_command(OUTPUT ${name}.bc
    COMMAND "${LLVM_TOOLS_BINARY_DIR}/clang" -std=c++20 -O2 -fno-exceptions
      -Wall -Wextra -Werror ${ARGN} -emit-llvm -c "${source}" -o ${name}.bc
    DEPENDS "${source}" Polynomials.h VERBATIM)
endfunction()

function(gpurw_link_bitcode name)
  add_custom_command(OUTPUT "${GPURW_RESOURCE_DIR}/${name}.bc"
    COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-link" ${ARGN} -o "${GPURW_RESOURCE_DIR}/${name}.bc"
    DEPENDS ${ARGN} VERBATIM)
endfunction()

# These stay unoptimised for the analyses to read.
foreach(name CLibrary Complex)
  gpurw_add_bitcode(${name} -ffp-contract=fast -fno-builtin-calloc -Xclang -disable-llvm-passes)
endforeach()
gpurw_link_bitcode(KernelLibrary CLibrary.bc Complex.bc)

# The math functions spell out each FMA, and their calls of libm must stay calls.
foreach(name DoubleMath FloatMath)
  gpurw_add_bitcode(${name} -ffp-contract=off -fno-builtin -fno-math-errno -fno-slp-vectorize)
endforeach()
gpurw_link_bitcode(VectorMath DoubleMath.bc FloatMath.bc)

gpurw_add_bitcode(OpenMP -fPIC)
gpurw_link_bitcode(OpenMPAdapter OpenMP.bc)

gpurw_add_bitcode(Shadow -fPIC -ffp-contract=off -fno-math-errno -fno-vectorize -fno-slp-vectorize)
add_custom_command(OUTPUT Shadow.bc APPEND
  DEPENDS "${PROJECT_SOURCE_DIR}/include/gpu-rewrite/Plan/Faults.h")
gpurw_link_bitcode(ShadowLibrary Shadow.bc)

add_custom_target(gpurwResources ALL DEPENDS "${GPURW_RESOURCE_DIR}/KernelLibrary.bc"
  "${GPURW_RESOURCE_DIR}/OpenMPAdapter.bc" "${GPURW_RESOURCE_DIR}/ShadowLibrary.bc"
  "${GPURW_RESOURCE_DIR}/VectorMath.bc")
