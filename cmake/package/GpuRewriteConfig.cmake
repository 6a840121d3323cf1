# find_package(GpuRewrite) gives the imported targets GpuRewrite::gpu-rewrite and
# GpuRewrite::runtime, and the functions gpu_rewrite_target and gpu_rewrite_add_audit.

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(GpuRewrite_FOUND FALSE)
  set(GpuRewrite_NOT_FOUND_MESSAGE "gpu-rewrite needs CMake 3.21 or later")
  return()
endif()

if(NOT TARGET GpuRewrite::gpu-rewrite)
  # Through a link such as /lib to /usr/lib, the prefix would come out wrong.
  get_filename_component(_gpu_rewrite_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_gpu_rewrite_prefix "${_gpu_rewrite_prefix}/../../.." ABSOLUTE)

  add_executable(GpuRewrite::gpu-rewrite IMPORTED)
  set_target_properties(GpuRewrite::gpu-rewrite PROPERTIES
    IMPORTED_LOCATION "${_gpu_rewrite_prefix}/bin/gpu-rewrite"
    GPU_REWRITE_RESOURCES "${_gpu_rewrite_prefix}/lib/gpu-rewrite"
    VERSION "${GpuRewrite_VERSION}")

  add_library(GpuRewrite::runtime STATIC IMPORTED)
  set_target_properties(GpuRewrite::runtime PROPERTIES
    IMPORTED_LOCATION "${_gpu_rewrite_prefix}/lib/gpu-rewrite/libgpurwRuntime.a"
    IMPORTED_LINK_INTERFACE_LANGUAGES CXX
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${_gpu_rewrite_prefix}/lib/gpu-rewrite/include"
    INTERFACE_LINK_LIBRARIES "pthread;${CMAKE_DL_LIBS}")
  unset(_gpu_rewrite_prefix)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/GpuRewriteFunctions.cmake")
