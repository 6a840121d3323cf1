//===- Calls.cpp - Edits of calls -----------------------------------------===//

#include "BodyRewriter.h"
#include "Overloads.h"
#include "Vectors.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace gpurw {

/// A longer base is not worth reading several times.
static constexpr unsigned longestRepeatedBase = 40;

void BodyRewriter::pass(const Expr *argument, const FunctionDecl *callee,
                        unsigned index) {
  QualType type = index < callee->getNumParams()
                      ? callee->getParamDecl(index)->getType()
                      : context.DoubleTy;
  if (countDoubles(type) > 0 && !isa<CXXDefaultArgExpr>(argument))
    return rewriteVector(argument, /*toFloat=*/false);
  bool isFree = isDouble(getWrittenType(argument))
                    ? !isSwayedByFloat(callee, index)
                    : index < callee->getNumParams() && !isOverloaded(callee) &&
                          !callee->getPrimaryTemplate() &&
                          !callee->getBuiltinID() &&
                          !callee->isOverloadedOperator();
  if (isFree && type.getNonReferenceType()->isRealType())
    assign(argument, type.getNonReferenceType());
  else
    restore(argument);
}

void BodyRewriter::rewriteConstruction(const CXXConstructExpr *construction) {
  const CXXConstructorDecl *constructor = construction->getConstructor();
  for (auto [index, argument] : llvm::enumerate(construction->arguments())) {
    if (construction->getParenOrBraceRange().isValid())
      loose.insert(getWritten(argument));
    // The class's own template arguments may be deduced, and braces forbid a
    // change of sign.
    if (isa<ClassTemplateSpecializationDecl>(constructor->getParent()) ||
        construction->getParenOrBraceRange().isInvalid() ||
        (construction->isListInitialization() &&
         !isDouble(argument->getType())))
      restore(argument);
    else
      pass(argument, constructor, index);
  }
}

QualType BodyRewriter::rewriteCall(const CallExpr *call) {
  if (isConstantCall(call, context) && types.get(call).isNull())
    return call->getType();
  if (getVectorAssignment(call)) {
    rewrite(call->getArg(0));
    rewriteVector(call->getArg(1),
                  isFloatVector(call->getArg(0)->IgnoreParens()));
    return call->getType();
  }
  auto *op = dyn_cast<CXXOperatorCallExpr>(call);
  if (!op || op->getOperator() == OO_Call)
    for (const Expr *argument : getArguments(call))
      loose.insert(getWritten(argument));

  QualType narrow = types.get(call);
  const MathFunction *math = getMathFunction(call);
  if (math &&
      (!narrow.isNull() || reciprocalRoots.contains(call) ||
       (types.getCheaperMath(call).math && !isDouble(getMathType(call)))))
    return rewriteMathCall(call, *math);

  const FunctionDecl *callee = call->getDirectCallee();
  if (!narrow.isNull()) {
    // A shuffle, or a library's function that has a float form.
    for (auto [parameter, argument] :
         llvm::zip(callee->parameters(), call->arguments()))
      isDouble(parameter->getType().getNonReferenceType())
          ? makeExactly(argument, narrow)
          : restore(argument);
    return isDouble(call->getType()) ? narrow : call->getType();
  }
  if (callee && !isa<CUDAKernelCallExpr, UserDefinedLiteral>(call))
    return rewriteUserCall(call, callee);
  rewriteChildren(call);
  return call->getType();
}

QualType BodyRewriter::rewriteUserCall(const CallExpr *call,
                                       const FunctionDecl *callee) {
  ArrayRef<const Expr *> arguments = getArguments(call);
  rewrite(arguments.size() < call->getNumArgs() ? call->getArg(0)
                                                : call->getCallee());
  if (types.isKept(call)) {
    for (auto [index, argument] : llvm::enumerate(arguments))
      pass(argument, callee, index);
    return call->getType();
  }
  if (StringRef twin = types.getTwinName(callee); !twin.empty())
    edits.replace(text.findSpelling(
                      getNameLocation(call->getCallee()->IgnoreParenImpCasts()),
                      change.reach),
                  twin.str());

  bool rebinds = types.getChange(callee).rebinds;
  ArrayRef<TemplateArgumentLoc> named = getTemplateArguments(call);
  if (rebinds)
    for (const TemplateArgumentLoc &argument : named)
      if (argument.getArgument().getKind() == TemplateArgument::Type &&
          isDouble(argument.getArgument().getAsType()))
        edits.replace(text.find(argument.getSourceRange(), change.reach),
                      spell(context.FloatTy));

  for (auto [index, argument] : llvm::enumerate(arguments)) {
    std::optional<unsigned> deduced = getDeducedParameter(callee, index);
    QualType type = types.getParameter(callee, index);
    if (isa<CXXDefaultArgExpr>(argument))
      continue;
    if (type.isNull())
      pass(argument, callee, index);
    else if (countDoubles(argument->getType()) > 0)
      rewriteVector(argument, /*toFloat=*/true);
    else if (!argument->getType()->isRealType())
      rewrite(argument);
    else
      rewriteInitializer(argument, type,
                         rebinds && deduced && *deduced >= named.size());
  }
  QualType result = types.getResult(callee);
  return result.isNull() || !call->getType()->isRealType() ? call->getType()
                                                           : result;
}

