//===- Preprocessing.cpp - What the preprocessor did ----------------------===//

#include "gpu-rewrite/Source/Preprocessing.h"

#include "gpu-rewrite/Source/Edits.h"
#include "gpu-rewrite/Source/SourceLimits.h"

using namespace clang;

namespace gpurw {

class PreprocessorListener : public PPCallbacks {
public:
  explicit PreprocessorListener(Preprocessing &notes)
      : notes(notes), sources(*notes.sources) {}

  /// What an include guard skips was read the first time.
  void SourceRangeSkipped(SourceRange range, SourceLocation) override {
    FileID file = sources.getFileID(range.getBegin());
    OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
    if (entry && !sources.isInSystemHeader(range.getBegin()) &&
        sources.translateFile(*entry) == file)
      notes.skipped.push_back(range);
  }

  void MacroDefined(const Token &name,
                    const MacroDirective *directive) override {
    if (!sources.isInSystemHeader(name.getLocation()))
      notes.definitions.emplace_back(name.getIdentifierInfo()->getName(),
                                     directive->getMacroInfo());
  }

  void MacroExpands(const Token &name, const MacroDefinition &macro,
                    SourceRange, const MacroArgs *) override {
    const MacroInfo *info = macro.getMacroInfo();
    if (info && info->getDefinitionLoc().isValid() &&
        !sources.isInSystemHeader(info->getDefinitionLoc()))
      notes.expansions[name.getLocation()] = info;
  }

private:
  Preprocessing &notes;
  const SourceManager &sources;
};

void Preprocessing::listenTo(Preprocessor &preprocessor) {
  sources = &preprocessor.getSourceManager();
  preprocessor.addCommentHandler(this);
  preprocessor.addPPCallbacks(std::make_unique<PreprocessorListener>(*this));
  limitSource(preprocessor, [this](const Token &token) {
    if (!token.isAnnotation() && token.getLocation().isMacroID() &&
        !sources->isInSystemHeader(token.getLocation()))
      expandedTokens.push_back(token.getLocation());
  });
}

std::vector<StringRef> Preprocessing::getSkippedText(SourceRange within) const {
  std::vector<StringRef> texts;
  for (SourceRange range : skipped) {
    auto [file, begin] = sources->getDecomposedLoc(range.getBegin());
    unsigned end = sources->getFileOffset(range.getEnd());
    if (within.isValid()) {
      CharSourceRange outer = sources->getExpansionRange(within);
      if (sources->getFileID(outer.getBegin()) != file)
        continue;
      begin = std::max(begin, sources->getFileOffset(outer.getBegin()));
      end = std::min(end, sources->getFileOffset(outer.getEnd()));
    }
    if (begin < end)
      texts.push_back(sources->getBufferData(file).slice(begin, end));
  }
  return texts;
}

bool Preprocessing::isInSkippedText(StringRef name, SourceRange within) const {
  std::set<std::string> words;
  for (StringRef text : getSkippedText(within))
    if (text.contains(name))
      addWords(text, words);
  return words.contains(name.str());
}

std::set<std::string> Preprocessing::findMacrosAround(StringRef macro) const {
  std::set<std::string> names{macro.str()};
  for (size_t before = 0; std::exchange(before, names.size()) != names.size();)
    for (const auto &[name, definition] : definitions)
      if (llvm::any_of(definition->tokens(), [&](const Token &token) {
            return token.getIdentifierInfo() &&
                   names.contains(token.getIdentifierInfo()->getName().str());
          }))
        names.insert(name.str());
  return names;
}

std::set<std::string> Preprocessing::findPossibleMacroUses() const {
  std::set<std::string> words;
  for (StringRef text : getSkippedText())
    addWords(text, words);
  llvm::DenseSet<const MacroInfo *> expanded(
      llvm::from_range, llvm::make_second_range(expansions));
  for (const auto &[name, definition] : definitions)
    if (expanded.contains(definition))
      words.insert(name.str());
  return words;
}

bool Preprocessing::HandleComment(Preprocessor &preprocessor,
                                  SourceRange comment) {
  StringRef text = Lexer::getSourceText(CharSourceRange::getCharRange(comment),
                                        *sources, preprocessor.getLangOpts());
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
  auto [file, offset] = sources->getDecomposedLoc(comment.getBegin());
  StringRef before =
      sources->getBufferData(file).take_front(offset).rtrim(" \t");
  SourceLocation target = comment.getBegin();
  if (before.empty() || before.ends_with("\n") || before == "\xEF\xBB\xBF")
    if (std::optional<Token> next =
            Lexer::findNextToken(target, *sources, preprocessor.getLangOpts()))
      target = next->getLocation();
  for (SteeringComment &each : *parsed) {
    each.target = target;
    each.written = comment.getBegin();
    comments.push_back(std::move(each));
  }
  return false;
}

} // namespace gpurw
