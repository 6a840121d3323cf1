# How the compiler's own libraries and programs are built.

add_library(gpurwWarnings INTERFACE)
target_compile_options(gpurwWarnings INTERFACE -Wall -Wextra -Wno-unused-parameter)

add_library(gpurwLLVM INTERFACE)
target_include_directories(gpurwLLVM INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(gpurwLLVM SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} "${PROJECT_BINARY_DIR}/include")
target_compile_options(gpurwLLVM INTERFACE -fno-exceptions)
target_link_libraries(gpurwLLVM INTERFACE LLVM gpurwWarnings)

# Parsing LLVM's headers is most of the build, so each family is parsed once.
function(gpurw_add_precompiled_headers family)
  set(stub "${PROJECT_BINARY_DIR}/precompiled/${family}.cpp")
  file(CONFIGURE OUTPUT "${stub}" CONTENT "")
  add_library(gpurwHeaders${family} OBJECT "${stub}")
  target_link_libraries(gpurwHeaders${family} PRIVATE gpurwLLVM)
  target_precompile_headers(gpurwHeaders${family} PRIVATE ${ARGN})
endfunction()

gpurw_add_precompiled_headers(MLIR
  <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/IR/BuiltinOps.h> <mlir/IR/Dominance.h> <mlir/IR/Matchers.h>
  <mlir/Pass/Pass.h>)
gpurw_add_precompiled_headers(Clang
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>
  <clang/AST/DynamicRecursiveASTVisitor.h> <clang/Lex/Lexer.h>)
gpurw_add_precompiled_headers(IR
  <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>)

# gpurw_add_library(name SOURCES file... [HEADERS family] [LINKS target...])
function(gpurw_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS" "SOURCES;LINKS")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC gpurwLLVM ${arg_LINKS})
  if(arg_HEADERS)
    target_precompile_headers(${name} REUSE_FROM gpurwHeaders${arg_HEADERS})
  endif()
endfunction()

# gpurw_tablegen(target tool input output flag...) writes build/include/output.
function(gpurw_tablegen target tool input output)
  set(path "${PROJECT_BINARY_DIR}/include/${output}")
  get_filename_component(folder "${path}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${path}"
    COMMAND "${LLVM_TOOLS_BINARY_DIR}/${tool}" ${ARGN}
      "-I${LLVM_INCLUDE_DIR}" "${input}" -o "${path}"
    DEPENDS "${input}" VERBATIM)
  add_custom_target(${target} DEPENDS "${path}")
endfunction()
