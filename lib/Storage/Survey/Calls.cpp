//===- Calls.cpp - Calls of the user's functions --------------------------===//

#include "Surveyor.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace gpurw::storage {

/// Wrappers around wrappers of `malloc` are read for each call, this far.
static constexpr unsigned deepestCopy = 3;

static bool leadsToBytes(QualType type, const ASTContext &context) {
  type = type.getNonReferenceType();
  return type->isPointerType() &&
         (type->getPointeeType()->isVoidType() ||
          leadsToBytes(type->getPointeeType(), context));
}

/// As in `(char **)&buffer`. Other pointers to `char` are mostly text.
static bool isCastToBytes(const Expr *argument) {
  auto *conversion =
      dyn_cast<ExplicitCastExpr>(argument->IgnoreParenImpCasts());
  QualType type = argument->getType();
  while (type->isPointerType())
    type = type->getPointeeType();
  return conversion && conversion->getCastKind() == CK_BitCast &&
         (type->isCharType() || type->isStdByteType());
}

static bool isNumberType(QualType type) {
  return type->isArithmeticType() || type->isEnumeralType();
}

/// Whether the callee gets a number, as good as by value.
static bool takesNumber(QualType parameter) {
  return isNumberType(parameter) ||
         (parameter->isReferenceType() &&
          parameter->getPointeeType().isConstQualified() &&
          isNumberType(parameter->getPointeeType()));
}

static const Expr *getReference(const Call &call) {
  auto *invocation = dyn_cast<CallExpr>(call.expression);
  return invocation ? invocation->getCallee()->IgnoreParenImpCasts() : nullptr;
}

ArrayRef<TemplateArgumentLoc> getWrittenArguments(const Call &call) {
  if (auto *name = dyn_cast_if_present<DeclRefExpr>(getReference(call)))
    return name->template_arguments();
  auto *member = dyn_cast_if_present<MemberExpr>(getReference(call));
  return member ? member->template_arguments()
                : ArrayRef<TemplateArgumentLoc>();
}

static bool hasRivals(const Call &call) {
  if (auto *construction = dyn_cast<CXXConstructExpr>(call.expression))
    return construction->hadMultipleCandidates();
  if (auto *name = dyn_cast<DeclRefExpr>(getReference(call));
      name && !isa<CXXOperatorCallExpr>(call.expression))
    return name->hadMultipleCandidates() || call.callee->getPrimaryTemplate();
  auto *member = dyn_cast<MemberExpr>(getReference(call));
  return !member || member->hadMultipleCandidates() ||
         call.callee->getPrimaryTemplate();
}

Shape Surveyor::getSharedMemory(FunctionId function) {
  Shape &shape = program.functions[function].sharedMemory;
  return shape = shape ? shape : shapes.add(Form::Unknown);
}

void Surveyor::takeAddress(const FunctionDecl *function, SourceLocation at) {
  if (isLibrary(function))
    return;
  FunctionId id = getFunction(function);
  program.functions[id].isRepeated = true;
  program.functions[frame.id].callees.insert(id);
  for (Shape shape : program.functions[id].signature)
    escape(shape,
           "the address of '" + function->getNameAsString() +
               "' is taken, and calls through it are not followed",
           at);
}

void Surveyor::addLaunch(const CUDAKernelCallExpr *launch, FunctionId kernel) {
  for (auto [index, argument] :
       llvm::enumerate(launch->getConfig()->arguments())) {
    if (index == 2)
      useBytes(argument, CountUse::Kind::Length, getSharedMemory(kernel));
    else
      discard(argument);
  }
  program.functions[kernel].isLaunched = true;
}

