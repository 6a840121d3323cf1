//===- OptionTable.cpp - The options, the commands and their help ---------===//

#include "OptionTable.h"
#include "llvm/Option/Option.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace llvm::opt;

namespace gpurw {

namespace {

/// LLVM has the lowest bit.
enum Owner : uint8_t {
  ForRewrite = 1 << 1,
  ForCompile = 1 << 2,
  ForRun = 1 << 3,
  ForAudit = 1 << 4,
  ForLaunch = 1 << 5,
  ForDoctor = 1 << 6
};

#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#include "gpu-rewrite/Driver/Options.inc"
#undef OPTTABLE_PREFIXES_TABLE_CODE
#undef OPTTABLE_STR_TABLE_CODE

constexpr OptTable::Info optionInfos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "gpu-rewrite/Driver/Options.inc"
#undef OPTION
};

} // namespace

OptionTable::OptionTable()
    : GenericOptTable(OptionStrTable, OptionPrefixesTable, optionInfos) {}

static constexpr StringRef fileOperands =
    "FILE... [OPTIONS] [-- COMPILER FLAGS]";

static constexpr CommandInfo commands[] = {
    {"rewrite", Command::Rewrite, ForRewrite,
     "Give back the source with its kernels narrowed (the default)",
     fileOperands,
     "  gpu-rewrite rewrite kernel.cu --diff -- -Iinclude\n"
     "  gpu-rewrite rewrite main.cu --all -o narrow.cu\n"
     "  gpu-rewrite rewrite -p build -i\n"},
    {"compile", Command::Compile, ForCompile,
     "Build a program, an object or GPU code with narrowed kernels",
     fileOperands,
     "  gpu-rewrite compile main.cu util.cpp --arch=sm_90 -o app\n"
     "  gpu-rewrite compile kernel.cu --emit=ptx -o -\n"},
    {"run", Command::Run, ForRun,
     "Compile and run a program, on a GPU, the CPU or the emulator",
     fileOperands,
     "  gpu-rewrite run main.cu --arg=input.txt\n"
     "  gpu-rewrite run ./app --stats=launches.json\n"},
    {"audit", Command::Audit, ForAudit,
     "List the 64-bit work, and warn of accidental promotions", fileOperands,
     "  gpu-rewrite audit kernel.cu --fix\n"
     "  gpu-rewrite audit -p build --baseline=audit.json\n"},
    {"launch", Command::Launch, ForLaunch,
     "Stand in front of nvcc or a C++ compiler in a build",
     "[OPTIONS] [ccache] COMPILER [ARGUMENT...]",
     "  gpu-rewrite launch --math=accurate nvcc -arch=sm_90 -c kernel.cu\n"
     "  make NVCC=\"gpu-rewrite launch nvcc\"\n"
     "  cmake -B build "
     "-DCMAKE_CUDA_COMPILER_LAUNCHER=\"gpu-rewrite;launch\"\n"},
    {"doctor", Command::Doctor, ForDoctor,
     "Show the compilers, toolkit and devices, and how to get what is missing",
     "[OPTIONS]", "  gpu-rewrite doctor --cuda-path=/opt/cuda\n"}};

ArrayRef<CommandInfo> getCommands() { return commands; }

const CommandInfo &describe(Command command) {
  return *find_if(commands, [&](const CommandInfo &info) {
    return info.command == command;
  });
}

void Options::printHelp(raw_ostream &os) const {
  const CommandInfo &info = describe(command);
  std::string usage;
  raw_string_ostream text(usage);
  text << "gpu-rewrite " << (namesCommand ? info.name : "[COMMAND]") << " "
       << info.operands;
  if (!namesCommand) {
    text << "\n\nCOMMANDS:";
    for (const CommandInfo &each : commands)
      text << "\n  " << left_justify(each.name, 9) << each.summary;
    text << "\n\nThese are the options of 'rewrite'; see 'gpu-rewrite COMMAND "
            "--help' for the others.";
  }
  std::string title = namesCommand
                          ? info.summary.str()
                          : "Narrows the 64-bit arithmetic of GPU kernels";
  OptionTable().printHelp(os, usage.c_str(), title.c_str(),
                          /*ShowHidden=*/false, /*ShowAllAliases=*/false,
                          Visibility(info.visibility));
  os << "\nEXAMPLES:\n" << info.examples;
}

} // namespace gpurw
