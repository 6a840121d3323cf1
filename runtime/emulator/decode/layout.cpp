//===- layout.cpp - Orders code so that threads meet again ----------------===//
//
// This is a weak topological order (Bourdoncle, 1993): sort the strongly
// connected components, and sort each again without the edges to its header.
//
//===----------------------------------------------------------------------===//

#include "layout.h"

#include <algorithm>

namespace gpurw::emulator {
namespace {

using node = std::uint32_t;

struct basic_block {
  std::size_t begin;
  std::size_t end;
  std::optional<node> jumps_to;
  std::optional<node> falls_to;

  // The state of the search for components.
  unsigned search = 0;
  unsigned number = 0;
  unsigned lowest = 0;
  bool is_on_stack = false;
};

class layout {
public:
  explicit layout(const std::vector<instruction> &steps) : steps_(steps) {
    split();
    std::vector<node> all(blocks_.size());
    for (node at = 0; at < all.size(); ++at)
      all[at] = at;
    arrange(all, std::nullopt);
  }

  std::vector<instruction> emit() const {
    std::vector<instruction> result;
    std::vector<std::uint32_t> starts(blocks_.size());
    for (auto at = order_.begin(); at != order_.end(); ++at) {
      const basic_block &block = blocks_[*at];
      starts[*at] = result.size();
      result.insert(result.end(), steps_.begin() + block.begin,
                    steps_.begin() + block.end);
      if (block.jumps_to)
        result.back().target = *block.jumps_to;
      if (block.falls_to &&
          (at + 1 == order_.end() || at[1] != block.falls_to)) {
        instruction &jump = result.emplace_back();
        jump.kind = flow::branch;
        jump.target = *block.falls_to;
        jump.source = steps_[blocks_[*block.falls_to].begin].source;
      }
    }
    for (instruction &step : result)
      if (step.kind == flow::branch)
        step.target = starts[step.target];
    return result;
  }

private:
  void split() {
    std::map<std::size_t, node> starts{{0, 0}};
    for (std::size_t at = 0; at + 1 < steps_.size(); ++at) {
      if (steps_[at].kind == flow::branch)
        starts[steps_[at].target];
      if (steps_[at].kind == flow::branch || steps_[at].kind == flow::end)
        starts[at + 1];
    }
    for (auto &[begin, number] : starts) {
      if (!blocks_.empty())
        blocks_.back().end = begin;
      number = blocks_.size();
      blocks_.push_back({begin, steps_.size(), {}, {}});
    }
    for (basic_block &block : blocks_) {
      const instruction &last = steps_[block.end - 1];
      if (last.kind == flow::branch)
        block.jumps_to = starts.at(last.target);
      if (last.is_guarded ||
          (last.kind != flow::branch && last.kind != flow::end))
        block.falls_to = starts.at(block.end);
    }
  }

  /// Tarjan's search from the first member, without recursion. Each component
  /// begins with its header, and follows all that it leads to.
  std::vector<std::vector<node>>
  find_components(const std::vector<node> &members,
                  std::optional<node> header) {
    ++search_;
    for (const node member : members) {
      blocks_[member].search = search_;
      blocks_[member].number = 0;
    }
    std::vector<std::vector<node>> components;
    std::vector<node> stack;
    std::vector<std::pair<node, unsigned>> trail;
    unsigned count = 0;
    const auto enter = [&](node at) {
      blocks_[at].number = blocks_[at].lowest = ++count;
      blocks_[at].is_on_stack = true;
      stack.push_back(at);
      trail.emplace_back(at, 0);
    };
    enter(members.front());
    while (!trail.empty()) {
      const node at = trail.back().first;
      basic_block &block = blocks_[at];
      // The successor that is seen last is placed next.
      if (const unsigned edge = trail.back().second++; edge < 2) {
        const std::optional<node> next =
            edge == 0 ? block.jumps_to : block.falls_to;
        if (!next || next == header || blocks_[*next].search != search_)
          continue;
        if (blocks_[*next].number == 0)
          enter(*next);
        else if (blocks_[*next].is_on_stack)
          block.lowest = std::min(block.lowest, blocks_[*next].number);
        continue;
      }
      trail.pop_back();
      if (!trail.empty()) {
        unsigned &above = blocks_[trail.back().first].lowest;
        above = std::min(above, block.lowest);
      }
      if (block.lowest != block.number)
        continue;
      const auto root = std::find(stack.rbegin(), stack.rend(), at).base() - 1;
      for (const node member : components.emplace_back(root, stack.end()))
        blocks_[member].is_on_stack = false;
      stack.erase(root, stack.end());
    }
    return components;
  }

  void arrange(const std::vector<node> &members, std::optional<node> header) {
    std::vector<std::vector<node>> components =
        find_components(members, header);
    std::ranges::reverse(components);
    for (const std::vector<node> &component : components) {
      if (component.size() == 1) {
        order_.push_back(component.front());
        continue;
      }
      const std::size_t first = order_.size();
      arrange(component, component.front());
      close_loop(first);
    }
  }

  /// Leads every edge back to the header through one block at the loop's end,
  /// so that no thread begins an iteration before the rest have ended the last.
  void close_loop(std::size_t first) {
    const node header = order_[first];
    std::vector<std::optional<node> *> edges;
    for (std::size_t at = first; at < order_.size(); ++at)
      for (auto *edge :
           {&blocks_[order_[at]].jumps_to, &blocks_[order_[at]].falls_to})
        if (*edge == header)
          edges.push_back(edge);
    if (edges.size() == 1 && edges[0] == &blocks_[order_.back()].jumps_to)
      return;
    const node latch = blocks_.size();
    for (std::optional<node> *edge : edges)
      *edge = latch;
    const std::size_t begin = blocks_[header].begin;
    blocks_.push_back({begin, begin, {}, header});
    order_.push_back(latch);
  }

  const std::vector<instruction> &steps_;
  std::vector<basic_block> blocks_;
  std::vector<node> order_;
  unsigned search_ = 0;
};

} // namespace

std::vector<instruction>
order_for_convergence(const std::vector<instruction> &steps) {
  return layout(steps).emit();
}

} // namespace gpurw::emulator
