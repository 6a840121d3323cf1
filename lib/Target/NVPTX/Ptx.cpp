//===- Ptx.cpp - From LLVM IR to PTX --------------------------------------===//

#include "../LongFunctions.h"
#include "../Optimizer.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Target/NVPTX.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace gpurw {

/// What the CUDA driver itself provides to device code.
static bool isSystemCall(StringRef name) {
  return is_contained({"vprintf", "malloc", "free", "__assertfail"}, name) ||
         name.starts_with("cudaGraph");
}

const GlobalObject *findUndefined(const Module &module) {
  for (const GlobalObject &global : module.global_objects()) {
    // Dynamic shared memory is declared and never defined.
    constexpr unsigned sharedSpace = 3;
    if (!global.isDeclaration() || global.use_empty() ||
        global.getName().starts_with("llvm.") ||
        global.getAddressSpace() == sharedSpace ||
        global.hasExternalWeakLinkage() || isSystemCall(global.getName()))
      continue;
    return &global;
  }
  return nullptr;
}

/// The driver's `vprintf` takes the arguments as the members of a struct.
static void lowerPrintf(Module &module) {
  Function *print = module.getFunction("printf");
  while (print && !print->use_empty() && isa<CallInst>(print->user_back())) {
    auto *call = cast<CallInst>(print->user_back());
    SmallVector<Type *> types;
    for (Value *argument : drop_begin(call->args()))
      types.push_back(argument->getType());
    auto *type = StructType::get(module.getContext(), types);
    Value *packed =
        IRBuilder<>(&call->getFunction()->front().front()).CreateAlloca(type);
    IRBuilder<> builder(call);
    for (unsigned index = 0; index < types.size(); ++index)
      builder.CreateStore(call->getArgOperand(index + 1),
                          builder.CreateStructGEP(type, packed, index));
    call->replaceAllUsesWith(builder.CreateCall(
        module.getOrInsertFunction("vprintf", call->getType(),
                                   builder.getPtrTy(), builder.getPtrTy()),
        {call->getArgOperand(0), packed}));
    call->eraseFromParent();
  }
}

/// The virtual table of an abstract class points to this, and nvcc provides it.
static void definePureVirtual(Module &module) {
  Function *function = module.getFunction("__cxa_pure_virtual");
  if (!function || !function->isDeclaration())
    return;
  function->setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", function));
  builder.CreateIntrinsic(Intrinsic::trap, {});
  builder.CreateUnreachable();
}

static void annotateManagedVariables(Module &module) {
  LLVMContext &context = module.getContext();
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getSection() != managedSection)
      continue;
    variable.setSection("");
    module.getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(
            MDNode::get(context, {ConstantAsMetadata::get(&variable),
                                  MDString::get(context, "managed"),
                                  ConstantAsMetadata::get(ConstantInt::get(
                                      Type::getInt32Ty(context), 1))}));
  }
}

/// libdevice works out the error of a rounded product, as in `x - u` after
/// `u = a * b`, and then goes on with `u`. LLVM would fuse the product into
/// that difference although it has other uses, which costs `powf` and `tgammaf`
/// their last digits. nvcc does not.
static void protectSharedProducts(Function &function) {
  auto isSum = [](const User *user) {
    return is_contained({Instruction::FAdd, Instruction::FSub},
                        cast<Instruction>(user)->getOpcode());
  };
  for (Instruction &product : instructions(function)) {
    if (product.getOpcode() != Instruction::FMul ||
        none_of(product.users(), isSum) || all_of(product.users(), isSum))
      continue;
    Value *fenced = IRBuilder<>(product.getNextNode())
                        .CreateArithmeticFence(&product, product.getType());
    product.replaceUsesWithIf(fenced,
                              [&](Use &use) { return isSum(use.getUser()); });
  }
}

