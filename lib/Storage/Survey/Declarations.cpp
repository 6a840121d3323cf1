//===- Declarations.cpp - Variables, functions and records ----------------===//

#include "../../Source/Syntax.h"
#include "Surveyor.h"
#include "gpu-rewrite/Source/Steering.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/Index/USRGeneration.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw::storage {

/// Larger ones are about cache lines, and not about the loads of an element.
static constexpr uint64_t widestLoad = 32;

static std::string getName(const RecordDecl *record) {
  const NamedDecl *alias = record->getTypedefNameForAnonDecl();
  return (alias ? alias : record)->getNameAsString();
}

std::string Surveyor::getKey(const Decl *declaration) {
  // Two declarations of a template may spell its dependent types differently.
  if (auto *function = dyn_cast<FunctionDecl>(declaration);
      function && function->getPrimaryTemplate() &&
      function->isExternallyVisible() && !function->hasAttr<CUDAGlobalAttr>() &&
      !function->isTemplated())
    return symbols.getName(function);
  SmallString<128> key;
  if (index::generateUSRForDecl(declaration, key))
    key = text.getKey(declaration->getLocation());
  // These keys have only the last part of the file's name.
  if (auto *named = dyn_cast<NamedDecl>(declaration);
      named && !isa<RecordDecl, FieldDecl>(named) &&
      !named->isExternallyVisible())
    key += "@" + text.getPath(declaration->getCanonicalDecl()->getLocation());
  return std::string(key);
}

Shape Surveyor::makeDeclared(const DeclaratorDecl *declaration) {
  llvm::SaveAndRestore<const Decl *> reading(owner, declaration);
  llvm::SaveAndRestore declaring(isMeasuring, false);
  const TypeSourceInfo *written = declaration->getTypeSourceInfo();
  QualType type = declaration->getType();
  Shape shape = 0;
  if (const DeducedType *deduced = type->getContainedDeducedType();
      isa_and_present<AutoType>(deduced))
    shape = getImplied(type);
  else if (!written || deduced)
    shape = getFixed(type, "its type is deduced", declaration->getLocation());
  else if (declaration->hasAttr<CUDASharedAttr>() &&
           type->isIncompleteArrayType() &&
           getForm(context.getBaseElementType(type), context) == Form::Other)
    shape = shapes.add(Form::Unknown);
  else if (isa<ParmVarDecl>(declaration) && written->getType()->isArrayType())
    shape = shapes.addPointer(getWritten(written->getTypeLoc()));
  else
    shape = getWritten(written->getTypeLoc());
  steer(shape, declaration->getLocation(), declaration);
  mention(shape, declaration->getLocation());
  anchor(HeldValue::Kind::Variable, isWide(shapes.getForm(shape)) ? shape : 0,
         declaration->getLocation());
  return shape;
}

Shape Surveyor::getDeclared(const ValueDecl *declaration) {
  if (frame.copies && declaration->getDeclContext() == frame.function &&
      isa<VarDecl>(declaration) &&
      cast<VarDecl>(declaration)->hasLocalStorage()) {
    if (!frame.copies->contains(declaration)) {
      Shape copy = makeDeclared(cast<VarDecl>(declaration));
      (*frame.copies)[declaration] = copy;
    }
    return frame.copies->lookup(declaration);
  }
  auto *field = dyn_cast<FieldDecl>(declaration);
  if (field && !isLibrary(field))
    getRecord(field->getParent());
  if (Shape shape = known.lookup(declaration))
    return shape;
  auto *declarator = dyn_cast<DeclaratorDecl>(declaration);
  if (!declarator || isLibrary(declaration))
    return getFixed(
        declaration->getType(),
        "it meets a library's '" + declaration->getNameAsString() + "'", {});
  Shape shape = makeDeclared(declarator);
  known[declaration] = shape;
  auto *variable = dyn_cast<VarDecl>(declaration);
  if (field || (variable &&
                (variable->isFileVarDecl() || variable->hasExternalStorage())))
    shapes.name(getKey(declaration), shape, locate(declaration->getLocation()));
  if (variable &&
      (variable->isFileVarDecl() || variable->hasExternalStorage()) &&
      !variable->hasAttr<CUDASharedAttr>())
    addExport(variable, shape,
              variable->isThisDeclarationADefinition() !=
                  VarDecl::DeclarationOnly);
  declareVariable(declarator, shape);
  return shape;
}

