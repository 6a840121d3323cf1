//===- FlowGraph.cpp - Where floating-point values flow -------------------===//

#include "FlowGraph.h"
#include "gpu-rewrite/Analysis/Primitives.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace gpurw {

static bool containsFloat(Type type) {
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return !record.isOpaque() && llvm::any_of(record.getBody(), containsFloat);
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return containsFloat(array.getElementType());
  return isa<FloatType>(getElementTypeOrSelf(type));
}

static bool holdsFloat(Value value) { return containsFloat(value.getType()); }

/// Stores with a cache hint, such as `__stcs`, are assembly.
static bool isStore(Operation *op) {
  auto assembly = dyn_cast<LLVM::InlineAsmOp>(op);
  return isa<LLVM::StoreOp>(op) ||
         (assembly && assembly.getAsmString().starts_with("st.") &&
          !assembly.getRes());
}

/// Copying a struct can move a double as an integer without looking at it.
static bool isOnlyStored(Operation *op) {
  return llvm::all_of(op->getUsers(), isStore);
}

static NodeKind classifyCall(StringRef callee) {
  if (callee.starts_with("__nv_saturate") || callee.starts_with("__nv_fast_"))
    return NodeKind::Output;
  bool hasRoundingMode = callee.ends_with("_rn") || callee.ends_with("_rz") ||
                         callee.ends_with("_ru") || callee.ends_with("_rd");
  if (callee.starts_with("__nv_") &&
      (hasRoundingMode || callee.contains("_as_") ||
       callee.ends_with("hiint") || callee.ends_with("loint")))
    return NodeKind::Bits;
  return NodeKind::Opaque;
}

static NodeKind classify(Operation *op) {
  using enum NodeKind;
  if (getMathFunction(op))
    return Math;
  if (isVariableMark(op) || isShuffle(op))
    return Carrier;
  if (llvm::none_of(op->getOperands(), holdsFloat))
    return isa<arith::SIToFPOp, arith::UIToFPOp>(op) ? FromInteger : Input;
  return llvm::TypeSwitch<Operation *, NodeKind>(op)
      .Case([](arith::AddFOp) { return Add; })
      .Case([](arith::SubFOp) { return Subtract; })
      .Case([](arith::MulFOp) { return Multiply; })
      .Case([](arith::DivFOp) { return Divide; })
      .Case([](arith::NegFOp) { return Negate; })
      .Case([](arith::CmpFOp) { return Compare; })
      .Case([](arith::ExtFOp) { return Extend; })
      .Case([](arith::TruncFOp) { return Round; })
      .Case<arith::FPToSIOp, arith::FPToUIOp>([](auto) { return ToInteger; })
      .Case<arith::SelectOp, LLVM::SelectOp, LLVM::FreezeOp,
            LLVM::InsertValueOp, LLVM::ExtractValueOp, LLVM::InsertElementOp,
            LLVM::ExtractElementOp, LLVM::ShuffleVectorOp>(
          [](auto) { return Carrier; })
      .Case<LLVM::AtomicRMWOp, LLVM::IsFPClass>([](auto) { return Output; })
      .Case<arith::BitcastOp, LLVM::BitcastOp>(
          [&](auto) { return isOnlyStored(op) ? Output : Bits; })
      .Case([&](LLVM::InlineAsmOp) { return isStore(op) ? Output : Bits; })
      .Default([&](Operation *) { return classifyCall(getCalleeName(op)); });
}

FlowGraph::FlowGraph(const Program &program, const Slots &slots,
                     const HostFacts &host)
    : program(program), objects(program, slots, host) {
  for (Program::Function function : program.getFunctions()) {
    for (Block *block : program.getBlocks(function)) {
      for (BlockArgument argument : block->getArguments())
        if (holdsFloat(argument))
          addArgument(argument);
      for (Operation &op : *block)
        if (llvm::any_of(op.getOperands(), holdsFloat) ||
            llvm::any_of(op.getResults(), holdsFloat))
          addOperation(&op);
    }
  }
  for (Node &node : nodes)
    connectInputs(node);
  // No conversion is ever made of a whole aggregate.
  for (const Node &node : nodes)
    if (node.isAggregate && !node.is(NodeKind::Constant))
      for (const Node *user : node.users)
        ties.emplace_back(&node, user);
}

