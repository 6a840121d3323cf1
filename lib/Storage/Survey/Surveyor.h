//===- Surveyor.h - The walk over one parse ---------------------*- C++ -*-===//
//
// Each expression is read once, as an object that has a shape or as a number.
// Whatever the walk does not understand keeps all that it touches wide.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_LIB_STORAGE_SURVEY_SURVEYOR_H
#define GPU_REWRITE_LIB_STORAGE_SURVEY_SURVEYOR_H

#include "../../Source/SourceText.h"
#include "gpu-rewrite/Storage/Storage.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Lex/MacroInfo.h"
namespace gpurw::storage {
/// What is known of an arithmetic value.
struct Number {
  CountId count = 0;
  /// The shape whose type it has, if it is a load or arithmetic in a template's
  /// parameter.
  Shape shape = 0;
  /// The load, until its use has been noted.
  const clang::Expr *load = nullptr;
  bool isTemplated = false;
  /// What it may be a copy of, or for an integer be computed from.
  llvm::SmallVector<Shape, 2> origins{};
  /// Its size as a power of two, taking unknown values to be of order one.
  double scale = 0;
  /// Why an integer is unlikely to fit 32 bits.
  llvm::StringRef taint{};
  bool hasProduct = false;
  /// Whether it depends on an element of an array.
  bool readsElements = false;
};

/// What becomes of a number.
struct Use {
  /// Whether the same would happen to it in a narrower type.
  bool converts = false;
  Access::Kind access = Access::Kind::Read;
  Shape destination = 0;
  /// As in `Repair`.
  Shape onlyWith = 0;
  Shape notWith = 0;
};

/// How a stored value meets the type of its target.
enum class Binding : uint8_t {
  Converts,
  /// The type of the value chooses among overloads.
  Chooses,
  /// It becomes the type of the target.
  Deduces,
  /// The two types must be equal, for a template's parameter.
  Matches,
  /// Between braces, which forbid narrowing.
  Braces,
};

/// A call of a function, or of a constructor.
struct Call {
  const clang::Expr *expression;
  const clang::FunctionDecl *callee;
  /// What a member function is called on.
  const clang::Expr *object = nullptr;
  llvm::ArrayRef<const clang::Expr *> arguments{};
  std::string name{};
};

/// How a library's type holds its elements.
enum class Holder : uint8_t {
  None,
  Sequence,
  DeviceSequence,
  Wrapper,
  InPlace
};

Form getForm(clang::QualType type, const clang::ASTContext &context);
/// The doubles in `double2` and its kin, or zero.
unsigned countLanes(clang::QualType type);
bool isLibrary(const clang::Decl *declaration);
/// Sets `element` to the first argument of a container or an iterator.
Holder getHolder(clang::QualType type, clang::QualType &element);
/// Whether `type` is a pointer, a container or an iterator.
bool isSequence(clang::QualType type);
bool isSequence(const clang::Expr *expression);
clang::QualType getElementType(const clang::Expr *sequence);
bool isOneOf(llvm::StringRef name,
             std::initializer_list<llvm::StringRef> names);
/// Whether `function` is in the namespace `name`, at any depth.
bool isWithin(const clang::Decl *declaration, llvm::StringRef name);

/// Skips parentheses, and the nodes that only stand for another.
const clang::Expr *getInner(const clang::Expr *expression);

/// Whether `place` is an element of an array, or part of one.
bool isElement(const clang::Expr *place);

/// The size of a number, as a power of two.
double getScale(const clang::APValue &value);
/// The template arguments behind the callee's name.
llvm::ArrayRef<clang::TemplateArgumentLoc>
getWrittenArguments(const Call &call);

/// What a `gpurw::map` is made of, with the maps within it.
struct MapParts {
  /// The elements that it reads.
  llvm::SmallVector<Shape> inputs;
  /// The results of its functors, which give it its type.
  llvm::SmallVector<Shape> results;
  /// Whether it also reads through an operator or a view.
  bool hasUnknownInputs = false;
};

bool isMap(clang::QualType type);
bool isGpuArray(clang::QualType type);

class Surveyor {
public:
  Surveyor(const SourceUnit &unit, const SurveyRequest &request,
           Program &program);

  // Surveyor.cpp
  void run();
  void addFunction(const clang::FunctionDecl *function);
  void addGlobal(const clang::VarDecl *variable);
  void addAssertion(const clang::StaticAssertDecl *assertion);

