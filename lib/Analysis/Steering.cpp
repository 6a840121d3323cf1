//===- Steering.cpp - What the user asks for at a place -------------------===//

#include "Steering.h"
#include "gpu-rewrite/Analysis/Places.h"
#include "gpu-rewrite/Analysis/Primitives.h"

using namespace mlir;

namespace gpurw {

Steering::Steering(const Program &program, const SourceFacts &facts,
                   bool trustsRanges)
    : program(program), facts(facts), trustsRanges(trustsRanges) {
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

std::optional<Action> Steering::getAction(Location location,
                                          Block *block) const {
  if (facts.directives.empty() || !block)
    return std::nullopt;
  std::optional<Action> action;
  if (auto found = inherited.find(block->getParentOp());
      found != inherited.end())
    action = found->second;
  for (const Frame &frame : getFrames(location)) {
    const Directive *closest = nullptr;
    for (const Directive &directive : facts.directives) {
      const LineRange &lines = directive.lines;
      bool covers = directive.site != noSite
                        ? directive.site == frame.site
                        : frame.position.getLine() >= lines.first &&
                              frame.position.getLine() <= lines.last &&
                              frame.position.getFilename() == lines.file;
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
