//===- Constants.cpp - Host variables that never change -------------------===//
//
// Two kinds have one value without being constants in IR: a `const` that is
// initialised at run time, and a `static` that nothing writes to, as C's tables
// of coefficients are.
//
//===----------------------------------------------------------------------===//

#include "Port.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace gpurw {

std::string getGuardName(const GlobalValue &variable) {
  StringRef symbol = getSymbol(variable);
  return "_ZGV" + (symbol.consume_front("_Z")
                       ? symbol.str()
                       : std::to_string(symbol.size()) + symbol.str());
}

/// The instructions of type `T` that take the address of `global` itself.
template <class T>
static SmallVector<T *> findDirectUsers(const Value *global) {
  SmallVector<T *> found;
  for (const User *user :
       global ? to_vector(global->users()) : SmallVector<const User *>()) {
    if (auto *instruction = dyn_cast<T>(const_cast<User *>(user)))
      found.push_back(instruction);
    else if (isa<ConstantExpr>(user) && user->stripPointerCasts() == global)
      append_range(found, findDirectUsers<T>(user));
  }
  return found;
}

namespace {

/// Follows an address through a whole program, to show that it is only read.
class Readers {
public:
  explicit Readers(const FindDefinition &findElsewhere)
      : findElsewhere(findElsewhere) {}

  bool areAll(const GlobalVariable &variable) {
    addresses.insert(&variable);
    for (size_t next = 0; next < addresses.size();)
      if (!all_of(addresses[next++]->uses(),
                  [&](const Use &use) { return follow(use); }))
        return false;
    return true;
  }

private:
  bool follow(const Use &use) {
    const User *user = use.getUser();
    if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(user)) {
      addresses.insert(user);
      return true;
    }
    if (auto *call = dyn_cast<CallBase>(user))
      return call->isArgOperand(&use) && followCall(*call, use.getOperandNo());
    if (isa<StoreInst>(user))
      return use.getOperandNo() == 0 && followLocal(user->getOperand(1));
    auto *load = dyn_cast<LoadInst>(user);
    return (load && !load->isVolatile()) || isa<ICmpInst>(user);
  }

  bool followCall(const CallBase &call, unsigned index) {
    if (call.isByValArgument(index) ||
        (call.onlyReadsMemory(index) && call.doesNotCapture(index)))
      return true;
    const Function *callee = call.getCalledFunction();
    if (callee && callee->isDeclaration() && !callee->isIntrinsic())
      callee = dyn_cast_if_present<Function>(
          findElsewhere(callee->getName(), /*forDevice=*/false));
    if (!callee || callee->isDeclaration() || index >= callee->arg_size() ||
        callee->getFunctionType() != call.getFunctionType())
      return false;
    addresses.insert(callee->getArg(index));
    return true;
  }

  /// Unoptimised code keeps each pointer in a local variable.
  bool followLocal(const Value *local) {
    return isa<AllocaInst>(local) && all_of(local->uses(), [&](const Use &use) {
             const User *user = use.getUser();
             if (isa<LoadInst>(user))
               addresses.insert(user);
             auto *note = dyn_cast<IntrinsicInst>(user);
             return isa<LoadInst>(user) ||
                    (isa<StoreInst>(user) && use.getOperandNo() == 1) ||
                    (note && note->isAssumeLikeIntrinsic());
           });
  }

  const FindDefinition &findElsewhere;
  SetVector<const Value *> addresses;
};

} // namespace

Constant *findConstantValue(const GlobalVariable &variable,
                            const FindDefinition &findElsewhere) {
  if (!variable.hasInitializer() || variable.isThreadLocal())
    return nullptr;
  auto *initial = const_cast<Constant *>(variable.getInitializer());
  if (variable.isConstant())
    return initial;
  // Clang marks the point from which on a `const` keeps its value.
  for (IntrinsicInst *last : findDirectUsers<IntrinsicInst>(&variable)) {
    if (last->getIntrinsicID() != Intrinsic::invariant_start)
      continue;
    const Instruction *first = &last->getFunction()->front().front();
    for (LoadInst *test : findDirectUsers<LoadInst>(
             variable.getParent()->getNamedValue(getGuardName(variable))))
      if (test->getFunction() == last->getFunction())
        first = test;
    return evaluateInitializer(variable, *first, *last, findElsewhere);
  }
  // Every file that has the static variable of an inline function has the same
  // uses of it.
  bool isPrivate =
      variable.hasLocalLinkage() || variable.getName().starts_with("_ZZ");
  return isPrivate && Readers(findElsewhere).areAll(variable) ? initial
                                                              : nullptr;
}

void makeConstant(GlobalVariable &variable, Constant &value) {
  variable.setInitializer(&value);
  variable.setConstant(true);
  variable.setLinkage(GlobalValue::InternalLinkage);
  SmallSetVector<Function *, 2> functions;
  for (LoadInst *test : findDirectUsers<LoadInst>(
           variable.getParent()->getNamedValue(getGuardName(variable)))) {
    BasicBlock *block = test->getParent();
    test->replaceAllUsesWith(ConstantInt::get(test->getType(), 1));
    test->eraseFromParent();
    for (Instruction &instruction : *block)
      if (auto *compare = dyn_cast<ICmpInst>(&instruction))
        if (auto *a = dyn_cast<Constant>(compare->getOperand(0)),
            *b = dyn_cast<Constant>(compare->getOperand(1));
            a && b)
          if (Constant *folded =
                  ConstantFoldCompareInstruction(compare->getPredicate(), a, b))
            compare->replaceAllUsesWith(folded);
    functions.insert(block->getParent());
  }
  for (Function *function : functions)
    removeUnreachableBlocks(*function);
}

} // namespace gpurw
