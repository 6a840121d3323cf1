//===- CompileCommandsTest.cpp - Reading compile_commands.json ------------===//

#include "gpu-rewrite/Frontend/CompileCommands.h"
#include "gpu-rewrite/Plan/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

#include <fstream>
#include <gtest/gtest.h>

using namespace gpurw;
using llvm::StringRef;

namespace {

class CompileCommands : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("commands", root));
  }
  void TearDown() override {
    EXPECT_FALSE(llvm::sys::fs::remove_directories(root));
  }

  void write(StringRef name, StringRef text) {
    std::string path = (root + "/" + name).str();
    ASSERT_FALSE(
        llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)));
    std::ofstream(path) << text.str();
  }

  /// One line for each command, or the error, with `~` for the folder.
  std::string read(StringRef name = "") {
    std::string text;
    auto commands = readCompileCommands((root + name).str());
    if (!commands) {
      EXPECT_TRUE(commands.errorIsA<InputError>());
      text = toString(commands.takeError());
    } else {
      for (const CompileCommand &command : *commands)
        text += (text.empty() ? "" : "\n") + describe(command);
    }
    return llvm::join(llvm::split(text, root), "~");
  }

  static std::string describe(const CompileCommand &command) {
    std::vector<std::string> words{command.file};
    if (command.isCuda)
      words.push_back("[" + llvm::join(command.archs, " ") + "]");
    llvm::append_range(words, command.flags);
    return llvm::join(words, " ");
  }

  /// The last word of each line is its file.
  std::string readLines(llvm::ArrayRef<StringRef> lines) {
    llvm::json::Array entries;
    for (StringRef line : lines)
      entries.push_back(llvm::json::Object{{"directory", root.str()},
                                           {"command", line},
                                           {"file", line.rsplit(' ').second}});
    write("compile_commands.json",
          llvm::formatv("{0}", llvm::json::Value(std::move(entries))).str());
    return read();
  }
  std::string readLine(StringRef line) { return readLines(line); }

  llvm::SmallString<128> root;
};

} // namespace

TEST_F(CompileCommands, CMakeLine) {
  write("includes.rsp", "-I\"my src\" -isystem /opt/x\n");
  EXPECT_EQ(readLine("/opt/bin/nvcc -forward-unknown-to-host-compiler -DA "
                     "-ccbin=g++ --options-file includes.rsp -O3 -std=c++17 "
                     "\"--generate-code=arch=compute_80,code=[compute_80,sm_80]"
                     "\" -Xcompiler=-fPIC -mavx2 -MD -MT a.o -MF a.d -x cu "
                     "-rdc=true -o a.o -c sub/../a.cpp"),
            "~/a.cpp [sm_80] -mavx2 -DA -I~/my src -isystem /opt/x -std=c++17 "
            "-D__CUDACC_RDC__");
}

TEST_F(CompileCommands, PyTorchLine) {
  EXPECT_EQ(readLine("nvcc --generate-dependencies-with-compile "
                     "--dependency-output a.d --expt-relaxed-constexpr "
                     "--compiler-options \"'-fPIC'\" '-DABI=\"_gcc\"' "
                     "-gencode=arch=compute_90a,code=sm_90a -Xcudafe "
                     "--diag_suppress=1 -Xfatbin -compress-all -c a.cu"),
            "~/a.cu [sm_90a] -DABI=\"_gcc\" -D__CUDACC_RELAXED_CONSTEXPR__");
}

TEST_F(CompileCommands, NvccLists) {
  EXPECT_EQ(readLine(R"(nvcc -D A=1,B=2 '-DC=1\,2' '-DD="x,y"' -I a,b )"
                     "-isystem=c -U=E a.cu"),
            "~/a.cu [] -DA=1 -DB=2 -DC=1,2 -DD=\"x,y\" -I~/a -I~/b -isystem "
            "~/c -UE");
  EXPECT_EQ(readLine("nvcc -DA=1 -Xcompiler '-DA=2 -Wall,-I,x' -Xptxas -DB "
                     "-G -DC -lineinfo -Werror all-warnings a.cu"),
            "~/a.cu [] -DA=2 -I~/x -DA=1 -DC");
}

TEST_F(CompileCommands, Archs) {
  EXPECT_EQ(readLine("nvcc -gencode arch=compute_90,code=sm_90 -gencode "
                     "arch=compute_90,code=compute_90 -arch compute_80 -code "
                     "sm_86 a.cu"),
            "~/a.cu [sm_90 sm_80]");
  EXPECT_EQ(readLine("nvcc -arch=all-major a.cu"), "~/a.cu []");
  EXPECT_EQ(readLine("clang++ --cuda-gpu-arch=sm_80 --offload-arch=sm_90,sm_80 "
                     "--offload-arch=native -x cuda a.cc"),
            "~/a.cc [sm_80 sm_90]");
}

