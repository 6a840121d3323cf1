//===- GuardedCode.cpp - What can have a copy under a guard ---------------===//

#include "Agreement.h"

using namespace llvm;

namespace gpurw {

static std::string
findObstacle(const FunctionText &text,
             const std::map<StringRef, const Guard *> &guards) {
  const FunctionRecord &record = text.getRecord();
  const Guard &first = *guards.begin()->second;
  if (text.placement != Placement::InPlace)
    return text.obstacle;
  if (!record.guardObstacle.empty())
    return record.guardObstacle;
  if (!first.isOnHost && !record.innerGuardObstacle.empty())
    return record.innerGuardObstacle;
  if (text.setback.lacksGuard)
    return "its guard cannot be written as source";
  for (const Instance *each : text.instances)
    if (auto own = guards.find(each->record->symbol);
        !each->record->isPattern &&
        (own == guards.end() || own->second->isOnHost != first.isOnHost))
      return "only some of the kernel's instantiations can have a guard";
  return "";
}

/// One test serves all instantiations: it passes only if each of theirs does.
static Guard join(const std::map<StringRef, const Guard *> &guards) {
  Guard all = *guards.begin()->second;
  for (const Guard *guard : drop_begin(make_second_range(guards))) {
    std::vector<unsigned> numbers;
    for (GuardTerm term : guard->terms) {
      if (!term.isLeaf()) {
        term.left = numbers[term.left];
        term.right = numbers[term.right];
      }
      numbers.push_back(find(all.terms, term) - all.terms.begin());
      if (numbers.back() == all.terms.size())
        all.terms.push_back(term);
    }
  }
  return all;
}

GuardedCode::GuardedCode(ArrayRef<Plan> plans, const Reach &reach,
                         const Layout &layout) {
  std::map<const FunctionText *, std::map<StringRef, const Guard *>> wanted;
  std::set<const FunctionText *> disputed;
  for (auto [plan, kernels] : zip(plans, reach.kernels)) {
    for (const auto &[symbol, id] : kernels) {
      const Instance &kernel = layout.get(id);
      auto guard = find_if(plan.guards, [&](const Guard &each) {
        return each.kernel == symbol;
      });
      if (guard == plan.guards.end() ||
          wanted[kernel.text]
                  .try_emplace(kernel.record->symbol, &*guard)
                  .first->second->terms != guard->terms)
        disputed.insert(kernel.text);
    }
  }
  for (const auto &[text, own] : wanted) {
    std::string obstacle =
        disputed.contains(text)
            ? "only some of the kernel's instantiations can have a guard"
            : findObstacle(*text, own);
    if (obstacle.empty())
      guards[text] = join(own);
    else
      obstacles[text] = obstacle;
  }

  // A helper follows if every call on the way to it can name a copy.
  std::set<const FunctionText *> reached;
  std::set<const FunctionText *> stuck;
  std::vector<const FunctionText *> work;
  append_range(work, make_first_range(guards));
  reached.insert(work.begin(), work.end());
  while (!work.empty()) {
    const FunctionText *text = work.back();
    work.pop_back();
    for (const Instance *whole : text->instances) {
      for (const Instance *caller : concat<const Instance *const>(
               ArrayRef(whole), ArrayRef<const Instance *>(whole->parts))) {
        for (const CallRecord &call : caller->record->calls) {
          const Instance *callee = layout.getCallee(*caller, call);
          if (!callee || callee->whole != callee || !callee->isReached ||
              layout.isLeftAlone(call))
            continue;
          const FunctionText &inner = *callee->text;
          bool isStuck = stuck.contains(text) || !inner.canCallTwin ||
                         !callee->record->canHaveTwin ||
                         callee->record->isInstance ||
                         inner.setback.lacksGuard || callee->isKernel ||
                         !is_contained({Placement::InPlace, Placement::Twin},
                                       inner.placement);
          bool isNew = reached.insert(&inner).second;
          if ((isStuck && stuck.insert(&inner).second) || isNew)
            work.push_back(&inner);
        }
      }
    }
  }
  std::ranges::set_difference(reached, stuck,
                              std::inserter(functions, functions.end()));
}

} // namespace gpurw
