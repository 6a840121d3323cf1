//===- OptionTable.h - The options and the commands -------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_OPTIONTABLE_H
#define GPU_REWRITE_LIB_DRIVER_OPTIONTABLE_H

#include "Options.h"
#include "llvm/Option/OptTable.h"

namespace gpurw {

// NOLINTBEGIN(readability-identifier-naming): TableGen chooses these names.
enum OptionId : uint8_t {
  OPT_INVALID = 0,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "gpu-rewrite/Driver/Options.inc"
#undef OPTION
};
// NOLINTEND(readability-identifier-naming)

struct OptionTable : llvm::opt::GenericOptTable {
  OptionTable();
};

struct CommandInfo {
  llvm::StringRef name;
  Command command;
  /// The bit that its options have.
  unsigned visibility;
  llvm::StringRef summary;
  llvm::StringRef operands;
  llvm::StringRef examples;
};

llvm::ArrayRef<CommandInfo> getCommands();
const CommandInfo &describe(Command command);

// Trials/TrialOptions.cpp

llvm::Error parseTrials(const llvm::opt::InputArgList &arguments,
                        Options &options);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_OPTIONTABLE_H
