//===- Constants.cpp - Edits of literals and named constants --------------===//

#include "BodyRewriter.h"
#include "Surveyor.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/CharInfo.h"

#include <cmath>

using namespace clang;

namespace gpurw {

void BodyRewriter::findLocalConstants(const FunctionDecl *function) {
  const Inventory &inventory = types.inventory;
  for (const VarDecl *variable : llvm::make_first_range(inventory.uses))
    if (function->Encloses(variable->getDeclContext()) &&
        isDoubleConstant(variable) && !inventory.pinned.contains(variable) &&
        !variable->hasAttr<CUDASharedAttr>() &&
        text.findType(variable, change.reach) &&
        text.find(variable->getInit()->getSourceRange(), change.reach) &&
        !types.unit.preprocessing.isInSkippedText(variable->getName(),
                                                  function->getSourceRange()))
      floatConstants.insert(variable);
  for (const Contents &contents : llvm::make_second_range(inventory.functions))
    for (const DeclStmt *statement : contents.sharedDeclarations)
      if (llvm::any_of(statement->decls(),
                       [&](const Decl *each) {
                         return floatConstants.contains(each);
                       }) &&
          !canSplit(statement, text, inventory))
        for (const Decl *declarator : statement->decls())
          floatConstants.erase(declarator);
}

QualType BodyRewriter::rewriteInteger(const IntegerLiteral *literal,
                                      QualType wish) {
  std::optional<Piece> piece =
      text.findSpelling(literal->getLocation(), change.reach);
  if (wish.isNull() || !wish->isIntegerType() || !piece ||
      !piece->layer->isFile() || !isWideInteger(literal->getType(), context) ||
      !literal->getValue().isIntN(31))
    return literal->getType();
  edits.replace(piece, (piece->getText().rtrim("uUlLzZ") +
                        (wish->isUnsignedIntegerType() ? "u" : ""))
                           .str());
  return wish;
}

/// What `constant` comes to if its literals are floats. Nothing if it is more
/// than literals and arithmetic, or if a literal does not fit.
static std::optional<float> foldInFloat(const Expr *constant,
                                        const ASTContext &context) {
  constant = getWritten(getWritten(constant)->IgnoreParens());
  if (auto *literal = dyn_cast<FloatingLiteral>(constant)) {
    double value = literal->getValueAsApproximateDouble();
    bool fits = value == 0 || (value >= 0x1p-149 && value <= 0x1.fffffep127);
    return fits && !literal->getType()->isSpecificBuiltinType(
                       BuiltinType::LongDouble)
               ? std::optional(static_cast<float>(value))
               : std::nullopt;
  }
  if (auto *literal = dyn_cast<IntegerLiteral>(constant))
    return static_cast<float>(literal->getValue().getZExtValue());
  if (!isDouble(constant->getType()))
    return std::nullopt;
  if (auto *op = dyn_cast<UnaryOperator>(constant);
      op && (op->getOpcode() == UO_Minus || op->getOpcode() == UO_Plus)) {
    std::optional<float> value = foldInFloat(op->getSubExpr(), context);
    return value && op->getOpcode() == UO_Minus ? -*value : value;
  }
  auto *op = dyn_cast<BinaryOperator>(constant);
  std::optional<float> left =
      op ? foldInFloat(op->getLHS(), context) : std::nullopt;
  std::optional<float> right =
      left ? foldInFloat(op->getRHS(), context) : std::nullopt;
  if (!right || !(op->isAdditiveOp() || op->isMultiplicativeOp()))
    return std::nullopt;
  if (op->isAdditiveOp())
    return op->getOpcode() == BO_Add ? *left + *right : *left - *right;
  return op->getOpcode() == BO_Mul ? *left * *right : *left / *right;
}

/// Constants fold in double and are rounded once. Suffixes do only if they give
/// the same.
static bool foldsAlike(const Expr *constant, const ASTContext &context) {
  std::optional<float> narrow = foldInFloat(constant, context);
  llvm::APFloat wide(0.0);
  return narrow && std::isfinite(*narrow) &&
         constant->EvaluateAsFloat(wide, context) &&
         isDouble(constant->getType()) &&
         static_cast<float>(wide.convertToDouble()) == *narrow;
}

/// Gives the literals their suffixes. `macro` is the constant that they must be
/// written in, if they are in one.
bool BodyRewriter::respell(const Expr *constant, const Layer *macro) {
  constant = getWritten(constant);
  if (!isDouble(constant->getType()))
    return true;
  std::optional<Piece> whole = find(constant);
  if (!macro && whole && isValidAsciiIdentifier(whole->getText())) {
    std::optional<Piece> first =
        text.findSpelling(constant->getBeginLoc(), change.reach);
    if (!first || first->layer->parent != whole->layer->key ||
        first->layer->use != whole->span || !foldsAlike(constant, context))
      return false;
    macro = first->layer;
    auto [before, after] = spellCast(constant, context.FloatTy);
    edits.setStandIn(macro, before + macro->name + after);
  }
  auto *literal = dyn_cast<FloatingLiteral>(constant);
  if (!literal)
    return llvm::all_of(constant->children(), [&](const Stmt *part) {
      return respell(cast<Expr>(part), macro);
    });
  std::optional<Piece> piece =
      text.findSpelling(literal->getLocation(), change.reach);
  if (!piece || (macro && piece->layer != macro))
    return false;
  edits.replace(piece, spellAsFloat(piece->getText(), literal->getValue()));
  return true;
}

bool BodyRewriter::rewriteLiterals(const Expr *constant) {
  size_t earlier = edits.size();
  if (!isGeneric() && foldsAlike(constant, context) &&
      respell(constant, nullptr))
    return true;
  edits.undo(earlier);
  return false;
}

/// `T` means nothing where a macro is defined. Next to a value of that type, a
/// float that is exact serves both precisions.
bool BodyRewriter::addSuffixInMacro(const Expr *literal,
                                    const Expr *neighbour) {
  auto *real = dyn_cast<FloatingLiteral>(getWritten(literal));
  std::optional<Piece> piece =
      real ? text.findSpelling(real->getLocation(), change.reach)
           : std::nullopt;
  auto *parameter =
      getWrittenType(neighbour)->getAs<SubstTemplateTypeParmType>();
  if (!piece || piece->layer->isFile() || !isDouble(real->getType()) ||
      !parameter || !isGeneric() ||
      parameter->getReplacedParameter()->getName() != change.precision ||
      static_cast<float>(real->getValueAsApproximateDouble()) !=
          real->getValueAsApproximateDouble() ||
      !find(real) || find(real)->layer != piece->layer)
    return false;
  edits.replace(piece, spellAsFloat(piece->getText(), real->getValue()));
  return true;
}

bool BodyRewriter::rewriteGlobalConstant(const DeclRefExpr *use) {
  auto *variable = cast<VarDecl>(use->getDecl());
  if (isGeneric() || !variable->isFileVarDecl() ||
      variable->isStaticDataMember() || !isDoubleConstant(variable) ||
      variable->isExternallyVisible() || variable->getPreviousDecl() ||
      use->hasQualifier() ||
      variable->getTemplateSpecializationKind() != TSK_Undeclared ||
      !text.isPlain(variable->getBeginLoc()))
    return false;
  std::optional<Piece> name =
      text.findSpelling(use->getLocation(), change.reach);
  std::optional<Piece> declaration =
      text.find(variable->getSourceRange(), MacroReach::None);
  std::optional<Piece> type = text.findType(variable, MacroReach::None);
  if (!name || !declaration || !type)
    return false;
  const Layer *layer = text.addConstantLayer(*name, *declaration);
  auto replace = [&](const Piece &piece, std::string replacement) {
    edits.replace(
        Piece{layer, piece.buffer, piece.span, name->written, name->parsed},
        std::move(replacement));
  };
  replace(*type, "float");
  const Expr *value = variable->getInit()->IgnoreParenImpCasts();
  if (auto *sign = dyn_cast<UnaryOperator>(value))
    value = sign->getSubExpr();
  if (auto *literal = dyn_cast<FloatingLiteral>(value);
      literal && text.isPlain(literal->getLocation()) &&
      foldsAlike(literal, context))
    if (std::optional<Piece> piece = find(literal))
      replace(*piece, spellAsFloat(piece->getText(), literal->getValue()));
  edits.setStandIn(layer, "(float)" + layer->name);
  return true;
}

} // namespace gpurw
