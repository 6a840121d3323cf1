//===- Closures.cpp - The constants that reach array kernels --------------===//
//
// A scalar in an expression, a capture and an argument all reach a kernel as
// fields of its closure. To see them there, the array library's templates are
// inlined into the user's code, and the rest of the library is left out.
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "gpu-rewrite/Host/Host.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Target/Pipeline.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace gpurw {

using Fields = std::map<int64_t, Type *>;

/// The real numbers that `item` reads from its closure, if it has any double.
static Fields findFields(const Function &item) {
  Fields fields;
  bool hasDouble = false;
  for (const Instruction &instruction : instructions(item)) {
    hasDouble |= instruction.getType()->isDoubleTy();
    auto *load = dyn_cast<LoadInst>(&instruction);
    APInt offset(64, 0);
    if (load && load->getType()->isFloatingPointTy() &&
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(
            item.getDataLayout(), offset, /*AllowNonInbounds=*/true) ==
            item.getArg(0))
      fields[offset.getSExtValue()] = load->getType();
  }
  return hasDouble ? fields : Fields();
}

static bool isLibraryTemplate(const Function &function) {
  ItaniumPartialDemangler demangler;
  std::string symbol = function.getName().str();
  if (function.isDeclaration() || !StringRef(symbol).contains("5gpurw") ||
      demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction())
    return false;
  std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionName(nullptr, nullptr), std::free);
  return StringRef(name.get()).starts_with("gpurw::") &&
         StringRef(name.get()).contains('<');
}

/// Leaves only the calls that can carry a value to a closure. Any other would
/// make the expression that it is given stay in memory.
static void dropCalls(Function &function,
                      const SmallPtrSetImpl<Function *> &templates,
                      GlobalVariable &unknown) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      calls.push_back(call);
  for (CallBase *call : calls) {
    if (auto *invoke = dyn_cast<InvokeInst>(call))
      call = changeToCall(invoke);
    Function *callee = call->getCalledFunction();
    if (callee && (callee->isIntrinsic() || templates.contains(callee) ||
                   callee->getName() == closureFunction))
      continue;
    if (!call->getType()->isVoidTy())
      call->replaceAllUsesWith(IRBuilder<>(call).CreateLoad(
          call->getType(), &unknown, /*isVolatile=*/true));
    call->eraseFromParent();
  }
  removeUnreachableBlocks(function);
}

static Error inlineLibrary(Module &host) {
  SmallPtrSet<Function *, 32> templates;
  for (Function &function : host) {
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
    if (isLibraryTemplate(function))
      templates.insert(&function);
  }
  auto *unknown = cast<GlobalVariable>(host.getOrInsertGlobal(
      "gpurw.unknown", Type::getInt8Ty(host.getContext())));
  for (Function *function : templates) {
    dropCalls(*function, templates, *unknown);
    function->addFnAttr(Attribute::AlwaysInline);
  }
  return runPipeline(host, "globaldce,function(sroa),always-inline,globaldce,"
                           "function(sroa,early-cse,instsimplify,simplifycfg)");
}

Expected<HostFacts> findClosureFacts(const Module &host,
                                     const Module &kernels) {
  std::map<std::string, Fields> fields;
  for (const Function &item : kernels)
    if (!item.isDeclaration() && item.hasExternalLinkage() &&
        item.arg_size() > 0)
      if (Fields found = findFields(item); !found.empty())
        fields[item.getName().str()] = std::move(found);
  HostFacts facts;
  if (fields.empty() || !host.getFunction(closureFunction))
    return facts;
  std::unique_ptr<Module> copy = CloneModule(host);
  if (Error error = inlineLibrary(*copy))
    return error;
  Function *marker = copy->getFunction(closureFunction);
  if (!marker)
    return facts;

  HostMemory memory(*copy);
  // The rules try only a few launches of a kernel, so no two should be alike.
  std::map<std::string, std::set<std::map<int64_t, std::vector<double>>>>
      launches;
  for (const User *call : marker->users()) {
    std::string item = call->getOperand(0)->getName().str();
    for (const HostAddress &closure : memory.resolve(call->getOperand(1))) {
      std::map<int64_t, std::vector<double>> constants;
      for (auto [offset, type] : fields[item])
        constants[offset] = memory.readConstants(
            {closure.object, closure.offset + offset}, type);
      launches[item].insert(constants);
    }
  }
  for (const auto &[item, all] : launches)
    for (const auto &launch : all)
      for (const auto &[offset, constants] : launch)
        append_range(facts[{item, 0, offset}].constants, constants);
  return facts;
}

} // namespace gpurw
