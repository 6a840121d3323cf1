//===- Options.h - The command line, parsed and checked ---------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_OPTIONS_H
#define GPU_REWRITE_LIB_DRIVER_OPTIONS_H

#include "gpu-rewrite/Numerics/Costs.h"
#include "gpu-rewrite/Plan/Policy.h"
#include "gpu-rewrite/Target/NVPTX.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include "gpu-rewrite/Tuning/Request.h"
#include "gpu-rewrite/Tuning/Settings.h"
#include <vector>

namespace gpurw {

enum class Command : uint8_t {
  Rewrite,
  Compile,
  Run,
  Audit,
  Check,
  Tune,
  Launch,
  Doctor
};
enum class Emit : uint8_t { Exe, Obj, Ptx, Cubin, Fatbin, Mlir, Llvm };
enum class Device : uint8_t { Auto, Cuda, Cpu, Emulator };

/// As `--device` spells it.
llvm::StringRef getName(Device device);

/// The costs of the one of `archs` that is slowest at FP64.
std::optional<DeviceCosts> findSlowest(llvm::ArrayRef<std::string> archs);

/// Objects and libraries, which go to the linker as they are.
bool isLinkerInput(llvm::StringRef file);
bool isSourceFile(llvm::StringRef file);
/// The endings of the files that a command takes, for a message.
std::string listExtensions(bool withLinkerInputs);

/// What the flags of a build ask for beyond the meaning of the source.
struct BuildSettings {
  /// In place of `flags` for the host's code, unless empty.
  std::vector<std::string> hostFlags;
  /// Whether the program will be linked with GCC's OpenMP runtime.
  bool usesGnuOpenMP = false;
  Approximations approximations;
  bool hasDeviceLines = false;
  /// Whether ptxas will be told to keep the code fit for a debugger.
  bool isForDebugger = false;
  bool isRelocatable = false;
  /// Tells the symbols of this file from those of all others in relocatable
  /// code.
  std::string fileId;
  bool keepsDeviceFunctions = false;
  /// Whether other files may launch the kernels that this one instantiates.
  bool sharesInstantiations = false;
  /// Whether another library's kernel of the same name may replace one of
  /// these.
  bool letsKernelsBeReplaced = false;
  /// The other sources, objects and libraries of the program, once it is
  /// linked.
  std::vector<std::string> otherFiles;
  bool isAtLink = false;
};

struct Options {
  static llvm::Expected<Options> parse(llvm::ArrayRef<const char *> all);
  void printHelp(llvm::raw_ostream &os) const;

  /// Fills the gaps in the policy from the config files of `sources`, which
  /// must agree.
  llvm::Error settlePolicy(llvm::ArrayRef<std::string> sources);
  /// The config file that steers `source`, if any.
  std::optional<std::string> findConfig(llvm::StringRef source) const;

  /// Makes these the options of one build of a trial.
  void adopt(TrialRequest request);
  std::vector<std::string> listSources() const;

  /// This command line with `option` added, quoted for a shell. For "check" it
  /// is the command that would check the result.
  std::string spellWith(llvm::StringRef option) const;

  bool runsTrials() const {
    return command == Command::Check || command == Command::Tune;
  }
  bool onlyReadsSource() const {
    return command == Command::Rewrite || command == Command::Audit;
  }

  /// Whether `rewrite` gives the text of a single file, and so cannot edit
  /// others.
  bool printsOneFile() const {
    return command == Command::Rewrite && outputFolder.empty() && !printsDiff &&
           !editsInPlace && planFile.empty() &&
           (fixesFile.empty() || !output.empty());
  }

  Command command = Command::Rewrite;
  bool namesCommand = false;
  bool wantsHelp = false;
  bool wantsVersion = false;
  std::vector<std::string> files;
  /// What follows `--`.
  std::vector<std::string> flags;

  /// What `-p` names.
  std::string database;
  std::string root;
  /// Zero is one for each core.
  unsigned jobs = 0;

  BuildSettings build;

  PolicyChoices choices;
  Policy policy;
  DeviceCosts gpuCosts;
  /// Whether the command line or a config file decides those costs.
  bool namesCard = false;
  std::vector<std::string> kernels;
  std::vector<std::string> exclusions;
  bool explains = false;
  bool isQuiet = false;
  std::string configFile;
  std::string reportFile;
  std::vector<std::string> plugins;

  bool fixes = false;
  std::string baselineFile;
  bool updatesBaseline = false;

  std::string output;
  std::string outputFolder;
  bool printsDiff = false;
  bool editsInPlace = false;
  std::string fixesFile;
  /// What `rewrite` writes, or `launch` reads.
  std::string planFile;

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
  /// What `launch` stands in front of.
  std::vector<std::string> compilerCommand;
  bool fallsBack = false;
  /// Whether an object gets the IR of its functions.
  bool carriesBodies = false;
  std::string sourceFolder;

  TrialSettings trials;
  /// Set while a trial is built.
  std::optional<TrialRequest> trial;

  std::string cudaPath;

  /// The command line, short of `compilerCommand`.
  std::vector<std::string> words;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_OPTIONS_H
