//===- StandIns.h - Text that Clang takes for what it refuses ---*- C++ -*-===//

#ifndef GPU_REWRITE_FRONTEND_STANDINS_H
#define GPU_REWRITE_FRONTEND_STANDINS_H

#include "llvm/ADT/StringRef.h"

#include <set>
#include <string>

namespace clang {
class ASTContext;
} // namespace clang
namespace llvm {
class Module;
} // namespace llvm

namespace gpurw {

/// Returns `text` with every other byte in its place, and with stand-ins for
/// - `<< <` and `>> >` in a launch;
/// - a single `%` before a name in assembly, as in `%laneid`;
/// - a deduction guide for one side only, as CUDA 13.2's headers have;
/// - the attribute `managed`, and cuRAND's declarations of `threadIdx`;
/// - the `__shared__` of the objects whose names are at `sharedObjects`. They
/// have a constructor, which nvcc does not run.
std::string adaptText(llvm::StringRef text,
                      const std::set<unsigned> &sharedObjects);

/// These take the stand-ins out again: from copied text, from a parsed file,
/// and from its code.
void restoreText(std::string &text);
void restoreSharedObjects(clang::ASTContext &context);
void restoreAssembly(llvm::Module &module);

} // namespace gpurw

#endif // GPU_REWRITE_FRONTEND_STANDINS_H
