gpurw_tablegen(gpurwOptionTable llvm-tblgen
  "${CMAKE_CURRENT_SOURCE_DIR}/Options.td" gpu-rewrite/Driver/Options.inc
  -gen-opt-parser-defs)

gpurw_add_library(gpurwDriver
  SOURCES
    Audit.cpp
    AuditFindings.cpp
    AuditFixes.cpp
    Compile.cpp
    CompileArrays.cpp
    CompileCuda.cpp
    Devices.cpp
    Driver.cpp
    Files.cpp
    HostSide.cpp
    Linking.cpp
    Options.cpp
    Patch.cpp
    ProjectFiles.cpp
    Rewrite.cpp
    Run.cpp
    Session.cpp
    Stages.cpp
    Tasks.cpp
    UnreadFiles.cpp
    Verify.cpp
    Workspace.cpp
  HEADERS MLIR
  LINKS gpurwFrontend gpurwHost gpurwPasses gpurwTarget gpurwRuntime)
add_dependencies(gpurwDriver gpurwOptionTable)
target_include_directories(gpurwDriver PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
set_source_files_properties(Driver.cpp Session.cpp PROPERTIES
  COMPILE_DEFINITIONS "GPURW_VERSION=\"${PROJECT_VERSION}\"")
