//===- Steering.cpp - What the user asks for at a place -------------------===//

#include "Steering.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Analysis/Primitives.h"

using namespace mlir;

namespace gpurw {

Steering::Steering(const Program &program, const PlanRequest &request,
                   bool trustsRanges)
    : program(program), policy(request.policy), facts(request.facts),
      trustsRanges(trustsRanges) {
  for (bool grew = !facts.directives.empty(); grew;) {
    grew = false;
    for (Program::Function function : program.getFunctions()) {
      auto actions = llvm::map_to_vector(
          program.getCalls(function), [&](LLVM::CallOp call) {
            return getAction(call.getLoc(), call->getBlock());
          });
      bool isKept = llvm::is_contained(actions, Action::Keep);
      if (!isKept &&
          (actions.empty() || llvm::is_contained(actions, std::nullopt)))
        continue;
      Action action = isKept ? Action::Keep : Action::Narrow;
      auto [entry, isNew] = inherited.try_emplace(function, action);
      grew |= isNew || std::exchange(entry->second, action) != action;
    }
  }
}

bool Steering::admits(const KernelFilter &kernels, Block *block) const {
  return kernels.empty() ||
         kernels.contains(program.getKernel(block).getName().str());
}

std::pair<StringRef, ContextPolicy> Steering::findContext(Location location,
                                                          Block *block) const {
  while (block && !facts.contexts.empty()) {
    for (const Frame &frame : getFrames(location))
      if (StringRef name = frame.position.getFilename();
          name.consume_front(contextFrame))
        return {name, ContextPolicy::fromLine(frame.position.getLine())};
    // All calls of a function are under the same contexts, and its first comes
    // from an earlier function.
    ArrayRef<LLVM::CallOp> calls =
        program.getCalls(cast<Program::Function>(block->getParentOp()));
    if (calls.empty())
      break;
    location = calls.front()->getLoc();
    block = calls.front()->getBlock();
  }
  return {};
}

LineChoice Steering::getTuned(Location location) const {
  if (facts.tunedLines.empty())
    return {};
  SourcePosition position = getPosition(location, facts);
  auto found = facts.tunedLines.find({position.file, position.line});
  return found == facts.tunedLines.end() ? LineChoice() : found->second;
}

Policy Steering::getPolicy(Location location, Block *block) const {
  Policy own = policy;
  own.math = getTuned(location).math.value_or(own.math);
  return findContext(location, block).second.applyTo(own);
}

std::string Steering::describePolicy(Location location, Block *block,
                                     StringRef option) const {
  auto [name, own] = findContext(location, block);
  bool isOwn = (option.starts_with("--float") && own.floats) ||
               (option.starts_with("--int") && own.integers) ||
               (option.starts_with("--math") && own.math);
  return isOwn ? "the context '" + name.str() + "'" : option.str();
}

std::optional<Action> Steering::getAction(Location location,
                                          Block *block) const {
  ContextPolicy context = findContext(location, block).second;
  if (context.isSkipped)
    return Action::Keep;
  std::optional<Action> action;
  if (context.force == true)
    action = Action::Narrow;
  if (facts.directives.empty() || !block)
    return action;
  if (auto found = inherited.find(block->getParentOp());
      found != inherited.end())
    action = found->second;
  for (const Frame &frame : getFrames(location)) {
    const Directive *closest = nullptr;
    for (const Directive &directive : facts.directives) {
      const LineRange &lines = directive.lines;
      bool covers =
          directive.site != noSite
              ? directive.site == frame.site
              : lines.contains(frame.position.getFilename().getValue(),
                               frame.position.getLine());
      if (covers && admits(directive.kernels, block) &&
          (!closest || lines.last - lines.first <
                           closest->lines.last - closest->lines.first))
        closest = &directive;
    }
    if (closest && action != Action::Keep)
      action = closest->action;
  }
  return action;
}

const RangePromise *Steering::getPromise(Operation *op) const {
  if (!trustsRanges || facts.ranges.empty() || !isVariableMark(op))
    return nullptr;
  auto found = facts.ranges.find(getPlace(op->getLoc()).value_or(Place{}).site);
  return found != facts.ranges.end() &&
                 admits(found->second.kernels, op->getBlock())
             ? &found->second
             : nullptr;
}

} // namespace gpurw
