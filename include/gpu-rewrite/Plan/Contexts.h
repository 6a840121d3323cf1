//===- Contexts.h - Named ways to rewrite a call graph ----------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_CONTEXTS_H
#define GPU_REWRITE_PLAN_CONTEXTS_H

#include "gpu-rewrite/Plan/Policy.h"
#include "gpu-rewrite/Plan/Site.h"

#include <vector>

namespace gpurw {

/// A function as the config file names it.
struct FunctionName {
  std::string name;
  SourcePosition position;
  /// For one that is to be called: its overloads in the file being compiled.
  std::vector<std::string> symbols{};
};

/// What a context does at the calls of one function.
struct CallRule {
  enum class Kind : uint8_t { Replace, Skip, Before, After };

  Kind kind;
  FunctionName callee;
  /// The replacement or the hook.
  FunctionName function{};
  bool hasMatched = false;
};

/// What a context says about narrowing. It leaves the rest to those around it.
struct ContextPolicy {
  std::optional<Narrowing> floats;
  std::optional<Narrowing> integers;
  std::optional<MathPolicy> math;
  std::optional<bool> force;
  /// The code lies in a function that is not entered.
  bool isSkipped = false;

  /// This, with `outer` in the gaps.
  ContextPolicy within(const ContextPolicy &outer) const;
  Policy applyTo(Policy policy) const;

  /// IR carries a policy as the line of a frame in a file that does not exist.
  /// The file's name is `contextFrame` and that of the innermost context.
  unsigned toLine() const;
  static ContextPolicy fromLine(unsigned line);
};

inline constexpr llvm::StringLiteral contextFrame = "gpurw.context:";

struct Context {
  /// Every kernel starts in the context of this name. Its policy is the run's.
  static constexpr llvm::StringLiteral defaultName = "default";

  ContextPolicy policy;
  std::vector<CallRule> rules;
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_CONTEXTS_H
