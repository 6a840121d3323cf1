# The installed tree, the CMake package and the Debian package.
#
# The build folder has the same layout, so it serves as a prefix too. The program finds
# lib/gpu-rewrite from its own path, which is why no folder follows GNUInstallDirs.

include(CMakePackageConfigHelpers)

set(package_folder "${PROJECT_BINARY_DIR}/lib/cmake/GpuRewrite")
write_basic_package_version_file("${package_folder}/GpuRewriteConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion)
foreach(name GpuRewriteAudit.cmake GpuRewriteConfig.cmake GpuRewriteFunctions.cmake)
  configure_file("cmake/package/${name}" "${package_folder}/${name}" COPYONLY)
endforeach()

# Debian keeps MLIR's library outside the loader's path.
set_target_properties(gpu-rewrite PROPERTIES INSTALL_RPATH "${LLVM_LIBRARY_DIR}")
install(TARGETS gpu-rewrite RUNTIME DESTINATION bin)
install(TARGETS gpurwRuntime ARCHIVE DESTINATION lib/gpu-rewrite)
install(TARGETS gpurwProbe LIBRARY DESTINATION lib/gpu-rewrite)
install(DIRECTORY "${package_folder}" DESTINATION lib/cmake)
install(DIRECTORY resources/include runtime/include DESTINATION lib/gpu-rewrite)
install(DIRECTORY runtime/include/ DESTINATION include)
foreach(name KernelLibrary OpenMPAdapter ShadowLibrary VectorMath)
  install(FILES "${GPURW_RESOURCE_DIR}/${name}.bc" DESTINATION lib/gpu-rewrite)
endforeach()
if(TARGET gpurwEmulator)
  install(TARGETS gpurwEmulator LIBRARY DESTINATION lib/gpu-rewrite)
  install(DIRECTORY "${GPURW_RESOURCE_DIR}/emulator" DESTINATION lib/gpu-rewrite)
  install(DIRECTORY "${GPURW_RESOURCE_DIR}/" DESTINATION lib/gpu-rewrite
    FILES_MATCHING PATTERN "*.wraps" REGEX "/(cuda|emulator|include)$" EXCLUDE)
endif()
install(FILES README.md DESTINATION share/doc/gpu-rewrite)
install(DIRECTORY docs examples DESTINATION share/doc/gpu-rewrite)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME gpu-rewrite)
set(CPACK_PACKAGE_CONTACT "gpu-rewrite developers" CACHE STRING "The package's maintainer")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "gpu-rewrite follows a kernel's whole call graph and turns doubles into floats,
64-bit integers into 32-bit ones and host math into device intrinsics. It gives
back source, or stands in front of nvcc in a build. CUDA code needs NVIDIA's
toolkit, version 12 or later.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It runs Clang, which takes the C++ library and the linker from GCC. The search for
# libraries misses LLVM's, which it finds through a link of the -dev package.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${LLVM_VERSION_MAJOR}, g++, libllvm${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ccache, cmake")
set(CPACK_STRIP_FILES ON)
include(CPack)
