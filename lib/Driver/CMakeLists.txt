gpurw_tablegen(gpurwOptionTable llvm-tblgen
  "${CMAKE_CURRENT_SOURCE_DIR}/Options.td" gpu-rewrite/Driver/Options.inc
  -gen-opt-parser-defs)

gpurw_add_library(gpurwDriver
  SOURCES
    Audit.cpp
    AuditFindings.cpp
    AuditFixes.cpp
    Bodies.cpp
    Compile.cpp
    CompileArrays.cpp
    CompileCuda.cpp
    DeepThread.cpp
    Devices.cpp
    Driver.cpp
    Files.cpp
    HostSide.cpp
    Launch/Cache.cpp
    Launch/Cxx.cpp
    Launch/HostCompiler.cpp
    Launch/Launch.cpp
    Launch/Nvcc.cpp
    Launch/NvccSource.cpp
    Launch/NvccSteps.cpp
    Launch/Planned.cpp
    Launch/Step.cpp
    Launch/Waiting.cpp
    Ledger.cpp
    Linking.cpp
    OptionTable.cpp
    Options.cpp
    OtherFiles.cpp
    Patch.cpp
    PlanFile.cpp
    PolicyChoice.cpp
    Prepare.cpp
    ProjectFiles.cpp
    Retyping.cpp
    RetypingSearch.cpp
    Rewrite.cpp
    Run.cpp
    Session.cpp
    Stages.cpp
    Tasks.cpp
    Trials/Check.cpp
    Trials/Experiment.cpp
    Trials/SourceBuilder.cpp
    Trials/TrialOptions.cpp
    Trials/TrialUnit.cpp
    Trials/Tune.cpp
    UnreadFiles.cpp
    Verify.cpp
    Workspace.cpp
  HEADERS MLIR
  LINKS gpurwFrontend gpurwHost gpurwPasses gpurwStorage gpurwTarget gpurwTuning
    gpurwRuntime)
add_dependencies(gpurwDriver gpurwOptionTable)
target_include_directories(gpurwDriver PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
set_source_files_properties(Driver.cpp Session.cpp Trials/Tune.cpp PROPERTIES
  COMPILE_DEFINITIONS "GPURW_VERSION=\"${PROJECT_VERSION}\"")
