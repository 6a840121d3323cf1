//===- Overloads.cpp - What a call would choose after an edit -------------===//

#include "Overloads.h"
#include "Syntax.h"
#include "Vectors.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace gpurw {

static bool isFloatOrReference(QualType type) {
  return type.getNonReferenceType()->isSpecificBuiltinType(BuiltinType::Float);
}

/// The other functions of the same name. That of an outer scope may come in
/// through the arguments or a directive.
static SmallVector<const FunctionDecl *>
findRivals(const FunctionDecl *function) {
  const FunctionTemplateDecl *primary = function->getPrimaryTemplate();
  const Decl *own =
      (primary ? primary->getTemplatedDecl() : function)->getCanonicalDecl();
  SmallVector<const FunctionDecl *> rivals;
  auto add = [&](const NamedDecl *other) {
    const FunctionDecl *rival =
        other ? other->getUnderlyingDecl()->getAsFunction() : nullptr;
    if (rival && rival->getDeclName() == function->getDeclName() &&
        rival->getCanonicalDecl() != own)
      rivals.push_back(rival);
  };
  for (const DeclContext *scope = function->getDeclContext(); scope;
       scope = scope->getParent()) {
    if (scope->isTransparentContext() || scope->isFunctionOrMethod())
      continue;
    llvm::for_each(scope->lookup(function->getDeclName()), add);
    // Nothing outside a class competes with one of its named members.
    if (scope->isRecord() && !function->isOverloadedOperator())
      break;
  }
  return rivals;
}

bool hasFloatOverload(const FunctionDecl *function) {
  return function->getPrimaryTemplate() ||
         llvm::any_of(function->getDeclContext()->getRedeclContext()->lookup(
                          function->getDeclName()),
                      [](const NamedDecl *other) {
                        auto *overload =
                            dyn_cast<FunctionDecl>(other->getUnderlyingDecl());
                        return overload &&
                               llvm::any_of(overload->parameters(),
                                            [](const ParmVarDecl *parameter) {
                                              return isFloatOrReference(
                                                  parameter->getType());
                                            });
                      });
}

bool isOverloaded(const FunctionDecl *function) {
  return llvm::any_of(findRivals(function), [&](const FunctionDecl *rival) {
    return rival->isVariadic() || rival->getDescribedFunctionTemplate() ||
           (rival->getMinRequiredArguments() <= function->getNumParams() &&
            function->getMinRequiredArguments() <= rival->getNumParams());
  });
}

/// Zero for a number, and nothing for a type that others may convert to.
static std::optional<unsigned> getLength(const ParmVarDecl *parameter) {
  QualType type = parameter->getType().getNonReferenceType();
  unsigned length = countReals(type);
  return length > 0 || type->isRealType() ? std::optional(length)
                                          : std::nullopt;
}

bool isChosenByVectors(const FunctionDecl *function) {
  auto differs = [](const auto &pair) {
    std::optional<unsigned> ours = getLength(std::get<0>(pair));
    std::optional<unsigned> theirs = getLength(std::get<1>(pair));
    // CUDA's other types, such as `__half`, cannot be made from a vector.
    const RecordDecl *other =
        std::get<1>(pair)->getType().getNonReferenceType()->getAsRecordDecl();
    if (!theirs && other && !other->isDependentType() &&
        other->getASTContext().getSourceManager().isInSystemHeader(
            other->getLocation()))
      return ours > 0U;
    return ours && theirs && ours != theirs;
  };
  return !isa<CXXMethodDecl>(function) && !function->getPrimaryTemplate() &&
         llvm::any_of(function->parameters(),
                      [](const ParmVarDecl *each) {
                        return countDoubles(each->getType()) > 0;
                      }) &&
         llvm::all_of(findRivals(function), [&](const FunctionDecl *rival) {
           return (rival->getNumParams() <
                       function->getMinRequiredArguments() &&
                   !rival->isVariadic() && !rival->isTemplated()) ||
                  rival->getMinRequiredArguments() > function->getNumParams() ||
                  llvm::any_of(
                      llvm::zip(function->parameters(), rival->parameters()),
                      differs);
         });
}

bool isSpecialized(const FunctionDecl *function) {
  auto isWrittenOut = [](const FunctionDecl *each) {
    return each->getTemplateSpecializationKind() > TSK_ImplicitInstantiation;
  };
  const FunctionTemplateDecl *primary = function->getPrimaryTemplate();
  return primary ? llvm::any_of(primary->specializations(), isWrittenOut)
                 : function->getTemplateSpecializationKind() ==
                       TSK_ExplicitSpecialization;
}

/// Whether `rival` takes a pointer to other numbers than `function` does.
static bool pointsElsewhere(const FunctionDecl *rival,
                            const FunctionDecl *function) {
  auto getNumbers = [](const ParmVarDecl *parameter) -> const Type * {
    QualType type = parameter->getType().getCanonicalType();
    return type->isPointerType() && type->getPointeeType()->isRealType()
               ? type->getPointeeType().getTypePtr()
               : nullptr;
  };
  return !function->isOverloadedOperator() &&
         llvm::any_of(llvm::zip(rival->parameters(), function->parameters()),
                      [&](const auto &pair) {
                        const Type *theirs = getNumbers(std::get<0>(pair));
                        const Type *ours = getNumbers(std::get<1>(pair));
                        return theirs && ours && theirs != ours;
                      });
}

