//===- Session.h - What the stages of one run share -------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_SESSION_H
#define GPU_REWRITE_LIB_DRIVER_SESSION_H

#include "Files.h"
#include "Options.h"
#include "OtherFiles.h"
#include "gpu-rewrite/Analysis/Planner.h"
#include "gpu-rewrite/Frontend/Parse.h"
#include "gpu-rewrite/Plan/Report.h"
#include "gpu-rewrite/Plan/ReportFile.h"

namespace gpurw {

bool isCudaFile(llvm::StringRef path);

/// Kernels in MLIR, with the plan for them.
struct PlannedModule {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Plan plan;
  std::set<std::string> userFiles;
  PendingRefusals refusals{};
  /// In a shadow run, the variable that its shadows fill.
  std::string shadowTable{};
};

/// A parse, with a module and facts that are the reader's to change.
struct ParsedCopy {
  std::shared_ptr<const ParsedFile> file;
  std::unique_ptr<llvm::Module> module;
  SourceFacts facts;
};

/// What need not be done again for the next trial.
struct ParseCache {
  /// By all that differs between their jobs, as is the next.
  std::map<std::string, std::shared_ptr<const ParsedFile>> files;
  /// The bitcode of the host's sides of CUDA files.
  std::map<std::string, std::string> hostSides;
  /// By source, the objects of files without kernels.
  std::map<std::string, std::string> objects;
};

struct Retyping;

class Session {
public:
  Session(const Options &options, Installation installation,
          llvm::raw_ostream &out, llvm::raw_ostream &log);

  /// Fails if there is no toolkit, or if it lacks one of the architectures.
  llvm::Expected<const CudaToolkit &> getToolkit();

  /// Has all later jobs read the text with its storage narrowed.
  void adopt(std::shared_ptr<const Retyping> narrowed);
  /// The job for `file`, on the device side of `arch` if it is CUDA.
  llvm::Expected<ParseJob> makeJob(const std::string &file,
                                   const std::string &arch, bool isCuda);

  llvm::Expected<ParsedCopy> read(const ParseJob &job);

  /// The functions that `--kernel` chooses among `candidates`. All, without it.
  std::vector<llvm::Function *>
  chooseKernels(llvm::ArrayRef<llvm::Function *> candidates);

  /// Fails if a `--kernel` has chosen nothing in any file.
  llvm::Error checkKernelNames() const {
    return checkKernelNames(foundKernels);
  }
  llvm::Error checkKernelNames(const std::set<std::string> &found) const;

  /// Notes a parse of `file` that was made with a copy of its config.
  void noteUse(const SourceFacts &facts, const Config *copy,
               const std::string &file);

  /// Notes which rules of the config's contexts have met a call.
  void noteMatches(const SourceFacts &facts, const std::string &file);
  /// Whether an object is being made that is to carry IR.
  bool carriesBodies() const {
    return options.carriesBodies && options.emit == Emit::Obj;
  }
  /// Adds what `module` offers to `cargo`, if so.
  void carry(const llvm::Module &module, const SourceFacts &facts,
             const std::string &arch = "");

  PlanRequest startRequest(const DeviceCosts &costs) const;

  /// Takes `module` to MLIR, and plans unless nothing is to be rewritten.
  /// `kernels` names the functions to start from.
  llvm::Expected<PlannedModule> plan(std::unique_ptr<llvm::Module> module,
                                     llvm::ArrayRef<std::string> kernels,
                                     PlanRequest request);

  /// Prints the remarks of `plan`, and counts it for the summary.
  void report(Plan plan, const DeviceCosts &costs);
  /// Adds `plan` to what `--report` writes.
  void record(Plan plan, const DeviceCosts &costs);
  /// Warns of the config's entries that matched nothing, and writes `outputs`
  /// together with the report.
  llvm::Error finish(std::vector<OutputFile> outputs);

  /// The parts of `finish`.
  void warnOfIdleEntries(DiagnosticPrinter &to) const;
  Report takeReport() { return std::exchange(recorded, {}); }
  OutputFile formatReport(Report report) const;

  void warnOfNoKernel(const std::string &file);
  void printSummary() const;

  const Options &options;
  const Installation installation;
  llvm::raw_ostream &out;
  llvm::raw_ostream &log;
  DiagnosticPrinter printer;
  Scratch scratch;
  llvm::LLVMContext llvmContext;
  OtherFiles otherFiles{*this};
  /// Only while trials are built.
  std::optional<ParseCache> parses;
  /// For the object of a file that is compiled alone.
  Cargo cargo;
  /// Null unless storage is narrowed.
  std::shared_ptr<const Retyping> retyping;
  /// Later edits that `rewrite` makes before it narrows, in their order.
  std::vector<std::shared_ptr<const Retyping>> preparations;
  /// What the jobs of `launch` have read.
  InputFiles inputs;
  /// For the summary.
  std::vector<std::string> editedFiles;
  /// Where a patch applies, if not in the current folder.
  std::string patchFolder;

private:
  llvm::Expected<Config *> findConfig(const std::string &file);

  void addTrial(Tuning &tuning) const;

  mlir::MLIRContext mlirContext;
  /// By path.
  std::map<std::string, Config> configs;
  /// The lines of their `tuned` sections, as they are written.
  Tuning tuned;
  std::set<std::string> userFiles;
  llvm::SetVector<const Context *> usedContexts;
  Report recorded;
  std::optional<CudaToolkit> toolkit;
  std::set<std::string> foundKernels;
  /// By the description of the device.
  std::map<std::string, Tally> tallies;
};

std::vector<std::string> getNames(llvm::ArrayRef<llvm::Function *> functions);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_SESSION_H
