//===- Refusals.cpp - Refuses what a device cannot do ---------------------===//

#include "Port.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Target/Pipeline.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace gpurw {

char Refusal::ID = 0;

namespace {

struct Problem {
  std::string text;
  bool lacksDefinition = false;
  /// The symbol, if it is a CUDA file's own.
  std::string deviceSymbol{};
  /// A missing body may be why a variable is not known to be constant.
  bool isVariable = false;
};

} // namespace

/// What the host's libraries do and no device can, by demangled name.
static constexpr std::pair<StringLiteral, StringLiteral> hostServices[] = {
    {"^(s?rand(om|_r|48)?|[dejlmn]rand48|getrandom|std::random_device::.*)$",
     "which has state on the host; use gpurw::generator or cuRAND, or pass "
     "random "
     "numbers in an array"},
    {"^(__isoc[0-9]+_|__)?(f?(open|close|read|write|seek|tell|flush|scanf|"
     "getc|gets|putc)(64)?|v?fprintf(_chk)?|fputs|getchar|getline|perror|"
     "std(in|out|err)|std::(c(in|out|err|log)|.*(stream|filebuf|basic_ios|"
     "ios_base|basic_file|filesystem).*))$",
     "and a device has no files or streams; read and write on the host and "
     "pass arrays, or print with printf"},
    {"^(time|clock|clock_gettime|gettimeofday|u?sleep|nanosleep|getenv|system|"
     "std::chrono::.*)$",
     "which only the host's system can answer; call it on the host, and pass "
     "the result"},
    {"^(pthread_.*|omp_.*|__kmpc_.*|std::(thread|mutex|condition_variable).*)$",
     "and a device has none of the host's threads or locks; let the kernel's "
     "items do the work in parallel"},
    {"^(fe(test|raise)except|fe[gs]et(round|env)|__errno_location)$",
     "and a device has no errno, status flags or rounding modes; test the "
     "result instead"},
    {"^(__dynamic_cast|typeinfo .*)$",
     "and a device has no type information; use a virtual function"}};

static Problem explainMissing(const GlobalValue &global) {
  auto *function = dyn_cast<Function>(&global);
  constexpr unsigned sharedSpace = 3;
  if (!global.isDeclaration() || global.getAddressSpace() == sharedSpace ||
      (isForGpu(*global.getParent()) && global.hasExternalWeakLinkage()))
    return {};
  StringRef symbol = getSymbol(global);
  if (global.getName() == catchMarker)
    return {"a kernel catches an exception, which devices cannot do; test the "
            "condition instead"};
  if (global.getName() == longDoubleBitsMarker)
    return {"a kernel has a 'long double' in a union, and on a device its bits "
            "are a double's; use frexp and ldexp"};
  if (global.getName().starts_with("llvm.x86.") ||
      global.getName().ends_with("__hipstdpar_unsupported"))
    return {"a kernel uses x86 code that has no counterpart on a device ('" +
            global.getName().split("__hipstdpar").first.str() +
            "'); choose the library's portable code, as "
            "-DEIGEN_DONT_VECTORIZE does"};
  if (function && isProvided(*function))
    return {};
  if (symbol.starts_with("_ZGV") || symbol.starts_with("__cxa_guard"))
    return {"a kernel has a static variable that is initialised when it runs; "
            "make it const and give it a value that depends only on "
            "constants, or drop 'static'"};
  if (symbol.starts_with("__ubsan"))
    return {"a kernel cannot be built with -fsanitize=undefined; sanitise a "
            "plain build of the program"};
  std::string name = demangle(symbol);
  std::string start =
      (function ? "a kernel calls '" : "a kernel uses '") + name;
  if (!isHostCode(global))
    return {start +
                "', which no file in reach defines for the device; define it "
                "here or in a header, or build with 'gpu-rewrite launch nvcc "
                "-rdc=true'",
            function != nullptr, global.getName().str()};
  for (auto [pattern, advice] : hostServices)
    if (Regex(pattern).match(name))
      return {start + "', " + advice.str()};
  if (function)
    return {start + "', whose body is not in this file or in any that was "
                    "given; name its source file too, or build its library "
                    "through 'gpu-rewrite launch'",
            /*lacksDefinition=*/true};
  return {"a kernel uses the host variable '" + name +
              "'; make it constexpr, or capture a copy or pass it as an "
              "argument. A const will do unless it has a mutable member, owns "
              "heap memory, or is initialised from what may change",
          cast<GlobalVariable>(global).isConstant(), "", /*isVariable=*/true};
}

static Problem explainOperation(const Instruction &instruction) {
  Type *type = instruction.getType();
  if (type->isX86_FP80Ty() || type->isFP128Ty())
    return {"a kernel computes in a floating-point type wider than 'double', "
            "which devices lack; use 'double'"};
  if ((isa<FPToSIInst, FPToUIInst>(instruction) && type->isIntegerTy(128)) ||
      (isa<SIToFPInst, UIToFPInst>(instruction) &&
       instruction.getOperand(0)->getType()->isIntegerTy(128)))
    return {"a kernel converts between a 128-bit integer and floating point; "
            "convert its halves"};
  if (auto *local = dyn_cast<AllocaInst>(&instruction);
      local && !isa<ConstantInt>(local->getArraySize()))
    return {"a kernel has an array whose length is not a constant; give it "
            "the greatest length that it needs"};
  auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return {};
  if (call->getIntrinsicID() == Intrinsic::vastart)
    return {"a kernel calls a function with a variable list of arguments; use "
            "a template or an array"};
  if (isForGpu(*call->getModule()) || call->getCalledFunction())
    return {};
  if (call->isInlineAsm())
    return {"a kernel has inline assembly for the host; choose the library's "
            "portable code, as -DEIGEN_DONT_VECTORIZE does"};
  return {"a kernel calls through a pointer that it did not make, and the "
          "host's addresses mean nothing to a device; pass the function to the "
          "library by itself, or a lambda that calls it by name"};
}