void Surveyor::passArguments(const Call &call, ArrayRef<Shape> parameters) {
  const FunctionDecl *callee = call.callee;
  auto *construction = dyn_cast<CXXConstructExpr>(call.expression);
  bool mayKeepReference = construction ||
                          callee->getReturnType()->isReferenceType() ||
                          callee->getReturnType()->isPointerType();
  bool isLaunch = isa<CUDAKernelCallExpr>(call.expression);
  llvm::SaveAndRestore named(initialized, SourceLocation());
  for (auto [index, argument] : llvm::enumerate(call.arguments)) {
    if (index >= callee->getNumParams()) {
      std::string reason =
          callee->isVariadic()
              ? "it is passed to the '...' of '" + call.name + "'"
              : "'" + call.name + "' is called without a prototype";
      escape(argument, reason);
      escape(shapes.name(getKey(callee) + "#" + std::to_string(index),
                         shapes.add(Form::Unknown)),
             reason, argument->getExprLoc());
      continue;
    }
    QualType type = callee->getParamDecl(index)->getType();
    if (!takesNumber(type) ||
        (type->isReferenceType() && mayKeepReference &&
         !isa<MaterializeTemporaryExpr>(getInner(argument)))) {
      initialize(parameters[index], type, argument, Binding::Converts);
      continue;
    }
    auto *parameter =
        type.getNonReferenceType()->getAs<SubstTemplateTypeParmType>();
    Binding binding = hasRivals(call) ? Binding::Chooses : Binding::Converts;
    if (parameter && !isa<RecordDecl>(parameter->getAssociatedDecl()) &&
        parameter->getIndex() >= getWrittenArguments(call).size())
      binding = Binding::Matches;
    else if (construction && construction->isListInitialization())
      binding = Binding::Braces;
    store(parameters[index], type.getNonReferenceType(), argument, binding,
          callee->getParamDecl(index)->getLocation(),
          isLaunch ? Access::Kind::Pass : Access::Kind::Read);
  }
}

/// One function may handle the memory of many buffers through `void *`, without
/// tying them.
Shape Surveyor::callCopy(const Call &call, const FunctionDecl *definition) {
  llvm::DenseMap<const Decl *, Shape> copies;
  Frame inner{definition, frame.id, &copies, frame.depth + 1, frame.loops};
  SmallVector<Shape> parameters;
  Shape result = 0;
  {
    llvm::SaveAndRestore inside(frame, inner);
    for (const ParmVarDecl *parameter : definition->parameters())
      parameters.push_back(getDeclared(parameter));
    result = getResult(definition);
  }
  passArguments(call, parameters);
  llvm::SaveAndRestore inside(frame, inner);
  addBody(definition);
  return result;
}

Shape Surveyor::callUser(const Call &call) {
  const FunctionDecl *callee = call.callee;
  Shape self = call.object ? getObject(call.object) : 0;
  auto *method = dyn_cast<CXXMethodDecl>(callee);
  if (method && (method->isImplicit() || method->isDefaulted())) {
    for (const Expr *argument : call.arguments)
      anchor(HeldValue::Kind::Access, getObject(argument),
             call.expression->getExprLoc());
    return isa<CXXConstructorDecl>(method) ? getRecord(method->getParent())
                                           : self;
  }

  FunctionId id = getFunction(callee);
  Function &record = program.functions[id];
  if (!record.firstCall || locate(call.expression) < *record.firstCall)
    record.firstCall = locate(call.expression);
  record.callers.insert(frame.id);
  record.isRepeated |= !frame.loops.empty();
  tieArguments(callee, getWrittenArguments(call),
               call.expression->getExprLoc());
  auto *launch = dyn_cast<CUDAKernelCallExpr>(call.expression);
  if (launch)
    addLaunch(launch, id);
  else
    program.functions[frame.id].callees.insert(id);
  const FunctionDecl *definition = callee->getDefinition();
  if (definition && definition->hasBody() && !launch &&
      frame.depth < deepestCopy &&
      !(method && (method->isVirtual() || isa<CXXConstructorDecl>(method))) &&
      (leadsToBytes(callee->getReturnType(), context) ||
       llvm::any_of(call.arguments, isCastToBytes) ||
       llvm::any_of(
           callee->parameters(),
           [&](const ParmVarDecl *parameter) {
             return leadsToBytes(parameter->getType(), context);
           })))
    return callCopy(call, definition);
  std::vector<Shape> signature = record.signature;
  signature.resize(std::max<size_t>(signature.size(), callee->getNumParams()));
  passArguments(call, signature);
  return isa<CXXConstructorDecl>(callee) ? getRecord(method->getParent())
                                         : getResult(callee);
}