/// A library's special function has a long math call in each of dozens of
/// branches. Inlining them all gains nothing, and costs ptxas minutes.
static void keepManyMathCalls(Function &function) {
  constexpr size_t mostInlinedCalls = 24;
  constexpr unsigned longestShortCallee = 50;
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction))
      if (Function *callee = call->getCalledFunction();
          callee && callee->getName().starts_with("__nv_") &&
          callee->getInstructionCount() > longestShortCallee)
        calls.push_back(call);
  if (calls.size() > mostInlinedCalls)
    for (CallInst *call : calls)
      call->setIsNoInline();
}

/// The other form spends four more instructions on subnormals.
static void flushRoots(Module &module) {
  if (Function *root = Intrinsic::getDeclarationIfExists(
          &module, Intrinsic::nvvm_sqrt_approx_f))
    for (User *user : to_vector(root->users()))
      if (auto *call = cast<CallInst>(user);
          call->getFunction()
              ->getDenormalMode(APFloat::IEEEsingle())
              .outputsAreZero())
        call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
            &module, Intrinsic::nvvm_sqrt_approx_ftz_f));
}

/// Some of LLVM's settings can only be reached through its command line.
static void setOption(StringRef name, StringRef value) {
  if (cl::Option *option = cl::getRegisteredOptions().lookup(name)) {
    option->reset();
    option->addOccurrence(0, name, value);
  }
}

Error optimizeForPtx(Module &module, const PtxTarget &target) {
  // Clang's driver sets this for every NVPTX compilation.
  setOption("enable-memcpyopt-without-libcalls", "true");
  // nvcc rounds `sqrtf` correctly unless it is asked for fast math. Clang never
  // does.
  setOption("nvvm-reflect-add", target.flushesSubnormals
                                    ? "__CUDA_PREC_SQRT=0"
                                    : "__CUDA_PREC_SQRT=1");

  definePureVirtual(module);
  lowerPrintf(module);
  if (Error error = linkLibrary(module, target.libdevice, [&](Module &library) {
        for (Function &function : library) {
          if (function.isIntrinsic())
            continue;
          function.setConvergent();
          function.setDoesNotThrow();
          function.addFnAttr("no-trapping-math", "true");
          if (target.flushesSubnormals)
            function.addFnAttr("denormal-fp-math-f32",
                               "preserve-sign,preserve-sign");
        }
      }))
    return error;
  for (Function &function : module)
    if (function.getName().starts_with("__nv_") ||
        function.getName().starts_with("__internal_"))
      protectSharedProducts(function);
    else if (function.hasFnAttribute(hostAttribute))
      keepManyMathCalls(function);
  Optimizer optimizer(module.getTargetTriple(), target.arch, target.feature);
  if (Error error = optimizer.run(module, "default<O3>", /*vectorizes=*/true))
    return error;
  flushRoots(module);
  annotateManagedVariables(module);
  return Error::success();
}

void keepCountersNarrow(Module &module) {
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function)) {
      auto *counter = dyn_cast<PHINode>(&instruction);
      BinaryOperator *next = nullptr;
      Value *start = nullptr;
      Value *step = nullptr;
      if (counter && counter->getType()->isIntegerTy(32) &&
          matchSimpleRecurrence(counter, next, start, step) &&
          !isa<Constant>(step))
        next->dropPoisonGeneratingFlags();
    }
  }
}

Expected<std::string> emitPtx(Module &module, const PtxTarget &target) {
  Optimizer optimizer(module.getTargetTriple(), target.arch, target.feature);
  if (target.fusesFreely)
    optimizer.getMachine().Options.AllowFPOpFusion = FPOpFusion::Fast;
  // The comment on a line directive repeats its path, and ptxas takes only
  // ASCII.
  if (!module.debug_compile_units().empty())
    optimizer.getMachine().Options.MCOptions.AsmVerbose = false;
  SmallString<0> ptx;
  raw_svector_ostream os(ptx);
  legacy::PassManager passes;
  if (optimizer.getMachine().addPassesToEmitFile(passes, os, nullptr,
                                                 CodeGenFileType::AssemblyFile))
    return internalError("LLVM cannot emit PTX");
  LongFunctionGate gate(module);
  passes.run(module);
  return std::string(ptx);
}

} // namespace gpurw
