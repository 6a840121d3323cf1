//===- Step.h - One source file of a build ----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_LAUNCH_STEP_H
#define GPU_REWRITE_LIB_DRIVER_LAUNCH_STEP_H

#include "../Stages.h"
#include "Launch.h"

namespace gpurw {

/// The compilation of one file. Its messages are held back, since the file may
/// yet go to the compiler.
class Step {
public:
  Step(Launch &launch, const std::string &source);

  /// Call once `options` has all that the compiler's flags say.
  llvm::Error begin(llvm::StringRef output);

  /// Finds what the file reads, without compiling it.
  llvm::Error scan(bool isCuda);
  /// After `scan`: the list for Make.
  llvm::Expected<int> writeDependencies(const DependencyRequest &request);
  /// After `scan`: the preprocessor's output for ccache. It is the compiler's
  /// for `arguments`, and a hash of each file that Clang reads, steering
  /// comments and all.
  llvm::Expected<int> writeDigest(const std::string &path,
                                  llvm::ArrayRef<std::string> arguments);
  /// Of what a CUDA file reads outside the system's headers.
  llvm::Expected<std::string> hashOwnFiles();

  /// Adds the session's cargo to an object that the compiler has written.
  llvm::Error addBodies(const std::string &object);
  /// If a later link can mend `cause`, returns an object that waits for it.
  /// With `arguments` the compiler would compile this file alone.
  llvm::Expected<std::string> waitOrFail(llvm::Error cause,
                                         llvm::ArrayRef<std::string> arguments);

  /// The compiler, given `check`, judges whether warnings are errors. Then this
  /// writes `outputs`, the list and the report.
  llvm::Expected<int> finish(std::vector<OutputFile> outputs,
                             const DependencyRequest &request,
                             llvm::ArrayRef<std::string> check);

  /// Errors are printed as notes unless they `areFatal`.
  void printMessages(bool areFatal = true);

  Options options;
  bool hasFatalWarnings = false;
  /// Whether the compiler has checks of its own to make, even if Clang does not
  /// warn.
  bool needsCheck = false;
  /// From `begin` on.
  std::optional<Session> session;

private:
  llvm::Expected<std::string>
  makeWaitingObject(const Refusal &refusal,
                    llvm::ArrayRef<std::string> arguments);
  OutputFile listDependencies(const DependencyRequest &request) const;

  Launch &launch;
  std::string source;
  std::string messages;
  llvm::raw_string_ostream log{messages};
};

/// `path` with another extension, which begins with its dot.
std::string replaceExtension(llvm::StringRef path, llvm::StringRef extension);
/// What a compiler calls the object of `source` if nothing names it.
std::string getUsualObject(llvm::StringRef source);

/// Gives `request` the target and the file that GCC and nvcc do where it names
/// none. `output` is that of `-o`, and `onlyLists` says that nothing is
/// compiled.
DependencyRequest completeRequest(DependencyRequest request,
                                  const std::string &usualObject,
                                  const std::string &output, bool onlyLists);

/// A line that stands for the contents of a file.
llvm::Expected<std::string> hashFile(const std::string &path);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_LAUNCH_STEP_H
