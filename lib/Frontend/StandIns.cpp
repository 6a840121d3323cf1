//===- StandIns.cpp - Text that Clang takes for what it refuses -----------===//

#include "gpu-rewrite/Frontend/StandIns.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace gpurw {

static constexpr char percentStandIn = '\x01';

/// nvcc_compat.h defines these as macros, which make a marked local variable.
static constexpr std::pair<StringRef, StringRef> keywordStandIns[] = {
    {"__shared__", "GPURW_SHRD"}, {"static", "GPURWS"}};
static constexpr std::pair<StringRef, StringRef> managedStandIn{"((managed))",
                                                                "((GPURW_M))"};
static constexpr StringRef sharedAnnotation = "gpurw.shared";

static void replaceAll(std::string &text, StringRef old,
                       StringRef replacement) {
  for (size_t at = text.find(old); at != std::string::npos;
       at = text.find(old, at + 1))
    text.replace(at, old.size(), replacement);
}

static void joinChevrons(StringRef text, std::string &adapted) {
  static const llvm::Regex launch(
      "^(<<[ \t]*<)[^;]*(>>[ \t]*>)[[:space:]]*\\(");
  SmallVector<StringRef> match;
  for (size_t at = text.find("<<"); at != StringRef::npos;
       at = text.find("<<", at + 2))
    if (text.drop_front(at + 2).ltrim(" \t").starts_with("<") &&
        !text.take_front(at).rtrim().ends_with("operator") &&
        launch.match(text.substr(at).split(';').first, &match))
      for (StringRef chevrons : ArrayRef(match).drop_front())
        adapted.replace(chevrons.data() - text.data(), chevrons.size(),
                        std::string(3, chevrons.front()) +
                            std::string(chevrons.size() - 3, ' '));
}

/// `code` is what follows the parenthesis of an `asm`, up to its operands.
static void hidePercents(llvm::MutableArrayRef<char> code) {
  StringRef text(code.data(), code.size());
  SmallVector<size_t> found;
  bool isQuoted = false;
  size_t at = 0;
  for (; at + 2 < text.size() &&
         (isQuoted || !StringRef(":);").contains(text[at]));
       ++at) {
    StringRef rest = text.drop_front(at);
    if (!isQuoted && (rest.starts_with("//") || rest.starts_with("/*")))
      at = std::min(text.find(rest[1] == '/' ? "\n" : "*/", at + 2),
                    text.size());
    else if (rest[0] == '\\' || rest.starts_with("%%"))
      ++at;
    // One letter and a number is an operand with a modifier.
    else if (isQuoted && rest[0] == '%' && isAsciiIdentifierStart(rest[1]) &&
             !isDigit(rest[2]) && rest[2] != '[')
      found.push_back(at);
    else
      isQuoted ^= rest[0] == '"';
  }
  // Without operands, `%` has no meaning to Clang.
  if (text.substr(at).starts_with(":"))
    for (size_t percent : found)
      code[percent] = percentStandIn;
}

static void adaptAssembly(StringRef text, std::string &adapted) {
  for (size_t at = text.find("asm"); at != StringRef::npos;
       at = text.find("asm", at + 3)) {
    StringRef rest = text.drop_front(at + 3).ltrim("_ \t\r\n");
    rest.consume_front("volatile");
    rest = rest.ltrim("_ \t\r\n");
    if ((at == 0 || !isAlphanumeric(text[at - 1])) && rest.consume_front("("))
      hidePercents(llvm::MutableArrayRef(adapted.data(), adapted.size())
                       .take_back(rest.size()));
  }
}

