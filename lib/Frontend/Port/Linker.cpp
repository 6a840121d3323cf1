//===- Linker.cpp - Copies in what other modules define -------------------===//

#include "llvm/Linker/Linker.h"
#include "Port.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace gpurw {
namespace {

class DefinitionLinker {
public:
  DefinitionLinker(Module &module, const PortJob &job)
      : module(module), job(job) {}

  Error run();

private:
  Expected<const GlobalValue *> find(const GlobalValue &declaration);
  Error import(ArrayRef<const GlobalValue *> definitions);
  Error bind(GlobalValue &declaration, GlobalValue &definition);

  Module &module;
  const PortJob &job;
  /// The C functions and the complex arithmetic that no device has.
  std::unique_ptr<Module> library;
  /// Null for what cannot be copied.
  DenseMap<const GlobalValue *, WeakTrackingVH> copies;
};

} // namespace

Expected<const GlobalValue *>
DefinitionLinker::find(const GlobalValue &declaration) {
  auto *function = dyn_cast<Function>(&declaration);
  StringRef symbol = getSymbol(declaration);
  if (!declaration.isDeclaration() || declaration.use_empty() ||
      symbol == "gpurw" ||
      (function
           ? isProvided(*function) && !isNamedAsHostMath(*function)
           : cast<GlobalVariable>(declaration).hasAttribute(mutableAttribute)))
    return nullptr;
  // A copy of a device variable would not be that variable.
  if (!isHostCode(declaration) && !function)
    return nullptr;
  if (!library) {
    SMDiagnostic problem;
    library = parseIRFile(job.installation.getResource("KernelLibrary.bc"),
                          problem, module.getContext());
    if (!library)
      return internalError("cannot read KernelLibrary.bc: " +
                           problem.getMessage());
  }
  Function *own = library->getFunction(symbol);
  // Here a `long double` is a double.
  if (!own && symbol.starts_with("c") && symbol.ends_with("l"))
    own = library->getFunction(symbol.drop_back());
  if (own && !own->isDeclaration())
    return own;
  return job.findElsewhere(symbol, !isHostCode(declaration));
}

/// A copy of a device function must not use its file's variables, which it
/// could not name.
static bool usesDeviceVariables(const Module &copy) {
  return isForGpu(copy) &&
         any_of(copy.globals(), [](const GlobalVariable &own) {
           return own.isDeclaration() && !isHostCode(own);
         });
}

Error DefinitionLinker::import(ArrayRef<const GlobalValue *> definitions) {
  std::unique_ptr<Module> copy = copyNeeded(definitions, job.findElsewhere);
  SmallVector<std::pair<const GlobalValue *, std::string>> names;
  for (const GlobalValue *definition : definitions) {
    copies[definition] = nullptr;
    // An alias has become the function that it names.
    GlobalValue *root =
        copy->getNamedValue(definition->getAliaseeObject()->getName());
    if (root && !root->isDeclaration())
      names.emplace_back(definition, root->getName());
  }
  if (usesDeviceVariables(*copy))
    return Error::success();
  // The linker is to join only declarations that are alike.
  std::string suffix = importMark.str() + std::to_string(copies.size());
  for (GlobalValue &global : copy->global_values()) {
    GlobalValue *other = module.getNamedValue(global.getName());
    auto *function = dyn_cast<Function>(&global);
    if (global.isDeclaration() ? other && !(function && isProvided(*function))
                               : global.hasExternalLinkage())
      global.setName(global.getName() + suffix);
  }
  if (NamedMDNode *flags = copy->getModuleFlagsMetadata())
    flags->eraseFromParent();
  copy->setTargetTriple(module.getTargetTriple());
  copy->setDataLayout(module.getDataLayout());
  if (Linker::linkModules(module, std::move(copy)))
    return internalError("cannot link a kernel with what it calls");
  for (const auto &[definition, name] : names)
    copies[definition] = module.getNamedValue(name + suffix);
  return Error::success();
}

