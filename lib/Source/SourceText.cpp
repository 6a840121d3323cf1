//===- SourceText.cpp - From syntax to bytes ------------------------------===//

#include "SourceText.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "clang/Lex/Lexer.h"

#include "Syntax.h"
#include "Vectors.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace gpurw {

SourceText::SourceText(const SourceUnit &unit)
    : unit(unit), sources(unit.context.getSourceManager()) {}

std::string getRealPath(const SourceManager &sources, FileID file) {
  OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  return entry ? getRealPath(entry->getName()) : "";
}

const std::string &SourceText::getPath(SourceLocation token) const {
  FileID file = sources.getFileID(sources.getExpansionLoc(token));
  auto [entry, isNew] = paths.try_emplace(file);
  if (isNew && file.isValid())
    entry->second = getRealPath(sources, file);
  return entry->second;
}

std::string SourceText::findObstacle(SourceLocation token) const {
  if (getPath(token).empty() || sources.isInSystemHeader(token))
    return "it is in a system header";
  return unit.scope->findObstacle(getPath(token));
}

SourceLocation SourceText::getWrittenToken(SourceLocation token) const {
  while (sources.isMacroArgExpansion(token))
    token = sources.getImmediateSpellingLoc(token);
  return token;
}

std::string SourceText::getKey(SourceLocation token) const {
  token = getWrittenToken(token);
  return (token.isFileID()
              ? getPath(token) + ":"
              : getKey(sources.getImmediateExpansionRange(token).getBegin()) +
                    ">") +
         std::to_string(sources.getFileOffset(token));
}

unsigned SourceText::getLength(SourceLocation token) const {
  return Lexer::MeasureTokenLength(sources.getSpellingLoc(token), sources,
                                   unit.context.getLangOpts());
}

/// Whether another build may give the macro another body, which would neither
/// get the edits nor define a copy.
static bool isConfigurable(StringRef name, StringRef before,
                           const Preprocessing &notes) {
  std::string word =
      "[ \t(]+" + llvm::Regex::escape(name) + "([^[:alnum:]_]|$)";
  llvm::Regex definition("#[ \t]*define" + word);
  return llvm::Regex("(ifndef|![ \t]*defined)" + word)
             .match(before.take_back(200)) ||
         llvm::any_of(notes.getSkippedText(), [&](StringRef text) {
           return text.contains(name) && definition.match(text);
         });
}

const Layer *SourceText::addMacroLayer(SourceLocation token) const {
  SourceLocation use = sources.getImmediateExpansionRange(token).getBegin();
  const MacroInfo *macro = unit.preprocessing.expansions.lookup(use);
  std::optional<Piece> name = macro ? findSpelling(use) : std::nullopt;
  std::optional<Piece> definition =
      name ? makePiece(macro->getDefinitionLoc(), macro->getDefinitionEndLoc())
           : std::nullopt;
  // A pasted token is spelled nowhere.
  if (!definition ||
      sources.getFileID(sources.getSpellingLoc(token)) !=
          sources.getFileID(definition->written) ||
      isConfigurable(name->getText(),
                     definition->buffer.take_front(definition->span.begin),
                     unit.preprocessing))
    return nullptr;
  std::string key = getKey(use);
  return &layers
              .try_emplace(key, Layer{key, definition->layer->file,
                                      name->layer->key, name->span,
                                      name->getText().str(), definition->span})
              .first->second;
}

const Layer *SourceText::addConstantLayer(const Piece &use,
                                          const Piece &declaration) const {
  std::string key = getKey(use.written);
  return &layers
              .try_emplace(key, Layer{key, declaration.layer->file,
                                      use.layer->key, use.span,
                                      use.getText().str(), declaration.span})
              .first->second;
}

const Layer *SourceText::findLayer(SourceLocation token) const {
  FileID file = sources.getFileID(token);
  if (auto known = layerOfFile.find(file); known != layerOfFile.end())
    return known->second;
  const Layer *layer = nullptr;
  if (token.isMacroID())
    layer = addMacroLayer(token);
  else if (const std::string &path = getPath(token);
           findObstacle(token).empty())
    layer = &layers.try_emplace(path, Layer{path, path}).first->second;
  return layerOfFile[file] = layer;
}

std::optional<Piece> SourceText::makePiece(SourceLocation begin,
                                           SourceLocation end) const {
  const Layer *layer =
      begin.isValid() && end.isValid() &&
              sources.getFileID(begin) == sources.getFileID(end)
          ? findLayer(begin)
          : nullptr;
  if (!layer || end < begin)
    return std::nullopt;
  auto [file, offset] = sources.getDecomposedSpellingLoc(begin);
  return Piece{
      layer,
      sources.getBufferData(file),
      {offset, sources.getDecomposedSpellingLoc(end).second + getLength(end)},
      begin,
      begin};
}

SourceLocation SourceText::leaveAtBegin(SourceLocation token) const {
  SourceLocation outer;
  return token.isMacroID() &&
                 sources.isAtStartOfImmediateMacroExpansion(token, &outer)
             ? outer
             : SourceLocation();
}

SourceLocation SourceText::leaveAtEnd(SourceLocation token) const {
  SourceLocation outer;
  return token.isMacroID() &&
                 sources.isAtEndOfImmediateMacroExpansion(
                     token.getLocWithOffset(static_cast<int>(getLength(token))),
                     &outer)
             ? outer
             : SourceLocation();
}

static bool areInOneArgument(SourceLocation begin, SourceLocation end,
                             const SourceManager &sources) {
  SourceLocation first;
  SourceLocation second;
  return sources.isMacroArgExpansion(begin, &first) &&
         sources.isMacroArgExpansion(end, &second) && first == second;
}

