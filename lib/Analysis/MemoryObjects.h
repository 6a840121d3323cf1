//===- MemoryObjects.h - Which pointers reach the same memory ---*- C++ -*-===//
//
// Pointers are unified through address arithmetic, branches, calls and copies.
// Two kernel parameters count as two objects unless the host passes one buffer
// to both: the result says where values may travel, and is not an alias
// analysis for moving code.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_ANALYSIS_MEMORYOBJECTS_H
#define GPU_REWRITE_LIB_ANALYSIS_MEMORYOBJECTS_H

#include "Offsets.h"
#include "Slots.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace gpurw {

struct MemoryObject {
  /// Local storage whose doubles are only ever loaded, stored or copied whole,
  /// by code in sight. Such a double may be held as a float in the same slot.
  bool isPrivate = true;
  /// Local storage where a double is read as an integer.
  bool isPunned = false;
  /// Where a loop on the host ends or goes on by what the object holds.
  std::optional<SourcePosition> testedAt;
  /// The globals among the object's roots.
  llvm::SmallVector<mlir::LLVM::GlobalOp, 1> globals;
};

class MemoryObjects {
public:
  MemoryObjects(const Program &program, const Slots &slots,
                const HostFacts &host);

  /// Null for a pointer that comes from nowhere and is never accessed.
  const MemoryObject *get(mlir::Value pointer) const;

private:
  struct Derivation {
    mlir::Value pointer;
    Offsets distance;
  };

  void addRoot(mlir::Value pointer, bool isLocal);
  void derive(mlir::Value from, mlir::Value to, Offsets distance);
  void joinHostBuffers(const Slots &slots, const HostFacts &host);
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