static std::string findForeignType(QualType type, const ASTContext &context) {
  const RecordDecl *record =
      context.getBaseElementType(type)->getAsRecordDecl();
  if (!record || !record->isCompleteDefinition() ||
      countLanes(context.getCanonicalTagType(record)) > 0)
    return "";
  if (auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
      instance && isLibrary(record))
    for (const TemplateArgument &argument :
         instance->getTemplateArgs().asArray())
      if (argument.getKind() == TemplateArgument::Type &&
          argument.getAsType()->isSpecificBuiltinType(BuiltinType::Double))
        return QualType(context.getCanonicalTagType(record))
            .getAsString(context.getPrintingPolicy());
  for (const FieldDecl *field : record->fields())
    if (std::string name =
            isLibrary(record) ? "" : findForeignType(field->getType(), context);
        !name.empty())
      return name;
  return "";
}

void Surveyor::declare(Declaration::Kind kind, Shape shape, QualType type,
                       StringRef name, SourceLocation at) {
  if (SourcePosition position = locate(at);
      shape && request.facts.keptBuffers.contains(
                   {{position.file, position.line}, name.str()}))
    keep(shape, Depth::Everything, Rule::KeepComment,
         "the config's tuned section asks for it", at);
  // What counts of a pointer or a container is its innermost element.
  for (QualType element;; type = element) {
    type = context.getBaseElementType(type.getNonReferenceType());
    if (type->isPointerType())
      element = type->getPointeeType();
    else if (getHolder(type, element) == Holder::None)
      break;
  }
  auto *function = dyn_cast_if_present<FunctionDecl>(
      owner ? owner->getDeclContext() : nullptr);
  program.declarations.push_back(
      {kind, shape, name.str(), locate(at), std::max(countLanes(type), 1U),
       function ? functions.lookup(function) : frame.id,
       findForeignType(type, context)});
  if (!program.declarations.back().foreignType.empty())
    program.declarations.back().bytes =
        context.getTypeSizeInChars(type).getQuantity();
}

void Surveyor::declareVariable(const DeclaratorDecl *variable, Shape shape) {
  using enum Declaration::Kind;
  llvm::SaveAndRestore<const Decl *> reading(owner, variable);
  auto *function = dyn_cast<FunctionDecl>(variable->getDeclContext());
  if (variable->isImplicit() ||
      (function && !function->doesThisDeclarationHaveABody()))
    return;
  QualType type = variable->getType();
  std::string name = variable->getNameAsString();
  QualType element;
  bool isMany = isSequence(type.getNonReferenceType()) || type->isArrayType();
  auto isWritten = [](const Attr *mark) { return mark && !mark->isImplicit(); };
  auto add = [&](Declaration::Kind kind) {
    declare(kind, shape, type, name, variable->getLocation());
  };
  if (isa<FieldDecl>(variable))
    name = getName(cast<FieldDecl>(variable)->getParent()) + "::" + name;
  if (isWritten(variable->getAttr<CUDADeviceAttr>()) ||
      isWritten(variable->getAttr<CUDAConstantAttr>()) ||
      variable->hasAttr<CUDASharedAttr>())
    add(isMany ? Device : Parameter);
  else if (isa<ParmVarDecl>(variable) && function &&
           program.functions[functions.lookup(function)].isKernel)
    add(isMany || type->isReferenceType() ? Argument : Parameter);
  else if (!isa<ParmVarDecl>(variable) &&
           getHolder(context.getBaseElementType(type), element) ==
               Holder::DeviceSequence)
    add(Device);
  else if (isa<FieldDecl>(variable))
    add(Field);
  else if (isMany && !isa<ParmVarDecl>(variable))
    add(Host);
  if (isa<VarDecl>(variable) && !name.empty() &&
      shapes.getForm(shape) != Form::Other)
    program.names.push_back(
        {name, shape,
         function ? findText(function->getSourceRange()) : Text()});
  if (!isa<VarDecl>(variable) || !type->isArrayType())
    addAlignments(variable, shape,
                  type->isIncompleteType() || type->isVariablyModifiedType()
                      ? 0
                      : context.getTypeSizeInChars(type).getQuantity());
}

