//===- OptionTable.cpp - The options, the commands and their help ---------===//

#include "OptionTable.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/Option.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace llvm::opt;

namespace gpurw {

namespace {

/// LLVM has the lowest bit.
enum Owner : uint16_t {
  ForRewrite = 1 << 1,
  ForCompile = 1 << 2,
  ForRun = 1 << 3,
  ForAudit = 1 << 4,
  ForLaunch = 1 << 5,
  ForDoctor = 1 << 6,
  ForCheck = 1 << 7,
  ForTune = 1 << 8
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
    {"check", Command::Check, ForCheck,
     "Run the original and the rewritten program, and blame the lines that "
     "differ",
     fileOperands,
     "  gpu-rewrite check main.cu --tolerance=1e-5 --arg=input.txt\n"
     "  gpu-rewrite check --build=make --run=./app --tolerance=1e-5\n"},
    {"tune", Command::Tune, ForTune,
     "Find the fastest rewrite within a tolerance, and save it as a config",
     fileOperands,
     "  gpu-rewrite tune main.cu --tolerance=1e-5 -o .gpu-rewrite\n"
     "  gpu-rewrite tune main.cu --verify=./test.sh --budget=10m -o "
     "fast.yaml\n"},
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

/// With those of the options that `check` takes too.
static std::string spellCheck(const Options &options) {
  static constexpr const char *tolerance = " --tolerance=1e-5";
  if (options.command == Command::Launch || !options.database.empty())
    return std::string("gpu-rewrite check --build=COMMAND --run=COMMAND") +
           tolerance;
  std::vector<const char *> own;
  auto flags = find(options.words, "--");
  for (const std::string &word : make_range(options.words.begin() + 1, flags))
    own.push_back(word.c_str());
  unsigned unused = 0;
  OptionTable table;
  InputArgList arguments = table.ParseArgs(own, unused, unused);
  std::string text = quoteForShell(options.words.front()) + " check";
  for (const std::string &file : options.files)
    text += " " + quoteForShell(file);
  for (const Arg *given : arguments)
    if (const Option &option = given->getOption();
        option.hasVisibilityFlag(ForCheck) && !option.matches(OPT_INPUT) &&
        !option.matches(OPT_Report) && !option.matches(OPT_Explain))
      text += " " + quoteForShell(
                        option.getPrefixedName().str() +
                        (given->getNumValues() > 0 ? given->getValue() : ""));
  text += tolerance;
  for (const std::string &word : make_range(flags, options.words.end()))
    text += " " + quoteForShell(word);
  return text;
}

std::string Options::spellWith(StringRef option) const {
  if (option == "check")
    return spellCheck(*this);
  // A step of a build cannot narrow buffers by itself.
  if (command == Command::Launch && option == "--all")
    return "gpu-rewrite -p BUILD --all --save-plan=plan.json, and "
           "--plan=plan.json here";
  std::vector<std::string> all = words;
  all.insert(find(all, "--"), option.str());
  return join(map_range(all, quoteForShell), " ") +
         (compilerCommand.empty()
              ? ""
              : " " + quoteForShell(compilerCommand.front()) + " ...");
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
