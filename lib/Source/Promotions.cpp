//===- Promotions.cpp - Why an expression is a double ---------------------===//

#include "gpu-rewrite/Source/Promotions.h"
#include "Overloads.h"
#include "Syntax.h"
#include "TextUses.h"
#include "UserCodeVisitor.h"

#include "clang/AST/Attr.h"
#include "clang/Analysis/Analyses/ExprMutationAnalyzer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw {
namespace {

class Finder : public UserCodeVisitor {
public:
  Finder(ASTContext &context, const SiteTable &sites)
      : UserCodeVisitor(context), sites(sites) {}

  bool TraverseDecl(Decl *declaration) override {
    auto *inner = dyn_cast_if_present<FunctionDecl>(declaration);
    llvm::SaveAndRestore inside(function, inner ? inner : function);
    return UserCodeVisitor::TraverseDecl(declaration);
  }
  bool VisitVarDecl(VarDecl *variable) override;
  bool VisitExpr(Expr *expression) override;

  std::vector<DoubleExpression> found;

private:
  /// What is gathered on the way down an expression.
  struct Walk {
    DoubleExpression result;
    /// The first thing that asks for double.
    const Expr *request = nullptr;
    /// The accident that an `auto` variable in it comes from.
    std::optional<size_t> parent;
  };

  void add(const Expr *root, const Expr *outcome,
           const VarDecl *deduced = nullptr);
  void descend(const Expr *written, Walk &walk);
  void descendIntoCall(const CallExpr *call, Walk &walk);
  void describe(const Expr *cause, DoubleExpression &result) const;

  const SiteTable &sites;
  const FunctionDecl *function = nullptr;
  llvm::DenseSet<const Expr *> claimed;
  llvm::DenseMap<const Decl *, size_t> accidentOfVariable;
};

} // namespace

static bool isFloat(QualType type) {
  return type->isSpecificBuiltinType(BuiltinType::Float);
}

static const Expr *strip(const Expr *expression) {
  for (const Expr *before = nullptr; before != expression;) {
    before = expression;
    expression = getWritten(expression->IgnoreParens());
  }
  return expression;
}

/// Whether `expression` is arithmetic in double, or a comparison of doubles.
static bool computesInDouble(const Expr *expression) {
  if (auto *update = dyn_cast<CompoundAssignOperator>(expression))
    return isDouble(update->getComputationLHSType());
  if (auto *op = dyn_cast<BinaryOperator>(expression))
    return (op->isAdditiveOp() || op->isMultiplicativeOp() ||
            op->isComparisonOp()) &&
           isDouble(op->getLHS()->getType());
  if (auto *op = dyn_cast<UnaryOperator>(expression))
    return isDouble(op->getType()) &&
           (op->getOpcode() == UO_Minus || op->getOpcode() == UO_Plus);
  if (auto *call = dyn_cast<CallExpr>(expression))
    return getMathFunction(call) && isDouble(getMathType(call));
  return isa<ConditionalOperator>(expression) &&
         isDouble(expression->getType());
}

/// Whether `expression` is a constant that the function itself does not declare
/// or cast to be a double.
static bool isPlainConstant(const Expr *expression, const ASTContext &context) {
  expression = strip(expression);
  if (auto *call = dyn_cast<CallExpr>(expression);
      call && getMathFunction(call))
    return llvm::all_of(call->arguments(), [&](const Expr *argument) {
      return isPlainConstant(argument, context);
    });
  // A long sum leans to the left, so its right side answers sooner.
  if (auto *op = dyn_cast<BinaryOperator>(expression);
      op && computesInDouble(op))
    return isPlainConstant(op->getRHS(), context) &&
           isPlainConstant(op->getLHS(), context);
  if (auto *op = dyn_cast<UnaryOperator>(expression);
      op && computesInDouble(op))
    return isPlainConstant(op->getSubExpr(), context);
  auto *use = dyn_cast<DeclRefExpr>(expression);
  auto *variable = use ? dyn_cast<VarDecl>(use->getDecl()) : nullptr;
  if (variable && variable->isLocalVarDecl() &&
      variable->getType()->getContainedAutoType() && variable->getInit() &&
      isDouble(variable->getType()))
    return isPlainConstant(variable->getInit(), context) &&
           !ExprMutationAnalyzer(
                *Decl::castFromDeclContext(variable->getDeclContext())
                     ->getBody(),
                variable->getASTContext())
                .isMutated(variable);
  if (isDouble(expression->getType()) &&
      (isa<ExplicitCastExpr, ConditionalOperator>(expression) ||
       (variable && variable->isLocalVarDeclOrParm())))
    return false;
  Expr::EvalResult value;
  return !expression->isValueDependent() &&
         expression->EvaluateAsRValue(value, context) && !value.HasSideEffects;
}

