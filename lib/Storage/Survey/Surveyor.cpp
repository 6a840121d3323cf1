//===- Surveyor.cpp - The walk over one parse -----------------------------===//

#include "Surveyor.h"
#include "../../Source/Syntax.h"
#include "../../Source/UserCodeVisitor.h"
#include "gpu-rewrite/Source/Sites.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw::storage {

namespace {
/// Finds the declarators that share a type, before any type is read.
class DeclaratorFinder : public UserCodeVisitor {
public:
  DeclaratorFinder(ASTContext &context, Surveyor &surveyor)
      : UserCodeVisitor(context), surveyor(surveyor) {
    ShouldVisitTemplateInstantiations = false;
  }

  bool VisitCompoundStmt(CompoundStmt *block) override {
    for (const Stmt *statement : block->body())
      if (auto *group = dyn_cast<DeclStmt>(statement);
          group && !group->isSingleDecl())
        surveyor.noteDeclarators(SmallVector<const Decl *>(group->decls()));
    return true;
  }
  bool VisitDecl(Decl *declaration) override {
    if (isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, RecordDecl>(
            declaration))
      surveyor.noteDeclarators(
          SmallVector<const Decl *>(cast<DeclContext>(declaration)->decls()));
    return true;
  }

private:
  Surveyor &surveyor;
};

class DeclarationFinder : public UserCodeVisitor {
public:
  DeclarationFinder(ASTContext &context, Surveyor &surveyor)
      : UserCodeVisitor(context), surveyor(surveyor) {}

  bool VisitFunctionDecl(FunctionDecl *function) override {
    if (!function->isTemplated() && !function->isImplicit() &&
        !isa<CXXDeductionGuideDecl>(function) && seen.insert(function).second)
      surveyor.addFunction(function);
    return true;
  }
  bool VisitVarDecl(VarDecl *variable) override {
    if (variable->isFileVarDecl() && !variable->isTemplated() &&
        !variable->isImplicit())
      surveyor.addGlobal(variable);
    return true;
  }
  bool VisitStaticAssertDecl(StaticAssertDecl *assertion) override {
    surveyor.addAssertion(assertion);
    return true;
  }
  bool VisitRecordDecl(RecordDecl *record) override {
    if (record->isCompleteDefinition() && !record->isTemplated() &&
        !record->isLambda() && !record->isImplicit())
      surveyor.getRecord(record);
    return true;
  }
  bool VisitLambdaExpr(LambdaExpr *lambda) override {
    if (FunctionTemplateDecl *generic = lambda->getDependentCallOperator())
      for (FunctionDecl *instance : generic->specializations())
        VisitFunctionDecl(instance);
    return true;
  }
  /// A typedef's definition only changes if all its uses do, also those that
  /// declare nothing.
  bool VisitTypedefTypeLoc(TypedefTypeLoc type) override {
    if (!isLibrary(type.getDecl()) && !type.getType()->isDependentType() &&
        !type.getDecl()->isTemplated())
      uses.push_back(type);
    return true;
  }

  std::vector<TypedefTypeLoc> uses;

private:
  Surveyor &surveyor;
  llvm::DenseSet<const Decl *> seen;
};
} // namespace

Surveyor::Surveyor(const SourceUnit &unit, const SurveyRequest &request,
                   Program &program)
    : unit(unit), request(request), program(program), shapes(program.shapes),
      context(unit.context), sources(context.getSourceManager()), text(unit),
      symbols(context) {}

void Surveyor::run() {
  addPreprocessing();
  DeclaratorFinder(context, *this).visitUserCode();
  DeclarationFinder finder(context, *this);
  finder.visitUserCode();
  for (TypedefTypeLoc use : finder.uses)
    if (!seenUses.contains(use.getNameLoc()))
      getWritten(use);
}

SourcePosition Surveyor::locate(SourceLocation location) const {
  PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(location));
  return place.isValid() ? SourcePosition{place.getFilename(), place.getLine(),
                                          place.getColumn()}
                         : SourcePosition();
}

