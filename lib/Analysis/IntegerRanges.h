//===- IntegerRanges.h - Proven bounds on integers --------------*- C++ -*-===//
//
// MLIR's own analysis ignores the conditions of branches, and so proves nothing
// about a loop counter. This one narrows a value by the comparisons that
// dominate each use, and widens at loops so that it ends.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_INTEGERRANGES_H
#define GPU_REWRITE_LIB_ANALYSIS_INTEGERRANGES_H

#include "Conditions.h"
#include "Steering.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstrTypes.h"

namespace gpurw {

class IntegerRanges {
public:
  IntegerRanges(const Program &program, const Steering &steering);

  /// Bounds on `value` wherever it is used. Empty if it is never computed.
  llvm::ConstantRange get(mlir::Value value) const;

  /// Bounds on `value` when control is in `block`.
  llvm::ConstantRange getAt(mlir::Value value, mlir::Block *block) const;

  /// Calls `visit` with each `value predicate other` that holds in `block`, or
  /// on the way from there to a successor. `other` may be wider than `value`.
  void forEachComparison(
      mlir::Value value, mlir::Block *block, std::optional<unsigned> successor,
      llvm::function_ref<void(llvm::CmpInst::Predicate, mlir::Value other)>
          visit) const;

  /// A bound on how often the header of `loop` runs, if it has a counter.
  std::optional<uint64_t> getTripBound(mlir::CFGLoop *loop) const;

private:
  /// `subject predicate other` holds on one edge of a branch.
  struct Fact {
    llvm::CmpInst::Predicate predicate;
    mlir::Value other;
    mlir::Operation *branch;
    unsigned successor;
  };

  struct Facts {
    explicit Facts(const Program &program) : inBlocks(program) {}
    void add(mlir::Value subject, const Fact &fact);
    /// Those of the branch that ends `block`, on the way to `successor`.
    llvm::SmallVector<Fact, 2> findOnEdge(mlir::Value subject,
                                          mlir::Block *block,
                                          unsigned successor) const {
      return onEdges.lookup({subject, block, successor});
    }

    Conditions<mlir::Value, Fact> inBlocks;
    llvm::DenseMap<std::tuple<mlir::Value, mlir::Block *, unsigned>,
                   llvm::SmallVector<Fact, 2>>
        onEdges;
  };

  void addFact(mlir::Value subject, Fact fact);
  void collectFacts(mlir::Value condition, bool holds, mlir::Operation *branch,
                    unsigned successor, unsigned depth);
  llvm::ConstantRange refine(mlir::Value value, mlir::Block *block,
                             unsigned depth) const;
  llvm::ConstantRange restrict(const llvm::ConstantRange &range,
                               const Fact &fact, unsigned depth) const;
  llvm::ConstantRange evaluate(mlir::BlockArgument argument) const;
  llvm::ConstantRange evaluate(mlir::Operation *op) const;
  bool sweep(Program::Function function, bool isAscending);

  const Program &program;
  const Steering &steering;
  Facts facts;
  /// About values that are compared only after they are extended.
  Facts widerFacts;
  /// Whether the other side of a comparison is narrowed by its own facts.
  bool refinesLimits = true;
  llvm::DenseMap<mlir::Value, llvm::ConstantRange> ranges;
  llvm::DenseMap<mlir::Value, unsigned> timesGrown;
  llvm::DenseSet<mlir::Operation *> finished;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_ANALYSIS_INTEGERRANGES_H