static bool passesAlike(const Function &a, const Function &b) {
  return a.getFunctionType() == b.getFunctionType() &&
         all_of(zip(a.args(), b.args()), [](auto pair) {
           auto &[first, second] = pair;
           return first.hasByValAttr() == second.hasByValAttr();
         });
}

/// A function whose address is used needs a body with the device's ABI.
static CallInst &defineAsForwarder(Function &function) {
  function.setSubprogram(nullptr);
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  function.setLinkage(GlobalValue::InternalLinkage);
  CallInst *call = builder.CreateCall(
      &function, SmallVector<Value *>(make_pointer_range(function.args())));
  call->setAttributes(
      function.getAttributes().removeFnAttributes(function.getContext()));
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  return *call;
}

Error DefinitionLinker::bind(GlobalValue &declaration,
                             GlobalValue &definition) {
  auto *declared = dyn_cast<Function>(&declaration);
  auto *defined = dyn_cast<Function>(&definition);
  if (!declared || !defined || passesAlike(*declared, *defined)) {
    declaration.replaceAllUsesWith(
        ConstantExpr::getPointerCast(&definition, declaration.getType()));
    return Error::success();
  }
  if (redirectCall(defineAsForwarder(*declared), *defined, /*converts=*/false))
    return Error::success();
  std::vector<CallStep> chain;
  for (User *user : declared->users())
    if (auto *call = dyn_cast<CallBase>(user); call && call->getDebugLoc())
      chain = findCallChain(*call, /*chooses=*/true);
  return make_error<Refusal>(
      "a kernel calls '" + demangle(getSymbol(*declared)) +
          "', whose definition takes or returns other types than this file "
          "declares; make the two agree, or define it in a header",
      findUserStep(chain, job.facts).position, describeChain(chain, job.facts));
}

/// A device function that could not be copied is left to NVIDIA's linker.
static void rejoinDeclarations(Module &module) {
  for (Function &function : module) {
    if (!function.isDeclaration() || isHostCode(function) ||
        !function.getName().contains(importMark))
      continue;
    std::string symbol = getSymbol(function).str();
    if (Function *original = module.getFunction(symbol))
      function.replaceAllUsesWith(original);
    else
      function.setName(symbol);
  }
}

Error DefinitionLinker::run() {
  for (bool grew = true; std::exchange(grew, false);) {
    replaceThrows(module, job.facts);
    removeUnused(module);
    SmallVector<std::pair<WeakTrackingVH, const GlobalValue *>> found;
    MapVector<const Module *, SmallSetVector<const GlobalValue *, 4>> wanted;
    for (GlobalValue &global : module.global_values()) {
      Expected<const GlobalValue *> definition = find(global);
      if (!definition)
        return definition.takeError();
      if (!*definition)
        continue;
      found.emplace_back(&global, *definition);
      if (!copies.contains(*definition))
        wanted[(*definition)->getParent()].insert(*definition);
    }
    for (const auto &[source, definitions] : wanted) {
      // One device function that cannot be copied must not hold up another.
      size_t batch = isForGpu(*source) ? 1 : definitions.size();
      for (size_t first = 0; first < definitions.size(); first += batch)
        if (Error error = import(definitions.getArrayRef().slice(first, batch)))
          return error;
    }
    for (auto &[declaration, definition] : found) {
      if (Value *copy = copies[definition]) {
        grew = true;
        if (Error error =
                bind(*cast<GlobalValue>(declaration), *cast<GlobalValue>(copy)))
          return error;
      }
    }
  }
  rejoinDeclarations(module);
  for (Value *copy : make_second_range(copies))
    if (copy)
      cast<GlobalValue>(copy)->setLinkage(GlobalValue::InternalLinkage);
  return Error::success();
}

Error linkDefinitions(Module &module, const PortJob &job) {
  return DefinitionLinker(module, job).run();
}

} // namespace gpurw