bool isSwayedByFloat(const FunctionDecl *function, unsigned index) {
  if (function->getBuiltinID() != 0 && !function->isVariadic())
    return true;
  auto wantsFloat = [](const ParmVarDecl *parameter) {
    QualType type = parameter->getType().getNonReferenceType();
    return isFloatOrReference(type) || type->isTemplateTypeParmType() ||
           parameter->isParameterPack() || type->getAs<DependentNameType>();
  };
  SmallVector<const FunctionDecl *> candidates = findRivals(function);
  // The pointer of `atomicAdd` leaves no choice.
  llvm::erase_if(candidates, [&](const FunctionDecl *rival) {
    return pointsElsewhere(rival, function);
  });
  if (const FunctionTemplateDecl *primary = function->getPrimaryTemplate())
    candidates.push_back(primary->getTemplatedDecl());
  return llvm::any_of(candidates, [&](const FunctionDecl *candidate) {
    // An operator that is a member has one parameter less than one that is not.
    if (function->isOverloadedOperator() || index >= candidate->getNumParams())
      return llvm::any_of(candidate->parameters(), wantsFloat);
    return wantsFloat(candidate->getParamDecl(index));
  });
}

std::optional<unsigned> getDeducedParameter(const FunctionDecl *function,
                                            unsigned index) {
  const FunctionTemplateDecl *primary = function->getPrimaryTemplate();
  if (!primary ||
      primary->getTemplatedDecl()->getNumParams() != function->getNumParams() ||
      index >= function->getNumParams())
    return std::nullopt;
  auto *parameter = primary->getTemplatedDecl()
                        ->getParamDecl(index)
                        ->getType()
                        .getNonReferenceType()
                        ->getAs<TemplateTypeParmType>();
  if (!parameter || parameter->isParameterPack() ||
      parameter->getDepth() != primary->getTemplateParameters()->getDepth())
    return std::nullopt;
  return parameter->getIndex();
}

ArrayRef<TemplateArgumentLoc> getTemplateArguments(const CallExpr *call) {
  const Expr *callee = call->getCallee()->IgnoreParenImpCasts();
  if (auto *name = dyn_cast<DeclRefExpr>(callee))
    return name->template_arguments();
  auto *member = dyn_cast<MemberExpr>(callee);
  return member ? member->template_arguments()
                : ArrayRef<TemplateArgumentLoc>();
}

static bool isFloatFormOf(QualType narrow, QualType wide) {
  return isDouble(wide.getNonReferenceType())
             ? isFloatOrReference(narrow)
             : ASTContext::hasSameType(narrow, wide);
}

static bool isTakenByValue(QualType type) {
  return type.getNonReferenceType()->isRealType() &&
         (!type->isReferenceType() ||
          type.getNonReferenceType().isConstQualified());
}

bool hasFloatForm(const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  if (call->getStmtClass() != Stmt::CallExprClass || !callee ||
      !callee->getIdentifier() || callee->isVariadic() ||
      !isTakenByValue(callee->getReturnType()) ||
      !getTemplateArguments(call).empty())
    return false;
  bool takesDouble = false;
  bool deducesAll =
      !callee->getTemplateSpecializationInfo() ||
      !callee->getTemplateSpecializationInfo()->isExplicitSpecialization();
  for (auto [index, parameter] : llvm::enumerate(callee->parameters())) {
    if (!isTakenByValue(parameter->getType()) ||
        isa<CXXDefaultArgExpr>(call->getArg(index)))
      return false;
    if (isDouble(parameter->getType().getNonReferenceType())) {
      takesDouble = true;
      deducesAll &= getDeducedParameter(callee, index).has_value();
    }
  }
  if (takesDouble && deducesAll)
    return !isDouble(callee->getReturnType().getNonReferenceType()) ||
           callee->getPrimaryTemplate()
               ->getTemplatedDecl()
               ->getReturnType()
               ->isDependentType();
  return takesDouble &&
         llvm::any_of(findRivals(callee), [&](const FunctionDecl *rival) {
           return rival->getDeclContext()->getRedeclContext()->Equals(
                      callee->getDeclContext()->getRedeclContext()) &&
                  !rival->isDeleted() && !rival->isTemplated() &&
                  (rival->hasAttr<CUDADeviceAttr>() ||
                   !callee->hasAttr<CUDADeviceAttr>()) &&
                  isFloatFormOf(rival->getReturnType(),
                                callee->getReturnType()) &&
                  llvm::equal(
                      rival->parameters(), callee->parameters(),
                      [](const ParmVarDecl *narrow, const ParmVarDecl *wide) {
                        return isFloatFormOf(narrow->getType(),
                                             wide->getType());
                      });
         });
}

} // namespace gpurw
