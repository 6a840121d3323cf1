//===- Workspace.h - The parsed files of a project --------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_WORKSPACE_H
#define GPU_REWRITE_LIB_DRIVER_WORKSPACE_H

#include "ProjectFiles.h"
#include "gpu-rewrite/Target/WideWork.h"

#include <deque>

namespace gpurw {

/// A function: the number of the unit that defines it, and its symbol there.
using Origin = std::pair<unsigned, std::string>;

/// One file under one set of flags.
struct Unit {
  CompileCommand command;
  /// Those of the command that the toolkit has. Never empty.
  std::vector<std::string> archs;
  std::optional<ParseJob> job;
  Config config;
  /// Whether its kernels are wanted, or only what other files call in it.
  bool isChosen = true;

  std::string bitcode;
  SourceFacts facts;
  /// The user's files as they were read, by their real paths.
  std::map<std::string, std::string> texts;
  std::vector<std::string> kernels;
  std::vector<std::string> otherKernels;
  std::vector<std::string> excluded;
  /// The functions that other files can call, and those that this one lacks.
  std::set<std::string> exported;
  std::set<std::string> imported;
  /// The values of `--kernel` and `--exclude` that name something here.
  std::set<std::string> foundNames;

  /// Few files keep their syntax trees. The others are parsed again.
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<ParsedFile> parsed;
};

/// The kernels of one unit, linked with all that they call and ready to be
/// planned.
struct LinkedKernels {
  unsigned unit = 0;
  /// All that it has code from.
  std::set<unsigned> units;
  std::string bitcode;
  PlanRequest request;
  std::set<Origin> reached;
  std::set<Origin> outOfLine;
};

class Workspace {
public:
  /// Runs on several threads at once, for different units.
  using Inspect = llvm::function_ref<void(unsigned, const ParsedFile &)>;

  Workspace(Session &session, const ProjectFiles &files)
      : session(session), files(files) {}

  /// Parses the chosen files and those that they call into, and links the
  /// kernels.

  llvm::Error read(Inspect inspect);

  /// The same for `edited` in place of the files that it names, with only those
  /// units of `original` that they bear on. The host's code is checked, but not
  /// read.
  llvm::Error readEdited(const Workspace &original,
                         const std::map<std::string, std::string> &edited);

  /// Calls `inspect` for each of `numbers`.
  llvm::Error revisit(llvm::ArrayRef<unsigned> numbers, Inspect inspect);

  size_t getMostUnits() const {
    return files.chosen.size() + files.others.size();
  }
  std::vector<std::string> getKernelFiles() const;
  /// The user's files as they were read, by their real paths.
  std::map<std::string, std::string> getTexts() const;

  llvm::Expected<Plan> plan(Session &worker,
                            const LinkedKernels &kernels) const;
  llvm::Expected<std::vector<WideInstruction>>
  findWideWork(Session &worker, const LinkedKernels &kernels) const;

  std::deque<Unit> units;
  std::vector<LinkedKernels> linked;
  /// What the kernels that were not chosen reach.
  std::set<Origin> reachedByOthers;

private:
  llvm::Error addUnit(const CompileCommand &command, bool isChosen);
  llvm::Error parseUnits(size_t first, Inspect inspect);
  llvm::Error addCallees();
  llvm::Error linkAll(bool readsHost);
  llvm::Error checkNames();

  Session &session;
  const ProjectFiles &files;
};

// Linking.cpp

/// Notes the kernels and the symbols of `module` in `unit`, and stores it
/// there.
void takeModule(llvm::Module &module, unsigned number, const Options &options,
                Unit &unit);

/// Fills in `kernels`, whose unit is set. Adds what the unit's other kernels
/// reach to `others`.
llvm::Error linkKernels(Session &worker, const std::deque<Unit> &units,
                        bool readsHost, LinkedKernels &kernels,
                        std::set<Origin> &others);

llvm::Expected<std::unique_ptr<llvm::Module>>
loadModule(llvm::StringRef bitcode, llvm::LLVMContext &context);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_WORKSPACE_H
