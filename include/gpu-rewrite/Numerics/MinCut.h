//===- MinCut.h - The cheapest way to split a graph in two ------*- C++ -*-===//

#ifndef GPU_REWRITE_NUMERICS_MINCUT_H
#define GPU_REWRITE_NUMERICS_MINCUT_H

#include <cstdint>
#include <vector>

namespace gpurw {

/// A minimum s-t cut, by Dinic's maximum-flow algorithm.
class MinCut {
public:
  using Vertex = unsigned;
  static constexpr Vertex source = 0;
  static constexpr Vertex sink = 1;
  /// The cost of an edge that may not be cut.
  static constexpr int64_t infinite = int64_t{1} << 60;

  Vertex addVertex();

  /// Charges `cost` if `from` ends on the source's side and `to` does not.
  void addEdge(Vertex from, Vertex to, int64_t cost);

  /// Returns, for each vertex, whether it is on the source's side. Among cuts
  /// of equal cost, that side is the smallest.
  std::vector<bool> solve();

private:
  struct Edge {
    Vertex to;
    int64_t spare;
  };

  bool assignLevels();
  void saturateShortestPaths();

  /// The edge at index `i ^ 1` is the reverse of the one at `i`.
  std::vector<Edge> edges;
  std::vector<std::vector<unsigned>> outgoing{2};
  std::vector<int> level;
};

} // namespace gpurw

#endif // GPU_REWRITE_NUMERICS_MINCUT_H
