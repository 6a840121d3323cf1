//===- Options.h - The command line, parsed and checked ---------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_OPTIONS_H
#define GPU_REWRITE_LIB_DRIVER_OPTIONS_H

#include "gpu-rewrite/Numerics/Costs.h"
#include "gpu-rewrite/Plan/Policy.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace gpurw {

enum class Command : uint8_t {
  Rewrite,
  Compile,
  Run,
  Audit,
  Doctor,
  Help,
  Version
};
enum class Emit : uint8_t { Exe, Obj, Ptx, Cubin, Fatbin, Mlir, Llvm };
enum class Device : uint8_t { Auto, Cuda, Cpu, Emulator };

/// Objects and libraries, which go to the linker as they are.
bool isLinkerInput(llvm::StringRef file);
bool isSourceFile(llvm::StringRef file);
/// The endings of the files that a command takes, for a message.
std::string listExtensions(bool withLinkerInputs);

struct Options {
  static llvm::Expected<Options> parse(llvm::ArrayRef<const char *> all);
  static void printHelp(llvm::raw_ostream &os);

  /// This command line with `option` added, quoted for a shell.
  std::string spellWith(llvm::StringRef option) const;

  bool onlyReadsSource() const {
    return command == Command::Rewrite || command == Command::Audit;
  }

  /// Whether `rewrite` gives the text of a single file, and so cannot edit
  /// others.
  bool printsOneFile() const {
    return command == Command::Rewrite && outputFolder.empty() && !printsDiff &&
           !editsInPlace && (fixesFile.empty() || !output.empty());
  }

  Command command = Command::Rewrite;
  std::vector<std::string> files;
  /// What follows `--`.
  std::vector<std::string> flags;

  /// What `-p` names.
  std::string database;
  std::string root;
  /// Zero is one for each core.
  unsigned jobs = 0;

  Policy policy;
  DeviceCosts gpuCosts;
  /// Whether the command line decides those costs.
  bool namesCard = false;
  std::vector<std::string> kernels;
  std::vector<std::string> exclusions;
  bool explains = false;
  std::string configFile;
  std::string reportFile;

  bool fixes = false;
  std::string baselineFile;
  bool updatesBaseline = false;

  std::string output;
  std::string outputFolder;
  bool printsDiff = false;
  bool editsInPlace = false;
  std::string fixesFile;

  Emit emit = Emit::Exe;
  /// Never empty.
  std::vector<std::string> archs;
  bool namesArchs = false;
  Device device = Device::Auto;
  std::vector<std::string> programArguments;
  /// Whether the one file is a program, to be run as it is.
  bool runsBuiltProgram = false;
  std::string statisticsFile;
  /// In seconds.
  std::optional<double> timeout;
  std::string cudaPath;

  /// The whole command line.
  std::vector<std::string> words;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_OPTIONS_H
