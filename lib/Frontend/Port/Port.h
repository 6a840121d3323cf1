//===- Port.h - The steps of porting ----------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_PORT_PORT_H
#define GPU_REWRITE_LIB_FRONTEND_PORT_PORT_H

#include "gpu-rewrite/Frontend/Porting.h"
#include "gpu-rewrite/Plan/Plan.h"
#include "llvm/IR/IRBuilder.h"

namespace gpurw {

/// A call of this stands where the user's code would have caught something.
inline constexpr llvm::StringLiteral catchMarker = "gpurw.catch";

/// On a variable's declaration: its definition was in sight and may change. No
/// other file's variable of that name stands for it.
inline constexpr llvm::StringLiteral mutableAttribute = "gpurw.mutable";

/// The value of `hostAttribute` on a function that has x86's ABI.
inline constexpr llvm::StringLiteral hostAbi = "x86";

/// Is in the name of what has come from another module.
inline constexpr llvm::StringLiteral importMark = ".imported";

inline bool isForGpu(const llvm::Module &module) {
  return module.getTargetTriple().isNVPTX();
}

/// The name of `global`, less what copying and linking have added.
inline llvm::StringRef getSymbol(const llvm::GlobalValue &global) {
  return global.getName().split('.').first;
}

// Extract.cpp

/// Whether it was written for the host, and not for a GPU.
bool isHostCode(const llvm::GlobalValue &global);

/// Calls `visit` with each global that the constant `value` mentions and that
/// is not yet in `seen`.
void forEachGlobal(const llvm::Value *value,
                   llvm::SmallPtrSetImpl<const llvm::Value *> &seen,
                   llvm::function_ref<void(const llvm::GlobalValue *)> visit);

/// Copies `roots` and what they need. Only the roots keep external linkage. A
/// variable without a constant value is left as a declaration.
std::unique_ptr<llvm::Module>
copyNeeded(llvm::ArrayRef<const llvm::GlobalValue *> roots,
           const FindDefinition &findElsewhere);

/// Whether it is used from outside its module.
bool isRoot(const llvm::GlobalValue &global);
/// Erases what no root leads to.
void removeUnused(llvm::Module &module);

// Constants.cpp

/// What `variable` holds whenever a kernel could read it, or null.
llvm::Constant *findConstantValue(const llvm::GlobalVariable &variable,
                                  const FindDefinition &findElsewhere);

/// Gives a static variable its value, and removes the code that would.
void makeConstant(llvm::GlobalVariable &variable, llvm::Constant &value);

/// The name of the flag which says that `variable` has been initialised.
std::string getGuardName(const llvm::GlobalValue &variable);

// Evaluator.cpp

/// Runs the code that initialises `variable`, from `first` up to `last`. Null
/// if that depends on anything but constants, or takes too long.
llvm::Constant *evaluateInitializer(const llvm::GlobalVariable &variable,
                                    const llvm::Instruction &first,
                                    const llvm::Instruction &last,
                                    const FindDefinition &findElsewhere);

// Faults.cpp

/// Ends the block at `place` with a fault.
void insertFault(llvm::Instruction &place, const llvm::Twine &text);
/// Turns throws, failed assertions and exits into faults.
void replaceThrows(llvm::Module &module, const SourceFacts &facts);
/// Puts source lines into the faults' messages. In CUDA, a fault becomes a
/// failed assertion.
void describeFaults(llvm::Module &module, const SourceFacts &facts);

// CallChains.cpp

/// The calls that lead to `place`, innermost first and without the array
/// library's. Where a function has several, this follows a shortest way from a
/// kernel if `chooses`, and otherwise ends.
std::vector<CallStep> findCallChain(const llvm::Instruction &place,
                                    bool chooses);
/// The first of `chain` in the user's files, or else its first.
CallStep findUserStep(llvm::ArrayRef<CallStep> chain, const SourceFacts &facts);
/// One note for each step, short of the library's middle ones.
std::vector<Note> describeChain(llvm::ArrayRef<CallStep> chain,
                                const SourceFacts &facts);

// Abi.cpp

struct Passed {
  llvm::Value *value;
  /// Set if `value` points to a struct that is passed by value.
  llvm::Type *pointee = nullptr;
};

llvm::SmallVector<Passed> getArguments(llvm::CallBase &call);
/// What `call` has returned. `builder` stands after it.
Passed getResult(llvm::CallBase &call, llvm::IRBuilderBase &builder);

/// Calls `callee` as its own ABI wants. A struct that it returns in memory goes
/// to `result`. With `converts`, numbers are converted and references made as
/// in C++. Null, with nothing called, if the parameters do not fit.
llvm::CallInst *createCall(llvm::IRBuilderBase &builder, llvm::Function &callee,
                           llvm::ArrayRef<Passed> arguments,
                           llvm::Value *result, bool converts);

/// Has `call` call `callee` instead. Returns the new call, or null.
llvm::CallInst *redirectCall(llvm::CallBase &call, llvm::Function &callee,
                             bool converts);

// Linker.cpp

/// Copies in what `module` declares and others define.
llvm::Error linkDefinitions(llvm::Module &module, const PortJob &job);

// Pointers.cpp

/// Gives each call through a pointer a direct call for each function that it
/// may reach. Unless it `keepsFallback`, any other address is a fault.
void resolvePointers(llvm::Module &module, bool keepsFallback);

// HostMath.cpp and Simd.cpp

/// Whether the devices have this function, which a module only declares.
bool isProvided(const llvm::Function &function);
/// Such a name may also be one that another file of the user's defines.
bool isNamedAsHostMath(const llvm::Function &function);
/// Gives the host's math functions the form that the passes and libdevice know.
void adaptHostMath(llvm::Module &module);
/// Replaces x86's common vector intrinsics, and assembly that does nothing.
void replaceSimd(llvm::Function &function);

// Contexts.cpp

/// The replacements and hooks that the contexts may call.
std::vector<std::string> listContextFunctions(const PortJob &job);
/// Clones each function for the contexts that it runs under, and applies them.
llvm::Error applyContexts(llvm::Module &module, const PortJob &job);

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_PORT_PORT_H
