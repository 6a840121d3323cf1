//===- Types.cpp - The shapes of types ------------------------------------===//

#include "Surveyor.h"
#include "clang/AST/NestedNameSpecifier.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw::storage {

bool isLibrary(const Decl *declaration) {
  SourceLocation location = declaration->getLocation();
  auto *function = dyn_cast<FunctionDecl>(declaration);
  auto *variable = dyn_cast<VarDecl>(declaration);
  if (variable && variable->hasExternalStorage() &&
      variable->getPreviousDecl() && isLibrary(variable->getFirstDecl()))
    return true;
  return location.isInvalid() ||
         declaration->getASTContext().getSourceManager().isInSystemHeader(
             location) ||
         (function && !function->isDefined() &&
          (function->getBuiltinID() != 0 ||
           (function->getPreviousDecl() &&
            isLibrary(function->getFirstDecl()))));
}

bool isWithin(const Decl *declaration, StringRef name) {
  for (const DeclContext *scope = declaration->getDeclContext(); scope;
       scope = scope->getParent())
    if (auto *space = dyn_cast<NamespaceDecl>(scope);
        space && space->getName() == name)
      return true;
  return false;
}

unsigned countLanes(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  StringRef name = record && record->getIdentifier() && isLibrary(record)
                       ? record->getName()
                       : "";
  return name.consume_front("double") && !name.empty() &&
                 llvm::isDigit(name.front())
             ? name.front() - '0'
             : 0;
}

Form getForm(QualType type, const ASTContext &context) {
  if (type->isSpecificBuiltinType(BuiltinType::Double) || countLanes(type) > 0)
    return Form::Double;
  if (type->isVoidType() || type->isCharType() || type->isStdByteType())
    return Form::Unknown;
  if (type->isBuiltinType() && type->isIntegerType() &&
      context.getTypeSize(type) == 64)
    return type->isSignedIntegerType() ? Form::Signed : Form::Unsigned;
  if (type->isPointerType())
    return Form::Pointer;
  return type->isRecordType() && !isLibrary(type->getAsRecordDecl())
             ? Form::Record
             : Form::Other;
}

Holder getHolder(QualType type, QualType &element) {
  auto *record = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
      type->getAsRecordDecl());
  if (!record || !isLibrary(record) ||
      record->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
    return Holder::None;
  element = record->getTemplateArgs()[0].getAsType();
  if (isWithin(record, "gpurw"))
    return record->getName() == "array" ? Holder::DeviceSequence : Holder::None;
  return llvm::StringSwitch<Holder>(record->getName())
      .Cases({"device_vector", "universal_vector"}, Holder::DeviceSequence)
      .Cases({"vector", "host_vector", "vector_base", "span",
              "initializer_list", "device_ptr", "pointer"},
             Holder::Sequence)
      .Cases(
          {"unique_ptr", "shared_ptr", "__shared_ptr", "__shared_ptr_access"},
          Holder::Sequence)
      .Cases({"__normal_iterator", "__wrap_iter", "normal_iterator",
              "reverse_iterator"},
             isSequence(element) ? Holder::Wrapper : Holder::None)
      .Cases({"array", "device_reference"}, Holder::InPlace)
      .Default(Holder::None);
}

bool isSequence(QualType type) {
  QualType element;
  Holder holder = getHolder(type, element);
  return type->isPointerType() ||
         (holder != Holder::None &&
          type->getAsRecordDecl()->getName() != "device_reference");
}

static bool isPointerLike(Holder holder) {
  return holder == Holder::Sequence || holder == Holder::DeviceSequence;
}

Shape Surveyor::getImplied(QualType type, Shape leaf) {
  type = context.getBaseElementType(type.getNonReferenceType());
  QualType element;
  if (Holder holder = getHolder(type, element); holder != Holder::None)
    return isPointerLike(holder) ? shapes.addPointer(getImplied(element, leaf))
                                 : getImplied(element, leaf);
  Form form = getForm(type, context);
  if (form == Form::Pointer)
    return shapes.addPointer(getImplied(type->getPointeeType(), leaf));
  if (form == Form::Record)
    return getRecord(type->getAsRecordDecl());
  return leaf && isWide(form) && shapes.getForm(leaf) == form
             ? leaf
             : shapes.add(form);
}