Text Surveyor::findText(SourceRange range) const {
  std::optional<Piece> piece = text.find(range);
  if (!piece)
    return {};
  Text found{piece->layer->file, piece->span};
  if (!piece->layer->isFile()) {
    found.macro = piece->layer->getDefinitionKey();
    found.expansion = piece->layer->key;
  }
  found.isRepeated = text.countCopies(*piece) > 1;
  return found;
}

Text Surveyor::findText(const Expr *expression) const {
  const Expr *operand = text.getOperand(expression, MacroReach::Everywhere);
  Text found = findText(operand->getSourceRange());
  auto *overloaded = dyn_cast<CXXOperatorCallExpr>(operand);
  // A macro's parameter may stand for anything.
  found.isCompound =
      isa<BinaryOperator, AbstractConditionalOperator>(operand) ||
      (overloaded && overloaded->isInfixBinaryOp()) || !found.macro.empty();
  return found;
}

void Surveyor::keep(Shape shape, Depth depth, Rule rule, const Twine &reason,
                    SourceLocation at) {
  if (shape)
    program.keeps.push_back({shape, depth, rule, reason.str(), locate(at),
                             /*isOnlyForIntegers=*/false,
                             /*isJudgement=*/rule == Rule::RunningTotal});
}

void Surveyor::keepIntegers(Shape shape, const Twine &reason,
                            SourceLocation at) {
  program.keeps.push_back({shape, Depth::Layout, Rule::IntegerRange,
                           reason.str(), locate(at),
                           /*isOnlyForIntegers=*/true});
}

/// Follows the closest comment or entry of the config.
void Surveyor::steer(Shape shape, SourceLocation at, const Decl *declaration) {
  const SourceFacts &facts = request.facts;
  if ((facts.directives.empty() && facts.tunedLines.empty()) || !shape)
    return;
  SourcePosition position = locate(at);
  if (auto tuned = facts.tunedLines.find({position.file, position.line});
      tuned != facts.tunedLines.end() && tuned->second.action == Action::Keep)
    keep(shape, Depth::Everything, Rule::KeepComment,
         "the config's tuned section asks for it", at);
  SiteId site = declaration ? unit.sites.get(declaration) : noSite;
  const Directive *closest = nullptr;
  for (const Directive &directive : facts.directives) {
    const LineRange &lines = directive.lines;
    bool covers = directive.site ? directive.site == site
                                 : lines.file == position.file &&
                                       lines.first <= position.line &&
                                       position.line <= lines.last;
    if (covers && (!closest || lines.last - lines.first <
                                   closest->lines.last - closest->lines.first))
      closest = &directive;
  }
  if (closest && closest->action == Action::Keep)
    keep(shape, Depth::Everything, Rule::KeepComment,
         "a comment or the config asks for it", at);
  else if (closest && declaration && closest->kernels.empty())
    program.released.push_back(shape);
}

void Surveyor::mention(Shape shape, SourceLocation at) {
  if (shapes.getForm(shape) != Form::Other)
    program.mentions.emplace_back(locate(at), shape);
}

void Surveyor::anchor(HeldValue::Kind kind, Shape shape, SourceLocation at) {
  if (!shape || shapes.getForm(shape) == Form::Other)
    return;
  program.anchors.push_back({kind, locate(at), shape});
  if (at.isMacroID())
    program.anchors.push_back(
        {kind, locate(sources.getExpansionLoc(at)), shape});
}

void Surveyor::access(Shape shape, Access::Kind kind, SourceLocation at,
                      Shape destination) {
  if (!shape || shapes.getForm(shape) == Form::Other)
    return;
  program.accesses.push_back(
      {shape, frame.id, locate(at), kind, destination, !frame.loops.empty()});
  anchor(HeldValue::Kind::Access, shape, at);
  if (isWide(shapes.getForm(shape)))
    steer(shape, at);
}

