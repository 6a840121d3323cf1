//===- Wishes.h - Edits that every use of a text agrees to ------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_STORAGE_WISHES_H
#define GPU_REWRITE_LIB_STORAGE_WISHES_H

#include "gpu-rewrite/Source/Drafts.h"
#include "gpu-rewrite/Storage/Program.h"

namespace gpurw::storage {

/// Edits to the same text nest in this order, from the inside.
enum class Nesting : uint8_t { Name, Load, Update, Count, Store, Wait };

/// What one use of a piece of text wants of it.
struct Wish {
  Text text;
  Nesting nesting = Nesting::Name;
  /// The groups that stay wide if the wish is refused.
  llvm::SmallVector<Shape, 2> shapes{};
  SourcePosition position{};
  /// What goes around the text, and in its place. With none of these, it has to
  /// stay.
  std::string before{};
  std::string after{};
  std::optional<std::string> replacement{};
  /// If not, the edit would only do no harm.
  bool isNeeded = true;
  /// Whether it may also land on uses that have no wish, as a macro repeats its
  /// argument.
  bool isHarmless = false;
  /// Whether another wish changes a part of the text in place of this one.
  bool isEditedWithin = false;
  /// For a use in a function's body.
  FunctionId function = 0;

  bool edits() const {
    return isEditedWithin || replacement || !before.empty() || !after.empty();
  }
};

/// A macro's body, its arguments and a template have many uses and one text.
class Wishes {
public:
  explicit Wishes(const Program &program) : program(program) {}

  void add(Wish wish);
  /// Those that cannot be granted.
  std::vector<const Wish *> findRefused() const;
  /// Once none is refused.
  FileEdits getEdits() const;

private:
  bool agree(llvm::ArrayRef<Wish> wishes) const;

  const Program &program;
  /// By file, length, place and nesting, so that inner edits come first.
  std::map<std::tuple<std::string, unsigned, unsigned, Nesting>,
           std::vector<Wish>>
      byText;
  std::vector<Wish> homeless;
};

} // namespace gpurw::storage

#endif // GPU_REWRITE_LIB_STORAGE_WISHES_H
