//===- GuardTest.cpp - A guard as a function in source --------------------===//

#include "GuardTest.h"
#include "Syntax.h"
#include "gpu-rewrite/Source/Edits.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace gpurw {

using enum GuardTerm::Kind;

static constexpr size_t longestLine = 100;
/// A longer formula gets a name if it is used twice.
static constexpr size_t longestFormula = 28;

Style::Style(StringRef source, unsigned function, unsigned brace)
    : newline(getLineEnding(source)), margin(getIndentation(source, function)) {
  size_t first = source.find_first_not_of(" \t\r\n", source.find('\n', brace));
  StringRef inner =
      first == StringRef::npos ? "" : getIndentation(source, first);
  step = inner.consume_front(margin) && !inner.empty() ? inner : "  ";
}

std::string Style::line(unsigned depth, const std::string &text) const {
  return newline + margin + llvm::join(std::vector(depth, step), "") + text;
}

std::string Style::list(unsigned depth, const std::string &open,
                        ArrayRef<std::string> items, const std::string &close,
                        const std::string &separator) const {
  std::string text = line(depth, open);
  for (auto [index, item] : llvm::enumerate(items)) {
    bool fits = text.size() - text.rfind('\n') + item.size() + close.size() <
                longestLine;
    text += index == 0
                ? item
                : separator + (fits ? " " + item : line(depth + 2, item));
  }
  return text + close;
}

std::string avoid(std::string name, ArrayRef<std::string> others) {
  while (llvm::is_contained(others, name))
    name += '_';
  return name;
}

/// The way to the integer that lies `offset` bytes into a value of `type`.
static std::optional<std::string> findPath(QualType type, uint64_t offset,
                                           unsigned bits,
                                           const ASTContext &context) {
  if (type->isIntegerType())
    return offset == 0 && context.getTypeSize(type) == bits
               ? std::optional<std::string>("")
               : std::nullopt;
  auto extend = [&](const std::string &step, QualType inner,
                    uint64_t start) -> std::optional<std::string> {
    std::optional<std::string> rest =
        findPath(inner, offset - start, bits, context);
    return rest ? std::optional(step + *rest) : std::nullopt;
  };
  if (const ConstantArrayType *array = context.getAsConstantArrayType(type)) {
    uint64_t size = context.getTypeSize(array->getElementType()) / 8;
    return size == 0 || offset / size >= array->getZExtSize()
               ? std::nullopt
               : extend("[" + std::to_string(offset / size) + "]",
                        array->getElementType(), offset / size * size);
  }
  if (const RecordDecl *record = type->getAsRecordDecl())
    for (const FieldDecl *field : record->fields())
      if (uint64_t start = context.getFieldOffset(field) / 8;
          start <= offset && !field->isBitField() && field->getIdentifier() &&
          field->getAccess() == AS_public)
        if (std::optional<std::string> path =
                extend("." + field->getNameAsString(), field->getType(), start))
          return path;
  return std::nullopt;
}

std::optional<GuardTest> GuardTest::make(const Guard &guard,
                                         const FunctionDecl *kernel) {
  GuardTest test;
  test.terms = guard.terms;
  std::vector<std::string> taken;
  for (auto [index, term] : llvm::enumerate(guard.terms)) {
    std::string name;
    if (term.kind == Argument) {
      std::optional<std::string> path =
          term.left < kernel->getNumParams()
              ? findPath(kernel->getParamDecl(term.left)->getType(), term.value,
                         term.right, kernel->getASTContext())
              : std::nullopt;
      if (!path)
        return std::nullopt;
      name = test.paths[index] =
          getPattern(kernel)->getParamDecl(term.left)->getNameAsString() +
          *path;
      llvm::erase(name, ']');
      std::ranges::replace_if(
          name, [](char c) { return c == '.' || c == '['; }, '_');
    } else if (term.kind == LaunchSize) {
      name = std::string(term.value < 3 ? "grid" : "block") +
             "XYZ"[term.value % 3];
    } else {
      continue;
    }
    taken.push_back(test.names[index] = avoid(name, taken));
  }
  return test;
}

std::vector<std::string>
GuardTest::getArguments(const std::string &grid,
                        const std::string &block) const {
  std::vector<std::string> arguments;
  for (unsigned index : llvm::make_first_range(names))
    arguments.push_back(paths.contains(index)
                            ? paths.at(index)
                            : (terms[index].value < 3 ? grid : block) + "." +
                                  "xyz"[terms[index].value % 3]);
  return arguments;
}

namespace {

/// A term as an expression of type `long long`.
struct Formula {
  enum Binding : uint8_t { Choice, Sum, Product, Name };

  std::string text;
  Binding binding = Name;
  bool isNotNegative = false;
  bool isPositive = false;