Shape Surveyor::getResult(const FunctionDecl *function) {
  auto &table =
      frame.copies && function == frame.function ? *frame.copies : results;
  if (Shape shape = table.lookup(function))
    return shape;
  llvm::SaveAndRestore<const Decl *> reading(owner, function);
  QualType type = function->getReturnType();
  FunctionTypeLoc written = function->getFunctionTypeLoc();
  Shape shape = 0;
  if (hasDeducedResult(function))
    shape = getImplied(type);
  else if (const TypeSourceInfo *named =
               isa<CXXConversionDecl>(function)
                   ? function->getNameInfo().getNamedTypeInfo()
                   : nullptr;
           named && type->isPointerType())
    shape = getWritten(named->getTypeLoc());
  else if (written && !isa<CXXConversionDecl>(function))
    shape = getWritten(written.getReturnLoc());
  else
    shape = getFixed(type, "it is the result of a conversion function",
                     function->getLocation());
  return table[function] = shape;
}

/// Whether the two would be one type if their wide numbers were narrowed.
static bool differsInWidth(QualType first, QualType second,
                           const ASTContext &context) {
  first = first.getNonReferenceType().getCanonicalType().getUnqualifiedType();
  second = second.getNonReferenceType().getCanonicalType().getUnqualifiedType();
  if (first->isPointerType() && second->isPointerType())
    return differsInWidth(first->getPointeeType(), second->getPointeeType(),
                          context);
  auto *one = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
      first->getAsRecordDecl());
  auto *other = dyn_cast_if_present<ClassTemplateSpecializationDecl>(
      second->getAsRecordDecl());
  if (one && other)
    return one->getSpecializedTemplate() == other->getSpecializedTemplate();
  if (unsigned lanes = countLanes(first);
      lanes && second->isRecordType() &&
      second->getAsRecordDecl()->getName() == "float" + std::to_string(lanes))
    return true;
  Form form = getForm(first, context);
  return first == second ||
         (form == Form::Double && second == context.FloatTy) ||
         (form == Form::Signed && second == context.IntTy) ||
         (form == Form::Unsigned && second == context.UnsignedIntTy);
}

void Surveyor::checkOverloads(const FunctionDecl *function, FunctionId id) {
  for (const NamedDecl *found :
       function->getDeclContext()->getRedeclContext()->lookup(
           function->getDeclName())) {
    auto *other = dyn_cast<FunctionDecl>(found->getUnderlyingDecl());
    if (!other || other->getNumParams() != function->getNumParams())
      continue;
    SmallVector<Shape> differing;
    bool isRival = true;
    for (auto [index, own, theirs] :
         llvm::enumerate(function->parameters(), other->parameters())) {
      isRival &= differsInWidth(own->getType(), theirs->getType(), context);
      if (!context.hasSameUnqualifiedType(own->getType(), theirs->getType()))
        differing.push_back(program.functions[id].signature[index]);
    }
    for (Shape shape : isRival ? ArrayRef(differing) : ArrayRef<Shape>())
      keep(shape, Depth::Spelling, Rule::Tie,
           "'" + function->getNameAsString() +
               "' already has an overload for the narrower type",
           function->getLocation());
  }
}

