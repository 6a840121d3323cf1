//===- OpenMP.cpp - Clang's OpenMP code on GCC's runtime ------------------===//

#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Target/Pipeline.h"

using namespace llvm;

namespace gpurw {

/// resources/OpenMP.cpp passes this many variables to a region.
static constexpr unsigned mostSharedVariables = 128;

static Error refuse(const User &user, const Twine &what) {
  SourcePosition position;
  if (auto *call = dyn_cast<Instruction>(&user); call && call->getDebugLoc())
    position = {call->getDebugLoc()->getFilename().str(),
                call->getDebugLoc().getLine(), call->getDebugLoc().getCol()};
  return inputError("Clang, which compiles this file, cannot run " + what +
                        " on GCC's OpenMP runtime",
                    position);
}

/// Critical sections must exclude those in GCC's objects, whose locks have no
/// suffix, and whose unnamed lock is the runtime's.
static void shareLocks(Module &host) {
  for (GlobalVariable &lock : host.globals()) {
    StringRef name = lock.getName();
    if (name == ".gomp_critical_user_.var")
      lock.replaceAllUsesWith(ConstantPointerNull::get(lock.getType()));
    else if (name.starts_with(".gomp_critical_user_") &&
             name.consume_back(".var"))
      lock.setName(name.str());
  }
}

Error adaptOpenMP(Module &host, StringRef adapter) {
  if (Function *fork = host.getFunction("__kmpc_fork_call"))
    for (User *user : fork->users())
      if (cast<CallBase>(user)->arg_size() > 3 + mostSharedVariables)
        return refuse(*user, "a region that shares over " +
                                 Twine(mostSharedVariables) + " variables");
  shareLocks(host);
  // With this flag, LLVM would optimise for Clang's runtime.
  if (host.getModuleFlag("openmp")) {
    NamedMDNode *flags = host.getModuleFlagsMetadata();
    SmallVector<MDNode *> all(flags->operands());
    flags->clearOperands();
    for (MDNode *flag : all)
      if (cast<MDString>(flag->getOperand(1))->getString() != "openmp")
        flags->addOperand(flag);
  }
  if (Error error = linkLibrary(host, adapter, [](Module &library) {
        if (NamedMDNode *flags = library.getModuleFlagsMetadata())
          flags->eraseFromParent();
      }))
    return error;
  for (Function &function : host)
    if (function.isDeclaration() && !function.use_empty() &&
        (function.getName().starts_with("__kmpc_") ||
         function.getName().starts_with("__tgt_")))
      return refuse(*function.user_back(),
                    "this construct, which needs " + function.getName() + ",");
  return Error::success();
}

} // namespace gpurw
