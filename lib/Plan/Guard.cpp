//===- Guard.cpp - A guard in words ---------------------------------------===//

#include "gpu-rewrite/Plan/Guard.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpurw {

using enum GuardTerm::Kind;

/// Terms share their parts, so their text can double with every one.
static constexpr size_t longestFormula = 64;

static std::string spellLeaf(const GuardTerm &term,
                             ArrayRef<std::string> names) {
  if (term.kind == Constant)
    return std::to_string(term.value);
  if (term.kind == LaunchSize)
    return std::string(term.value < 3 ? "gridDim." : "blockDim.") +
           "xyz"[term.value % 3];
  std::string name = term.left < names.size() && !names[term.left].empty()
                         ? names[term.left]
                         : "argument " + std::to_string(term.left + 1);
  return term.value == 0 ? name : name + "@" + std::to_string(term.value);
}

static std::string spellOperation(const GuardTerm &term,
                                  ArrayRef<GuardTerm> terms,
                                  ArrayRef<std::string> texts) {
  auto grouped = [&](unsigned index) {
    return is_contained({Add, Subtract, Divide}, terms[index].kind)
               ? "(" + texts[index] + ")"
               : texts[index];
  };
  const std::string &left = texts[term.left];
  const std::string &right = texts[term.right];
  switch (term.kind) {
  case Add:
    return left + (StringRef(right).starts_with("-") ? " - " + right.substr(1)
                                                     : " + " + right);
  case Subtract:
    return left + " - " + grouped(term.right);
  case Multiply:
    return grouped(term.left) + " * " + grouped(term.right);
  case Divide:
    return grouped(term.left) + " / " +
           (terms[term.right].kind == Multiply ? "(" + right + ")"
                                               : grouped(term.right));
  case PowerOfTwo:
    return "pow(2, " + left + ")";
  case AtMost:
    return left + " <= " + right;
  default:
    return (term.kind == Minimum ? "min(" : "max(") + left + ", " + right + ")";
  }
}

std::string describeGuard(ArrayRef<GuardTerm> terms,
                          ArrayRef<std::string> names) {
  std::vector<std::string> texts;
  std::vector<bool> isPart(terms.size());
  for (const GuardTerm &term : terms) {
    texts.push_back(term.isLeaf() ? spellLeaf(term, names)
                                  : spellOperation(term, terms, texts));
    if (!term.isLeaf() &&
        (texts.back().size() > longestFormula || texts[term.left].empty() ||
         texts[term.right].empty()))
      texts.back().clear();
    else if (!term.isLeaf() && term.kind != AtMost)
      isPart[term.left] = isPart[term.right] = term.needsCheck;
  }
  SetVector<StringRef> arguments;
  SetVector<StringRef> bounds;
  SmallVector<std::string> clauses;
  unsigned longer = 0;
  for (auto [index, term] : enumerate(terms)) {
    if (term.kind == Argument)
      arguments.insert(texts[index]);
    else if (texts[index].empty())
      longer += term.needsCheck || term.kind == AtMost;
    else if (term.kind == AtMost)
      clauses.push_back(texts[index]);
    else if (term.needsCheck && !isPart[index])
      bounds.insert(texts[index]);
  }
  if (!bounds.empty())
    clauses.insert(clauses.begin(), "int holds " + join(bounds, ", "));
  if (!arguments.empty())
    clauses.insert(clauses.begin(), join(arguments, ", ") + " in [0, 2^31)");
  if (longer > 0)
    clauses.push_back(std::to_string(longer) +
                      " more of these, on longer expressions");
  return join(clauses, "; ");
}

} // namespace gpurw