void FlowGraph::connect(Node &from, Node &to) {
  from.users.push_back(&to);
  to.inputs.push_back(&from);
}

Node &FlowGraph::addNode(NodeKind kind, Location location, Type type) {
  Node &node = nodes.emplace_back(nodes.size(), kind, location);
  node.isDouble = type.isF64();
  node.isFloat = type.isF32();
  node.isAggregate = !node.isDouble && narrowDoubles(type) != type;
  return node;
}

Node &FlowGraph::addNode(NodeKind kind, Operation *op, Type type) {
  Node &node = addNode(kind, op->getLoc(), type);
  node.op = op;
  node.block = op->getBlock();
  if (op->getNumResults() == 1) {
    node.value = op->getResult(0);
    nodeOfValue[node.value] = &node;
  }
  return node;
}

void FlowGraph::addArgument(BlockArgument argument) {
  Node &node =
      addNode(NodeKind::Carrier, argument.getLoc(), argument.getType());
  node.block = argument.getOwner();
  node.value = argument;
  nodeOfValue[argument] = &node;
  if (!program.forEachSource(argument, [&](Value from) {
        pendingInputs[&node].push_back(from);
      })) {
    node.kind = NodeKind::Input;
    return;
  }
  node.canNarrow = node.isDouble || node.isAggregate;
  CFGLoop *loop = program.getLoop(node.block);
  node.isLoopCarried = loop && loop->getHeader() == node.block;
}

void FlowGraph::addOperation(Operation *op) {
  if (isa<BranchOpInterface>(op))
    return;
  if (isa<LLVM::LoadOp, LLVM::StoreOp>(op)) {
    addAccess(op);
    return;
  }
  if (isa<LLVM::ReturnOp>(op) || program.getCallee(op)) {
    addCall(op);
    return;
  }
  FloatAttr constant;
  if (isa<LLVM::UndefOp, LLVM::PoisonOp, LLVM::ZeroOp>(op) ||
      matchPattern(op, m_Constant(&constant))) {
    addNode(NodeKind::Constant, op, op->getResult(0).getType()).constant =
        constant ? constant.getValueAsDouble() : 0;
    return;
  }

  const MathFunction *math = getMathFunction(op);
  auto inputs = llvm::filter_to_vector<2>(op->getOperands(), holdsFloat);
  Node *integer = nullptr;
  if (math && math->parameters.contains('i')) {
    integer =
        &addNode(NodeKind::FromInteger, op->getLoc(), inputs[0].getType());
    integer->integer = op->getOperand(math->parameters.find('i'));
    integer->block = op->getBlock();
  }

  bool hasFloatResult =
      op->getNumResults() == 1 && holdsFloat(op->getResult(0));
  Type type = hasFloatResult ? op->getResult(0).getType() : inputs[0].getType();
  Node &node = addNode(classify(op), op, type);
  node.math = math;
  if (node.is(NodeKind::FromInteger))
    node.integer = op->getOperand(0);
  node.canNarrow = node.isDouble &&
                   (node.isOperation() || isVariableMark(op) || isShuffle(op) ||
                    isa<arith::SelectOp>(op) || node.is(NodeKind::ToInteger));
  if (isa<LLVM::InsertValueOp, LLVM::ExtractValueOp>(op))
    node.canNarrow = narrowDoubles(op->getOperand(0).getType()) !=
                     op->getOperand(0).getType();
  if (integer)
    connect(*integer, node);
  pendingInputs[&node].assign(inputs.begin(), inputs.end());
}