bool SourceText::isWholeArgument(SourceRange range) const {
  return areInOneArgument(range.getBegin(), range.getEnd(), sources) &&
         leaveAtBegin(range.getBegin()).isValid() &&
         leaveAtEnd(range.getEnd()).isValid();
}

std::optional<Piece> SourceText::search(SourceLocation begin,
                                        SourceLocation end, MacroReach reach,
                                        Accept accept) const {
  if (begin.isInvalid() || end.isInvalid())
    return std::nullopt;
  if (areInOneArgument(begin, end, sources)) {
    if (reach == MacroReach::Everywhere ||
        (reach == MacroReach::Bodies && !isWholeArgument({begin, end})))
      if (auto found =
              search(sources.getImmediateSpellingLoc(begin),
                     sources.getImmediateSpellingLoc(end), reach, accept))
        return found;
    return search(leaveAtBegin(begin), leaveAtEnd(end), reach, accept);
  }
  if (sources.getFileID(begin) == sources.getFileID(end)) {
    if (auto found =
            search(leaveAtBegin(begin), leaveAtEnd(end), reach, accept))
      return found;
    std::optional<Piece> piece = makePiece(begin, end);
    return piece && accept(piece->layer) &&
                   (reach != MacroReach::None || piece->layer->isFile())
               ? piece
               : std::nullopt;
  }
  // What is expanded later lies deeper, and cannot contain the other end.
  bool isBeginDeeper = begin.isMacroID() && (end.isFileID() || end < begin);
  return isBeginDeeper ? search(leaveAtBegin(begin), end, reach, accept)
                       : search(begin, leaveAtEnd(end), reach, accept);
}

static std::optional<Piece> parsedAt(std::optional<Piece> piece,
                                     SourceLocation token) {
  if (piece)
    piece->parsed = token;
  return piece;
}

std::optional<Piece> SourceText::find(SourceRange range,
                                      MacroReach reach) const {
  return parsedAt(search(range.getBegin(), range.getEnd(), reach,
                         [](const Layer *) { return true; }),
                  range.getBegin());
}

const Expr *SourceText::getOperand(const Expr *expression,
                                   MacroReach reach) const {
  expression = getWritten(expression);
  auto *group = dyn_cast<ParenExpr>(expression);
  if (!group || reach != MacroReach::Everywhere ||
      getWrittenToken(group->getLParen()).isFileID())
    return expression;
  const Expr *inner = getOperand(group->getSubExpr(), reach);
  std::optional<Piece> outside = find(group->getSourceRange());
  std::optional<Piece> inside = find(inner->getSourceRange());
  bool isFurtherOut = inside && (!outside || (!outside->layer->isFile() &&
                                              inside->layer != outside->layer));
  return isFurtherOut && isWholeArgument(inner->getSourceRange()) ? inner
                                                                  : expression;
}

std::optional<Piece> SourceText::findIn(SourceRange range,
                                        const Layer *layer) const {
  return parsedAt(search(range.getBegin(), range.getEnd(),
                         MacroReach::Everywhere,
                         [&](const Layer *found) { return found == layer; }),
                  range.getBegin());
}

std::optional<Piece> SourceText::findSpelling(SourceLocation token,
                                              MacroReach reach) const {
  if (token.isMacroID() && reach == MacroReach::None)
    return std::nullopt;
  SourceLocation written = getWrittenToken(token);
  return parsedAt(makePiece(written, written), token);
}

std::optional<Piece> SourceText::findExpanded(SourceRange range) const {
  CharSourceRange outer = sources.getExpansionRange(range);
  return makePiece(outer.getBegin(), outer.getEnd());
}

std::optional<Piece> SourceText::findType(TypeLoc type,
                                          MacroReach reach) const {
  type = type.getUnqualifiedLoc();
  while (type.getAs<ArrayTypeLoc>() || type.getAs<PointerTypeLoc>() ||
         type.getAs<ReferenceTypeLoc>() || type.getAs<AdjustedTypeLoc>())
    type = type.getNextTypeLoc().getUnqualifiedLoc();
  // A typedef may hide an array or a qualifier that replacing it would lose.
  QualType named = type.getType().getCanonicalType();
  std::optional<Piece> piece = find(type.getSourceRange(), reach);
  if (!piece || (!named->isBuiltinType() && countDoubles(named) == 0) ||
      named.hasQualifiers() || piece->getText().contains("const"))
    return std::nullopt;
  return piece;
}

std::optional<Piece> SourceText::findType(const VarDecl *variable,
                                          MacroReach reach) const {
  TypeSourceInfo *written = variable->getTypeSourceInfo();
  return written ? findType(written->getTypeLoc(), reach) : std::nullopt;
}

/// Counts `token` for each place from which a search could start a piece.
void SourceText::countViews(SourceLocation token) const {
  if (token.isInvalid())
    return;
  if (sources.isMacroArgExpansion(token))
    countViews(sources.getImmediateSpellingLoc(token));
  else
    ++copies[token];
  countViews(leaveAtBegin(token));
}

unsigned SourceText::countCopies(const Piece &piece) const {
  if (piece.parsed.isFileID())
    return 1;
  if (copies.empty()) {
    const std::vector<SourceLocation> &tokens =
        unit.preprocessing.expandedTokens;
    for (SourceLocation token :
         llvm::DenseSet<SourceLocation>(tokens.begin(), tokens.end()))
      countViews(token);
  }
  return std::max(copies.lookup(piece.written), 1U);
}

} // namespace gpurw