static SmallVector<Problem, 1> findProblems(const Instruction &instruction) {
  SmallVector<Problem, 1> problems;
  auto add = [&](Problem problem) {
    if (!problem.text.empty())
      problems.push_back(std::move(problem));
  };
  SmallPtrSet<const Value *, 8> seen;
  // A callee comes last, and says more than its arguments.
  for (const Value *operand : reverse(instruction.operands()))
    forEachGlobal(operand, seen, [&](const GlobalValue *global) {
      add(explainMissing(*global));
    });
  if (isHostCode(*instruction.getFunction()))
    add(explainOperation(instruction));
  return problems;
}

static Refusal refuse(const Problem &problem, const Instruction &place,
                      const SourceFacts &facts) {
  std::vector<CallStep> chain = findCallChain(place, /*chooses=*/true);
  Refusal refusal(problem.text, findUserStep(chain, facts).position,
                  chain.size() > 1 ? describeChain(chain, facts)
                                   : std::vector<Note>());
  refusal.lacksDefinition = problem.lacksDefinition;
  return refusal;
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

/// A virtual table names every method of its class, also those that no kernel
/// calls. They fault where they would do the impossible.
static void disarm(Function &function) {
  if (Problem problem = explainMissing(function);
      problem.lacksDefinition && problem.deviceSymbol.empty() &&
      none_of(function.users(), IsaPred<CallBase>)) {
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setSubprogram(nullptr);
    insertFault(
        *IRBuilder<>(BasicBlock::Create(function.getContext(), "", &function))
             .CreateUnreachable(),
        problem.text);
  }
  for (BasicBlock &block : function) {
    for (Instruction &instruction : block) {
      SmallVector<Problem, 1> problems = findProblems(instruction);
      if (!problems.empty() && problems.front().deviceSymbol.empty()) {
        insertFault(isa<PHINode>(instruction) ? *block.getFirstInsertionPt()
                                              : instruction,
                    problems.front().text);
        break;
      }
    }
  }
}

/// Libraries have paths that a kernel's constants rule out, which only the
/// optimiser can tell. What it removes from a copy becomes a fault here.
static Error disarmDeadCode(Module &module) {
  SmallVector<WeakVH> places;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (!isa<PHINode>(instruction) &&
          any_of(findProblems(instruction),
                 [](const Problem &each) { return each.deviceSymbol.empty(); }))
        places.emplace_back(&instruction);
  if (places.empty())
    return Error::success();
  ValueToValueMapTy clones;
  std::unique_ptr<Module> copy = CloneModule(module, clones);
  auto getMark = [](size_t index) {
    return "gpurw.problem." + std::to_string(index);
  };
  for (auto [index, place] : enumerate(places)) {
    IRBuilder<> builder(cast<Instruction>(clones[place]));
    builder.CreateCall(
        copy->getOrInsertFunction(getMark(index), builder.getVoidTy()));
  }
  if (Error error =
          runPipeline(*copy, "function(sroa,early-cse,sccp,simplifycfg),ipsccp,"
                             "function(simplifycfg),globaldce"))
    return error;
  for (auto [index, place] : enumerate(places))
    if (Function *mark = copy->getFunction(getMark(index));
        place && (!mark || mark->use_empty()))
      insertFault(*cast<Instruction>(place),
                  "a kernel reached code that no device can run");
  for (Function &function : module)
    if (!function.isDeclaration())
      removeUnreachableBlocks(function);
  removeUnused(module);
  return Error::success();
}

Error finishPorting(Module &module, const SourceFacts &facts,
                    PendingRefusals &pending) {
  removeUnused(module);
  if (Error error = disarmDeadCode(module))
    return error;
  SmallPtrSet<const Function *, 8> path;
  SmallPtrSet<const Function *, 8> callers;
  if (const Function *barrier = module.getFunction(barrierFunction))
    if (const Instruction *call = findRecursion(*barrier, path, callers))
      return make_error<Refusal>(refuse(
          {"a recursive function has a barrier; use a loop"}, *call, facts));
  SmallVector<Function *> roots;
  for (Function &function : module)
    if (isRoot(function))
      roots.push_back(&function);
  SetVector<Function *> called = findReachedFunctions(roots);
  for (Function &function : module)
    if (!called.contains(&function))
      disarm(function);

  // What no other file can mend is told first.
  std::map<int, Refusal> byRank;
  for (const Function *function : reverse(called)) {
    for (const Instruction &instruction : instructions(function)) {
      for (const Problem &problem : findProblems(instruction)) {
        int rank = problem.lacksDefinition ? 1 : 2 * problem.isVariable;
        if (problem.deviceSymbol.empty() && !byRank.contains(rank))
          byRank.emplace(rank, refuse(problem, instruction, facts));
        else if (!problem.deviceSymbol.empty() &&
                 !pending.contains(problem.deviceSymbol))
          pending.emplace(problem.deviceSymbol,
                          refuse(problem, instruction, facts));
      }
    }
  }
  if (!byRank.empty())
    return make_error<Refusal>(std::move(byRank.begin()->second));
  describeFaults(module, facts);
  return Error::success();
}

} // namespace gpurw