  // Types.cpp
  Shape getWritten(clang::TypeLoc type);
  Shape getRecord(const clang::RecordDecl *record);

  // Spots.cpp
  void noteDeclarators(llvm::ArrayRef<const clang::Decl *> declarations);

private:
  /// The function whose body is being read.
  struct Frame {
    const clang::FunctionDecl *function = nullptr;
    FunctionId id = 0;
    /// For a body that is read again for one call: its own variables.
    llvm::DenseMap<const clang::Decl *, Shape> *copies = nullptr;
    unsigned depth = 0;
    /// The loops around the statement, each by the variable that it steps on,
    /// if any.
    llvm::SmallVector<const clang::Decl *, 4> loops{};
  };

  // Surveyor.cpp
  SourcePosition locate(clang::SourceLocation location) const;
  SourcePosition locate(const clang::Expr *expression) const {
    return locate(expression->getExprLoc());
  }
  Text findText(clang::SourceRange range) const;
  Text findText(const clang::Expr *expression) const;
  void tie(Shape first, Shape second, const clang::Expr *at) {
    shapes.tie(first, second, locate(at));
  }
  void keep(Shape shape, Depth depth, Rule rule, const llvm::Twine &reason,
            clang::SourceLocation at);
  void escape(Shape shape, const llvm::Twine &reason,
              clang::SourceLocation at) {
    keep(shape, Depth::Everything, Rule::Escape, reason, at);
  }
  void keepIntegers(Shape shape, const llvm::Twine &reason,
                    clang::SourceLocation at);
  void steer(Shape shape, clang::SourceLocation at,
             const clang::Decl *declaration = nullptr);
  void mention(Shape shape, clang::SourceLocation at);
  void anchor(HeldValue::Kind kind, Shape shape, clang::SourceLocation at);
  void access(Shape shape, Access::Kind kind, clang::SourceLocation at,
              Shape destination = 0);
  void addBody(const clang::FunctionDecl *function);
  void addStatement(const clang::Stmt *statement);
  void addVariable(const clang::VarDecl *variable);
  void addReturn(const clang::ReturnStmt *exit);

  // Declarations.cpp
  std::string getKey(const clang::Decl *declaration);
  Shape getDeclared(const clang::ValueDecl *declaration);
  Shape getResult(const clang::FunctionDecl *function);
  Shape makeDeclared(const clang::DeclaratorDecl *declaration);
  FunctionId getFunction(const clang::FunctionDecl *function);
  void checkOverloads(const clang::FunctionDecl *function, FunctionId id);
  void addOverrides(const clang::CXXMethodDecl *method, FunctionId id);
  void addExport(const clang::NamedDecl *declaration,
                 llvm::ArrayRef<Shape> parts, bool isDefinition);
  void declare(Declaration::Kind kind, Shape shape, clang::QualType type,
               llvm::StringRef name, clang::SourceLocation at);
  void declareVariable(const clang::DeclaratorDecl *variable, Shape shape);
  void addFields(const clang::RecordDecl *record, Shape shape);
  void addAlignments(const clang::Decl *declaration, Shape shape,
                     uint64_t bytes);

  // Types.cpp
  /// For a type that is written nowhere. Its numbers are `leaf` if that is
  /// given.
  Shape getImplied(clang::QualType type, Shape leaf = 0);
  /// The same for a type that cannot change.
  Shape getFixed(clang::QualType type, const llvm::Twine &reason,
                 clang::SourceLocation at);
  Shape getSpecialization(clang::TemplateSpecializationTypeLoc type);
  Shape getTypeOf(const clang::Expr *expression);
  Shape getMemberType(clang::TypedefTypeLoc type);
  Shape getParameter(const clang::SubstTemplateTypeParmType *type,
                     clang::SourceLocation at);
  Shape getArgument(const clang::Decl *specialization, unsigned index,
                    clang::QualType type, unsigned packIndex = 0);
  void tieArguments(const clang::NamedDecl *specialization,
                    llvm::ArrayRef<clang::TemplateArgumentLoc> written,
                    clang::SourceLocation at);
  void checkTemplate(const clang::NamedDecl *specialization);
  bool isParameterHere(Shape shape);

  // Spots.cpp
  Shape addSpot(clang::SourceRange range, Form form, std::string replacement,
                const std::string &alias = "");
  Shape addNumberSpot(clang::TypeLoc type, const std::string &alias = "");
  Shape getAliased(clang::TypedefTypeLoc type);
  std::string addTypedef(const clang::TypedefNameDecl *declaration, Shape leaf);
  void addMacro(clang::SourceLocation use, const std::string &key);
  void splitDeclarator(Spot &spot, llvm::StringRef buffer) const;
  void addPreprocessing();