  std::string within(Binding least) const {
    return binding < least ? "(" + text + ")" : text;
  }
};

} // namespace

/// The operands passed their tests, so nothing here overflows.
static Formula combine(GuardTerm::Kind kind, const Formula &a,
                       const Formula &b) {
  using enum Formula::Binding;
  bool both = a.isNotNegative && b.isNotNegative;
  std::string left = a.within(Sum);
  std::string right = b.within(Sum);
  switch (kind) {
  case Add:
    return {left + (StringRef(right).starts_with("-") && b.binding == Name
                        ? " - " + right.substr(1)
                        : " + " + right),
            Sum, both};
  case Subtract:
    return {left + " - " + b.within(Product), Sum};
  case Multiply:
    return {a.within(Product) + " * " + b.within(Name), Product, both,
            a.isPositive && b.isPositive};
  case Divide:
    return {a.within(Product) + " / " +
                (b.isPositive ? b.within(Name)
                              : "(" + right + " > 0 ? " + right + " : 1)"),
            Product, a.isNotNegative};
  case Minimum:
    return {left + " < " + right + " ? " + left + " : " + right, Choice, both,
            a.isPositive && b.isPositive};
  case Maximum:
    return {left + " > " + right + " ? " + left + " : " + right, Choice,
            a.isNotNegative || b.isNotNegative, a.isPositive || b.isPositive};
  case PowerOfTwo:
    return {"0 <= " + left + " && " + left + " < 31 ? 1LL << " +
                a.within(Name) + " : 1LL << 31",
            Choice, true, true};
  default:
    // The test of `AtMost` fails where this holds.
    return {left + " > " + right, Choice};
  }
}

/// How often each term is an operand on the way to a test. A test of its own
/// counts too.
static std::vector<unsigned> countUses(ArrayRef<GuardTerm> terms) {
  std::vector<unsigned> uses(terms.size());
  for (size_t index = terms.size(); index-- > 0;) {
    const GuardTerm &term = terms[index];
    uses[index] += term.needsCheck || term.kind == AtMost;
    if (term.isLeaf() || uses[index] == 0)
      continue;
    unsigned times =
        term.kind == Minimum || term.kind == Maximum || term.kind == PowerOfTwo
            ? 2
            : 1;
    uses[term.left] += times;
    uses[term.right] += term.kind == PowerOfTwo ? 0 : times;
  }
  return uses;
}

std::string GuardTest::spell(const std::string &specifiers,
                             const std::string &name,
                             const Style &style) const {
  std::vector<std::string> parameters;
  std::vector<std::string> taken;
  std::vector<std::string> failures;
  for (const std::string &each : llvm::make_second_range(names)) {
    parameters.push_back("long long " + each);
    taken.push_back(each);
  }
  std::string exceeds = avoid("exceeds", taken);
  for (unsigned index : llvm::make_first_range(paths))
    llvm::append_values(failures, names.at(index) + " < 0",
                        exceeds + "(" + names.at(index) + ")");
  std::string text =
      style.list(0, specifiers + " bool " + name + "(", parameters, ") {") +
      style.line(1,
                 "const auto " + exceeds +
                     " = [](long long value) { return value != (int)value; };");
  // Each step is taken only once its operands are known to fit.
  auto leaveOnFailure = [&] {
    if (!failures.empty())
      text += style.list(1, "if (", std::exchange(failures, {}), ")", " ||") +
              style.line(2, "return false;");
  };
  leaveOnFailure();

  std::vector<unsigned> uses = countUses(terms);
  std::vector<Formula> formulas;
  for (auto [index, term] : llvm::enumerate(terms)) {
    Formula &formula =
        formulas.emplace_back(std::to_string(term.value), Formula::Name,
                              term.value >= 0, term.value > 0);
    if (names.contains(index))
      formula = {names.at(index), Formula::Name, /*isNotNegative=*/true};
    if (term.isLeaf() || uses[index] == 0)
      continue;
    formula =
        combine(term.kind, formulas[term.left],
                formulas[term.kind == PowerOfTwo ? term.left : term.right]);
    if (term.kind != AtMost &&
        (formula.binding == Formula::Choice ||
         (uses[index] > 1 && formula.text.size() > longestFormula))) {
      leaveOnFailure();
      taken.push_back(avoid(
          "bound" + std::to_string(taken.size() - names.size() + 1), taken));
      text +=
          style.line(1, "const long long " + taken.back() + " = " +
                            std::exchange(formula.text, taken.back()) + ";");
      formula.binding = Formula::Name;
    }
    if (term.kind == AtMost)
      failures.push_back(formula.text);
    else if (term.needsCheck)
      failures.push_back(exceeds + "(" + formula.text + ")");
  }
  leaveOnFailure();
  return text + style.line(1, "return true;") + style.line(0, "}");
}

} // namespace gpurw
