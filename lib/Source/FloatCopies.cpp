//===- FloatCopies.cpp - One cast for a parameter, not many ---------------===//

#include "BodyRewriter.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "clang/Analysis/Analyses/ExprMutationAnalyzer.h"

using namespace clang;

namespace gpurw {

/// Fewer casts read better than a new name does, unless it joins other such
/// names.
static constexpr unsigned leastCasts = 3;

bool BodyRewriter::useFloatCopy(const Expr *operand) {
  auto *use = dyn_cast<DeclRefExpr>(operand);
  auto *parameter = use ? dyn_cast<ParmVarDecl>(use->getDecl()) : nullptr;
  if (!parameter || !isDouble(parameter->getType()) ||
      use->refersToEnclosingVariableOrCapture() ||
      !text.isPlain(use->getLocation()) || !isInBody)
    return false;
  ++castsOfParameter[parameter];
  auto copy = floatCopies.find(parameter);
  if (copy != floatCopies.end())
    edits.replace(find(use), copy->second);
  return copy != floatCopies.end();
}

/// The end of the line of the opening brace, if nothing else is on it.
static std::optional<Piece> findTop(const FunctionDecl *function,
                                    const SourceText &text) {
  std::optional<Piece> brace =
      text.findSpelling(function->getBody()->getBeginLoc(), MacroReach::None);
  if (!brace)
    return std::nullopt;
  StringRef rest =
      brace->buffer.drop_front(brace->span.end).take_until([](char c) {
        return c == '\r' || c == '\n';
      });
  unsigned end = brace->span.end + rest.size();
  return rest.trim().empty() ? std::optional(brace->with(end, end))
                             : std::nullopt;
}

bool BodyRewriter::addFloatCopies(const FunctionDecl *function) {
  if (isGeneric() || change.placement == Placement::DeviceBranch ||
      !findTop(function, text))
    return false;
  bool isNew = false;
  for (const ParmVarDecl *parameter : function->parameters()) {
    std::string name = parameter->getNameAsString() +
                       (parameter->getName().ends_with("_") ? "f" : "_f");
    if (castsOfParameter.lookup(parameter) >=
            leastCasts - !floatCopies.empty() &&
        !types.inventory.declaredNames.contains(name) &&
        !types.unit.preprocessing.isInSkippedText(parameter->getName(),
                                                  function->getSourceRange()) &&
        !ExprMutationAnalyzer(*function->getBody(), function->getASTContext())
             .isMutated(parameter))
      isNew |= floatCopies.try_emplace(parameter, name).second;
  }
  return isNew;
}

void BodyRewriter::declareFloatCopies(const FunctionDecl *function) {
  std::optional<Piece> top = findTop(function, text);
  std::string lines;
  for (const ParmVarDecl *parameter : function->parameters()) {
    if (!floatCopies.contains(parameter))
      continue;
    // A directive stands at the margin, so the first statement shows the
    // indentation.
    std::optional<Piece> first = text.findExpanded(
        cast<CompoundStmt>(function->getBody())->body_front()->getBeginLoc());
    lines +=
        getLineEnding(top->buffer) +
        (first ? getIndentation(first->buffer, first->span.begin).str() : "") +
        "const float " + floatCopies.lookup(parameter) + " = " +
        parameter->getNameAsString() + ";";
  }
  if (!lines.empty())
    edits.replace(top, lines);
}

} // namespace gpurw
