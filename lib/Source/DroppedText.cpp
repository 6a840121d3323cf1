//===- DroppedText.cpp - Comments and skipped text ------------------------===//

#include "gpu-rewrite/Source/DroppedText.h"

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
                                        sources, preprocessor.getLangOpts());
  llvm::Expected<std::vector<SteeringComment>> parsed = parseSteering(text);
  if (!parsed) {
    DiagnosticsEngine &diagnostics = preprocessor.getDiagnostics();
    diagnostics.Report(comment.getBegin(), diagnostics.getCustomDiagID(
                                               DiagnosticsEngine::Error, "%0"))
        << llvm::toString(parsed.takeError());
    return false;
  }

  if (parsed->empty())
    return false;
  auto [file, offset] = sources.getDecomposedLoc(comment.getBegin());
  StringRef before =
      sources.getBufferData(file).take_front(offset).rtrim(" \t");
  SourceLocation target = comment.getBegin();
  if (before.empty() || before.ends_with("\n") || before == "\xEF\xBB\xBF")
    if (std::optional<Token> next =
            Lexer::findNextToken(target, sources, preprocessor.getLangOpts()))
      target = next->getLocation();
  for (SteeringComment &each : *parsed) {
    each.target = target;
    each.written = comment.getBegin();
    comments.push_back(std::move(each));
  }
  return false;
}

} // namespace gpurw
