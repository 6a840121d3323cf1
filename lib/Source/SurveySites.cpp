//===- SurveySites.cpp - The records of sites -----------------------------===//

#include "Overloads.h"
#include "Pairs.h"
#include "Surveyor.h"
#include "Syntax.h"
#include "TextUses.h"
#include "Vectors.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace gpurw {

using Kind = SiteRecord::Kind;

static SiteRecord::Type classify(QualType type) {
  using enum SiteRecord::Type;
  if (type->isRealFloatingType())
    return isDouble(type) ? Double : Float;
  return type->isUnsignedIntegerType() ? Unsigned : Signed;
}

SourceLocation getOwnToken(const Expr *expression) {
  return expression->getStmtClass() == Stmt::CallExprClass
             ? cast<CallExpr>(expression)->getRParenLoc()
             : expression->getExprLoc();
}

bool canSplit(const DeclStmt *statement, const SourceText &text,
              const Inventory &inventory) {
  auto *first = dyn_cast<VarDecl>(*statement->decl_begin());
  std::optional<Piece> type =
      first ? text.findType(first, MacroReach::None) : std::nullopt;
  std::optional<Piece> name =
      type ? text.find(first->getLocation(), MacroReach::None) : std::nullopt;
  return name && inventory.blockDeclarations.contains(statement) &&
         !first->getType()->getContainedAutoType() &&
         text.isPlain(statement->getEndLoc()) &&
         type->with(type->span.end, name->span.begin)
             .getText()
             .ltrim(" \t\r\n*&")
             .empty() &&
         !type->buffer
              .slice(type->span.end,
                     first->getASTContext().getSourceManager().getFileOffset(
                         statement->getEndLoc()))
              .contains('#');
}

/// Whether `node` can change a double that is not one of its own variables.
static bool mayWriteDoubles(const Stmt *node) {
  if (!node)
    return false;
  const Expr *target = nullptr;
  if (auto *op = dyn_cast<BinaryOperator>(node); op && op->isAssignmentOp())
    target = op->getLHS();
  else if (auto *step = dyn_cast<UnaryOperator>(node);
           step && step->isIncrementDecrementOp())
    target = step->getSubExpr();
  if (target &&
      (isDouble(target->getType()) || target->getType()->isRecordType())) {
    const DeclRefExpr *use = getAccessedVariable(target);
    if (!use || !cast<VarDecl>(use->getDecl())->hasLocalStorage() ||
        use->getDecl()->getType()->isPointerOrReferenceType())
      return true;
  }
  if (auto *call = dyn_cast<CallExpr>(node))
    if (!llvm::all_of(call->arguments(),
                      [](const Expr *argument) {
                        return argument->getType()->isRealType() &&
                               (argument->isPRValue() ||
                                argument->getType().isConstQualified());
                      }) ||
        isa<CXXMemberCallExpr>(call))
      return true;
  return llvm::any_of(node->children(), mayWriteDoubles);
}

bool Surveyor::canRetype(const VarDecl *variable,
                         const FunctionDecl *function) const {
  QualType type = variable->getType();
  if (inventory.pinned.contains(variable) ||
      getNumberType(variable).isVolatileQualified() ||
      unit.preprocessing.isInSkippedText(variable->getName(),
                                         function->getSourceRange()))
    return false;
  if (isa<ParmVarDecl>(variable))
    return text.findType(variable).has_value();
  // Clang puts a constant's value in place of its uses, which the plan then
  // cannot tell from literals. The elements of a constant list are copied in
  // without passing a mark.
  const Expr *initializer = variable->getInit();
  if (initializer &&
      ((type.isConstQualified() && initializer->isEvaluatable(unit.context)) ||
       (type->isArrayType() && isDouble(getNumberType(variable)) &&
        !isAllZero(initializer, unit.context) &&
        initializer->isConstantInitializer(unit.context, false))))
    return false;
  return type->getContainedAutoType() || text.findType(variable);
}