/// A library's templates are safe with the user's records, whatever their
/// layout.
Shape Surveyor::callUnknown(const Call &call) {
  const FunctionDecl *callee = call.callee;
  bool isTemplate = callee && callee->isTemplateInstantiation() &&
                    (isWithin(callee, "std") || isWithin(callee, "thrust")) &&
                    call.name != "bit_cast" && call.name != "as_bytes";
  std::string reason = "it is passed to " +
                       (callee ? "'" + call.name + "'" : "a function pointer");
  Depth depth = isTemplate ? Depth::Spelling : Depth::Everything;
  if (call.object)
    escape(call.object, reason, depth);
  SmallVector<Number> numbers;
  SmallVector<const Expr *> expressions;
  for (auto [index, argument] : llvm::enumerate(call.arguments)) {
    QualType type = callee && index < callee->getNumParams()
                        ? callee->getParamDecl(index)->getType()
                        : argument->getType();
    if (!takesNumber(type) || (!callee && argument->isGLValue())) {
      escape(argument, reason, depth);
      continue;
    }
    numbers.push_back(evaluateBound(argument));
    expressions.push_back(argument);
    useCount(numbers.back().count, CountUse::Kind::Other, argument);
    if (callee && !hasRivals(call))
      settle(numbers.back(), {/*converts=*/true});
  }
  for (const TemplateArgumentLoc &argument : getWrittenArguments(call))
    if (argument.getArgument().getKind() == TemplateArgument::Type)
      keep(getWrittenHere(argument.getTypeSourceInfo()), depth, Rule::Escape,
           reason, call.expression->getExprLoc());
  if (Number result =
          combine(call.expression, numbers, expressions, /*promotes=*/false);
      result.isTemplated && callee && hasRivals(call))
    return result.shape;
  if (call.expression->isPRValue() && isNumberType(call.expression->getType()))
    return 0;
  Shape result = getImplied(call.expression->getType());
  keep(result, depth, Rule::Escape,
       "it comes from " +
           (callee ? "'" + call.name + "'" : "a function pointer"),
       call.expression->getExprLoc());
  return result;
}

static Call describe(const Expr *expression) {
  Call call{expression, nullptr};
  if (auto *construction = dyn_cast<CXXConstructExpr>(expression)) {
    call.callee = construction->getConstructor();
    call.arguments = {construction->getArgs(), construction->getNumArgs()};
  } else {
    auto *invocation = cast<CallExpr>(expression);
    call.callee = invocation->getDirectCallee();
    call.arguments = {invocation->getArgs(), invocation->getNumArgs()};
    if (auto *member = dyn_cast<MemberExpr>(
            invocation->getCallee()->IgnoreParenImpCasts());
        member && call.callee)
      call.object = member->getBase();
    else if (isa<CXXOperatorCallExpr>(invocation) &&
             isa_and_present<CXXMethodDecl>(call.callee))
      call.object = call.arguments.consume_front();
  }
  if (call.callee)
    call.name = call.callee->getNameAsString();
  return call;
}

Shape Surveyor::call(const Expr *expression) {
  Call call = describe(expression);
  llvm::SaveAndRestore<const Decl *> inside(owner, nullptr);
  std::optional<Shape> result;
  if (!call.callee) {
    discard(cast<CallExpr>(expression)->getCallee());
    return callUnknown(call);
  }
  if (StringRef(call.name).starts_with("MPI_")) {
    addMessage(call);
    return 0;
  }
  if (auto *name = dyn_cast_if_present<DeclRefExpr>(getReference(call));
      name && name->hasQualifier() && name->getQualifierLoc().getAsTypeLoc())
    getWritten(name->getQualifierLoc().getAsTypeLoc());
  if (!isLibrary(call.callee))
    result = callUser(call);
  for (auto library :
       {&Surveyor::callMemoryFunction, &Surveyor::callDeviceFunction,
        &Surveyor::callEdgeFunction, &Surveyor::callContainerFunction,
        &Surveyor::callAlgorithm})
    if (!result)
      result = (this->*library)(call);
  Shape shape = result ? *result : callUnknown(call);
  if (auto *temporary = dyn_cast<CXXTemporaryObjectExpr>(expression))
    tie(shape,
        temporary->getTypeSourceInfo()->getType()->getContainedDeducedType()
            ? getFixed(expression->getType(), "its type is deduced",
                       expression->getExprLoc())
            : getWrittenHere(temporary->getTypeSourceInfo()),
        expression);
  return shape;
}

Number Surveyor::evaluateCall(const CallExpr *expression) {
  Number number = load(call(expression), expression);
  const FunctionDecl *callee = expression->getDirectCallee();
  if (!callee || !isLibrary(callee) || number.shape)
    return number;
  if (Expr::EvalResult constant;
      expression->getType()->isFloatingType() && callee->isConstexpr() &&
      !expression->isValueDependent() &&
      expression->EvaluateAsRValue(constant, context))
    number.scale = getScale(constant.Val);
  std::string name = StringRef(callee->getNameAsString()).lower();
  if (expression->getType()->isIntegerType() &&
      context.getTypeSize(expression->getType()) == 64 &&
      llvm::any_of(
          std::array{"clock", "time", "count", "curand", "operator()", "_as_",
                     "brev", "hi"},
          [&](StringRef part) { return StringRef(name).contains(part); }))
    number.taint = "it holds a clock, a hash or random bits";
  return number;
}

} // namespace gpurw::storage