/// A deduction guide is `name(...) -> name<...>`. Clang makes it serve both
/// sides.
static void adaptDeductionGuides(StringRef text, std::string &adapted) {
  for (StringRef space : {"__host__", "__device__", "_CCCL_HOST"}) {
    for (size_t at = text.find(space); at != StringRef::npos;
         at = text.find(space, at + 1)) {
      StringRef rest = text.drop_front(at + space.size());
      if (rest.empty() || !isWhitespace(rest.front()))
        continue;
      rest = rest.ltrim();
      StringRef name =
          rest.take_while([](char c) { return isAsciiIdentifierContinue(c); });
      if (name.empty() || !rest.drop_front(name.size()).starts_with("("))
        continue;
      auto [head, result] =
          rest.take_front(rest.find_first_of(";{")).rsplit("->");
      if (result = result.ltrim(); head.rtrim().ends_with(")") &&
                                   result.consume_front(name) &&
                                   result.starts_with("<"))
        adapted.replace(at, space.size(), space.size(), ' ');
    }
  }
}

std::string adaptText(StringRef text, const std::set<unsigned> &sharedObjects) {
  std::string adapted = text.str();
  joinChevrons(text, adapted);
  adaptAssembly(text, adapted);
  adaptDeductionGuides(text, adapted);
  replaceAll(adapted, managedStandIn.first, managedStandIn.second);
  for (StringRef declaration :
       {"extern const dim3 blockDim;", "extern const uint3 threadIdx;"})
    replaceAll(adapted, declaration, std::string(declaration.size(), ' '));
  for (unsigned name : sharedObjects) {
    size_t begin = text.take_front(name).rfind(keywordStandIns[0].first);
    if (begin == StringRef::npos || text.slice(begin, name).contains(';'))
      continue;
    begin = text.take_front(begin).find_last_of(";{}\n") + 1;
    for (auto [keyword, standIn] : keywordStandIns)
      if (size_t at = text.take_front(name).find(keyword, begin);
          at != StringRef::npos &&
          !isAsciiIdentifierContinue(text[at + keyword.size()]))
        adapted.replace(at, keyword.size(), standIn);
  }
  return adapted;
}

void restoreText(std::string &text) {
  std::ranges::replace(text, percentStandIn, '%');
  for (auto [keyword, standIn] : keywordStandIns)
    replaceAll(text, standIn, keyword);
  replaceAll(text, managedStandIn.second, managedStandIn.first);
}

namespace {

struct SharedRestorer : DynamicRecursiveASTVisitor {
  SharedRestorer() {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

  bool VisitVarDecl(VarDecl *variable) override {
    auto *mark = variable->getAttr<AnnotateAttr>();
    if (!mark || mark->getAnnotation() != sharedAnnotation)
      return true;
    variable->dropAttr<AnnotateAttr>();
    variable->setStorageClass(SC_Static);
    variable->addAttr(
        CUDASharedAttr::CreateImplicit(variable->getASTContext()));
    return true;
  }

  bool VisitLambdaExpr(LambdaExpr *lambda) override {
    for (const LambdaCapture &capture : lambda->captures()) {
      if (capture.getCaptureKind() != LCK_ByCopy ||
          !capture.getCapturedVar()->hasAttr<CUDASharedAttr>())
        continue;
      DiagnosticsEngine &diagnostics =
          capture.getCapturedVar()->getASTContext().getDiagnostics();
      diagnostics.Report(
          capture.getLocation(),
          diagnostics.getCustomDiagID(
              DiagnosticsEngine::Error,
              "Clang would copy this __shared__ object, which has a "
              "constructor, into the lambda; capture with [&]"));
    }
    return true;
  }
};

} // namespace

void restoreSharedObjects(ASTContext &context) {
  SharedRestorer().TraverseAST(context);
}

void restoreAssembly(llvm::Module &module) {
  for (llvm::Function &function : module) {
    for (llvm::Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<llvm::CallBase>(&instruction);
      auto *old =
          call ? dyn_cast<llvm::InlineAsm>(call->getCalledOperand()) : nullptr;
      if (!old || !old->getAsmString().contains(percentStandIn))
        continue;
      std::string code = old->getAsmString().str();
      restoreText(code);
      call->setCalledOperand(llvm::InlineAsm::get(
          old->getFunctionType(), code, old->getConstraintString(),
          old->hasSideEffects(), old->isAlignStack(), old->getDialect(),
          old->canThrow()));
    }
  }
}

} // namespace gpurw
