//===- FlowGraph.h - Where floating-point values flow -----------*- C++ -*-===//
//
// One graph covers all contexts. Its edges follow values through branches,
// calls, returns and memory, so that a rule written on it sees the same shape
// whether a value went through a helper, a member or a reference.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_FLOWGRAPH_H
#define GPU_REWRITE_LIB_ANALYSIS_FLOWGRAPH_H

#include "MemoryObjects.h"
#include "gpu-rewrite/Numerics/MathTable.h"

#include <deque>

namespace gpurw {

enum class NodeKind : uint8_t {
  Constant,
  /// A kernel's parameter, or the result of something out of sight.
  Input,
  /// Passes on one of its inputs unchanged: a variable, branch argument,
  /// select, parameter, return, load, store or shuffle.
  Carrier,
  /// All floating-point values of one type in one memory object.
  Memory,
  Add,
  Subtract,
  Multiply,
  Divide,
  Negate,
  Math,
  Compare,
  /// To a wider floating-point type.
  Extend,
  /// To a narrower floating-point type.
  Round,
  FromInteger,
  ToInteger,
  /// Uses a value in a way that does not care for its last digits.
  Output,
  /// Reads a value's representation.
  Bits,
  /// Hands a value to code that we do not understand.
  Opaque,
};

struct Node {
  Node(unsigned id, NodeKind kind, mlir::Location location)
      : id(id), kind(kind), location(location) {}

  unsigned id;
  NodeKind kind;
  mlir::Location location;
  /// Null for memory and its initial values.
  mlir::Block *block = nullptr;
  /// Null for block arguments too.
  mlir::Operation *op = nullptr;
  /// What the node stands for in IR, if that is one value.
  mlir::Value value;
  /// Whether the node computes or carries a scalar of this type.
  bool isDouble = false;
  bool isFloat = false;
  /// A struct or an array with doubles in it, all of which narrow together.
  bool isAggregate = false;
  /// Whether a pass could change its type.
  bool canNarrow = false;
  /// A block argument at the header of a loop.
  bool isLoopCarried = false;
  const MathFunction *math = nullptr;
  const MemoryObject *object = nullptr;
  double constant = 0;
  /// In the order of the operands. An integer operand of a math function is a
  /// `FromInteger` node, and comes last.
  llvm::SmallVector<const Node *, 2> inputs;
  llvm::SmallVector<const Node *, 2> users;
  /// For `FromInteger`: the integer.
  mlir::Value integer;

  template <typename... Kinds> bool is(Kinds... kinds) const {
    return ((kind == kinds) || ...);
  }
  template <typename... Families> bool isMath(Families... families) const {
    return math && ((math->family == families) || ...);
  }
  /// Whether the node is arithmetic, as opposed to moving a value.
  bool isOperation() const {
    return kind >= NodeKind::Add && kind <= NodeKind::Compare;
  }
  /// Whether the node's value is one of its inputs, or that input rounded.
  bool isCopy() const {
    return is(NodeKind::Carrier, NodeKind::Memory, NodeKind::Extend,
              NodeKind::Round);
  }
};

class FlowGraph {
public:
  FlowGraph(const Program &program, const Slots &slots, const HostFacts &host);

  const MemoryObjects &getObjects() const { return objects; }

  /// Inputs come before their users, except around loops, calls and memory.
  const std::deque<Node> &getNodes() const { return nodes; }
  size_t size() const { return nodes.size(); }

  /// Pairs of nodes that share one representation in IR.
  llvm::ArrayRef<std::pair<const Node *, const Node *>> getTies() const {
    return ties;
  }

private:
  Node &addNode(NodeKind kind, mlir::Location location, mlir::Type type);
  Node &addNode(NodeKind kind, mlir::Operation *op, mlir::Type type);
  void addArgument(mlir::BlockArgument argument);
  void addOperation(mlir::Operation *op);
  void addAccess(mlir::Operation *op);
  void addCall(mlir::Operation *op);
  Node &getMemory(mlir::Value pointer, mlir::Type type);
  void addInitialValues(Node &memory, mlir::LLVM::GlobalOp global);
  void connectInputs(Node &node);
  static void connect(Node &from, Node &to);

  const Program &program;
  MemoryObjects objects;
  std::deque<Node> nodes;
  llvm::DenseMap<mlir::Value, Node *> nodeOfValue;
  llvm::DenseMap<mlir::Operation *, Node *> nodeOfReturn;
  llvm::DenseMap<std::pair<const MemoryObject *, mlir::Type>, Node *> memories;
  /// The values that flow into each node, until all nodes exist.
  llvm::DenseMap<const Node *, llvm::SmallVector<mlir::Value, 2>> pendingInputs;
  llvm::SmallVector<std::pair<const Node *, const Node *>> ties;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_ANALYSIS_FLOWGRAPH_H
