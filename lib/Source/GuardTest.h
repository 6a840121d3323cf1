//===- GuardTest.h - A guard as a function in source ------------*- C++ -*-===//

#ifndef GPU_REWRITE_LIB_SOURCE_GUARDTEST_H
#define GPU_REWRITE_LIB_SOURCE_GUARDTEST_H

#include "gpu-rewrite/Plan/Guard.h"
#include "clang/AST/Decl.h"

namespace gpurw {

/// Lays out new lines like those of the function that they are for.
struct Style {
  /// The offsets are those of the function and of its opening brace.
  Style(llvm::StringRef source, unsigned function, unsigned brace);

  /// Each line begins with the end of the one before it.
  std::string line(unsigned depth, const std::string &text) const;
  /// Wraps after a separator where the line would grow long.
  std::string list(unsigned depth, const std::string &open,
                   llvm::ArrayRef<std::string> items, const std::string &close,
                   const std::string &separator = ",") const;

  std::string newline;
  std::string margin;
  std::string step;
};

/// `name`, with underscores added until it is none of `others`.
std::string avoid(std::string name, llvm::ArrayRef<std::string> others);

class GuardTest {
public:
  /// Nothing if an integer that `guard` reads cannot be named.
  static std::optional<GuardTest> make(const Guard &guard,
                                       const clang::FunctionDecl *kernel);

  /// What to call the function with, given the names of the launch's shape.
  std::vector<std::string> getArguments(const std::string &grid,
                                        const std::string &block) const;

  std::string spell(const std::string &specifiers, const std::string &name,
                    const Style &style) const;

private:
  llvm::ArrayRef<GuardTerm> terms;
  /// By the number of a term: the path from one of the kernel's parameters.
  std::map<unsigned, std::string> paths;
  /// The same for the function's own parameters, which include the launch
  /// sizes.
  std::map<unsigned, std::string> names;
};

} // namespace gpurw

#endif // GPU_REWRITE_LIB_SOURCE_GUARDTEST_H
