//===- Faults.cpp - What becomes of throws and assertions -----------------===//
//
// A device cannot unwind. Code that can only end in a throw, an abort or an
// exit is replaced by a fault, which also drops the strings and streams that it
// would have used.
//
//===----------------------------------------------------------------------===//

#include "Port.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace gpurw {

using Blocks = df_iterator_default_set<BasicBlock *>;

/// The blocks from which an instruction that passes `test` can be reached.
static Blocks findLeadingTo(Function &function,
                            function_ref<bool(const Instruction &)> test) {
  Blocks blocks;
  for (BasicBlock &block : function)
    if (any_of(block, test))
      for_each(inverse_depth_first_ext(&block, blocks), [](BasicBlock *) {});
  return blocks;
}

static Blocks findReturning(Function &function) {
  return findLeadingTo(function, IsaPred<ReturnInst>);
}

/// A library's handler is dropped, so that what it would have caught is an
/// error. The user is told of their own.
static void removeHandlers(Function &function, const SourceFacts &facts) {
  if (!function.hasPersonalityFn())
    return;
  Blocks returning = findReturning(function);
  for (BasicBlock &block : function) {
    auto *invoke = dyn_cast<InvokeInst>(block.getTerminator());
    if (!invoke)
      continue;
    // A handler that only cleans up, or throws again, never gets to a return.
    if (const DILocation *at = invoke->getDebugLoc();
        at && returning.contains(invoke->getUnwindDest()) &&
        facts.userFiles.contains(at->getFilename().str())) {
      IRBuilder<> builder(&*function.front().getFirstInsertionPt());
      builder.SetCurrentDebugLocation(at);
      builder.CreateCall(function.getParent()->getOrInsertFunction(
          catchMarker, builder.getVoidTy()));
    }
    changeToCall(invoke);
  }
  removeUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
}

static StringRef getText(const Value *value) {
  StringRef text;
  value = value->stripPointerCasts();
  return isa<GlobalVariable>(value) && getConstantStringInfo(value, text)
             ? text.trim()
             : "";
}

/// A `printf` that comes before any other call of the block still runs.
static Instruction &findFaultPlace(BasicBlock &block) {
  Instruction *place = &*block.getFirstInsertionPt();
  for (Instruction &instruction : block) {
    auto *call = dyn_cast<CallInst>(&instruction);
    StringRef name = call ? call->getCalledOperand()->getName() : "llvm.";
    if (name == "printf" || name == "vprintf")
      place = call->getNextNode();
    else if (!name.starts_with("llvm.") && !name.starts_with("gpurw."))
      break;
  }
  return *place;
}

void insertFault(Instruction &place, const Twine &text) {
  IRBuilder<> builder(&place);
  FunctionCallee fault = place.getModule()->getOrInsertFunction(
      kernelFaultFunction, builder.getVoidTy(), builder.getPtrTy());
  builder.CreateCall(fault, builder.CreateGlobalString(text.str()))
      ->setDoesNotReturn();
  changeToUnreachable(&place);
}

namespace {

class ThrowReplacer {
public:
  /// Finds the functions that always raise.
  ThrowReplacer(Module &module, const SourceFacts &facts) : facts(facts) {
    for (Function &function : module)
      if (function.isDeclaration() && !function.isIntrinsic() &&
          function.getName() != kernelFaultFunction &&
          (is_contained({"__cxa_throw", "__cxa_rethrow", "__cxa_bad_cast",
                         "__cxa_throw_bad_array_new_length"},
                        function.getName()) ||
           (function.doesNotReturn() && isHostCode(function))))
        raisers.insert(&function);
    for (size_t next = 0; next < raisers.size(); ++next) {
      for (User *user : raisers[next]->users()) {
        auto *call = dyn_cast<CallInst>(user);
        if (!call || !raises(*call))
          continue;
        Function *caller = call->getFunction();
        callers.insert(caller);
        if (!isa<UnreachableInst>(call->getNextNode()))
          changeToUnreachable(call->getNextNode());
        if (!findReturning(*caller).contains(&caller->front()))
          raisers.insert(caller);
      }
    }
  }