void FlowGraph::addAccess(Operation *op) {
  auto store = dyn_cast<LLVM::StoreOp>(op);
  Value value = store ? store.getValue() : Value(op->getResult(0));
  Node &memory = getMemory(op->getOperand(store ? 1 : 0), value.getType());
  Node &node = addNode(NodeKind::Carrier, op, value.getType());
  node.canNarrow = node.isDouble && memory.canNarrow;
  if (node.canNarrow)
    ties.emplace_back(&node, &memory);
  else if (memory.canNarrow)
    memory.canNarrow = false;
  if (store) {
    pendingInputs[&node].push_back(value);
    connect(node, memory);
  } else {
    connect(memory, node);
  }
}

/// Adds a return, or the result of a call to a clone.
void FlowGraph::addCall(Operation *op) {
  if (isa<LLVM::ReturnOp>(op)) {
    auto function = cast<Program::Function>(op->getParentOp());
    Node &node = addNode(NodeKind::Carrier, op, op->getOperand(0).getType());
    node.canNarrow = (node.isDouble || node.isAggregate) &&
                     !program.getCalls(function).empty();
    nodeOfReturn[op] = &node;
    pendingInputs[&node].push_back(op->getOperand(0));
  } else if (op->getNumResults() == 1 && holdsFloat(op->getResult(0))) {
    Node &node = addNode(NodeKind::Carrier, op, op->getResult(0).getType());
    node.canNarrow = (node.isDouble || node.isAggregate) &&
                     !program.getReturns(program.getCallee(op)).empty();
  }
}

Node &FlowGraph::getMemory(Value pointer, Type type) {
  const MemoryObject *object = objects.get(pointer);
  // An aggregate may hold the very doubles that are also accessed alone.
  if (!isa<FloatType>(type))
    type = Float64Type::get(type.getContext());
  Node *&known = memories[{object, type}];
  if (known)
    return *known;
  Node &memory = addNode(NodeKind::Memory, pointer.getLoc(), type);
  known = &memory;
  memory.object = object;
  memory.canNarrow = memory.isDouble && object->isPrivate;
  if (memory.isDouble)
    for (LLVM::GlobalOp global : object->globals)
      addInitialValues(memory, global);
  return memory;
}

/// Lets the rules see the smallest and the largest constant of a table.
void FlowGraph::addInitialValues(Node &memory, LLVM::GlobalOp global) {
  SmallVector<double> sizes;
  auto note = [&](const APFloat &value) {
    if (&value.getSemantics() == &APFloat::IEEEdouble() &&
        value.isFiniteNonZero())
      sizes.push_back(std::abs(value.convertToDouble()));
  };
  auto noteAll = [&](Attribute attribute) {
    auto table = dyn_cast_if_present<DenseFPElementsAttr>(attribute);
    if (auto scalar = dyn_cast_if_present<FloatAttr>(attribute))
      note(scalar.getValue());
    else if (table && table.isSplat())
      note(table.getSplatValue<APFloat>());
    else if (table)
      llvm::for_each(table, note);
  };
  noteAll(global.getValueOrNull());
  global.walk([&](LLVM::ConstantOp constant) { noteAll(constant.getValue()); });
  if (sizes.empty())
    return;
  for (double size : {*llvm::min_element(sizes), *llvm::max_element(sizes)}) {
    Node &node = addNode(NodeKind::Constant, global.getLoc(),
                         Float64Type::get(global.getContext()));
    node.constant = size;
    connect(node, memory);
  }
}

void FlowGraph::connectInputs(Node &node) {
  size_t earlier = node.inputs.size();
  for (Value value : pendingInputs.lookup(&node))
    if (Node *from = nodeOfValue.lookup(value))
      connect(*from, node);
  // The integer operand of a math function was connected first.
  std::rotate(node.inputs.begin(), node.inputs.begin() + earlier,
              node.inputs.end());

  Program::Function callee = node.op ? program.getCallee(node.op) : nullptr;
  if (!callee)
    return;
  for (LLVM::ReturnOp exit : program.getReturns(callee)) {
    connect(*nodeOfReturn[exit], node);
    if (node.canNarrow)
      ties.emplace_back(nodeOfReturn[exit], &node);
  }
}

} // namespace gpurw