SiteRecord Surveyor::describeVariable(const VarDecl *variable,
                                      const FunctionDecl *function) const {
  SiteRecord site;
  site.id = unit.sites.get(variable);
  site.kind = isa<ParmVarDecl>(variable) ? Kind::Signature : Kind::Variable;
  site.type = classify(getNumberType(variable));
  site.key = text.getKey(variable->getLocation());
  if (!canRetype(variable, function))
    site.obstacle = "its type has to stay";
  if (std::optional<Piece> type = text.findType(variable);
      type && !isDoubleConstant(variable))
    site.typeName = type->getText();
  site.isVector = countDoubles(variable->getType()) > 0;
  // The copy that a call makes of its argument is in the plan only once the
  // call is inlined.
  if (auto *parameter = dyn_cast<ParmVarDecl>(variable);
      parameter && site.isVector) {
    site.accessors.push_back(inventory.getNumber(function));
    if (parameter->hasDefaultArg())
      site.obstacle = "its type has to stay";
  }
  site.isInMacro = !text.isPlain(variable->getLocation());
  for (const DeclRefExpr *use : inventory.uses.lookup(variable))
    site.isInMacro |= !text.isPlain(use->getLocation());
  for (const FunctionDecl *lambda : inventory.captors.lookup(variable))
    site.accessors.push_back(inventory.getNumber(lambda));

  QualType type = variable->getType();
  bool isReadOnly =
      type->isReferenceType() && type->getPointeeType().isConstQualified();
  // A reference that only reads, while nothing else writes, is as good as a
  // value.
  site.isAlias = type->isPointerOrReferenceType() &&
                 (!isReadOnly || !isDouble(type->getPointeeType()) ||
                  inventory.pinned.contains(variable) ||
                  mayWriteDoubles(function->getBody()));
  if (site.isAlias && !isReadOnly)
    site.accessors.push_back(inventory.getNumber(function));
  return site;
}

SiteRecord Surveyor::describeResult(const FunctionDecl *function) const {
  SiteRecord site;
  site.id = unit.sites.get(function);
  site.kind = Kind::Signature;
  site.key = text.getKey(function->getBody()->getBeginLoc());
  site.isVector = countDoubles(function->getReturnType()) > 0;
  if (hasDeducedResult(function))
    return site;
  site.isDependent =
      getPattern(function)->getDeclaredReturnType()->isDependentType();
  FunctionTypeLoc type = function->getFunctionTypeLoc();
  if (std::optional<Piece> name =
          type ? text.findType(type.getReturnLoc()) : std::nullopt)
    site.typeName = name->getText();
  else
    site.obstacle = "its type has to stay";
  return site;
}

std::string Surveyor::findObstacle(const Expr *expression,
                                   MacroReach reach) const {
  if (inventory.outOfReach.contains(expression))
    return "it is in a default argument or initialiser, or its result is used "
           "as a reference";
  if (!text.findSpelling(getOwnToken(expression), reach) &&
      !isa<BinaryOperator>(expression))
    return "it is in a macro that may not be edited";
  for (const Stmt *part : expression->children()) {
    if (!isa<CXXDefaultArgExpr>(part) &&
        !text.findOperand(cast<Expr>(part), reach))
      return "an operand lies in a macro that may not be edited, or whose body "
             "lacks parentheses";
    auto *implicit = dyn_cast<ImplicitCastExpr>(getWritten(cast<Expr>(part)));
    if (implicit && implicit->getCastKind() == CK_UserDefinedConversion &&
        !isDouble(implicit->getType()))
      return "an operand is converted from a class";
  }
  auto *call = dyn_cast<CallExpr>(expression);
  ArrayRef<TemplateArgumentLoc> named =
      call ? getTemplateArguments(call) : ArrayRef<TemplateArgumentLoc>();
  if (!named.empty() && (named.size() > 1 || !call->isGLValue() ||
                         !text.find(named[0].getSourceRange(), reach)))
    return "the call names its types";
  return "";
}

void Surveyor::addOperator(const BinaryOperator *op, SiteRecord &site) const {
  std::optional<Piece> sign = text.findSpelling(op->getOperatorLoc());
  bool isInOneLayer =
      sign && text.findIn(op->getLHS()->getSourceRange(), sign->layer) &&
      text.findIn(op->getRHS()->getSourceRange(), sign->layer);
  if (!isInOneLayer)
    site.mathObstacle = "a macro cuts through it";
  const CallExpr *root = getRootDivisor(op);
  site.isRootDivision =
      root && findObstacle(root, MacroReach::Everywhere).empty();
  auto *update = dyn_cast<CompoundAssignOperator>(op);
  if (auto *sum = update ? dyn_cast<DeclRefExpr>(op->getLHS()) : nullptr) {
    auto [known, isNew] = pairable.try_emplace(sum->getDecl());
    if (isNew)
      known->second = findPairedVariable(update, text, inventory) != nullptr;
    site.isPairable = known->second;
  }
  site.canSpellOut = isInOneLayer && isDouble(op->getLHS()->getType()) &&
                     !op->getLHS()->HasSideEffects(unit.context);
}

