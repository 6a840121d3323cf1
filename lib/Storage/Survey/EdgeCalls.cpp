//===- EdgeCalls.cpp - Files, formats and messages ------------------------===//

#include "Surveyor.h"
#include "clang/AST/FormatString.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace gpurw::storage {

Text Surveyor::findCalleeName(const Call &call) const {
  return findText(cast<CallExpr>(call.expression)
                      ->getCallee()
                      ->IgnoreParenImpCasts()
                      ->getSourceRange());
}

/// Whether `call` writes to the terminal, and not to a file or a string that
/// may describe data.
static bool onlyShows(const Call &call) {
  const Expr *stream = (call.object ? call.object : call.arguments.front())
                           ->IgnoreParenImpCasts();
  while (auto *earlier = dyn_cast<CXXOperatorCallExpr>(stream))
    stream = earlier->getArg(0)->IgnoreParenImpCasts();
  auto *name = dyn_cast<DeclRefExpr>(stream);
  return call.name == "printf" ||
         (name && isOneOf(name->getDecl()->getNameAsString(),
                          {"stdout", "stderr", "cout", "cerr", "clog"}));
}

void Surveyor::addPrint(const Call &call) {
  bool isFormatted = call.callee->isVariadic();
  for (const Expr *argument : call.arguments) {
    if (argument->isPRValue() && argument->getType()->isArithmeticType())
      useCount(
          take(argument, {argument->getType()->isFloatingType() ||
                              (!isFormatted &&
                               argument->getType()->isUnsignedIntegerType()),
                          Access::Kind::Look})
              .count,
          onlyShows(call) ? CountUse::Kind::Shown : CountUse::Kind::Other,
          argument);
    else
      discard(argument);
  }
}

namespace {
/// Finds the `l` of each `%lf`, by the number of its argument.
struct ScanFormat : analyze_format_string::FormatStringHandler {
  bool HandleScanfSpecifier(const analyze_scanf::ScanfSpecifier &specifier,
                            const char *, unsigned) override {
    if (specifier.consumesDataArgument() &&
        specifier.getLengthModifier().getKind() ==
            analyze_format_string::LengthModifier::AsLong)
      modifiers[specifier.getArgIndex()] =
          specifier.getLengthModifier().getStart();
    return true;
  }

  std::map<unsigned, const char *> modifiers;
};
} // namespace

/// The text that is read stays the same. An integer could not be checked on its
/// way in.
void Surveyor::addScan(const Call &call, unsigned format) {
  ScanFormat found;
  auto *literal =
      dyn_cast<StringLiteral>(call.arguments[format]->IgnoreParenImpCasts());
  StringRef letters =
      literal && literal->isOrdinary() ? literal->getString() : "";
  analyze_format_string::ParseScanfString(found, letters.begin(), letters.end(),
                                          context.getLangOpts(),
                                          context.getTargetInfo());
  for (const Expr *argument : call.arguments.take_front(format + 1))
    discard(argument);
  for (auto [index, argument] :
       llvm::enumerate(call.arguments.drop_front(format + 1))) {
    Shape target = shapes.getTarget(getObject(argument));
    Text where;
    if (auto modifier = found.modifiers.find(index);
        modifier != found.modifiers.end() &&
        sources.getFileLoc(literal->getBeginLoc()) ==
            sources.getSpellingLoc(literal->getBeginLoc()) &&
        literal->getNumConcatenated() == 1) {
      where = findText(literal->getSourceRange());
      unsigned offset = sources.getFileOffset(sources.getSpellingLoc(
          literal->getLocationOfByte(modifier->second - letters.begin(),
                                     sources, context.getLangOpts(),
                                     context.getTargetInfo())));
      where.span = {offset, offset + 1};
    }
    access(target, Access::Kind::Write, argument->getExprLoc());
    if (where && shapes.getForm(target) == Form::Double &&
        !isParameterHere(target))
      program.repairs.push_back({Repair::Kind::Replace, target, where,
                                 locate(argument), frame.id, ""});
    else
      escape(target, "'" + call.name + "' reads into it",
             argument->getExprLoc());
  }
}

/// A helper converts numbers. The layout of a record is part of the file's
/// format.
void Surveyor::addFileAccess(const Call &call) {
  Shape memory = shapes.getTarget(getObject(call.arguments[0]));
  SourceLocation at = call.expression->getExprLoc();
  useBytes(call.arguments[1], CountUse::Kind::FileLength, memory);
  useBytes(call.arguments[2], CountUse::Kind::FileLength, memory);
  discard(call.arguments[3]);
  access(memory,
         call.name == "fread" ? Access::Kind::Write : Access::Kind::Look, at);
  Text name = findCalleeName(call);
  if (name && context.getLangOpts().CPlusPlus &&
      isWide(shapes.getForm(memory)) && !isParameterHere(memory))
    program.repairs.push_back(
        {Repair::Kind::Helper, memory, name, locate(at), frame.id, call.name});
  else
    keep(memory, Depth::Layout, Rule::Escape,
         "'" + call.name + "' makes its layout a file format", at);
}

