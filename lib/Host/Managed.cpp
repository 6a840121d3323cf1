//===- Managed.cpp - The host's view of managed variables -----------------===//

#include "Stubs.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace gpurw {

namespace {

class Redirector {
public:
  explicit Redirector(Module &host);

  void redirect(GlobalVariable &variable);
  /// Has the tables that the program can name filled as it starts, since any
  /// file may read them.
  Error fillNamedTables();

private:
  /// Makes the tables that hold `part` of an address wait for the runtime too.
  void deferTables(Constant &part);
  void reregister(CallBase &registration, GlobalVariable &pointer);
  /// Has each instruction that uses `global` start the runtime, and use what
  /// `read` gives.
  void guardUses(GlobalVariable &global,
                 function_ref<Value *(IRBuilderBase &)> read);

  Module &host;
  PointerType *pointerType;
  /// Loads the device code the first time that it is called.
  Function *start;
  /// In that function, once the code is loaded.
  Instruction *afterLoading;
  const GlobalVariable *namedTable = nullptr;
};

} // namespace

Redirector::Redirector(Module &host)
    : host(host), pointerType(PointerType::getUnqual(host.getContext())) {
  IRBuilder<> builder(host.getContext());
  auto addVariable = [&](Type *type, StringRef name) {
    return new GlobalVariable(host, type, /*isConstant=*/false,
                              GlobalValue::InternalLinkage,
                              Constant::getNullValue(type), name);
  };
  GlobalVariable *handle = addVariable(pointerType, "gpurw.module");
  GlobalVariable *isLoaded =
      addVariable(builder.getInt8Ty(), "gpurw.is_loaded");
  if (Function *registrar = host.getFunction("__cuda_register_globals"))
    IRBuilder<>(&registrar->front().front())
        .CreateStore(registrar->getArg(0), handle);

  start =
      Function::Create(FunctionType::get(builder.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "gpurw.load_module", host);
  start->setDoesNotThrow();
  auto addBlock = [&] {
    return BasicBlock::Create(host.getContext(), "", start);
  };
  builder.SetInsertPoint(addBlock());
  BasicBlock *loading = addBlock();
  BasicBlock *done = addBlock();
  LoadInst *test =
      builder.CreateAlignedLoad(builder.getInt8Ty(), isLoaded, Align());
  test->setAtomic(AtomicOrdering::Acquire);
  builder.CreateCondBr(builder.CreateIsNull(test), loading, done);
  builder.SetInsertPoint(loading);
  Value *result = builder.CreateCall(
      host.getOrInsertFunction("__cudaInitModule", builder.getInt8Ty(),
                               pointerType),
      builder.CreateLoad(pointerType, handle));
  StoreInst *note = builder.CreateAlignedStore(result, isLoaded, Align());
  note->setAtomic(AtomicOrdering::Release);
  afterLoading = note;
  builder.CreateBr(done);
  builder.SetInsertPoint(done);
  builder.CreateRetVoid();
}

void Redirector::guardUses(GlobalVariable &global,
                           function_ref<Value *(IRBuilderBase &)> read) {
  convertUsersOfConstantsToInstructions(&global);
  DenseMap<Instruction *, Value *> values;
  for (Use *use : to_vector(make_pointer_range(global.uses()))) {
    auto *place = dyn_cast<Instruction>(use->getUser());
    if (!place)
      continue;
    if (auto *merge = dyn_cast<PHINode>(place))
      place = merge->getIncomingBlock(*use)->getTerminator();
    Value *&value = values[place];
    if (!value) {
      IRBuilder<> builder(place);
      if (place->getFunction() != start)
        builder.CreateCall(start);
      value = read(builder);
    }
    use->set(value);
  }
}

void Redirector::deferTables(Constant &part) {
  for (User *user : to_vector(part.users())) {
    auto *table = dyn_cast<GlobalVariable>(user);
    if (!table) {
      if (auto *whole = dyn_cast<Constant>(user);
          whole && !isa<GlobalValue>(whole))
        deferTables(*whole);
    } else if (!table->hasAppendingLinkage() &&
               table->getName() != "__clang_gpu_used_external") {
      IRBuilder<>(afterLoading)
          .CreateAlignedStore(table->getInitializer(), table,
                              table->getAlign());
      table->setInitializer(Constant::getNullValue(table->getValueType()));
      table->setConstant(false);
      if (table->hasPrivateLinkage())
        guardUses(*table, [&](IRBuilderBase &) { return table; });
      else
        namedTable = table;
    }
  }
}

Error Redirector::fillNamedTables() {
  if (!namedTable)
    return Error::success();
  // Relocatable code is registered only when the last file has started.
  if (!host.getFunction("__cudaRegisterFatBinary") ||
      host.getFunction("__cudaRegisterFatBinary")->use_empty())
    return inputError(
        "'" + demangle(namedTable->getName()) +
        "' is initialised with the address of a __managed__ variable, which is "
        "not known that early; assign it in a function");
  IRBuilder<>(host.getFunction("__cuda_module_ctor")->back().getTerminator())
      .CreateCall(start);
  return Error::success();
}

/// The two functions have the same parameters.
void Redirector::reregister(CallBase &registration, GlobalVariable &pointer) {
  registration.setCalledFunction(host.getOrInsertFunction(
      "__cudaRegisterManagedVar", registration.getFunctionType()));
  registration.setArgOperand(1, &pointer);
}

void Redirector::redirect(GlobalVariable &variable) {
  auto *pointer = new GlobalVariable(
      host, pointerType, /*isConstant=*/false, variable.getLinkage(),
      variable.isDeclaration() ? nullptr
                               : ConstantPointerNull::get(pointerType));
  pointer->takeName(&variable);
  pointer->setComdat(variable.getComdat());
  pointer->setVisibility(variable.getVisibility());
  for (const auto &[name, registration] :
       findRegistrations(host, /*ofVariables=*/true))
    if (getRegistered(registration) == &variable)
      reregister(*registration, *pointer);
  deferTables(variable);
  guardUses(variable, [&](IRBuilderBase &builder) {
    return builder.CreateLoad(pointerType, pointer);
  });
  variable.replaceAllUsesWith(pointer);
  variable.eraseFromParent();
}

Error redirectManagedVariables(Module &host) {
  std::optional<Redirector> redirector;
  for (GlobalVariable *variable :
       to_vector(make_pointer_range(host.globals()))) {
    if (variable->getSection() != managedSection)
      continue;
    if (!redirector)
      redirector.emplace(host);
    redirector->redirect(*variable);
  }
  return redirector ? redirector->fillNamedTables() : Error::success();
}

} // namespace gpurw
