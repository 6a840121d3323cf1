//===- Invocation.h - Setting Clang up for a job ----------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_INVOCATION_H
#define GPU_REWRITE_LIB_FRONTEND_INVOCATION_H

#include "NvccDialect.h"
#include "gpu-rewrite/Frontend/Parse.h"
#include "clang/Frontend/CompilerInstance.h"

namespace gpurw {

/// Null if Clang refuses the flags. `forHost` chooses the side of a CUDA file.
std::shared_ptr<clang::CompilerInvocation>
createInvocation(const ParseJob &job, bool forHost, llvm::raw_ostream &log);

/// What one run of Clang finds out, and the next acts on.
struct Lessons {
  /// The `__shared__` objects that need stand-ins.
  SharedObjects sharedObjects;
  /// Whether device code calls a host function, or throws.
  bool needsHostCode = false;
  /// Whether a run on precompiled headers may differ from a plain one.
  bool needsPlainHeaders = false;

  bool operator==(const Lessons &) const = default;
};

struct Attempt {
  llvm::raw_ostream &log;
  Lessons &lessons;
};

/// Repeats `run` until an attempt learns nothing new. Only the last one's
/// messages go to `log`.
void attemptUntilSettled(llvm::raw_ostream &log,
                         llvm::function_ref<void(const Attempt &)> run,
                         Lessons found = {});

/// Returns the files as `compiler` will see them. Adds the headers that it will
/// load precompiled to `inputs`.
AdaptingFileSystem &prepareCompiler(const ParseJob &job,
                                    clang::CompilerInstance &compiler,
                                    const Attempt &attempt, InputFiles &inputs);

/// Asks for another attempt if precompiled headers may be why this one failed,
/// or why it made `module` and did not fail.
void doubtHeaders(clang::CompilerInstance &compiler, const Attempt &attempt,
                  bool hasSucceeded, const llvm::Module *module);

/// Runs `action` short of ending it, so that its results stay. Calls `onBegin`
/// once the preprocessor exists, and adds the files that it read to `inputs`.
bool runAction(const ParseJob &job, clang::CompilerInstance &compiler,
               clang::FrontendAction &action, InputFiles &inputs,
               llvm::function_ref<void()> onBegin = {});

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_INVOCATION_H