QualType BodyRewriter::rewriteMathCall(const CallExpr *call,
                                       const MathFunction &function) {
  QualType type = context.FloatTy;
  // `std::min` and `std::max` differ from `fminf` and `fmaxf` on NaN.
  if (call->isGLValue()) {
    ArrayRef<TemplateArgumentLoc> named = getTemplateArguments(call);
    for (const TemplateArgumentLoc &argument : named)
      edits.replace(text.find(argument.getSourceRange(), change.reach),
                    spell(type));
    for (const Expr *argument : call->arguments())
      rewriteInitializer(argument, type, /*mustBeExact=*/named.empty());
    return type;
  }

  SiteChange cheaper = types.getCheaperMath(call);
  if (cheaper.math == Rule::SmallPower &&
      rewriteAsProduct(call, cheaper.exponent))
    return type;

  std::string name = function.getName(/*isFloat=*/true);
  if (cheaper.math == Rule::FastMath)
    name = function.getIntrinsic()->spelling;
  else if (function.result == 'l' &&
           call->getType()->isSpecificBuiltinType(BuiltinType::Long))
    name.erase(0, 1);
  else if (function.name == "powi" && call->getBuiltinCallee() != 0)
    name = "__builtin_powif";
  else if (reciprocalRoots.contains(call))
    name = "rsqrtf";
  // These go on choosing by their arguments.
  bool isOverloaded =
      function.family == MathFamily::Classify ||
      (isGeneric() && !cheaper.math && !reciprocalRoots.contains(call));
  if (std::optional<Piece> callee = find(call->getCallee());
      !isOverloaded && (!callee || callee->getText() != name))
    edits.replace(callee, types.qualifyIfHidden(name));

  for (auto [kind, argument] :
       llvm::zip(function.parameters, call->arguments())) {
    if (kind == 'f' && isDouble(getMathType(call)))
      rewriteInitializer(argument, type, /*mustBeExact=*/isOverloaded);
    else if (kind == 'f')
      assign(argument, type);
    else
      kind == 'F' ? void(rewrite(argument)) : restore(argument);
  }
  return function.result == 'f' ? type : call->getType();
}

bool BodyRewriter::rewriteAsProduct(const CallExpr *call, int exponent) {
  const Expr *base = call->getArg(0);
  std::optional<Piece> close =
      text.findSpelling(call->getRParenLoc(), change.reach);
  std::optional<Piece> all =
      close ? text.findIn(call->getSourceRange(), close->layer) : std::nullopt;
  std::optional<Piece> piece =
      all ? text.findIn(base->getSourceRange(), all->layer) : std::nullopt;
  if (!piece || base->HasSideEffects(context) ||
      piece->getText().size() > longestRepeatedBase ||
      all->getText().contains('\n') || all->getText().contains("/*"))
    return false;

  size_t earlier = edits.size();
  loose.erase(getWritten(base));
  bool isCast = !isFloat(rewrite(base, context.FloatTy));
  std::optional<std::string> factor = edits.takeText(earlier, *piece);
  // Another use of a macro may give it an argument with side effects.
  if (!factor || !all->layer->isFile())
    return false;
  if (auto [before, after] = spellCast(base, context.FloatTy); isCast)
    factor = before + *factor + after;
  else if (needsParentheses(base))
    factor = "(" + *factor + ")";
  std::string product = llvm::join(std::vector(exponent, *factor), " * ");
  if (loose.contains(call))
    bareProducts.insert(call);
  else
    product = "(" + product + ")";
  edits.replace(all, product);
  return true;
}

} // namespace gpurw
