//===- Callers.cpp - The functions that lead to others --------------------===//

#include "gpu-rewrite/Target/Callers.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace gpurw {

SetVector<Function *> findCallers(Module &module, ArrayRef<StringRef> names) {
  SetVector<Function *> callers;
  auto addCallers = [&](Function &callee) {
    for (User *user : callee.users())
      if (auto *instruction = dyn_cast<Instruction>(user))
        callers.insert(instruction->getFunction());
  };
  for (StringRef name : names)
    if (Function *function = module.getFunction(name))
      addCallers(*function);
  for (size_t next = 0; next < callers.size();)
    addCallers(*callers[next++]);
  return callers;
}

} // namespace gpurw