Shape Surveyor::getFixed(QualType type, const Twine &reason,
                         SourceLocation at) {
  Shape shape = getImplied(type);
  if (Form form = shapes.getForm(shape);
      form != Form::Other && form != Form::Record && !type->isVoidType())
    keep(shape, Depth::Spelling, Rule::Escape, reason, at);
  return shape;
}

static ArrayRef<TemplateArgument> getArguments(const Decl *specialization) {
  if (auto *record = dyn_cast<ClassTemplateSpecializationDecl>(specialization))
    return record->getTemplateArgs().asArray();
  auto *function = dyn_cast<FunctionDecl>(specialization);
  return function && function->getTemplateSpecializationArgs()
             ? function->getTemplateSpecializationArgs()->asArray()
             : ArrayRef<TemplateArgument>();
}

static const TemplateDecl *getTemplate(const Decl *specialization) {
  if (auto *record = dyn_cast<ClassTemplateSpecializationDecl>(specialization))
    return record->getSpecializedTemplate();
  auto *function = dyn_cast<FunctionDecl>(specialization);
  return function ? function->getPrimaryTemplate() : nullptr;
}

Shape Surveyor::getArgument(const Decl *specialization, unsigned index,
                            QualType type, unsigned packIndex) {
  std::string key = getKey(specialization) + "<" + std::to_string(index) + "." +
                    std::to_string(packIndex);
  Shape shape = shapes.findNamed(key);
  return shape ? shape : shapes.name(key, getImplied(type));
}

/// The parameters of a function's own type name the template, and not the
/// instantiation.
Shape Surveyor::getParameter(const SubstTemplateTypeParmType *type,
                             SourceLocation at) {
  const Decl *associated = type->getAssociatedDecl();
  const Decl *found = getTemplate(associated) ? associated : nullptr;
  for (const Decl *scope = owner ? owner : frame.function; scope && !found;
       scope = cast_if_present<Decl>(scope->getDeclContext()))
    if (const TemplateDecl *pattern = getTemplate(scope);
        pattern &&
        pattern->getCanonicalDecl() == associated->getCanonicalDecl())
      found = scope;
  auto *record = dyn_cast_if_present<ClassTemplateSpecializationDecl>(found);
  if (!found || isLibrary(found) ||
      (record && isa<ClassTemplatePartialSpecializationDecl *>(
                     record->getSpecializedTemplateOrPartial())))
    return getFixed(type->getReplacementType(),
                    "its type is a template's parameter that cannot be traced",
                    at);
  Shape argument =
      getArgument(found, type->getIndex(), type->getReplacementType(),
                  type->getPackIndex() ? *type->getPackIndex() : 0);
  if (!isWide(shapes.getForm(argument)))
    return argument;
  Shape own = shapes.add(shapes.getForm(argument));
  shapes.tieTypes(argument, own, locate(at));
  return own;
}

bool Surveyor::isParameterHere(Shape shape) {
  for (const Decl *scope = frame.function; scope && shape;
       scope = cast_if_present<Decl>(scope->getDeclContext()))
    for (auto [index, argument] : llvm::enumerate(getArguments(scope)))
      for (auto [inPack, each] : llvm::enumerate(
               llvm::reverse(argument.getKind() == TemplateArgument::Pack
                                 ? argument.getPackAsArray()
                                 : ArrayRef(argument))))
        if (each.getKind() == TemplateArgument::Type &&
            llvm::is_contained(
                shapes.reach(
                    getArgument(scope, index, each.getAsType(), inPack),
                    Depth::Spelling),
                shapes.getGroup(shape)))
          return true;
  return false;
}

/// Whether narrowing an argument could select other code than was surveyed, or
/// repeat an instantiation.
static bool hasOwnInstances(const TemplateDecl *pattern,
                            const Decl *specialization) {
  if (auto *function = dyn_cast<FunctionTemplateDecl>(pattern))
    return llvm::any_of(
        function->specializations(), [](const FunctionDecl *other) {
          return isTemplateExplicitInstantiationOrSpecialization(
              other->getTemplateSpecializationKind());
        });
  auto *record = cast<ClassTemplateDecl>(pattern);
  SmallVector<ClassTemplatePartialSpecializationDecl *> partial;
  record->getPartialSpecializations(partial);
  return !partial.empty() ||
         llvm::any_of(
             record->specializations(),
             [&](const ClassTemplateSpecializationDecl *other) {
               return other->isExplicitSpecialization() ||
                      (other != specialization &&
                       other->isExplicitInstantiationOrSpecialization());
             });
}

