//===- Bodies.h - The IR that an object carries -----------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_DRIVER_BODIES_H
#define GPU_REWRITE_LIB_DRIVER_BODIES_H

#include "gpu-rewrite/Plan/Facts.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gpurw {

/// What one file offers to the kernels of others.
struct Bodies {
  /// Nothing if `module` exports no function that a kernel could call.
  static std::optional<Bodies> take(const llvm::Module &module,
                                    SourceFacts facts, std::string arch = "");

  /// Moves the sites past `base`, which it advances.
  llvm::Expected<std::unique_ptr<llvm::Module>> load(llvm::LLVMContext &context,
                                                     SiteId &base);

  /// Empty for the host's code.
  std::string arch;
  std::set<std::string> symbols;
  SourceFacts facts;
  std::string bitcode;
};

/// An object whose kernels wait for bodies has this in place of its code: the
/// command of `launch` that compiles it.
struct Recipe {
  std::string folder;
  std::vector<std::string> words;
};

struct Cargo {
  std::vector<Bodies> bodies;
  std::optional<Recipe> recipe;
  /// What objects without IR define. The linker would take these.
  std::set<std::string> hidden;
};

/// Returns `object` with a section for `cargo`. Leaves all but ELF as it is.
llvm::Expected<std::string> addCargo(llvm::StringRef object,
                                     const Cargo &cargo);

/// Of an object, a shared library, or all members of an archive.
llvm::Expected<Cargo> readCargo(llvm::MemoryBufferRef file);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_DRIVER_BODIES_H
