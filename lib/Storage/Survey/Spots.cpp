//===- Spots.cpp - The text of wide types ---------------------------------===//

#include "Surveyor.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/MacroInfo.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw::storage {

static std::string getCopyName(StringRef name, Form form) {
  return name.str() + (form == Form::Double ? "_f32" : "_i32");
}

void Surveyor::addPreprocessing() {
  std::set<std::string> files;
  for (auto [use, macro] : unit.preprocessing.expansions)
    program
        .expansions[text.getPath(macro->getDefinitionLoc()) + ":" +
                    std::to_string(
                        sources.getFileOffset(macro->getDefinitionLoc()))]
        .insert(text.getKey(use));
  for (unsigned index = 1; index < sources.local_sloc_entry_size(); ++index)
    if (const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(index);
        entry.isFile() &&
        !SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      files.insert(
          text.getPath(SourceLocation::getFromRawEncoding(entry.getOffset())));
  for (const std::string &path : files)
    ++program.parsesOfFile[path];
  for (auto [range, words] : llvm::zip(unit.preprocessing.getSkipped(),
                                       unit.preprocessing.getSkippedText())) {
    SkippedText &skipped =
        program.skipped[{text.getPath(range.getBegin()),
                         sources.getFileOffset(range.getBegin())}];
    skipped = {words.str(), locate(range.getBegin()), skipped.count + 1};
  }
}

void Surveyor::noteDeclarators(ArrayRef<const Decl *> declarations) {
  auto isSameStatement = [](const Decl *first, const Decl *second) {
    return first->getBeginLoc() == second->getBeginLoc();
  };
  while (!declarations.empty()) {
    ArrayRef<const Decl *> group =
        declarations.take_while([&](const Decl *other) {
          return isSameStatement(declarations.front(), other);
        });
    declarations = declarations.drop_front(group.size());
    if (group.size() < 2 || isLibrary(group.front()) ||
        !llvm::all_of(group, llvm::IsaPred<VarDecl, FieldDecl>))
      continue;
    SmallVector<std::pair<SourceLocation, SourceLocation>> found;
    for (auto [previous, next] : llvm::zip(group, group.drop_front()))
      if (std::optional<Token> comma = Lexer::findNextToken(
              sources.getExpansionRange(previous->getEndLoc()).getEnd(),
              sources, context.getLangOpts());
          comma && comma->is(tok::comma) && next->getLocation().isFileID())
        found.emplace_back(next->getLocation(), comma->getLocation());
    if (found.size() + 1 == group.size())
      commas.insert_range(found);
  }
}

/// In `double *a, *b` each name gets a spot, if the declaration can be split
/// without a new line.
void Surveyor::splitDeclarator(Spot &spot, StringRef buffer) const {
  auto *declarator = dyn_cast_if_present<DeclaratorDecl>(owner);
  auto comma =
      declarator ? commas.find(declarator->getLocation()) : commas.end();
  if (comma == commas.end() || !spot.text.macro.empty())
    return;
  TypeLoc base = declarator->getTypeSourceInfo()->getTypeLoc();
  while (base.getNextTypeLoc())
    base = base.getNextTypeLoc();
  std::optional<Piece> shared =
      text.findExpanded({declarator->getBeginLoc(), base.getEndLoc()});
  if (!shared || shared->buffer.data() != buffer.data() ||
      spot.text.span.begin < shared->span.begin ||
      spot.text.span.end > shared->span.end)
    return;
  StringRef rest = buffer.drop_front(shared->span.end);
  for (StringRef next = rest;
       (next = next.ltrim(" \t")).starts_with("const ") ||
       next.starts_with("const*") || next.starts_with("volatile ");
       rest = next)
    next = next.drop_while(llvm::isAlpha);
  StringRef specifiers =
      buffer.slice(shared->span.begin, buffer.size() - rest.size());
  // `double __shared__ a, b` has more to repeat than this finds.
  if (specifiers.contains('\n') || specifiers.contains("//") ||
      rest.ltrim().starts_with("__") || rest.ltrim().starts_with("static") ||
      specifiers.count("double") + specifiers.count(',') > 1)
    return;
  spot.comma = sources.getFileOffset(comma->second);
  spot.before = buffer.slice(shared->span.begin, spot.text.span.begin);
  spot.after = buffer.slice(spot.text.span.end, buffer.size() - rest.size());
}

Shape Surveyor::addSpot(SourceRange range, Form form, std::string replacement,
                        const std::string &alias) {
  std::optional<Piece> piece = text.find(range);
  if (!piece) {
    Shape shape = shapes.add(form);
    std::string obstacle = text.findObstacle(range.getBegin());
    keep(shape, Depth::Layout, Rule::Uneditable,
         "its type cannot be edited: " +
             (obstacle.empty() ? "a macro makes it" : obstacle),
         range.getBegin());
    if (!alias.empty())
      program.aliases[alias].uses.insert("");
    return shape;
  }
  Spot fresh;
  fresh.text = findText(range);
  fresh.spelling = piece->getText();
  // `unsigned const long` has a qualifier in its midst.
  for (StringRef qualifier : {"volatile ", "const ", "static "})
    if (piece->getText().contains(qualifier))
      replacement.insert(0, qualifier);
  fresh.replacement = std::move(replacement);
  fresh.alias = alias;
  fresh.isMeasured = isMeasuring;
  splitDeclarator(fresh, piece->buffer);
  std::string key = fresh.text.getKey() +
                    (fresh.comma ? "," + std::to_string(*fresh.comma) : "");
  auto [entry, isNew] = program.spots.try_emplace(key, fresh);
  Spot &spot = entry->second;
  spot.isMeasured &= isMeasuring;
  if (isNew)
    spot.shape = shapes.add(form);
  Shape shape = shapes.add(form);
  shapes.tieTypes(spot.shape, shape, locate(range.getBegin()));
  if (spot.replacement != fresh.replacement || piece->getText().contains('\n'))
    keep(shape, Depth::Layout, Rule::Uneditable,
         "the text of its type has several meanings or lines",
         range.getBegin());
  if (!alias.empty())
    program.aliases[alias].uses.insert(key);
  if (unit.preprocessing.expansions.contains(piece->written))
    addMacro(piece->written, key);
  spotOfShape[shape] = key;
  return shape;
}

/// Makes the macro at `use` the alias of the spot `key`, which is that name
/// alone.
void Surveyor::addMacro(SourceLocation use, const std::string &key) {
  const MacroInfo *macro = unit.preprocessing.expansions.lookup(use);
  Spot &spot = program.spots[key];
  if (macro->isFunctionLike() || macro->tokens_empty() ||
      spot.spelling.size() !=
          Lexer::MeasureTokenLength(sources.getSpellingLoc(use), sources,
                                    context.getLangOpts()))
    return;
  std::string inner = spot.alias;
  std::string name =
      "#" + text.getKey(macro->getDefinitionLoc()) + spot.spelling;
  if (inner != name && !inner.empty()) {
    program.aliases[inner].uses.insert("");
    if (program.aliases[inner].choice)
      program.aliases[name].choice = program.aliases[inner].choice;
  }
  spot.alias = name;
  Alias &alias = program.aliases[name];
  alias.uses.insert(key);
  if (!seenMacros.insert(macro).second)
    return;
  alias.name = spot.spelling;
  for (auto [other, same] : unit.preprocessing.expansions)
    if (same == macro)
      alias.uses.insert(findText(SourceRange(other)).getKey());
  if (shapes.getForm(spot.shape) == Form::Double && !alias.choice)
    alias.choice = findSwitch(alias.name, macro->getDefinitionLoc());
  llvm::SaveAndRestore<const Decl *> reading(owner, nullptr);
  llvm::SaveAndRestore declaring(isMeasuring, false);
  Shape body = addSpot({macro->tokens().front().getLocation(),
                        macro->tokens().back().getLocation()},
                       shapes.getForm(spot.shape), spot.replacement);
  alias.definition = spotOfShape.lookup(body);
}

Shape Surveyor::addNumberSpot(TypeLoc type, const std::string &alias) {
  Form form = getForm(type.getType(), context);
  std::string replacement = form == Form::Signed     ? "int"
                            : form == Form::Unsigned ? "unsigned"
                                                     : "float";
  if (unsigned lanes = countLanes(type.getType()))
    replacement += std::to_string(lanes);
  if (type.getType().getCanonicalType().isConstQualified())
    replacement = "const " + replacement;
  return addSpot(type.getSourceRange(), form, replacement, alias);
}

/// Returns the key of the alias. `leaf` is the spot in its definition.
std::string Surveyor::addTypedef(const TypedefNameDecl *declaration,
                                 Shape leaf) {
  std::string key = text.getKey(declaration->getLocation());
  Alias &alias = program.aliases[key];
  if (!alias.name.empty())
    return key;
  alias.name = declaration->getName();
  alias.definition = spotOfShape.lookup(leaf);
  auto spot = program.spots.find(alias.definition);
  if (spot != program.spots.end() && !spot->second.alias.empty())
    alias.choice = program.aliases[spot->second.alias].choice;
  if (!alias.choice && shapes.getForm(leaf) == Form::Double)
    alias.choice = findSwitch(alias.name, declaration->getLocation());
  std::optional<Piece> whole = text.findExpanded(declaration->getSourceRange());
  if (!whole || spot == program.spots.end() ||
      !declaration->getLocation().isFileID() ||
      whole->getText().contains('\n') ||
      !whole->buffer.drop_front(whole->span.end).starts_with(";") ||
      !spot->second.text.macro.empty())
    return key;
  unsigned nameEnd =
      sources.getFileOffset(declaration->getLocation()) + alias.name.size();
  std::vector<Edit> edits{
      {spot->second.text.span, spot->second.replacement},
      {{static_cast<unsigned>(nameEnd - alias.name.size()), nameEnd},
       getCopyName(alias.name, shapes.getForm(leaf))}};
  sortEdits(edits);
  if (edits.front().span.begin >= whole->span.begin &&
      edits.back().span.end <= whole->span.end) {
    alias.copy = " " + applyEdits(whole->buffer, edits, whole->span) + ";";
    alias.copyPlace = {whole->layer->file,
                       {whole->span.end + 1, whole->span.end + 1}};
  }
  return key;
}

/// Each use of a typedef is a spot of its own, so that some may change without
/// the others.
Shape Surveyor::getAliased(TypedefTypeLoc type) {
  const TypedefNameDecl *declaration = type.getDecl();
  seenUses.insert(type.getNameLoc());
  if (TypeLoc scope = type.getQualifierLoc()
                          ? type.getQualifierLoc().getAsTypeLoc()
                          : TypeLoc())
    getWritten(scope);
  if (!known.contains(declaration)) {
    llvm::SaveAndRestore<const Decl *> reading(owner, declaration);
    llvm::SaveAndRestore declaring(isMeasuring, false);
    Shape defined = getWritten(declaration->getTypeSourceInfo()->getTypeLoc());
    known[declaration] = defined;
  }
  Shape defined = known.lookup(declaration);
  unsigned pointers = 0;
  Shape leaf = defined;
  for (; shapes.findTarget(leaf) && pointers < mostPointers; ++pointers)
    leaf = shapes.findTarget(leaf);
  bool isNumber = isWide(getForm(type.getType(), context));
  if (shapes.getForm(leaf) == Form::Unknown)
    return getImplied(type.getType());
  const Decl *scope = cast<Decl>(declaration->getDeclContext());
  bool isInstantiated = isa<ClassTemplateSpecializationDecl>(scope) ||
                        (isa<FunctionDecl>(scope) &&
                         cast<FunctionDecl>(scope)->isTemplateInstantiation());
  if (!isWide(shapes.getForm(leaf)))
    return shapes.getForm(leaf) == Form::Other ? getImplied(type.getType())
                                               : defined;
  if (isInstantiated ||
      (!spotOfShape.contains(leaf) &&
       (!isNumber || !type.getDecl()->getUnderlyingType()->isBuiltinType())))
    return defined;
  std::string key = addTypedef(declaration, leaf);
  if (!isNumber && program.aliases[key].copy.empty())
    return defined;
  Shape shape =
      isNumber
          ? addNumberSpot(type, key)
          : addSpot(type.getNameLoc(), shapes.getForm(leaf),
                    getCopyName(declaration->getName(), shapes.getForm(leaf)),
                    key);
  steer(shape, declaration->getLocation());
  if (isNumber)
    program.aliases[key].copy.clear();
  while (pointers-- > 0)
    shape = shapes.addPointer(shape);
  return shape;
}

} // namespace gpurw::storage
