//===- Porting.h - Brings host code to a device -----------------*- C++ -*-===//
//
// A kernel may call any function whose body is in reach. Porting copies those
// bodies in, and replaces what only a host has: exceptions, initialisation at
// run time, the C library and x86's instructions. What is left is refused.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_FRONTEND_PORTING_H
#define GPU_REWRITE_FRONTEND_PORTING_H

#include "gpu-rewrite/Frontend/Toolchain.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Facts.h"
#include "llvm/IR/Module.h"

namespace gpurw {

/// Finds another module's definition of a symbol, or null. `forDevice` says
/// that CUDA declares it `__device__`.
using FindDefinition =
    std::function<const llvm::GlobalValue *(llvm::StringRef, bool forDevice)>;

struct PortJob {
  const Installation &installation;
  llvm::ArrayRef<std::string> kernels;
  /// Its contexts are applied, and learn which of their rules have matched.
  SourceFacts &facts;
  FindDefinition findElsewhere{};
  /// Whether a CUDA file's calls through pointers get direct calls beside them.
  bool followsPointers = false;
  /// Whether the result stands for source text, where hooks are left out
  /// and replacements are only noted.
  bool isForSource = false;
};

/// Copies the kernels of an array program, and all that they need, into a
/// module of their own.
llvm::Expected<std::unique_ptr<llvm::Module>>
extractKernels(const llvm::Module &host, const PortJob &job);

/// Ports what the device side of a CUDA file calls.
llvm::Error portHostCode(llvm::Module &device, const PortJob &job);

/// The host functions that a CUDA file's device code reaches, short of what
/// only those that are not `isUsers` call.
std::vector<const llvm::Function *>
findHostEntries(const llvm::Module &device,
                llvm::function_ref<bool(const llvm::Function &)> isUsers);

/// Whether the kernels of `host` reach a `long double` of x86's.
bool usesLongDouble(const llvm::Module &host,
                    llvm::ArrayRef<std::string> kernels);

/// A kernel needs what no device has.
class Refusal : public llvm::ErrorInfo<Refusal, InputError> {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): ErrorInfo wants this name.
  static char ID;

  using ErrorInfo::ErrorInfo;

  /// Whether another file could still supply it.
  bool lacksDefinition = false;
};

/// By symbol, the refusals that hold unless the optimiser removes all uses.
using PendingRefusals = std::map<std::string, Refusal>;

/// Runs after `simplifyKernels`. Gives each fault its source lines, and refuses
/// what a device cannot do. A CUDA file's undefined device symbols go to
/// `pending`.
llvm::Error finishPorting(llvm::Module &module, const SourceFacts &facts,
                          PendingRefusals &pending);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_PORTING_H