void Surveyor::checkTemplate(const NamedDecl *specialization) {
  const TemplateDecl *pattern = getTemplate(specialization);
  bool isFixed = hasOwnInstances(pattern, specialization);
  auto *record = dyn_cast<ClassTemplateSpecializationDecl>(specialization);
  for (auto [index, argument] : llvm::enumerate(getArguments(specialization))) {
    if (argument.getKind() != TemplateArgument::Type)
      continue;
    Shape shape = getArgument(specialization, index, argument.getAsType());
    if (record)
      shapes.getRecord(known.lookup(record)).arguments.insert(shape);
    if (isFixed)
      keep(shape, Depth::Spelling, Rule::Tie,
           "it is an argument of '" + pattern->getName() +
               "', whose instances the code lists itself; choose one for a "
               "narrower type there",
           pattern->getLocation());
  }
  if (record && record->getTemplateArgsAsWritten() &&
      !record->isExplicitSpecialization())
    tieArguments(record, record->getTemplateArgsAsWritten()->arguments(),
                 record->getLocation());
}

void Surveyor::tieArguments(const NamedDecl *specialization,
                            ArrayRef<TemplateArgumentLoc> written,
                            SourceLocation at) {
  const TemplateDecl *pattern = getTemplate(specialization);
  if (!pattern)
    return;
  for (auto [index, argument, parameter] :
       llvm::enumerate(getArguments(specialization),
                       pattern->getTemplateParameters()->asArray())) {
    auto *typeParameter = dyn_cast<TemplateTypeParmDecl>(parameter);
    if (!typeParameter)
      continue;
    if (argument.getKind() == TemplateArgument::Pack) {
      for (auto [inPack, each] :
           llvm::enumerate(llvm::reverse(argument.getPackAsArray())))
        if (index < written.size())
          keep(getArgument(specialization, index, each.getAsType(), inPack),
               Depth::Spelling, Rule::Uneditable,
               "it is in a pack of template arguments", at);
      return;
    }
    Shape shape = getArgument(specialization, index, argument.getAsType());
    if (const TypeSourceInfo *type = index < written.size()
                                         ? written[index].getTypeSourceInfo()
                                         : nullptr)
      shapes.tie(shape, getWritten(type->getTypeLoc()), locate(at));
    else if (typeParameter->hasDefaultArgument())
      keep(shape, Depth::Spelling, Rule::Uneditable,
           "its type is the default argument of '" + pattern->getName() + "'",
           at);
  }
}

Shape Surveyor::getSpecialization(TemplateSpecializationTypeLoc type) {
  SmallVector<TemplateArgumentLoc> written;
  for (unsigned index = 0; index < type.getNumArgs(); ++index)
    written.push_back(type.getArgLoc(index));
  QualType named = type.getType();
  bool isAlias = type.getTypePtr()->isTypeAlias();
  if (!isAlias && getForm(named, context) == Form::Record) {
    tieArguments(named->getAsRecordDecl(), written, type.getBeginLoc());
    return getRecord(named->getAsRecordDecl());
  }
  SmallVector<Shape> arguments;
  for (const TemplateArgumentLoc &argument : written)
    if (argument.getArgument().getKind() == TemplateArgument::Type &&
        argument.getTypeSourceInfo())
      arguments.push_back(
          getWritten(argument.getTypeSourceInfo()->getTypeLoc()));
  QualType element;
  Holder holder = getHolder(named, element);
  // The user's own allocator takes the same type.
  if (arguments.size() == 2 && !isAlias && holder != Holder::None &&
      shapes.getForm(arguments.back()) == Form::Record &&
      named->getAsRecordDecl()->getName().contains("vector") &&
      shapes.getRecord(arguments.back()).arguments.size() == 1) {
    Shape allocated =
        *shapes.getRecord(arguments.pop_back_val()).arguments.begin();
    shapes.tieTypes(arguments.front(), allocated, locate(type.getBeginLoc()));
  }
  if (arguments.size() == 1 && !isAlias && holder != Holder::None)
    return isPointerLike(holder) ? shapes.addPointer(arguments.front())
                                 : arguments.front();
  if (arguments.size() == 1 && isAlias &&
      isWide(shapes.getForm(arguments.front())) &&
      !isLibrary(type.getTypePtr()->getTemplateName().getAsTemplateDecl()))
    return getImplied(named, arguments.front());
  std::string reason = "it is an argument of '" +
                       text.findExpanded(type.getTemplateNameLoc())
                           .value_or(Piece())
                           .getText()
                           .str() +
                       "', which is not followed";
  for (Shape argument : arguments)
    keep(argument, Depth::Spelling, Rule::Escape, reason, type.getBeginLoc());
  return getFixed(named, reason, type.getBeginLoc());
}