TEST_F(CompileCommands, FloatFlagsKeepToTheirSide) {
  EXPECT_EQ(readLine("nvcc -ftz false --use_fast_math -fmad=false a.cu"),
            "~/a.cu [] -fgpu-flush-denormals-to-zero "
            "-fgpu-approx-transcendentals -fno-gpu-flush-denormals-to-zero "
            "-ffp-contract=off");
  EXPECT_EQ(readLines({"nvcc -Xcompiler -ffast-math -dc a.cu",
                       "nvcc -Xcompiler -ffast-math -dc -fmad=false a.cpp"}),
            "~/a.cu [] -D__CUDACC_RDC__\n~/a.cpp -ffast-math");
}

TEST_F(CompileCommands, GccLine) {
  write("pch.h", "");
  EXPECT_EQ(readLine("g++ -O2 -Wall -fopenmp -fno-gcse-lm -D A -Wp,-DB -iquote "
                     "q --sysroot r -include pch.h -include cstdint -fno-rtti "
                     "-march=haswell -std=gnu99 --std c++20 -MF a.d -c a.c"),
            "~/a.c -DA -iquote ~/q --sysroot=~/r -include ~/pch.h -include "
            "cstdint -fno-rtti -march=haswell -std=c++20 -DB -x c++");
  EXPECT_EQ(readLine("clang++ -Xclang -include-pch -Xclang pch.h.pch -Xclang "
                     "-include -Xclang pch.h a.cc"),
            "~/a.cc -include ~/pch.h");
}

TEST_F(CompileCommands, Launchers) {
  for (std::string launcher :
       {"ccache", "/bin/sccache", "ccache distcc", "A=/b",
        "env -u A B=1 ccache", "/bin/cmake -E env --unset=A B=1 --"})
    EXPECT_EQ(readLine(launcher + " /x=y/nvcc -DA,B a.cu"), "~/a.cu [] -DA -DB")
        << launcher;
  EXPECT_EQ(readLine("nvcc_wrapper -arch=sm_80 a.cpp"), "~/a.cpp [sm_80]");
}

TEST_F(CompileCommands, ToolkitHeaders) {
  write("cuda/cuda_runtime.h", "");
  write("cuda/driver_types.h", "");
  EXPECT_EQ(readLines({"nvcc -Icuda -isystem cuda/cccl -Icccl a.cu",
                       "g++ -Icuda a.cpp"}),
            "~/a.cu [] -I~/cccl\n~/a.cpp -isystem ~/cuda");
}

TEST_F(CompileCommands, OtherLanguagesAndStepsAreSkipped) {
  EXPECT_EQ(readLines({"gfortran @absent a.f90", "cc -c a.S", "nvcc -dlink a.o",
                       "cc -x assembler a.c", "gcc -E -x c++ a.cu",
                       "gcc -c tmpxft_1_a.cudafe1.cpp"}),
            "");
}

TEST_F(CompileCommands, RepeatsCountOnce) {
  EXPECT_EQ(readLines({"nvcc -arch=sm_80 -O2 a.cu", "nvcc -DA a.cu",
                       "nvcc -arch=sm_90 ./a.cu"}),
            "~/a.cu [sm_80 sm_90]\n~/a.cu [] -DA");
}

TEST_F(CompileCommands, ArgumentsInANamedFile) {
  write("b/db.json", R"([{"directory": "..", "file": "a.c",
                          "arguments": ["cc", "-DA=x y", "a.c"]}])");
  EXPECT_EQ(read("/b/db.json"), "~/a.c -DA=x y");
}

TEST_F(CompileCommands, Errors) {
  auto has = [](StringRef text, StringRef part) { return text.contains(part); };
  EXPECT_PRED2(has, read(), "CMAKE_EXPORT_COMPILE_COMMANDS");
  write("compile_commands.json", "[{");
  EXPECT_PRED2(has, read(), "'~/compile_commands.json' is not valid JSON");
  write("compile_commands.json", "[{}]");
  EXPECT_PRED2(has, read(), "is no compilation database");
  write("self", "@self");
  EXPECT_PRED2(has, readLine("nvcc -optf self a.cu"), "includes itself");
  EXPECT_PRED2(has, readLine("cc @self a.c"), "~/self");
  EXPECT_PRED2(has, readLine("nvcc -optf no a.cu"), "options file '~/no'");
  EXPECT_PRED2(has, readLine("cc @no a.c"), "options file '~/no'");
  write("cut", "-I");
  EXPECT_PRED2(has, readLine("nvcc @cut a.cu"), "'a.cu': '-I' needs a value");
  EXPECT_PRED2(has, readLine("nvcc -Xcompiler -D a.cu"), "'-D' needs a value");
}