  // Switches.cpp
  std::optional<PrecisionSwitch>
  findSwitch(llvm::StringRef name, clang::SourceLocation definition) const;

  // Objects.cpp
  /// For an lvalue, or a value that is no number.
  Shape getObject(const clang::Expr *expression);
  Shape getTemporary(const clang::Expr *expression);
  Shape getReferenced(const clang::DeclRefExpr *reference);
  Shape getPointee(Shape pointer, const clang::Expr *expression);
  Shape getChoice(const clang::ConditionalOperator *choice);
  /// For a type that code asks about, and might act on.
  void keepInspected(const clang::TypeSourceInfo *type);
  Shape getWrittenHere(const clang::TypeSourceInfo *type);
  Shape getMember(const clang::MemberExpr *member);
  Shape getConverted(const clang::CastExpr *conversion);
  Shape getUnaryObject(const clang::UnaryOperator *op);
  Shape getBinaryObject(const clang::BinaryOperator *op);
  Shape getMoved(Shape pointer, clang::QualType type,
                 const clang::Expr *distance, clang::SourceLocation at);
  Shape getAllocated(const clang::CXXNewExpr *allocation);
  Shape getUnknown(const clang::Expr *expression);
  void discard(const clang::Expr *expression);
  void escape(const clang::Expr *expression, const llvm::Twine &reason,
              Depth depth = Depth::Everything);

  // Stores.cpp
  void initialize(Shape target, clang::QualType type, const clang::Expr *value,
                  Binding binding);
  void initializeList(Shape target, clang::QualType type,
                      llvm::ArrayRef<clang::Expr *> values, Binding binding);
  void store(Shape target, clang::QualType type, const clang::Expr *value,
             Binding binding, clang::SourceLocation at,
             Access::Kind use = Access::Kind::Read);
  void storeNumber(Shape target, Number number, const clang::Expr *value,
                   Binding binding, clang::SourceLocation at, Access::Kind use);
  void noteStored(Shape target, const Number &number, const clang::Expr *value);
  void noteWrite(Shape target, const clang::Expr *place,
                 clang::SourceLocation at);
  void noteExtreme(Shape element, const Number &number,
                   const clang::Expr *value);
  void noteClock(Shape target, const clang::Expr *place, const Number &step);
  /// The same as `evaluate`, but also for what a reference to a constant is
  /// bound to.
  Number evaluateBound(const clang::Expr *value);
  Shape assign(const clang::BinaryOperator *op);
  Shape update(const clang::Expr *op, const clang::Expr *target,
               const clang::Expr *value);
  void checkBytes(Shape shape, const clang::Expr *place);
  void repair(Repair::Kind kind, Shape shape, const clang::Expr *expression,
              Shape notWith = 0);

  // Numbers.cpp
  Number evaluate(const clang::Expr *expression);
  Number evaluateCast(const clang::CastExpr *conversion);
  Number evaluateBinary(const clang::BinaryOperator *op);
  Number evaluateUnary(const clang::UnaryOperator *op);
  Number evaluateSize(const clang::UnaryExprOrTypeTraitExpr *size);
  Number evaluateChoice(const clang::ConditionalOperator *choice);
  Number load(Shape shape, const clang::Expr *place);
  void settle(Number &number, const Use &use);
  /// Evaluates and settles. The caller says what becomes of the count.
  Number take(const clang::Expr *expression, const Use &use);
  /// The same where the count is put to some other use.
  Number consume(const clang::Expr *expression, const Use &use);
  Number combine(const clang::Expr *op, llvm::MutableArrayRef<Number> operands,
                 llvm::ArrayRef<const clang::Expr *> expressions,
                 bool promotes);
  void noteEquality(const clang::BinaryOperator *op,
                    llvm::ArrayRef<Number> operands);
  void judgeIntegers(const clang::BinaryOperator *op, const Number &left,
                     const Number &right, Number &result);
  CountId combineCounts(const clang::BinaryOperator *op, CountId left,
                        CountId right);
  CountId addCount(Count count);
  void useCount(CountId count, CountUse::Kind kind, const clang::Expr *at);
  void useBytes(const clang::Expr *expression, CountUse::Kind kind,
                Shape memory, Shape otherMemory = 0);