/// A name such as `std::vector<double>::iterator`.
Shape Surveyor::getMemberType(TypedefTypeLoc type) {
  TypeLoc scope = type.getQualifierLoc().getAsTypeLoc();
  Shape outer = getWritten(scope);
  StringRef name = type.getDecl()->getName();
  if (name == "size_type" || name == "difference_type")
    return getFixed(type.getType(), "it is a container's size",
                    type.getBeginLoc());
  if (isSequence(scope.getType())) {
    QualType element;
    Shape inner = getHolder(scope.getType(), element) == Holder::InPlace
                      ? outer
                      : shapes.getTarget(outer);
    return name.ends_with("iterator") || name.ends_with("pointer")
               ? shapes.addPointer(inner)
               : inner;
  }
  return getFixed(type.getType(), "its type is a library's",
                  type.getBeginLoc());
}

Shape Surveyor::getWritten(TypeLoc type) {
  type = type.getUnqualifiedLoc();
  if (auto pointer = type.getAs<PointerTypeLoc>())
    return shapes.addPointer(getWritten(pointer.getPointeeLoc()));
  if (type.getAs<ArrayTypeLoc>() || type.getAs<ReferenceTypeLoc>() ||
      type.getAs<ParenTypeLoc>() || type.getAs<AttributedTypeLoc>() ||
      type.getAs<MacroQualifiedTypeLoc>())
    return getWritten(type.getNextTypeLoc());
  if (auto adjusted = type.getAs<AdjustedTypeLoc>())
    return shapes.addPointer(getWritten(adjusted.getOriginalLoc()));
  if (auto parameter = type.getAs<SubstTemplateTypeParmTypeLoc>())
    return getParameter(parameter.getTypePtr(), type.getBeginLoc());
  if (auto specialization = type.getAs<TemplateSpecializationTypeLoc>())
    return getSpecialization(specialization);
  if (auto declared = type.getAs<DecltypeTypeLoc>())
    return getTypeOf(declared.getUnderlyingExpr());
  if (auto declared = type.getAs<TypeOfExprTypeLoc>())
    return getTypeOf(declared.getUnderlyingExpr());
  if (auto alias = type.getAs<TypedefTypeLoc>()) {
    if (!isLibrary(alias.getDecl()))
      return getAliased(alias);
    if (alias.getQualifierLoc() && alias.getQualifierLoc().getAsTypeLoc())
      return getMemberType(alias);
  }
  if (getForm(type.getType(), context) == Form::Unknown)
    return shapes.add(Form::Unknown);
  if (isWide(getForm(type.getType(), context)) &&
      !type.getType()->getContainedDeducedType())
    return addNumberSpot(type);
  return getFixed(type.getType(), "its type cannot be edited",
                  type.getBeginLoc());
}

/// What `decltype` or `sizeof` sees of an expression.
Shape Surveyor::getTypeOf(const Expr *expression) {
  llvm::SaveAndRestore<const Decl *> inside(owner, nullptr);
  llvm::SaveAndRestore declaring(isMeasuring, false);
  if (expression->isGLValue() || !expression->getType()->isArithmeticType())
    return getObject(expression);
  Number number = consume(expression, {});
  return number.isTemplated ? number.shape
                            : getFixed(expression->getType(),
                                       "its type is that of an expression",
                                       expression->getExprLoc());
}

} // namespace gpurw::storage
