//===- MinCut.cpp - The cheapest way to split a graph in two --------------===//

#include "gpu-rewrite/Numerics/MinCut.h"

#include <algorithm>

namespace gpurw {

static constexpr int unreached = -1;

MinCut::Vertex MinCut::addVertex() {
  outgoing.emplace_back();
  return outgoing.size() - 1;
}

void MinCut::addEdge(Vertex from, Vertex to, int64_t cost) {
  if (from == to || cost <= 0)
    return;
  outgoing[from].push_back(edges.size());
  edges.push_back({to, cost});
  outgoing[to].push_back(edges.size());
  edges.push_back({from, 0});
}

/// Finds each vertex's distance from the source along edges with room to spare,
/// and returns whether the sink is among them.
bool MinCut::assignLevels() {
  level.assign(outgoing.size(), unreached);
  level[source] = 0;
  std::vector<Vertex> queue{source};
  for (size_t head = 0; head < queue.size(); ++head) {
    Vertex from = queue[head];
    for (unsigned index : outgoing[from]) {
      const Edge &edge = edges[index];
      if (edge.spare > 0 && level[edge.to] == unreached) {
        level[edge.to] = level[from] + 1;
        queue.push_back(edge.to);
      }
    }
  }
  return level[sink] != unreached;
}

void MinCut::saturateShortestPaths() {
  std::vector<size_t> nextEdge(outgoing.size(), 0);
  std::vector<unsigned> path;
  while (level[source] != unreached) {
    Vertex at = path.empty() ? source : edges[path.back()].to;
    if (at == sink) {
      int64_t flow = infinite;
      for (unsigned index : path)
        flow = std::min(flow, edges[index].spare);
      for (unsigned index : path) {
        edges[index].spare -= flow;
        edges[index ^ 1].spare += flow;
      }
      path.clear();
    } else if (nextEdge[at] == outgoing[at].size()) {
      level[at] = unreached;
      if (!path.empty())
        path.pop_back();
    } else {
      unsigned index = outgoing[at][nextEdge[at]];
      if (edges[index].spare > 0 && level[edges[index].to] == level[at] + 1)
        path.push_back(index);
      else
        ++nextEdge[at];
    }
  }
}

std::vector<bool> MinCut::solve() {
  while (assignLevels())
    saturateShortestPaths();
  std::vector<bool> onSourceSide(level.size());
  for (size_t vertex = 0; vertex < level.size(); ++vertex)
    onSourceSide[vertex] = level[vertex] != unreached;
  return onSourceSide;
}

} // namespace gpurw
