//===- Captures.cpp - Refuses captures that a device cannot use -----------===//

#include "gpu-rewrite/Frontend/Parse.h"
#include "gpu-rewrite/Frontend/Porting.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Analysis/Analyses/ExprMutationAnalyzer.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace gpurw {

static constexpr unsigned deepestCapture = 12;

static bool holdsPointer(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition())
    return type->isObjectPointerType() || type->isReferenceType();
  return llvm::any_of(record->fields(),
                      [](const FieldDecl *field) {
                        return holdsPointer(field->getType());
                      }) ||
         llvm::any_of(record->bases(), [](const CXXBaseSpecifier &base) {
           return holdsPointer(base.getType());
         });
}

/// Whether it is a container of the standard library's, or a smart pointer with
/// the usual deleter.
static bool ownsHostMemory(QualType type) {
  auto *record = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
      type->getAsCXXRecordDecl());
  if (!record || !record->isInStdNamespace())
    return false;
  const TemplateArgument &last = record->getTemplateArgs().asArray().back();
  const CXXRecordDecl *source = last.getKind() == TemplateArgument::Type
                                    ? last.getAsType()->getAsCXXRecordDecl()
                                    : nullptr;
  return llvm::is_contained({"array", "valarray"}, record->getName()) ||
         (source && source->isInStdNamespace() &&
          llvm::is_contained({"allocator", "default_delete"},
                             source->getName()));
}

static bool pointsAtHost(const Expr *value, unsigned depth);

/// The same for the address of `object`.
static bool liesOnHost(const Expr *object, unsigned depth) {
  object = object->IgnoreParenImpCasts();
  if (auto *name = dyn_cast<DeclRefExpr>(object))
    return isa<VarDecl>(name->getDecl()) &&
           !name->getDecl()->getType()->isReferenceType();
  if (auto *member = dyn_cast<MemberExpr>(object))
    return member->isArrow() ? pointsAtHost(member->getBase(), depth)
                             : liesOnHost(member->getBase(), depth);
  if (auto *element = dyn_cast<ArraySubscriptExpr>(object))
    return pointsAtHost(element->getBase(), depth);
  auto *call = dyn_cast<CXXOperatorCallExpr>(object);
  return isa<StringLiteral>(object) ||
         (call && ownsHostMemory(call->getArg(0)->getType()));
}

static bool pointsAtHost(const VarDecl *variable, unsigned depth) {
  auto *function = dyn_cast<FunctionDecl>(variable->getDeclContext());
  return variable->hasInit() && !isa<ParmVarDecl>(variable) &&
         holdsPointer(variable->getType()) &&
         (!function || !function->hasBody() ||
          !ExprMutationAnalyzer(*function->getBody(), variable->getASTContext())
               .isMutated(variable)) &&
         pointsAtHost(variable->getInit(), depth + 1);
}

/// Whether the source shows that `value` is or has the address of host memory.
static bool pointsAtHost(const Expr *value, unsigned depth) {
  if (depth > deepestCapture || !holdsPointer(value->getType()))
    return false;
  if (auto *cast = dyn_cast<CastExpr>(value);
      cast && cast->getCastKind() == CK_ArrayToPointerDecay)
    return liesOnHost(cast->getSubExpr(), depth);
  if (auto *unary = dyn_cast<UnaryOperator>(value))
    return unary->getOpcode() == UO_AddrOf &&
           liesOnHost(unary->getSubExpr(), depth);
  if (auto *name = dyn_cast<DeclRefExpr>(value))
    return isa<VarDecl>(name->getDecl()) &&
           pointsAtHost(cast<VarDecl>(name->getDecl()), depth);
  if (auto *call = dyn_cast<CXXMemberCallExpr>(value))
    return ownsHostMemory(call->getObjectType()) && call->isPRValue();
  if (auto *call = dyn_cast<CallExpr>(value))
    return call->getDirectCallee() && call->getDirectCallee()->isExternC() &&
           llvm::is_contained({"malloc", "calloc", "aligned_alloc"},
                              call->getDirectCallee()->getName());
  if (auto *allocation = dyn_cast<CXXNewExpr>(value))
    return allocation->getNumPlacementArgs() == 0;
  if (auto *list = dyn_cast<InitListExpr>(value);
      list && list->getSemanticForm())
    value = list->getSemanticForm();
  return isa<CastExpr, ParenExpr, BinaryOperator, FullExpr, InitListExpr,
             MaterializeTemporaryExpr, CXXConstructExpr>(value) &&
         llvm::any_of(value->children(), [&](const Stmt *child) {
           auto *part = dyn_cast_if_present<Expr>(child);
           return part && ((isa<CXXConstructExpr>(value) && part->isLValue() &&
                            holdsPointer(part->getType()) &&
                            ownsHostMemory(part->getType())) ||
                           pointsAtHost(part, depth));
         });
}

