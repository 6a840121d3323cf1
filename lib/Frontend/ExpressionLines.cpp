//===- ExpressionLines.cpp - Ties library code to the user's lines --------===//
//
// The arithmetic of `a + exp(b)` is all in the array library's headers. So each
// node of an expression is wrapped in a function that seems to call it from the
// user's line. Remarks then point there, and comments there steer it.
//
//===----------------------------------------------------------------------===//

#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpurw {

static std::optional<Action> findAction(const DILocation &at,
                                        const SourceFacts &facts) {
  std::optional<Action> action;
  for (const Directive &directive : facts.directives)
    if (directive.kernels.empty() &&
        directive.lines.contains(at.getFilename(), at.getLine()) &&
        action != Action::Keep)
      action = directive.action;
  return action;
}

/// Empty if no context is attached there.
static std::string spellContexts(const DILocation &at,
                                 const SourceFacts &facts) {
  std::string names;
  for (const Attachment &attachment : facts.attachments)
    if (attachment.lines.contains(at.getFilename(), at.getLine()))
      names += "." + attachment.context;
  return names;
}

/// Lines whose expressions have one type share a kernel. This gives those under
/// contexts their own, by copying the library's functions on the way to it.
/// Returns the contexts that have kernels.
static std::set<std::string> separateByContexts(Module &host,
                                                const SourceFacts &facts) {
  auto isUsers = [&](const DIScope *scope) {
    return scope && facts.userFiles.contains(scope->getFilename().str());
  };
  SetVector<Function *> shared;
  SmallVector<std::pair<CallBase *, std::string>> entries;
  for (StringRef name : {kernelImageFunction, closureFunction})
    if (Function *marker = host.getFunction(name))
      for (User *user : marker->users())
        shared.insert(cast<Function>(user->getOperand(0)));
  for (size_t next = 0; next < shared.size(); ++next) {
    for (User *user : shared[next]->users()) {
      auto *call = dyn_cast<CallBase>(user);
      const DILocation *at = call ? call->getDebugLoc().get() : nullptr;
      if (call && !isUsers(call->getFunction()->getSubprogram()))
        shared.insert(call->getFunction());
      else if (at && call->getCalledFunction() == shared[next] &&
               !spellContexts(*at, facts).empty())
        entries.emplace_back(call, spellContexts(*at, facts));
    }
  }
  std::map<std::pair<Function *, std::string>, Function *> copies;
  while (!entries.empty()) {
    auto [call, contexts] = entries.pop_back_val();
    for (Use &operand : call->operands()) {
      auto *original = dyn_cast<Function>(operand);
      if (!shared.contains(original))
        continue;
      Function *&copy = copies[{original, contexts}];
      if (!copy) {
        ValueToValueMapTy unused;
        copy = CloneFunction(original, unused);
        copy->setName(original->getName() + contexts);
        copy->setComdat(nullptr);
        copy->setLinkage(GlobalValue::InternalLinkage);
        for (Instruction &instruction : instructions(copy))
          if (auto *inner = dyn_cast<CallBase>(&instruction))
            entries.emplace_back(inner, contexts);
      }
      operand = copy;
    }
  }
  // An original that nothing calls any more must not ask for a kernel.
  SetVector<Function *> replaced(from_range,
                                 make_first_range(make_first_range(copies)));
  while (replaced.remove_if([](Function *original) {
    if (!original->use_empty() || !original->isDiscardableIfUnused())
      return false;
    original->dropAllReferences();
    original->setComdat(nullptr);
    original->setLinkage(GlobalValue::ExternalLinkage);
    return true;
  })) {
  }
  auto contexts = make_second_range(make_first_range(copies));
  return {contexts.begin(), contexts.end()};
}

