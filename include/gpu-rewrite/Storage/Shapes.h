//===- Shapes.h - Types that must change together ---------------*- C++ -*-===//
//
// A shape is what matters of a type: the 64-bit numbers in it, and the pointers
// and records on the way there. Arrays and references are their elements, and
// containers and iterators are pointers. Each place that spells a type gets a
// shape of its own, and the program's assignments, calls and casts tie them
// into groups, as in Steensgaard's points-to analysis.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_STORAGE_SHAPES_H
#define GPU_REWRITE_STORAGE_SHAPES_H

#include "gpu-rewrite/Plan/Site.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include <set>
#include <vector>
namespace gpurw::storage {
/// Zero is a shape of no interest, which is tied to nothing.
using Shape = uint32_t;

enum class Form : uint8_t {
  /// What `void *` and `char *` point to, until something says more.
  Unknown,
  Double,
  Signed,
  Unsigned,
  /// Any other scalar.
  Other,
  Pointer,
  Record,
};

inline bool isWide(Form form) {
  return form >= Form::Double && form <= Form::Unsigned;
}

/// How much of a shape something concerns.
enum class Depth : uint8_t {
  /// The numbers in its own bytes.
  Layout,
  /// The numbers that its type spells out: behind pointers and in template
  /// arguments, but not in fields.
  Spelling,
  Everything,
};

/// How far pointers are followed. A `void *` can be made to point to its own
/// kind.
inline constexpr unsigned mostPointers = 16;

class Shapes {
public:
  struct Conflict {
    Shape first;
    Shape second;
    SourcePosition position;
  };

  struct Record {
    std::string name;
    /// Stays the same when its fields or arguments are narrowed.
    std::string place;
    uint64_t bytes = 0;
    /// Its bases too.
    std::set<Shape> fields;
    std::set<Shape> arguments;
    /// The signatures of its virtual functions.
    std::set<Shape> methods;
  };

  Shape add(Form form);
  Shape addPointer(Shape target);
  /// The shape with this name in all files, which is `fresh` if there is none
  /// yet.
  Shape name(llvm::StringRef key, Shape fresh,
             const SourcePosition &position = {});
  Shape findNamed(llvm::StringRef key) const { return named.lookup(key); }
  /// Makes the two one. Where their forms differ, notes a conflict instead.
  void tie(Shape first, Shape second, const SourcePosition &position);

  /// The same for two that only share the text of their type, and hold values
  /// of their own.
  void tieTypes(Shape first, Shape second, const SourcePosition &position);

  /// Stands for all the numbers that may be the same memory as `shape`.
  Shape getHolder(Shape shape) const;
  /// The shape that stands for all that are tied to `shape`.
  Shape getGroup(Shape shape) const;
  Form getForm(Shape shape) const { return nodes[getGroup(shape)].form; }
  /// Makes a pointer of an unknown shape. Zero for any other form.
  Shape getTarget(Shape pointer);
  Shape findTarget(Shape pointer) const {
    return getForm(pointer) == Form::Pointer ? nodes[getGroup(pointer)].inner
                                             : 0;
  }
  Record &getRecord(Shape shape) {
    return records[nodes[getGroup(shape)].inner];
  }
  const Record &getRecord(Shape shape) const {
    return records[nodes[getGroup(shape)].inner];
  }
  /// The groups that are reached from `shape`, itself included.
  std::vector<Shape> reach(Shape shape, Depth depth) const;
  size_t size() const { return nodes.size(); }

  std::vector<Conflict> conflicts;

private:
  struct Node {
    Form form = Form::Other;
    mutable Shape parent = 0;
    /// A pointer's target, or the number of a record.
    uint32_t inner = 0;
    mutable Shape holder = 0;
  };

  bool differ(Shape first, Shape second) const;

  std::vector<Node> nodes{Node()};
  std::vector<Record> records;
  llvm::StringMap<Shape> named;
};

} // namespace gpurw::storage

#endif // GPU_REWRITE_STORAGE_SHAPES_H
