//===- WideWork.cpp - The 64-bit work that is left ------------------------===//

#include "gpu-rewrite/Target/WideWork.h"
#include "gpu-rewrite/Numerics/MathTable.h"
#include "gpu-rewrite/Target/Pipeline.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace gpurw {

/// What folds and removes work. It has no pass that moves or merges
/// instructions, since those would lose their lines.
static constexpr StringLiteral pipeline =
    "function(sroa,sccp,instcombine<no-verify-fixpoint>,"
    "simplifycfg<no-speculate-blocks>,loop(loop-rotate,loop-unroll-full),sroa,"
    "sccp,instcombine<no-verify-fixpoint>,adce)";

static bool isMathCall(const Instruction &instruction) {
  auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() &&
         (callee->isIntrinsic() || callee->getName().starts_with("__nv_") ||
          findMathFunction(callee->getName()));
}

static bool isComputation(const Instruction &instruction) {
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst>(
             instruction) ||
         isMathCall(instruction);
}

static bool isPrintf(const User *user) {
  auto *call = dyn_cast<CallBase>(user);
  return call && call->getCalledOperand()->getName().ends_with("printf");
}

static bool handsToPrintf(const Instruction &instruction) {
  auto *store = dyn_cast<StoreInst>(&instruction);
  return isPrintf(&instruction) ||
         (store &&
          any_of(getUnderlyingObject(store->getPointerOperand())->users(),
                 isPrintf));
}

static bool isFree(const Instruction &instruction) {
  auto *call = dyn_cast<CallBase>(&instruction);
  StringRef name = call ? call->getCalledOperand()->getName() : "";
  return isa<SelectInst, UnaryOperator, BitCastInst>(instruction) ||
         name.contains("fabs") || name.contains("copysign") ||
         name.contains("_as_") || name.contains("hiint") ||
         name.contains("loint") || name.contains("hiloint") ||
         name.contains(".ldg.");
}

static std::optional<WideInstruction::Kind>
classify(const Instruction &instruction) {
  using enum WideInstruction::Kind;
  auto isDouble = [](const Value *value) {
    return value->getType()->getScalarType()->isDoubleTy();
  };
  if (instruction.getType()->isIntegerTy(64) &&
      (instruction.isIntDivRem() ||
       (instruction.getOpcode() == Instruction::Mul &&
        !all_of(instruction.operands(),
                IsaPred<ZExtInst, SExtInst, Constant>))))
    return Integer;
  if ((!isComputation(instruction) && !isa<AtomicRMWInst>(instruction)) ||
      isFree(instruction) ||
      (!isDouble(&instruction) && none_of(instruction.operands(), isDouble)))
    return std::nullopt;
  return isa<CastInst>(instruction) ? Conversion : Double;
}

/// The instructions of `function` that are folded, or only printed.
static DenseSet<const Value *> findHarmless(Function &function) {
  std::vector<Instruction *> all;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    append_range(all, make_pointer_range(*block));
  DenseSet<const Value *> harmless;
  for (Instruction *instruction : all)
    if (isComputation(*instruction) &&
        any_of(instruction->operands(),
               [](Value *in) { return in->getType()->isFloatingPointTy(); }) &&
        all_of(instruction->operands(), [&](Value *operand) {
          return isa<Constant>(operand) || harmless.contains(operand);
        }))
      harmless.insert(instruction);
  DenseSet<const Value *> printed;
  for (Instruction *instruction : reverse(all))
    if (handsToPrintf(*instruction) ||
        ((isComputation(*instruction) || isa<PHINode>(instruction)) &&
         (!instruction->use_empty() || !isa<IntrinsicInst>(instruction)) &&
         all_of(instruction->users(),
                [&](User *user) { return printed.contains(user); })))
      printed.insert(instruction);
  harmless.insert_range(printed);
  return harmless;
}

static void locate(const Instruction &instruction, const SourceFacts &facts,
                   WideInstruction &found) {
  for (const DILocation *at = instruction.getDebugLoc(); at;
       at = at->getInlinedAt()) {
    if (at->getLine() == 0 ||
        !facts.userFiles.contains(at->getFilename().str()))
      continue;
    found.site = at->getDiscriminator();
    found.position = {at->getFilename().str(), at->getLine(), at->getColumn()};
    return;
  }
}

Expected<std::vector<WideInstruction>>
findWideWork(Module &module, ArrayRef<std::string> kernels,
             const SourceFacts &facts) {
  if (Error error = runPipeline(module, pipeline))
    return error;
  std::vector<WideInstruction> work;
  SetVector<Function *> functions;
  size_t next = 0;
  for (const std::string &kernel : kernels) {
    for (functions.insert(module.getFunction(kernel)); next < functions.size();
         ++next) {
      DenseSet<const Value *> harmless = findHarmless(*functions[next]);
      for (Instruction &instruction : instructions(functions[next])) {
        if (auto *call = dyn_cast<CallBase>(&instruction))
          if (Function *callee = call->getCalledFunction();
              callee && !callee->isDeclaration())
            functions.insert(callee);
        std::optional<WideInstruction::Kind> kind = classify(instruction);
        if (!kind || harmless.contains(&instruction))
          continue;
        WideInstruction found{*kind, noSite, {}, kernel};
        locate(instruction, facts, found);
        if (found.position.line != 0)
          work.push_back(std::move(found));
      }
    }
  }
  return work;
}

} // namespace gpurw