static std::string explainCapture(const LambdaCapture &capture) {
  if (capture.getCaptureKind() == LCK_This)
    return "a kernel captures 'this', which points into the host's memory; "
           "capture '*this', or copies of the members that it needs";
  if (!capture.capturesVariable())
    return "";
  std::string start =
      "a kernel captures '" + capture.getCapturedVar()->getNameAsString() + "'";
  if (capture.getCaptureKind() == LCK_ByRef)
    return start + " by reference, and a device cannot read the host's memory; "
                   "capture it by value, and pass an array as an argument";
  auto *variable = dyn_cast<VarDecl>(capture.getCapturedVar());
  return variable && pointsAtHost(variable, 0)
             ? start + ", which points into the host's memory; copy the data "
                       "to a gpurw::array, and pass that as an argument"
             : "";
}

namespace {

class ClosureChecker {
public:
  explicit ClosureChecker(const ASTContext &context)
      : sources(context.getSourceManager()) {}

  /// `owner` is the user's last declaration on the way.
  llvm::Error check(QualType type, SourceLocation owner, bool isCopied) {
    type = type.getCanonicalType();
    if (type->isSpecificBuiltinType(BuiltinType::LongDouble))
      return refuse("a kernel is given a 'long double', which devices lay out "
                    "as a double; give it a 'double'",
                    owner);
    if (type->isArrayType())
      return check(QualType(type->getArrayElementTypeNoTypeQual(), 0), owner,
                   isCopied);
    if (auto *complex = type->getAs<ComplexType>())
      return check(complex->getElementType(), owner, isCopied);
    if (type->isObjectPointerType())
      return check(type->getPointeeType(), owner, /*isCopied=*/false);
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition() || !seen.insert(record).second)
      return llvm::Error::success();
    if (record->isLambda() && isCopied)
      for (const LambdaCapture &capture : record->captures())
        if (std::string text = explainCapture(capture); !text.empty())
          return refuse(text, capture.getLocation());
    if (!sources.isInSystemHeader(record->getLocation()))
      owner = record->getLocation();
    SmallVector<QualType> parts;
    for (const FieldDecl *field : record->fields())
      parts.push_back(field->getType());
    for (const CXXBaseSpecifier &base : record->bases())
      parts.push_back(base.getType());
    for (QualType part : parts)
      if (llvm::Error error = check(part, owner, isCopied))
        return error;
    return llvm::Error::success();
  }

private:
  llvm::Error refuse(const std::string &text, SourceLocation location) const {
    PresumedLoc at = sources.getPresumedLoc(location);
    return llvm::make_error<Refusal>(
        text, at.isValid() ? SourcePosition{at.getFilename(), at.getLine(),
                                            at.getColumn()}
                           : SourcePosition());
  }

  const SourceManager &sources;
  llvm::SmallPtrSet<const CXXRecordDecl *, 16> seen;
};

} // namespace

llvm::Error ParsedFile::checkClosure(StringRef item) const {
  auto *function = cast_if_present<FunctionDecl>(findDefinition(item));
  const TemplateArgumentList *body =
      function ? function->getTemplateSpecializationArgs() : nullptr;
  return body ? ClosureChecker(function->getASTContext())
                    .check(body->get(0).getAsType(), {}, /*isCopied=*/true)
              : llvm::Error::success();
}

} // namespace gpurw
