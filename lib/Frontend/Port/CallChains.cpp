//===- CallChains.cpp - The way from a kernel to a place ------------------===//

#include "Port.h"
#include "gpu-rewrite/Plan/Contexts.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace gpurw {

static constexpr size_t mostLibraryNotes = 4;

/// The calls by which a kernel soonest reaches `callee`, innermost first.
static SmallVector<const Instruction *>
findShortestWay(const Function &callee) {
  // For each caller, its call that leads on.
  MapVector<const Function *, const CallBase *> ways;
  ways[&callee] = nullptr;
  const Function *root = &callee;
  for (size_t next = 0; next < ways.size(); ++next) {
    root = ways.begin()[next].first;
    if (root->use_empty())
      break;
    for (const User *user : root->users())
      if (auto *call = dyn_cast<CallBase>(user);
          call && call->getCalledFunction() == root)
        ways.insert({call->getFunction(), call});
  }
  SmallVector<const Instruction *> calls;
  for (; ways[root]; root = ways[root]->getCalledFunction())
    calls.insert(calls.begin(), ways[root]);
  return calls;
}

/// As far as all calls are on one line.
static SmallVector<const Instruction *> findOnlyWay(const Function *callee) {
  SmallVector<const Instruction *> calls;
  SmallPtrSet<const Function *, 8> seen;
  while (seen.insert(callee).second) {
    const CallBase *only = nullptr;
    for (const User *user : callee->users()) {
      auto *call = dyn_cast<CallBase>(user);
      if (call && call->getFunction() == callee)
        continue;
      if (!call || (only && only->getDebugLoc() != call->getDebugLoc()))
        return calls;
      only = call;
    }
    if (!only)
      break;
    calls.push_back(only);
    callee = only->getFunction();
  }
  return calls;
}

std::vector<CallStep> findCallChain(const Instruction &place, bool chooses) {
  SmallVector<const Instruction *> places{&place};
  append_range(places, chooses ? findShortestWay(*place.getFunction())
                               : findOnlyWay(place.getFunction()));
  std::vector<CallStep> chain;
  for (const Instruction *each : places) {
    for (const DILocation *at = each->getDebugLoc(); at;
         at = at->getInlinedAt()) {
      StringRef file = at->getFilename();
      StringRef name = at->getScope()->getSubprogram()->getName();
      if (!name.starts_with("operator"))
        name = name.split('<').first;
      if (at->getLine() != 0 && !file.starts_with(contextFrame) &&
          !file.contains("gpu-rewrite/array/"))
        chain.push_back(
            {name.str(), {file.str(), at->getLine(), at->getColumn()}});
    }
  }
  return chain;
}

CallStep findUserStep(ArrayRef<CallStep> chain, const SourceFacts &facts) {
  for (const CallStep &step : chain)
    if (facts.userFiles.contains(step.position.file))
      return step;
  return chain.empty() ? CallStep() : chain.front();
}

std::vector<Note> describeChain(ArrayRef<CallStep> chain,
                                const SourceFacts &facts) {
  auto quote = [](const CallStep &step) {
    return StringRef(step.function).starts_with("operator()")
               ? std::string("a lambda or functor")
               : "'" + step.function + "'";
  };
  auto isUsers = [&](size_t index) {
    return index < chain.size() &&
           facts.userFiles.contains(chain[index].position.file);
  };
  std::vector<Note> notes;
  for (auto [index, step] : enumerate(chain))
    if (index == 0)
      notes.push_back({step.position, "in " + quote(step)});
    else if (index < mostLibraryNotes || isUsers(index) || isUsers(index + 1))
      notes.push_back({step.position, quote(chain[index - 1]) +
                                          " is called from " + quote(step)});
  return notes;
}

} // namespace gpurw
