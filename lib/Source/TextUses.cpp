//===- TextUses.cpp - All that one piece of text stands for ---------------===//

#include "TextUses.h"
#include "MainFile.h"
#include "UserCodeVisitor.h"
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

  bool VisitFloatingLiteral(FloatingLiteral *literal) override {
    uses.literals[uses.sources.getSpellingLoc(literal->getLocation())]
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

std::vector<TextUses::LiteralUse>
TextUses::getUses(const FloatingLiteral *literal) const {
  auto found = literals.find(sources.getSpellingLoc(literal->getLocation()));
  std::vector<LiteralUse> uses;
  if (found != literals.end())
    for (const LiteralUse &use : found->second)
      if (!use.function || !use.function->isTemplated() ||
          getInstantiations(use.function).empty())
        uses.push_back(use);
  return uses;
}

QualType findTemplateArgument(const FunctionDecl *function, StringRef name) {
  for (const DeclContext *scope = function; scope; scope = scope->getParent()) {
    const TemplateParameterList *parameters = nullptr;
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
    for (auto [parameter, argument] : llvm::zip(*parameters, arguments))
      if (parameter->getName() == name &&
          argument.getKind() == TemplateArgument::Type)
        return argument.getAsType();
  }
  return {};
}

bool isInstantiated(const FunctionDecl *function) {
  for (const DeclContext *scope = function; scope; scope = scope->getParent())
    if (auto *outer = dyn_cast<FunctionDecl>(scope);
        outer && outer->getTemplateInstantiationPattern())
      return true;
  return false;
}

} // namespace gpurw
