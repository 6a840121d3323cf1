//===- Memory.h - The memory of the evaluator -------------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_FRONTEND_PORT_MEMORY_H
#define GPU_REWRITE_LIB_FRONTEND_PORT_MEMORY_H

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"

#include <deque>

namespace gpurw {

/// An address is an object's number in its high half, and an offset in the low.
/// What returns null or false has met an access that has no certain result.
class EvaluatorMemory {
public:
  struct Object {
    std::vector<uint8_t> bytes;
    llvm::BitVector isUnknown;
    bool isWritable = true;
    const llvm::GlobalValue *global = nullptr;
  };

  explicit EvaluatorMemory(const llvm::DataLayout &layout) : layout(layout) {}

  /// Zeros, unless `isUnknown`. Returns 0 if memory has run out.
  uint64_t allocate(uint64_t size, bool isUnknown = false);
  /// The object that holds `size` bytes at `address`.
  Object *find(uint64_t address, uint64_t size = 0);

  static llvm::Constant *toPointer(uint64_t address, llvm::Type *type);
  static uint64_t toAddress(const llvm::Constant *pointer);

  /// With `namesGlobals`, a pointer comes back as the global that it is into.
  llvm::Constant *load(uint64_t address, llvm::Type *type,
                       bool namesGlobals = false);
  bool store(uint64_t address, const llvm::Constant &value);
  bool copy(uint64_t to, uint64_t from, uint64_t size);
  bool fill(uint64_t address, uint8_t byte, uint64_t size);

private:
  std::optional<std::vector<uint8_t>> read(uint64_t address, uint64_t size);
  bool write(uint64_t address, llvm::ArrayRef<uint8_t> bytes);
  /// The types and offsets of the members. Empty for a scalar.
  llvm::SmallVector<std::pair<llvm::Type *, uint64_t>>
  getMembers(llvm::Type *type) const;

  const llvm::DataLayout &layout;
  std::deque<Object> objects;
  uint64_t allocated = 0;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_FRONTEND_PORT_MEMORY_H
