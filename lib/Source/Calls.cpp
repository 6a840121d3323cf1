//===- Calls.cpp - Retypes calls ------------------------------------------===//

#include "BodyRewriter.h"

using namespace clang;

namespace gpurw {

/// A longer base is not worth reading several times.
static constexpr unsigned longestRepeatedBase = 40;

QualType BodyRewriter::rewriteCall(const CallExpr *call) {
  if (!isa<CXXOperatorCallExpr>(call))
    for (const Expr *argument : call->arguments())
      loose.insert(getWritten(argument));
  QualType narrow = types.get(call);
  const MathFunction *math = getMathFunction(call);
  if (math && (!narrow.isNull() || reciprocalRoots.contains(call) ||
               (types.getCheaperMath(call) && !isDouble(getMathType(call)))))
    return rewriteMathCall(call, *math);
  if (!narrow.isNull() && isDoubleShuffle(call)) {
    for (auto [index, argument] : llvm::enumerate(call->arguments()))
      index == 1 ? makeExactly(argument, narrow) : restore(argument);
    return narrow;
  }

  const FunctionDecl *callee = call->getDirectCallee();
  if (!callee || isa<CXXOperatorCallExpr, CUDAKernelCallExpr>(call)) {
    rewriteChildren(call);
    return call->getType();
  }
  if (const FunctionDecl *definition = callee->getDefinition())
    callee = definition;
  rewrite(call->getCallee());
  StringRef twin = types.getTwinName(callee);
  if (!twin.empty())
    edits.replace(
        file.getSpan(getNameLocation(call->getCallee()->IgnoreParenImpCasts())),
        twin.str());
  bool isUnambiguous =
      !twin.empty() || (!isOverloaded(callee) && !callee->getBuiltinID());
  for (auto [index, argument] : llvm::enumerate(call->arguments())) {
    const ParmVarDecl *parameter =
        index < callee->getNumParams() ? callee->getParamDecl(index) : nullptr;
    if (QualType type = types.get(parameter); !type.isNull())
      rewriteInitializer(argument, type, /*mustBeExact=*/false);
    else if (isUnambiguous && parameter && parameter->getType()->isRealType())
      assign(argument, parameter->getType());
    else
      restore(argument);
  }
  QualType result = types.get(callee);
  return result.isNull() ? call->getType() : result;
}

QualType BodyRewriter::rewriteMathCall(const CallExpr *call,
                                       const MathFunction &function) {
  QualType type = context.FloatTy;
  // `std::min` and `std::max` differ from `fminf` and `fmaxf` on NaN.
  if (call->isGLValue()) {
    for (const Expr *argument : call->arguments())
      makeExactly(argument, type);
    return type;
  }
  std::optional<Decision> cheaper = types.getCheaperMath(call);
  if (cheaper && cheaper->rule == Rule::SmallPower &&
      rewriteAsProduct(call, cheaper->exponent))
    return type;

  if (function.family == MathFamily::Classify) {
    makeExactly(call->getArg(0), type);
    return call->getType();
  }
  std::string name = function.getName(/*isFloat=*/true);
  if (cheaper && cheaper->rule == Rule::FastMath)
    name = function.getIntrinsic()->spelling;
  else if (function.result == 'l' &&
           call->getType()->isSpecificBuiltinType(BuiltinType::Long))
    name.erase(0, 1);
  else if (function.name == "powi" && call->getBuiltinCallee() != 0)
    name = "__builtin_powif";
  else if (reciprocalRoots.contains(call))
    name = "rsqrtf";
  Span callee = file.getSpan(call->getCallee()->getSourceRange());
  if (file.getText(callee) != name)
    edits.replace(callee, types.qualifyIfHidden(name));
  for (auto [kind, argument] :
       llvm::zip(function.parameters, call->arguments())) {
    if (kind == 'f' && isDouble(getMathType(call)))
      narrowTo(argument, type);
    else if (kind == 'f')
      assign(argument, type);
    else if (kind != 'F')
      restore(argument);
  }
  return function.result == 'f' ? type : call->getType();
}

bool BodyRewriter::rewriteAsProduct(const CallExpr *call, int exponent) {
  const Expr *base = call->getArg(0);
  Span span = file.getSpan(base->getSourceRange());
  if (base->HasSideEffects(context) ||
      call->getArg(1)->HasSideEffects(context) ||
      span.end - span.begin > longestRepeatedBase)
    return false;
  size_t earlier = edits.size();
  loose.erase(getWritten(base));
  bool isCast = !isSame(rewrite(base, context.FloatTy), context.FloatTy);
  if (isCast)
    addCast(base, context.FloatTy);
  std::string factor = edits.takeText(earlier, file.getText(), span);
  if (!isCast && needsParentheses(base))
    factor = "(" + factor + ")";

  std::string product = llvm::join(std::vector(exponent, factor), " * ");
  if (loose.contains(call))
    bareProducts.insert(call);
  else
    product = "(" + product + ")";
  edits.replace(file.getSpan(call->getSourceRange()), product);
  return true;
}

} // namespace gpurw