/// The `sizeof` in a choice such as `sizeof(Real) == 4 ? MPI_FLOAT :
/// MPI_DOUBLE`.
static const Expr *findSizeTest(const Expr *expression,
                                const ASTContext &context) {
  expression = expression->IgnoreParenCasts();
  if (auto *reference = dyn_cast<DeclRefExpr>(expression))
    if (auto *variable = dyn_cast<VarDecl>(reference->getDecl());
        variable && !isa<ParmVarDecl>(variable) && variable->hasInit() &&
        isa<ConditionalOperator>(variable->getInit()->IgnoreParenCasts()))
      return findSizeTest(variable->getInit(), context);
  auto *choice = dyn_cast<ConditionalOperator>(expression);
  auto *test =
      choice
          ? dyn_cast<BinaryOperator>(choice->getCond()->IgnoreParenImpCasts())
          : nullptr;
  if (!test || !test->isEqualityOp())
    return nullptr;
  std::set<std::string> words;
  const SourceManager &sources = context.getSourceManager();
  for (const Expr *arm : {choice->getTrueExpr(), choice->getFalseExpr()})
    for (SourceLocation token = arm->getBeginLoc();;
         token = sources.getImmediateExpansionRange(token).getBegin()) {
      addWords(Lexer::getSourceText(CharSourceRange::getTokenRange(
                                        sources.getSpellingLoc(token)),
                                    sources, context.getLangOpts()),
               words);
      if (token.isFileID())
        break;
    }
  for (const Expr *side : {test->getLHS(), test->getRHS()})
    if (auto *size =
            dyn_cast<UnaryExprOrTypeTraitExpr>(side->IgnoreParenImpCasts()))
      if (words.contains("MPI_FLOAT") && words.contains("MPI_DOUBLE") &&
          size->getTypeOfArgument()->isSpecificBuiltinType(
              BuiltinType::Double) &&
          (!size->isArgumentType() ||
           !isa<BuiltinType>(size->getArgumentType()) ||
           size->getArgumentTypeInfo()->getTypeLoc().getBeginLoc().isMacroID()))
        return size;
  return nullptr;
}

/// Any process may receive what another sends, so all such buffers are one
/// group.
static Shape getMessages(Shapes &shapes) {
  return shapes.name("<messages>", shapes.add(Form::Double));
}

void Surveyor::addCondition(const ConditionalOperator *choice) {
  const Expr *size = findSizeTest(choice, context);
  if (!size)
    return discard(choice->getCond());
  CountId count = evaluate(size).count;
  tie(getMessages(shapes), program.counts[count].shape, choice);
}

void Surveyor::addMessage(const Call &call) {
  std::string name = StringRef(call.name).lower();
  bool isBetweenTwo =
      StringRef(name).contains("send") || StringRef(name).contains("recv");
  bool onlyMoves =
      isBetweenTwo ||
      llvm::any_of(
          std::array{"bcast", "gather", "scatter", "alltoall"},
          [&](StringRef part) { return StringRef(name).contains(part); });
  onlyMoves &= !StringRef(name).contains("reduce");
  for (auto [index, argument] : llvm::enumerate(call.arguments)) {
    if (!argument->getType()->isVoidPointerType() ||
        findSizeTest(argument, context)) {
      escape(argument, "it is passed to '" + call.name + "'");
      continue;
    }
    Shape memory = shapes.getTarget(getObject(argument));
    bool isDescribed = llvm::any_of(
        call.arguments.drop_front(index + 1).take_until([](const Expr *next) {
          return next->getType()->isVoidPointerType();
        }),
        [&](const Expr *next) { return findSizeTest(next, context); });
    if (isDescribed ||
        (isBetweenTwo && (shapes.getForm(memory) == Form::Double ||
                          shapes.getForm(memory) == Form::Unknown)))
      tie(getMessages(shapes), memory, argument);
    if (!isDescribed || !onlyMoves)
      escape(memory, "it is passed to '" + call.name + "'",
             argument->getExprLoc());
  }
}

static bool isStream(const Expr *expression) {
  const RecordDecl *record = expression->getType()->getAsRecordDecl();
  return record && record->getName().ends_with("stream");
}

std::optional<Shape> Surveyor::callEdgeFunction(const Call &call) {
  StringRef name = call.name;
  const Expr *stream = call.object              ? call.object
                       : call.arguments.empty() ? nullptr
                                                : call.arguments.front();
  if (name == "operator<<" && isStream(stream)) {
    if (call.object)
      discard(call.object);
    addPrint(call);
  } else if (name == "operator>>" && isStream(stream) &&
             call.arguments.back()->getType()->isFloatingType()) {
    discard(stream);
    access(getObject(call.arguments.back()), Access::Kind::Write,
           call.expression->getExprLoc());
  } else if (name.ends_with("printf") && call.callee->isVariadic()) {
    addPrint(call);
  } else if (name.ends_with("scanf") && call.callee->isVariadic()) {
    addScan(call, call.callee->getNumParams() - 1);
  } else if ((name == "fread" || name == "fwrite") && !call.object &&
             call.arguments.size() == 4) {
    addFileAccess(call);
  } else {
    return std::nullopt;
  }
  return 0;
}

} // namespace gpurw::storage
