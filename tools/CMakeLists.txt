add_executable(gpu-rewrite
  gpu-rewrite/Descendants.cpp
  gpu-rewrite/Supervisor.cpp
  gpu-rewrite/gpu-rewrite.cpp)
target_link_libraries(gpu-rewrite PRIVATE gpurwDriver)
add_dependencies(gpu-rewrite gpurwResources)

if(GPURW_BUILD_TESTS)
  add_executable(gpu-rewrite-opt gpu-rewrite-opt/gpu-rewrite-opt.cpp)
  target_link_libraries(gpu-rewrite-opt PRIVATE gpurwPasses)
endif()
