//===- Barriers.cpp - Loops that are split at barriers --------------------===//
//
// Each vector of a group's items is a coroutine, and a barrier suspends it.
// LLVM then cuts the code at the barriers and moves what lives across one into
// a frame, whatever loops and branches the barrier is in.
//
//===----------------------------------------------------------------------===//

#include "Barriers.h"
#include "../Optimizer.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Target/Callers.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpurw {

/// The runtime's limit, and its function that gives page-aligned memory.
static constexpr unsigned largestGroup = 1024;
static constexpr StringLiteral framesFunction = "gpurw_group_frames";

void prepareGroups(Module &module) {
  if (Function *memory = module.getFunction(groupMemoryFunction)) {
    memory->setDoesNotAccessMemory();
    memory->setWillReturn();
    memory->setSpeculatable();
  }
  keepBarriersTogether(module);
  for (Function *caller : findCallers(module, {barrierFunction})) {
    caller->removeFnAttr(Attribute::NoInline);
    caller->addFnAttr(Attribute::AlwaysInline);
    for (User *user : caller->users())
      if (auto *call = dyn_cast<CallBase>(user))
        call->removeFnAttr(Attribute::NoInline);
  }
}

bool hasBarrier(const Function &item) {
  return any_of(instructions(item), isBarrier);
}

static Value *emitFrame(IRBuilderBase &builder, Value *index, Value *count) {
  Type *size = builder.getInt64Ty();
  Value *alignment = builder.CreateIntrinsic(Intrinsic::coro_align, {size}, {});
  Value *bytes = builder.CreateAnd(
      builder.CreateAdd(
          builder.CreateIntrinsic(Intrinsic::coro_size, {size}, {}),
          builder.CreateSub(alignment, builder.getInt64(1))),
      builder.CreateNeg(alignment));
  Value *frames = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          framesFunction, builder.getPtrTy(), size),
      builder.CreateMul(bytes, count));
  return builder.CreatePtrAdd(frames, builder.CreateMul(bytes, index));
}

/// Takes a `WorkEmitter`'s arguments, its own number and the count of its kind.
/// It runs up to its first barrier, and returns its handle.
static Function *createCoroutine(Function &entry, WorkEmitter work) {
  LLVMContext &context = entry.getContext();
  SmallVector<Type *> parameters(
      entry.getFunctionType()->params().take_front(4));
  parameters.append(2, Type::getInt64Ty(context));
  Function *coroutine = Function::Create(
      FunctionType::get(PointerType::getUnqual(context), parameters, false),
      GlobalValue::InternalLinkage, entry.getName() + ".items",
      entry.getParent());
  coroutine->addFnAttrs(
      AttrBuilder(context, entry.getAttributes().getFnAttrs()));
  coroutine->setPresplitCoroutine();

  IRBuilder<> builder(BasicBlock::Create(context, "", coroutine));
  Value *null = ConstantPointerNull::get(builder.getPtrTy());
  Value *none = ConstantTokenNone::get(context);
  Value *id = builder.CreateIntrinsic(Intrinsic::coro_id,
                                      {builder.getInt32(0), null, null, null});
  Value *frame = emitFrame(builder, coroutine->getArg(4), coroutine->getArg(5));
  Value *handle = builder.CreateIntrinsic(Intrinsic::coro_begin, {id, frame});
  CallInst *call = work(
      builder, SmallVector<Value *>(make_pointer_range(coroutine->args())));

  BasicBlock *leave = BasicBlock::Create(context, "", coroutine);
  BasicBlock *never = BasicBlock::Create(context, "", coroutine);
  // Nothing destroys a frame, and nothing resumes one that has ended.
  auto suspend = [&](BasicBlock *next) {
    SwitchInst *choice = builder.CreateSwitch(
        builder.CreateIntrinsic(Intrinsic::coro_suspend,
                                {none, builder.getInt1(next == never)}),
        leave);
    choice->addCase(builder.getInt8(0), next);
    choice->addCase(builder.getInt8(1), never);
  };
  suspend(never);
  IRBuilder<>(never).CreateUnreachable();
  builder.SetInsertPoint(leave);
  builder.CreateIntrinsic(Intrinsic::coro_end,
                          {handle, builder.getFalse(), none});
  builder.CreateRet(handle);

  InlineFunctionInfo info;
  InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr,
                 /*InsertLifetime=*/false);
  for (Instruction *barrier : to_vector(make_pointer_range(
           make_filter_range(instructions(coroutine), isBarrier)))) {
    BasicBlock *before = barrier->getParent();
    BasicBlock *after = before->splitBasicBlock(barrier);
    before->getTerminator()->eraseFromParent();
    barrier->eraseFromParent();
    builder.SetInsertPoint(before);
    suspend(after);
  }
  return coroutine;
}

void emitGroup(IRBuilderBase &builder, unsigned lanes, WorkEmitter work) {
  Function &entry = *builder.GetInsertBlock()->getParent();
  Function *coroutine = createCoroutine(entry, work);
  auto addBlock = [&] {
    return BasicBlock::Create(entry.getContext(), "", &entry);
  };
  Type *pointer = builder.getPtrTy();
  Value *handles =
      builder.CreateAlloca(ArrayType::get(pointer, largestGroup / lanes));
  Value *isWaiting = builder.CreateAlloca(builder.getInt1Ty());
  Value *end = entry.getArg(2);
  Value *count =
      builder.CreateUDiv(builder.CreateAdd(end, builder.getInt64(lanes - 1)),
                         builder.getInt64(lanes));
  auto forEachHandle = [&](function_ref<void(Value *, Value *)> body) {
    buildLoop(builder, builder.getInt64(0), count, builder.getInt64(1),
              [&](Value *index) {
                body(index, builder.CreateGEP(pointer, handles, index));
              });
  };
  forEachHandle([&](Value *index, Value *slot) {
    Value *first = builder.CreateMul(index, builder.getInt64(lanes));
    builder.CreateStore(
        builder.CreateCall(coroutine, {entry.getArg(0), first, end,
                                       entry.getArg(3), index, count}),
        slot);
  });

  BasicBlock *round = addBlock();
  builder.CreateBr(round);
  builder.SetInsertPoint(round);
  builder.CreateStore(builder.getFalse(), isWaiting);
  forEachHandle([&](Value *, Value *slot) {
    Value *handle = builder.CreateLoad(pointer, slot);
    BasicBlock *resume = addBlock();
    BasicBlock *next = addBlock();
    builder.CreateCondBr(
        builder.CreateIntrinsic(Intrinsic::coro_done, {handle}), next, resume);
    builder.SetInsertPoint(resume);
    builder.CreateIntrinsic(Intrinsic::coro_resume, {handle});
    builder.CreateStore(builder.getTrue(), isWaiting);
    builder.CreateBr(next);
    builder.SetInsertPoint(next);
  });
  BasicBlock *done = addBlock();
  builder.CreateCondBr(builder.CreateLoad(builder.getInt1Ty(), isWaiting),
                       round, done);
  builder.SetInsertPoint(done);
}

} // namespace gpurw
