//===- DeviceSupport.cpp - Refuses what a device cannot do ----------------===//

#include "Globals.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Numerics/MathTable.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace gpurw {

static SourcePosition findUserPosition(const Instruction &instruction,
                                       const SourceFacts &facts,
                                       bool outermost) {
  SourcePosition found;
  for (const DILocation *at = instruction.getDebugLoc();
       at && (outermost || found.line == 0); at = at->getInlinedAt())
    if (facts.userFiles.contains(at->getFilename().str()))
      found = {at->getFilename().str(), at->getLine(), at->getColumn()};
  return found;
}

SourcePosition findUserPosition(const Function &kernel,
                                const SourceFacts &facts) {
  for (const Instruction &instruction : instructions(kernel))
    if (SourcePosition position =
            findUserPosition(instruction, facts, /*outermost=*/true);
        position.line != 0)
      return position;
  return {};
}

static std::string explainMissing(const GlobalValue &global) {
  StringRef name = global.getName();
  if (!global.isDeclaration() || name.starts_with("llvm.") ||
      name == kernelFaultFunction || name == barrierFunction ||
      name == groupMemoryFunction || findMathFunction(name))
    return "";
  if (name == catchMarker)
    return "a kernel catches an exception, which devices cannot do; test the "
           "condition instead";
  if (name.starts_with("_ZGV"))
    return "a kernel has a static variable that is initialised when it runs; "
           "drop 'static'";
  if (name.starts_with("__ubsan"))
    return "a kernel cannot be built with -fsanitize=undefined; sanitise a "
           "plain build of the program";
  if (isa<Function>(global))
    return "a kernel calls '" + demangle(name) +
           "', whose body is not in this file; if it is yours, define it here "
           "or in a header";
  return "a kernel uses the host variable '" + demangle(name) +
         "'; make it constexpr, or capture a copy in the lambda";
}

static std::string findProblem(const Instruction &instruction,
                               SmallPtrSetImpl<const Value *> &seen) {
  Type *type = instruction.getType();
  if (type->isX86_FP80Ty() || type->isFP128Ty())
    return "a kernel computes in 'long double', which devices lack; use "
           "'double'";
  if ((isa<FPToSIInst, FPToUIInst>(instruction) && type->isIntegerTy(128)) ||
      (isa<SIToFPInst, UIToFPInst>(instruction) &&
       instruction.getOperand(0)->getType()->isIntegerTy(128)))
    return "a kernel converts between a 128-bit integer and floating point; "
           "convert its halves";
  if (auto *call = dyn_cast<CallBase>(&instruction);
      call && !call->getCalledFunction())
    return "a kernel calls through a pointer or uses inline assembly; pass a "
           "lambda "
           "that calls the function by name";
  std::string problem;
  // A callee comes last, and says more than its arguments.
  for (const Value *operand : reverse(instruction.operands()))
    forEachGlobal(operand, seen, [&](const GlobalValue *global) {
      if (problem.empty())
        problem = explainMissing(*global);
    });
  return problem;
}

/// Walks from `callee` to its callers, until one is already on the `path`.
static const Instruction *
findRecursion(const Function &callee, SmallPtrSetImpl<const Function *> &path,
              SmallPtrSetImpl<const Function *> &seen) {
  path.insert(&callee);
  for (const User *user : callee.users()) {
    auto *call = dyn_cast<Instruction>(user);
    if (call && path.contains(call->getFunction()))
      return call;
    if (call && seen.insert(call->getFunction()).second)
      if (const Instruction *found =
              findRecursion(*call->getFunction(), path, seen))
        return found;
  }
  path.erase(&callee);
  return nullptr;
}

Error checkDeviceSupport(const Module &kernels, const SourceFacts &facts) {
  SmallPtrSet<const Function *, 8> path;
  SmallPtrSet<const Function *, 8> callers;
  if (const Function *barrier = kernels.getFunction(barrierFunction))
    if (const Instruction *call = findRecursion(*barrier, path, callers))
      return inputError("a recursive function has a barrier; use a loop",
                        findUserPosition(*call, facts, /*outermost=*/false));
  SmallPtrSet<const Value *, 32> seen;
  for (const Function &function : kernels)
    for (const Instruction &instruction : instructions(function))
      if (std::string problem = findProblem(instruction, seen);
          !problem.empty())
        return inputError(
            problem, findUserPosition(instruction, facts, /*outermost=*/false));
  return Error::success();
}

} // namespace gpurw
