//===- ExpressionLines.cpp - Ties library code to the user's lines --------===//
//
// The arithmetic of `a + exp(b)` is all in the array library's headers. So each
// node of an expression is wrapped in a function that seems to call it from the
// user's line. Remarks then point there, and comments there steer it.
//
//===----------------------------------------------------------------------===//

#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace gpurw {

static std::optional<Action> findAction(const DILocation &at,
                                        const SourceFacts &facts) {
  std::optional<Action> action;
  for (const Directive &directive : facts.directives)
    if (const LineRange &lines = directive.lines;
        directive.kernels.empty() && at.getLine() >= lines.first &&
        at.getLine() <= lines.last && at.getFilename() == lines.file &&
        action != Action::Keep)
      action = directive.action;
  return action;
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

static void wrap(Function &inner, const DILocation &at) {
  LLVMContext &context = inner.getContext();
  Function *outer =
      Function::Create(inner.getFunctionType(), GlobalValue::InternalLinkage,
                       inner.getName() + ".line", inner.getParent());
  outer->setAttributes(inner.getAttributes());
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

void tieExpressionsToLines(Module &host, const SourceFacts &facts) {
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
      // A kernel's own indexing is not the user's to hear of.
      if (line && (name == expressionFunction || findAction(*line, facts)))
        wrap(*code, *line);
    }
  }
}

} // namespace gpurw
