//===- Advice.cpp - What a plan assumes, and what it leaves to gain -------===//

#include "FloatCosts.h"
#include "Planners.h"
#include "gpu-rewrite/Analysis/Primitives.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace gpurw {

using enum NodeKind;

static void advise(const Node &node, Rule rule, std::string text,
                   const Analyses &analyses, Plan &plan) {
  Decision place =
      startDecision(node.location, node.block, Aspect::Float, analyses);
  if (place.isInUserCode)
    plan.advice.push_back(
        {rule, std::move(text), place.position, place.kernel});
}

static bool isNarrowed(const Node &node, const Plan &plan) {
  const Decision *decision = findDecision(plan, node.location, Aspect::Float);
  return node.canNarrow && decision && decision->isNarrowed();
}

static void noteAssumedRanges(const Analyses &analyses, Plan &plan) {
  for (const Node *node : analyses.hazards.getUnboundedResults())
    if (isNarrowed(*node, plan))
      advise(*node, Rule::AssumedRange,
             "assumed: this unbounded " + node->math->name.str() +
                 " stays within float's range, about 1e-38 to 3e38, though it "
                 "is stored as a double",
             analyses, plan);
}

/// The values that depend on nothing but the arguments and the launch's shape.
static DenseSet<Value> findUniformValues(const Analyses &analyses) {
  DenseSet<Value> uniform;
  for (Program::Function kernel : analyses.program.getKernels())
    uniform.insert_range(kernel.getArguments());
  analyses.program.forEachOperation([&](Operation *op) {
    if (op->getNumResults() != 1)
      return;
    SmallVector<Slot, 1> places = analyses.slots.find(op->getResult(0));
    bool computes = isa<arith::ArithDialect>(op->getDialect()) ||
                    isa<gpu::BlockDimOp, gpu::GridDimOp>(op) ||
                    getMathFunction(op);
    if ((places.size() == 1 && places[0].parameter >= 0) ||
        (computes && llvm::all_of(op->getOperands(), [&](Value operand) {
           return uniform.contains(operand);
         })))
      uniform.insert(op->getResult(0));
  });
  return uniform;
}

static void noteUniformDoubles(const Analyses &analyses, Plan &plan) {
  DenseSet<Value> uniform = findUniformValues(analyses);
  for (const Node &node : analyses.graph.getNodes())
    if (node.isDouble && node.isOperation() && !node.is(Negate) &&
        !analyses.ranges.isConstant(&node) && !isNarrowed(node, plan) &&
        uniform.contains(node.op->getResult(0)))
      advise(node, Rule::UniformDouble,
             "this FP64 is the same in every thread; compute it once on the "
             "host, and pass the result",
             analyses, plan);
}

/// The values that differ between threads through their indices.
static DenseSet<Value> findVaryingValues(const Program &program) {
  DenseSet<Value> varying;
  for (size_t before = SIZE_MAX; before != varying.size();) {
    before = varying.size();
    for (Program::Function function : program.getFunctions())
      for (Block *block : program.getBlocks(function))
        for (BlockArgument argument : block->getArguments())
          program.forEachSource(argument, [&](Value from) {
            if (varying.contains(from))
              varying.insert(argument);
          });
    program.forEachOperation([&](Operation *op) {
      if (isa<gpu::ThreadIdOp, gpu::BlockIdOp>(op) ||
          llvm::any_of(op->getOperands(), [&](Value operand) {
            return varying.contains(operand);
          }))
        varying.insert_range(op->getResults());
    });
  }
  return varying;
}

/// The bytes of device memory that `op` moves for one thread alone.
static int64_t getTraffic(Operation *op, const DenseSet<Value> &varying) {
  if (!isa<LLVM::LoadOp, LLVM::StoreOp>(op))
    return 0;
  Value pointer = op->getOperands().back();
  Type type = isa<LLVM::LoadOp>(op) ? op->getResult(0).getType()
                                    : op->getOperand(0).getType();
  if (!varying.contains(pointer) || !type.isIntOrFloat() ||
      isa_and_present<LLVM::AllocaOp, LLVM::AddressOfOp>(
          getBasePointer(pointer).getDefiningOp()))
    return 0;
  return type.getIntOrFloatBitWidth() / 8;
}

static void noteMemoryBound(const Analyses &analyses, Plan &plan) {
  struct Work {
    int64_t arithmetic = 0;
    int64_t bytes = 0;
    const Node *firstDouble = nullptr;
  };
  const Program &program = analyses.program;
  const DeviceCosts &device = analyses.request.costs;
  llvm::MapVector<Program::Function, Work> kernels;
  FloatCosts costs(program, analyses.graph, analyses.ranges, device);
  for (const Node &node : analyses.graph.getNodes()) {
    if (!node.block)
      continue;
    Work &work = kernels[program.getKernel(node.block)];
    work.arithmetic += costs.getCost(node);
    if (!work.firstDouble && node.isOperation() && costs.getSaving(node) > 0)
      work.firstDouble = &node;
  }
  DenseSet<Value> varying = findVaryingValues(program);
  program.forEachOperation([&](Operation *op) {
    Work &work = kernels[program.getKernel(op->getBlock())];
    int64_t frequency = program.getFrequency(op->getBlock());
    work.arithmetic += isIntegerArithmetic(op) * frequency;
    work.bytes += getTraffic(op, varying) * frequency;
  });
  for (auto &[kernel, work] : kernels)
    if (work.firstDouble &&
        work.arithmetic <= work.bytes * device.instructionsPerByte)
      advise(*work.firstDouble, Rule::MemoryBound,
             "by estimate the kernel waits for memory anyway, and would gain "
             "more from smaller arrays than from cheaper arithmetic",
             analyses, plan);
}

void planAdvice(const Analyses &analyses, Plan &plan) {
  noteAssumedRanges(analyses, plan);
  if (!analyses.request.costs.isGpu)
    return;
  noteUniformDoubles(analyses, plan);
  noteMemoryBound(analyses, plan);
}

} // namespace gpurw