FunctionId Surveyor::getFunction(const FunctionDecl *function) {
  if (FunctionId id = functions.lookup(function))
    return id;
  auto [entry, isNew] = program.functionOfKey.try_emplace(
      getKey(function), program.functions.size());
  FunctionId id = functions[function] = entry->second;
  Function &record =
      isNew ? program.functions.emplace_back() : program.functions[id];
  auto isAmong = [&](ArrayRef<std::string> names) {
    return llvm::any_of(
        names, [&](StringRef name) { return hasName(function, name); });
  };
  bool isGlobal = function->hasAttr<CUDAGlobalAttr>();
  bool isDefinition = function->doesThisDeclarationHaveABody() ||
                      function->isPureVirtual() || function->isDefaulted();
  record.name = function->getQualifiedNameAsString();
  record.isKernel |=
      isGlobal || (!context.getLangOpts().CUDA && isAmong(request.kernels));
  record.isOnlyOnDevice |= !runsOnHost(function);
  record.isOnBothSides |= function->hasAttr<CUDADeviceAttr>() &&
                          !function->getAttr<CUDADeviceAttr>()->isImplicit();
  record.isTemplate |= function->isTemplateInstantiation();
  record.isPassedOver |= isAmong(request.exclusions) ||
                         (isGlobal && isDefinition &&
                          (!request.isChosen || (!request.kernels.empty() &&
                                                 !isAmong(request.kernels))));
  if (isDefinition || !record.isDefined)
    record.position = locate(function->getLocation());
  record.isDefined |= isDefinition;

  llvm::SaveAndRestore outside(frame, Frame());
  SmallVector<Shape> signature;
  for (const ParmVarDecl *parameter : function->parameters())
    signature.push_back(getDeclared(parameter));
  signature.push_back(getResult(function));
  for (auto [index, shape] : llvm::enumerate(signature))
    shapes.name(entry->first + (index + 1 == signature.size()
                                    ? "#result"
                                    : "#" + std::to_string(index)),
                shape, locate(function->getLocation()));
  auto *method = dyn_cast<CXXMethodDecl>(function);
  if (method && method->isInstance() && !method->getParent()->isLambda())
    signature.push_back(getRecord(method->getParent()));
  if (method && method->isVirtual())
    shapes.getRecord(signature.back())
        .methods.insert(signature.begin(), signature.end());
  if (isNew || record.signature.size() < signature.size())
    record.signature.assign(signature.begin(), signature.end());
  addExport(function, signature, isDefinition);
  if (function->getPrimaryTemplate())
    checkTemplate(function);
  else
    checkOverloads(function, id);
  if (method)
    addOverrides(method, id);
  return id;
}

void Surveyor::addOverrides(const CXXMethodDecl *method, FunctionId id) {
  for (const CXXMethodDecl *base : method->overridden_methods()) {
    if (isLibrary(base)) {
      takeAddress(method, method->getLocation());
      continue;
    }
    Function &overridden = program.functions[getFunction(base)];
    overridden.callees.insert(id);
    program.functions[id].isRepeated = true;
    for (auto [own, theirs] :
         llvm::zip(ArrayRef(program.functions[id].signature).drop_back(),
                   overridden.signature))
      shapes.tie(own, theirs, locate(method->getLocation()));
  }
}

void Surveyor::addExport(const NamedDecl *declaration, ArrayRef<Shape> parts,
                         bool isDefinition) {
  bool isInHeader = !sources.isInMainFile(
      sources.getExpansionLoc(declaration->getLocation()));
  auto *function = dyn_cast<FunctionDecl>(declaration);
  auto *variable = dyn_cast<VarDecl>(declaration);
  bool isInline =
      !declaration->isExternallyVisible() || isa<RecordDecl>(declaration) ||
      (function &&
       (function->isInlined() || function->isTemplateInstantiation())) ||
      (variable && variable->isInline());
  if ((isInline && !isInHeader) ||
      (function && (function->isMain() || isLambdaCallOperator(function))))
    return;
  Export &entry = program.exports[getKey(declaration)];
  entry.name = declaration->getNameAsString();
  entry.isKernel = declaration->hasAttr<CUDAGlobalAttr>();
  entry.isOnDevice = entry.isKernel ||
                     (function ? !runsOnHost(function)
                               : declaration->hasAttr<CUDADeviceAttr>() ||
                                     declaration->hasAttr<CUDAConstantAttr>());
  if (!isa<RecordDecl>(declaration) && declaration->isExternallyVisible() &&
      !entry.isOnDevice)
    for (const std::string &symbol :
         isa<CXXConstructorDecl, CXXDestructorDecl>(declaration)
             ? symbols.getAllManglings(declaration)
             : std::vector{symbols.getName(declaration)})
      entry.symbols.insert(symbol);
  if (isDefinition || !entry.isDefined)
    entry.position = locate(declaration->getLocation());
  entry.shapes.insert(parts.begin(), parts.end());
  if (isInHeader)
    entry.headers.insert(text.getPath(declaration->getLocation()));
  entry.isDefined |= isDefinition;
  entry.isUsed |= declaration->isUsed();
  entry.isInline |= isInline;
}

