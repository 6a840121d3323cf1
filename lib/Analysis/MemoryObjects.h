//===- MemoryObjects.h - Which pointers reach the same memory ---*- C++ -*-===//
//
// Pointers are unified through address arithmetic, branches, calls and copies.
// Two kernel parameters count as two objects: the result says where values may
// travel inside a kernel, and is not an alias analysis for moving code.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_MEMORYOBJECTS_H
#define GPU_REWRITE_LIB_ANALYSIS_MEMORYOBJECTS_H

#include "gpu-rewrite/Analysis/Program.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace gpurw {

struct MemoryObject {
  /// Local storage whose doubles are only ever loaded, stored or copied whole,
  /// by code in sight. Such a double may be held as a float in the same slot.
  bool isPrivate = true;
  /// Local storage where a double is read as an integer.
  bool isPunned = false;
  /// The globals among the object's roots.
  llvm::SmallVector<mlir::LLVM::GlobalOp, 1> globals;
};

class MemoryObjects {
public:
  explicit MemoryObjects(const Program &program);

  const MemoryObject *get(mlir::Value pointer) const;

private:
  /// The byte offsets `offset + k * stride` from the start of an object.
  struct Offsets {
    int64_t offset = 0;
    int64_t stride = 0;

    bool isOnSlots() const { return offset % 8 == 0 && stride % 8 == 0; }
    auto operator<=>(const Offsets &) const = default;
  };

  struct Derivation {
    mlir::Value pointer;
    Offsets distance;
  };

  void addRoot(mlir::Value pointer, bool isLocal);
  void derive(mlir::Value from, mlir::Value to, Offsets distance);
  Offsets getDistance(mlir::LLVM::GEPOp gep) const;
  void addDefinition(mlir::Operation *op, mlir::Value pointer);
  void addUses(mlir::Operation *op);
  void propagateOffsets();
  bool movesWholeSlots(mlir::Operation *op) const;
  void checkAccesses();
  MemoryObject &getOrCreate(mlir::Value pointer);

  const Program &program;
  mlir::DataLayout layout;
  mlir::SymbolTable symbols;
  llvm::EquivalenceClasses<mlir::Value> classes;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<Derivation, 2>> derived;
  llvm::DenseMap<mlir::Value, Offsets> offsets;
  llvm::SmallVector<mlir::Value> roots;
  llvm::SmallVector<mlir::Value> exposed;
  llvm::SmallVector<mlir::Operation *> accesses;
  /// The first pointer to a global, or loaded from a given slot.
  llvm::DenseMap<std::pair<const void *, int64_t>, mlir::Value> firstOfItsKind;
  llvm::DenseMap<mlir::Value, MemoryObject> objects;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_ANALYSIS_MEMORYOBJECTS_H
