//===- Memory.h - Where the host's values come from -------------*- C++ -*-===//
//
// The order of statements plays no part, and a search that grows long is cut
// off. So this finds evidence, and never shows that something cannot happen.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_HOST_MEMORY_H
#define GPU_REWRITE_HOST_MEMORY_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <map>
#include <set>

namespace gpurw {

/// A variable, or what is reached from it by loading a pointer at each offset
/// of the path. So a buffer goes by the variable that `cudaMalloc` filled in.
struct HostObject {
  const llvm::Value *root = nullptr;
  std::vector<int64_t> path;

  auto operator<=>(const HostObject &) const = default;
};

struct HostAddress {
  HostObject object;
  int64_t offset = 0;
  /// Stands for a part of the offset that is not constant.
  const llvm::Value *index = nullptr;

  auto operator<=>(const HostAddress &) const = default;
  bool mayMeet(const HostAddress &other) const {
    return object == other.object &&
           (offset == other.offset || index || other.index);
  }
};

class HostMemory {
public:
  using Addresses = std::set<HostAddress>;

  /// A write of memory: a store, or a copy from `source`.
  struct Write {
    HostAddress target;
    const llvm::Instruction *instruction;
    const llvm::Value *value = nullptr;
    const llvm::Value *source = nullptr;
    /// Of a copy, if it is known.
    std::optional<int64_t> length = std::nullopt;
  };

  explicit HostMemory(const llvm::Module &host);

  Addresses resolve(const llvm::Value *pointer, unsigned depth = 0);
  /// Where the pointer that is stored at `slot` may point.
  Addresses dereference(const HostAddress &slot, unsigned depth = 0);
  /// The constants that a read of `type` at `slot` may give.
  std::vector<double> readConstants(const HostAddress &slot, llvm::Type *type,
                                    unsigned depth = 0);

  llvm::ArrayRef<Write> getWrites(const HostObject &object) const;

private:
  void addWrites(const llvm::Instruction &instruction,
                 std::vector<Write> &found);
  Addresses findOrigins(const HostAddress &slot, unsigned depth);
  Addresses evaluate(const llvm::Value *pointer, unsigned depth);
  std::vector<double> getConstants(const llvm::Value *value, unsigned depth);

  const llvm::DataLayout &layout;
  std::map<HostObject, std::vector<Write>> writes;
  std::map<const llvm::Value *, Addresses> addresses;
  llvm::DenseMap<const llvm::Value *, std::vector<double>> constants;
};

/// For a call through a pointer, each function of its type whose address is
/// taken.
llvm::SmallVector<const llvm::Function *, 1>
getCallees(const llvm::CallBase &call);

/// What `value` is one of: the operands of a phi or a select, what calls pass
/// to a parameter, or what a called function returns.
llvm::SmallVector<const llvm::Value *>
getAlternatives(const llvm::Value *value);

} // namespace gpurw

#endif // GPU_REWRITE_HOST_MEMORY_H
