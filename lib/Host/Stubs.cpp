//===- Stubs.cpp - How Clang registers and launches kernels ---------------===//

#include "Stubs.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gpurw {

bool isLaunch(const CallBase &call) {
  StringRef name = call.getCalledOperand()->getName();
  name.consume_back("_ptsz");
  return (name == "cudaLaunchKernel" ||
          name == "cudaLaunchCooperativeKernel") &&
         call.arg_size() > Stream;
}

std::map<std::string, CallBase *> findRegistrations(Module &host,
                                                    bool ofVariables) {
  std::map<std::string, CallBase *> registrations;
  if (Function *registrar = host.getFunction(
          ofVariables ? "__cudaRegisterVar" : "__cudaRegisterFunction"))
    for (User *user : registrar->users())
      if (auto *call = dyn_cast<CallBase>(user); call && call->arg_size() > 3)
        if (StringRef name; getConstantStringInfo(call->getArgOperand(2), name))
          registrations[name.str()] = call;
  return registrations;
}

} // namespace gpurw