  // Calls.cpp
  /// The shape of the result.
  Shape call(const clang::Expr *expression);
  Number evaluateCall(const clang::CallExpr *expression);
  Shape callUser(const Call &call);
  Shape callCopy(const Call &call, const clang::FunctionDecl *definition);
  Shape callUnknown(const Call &call);
  void passArguments(const Call &call, llvm::ArrayRef<Shape> parameters);
  void takeAddress(const clang::FunctionDecl *function,
                   clang::SourceLocation at);
  void addLaunch(const clang::CUDAKernelCallExpr *launch, FunctionId kernel);
  Shape getSharedMemory(FunctionId function);

  // MemoryCalls.cpp
  std::optional<Shape> callMemoryFunction(const Call &call);
  Shape addMemoryArguments(const Call &call, llvm::StringRef roles);
  void addTransfer(const Call &call, Shape to, Shape from,
                   const clang::Expr *direction);
  Shape addAllocation(const clang::Expr *address, bool isOnDevice);
  Shape addClearedAllocation(const Call &call);
  Shape addAtomic(const Call &call);
  void addFill(Shape memory, const clang::Expr *byte);
  std::optional<Shape> callDeviceFunction(const Call &call);

  // EdgeCalls.cpp
  std::optional<Shape> callEdgeFunction(const Call &call);
  void addPrint(const Call &call);
  void addScan(const Call &call, unsigned format);
  void addFileAccess(const Call &call);
  void addMessage(const Call &call);
  void addCondition(const clang::ConditionalOperator *choice);

  Text findCalleeName(const Call &call) const;

  // Containers.cpp
  std::optional<Shape> callContainerFunction(const Call &call);
  Shape getElement(const clang::Expr *sequence);
  Shape makeSequence(Shape element, clang::QualType type);
  void fill(const Call &call, Shape element, clang::QualType type);
  void copySequence(Shape to, clang::QualType toType, Shape from,
                    const clang::Expr *source);
  bool giveContents(const Call &call, Shape element, clang::QualType type);
  bool tieSequences(const Call &call, Shape element);
  std::optional<Shape> callMember(const Call &call, Shape element,
                                  clang::QualType type);
  Shape callReference(const Call &call, Shape element);

  // Algorithms.cpp
  std::optional<Shape> callAlgorithm(const Call &call);
  std::optional<Shape> callSequenceAlgorithm(const Call &call);
  Shape addTransform(const Call &call);
  Shape addReduction(const Call &call);
  Shape addMap(const Call &call);
  Shape addSmartAllocation(const Call &call);
  void bindFunctor(const clang::Expr *functor, llvm::ArrayRef<Shape> inputs,
                   bool isKernel);
  void addMapped(Shape output, llvm::ArrayRef<Shape> inputs,
                 const clang::Expr *at);
  void addMapParts(const clang::Expr *map, MapParts &parts);
  void receiveMap(Shape element, const clang::Expr *map);
  std::optional<Shape> callArrayFunction(const Call &call);

  const SourceUnit &unit;
  const SurveyRequest &request;
  Program &program;
  Shapes &shapes;
  clang::ASTContext &context;
  const clang::SourceManager &sources;
  SourceText text;
  clang::ASTNameGenerator symbols;

  Frame frame;
  /// The declaration whose type is being read, and whether `sizeof` measures
  /// that type.
  const clang::Decl *owner = nullptr;
  bool isMeasuring = false;
  /// The variable whose value is being read, and whether that has no text of
  /// its own.
  clang::SourceLocation initialized;
  bool isInHiddenText = false;
  llvm::DenseMap<const clang::Decl *, Shape> known;
  llvm::DenseMap<const clang::Decl *, Shape> results;
  llvm::DenseMap<const clang::Decl *, FunctionId> functions;
  /// The names of typedefs whose use has been read.
  llvm::DenseSet<clang::SourceLocation> seenUses;
  llvm::DenseSet<const clang::MacroInfo *> seenMacros;
  llvm::DenseMap<Shape, std::string> spotOfShape;
  /// By the place of its name, the comma ahead of a declarator that could stand
  /// alone.
  llvm::DenseMap<clang::SourceLocation, clang::SourceLocation> commas;
  std::vector<std::pair<Shape, MapParts>> maps;
};

} // namespace gpurw::storage

#endif // GPU_REWRITE_LIB_STORAGE_SURVEY_SURVEYOR_H