/// The places where the user's code calls the library, on the way to `markers`.
static SmallVector<const DILocation *>
findUserCalls(ArrayRef<CallBase *> markers, const SourceFacts &facts) {
  SmallVector<const DILocation *> found;
  SetVector<const Function *> callees;
  for (const CallBase *marker : markers)
    callees.insert(marker->getFunction());
  for (size_t next = 0; next < callees.size(); ++next) {
    for (const User *user : callees[next]->users()) {
      auto *call = dyn_cast<CallBase>(user);
      const DILocation *at = call ? call->getDebugLoc().get() : nullptr;
      if (at && facts.userFiles.contains(at->getFilename().str()))
        found.push_back(at);
      else if (call)
        callees.insert(call->getFunction());
    }
  }
  return found;
}

/// Lines whose expressions have one type share their code. It is kept if one of
/// them asks, and narrowed only if all do.
static const DILocation *chooseLine(ArrayRef<const DILocation *> lines,
                                    const SourceFacts &facts) {
  auto rank = [&](const DILocation *at) {
    std::optional<Action> action = findAction(*at, facts);
    return std::tuple(action != Action::Keep, action.has_value(),
                      at->getFilename(), at->getLine(), at->getColumn());
  };
  return *min_element(lines, [&](const DILocation *a, const DILocation *b) {
    return rank(a) < rank(b);
  });
}

static void wrap(Function &inner, const DILocation &at, bool standsForOthers) {
  LLVMContext &context = inner.getContext();
  Function *outer =
      Function::Create(inner.getFunctionType(), GlobalValue::InternalLinkage,
                       inner.getName() + ".line", inner.getParent());
  outer->setAttributes(inner.getAttributes());
  if (standsForOthers)
    outer->addFnAttr(sharedLineAttribute);
  inner.replaceAllUsesWith(outer);
  std::string name = inner.getName().str();
  inner.setName(name + ".body");
  outer->setName(name);
  inner.setComdat(nullptr);
  inner.setLinkage(GlobalValue::InternalLinkage);
  outer->setSubprogram(
      MDNode::replaceWithDistinct(at.getScope()->getSubprogram()->clone()));

  IRBuilder<> builder(BasicBlock::Create(context, "", outer));
  builder.SetCurrentDebugLocation(
      DILocation::get(context, at.getLine(), at.getColumn(),
                      DILexicalBlockFile::get(context, outer->getSubprogram(),
                                              at.getFile(), 0)));
  CallInst *call = builder.CreateCall(
      &inner, SmallVector<Value *>(make_pointer_range(outer->args())));
  call->setAttributes(inner.getAttributes().removeFnAttributes(context));
  if (call->getType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(call);
}

Error tieExpressionsToLines(Module &host, const SourceFacts &facts) {
  std::set<std::string> evaluated;
  if (!facts.attachments.empty())
    evaluated = separateByContexts(host, facts);
  evaluated.insert("");
  for (StringRef name : {expressionFunction, kernelImageFunction}) {
    Function *marker = host.getFunction(name);
    if (!marker)
      continue;
    MapVector<Function *, SmallVector<CallBase *, 1>> calls;
    for (User *user : marker->users())
      calls[cast<Function>(user->getOperand(0))].push_back(
          cast<CallBase>(user));
    for (const auto &[code, markers] : calls) {
      SmallVector<const DILocation *> lines = findUserCalls(markers, facts);
      const DILocation *line =
          lines.empty() ? nullptr : chooseLine(lines, facts);
      bool standsForOthers = any_of(lines, [&](const DILocation *other) {
        return spellContexts(*other, facts) != spellContexts(*line, facts);
      });
      for (const DILocation *at : lines)
        if (standsForOthers && !evaluated.contains(spellContexts(*at, facts)))
          return inputError(
              "this expression shares its code with one under other contexts; "
              "attach the context where it is evaluated",
              {at->getFilename().str(), at->getLine(), at->getColumn()});
      // A kernel's own indexing is not the user's to hear of.
      if (line && (name == expressionFunction || findAction(*line, facts) ||
                   !spellContexts(*line, facts).empty()))
        wrap(*code, *line, standsForOthers);
    }
  }
  return Error::success();
}

} // namespace gpurw