void Finder::descendIntoCall(const CallExpr *call, Walk &walk) {
  bool hasDouble = false;
  bool hasInteger = false;
  for (auto [kind, argument] :
       llvm::zip(getMathFunction(call)->parameters, call->arguments())) {
    if (kind == 'F')
      walk.request = walk.request ? walk.request : argument;
    if (kind != 'f')
      continue;
    hasDouble |= isDouble(strip(argument)->getType());
    hasInteger |= strip(argument)->getType()->isIntegralOrEnumerationType();
    descend(argument, walk);
  }
  if (hasInteger || !hasDouble || !hasFloatOverload(call->getDirectCallee())) {
    walk.result.culprits.push_back(call);
    walk.result.promotingCalls.push_back(call);
  }
}

void Finder::descend(const Expr *written, Walk &walk) {
  const Expr *expression = strip(written);
  DoubleExpression &result = walk.result;
  bool computes = computesInDouble(expression);
  if (!computes && !isDouble(expression->getType())) {
    if (isFloat(expression->getType()) && !isPlainConstant(expression, context))
      result.floats.push_back(expression);
    return;
  }
  if (isPlainConstant(expression, context)) {
    result.culprits.push_back(getWritten(written));
    return;
  }
  if (!computes) {
    auto *use = dyn_cast<DeclRefExpr>(expression);
    if (auto known = accidentOfVariable.find(use ? use->getDecl() : nullptr);
        known != accidentOfVariable.end()) {
      walk.parent = known->second;
      llvm::append_range(result.floats, found[known->second].floats);
    } else if (!walk.request) {
      walk.request = expression;
    }
    return;
  }
  claimed.insert(expression);
  if (SiteId site = sites.get(expression))
    result.sites.push_back(site);
  if (auto *call = dyn_cast<CallExpr>(expression))
    descendIntoCall(call, walk);
  else
    for (const Stmt *operand : llvm::drop_begin(
             expression->children(), isa<ConditionalOperator>(expression)))
      descend(cast<Expr>(operand), walk);
}

void Finder::describe(const Expr *cause, DoubleExpression &result) const {
  const SourceManager &sources = context.getSourceManager();
  const LangOptions &language = context.getLangOpts();
  // Of `2 * M_PI`, name the part that is a double.
  for (cause = strip(cause);
       isa<BinaryOperator, UnaryOperator>(cause) && computesInDouble(cause);) {
    auto doubles =
        llvm::make_filter_range(cause->children(), [](const Stmt *part) {
          return isDouble(strip(cast<Expr>(part))->getType());
        });
    if (doubles.empty() || !result.isAccident)
      break;
    cause = strip(cast<Expr>(*doubles.begin()));
  }
  SourceLocation location = cause->getExprLoc();
  PresumedLoc position = sources.getPresumedLoc(sources.getFileLoc(location));
  if (position.isValid())
    result.position = {position.getFilename(), position.getLine(),
                       position.getColumn()};

  while (sources.isMacroArgExpansion(location))
    location = sources.getImmediateSpellingLoc(location);
  std::string macro =
      location.isMacroID()
          ? Lexer::getImmediateMacroName(location, sources, language).str()
          : "";
  SourceLocation spelling = sources.getSpellingLoc(location);
  std::string token =
      Lexer::getSourceText(CharSourceRange::getTokenRange(spelling), sources,
                           language)
          .str();
  auto *call = dyn_cast<CallExpr>(cause);
  if (isa<FloatingLiteral>(cause) && sources.isInSystemHeader(spelling))
    result.cause = "'" + macro + "' is a double";
  else if (isa<FloatingLiteral>(cause))
    result.cause = "the literal " + token +
                   (macro.empty() ? "" : " in the macro '" + macro + "'") +
                   " is a double";
  else if (call && getMathFunction(call))
    result.cause = "these arguments pick the double '" +
                   call->getDirectCallee()->getNameAsString() + "'";
  else if (call && call->getDirectCallee())
    result.cause =
        "'" + call->getDirectCallee()->getNameAsString() + "' returns a double";
  else if (isa<ExplicitCastExpr>(cause))
    result.cause = "a cast asks for double";
  else if (auto *member = dyn_cast<MemberExpr>(cause))
    result.cause =
        "'" + member->getMemberDecl()->getNameAsString() + "' is a double";
  else if (auto *use = dyn_cast<DeclRefExpr>(cause))
    result.cause = "'" + use->getDecl()->getNameAsString() + "' is a double";
  else
    result.cause = "it works on doubles in memory";
}