/// An alignment that equals the size lets one instruction load the whole, and
/// so halves with it.
void Surveyor::addAlignments(const Decl *declaration, Shape shape,
                             uint64_t bytes) {
  for (const AlignedAttr *mark : declaration->specific_attrs<AlignedAttr>()) {
    if (!mark->isAlignmentExpr() || !mark->getAlignmentExpr() ||
        mark->isAlignmentDependent())
      continue;
    const Expr *value = mark->getAlignmentExpr()->IgnoreParenImpCasts();
    uint64_t alignment = mark->getAlignment(context) / context.getCharWidth();
    if (isa<IntegerLiteral>(value) && alignment >= 8 &&
        alignment <= std::min(widestLoad, bytes) &&
        (bytes / 2) % alignment != 0)
      program.alignments.push_back(
          {Repair::Kind::Replace, shape, findText(value->getSourceRange()),
           locate(value), 0, std::to_string(alignment / 2)});
  }
}

void Surveyor::addFields(const RecordDecl *record, Shape shape) {
  auto add = [&](Shape field) { shapes.getRecord(shape).fields.insert(field); };
  if (auto *derived = dyn_cast<CXXRecordDecl>(record)) {
    llvm::SaveAndRestore<const Decl *> reading(owner, record);
    for (const CXXBaseSpecifier &base : derived->bases()) {
      Shape inherited = getWritten(base.getTypeSourceInfo()->getTypeLoc());
      add(inherited);
      if (isLibrary(base.getType()->getAsRecordDecl()))
        keep(inherited, Depth::Spelling, Rule::Uneditable,
             "a class is derived from its container", base.getBeginLoc());
    }
  }
  for (const FieldDecl *field : record->fields()) {
    Shape own = getDeclared(field);
    add(own);
    if (field->isBitField())
      keep(own, Depth::Layout, Rule::BitPattern, "it is a bit-field",
           field->getLocation());
    if (const Expr *value = field->hasInClassInitializer()
                                ? field->getInClassInitializer()
                                : nullptr) {
      llvm::SaveAndRestore outside(frame, Frame());
      initialize(own, field->getType(), value, Binding::Converts);
    }
  }
  if (record->isUnion())
    keep(shape, Depth::Everything, Rule::BitPattern, "it is part of a union",
         record->getLocation());
  uint64_t bytes =
      record->isInvalidDecl()
          ? 0
          : context.getTypeSizeInChars(context.getCanonicalTagType(record))
                .getQuantity();
  shapes.getRecord(shape).bytes = bytes;
  addAlignments(record, shape, bytes);
}

Shape Surveyor::getRecord(const RecordDecl *record) {
  const RecordDecl *definition = record->getDefinition();
  record = definition ? definition : record;
  if (Shape shape = known.lookup(record))
    return shape;
  std::string key = getKey(record);
  Shape shape = shapes.findNamed(key);
  known[record] = shape =
      shape ? shape : shapes.name(key, shapes.add(Form::Record));
  if (isa<ClassTemplateSpecializationDecl>(record))
    checkTemplate(record);
  if (!definition || record->isLambda())
    return shape;

  SourcePosition position = locate(record->getLocation());
  shapes.getRecord(shape).name = getName(record);
  shapes.getRecord(shape).place = text.getPath(record->getLocation()) + ":" +
                                  std::to_string(position.line) + ":" +
                                  getName(record);
  addFields(record, shape);
  addExport(record, shape, /*isDefinition=*/true);
  if (auto exported = program.exports.find(key);
      exported != program.exports.end())
    exported->second.name = getName(record);
  return shape;
}

} // namespace gpurw::storage
