# Lists CUDA's functions and errors, from the toolkit's own headers.

set(GPURW_CUDA_MAJOR 13)

function(gpurw_is_usable_cuda result folder)
  set(version "")
  if(EXISTS "${folder}/cuda.h" AND EXISTS "${folder}/crt/host_defines.h")
    file(STRINGS "${folder}/cuda_runtime_api.h" version
      REGEX "^#define CUDART_VERSION +${GPURW_CUDA_MAJOR}[0-9][0-9][0-9]$")
  endif()
  if(NOT version)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The same places, in the same order, in which the compiler looks for a toolkit.
find_program(nvcc nvcc NO_CACHE)
if(nvcc)
  file(REAL_PATH "${nvcc}" nvcc)
  cmake_path(GET nvcc PARENT_PATH nvcc_folder)
  cmake_path(GET nvcc_folder PARENT_PATH nvcc_root)
endif()
find_path(GPURW_CUDA_HEADERS cuda_runtime_api.h
  HINTS ENV CUDA_PATH ${nvcc_root} /usr/local/cuda /opt/cuda "${GPURW_RESOURCE_DIR}/cuda"
  PATH_SUFFIXES include VALIDATOR gpurw_is_usable_cuda)
if(NOT GPURW_CUDA_HEADERS)
  message(WARNING "The emulator is left out: no headers of CUDA ${GPURW_CUDA_MAJOR} were found.")
  return()
endif()

set(GPURW_CUDA_LISTS "${CMAKE_CURRENT_BINARY_DIR}/cuda-lists")

# Sets `result` to what `replacement` makes of each match of `pattern` in `header`.
function(gpurw_collect result header pattern replacement)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${GPURW_CUDA_HEADERS}/${header}")
  file(READ "${GPURW_CUDA_HEADERS}/${header}" text)
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  list(TRANSFORM matches REPLACE "${pattern}" "${replacement}")
  set(${result} ${matches} PARENT_SCOPE)
endfunction()

# Writes one line for each item, which `format` has as \\0.
function(gpurw_write_list path format)
  set(lines ${ARGN})
  list(REMOVE_DUPLICATES lines)
  list(TRANSFORM lines REPLACE ".+" "${format}\n")
  string(JOIN "" text ${lines})
  file(CONFIGURE OUTPUT "${path}" CONTENT "${text}" @ONLY)
endfunction()

set(word "[A-Za-z0-9_]+")
gpurw_collect(runtime cuda_runtime_api.h "CUDARTAPI (cuda${word})" "\\1")
list(APPEND runtime cudaProfilerStart cudaProfilerStop __cudaGetKernel __cudaInitModule
  __cudaLaunchKernel __cudaPopCallConfiguration __cudaPushCallConfiguration
  __cudaRegisterFatBinary __cudaRegisterFatBinaryEnd __cudaRegisterFunction
  __cudaRegisterManagedVar __cudaRegisterVar __cudaUnregisterFatBinary)
gpurw_collect(driver cuda.h "CUDAAPI (cu${word})" "\\1")
gpurw_collect(versioned cuda.h "#define cu${word} +[(A-Z_]*(cu${word}_v[0-9])" "\\1")
list(APPEND driver ${versioned})
list(FILTER runtime EXCLUDE REGEX "_pt(sz|ds)$")
list(FILTER driver EXCLUDE REGEX "_pt(sz|ds)$")

# The names that functions have under --default-stream=per-thread.
gpurw_collect(blocking cuda_runtime_api.h "API_PTDS\\((cuda${word})" "\\1, _ptds")
gpurw_collect(streamed cuda_runtime_api.h "API_PTSZ\\((cuda${word})" "\\1, _ptsz")
set(runtime_variants ${blocking} ${streamed} "__cudaLaunchKernel, _ptsz")
gpurw_collect(blocking cuda.h "API_PTDS\\((cu${word})" "\\1, _ptds")
gpurw_collect(streamed cuda.h "API_PTSZ\\((cu${word})" "\\1, _ptsz")

gpurw_write_list("${GPURW_CUDA_LISTS}/runtime_functions.inc" "GPURW_FUNCTION(\\0)" ${runtime})
gpurw_write_list("${GPURW_CUDA_LISTS}/driver_functions.inc" "GPURW_FUNCTION(\\0)" ${driver})
gpurw_write_list("${GPURW_CUDA_LISTS}/runtime_variants.inc" "GPURW_VARIANT(\\0)" ${runtime_variants})
gpurw_write_list("${GPURW_CUDA_LISTS}/driver_variants.inc" "GPURW_VARIANT(\\0)" ${blocking} ${streamed})

gpurw_collect(errors driver_types.h "\n +(cudaSuccess|cudaError${word}) *=" "\\1")
gpurw_write_list("${GPURW_CUDA_LISTS}/runtime_errors.inc" "GPURW_ERROR(\\0)" ${errors})
gpurw_collect(errors cuda.h "\n +(CUDA_SUCCESS|CUDA_ERROR_${word}) *=" "\\1")
gpurw_write_list("${GPURW_CUDA_LISTS}/driver_errors.inc" "GPURW_ERROR(\\0)" ${errors})

# The linker's options that lead a program's calls to cuda/runtime_switch.cpp.
list(TRANSFORM runtime_variants REPLACE ", " "")
gpurw_write_list("${GPURW_RESOURCE_DIR}/cuda-${GPURW_CUDA_MAJOR}.wraps" "--wrap=\\0"
  ${runtime} ${runtime_variants})