/// `outcome` is what `root` becomes, or null if it stays a double.
void Finder::add(const Expr *root, const Expr *outcome,
                 const VarDecl *deduced) {
  Walk walk;
  DoubleExpression &result = walk.result;
  result.function = function;
  descend(root, walk);
  if (result.sites.empty())
    return;
  result.functionName = function->getNameAsString();
  result.isInTemplate = isInstantiated(function);
  result.isDeviceOnly = function->hasAttr<CUDAGlobalAttr>() ||
                        (function->hasAttr<CUDADeviceAttr>() &&
                         !function->hasAttr<CUDAHostAttr>());
  if (outcome && isFloat(outcome->getType()))
    result.floats.push_back(outcome);
  result.isAccident = !walk.request && (outcome || deduced) &&
                      !result.floats.empty() &&
                      (walk.parent || !result.culprits.empty());
  if (result.isAccident && deduced)
    result.sites.push_back(sites.get(deduced));
  size_t index = found.size();
  if (result.isAccident && walk.parent) {
    // It is only mended together with the variable that it reads.
    index = *walk.parent;
    llvm::append_range(found[index].sites, result.sites);
    llvm::append_range(found[index].culprits, result.culprits);
    llvm::append_range(found[index].promotingCalls, result.promotingCalls);
  } else {
    describe(result.isAccident ? result.culprits.front()
                               : (walk.request ? walk.request : root),
             result);
    if (!result.isAccident && !walk.request)
      result.cause = outcome ? "it is made of integers and double constants"
                             : "its result is kept as a double";
    found.push_back(result);
  }
  if (result.isAccident && deduced)
    accidentOfVariable[deduced] = index;
}

bool Finder::VisitVarDecl(VarDecl *variable) {
  if (function && !function->isTemplated() && variable->isLocalVarDecl() &&
      variable->getInit() && isDouble(variable->getType()) &&
      variable->getType()->getContainedAutoType() &&
      !ExprMutationAnalyzer(*function->getBody(), context).isMutated(variable))
    add(variable->getInit(), nullptr, variable);
  return true;
}

bool Finder::VisitExpr(Expr *expression) {
  if (!function || function->isTemplated() || claimed.contains(expression))
    return true;
  auto *conversion = dyn_cast<CastExpr>(expression);
  if (conversion && isDouble(conversion->getSubExpr()->getType()) &&
      conversion->getType()->isRealType() && !isDouble(conversion->getType())) {
    if (!claimed.contains(strip(conversion->getSubExpr())))
      add(conversion->getSubExpr(), conversion);
  } else if (computesInDouble(expression)) {
    add(expression, isDouble(expression->getType()) ? nullptr : expression);
  }
  return true;
}

std::vector<DoubleExpression> findDoubleExpressions(ASTContext &context,
                                                    const SiteTable &sites) {
  Finder finder(context, sites);
  finder.visitUserCode();
  return std::move(finder.found);
}

} // namespace gpurw