void Surveyor::addFunction(const FunctionDecl *function) {
  FunctionId id = getFunction(function);
  if (!function->doesThisDeclarationHaveABody())
    return;
  program.hasMain |= function->isMain();
  llvm::SaveAndRestore inside(frame, {function, id});
  addBody(function);
}

void Surveyor::addBody(const FunctionDecl *function) {
  if (auto *constructor = dyn_cast<CXXConstructorDecl>(function)) {
    for (const CXXCtorInitializer *initializer : constructor->inits()) {
      if (const FieldDecl *field = initializer->getAnyMember())
        initialize(getDeclared(field), field->getType(), initializer->getInit(),
                   Binding::Converts);
      else
        discard(initializer->getInit());
    }
  }
  addStatement(function->getBody());
}

void Surveyor::addGlobal(const VarDecl *variable) {
  frame = {};
  addVariable(variable);
}

void Surveyor::addAssertion(const StaticAssertDecl *assertion) {
  frame = {};
  if (!assertion->getDeclContext()->isDependentContext() &&
      !assertion->getAssertExpr()->isInstantiationDependent())
    discard(assertion->getAssertExpr());
}

void Surveyor::addVariable(const VarDecl *variable) {
  Shape shape = getDeclared(variable);
  if (variable->hasAttr<CUDASharedAttr>() && variable->hasExternalStorage())
    shapes.tie(getSharedMemory(frame.id), shape,
               locate(variable->getLocation()));
  for (const ArrayType *array = context.getAsArrayType(variable->getType());
       array; array = context.getAsArrayType(array->getElementType()))
    if (auto *sized = dyn_cast<VariableArrayType>(array))
      addStatement(sized->getSizeExpr());
  llvm::SaveAndRestore named(initialized, variable->getLocation());
  llvm::SaveAndRestore hidden(isInHiddenText, variable->isCXXForRangeDecl());
  if (const Expr *value = variable->getInit())
    initialize(shape, variable->getType(), value,
               variable->getType()->getContainedAutoType() ? Binding::Deduces
                                                           : Binding::Converts);
}

void Surveyor::addReturn(const ReturnStmt *exit) {
  const Expr *value = exit->getRetValue();
  if (!value)
    return;
  if (!frame.function || value->getType()->isVoidType())
    return discard(value);
  initialize(getResult(frame.function), frame.function->getReturnType(), value,
             hasDeducedResult(frame.function) ? Binding::Deduces
                                              : Binding::Converts);
}

static const Decl *findCounter(const Stmt *loop) {
  auto *counted = dyn_cast<ForStmt>(loop);
  const Expr *step = counted ? counted->getInc() : nullptr;
  if (auto *unary = dyn_cast_if_present<UnaryOperator>(step))
    step = unary->getSubExpr();
  else if (auto *update = dyn_cast_if_present<CompoundAssignOperator>(step))
    step = update->getLHS();
  auto *counter = dyn_cast_if_present<DeclRefExpr>(step);
  return counter ? counter->getDecl() : nullptr;
}

void Surveyor::addStatement(const Stmt *statement) {
  if (!statement)
    return;
  if (auto *expression = dyn_cast<Expr>(statement))
    return discard(expression);
  if (auto *exit = dyn_cast<ReturnStmt>(statement))
    return addReturn(exit);
  if (auto *group = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : group->decls())
      if (auto *variable = dyn_cast<VarDecl>(declaration))
        addVariable(variable);
    return;
  }
  // A later `goto` may lead back to a label, so its loop never closes.
  if (isa<LabelStmt>(statement))
    frame.loops.insert(frame.loops.begin(), nullptr);
  bool isLoop = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement);
  if (isLoop)
    frame.loops.push_back(findCounter(statement));
  for (const Stmt *child : statement->children()) {
    if (isa<AsmStmt>(statement))
      escape(cast<Expr>(child), "inline assembly uses it");
    else
      addStatement(child);
  }
  if (isLoop)
    frame.loops.pop_back();
}

void survey(const SourceUnit &unit, const SurveyRequest &request,
            Program &program) {
  Surveyor(unit, request, program).run();
}

} // namespace gpurw::storage
