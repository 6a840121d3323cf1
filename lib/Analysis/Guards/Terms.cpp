//===- Terms.cpp - Formulas over a launch's arguments ---------------------===//

#include "Terms.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace gpurw {

using enum GuardTerm::Kind;

static int64_t clampToInt(int64_t value) {
  return std::clamp<int64_t>(value, INT32_MIN, INT32_MAX);
}

static int64_t apply(GuardTerm::Kind kind, int64_t a, int64_t b) {
  switch (kind) {
  case Add:
    return a + b;
  case Subtract:
    return a - b;
  case Multiply:
    return a * b;
  case Divide:
    return a / std::max<int64_t>(b, 1);
  case Minimum:
    return std::min(a, b);
  case Maximum:
    return std::max(a, b);
  case PowerOfTwo:
    return int64_t{1} << std::clamp<int64_t>(a, 0, 31);
  default:
    return a <= b;
  }
}

const Term *Terms::intern(Term term) {
  const GuardTerm &step = term.step;
  const Term *&known =
      index[{term.isConjunction ? -1 : static_cast<int>(step.kind), term.left,
             term.right, step.value, step.left, step.right}];
  if (known)
    return known;
  term.step.needsCheck =
      !llvm::isInt<32>(term.least) || !llvm::isInt<32>(term.most);
  term.isPlausible &= llvm::isInt<32>(term.samples[0]) &&
                      isPlausible(term.left) && isPlausible(term.right);
  for (int64_t *value :
       {&term.least, &term.most, &term.samples[0], &term.samples[1]})
    *value = clampToInt(*value);
  return known = &storage.emplace_back(term);
}

const Term *Terms::getConstant(int64_t value) {
  return intern({.step = {.value = value},
                 .least = value,
                 .most = value,
                 .samples = {value, value}});
}

const Term *Terms::getArgument(unsigned parameter, int64_t offset,
                               unsigned width) {
  return intern({.step = {Argument, parameter, width, offset},
                 .most = INT32_MAX,
                 .samples = {2, 256}});
}

const Term *Terms::getLaunchSize(unsigned index) {
  static constexpr int64_t limits[] = {INT32_MAX, 65535, 65535, 1024, 1024, 64};
  static constexpr int64_t many[] = {256, 8, 2, 256, 4, 2};
  return intern({.step = {.kind = LaunchSize, .value = index},
                 .least = 1,
                 .most = limits[index],
                 .samples = {many[index], 2}});
}

const Term *Terms::make(GuardTerm::Kind kind, const Term *a, const Term *b) {
  // Each kind is monotonic in each part, so its extremes are at the corners.
  auto [least, most] = std::minmax(
      {apply(kind, a->least, b->least), apply(kind, a->least, b->most),
       apply(kind, a->most, b->least), apply(kind, a->most, b->most)});
  if (kind != AtMost && a->isConstant() && b->isConstant() && a->isPlausible &&
      b->isPlausible)
    return getConstant(least);
  Term term{
      .step = {kind}, .left = a, .right = b, .least = least, .most = most};
  for (unsigned launch : {0, 1})
    term.samples[launch] = apply(kind, a->samples[launch], b->samples[launch]);
  term.isPlausible = kind != AtMost || term.samples[0] || term.samples[1];
  return intern(term);
}

static bool isExactly(const Term *term, int64_t value) {
  return term->isConstant() && term->step.value == value;
}

/// Splits `x + constant`.
static std::pair<const Term *, int64_t> splitSum(const Term *term) {
  if (term->step.kind == Add && term->right->isConstant() && term->isPlausible)
    return {term->left, term->right->step.value};
  return {term, 0};
}

const Term *Terms::add(const Term *a, const Term *b) {
  if (a->isConstant())
    std::swap(a, b);
  if (isExactly(b, 0))
    return a;
  if (auto [base, constant] = splitSum(a);
      base != a && b->isConstant() && b->isPlausible)
    return add(base, constant + b->step.value);
  return make(Add, a, b);
}

const Term *Terms::subtract(const Term *a, const Term *b) {
  if (b->isConstant() && b->isPlausible)
    return add(a, -b->step.value);
  return make(Subtract, a, b);
}

const Term *Terms::multiply(const Term *a, const Term *b) {
  if (a->isConstant())
    std::swap(a, b);
  if (isExactly(b, 0))
    return b;
  return isExactly(b, 1) ? a : make(Multiply, a, b);
}

const Term *Terms::divide(const Term *a, const Term *b) {
  a = max(a, getConstant(0));
  b = max(b, getConstant(1));
  return isExactly(a, 0) || isExactly(b, 1) ? a : make(Divide, a, b);
}

/// Whether `a <= b` without either of them being tested. A bound at the end of
/// `int` may only be what the test would enforce.
static bool isNeverAbove(const Term *a, const Term *b) {
  if ((a->step.kind == Minimum && (a->left == b || a->right == b)) ||
      (b->step.kind == Maximum && (b->left == a || b->right == a)))
    return true;
  auto [baseA, constantA] = splitSum(a);
  auto [baseB, constantB] = splitSum(b);
  if (baseA == baseB)
    return constantA <= constantB;
  return a->most <= b->least && (!a->step.needsCheck || a->most < INT32_MAX) &&
         (!b->step.needsCheck || b->least > INT32_MIN);
}

const Term *Terms::min(const Term *a, const Term *b) {
  if (isNeverAbove(a, b))
    return a;
  return isNeverAbove(b, a) ? b : make(Minimum, a, b);
}

const Term *Terms::max(const Term *a, const Term *b) {
  if (isNeverAbove(b, a))
    return a;
  return isNeverAbove(a, b) ? b : make(Maximum, a, b);
}

const Term *Terms::powerOfTwo(const Term *a) {
  a = max(a, getConstant(0));
  return make(PowerOfTwo, a, a);
}

const Term *Terms::atMost(const Term *a, const Term *b) {
  return isNeverAbove(a, b) ? nullptr : make(AtMost, a, b);
}

const Term *Terms::all(std::initializer_list<const Term *> conditions) {
  const Term *so = nullptr;
  for (const Term *next : conditions) {
    if (!next || next == so || (next->isConstant() && next->isPlausible))
      continue;
    so =
        !so ? next : intern({.left = so, .right = next, .isConjunction = true});
  }
  return so;
}

std::vector<GuardTerm> Terms::flatten(llvm::ArrayRef<const Term *> conditions) {
  std::vector<GuardTerm> steps;
  llvm::DenseMap<const Term *, unsigned> numbers{{nullptr, 0}};
  std::vector<const Term *> stack(conditions.rbegin(), conditions.rend());
  while (!stack.empty()) {
    const Term *term = stack.back();
    if (numbers.contains(term)) {
      stack.pop_back();
    } else if (!numbers.contains(term->left) ||
               !numbers.contains(term->right)) {
      stack.insert(stack.end(), {term->right, term->left});
    } else {
      numbers[term] = steps.size();
      if (term->isConjunction)
        continue;
      GuardTerm &step = steps.emplace_back(term->step);
      if (!step.isLeaf()) {
        step.left = numbers[term->left];
        step.right = numbers[term->right];
      }
    }
  }
  return steps;
}

} // namespace gpurw