  void run() {
    // The messages are found first, while the throwing functions are whole.
    SmallVector<std::tuple<BasicBlock *, DebugLoc, std::string>> faults;
    for (Function *function : callers) {
      Blocks returning = findReturning(*function);
      Blocks raising = findLeadingTo(
          *function, [&](const Instruction &each) { return raises(each); });
      for (BasicBlock &block : *function)
        if (raising.contains(&block) && !returning.contains(&block) &&
            (block.isEntryBlock() ||
             any_of(predecessors(&block), [&](BasicBlock *before) {
               return returning.contains(before);
             })))
          faults.emplace_back(&block, findRaise(block)->getDebugLoc(),
                              findText(block, 0));
    }
    for (auto &[block, location, text] : faults) {
      Instruction &first = findFaultPlace(*block);
      first.setDebugLoc(location);
      insertFault(first, "a kernel threw an exception or failed an assertion" +
                             (text.empty() ? "" : ": " + text));
    }
    for (Function *function : callers)
      removeUnreachableBlocks(*function);
  }

private:
  bool isUsers(const Function &function) const {
    const DISubprogram *source = function.getSubprogram();
    return source && facts.userFiles.contains(source->getFilename().str());
  }

  bool raises(const Instruction &instruction) const {
    auto *call = dyn_cast<CallInst>(&instruction);
    // The user's own line says more than that of a library which calls it.
    return call && raisers.contains(call->getCalledFunction()) &&
           (!isUsers(*call->getCalledFunction()) ||
            isUsers(*call->getFunction()));
  }

  const CallInst *findRaise(const BasicBlock &first) const {
    for (const BasicBlock *block : depth_first(&first))
      for (const Instruction &instruction : *block)
        if (raises(instruction))
          return cast<CallInst>(&instruction);
    return nullptr;
  }

  /// The first string that is passed on: a message, or what was asserted.
  std::string findText(const BasicBlock &first, unsigned depth) const {
    for (const BasicBlock *block : depth_first(&first))
      for (const Instruction &instruction : *block)
        if (auto *call = dyn_cast<CallInst>(&instruction);
            call && call->getIntrinsicID() == Intrinsic::not_intrinsic &&
            (call->getParent() != &first ||
             !call->comesBefore(
                 &findFaultPlace(const_cast<BasicBlock &>(first)))))
          for (const Value *argument : call->args())
            if (StringRef text = getText(argument); !text.empty())
              return text.str();
    const CallInst *raise = findRaise(first);
    if (std::string name =
            raise ? demangle(raise->getCalledOperand()->getName()) : "";
        name.starts_with("std::__throw_"))
      return "std::" +
             StringRef(name).split("__throw_").second.split('(').first.str();
    return raise && depth < 4 && !raise->getCalledFunction()->isDeclaration()
               ? findText(raise->getCalledFunction()->front(), depth + 1)
               : "";
  }

  const SourceFacts &facts;
  SetVector<Function *> raisers;
  SetVector<Function *> callers;
};

} // namespace

void replaceThrows(Module &module, const SourceFacts &facts) {
  for (Function &function : module)
    removeHandlers(function, facts);
  ThrowReplacer(module, facts).run();
}

static std::string spellLine(const SourcePosition &position) {
  return position.file + ":" + std::to_string(position.line);
}

void describeFaults(Module &module, const SourceFacts &facts) {
  Function *fault = module.getFunction(kernelFaultFunction);
  if (!fault)
    return;
  StringMap<Constant *> strings;
  for (User *user : to_vector(fault->users())) {
    auto *call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    auto getString = [&](StringRef text) {
      Constant *&string = strings[text];
      return string ? string : string = builder.CreateGlobalString(text);
    };
    std::vector<CallStep> chain = findCallChain(*call, /*chooses=*/false);
    CallStep own = findUserStep(chain, facts);
    std::string text = getText(call->getArgOperand(0)).str();
    if (!chain.empty() && chain.front() != own)
      text += "\n  at " + spellLine(chain.front().position);
    std::set<std::string> told{spellLine(own.position)};
    for (const CallStep &step : chain)
      if (facts.userFiles.contains(step.position.file) &&
          told.insert(spellLine(step.position)).second)
        text += "\n  called from " + spellLine(step.position);
    if (!isForGpu(module)) {
      call->setArgOperand(
          0, getString(chain.empty() ? text
                                     : spellLine(own.position) + ": " + text));
      continue;
    }
    Type *pointer = builder.getPtrTy();
    builder.CreateCall(
        module.getOrInsertFunction("__assertfail", builder.getVoidTy(), pointer,
                                   pointer, builder.getInt32Ty(), pointer,
                                   builder.getInt64Ty()),
        {getString(text), getString(own.position.file),
         builder.getInt32(own.position.line), getString(own.function),
         builder.getInt64(1)});
    builder.CreateIntrinsic(Intrinsic::trap, {});
    call->eraseFromParent();
  }
  removeUnused(module);
}

} // namespace gpurw
