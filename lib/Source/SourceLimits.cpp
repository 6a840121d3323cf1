//===- SourceLimits.cpp - Refuses source that is too large ----------------===//
//
// Tokens are counted as the parser takes them, since a check of the finished
// tree would come after the stack or the memory has run out.
//
//===----------------------------------------------------------------------===//

#include "gpu-rewrite/Source/SourceLimits.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace gpurw {

static constexpr size_t mostTokens = 50'000'000;
static constexpr size_t mostStatements = 1'000'000;
static constexpr size_t deepestCode = 50'000;

namespace {

/// Estimates the depth of the syntax tree. Each operator and keyword that is
/// still open may add a level, and so does each link of a chain of `else if`.
class Nesting {
public:
  void take(const Token &token);
  size_t getDepth() const { return outer + inner.operators + inner.branches; }

private:
  struct Bracket {
    size_t operators = 0;
    size_t branches = 0;
  };

  SmallVector<Bracket> around;
  /// The sum over `around`.
  size_t outer = 0;
  Bracket inner;
  bool followsStatement = false;
};

} // namespace

void Nesting::take(const Token &token) {
  if (token.is(tok::kw_else))
    ++inner.branches;
  else if (followsStatement)
    inner.branches = 0;
  followsStatement = token.isOneOf(tok::semi, tok::r_brace);

  if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
    ++inner.operators;
    outer = getDepth();
    around.push_back(std::exchange(inner, {}));
  } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) {
    inner = around.empty() ? Bracket() : around.pop_back_val();
    outer -= inner.operators + inner.branches;
  } else if (!token.isOneOf(tok::identifier, tok::kw_else) &&
             !token.isLiteral()) {
    ++inner.operators;
  }
  if (followsStatement || token.is(tok::comma))
    inner.operators = 0;
}

namespace {

class SourceMeter {
public:
  /// Returns the limit that `token` passes, or nothing.
  std::string take(const Token &token) {
    nesting.take(token);
    statements += token.is(tok::semi);
    if (nesting.getDepth() > deepestCode)
      return llvm::formatv("this is nested deeper than the limit of {0:N} "
                           "levels; split the expression or the chain of 'if'",
                           deepestCode);
    if (statements > mostStatements)
      return llvm::formatv("with its headers and macros, the file passes the "
                           "limit of {0:N} statements; split it",
                           mostStatements);
    if (++tokens > mostTokens)
      return llvm::formatv("with its headers and macros, the file passes the "
                           "limit of {0:N} tokens; split it",
                           mostTokens);
    return "";
  }

private:
  Nesting nesting;
  size_t statements = 0;
  size_t tokens = 0;
};

} // namespace

void limitSource(Preprocessor &preprocessor,
                 std::function<void(const Token &)> watcher) {
  preprocessor.setTokenWatcher(
      [&diagnostics = preprocessor.getDiagnostics(),
       watcher = std::move(watcher), meter = SourceMeter(),
       excess = std::string()](const Token &token) mutable {
        if (excess.empty()) {
          excess = meter.take(token);
          if (excess.empty()) {
            if (watcher)
              watcher(token);
            return;
          }
          diagnostics.Report(
              token.getLocation(),
              diagnostics.getCustomDiagID(DiagnosticsEngine::Fatal, "%0"))
              << excess;
        }
        // The parser reads on after a fatal error. It stops as it does at its
        // own limit on brackets, by finding the end of the file.
        const_cast<Token &>(token).setKind(tok::eof);
      });
}

} // namespace gpurw
