//===- Feeds.cpp - Which lines compute the operands of which --------------===//

#include "Planners.h"
#include "gpu-rewrite/Analysis/Places.h"

namespace gpurw {

void listFeeds(const Analyses &analyses, Plan &plan) {
  auto getLine = [&](const Node *node) {
    SourcePosition position =
        getPosition(node->location, analyses.request.facts);
    position.column = 0;
    return position;
  };
  for (const Node &node : analyses.graph.getNodes()) {
    if (!node.isOperation() && !node.is(NodeKind::ToInteger))
      continue;
    std::set<SourcePosition> &feeders = plan.feeders[getLine(&node)];
    llvm::SetVector<const Node *> sources(llvm::from_range, node.inputs);
    for (size_t next = 0; next < sources.size(); ++next) {
      if (sources[next]->isOperation())
        feeders.insert(getLine(sources[next]));
      else
        sources.insert_range(sources[next]->inputs);
    }
  }
}

} // namespace gpurw