SiteRecord Surveyor::describeExpression(const Expr *expression) const {
  SiteRecord site;
  site.id = unit.sites.get(expression);
  site.key = text.getKey(getOwnToken(expression));
  site.obstacle = findObstacle(expression, MacroReach::Everywhere);
  site.isInMacro = !text.isPlain(getOwnToken(expression)) ||
                   !findObstacle(expression, MacroReach::None).empty();
  QualType type = expression->getType();
  const Expr *updated = nullptr;
  if (auto *op = dyn_cast<BinaryOperator>(expression)) {
    auto *compound = dyn_cast<CompoundAssignOperator>(op);
    type =
        compound ? compound->getComputationLHSType() : op->getLHS()->getType();
    updated = compound ? op->getLHS() : nullptr;
    addOperator(op, site);
    if (compound && !site.canSpellOut &&
        (op->getLHS()->HasSideEffects(unit.context) ||
         !type->isRealFloatingType()))
      site.mathObstacle = "its target cannot be written twice";
  } else if (auto *unary = dyn_cast<UnaryOperator>(expression)) {
    updated = unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
  } else if (auto *call = cast<CallExpr>(expression); getMathFunction(call)) {
    type = getMathType(call);
    site.hasFloatOverload = hasFloatOverload(call->getDirectCallee());
    const Expr *last = call->getArg(call->getNumArgs() - 1)->IgnoreParenCasts();
    site.hasLiteralExponent = isa<IntegerLiteral, FloatingLiteral>(last) &&
                              text.findSpelling(last->getExprLoc()) &&
                              text.findSpelling(getOwnToken(call)) &&
                              text.findSpelling(last->getExprLoc())->layer ==
                                  text.findSpelling(getOwnToken(call))->layer;
  } else if (!isDoubleShuffle(call)) {
    type = unit.context.DoubleTy;
    site.kind = Kind::LibraryCall;
  }
  site.type = classify(type);
  if (updated && unit.context.getTypeSize(updated->getType()) == 64) {
    const DeclRefExpr *use = getAccessedVariable(updated);
    site.updated = use ? unit.sites.get(use->getDecl()) : noSite;
  }
  return site;
}

/// Whether `expression` calls a function by a name that only has a float form.
static bool namesFloatForm(const Expr *expression) {
  auto *call = dyn_cast<CallExpr>(expression);
  const MathFunction *function = call ? getMathFunction(call) : nullptr;
  return function && call->getDirectCallee()->getName() ==
                         function->getName(/*isFloat=*/true);
}

void Surveyor::addSites(const FunctionDecl *function, const Contents &contents,
                        FunctionRecord &record) const {
  llvm::DenseSet<SourceLocation> dependent;
  if (record.isInstance)
    dependent = findDependentTokens(function);
  bool followsBuild = !record.isInstance && !record.precisions.empty();
  for (const ParmVarDecl *parameter : function->parameters())
    record.parameters.push_back(unit.sites.get(parameter));
  record.result = unit.sites.get(function);
  if (record.result != noSite)
    record.sites.push_back(describeResult(function));
  for (const VarDecl *variable : contents.variables) {
    record.sites.push_back(describeVariable(variable, function));
    record.sites.back().isDependent =
        dependent.contains(variable->getLocation());
  }

  for (auto [expression, part] : contents.expressions) {

    SiteRecord &site =
        record.sites.emplace_back(describeExpression(expression));
    site.isBeforeBody = part == Part::BeforeBody;
    site.isDependent = !namesFloatForm(expression) &&
                       (dependent.contains(getOwnToken(expression)) ||
                        (followsBuild && !site.isInteger()));
    // `sincos` and `modf` have the type of the variables that they write to.
    auto *call = dyn_cast<CallExpr>(expression);
    if (const MathFunction *math = call ? getMathFunction(call) : nullptr;
        math && isDouble(getMathType(call)))
      for (auto [kind, argument] :
           llvm::zip(math->parameters, call->arguments()))
        if (const DeclRefExpr *use = getAddressedVariable(argument);
            kind == 'F')
          record.links.emplace_back(
              site.id, use ? unit.sites.get(use->getDecl()) : noSite);
  }

  linkVectors(function, unit, text, record);
  for (const DeclStmt *statement : contents.sharedDeclarations)
    if (!canSplit(statement, text, inventory))
      for (const Decl *declarator : statement->decls())
        record.links.emplace_back(unit.sites.get(*statement->decl_begin()),
                                  unit.sites.get(declarator));
}

} // namespace gpurw
