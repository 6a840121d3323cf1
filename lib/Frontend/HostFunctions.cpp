//===- HostFunctions.cpp - Compiles host functions for a device -----------===//
//
// Clang's mode for HIP's parallel algorithms accepts a kernel's call of a host
// function, but would then emit every such function, `main` included. So for
// the time of code generation they are all made inline, which Clang emits only
// where it is used.
//
//===----------------------------------------------------------------------===//

#include "HostFunctions.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"

using namespace clang;

namespace gpurw {

bool isHostOnly(const FunctionDecl &function) {
  return !function.hasAttr<CUDADeviceAttr>() &&
         !function.hasAttr<CUDAGlobalAttr>();
}

static void visitFunctions(Decl &declaration,
                           llvm::function_ref<void(FunctionDecl &)> visit) {
  auto visitAll = [&](auto &&declarations) {
    for (Decl *each : declarations)
      visitFunctions(*each, visit);
  };
  if (auto *function = dyn_cast<FunctionDecl>(&declaration)) {
    if (!function->isTemplated() && !isa<CXXDeductionGuideDecl>(function))
      visit(*function);
  } else if (auto *pattern = dyn_cast<FunctionTemplateDecl>(&declaration)) {
    if (pattern->isCanonicalDecl())
      visitAll(pattern->specializations());
  } else if (auto *record = dyn_cast<ClassTemplateDecl>(&declaration)) {
    if (record->isCanonicalDecl())
      visitAll(record->specializations());
  } else if (auto *other = dyn_cast<FriendDecl>(&declaration)) {
    if (isa_and_present<FunctionDecl>(other->getFriendDecl()))
      visitFunctions(*other->getFriendDecl(), visit);
  } else if (isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl,
                 CXXRecordDecl>(declaration)) {
    visitAll(cast<DeclContext>(declaration).decls());
  }
}

void forEachFunction(ASTContext &context,
                     llvm::function_ref<void(FunctionDecl &)> visit) {
  visitFunctions(*context.getTranslationUnitDecl(), visit);
}

/// Such a pair has one symbol, and the device is to get its own.
static bool hasDeviceTwin(const FunctionDecl &function) {
  return llvm::any_of(
      function.getDeclContext()->getRedeclContext()->lookup(
          function.getDeclName()),
      [&](const NamedDecl *found) {
        auto *other = dyn_cast<FunctionDecl>(found);
        return other && !isHostOnly(*other) &&
               other->isExternallyVisible() == function.isExternallyVisible() &&
               ASTContext::hasSameType(other->getType(), function.getType());
      });
}

void withHostFunctions(CompilerInstance &compiler,
                       llvm::function_ref<void()> generate) {
  ASTContext &context = compiler.getASTContext();
  std::vector<std::function<void()>> undo;
  auto add = [&]<class Attribute>(FunctionDecl &function, Attribute *) {
    function.addAttr(Attribute::CreateImplicit(context));
    undo.emplace_back([&function] { function.dropAttr<Attribute>(); });
  };
  llvm::SetVector<FunctionDecl *> functions;
  forEachFunction(context, [&](FunctionDecl &function) {
    if (isHostOnly(function) && !hasDeviceTwin(function))
      functions.insert(&function);
    else if (isHostOnly(function) && !function.hasAttr<CUDAHostAttr>())
      add(function, static_cast<CUDAHostAttr *>(nullptr));
  });
  for (FunctionDecl *function : functions) {
    if (auto *host = function->getAttr<CUDAHostAttr>()) {
      function->dropAttr<CUDAHostAttr>();
      undo.emplace_back([=] { function->addAttr(host); });
    }
    // A virtual table has only the device's methods, and must not be left to
    // the file that defines the first of them.
    auto *method = dyn_cast<CXXMethodDecl>(function);
    bool isVirtual = method && method->isVirtual();
    if (isVirtual) {
      add(*function, static_cast<CUDADeviceAttr *>(nullptr));
      context.setNonKeyFunction(cast<CXXMethodDecl>(method->getFirstDecl()));
    }
    if ((isVirtual || function->doesThisDeclarationHaveABody()) &&
        !function->isInlined()) {
      function->setInlineSpecified(true);
      undo.emplace_back([=] { function->setInlineSpecified(false); });
    }
  }
  compiler.getLangOpts().HIPStdPar = true;
  generate();
  for (const std::function<void()> &step : undo)
    step();
}

void allowThrows(CompilerInstance &compiler) {
  for (auto &[function, held] : compiler.getSema().DeviceDeferredDiags)
    llvm::erase_if(held, [](const PartialDiagnosticAt &each) {
      return each.second.getDiagID() == diag::err_cuda_device_exceptions;
    });
}

static bool readsLongDoubleBits(const Stmt *statement) {
  auto *member = dyn_cast_if_present<MemberExpr>(statement);
  auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
  if (field && field->getParent()->isUnion() &&
      field->getType()->isSpecificBuiltinType(BuiltinType::LongDouble))
    return true;
  return statement && llvm::any_of(statement->children(), readsLongDoubleBits);
}

void markLongDoubleUnions(llvm::Module &module, CodeGenerator &generator) {
  for (llvm::Function &function : module) {
    const Decl *definition =
        function.isDeclaration()
            ? nullptr
            : generator.GetDeclForMangledName(function.getName());
    if (!definition || !readsLongDoubleBits(definition->getBody()))
      continue;
    llvm::IRBuilder<> builder(&*function.front().getFirstNonPHIOrDbgOrAlloca());
    if (llvm::DISubprogram *source = function.getSubprogram())
      builder.SetCurrentDebugLocation(llvm::DILocation::get(
          module.getContext(), source->getLine(), 0, source));
    builder.CreateCall(
        module.getOrInsertFunction(longDoubleBitsMarker, builder.getVoidTy()));
  }
}

void markHostCode(llvm::Module &device, CodeGenerator &generator) {
  for (llvm::GlobalObject &global : device.global_objects()) {
    const Decl *declaration = generator.GetDeclForMangledName(global.getName());
    auto *function = dyn_cast<llvm::Function>(&global);
    auto *variable = dyn_cast<llvm::GlobalVariable>(&global);
    // Clang itself names the runtime for exceptions and complex numbers.
    bool isRuntime = global.getName().starts_with("__cxa_") ||
                     global.getName().starts_with("_ZTI") ||
                     global.getName().starts_with("_ZTS") ||
                     global.getName().contains("__cxxabiv1");
    bool isHosts =
        declaration
            ? llvm::none_of(
                  declaration->redecls(),
                  [](const Decl *each) {
                    return each->hasAttr<CUDADeviceAttr>() ||
                           each->hasAttr<CUDAGlobalAttr>() ||
                           each->hasAttr<CUDASharedAttr>() ||
                           (each->hasAttr<CUDAConstantAttr>() &&
                            !each->getAttr<CUDAConstantAttr>()->isImplicit());
                  })
            : isRuntime || global.getName().starts_with("__mul") ||
                  global.getName().starts_with("__div");
    if (auto *defined = dyn_cast_if_present<FunctionDecl>(declaration);
        defined && isHosts && hasDeviceTwin(*defined))
      isHosts = false;
    if (!isHosts || (variable && !isRuntime && !global.isDeclaration()))
      continue;
    if (function)
      function->addFnAttr(hostAttribute);
    else if (variable)
      variable->addAttribute(hostAttribute);
    if (function && function->hasWeakAnyLinkage())
      function->deleteBody();
    if (!global.isDeclaration()) {
      global.setComdat(nullptr);
      global.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
}

} // namespace gpurw
