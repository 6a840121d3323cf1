//===- TextUses.cpp - All that one piece of text stands for ---------------===//

#include "TextUses.h"
#include "Syntax.h"
#include "UserCodeVisitor.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Source/Promotions.h"
#include "gpu-rewrite/Source/Sites.h"

#include "clang/AST/DeclTemplate.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw {

class UseFinder : public UserCodeVisitor {
public:
  UseFinder(ASTContext &context, TextUses &uses)
      : UserCodeVisitor(context), uses(uses) {}

  bool TraverseDecl(Decl *declaration) override {
    auto *inner = dyn_cast_if_present<FunctionDecl>(declaration);
    if (inner && inner->doesThisDeclarationHaveABody() && inner->getBody() &&
        !inner->isTemplated())
      uses.bodies[inner->getBody()->getBeginLoc()].push_back(inner);
    llvm::SaveAndRestore inside(function, inner ? inner : function);
    return UserCodeVisitor::TraverseDecl(declaration);
  }

  bool VisitBinaryOperator(BinaryOperator *op) override {
    const Expr *sides[] = {op->getLHS()->IgnoreParenImpCasts(),
                           op->getRHS()->IgnoreParenImpCasts()};
    for (unsigned side : {0, 1})
      if (!op->isCommaOp() && isDouble(sides[1 - side]->getType()) &&
          !isa<FloatingLiteral>(sides[1 - side]))
        nextToDouble.insert({sides[side], function});
    return true;
  }

  bool VisitExpr(Expr *literal) override {
    if (isa<FloatingLiteral, DeclRefExpr>(literal) &&
        isDouble(literal->getType()))
      uses.literals[uses.sources.getSpellingLoc(literal->getExprLoc())]
          .push_back(
              {literal, function, nextToDouble.contains({literal, function})});
    return true;
  }

private:
  TextUses &uses;
  const FunctionDecl *function = nullptr;
  llvm::DenseSet<std::pair<const Expr *, const FunctionDecl *>> nextToDouble;
};

TextUses::TextUses(ASTContext &context) : sources(context.getSourceManager()) {
  UseFinder(context, *this).visitUserCode();
}

ArrayRef<const FunctionDecl *>
TextUses::getInstantiations(const FunctionDecl *function) const {
  auto found = function->getBody()
                   ? bodies.find(function->getBody()->getBeginLoc())
                   : bodies.end();
  return found == bodies.end() ? ArrayRef<const FunctionDecl *>()
                               : ArrayRef(found->second);
}

std::vector<TextUses::LiteralUse> TextUses::getUses(const Expr *literal) const {
  auto found = literals.find(sources.getSpellingLoc(literal->getExprLoc()));
  std::vector<LiteralUse> uses;
  if (found != literals.end())
    for (const LiteralUse &use : found->second)
      if (!use.function || !use.function->isTemplated() ||
          getInstantiations(use.function).empty())
        uses.push_back(use);
  return uses;
}

std::vector<const FunctionDecl *> TextUses::getFunctions() const {
  std::vector<const FunctionDecl *> all;
  for (const auto &[body, functions] : bodies)
    llvm::append_range(all, functions);
  return all;
}

std::vector<std::pair<StringRef, QualType>>
getTemplateArguments(const FunctionDecl *function) {
  std::vector<std::pair<StringRef, QualType>> all;
  const FunctionDecl *member = nullptr;
  for (const DeclContext *scope = function; scope; scope = scope->getParent()) {
    const TemplateParameterList *parameters = nullptr;
    if (auto *inner = dyn_cast<FunctionDecl>(scope))
      member = getPattern(inner);
    ArrayRef<TemplateArgument> arguments;
    if (auto *outer = dyn_cast<FunctionDecl>(scope);
        outer && outer->getPrimaryTemplate() &&
        outer->isTemplateInstantiation()) {
      // The definition may name its parameters otherwise than a declaration.
      const FunctionDecl *pattern = outer->getTemplateInstantiationPattern();
      if (!pattern || !pattern->getDescribedFunctionTemplate())
        continue;
      parameters =
          pattern->getDescribedFunctionTemplate()->getTemplateParameters();
      arguments = outer->getTemplateSpecializationArgs()->asArray();
    } else if (auto *record = dyn_cast<ClassTemplateSpecializationDecl>(scope);
               record && record->getTemplateInstantiationPattern()) {
      parameters = record->getTemplateInstantiationPattern()
                       ->getDescribedTemplateParams();
      arguments = record->getTemplateInstantiationArgs().asArray();
    }
    if (!parameters)
      continue;
    // A definition outside its class has names of its own for the class's
    // parameters.
    if (isa<CXXRecordDecl>(scope) && member &&
        parameters->getDepth() < member->getNumTemplateParameterLists())
      parameters = member->getTemplateParameterList(parameters->getDepth());
    for (auto [parameter, argument] : llvm::zip(*parameters, arguments))
      if (argument.getKind() == TemplateArgument::Type)
        all.emplace_back(parameter->getName(), argument.getAsType());
  }
  return all;
}

QualType findTemplateArgument(const FunctionDecl *function, StringRef name) {
  for (auto [parameter, type] : getTemplateArguments(function))
    if (parameter == name && !name.empty())
      return type;
  return {};
}

bool isInstantiated(const FunctionDecl *function) {
  for (const DeclContext *scope = function; scope; scope = scope->getParent())
    if (auto *outer = dyn_cast<FunctionDecl>(scope);
        outer && outer->getTemplateInstantiationPattern())
      return true;
  return false;
}

std::vector<Instantiation>
findInstantiations(ASTContext &context,
                   ArrayRef<DoubleExpression> expressions) {
  const SourceManager &sources = context.getSourceManager();
  std::vector<Instantiation> all;
  llvm::DenseMap<const FunctionDecl *, std::set<SourcePosition>> accidents;
  for (const DoubleExpression &expression : expressions)
    if (const SourcePosition &at = expression.position; expression.isAccident)
      accidents[expression.function].insert({"", at.line, at.column});
  for (const FunctionDecl *function : TextUses(context).getFunctions()) {
    if (!isInstantiated(function))
      continue;
    CharSourceRange body =
        sources.getExpansionRange(function->getBody()->getSourceRange());
    all.push_back({getRealPath(sources.getFilename(body.getBegin())),
                   {sources.getFileOffset(body.getBegin()),
                    sources.getFileOffset(body.getEnd())},
                   {},
                   accidents.lookup(function)});
    for (auto [name, type] : getTemplateArguments(function))
      if (isDouble(type))
        all.back().doubles.insert(name.str());
  }
  return all;
}

bool Instantiation::objectsTo(const Fix &fix,
                              const SourcePosition &position) const {
  return !doubles.contains(fix.parameter) &&
         !accidents.contains({"", position.line, position.column}) &&
         llvm::any_of(fix.patches, [&](const Patch &patch) {
           return patch.span.begin > body.begin && patch.span.end <= body.end &&
                  patch.file == file;
         });
}

} // namespace gpurw
