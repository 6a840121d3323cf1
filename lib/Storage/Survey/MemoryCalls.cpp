//===- MemoryCalls.cpp - The memory functions of C and CUDA ---------------===//

#include "Surveyor.h"
#include "llvm/ADT/StringMap.h"

using namespace clang;

namespace gpurw::storage {

/// A letter for each argument:
///   A, H  where the address of new device or host memory goes
///   P     where its pitch goes
///   m     memory; all of one call's are tied
///   d, s  the destination and the source of a transfer; D and S are symbols
///   n, o  a length and an offset in bytes
///   p     the pitch of the memory before it
///   b     a byte to fill with
///   k     the direction
///   f     a kernel that is only asked about
/// A function that returns a pointer returns one to its memory.
static StringRef getRoles(StringRef name) {
  // clang-format off
  static const llvm::StringMap<StringRef> roles{
      {"malloc", "n"}, {"alloca", "n"}, {"valloc", "n"}, {"realloc", "mn"},
      {"aligned_alloc", "-n"}, {"memalign", "-n"}, {"posix_memalign", "H-n"},
      {"_mm_malloc", "n"}, {"operator new", "n"}, {"operator new[]", "n"},
      {"free", "m"}, {"_mm_free", "m"},
      {"operator delete", "m"}, {"operator delete[]", "m"},
      {"memcpy", "mmn"}, {"memmove", "mmn"}, {"memcmp", "mmn"},
      {"memset", "mbn"}, {"bzero", "mn"},
      {"cudaMalloc", "An"}, {"cudaMallocManaged", "An"},
      {"cudaMallocAsync", "An"}, {"cudaMallocPitch", "APn"},
      {"cudaMallocHost", "Hn"}, {"cudaHostAlloc", "Hn"},
      {"cudaFree", "m"}, {"cudaFreeAsync", "m"}, {"cudaFreeHost", "m"},
      {"cudaHostRegister", "mn"}, {"cudaHostUnregister", "m"},
      {"cudaHostGetDevicePointer", "Am"}, {"cudaGetSymbolAddress", "HS"},
      {"cudaMemPrefetchAsync", "mn"}, {"cudaMemAdvise", "mn"},
      {"cudaStreamAttachMemAsync", "-mn"}, {"cudaPointerGetAttributes", "-m"},
      {"cudaMemset", "mbn"}, {"cudaMemsetAsync", "mbn"},
      {"cudaMemset2D", "mpbn"}, {"cudaMemset2DAsync", "mpbn"},
      {"cudaMemcpy", "dsnk"}, {"cudaMemcpyAsync", "dsnk"},
      {"cudaMemcpy2D", "dpspn-k"}, {"cudaMemcpy2DAsync", "mpmpn"},
      {"cudaMemcpyToSymbol", "Dsnok"}, {"cudaMemcpyFromSymbol", "dSnok"},
      {"cudaMemcpyToSymbolAsync", "Dsno"}, {"cudaMemcpyFromSymbolAsync", "dSno"},
      {"cudaMemcpyPeer", "m-m-n"}, {"cudaMemcpyPeerAsync", "m-m-n"},
      {"cudaFuncSetAttribute", "f"}, {"cudaFuncSetCacheConfig", "f"},
      {"cudaFuncSetSharedMemConfig", "f"}, {"cudaFuncGetAttributes", "-f"},
      {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", "-f"},
      {"cudaOccupancyMaxPotentialBlockSize", "--f"}};
  // clang-format on
  name.consume_front("__builtin_");
  return roles.lookup(name);
}

static std::optional<int64_t> getConstant(const Expr *expression,
                                          const ASTContext &context) {
  Expr::EvalResult result;
  return !expression->isValueDependent() &&
                 expression->EvaluateAsInt(result, context)
             ? result.Val.getInt().tryExtValue()
             : std::nullopt;
}

/// The values of `cudaMemcpyKind`.
static constexpr int64_t hostToDevice = 1;
static constexpr int64_t deviceToHost = 2;

void Surveyor::addTransfer(const Call &call, Shape to, Shape from,
                           const Expr *direction) {
  std::optional<int64_t> kind =
      direction ? getConstant(direction, context) : std::nullopt;
  Text name = findCalleeName(call);
  if ((kind == hostToDevice || kind == deviceToHost) && name &&
      !name.isRepeated && context.getLangOpts().CPlusPlus)
    program.transfers.push_back({Transfer::Kind::Call, to, from,
                                 locate(call.expression), name, call.name,
                                 kind == hostToDevice});
  else
    tie(to, from, call.expression);
  if (kind != hostToDevice && !StringRef(call.name).ends_with("Async"))
    program.waits.push_back(findText(call.expression));
}

/// Only a few patterns of one byte mean the same at both widths.
void Surveyor::addFill(Shape memory, const Expr *byte) {
  std::optional<int64_t> value = getConstant(byte, context);
  discard(byte);
  bool isMinusOne = value && (*value & 0xff) == 0xff &&
                    shapes.getForm(memory) == Form::Signed;
  if (value != 0 && !isMinusOne)
    keep(memory, Depth::Layout, Rule::BitPattern,
         "it is filled with a byte that would mean another value",
         byte->getExprLoc());
}

Shape Surveyor::addAllocation(const Expr *address, bool isOnDevice) {
  Shape pointer = shapes.getTarget(getObject(address));
  const Expr *named = address->IgnoreParenCasts();
  auto *op = dyn_cast<UnaryOperator>(named);
  bool isOwnName = op && op->getOpcode() == UO_AddrOf && !frame.copies;
  named = isOwnName ? op->getSubExpr()->IgnoreParenCasts() : named;
  if (auto *reference = dyn_cast<DeclRefExpr>(named))
    isOwnName &= !reference->getDecl()->getType()->isReferenceType();
  if (isOnDevice) {
    // A wrapper has one name for all that it allocates.
    std::optional<Piece> name =
        isOwnName ? text.find(named->getSourceRange()) : std::nullopt;
    declare(Declaration::Kind::Device, pointer, named->getType(),
            name ? name->getText().take_until([](char c) { return c == '\n'; })
                 : "",
            named->getExprLoc());
  }
  return shapes.getTarget(pointer);
}

Shape Surveyor::addMemoryArguments(const Call &call, StringRef roles) {
  Shape memory = shapes.add(Form::Unknown);
  Shape to = 0;
  Shape from = 0;
  Shape last = memory;
  const Expr *direction = nullptr;
  for (auto [index, argument] : llvm::enumerate(call.arguments)) {
    switch (char role = index < roles.size() ? roles[index] : '-') {
    case 'A':
    case 'H':
      tie(memory, addAllocation(argument, role == 'A'), argument);
      break;
    case 'P':
      program.storedCounts.emplace_back(shapes.getTarget(getObject(argument)),
                                        addCount({Count::Kind::Size, memory}));
      break;
    case 'm':
      tie(memory, shapes.getTarget(getObject(argument)), argument);
      break;
    case 'd':
    case 's':
      last = (role == 'd' ? to : from) = shapes.getTarget(getObject(argument));
      break;
    case 'D':
    case 'S':
      tie(memory,
          argument->isGLValue() ? getObject(argument)
                                : shapes.getTarget(getObject(argument)),
          argument);
      (role == 'D' ? to : from) = memory;
      break;
    case 'n':
      useBytes(argument, CountUse::Kind::Length, to ? to : memory, from);
      break;
    case 'o':
    case 'p':
      useBytes(argument, CountUse::Kind::Length, role == 'p' ? last : memory);
      break;
    case 'b':
      addFill(memory, argument);
      break;
    case 'f':
      if (!argument->IgnoreParenCasts()->getType()->isFunctionType())
        discard(argument);
      else if (auto *name = dyn_cast<DeclRefExpr>(argument->IgnoreParenCasts()))
        tieArguments(name->getDecl(), name->template_arguments(),
                     name->getLocation());
      break;
    default:
      direction = role == 'k' ? argument : direction;
      if (argument->isPRValue() && argument->getType()->isIntegerType())
        consume(argument,
                {/*converts=*/true, roles.contains('f') ? Access::Kind::Look
                                                        : Access::Kind::Read});
      else
        discard(argument);
    }
  }
  if (call.name == "memcmp")
    program.taints.push_back(
        {memory, Rule::Convergence, "the host tests it for equality",
         locate(call.expression), frame.id, /*goesBack=*/true});
  if (to && from)
    addTransfer(call, to, from, direction);
  return call.expression->getType()->isPointerType() ? shapes.addPointer(memory)
                                                     : 0;
}

/// The bytes are a product, and an edit has to go to the factor that holds the
/// size.
Shape Surveyor::addClearedAllocation(const Call &call) {
  Shape memory = shapes.add(Form::Unknown);
  CountId counts[2];
  Text where;
  for (unsigned index : {0, 1}) {
    counts[index] = take(call.arguments[index], {/*converts=*/true}).count;
    if (getConstant(call.arguments[index], context).value_or(1) % 8 == 0 ||
        getConstant(call.arguments[1 - index], context) == 1)
      where = findText(call.arguments[index]);
  }
  program.countUses.push_back(
      {CountUse::Kind::Length,
       addCount({Count::Kind::Product, 0, counts[0], counts[1]}),
       locate(call.expression), memory, where});
  return shapes.addPointer(memory);
}

std::optional<Shape> Surveyor::callMemoryFunction(const Call &call) {
  StringRef name = call.name;
  if (call.object)
    return std::nullopt;
  program.capturesGraphs |= name.starts_with("cudaStreamBeginCapture");
  if (name.starts_with("cuda") && name.ends_with("Synchronize"))
    program.waits.push_back(findText(call.expression));
  if (name == "calloc" && call.arguments.size() == 2)
    return addClearedAllocation(call);
  StringRef roles = getRoles(name);
  return roles.empty() || isWithin(call.callee, "thrust")
             ? std::nullopt
             : std::optional(addMemoryArguments(call, roles));
}

Shape Surveyor::addAtomic(const Call &call) {
  StringRef name = StringRef(call.name).split('_').first;
  SourceLocation at = call.expression->getExprLoc();
  Shape element = shapes.getTarget(getObject(call.arguments.front()));
  access(element, Access::Kind::Write, at);
  bool onlyPlaces = name == "atomicExch" || name == "atomicMax" ||
                    name == "atomicMin" || name == "atomicCAS";
  for (const Expr *value : call.arguments.drop_front())
    store(element, value->getType(), value, Binding::Converts, at);
  if (onlyPlaces)
    return element;
  if (name == "atomicAdd" || name == "atomicSub")
    keep(element, Depth::Layout, Rule::RunningTotal,
         "it is an atomic total, which grows with every term", at);
  keepIntegers(element,
               "'" + name + "' changes it in a way that cannot be checked", at);
  return element;
}

std::optional<Shape> Surveyor::callDeviceFunction(const Call &call) {
  StringRef name = call.name;
  SourceLocation at = call.expression->getExprLoc();
  if (unsigned lanes = countLanes(call.expression->getType());
      lanes > 0 && name.starts_with("make_double")) {
    Shape shape = addSpot(cast<CallExpr>(call.expression)
                              ->getCallee()
                              ->IgnoreParenImpCasts()
                              ->getSourceRange(),
                          Form::Double, "make_float" + std::to_string(lanes));
    access(shape, Access::Kind::Write, at);
    for (const Expr *value : call.arguments)
      store(shape, value->getType(), value, Binding::Converts, at);
    return shape;
  }
  if (auto *method = dyn_cast<CXXMethodDecl>(call.callee);
      method &&
      countLanes(context.getCanonicalTagType(method->getParent())) > 0) {
    Shape shape =
        call.object ? getObject(call.object) : shapes.add(Form::Double);
    for (const Expr *value : call.arguments)
      tie(shape, getObject(value), value);
    anchor(HeldValue::Kind::Access, shape, at);
    return shape;
  }
  if (call.object || call.arguments.empty() ||
      !call.arguments.front()->getType()->isPointerType())
    return std::nullopt;
  if (name.starts_with("atomic") && name.size() > 6 && llvm::isUpper(name[6]))
    return addAtomic(call);
  if (!llvm::is_contained({"__ldg", "__ldca", "__ldcg", "__ldcs", "__ldlu",
                           "__ldcv", "__stwb", "__stcg", "__stcs", "__stwt"},
                          name))
    return std::nullopt;
  Shape element = shapes.getTarget(getObject(call.arguments.front()));
  for (const Expr *value : call.arguments.drop_front()) {
    access(element, Access::Kind::Write, at);
    store(element, value->getType(), value, Binding::Matches, at);
  }
  return element;
}

} // namespace gpurw::storage
