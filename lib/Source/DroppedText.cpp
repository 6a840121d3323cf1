//===- DroppedText.cpp - Comments and skipped text ------------------------===//

#include "gpu-rewrite/Source/DroppedText.h"
#include "UserCodeVisitor.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace gpurw {
namespace {

class SkipListener : public PPCallbacks {
public:
  SkipListener(const SourceManager &sources, std::vector<SourceRange> &skipped)
      : sources(sources), skipped(skipped) {}

  void SourceRangeSkipped(SourceRange range, SourceLocation) override {
    if (sources.isWrittenInMainFile(range.getBegin()))
      skipped.push_back(range);
  }

private:
  const SourceManager &sources;
  std::vector<SourceRange> &skipped;
};

/// Stretches each range over the function or statement that begins on its line.
class RangeStretcher : public UserCodeVisitor {
public:
  RangeStretcher(ASTContext &context, std::vector<LineRange> &ranges)
      : UserCodeVisitor(context), ranges(ranges) {}

  bool VisitFunctionDecl(FunctionDecl *function) override {
    stretch(function->getBeginLoc(), function->getEndLoc());
    stretch(function->getLocation(), function->getEndLoc());
    return true;
  }
  bool VisitFunctionTemplateDecl(FunctionTemplateDecl *pattern) override {
    stretch(pattern->getBeginLoc(), pattern->getEndLoc());
    return true;
  }
  bool VisitStmt(Stmt *statement) override {
    stretch(statement->getBeginLoc(), statement->getEndLoc());
    return true;
  }

private:
  void stretch(SourceLocation from, SourceLocation to) {
    PresumedLoc begin = context.getSourceManager().getPresumedLoc(from);
    PresumedLoc end = context.getSourceManager().getPresumedLoc(to);
    if (begin.isInvalid() || end.isInvalid())
      return;
    for (LineRange &range : ranges)
      if (range.first == begin.getLine() && range.file == begin.getFilename())
        range.last = std::max(range.last, end.getLine());
  }

  std::vector<LineRange> &ranges;
};

} // namespace

void DroppedText::listenTo(Preprocessor &preprocessor) {
  preprocessor.addCommentHandler(this);
  preprocessor.addPPCallbacks(
      std::make_unique<SkipListener>(preprocessor.getSourceManager(), skipped));
}

bool DroppedText::HandleComment(Preprocessor &preprocessor,
                                SourceRange comment) {
  const SourceManager &sources = preprocessor.getSourceManager();
  StringRef text = Lexer::getSourceText(CharSourceRange::getCharRange(comment),
                                        sources, preprocessor.getLangOpts())
                       .ltrim("/* \t");
  if (!text.consume_front("gpu-rewrite:"))
    return false;
  StringRef word = text.ltrim().take_while(llvm::isAlnum);
  if (word != "keep") {
    DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
    diagnostics.Report(
        comment.getBegin(),
        diagnostics.getCustomDiagID(
            DiagnosticsEngine::Error,
            "unknown steering comment '%0'; the one that gpu-rewrite "
            "understands is 'gpu-rewrite: keep'"))
        << word;
    return false;
  }

  auto [file, offset] = sources.getDecomposedLoc(comment.getBegin());
  StringRef before =
      sources.getBufferData(file).take_front(offset).rtrim(" \t");
  SourceLocation target = comment.getBegin();
  if (before.empty() || before.ends_with("\n") || before == "\xEF\xBB\xBF")
    if (std::optional<Token> next =
            Lexer::findNextToken(target, sources, preprocessor.getLangOpts()))
      target = next->getLocation();
  keepTargets.push_back(target);
  return false;
}

std::vector<LineRange> DroppedText::getKeptLines(ASTContext &context) const {
  std::vector<LineRange> ranges;
  for (SourceLocation target : keepTargets) {
    PresumedLoc position = context.getSourceManager().getPresumedLoc(target);
    ranges.push_back(
        {position.getFilename(), position.getLine(), position.getLine()});
  }
  if (!ranges.empty())
    RangeStretcher(context, ranges).visitUserCode();
  return ranges;
}

} // namespace gpurw
