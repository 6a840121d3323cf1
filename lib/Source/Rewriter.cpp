//===- Rewriter.cpp - The drafts of one file ------------------------------===//

#include "BodyRewriter.h"
#include "GuardedKernels.h"
#include "Twins.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace gpurw {

namespace {

class Drafter {
public:
  Drafter(const SourceUnit &unit, const Changes &changes, unsigned index)
      : text(unit), inventory(unit),
        plain(unit, inventory, changes, index, /*isGuarded=*/false),
        guarded(unit, inventory, changes, index, /*isGuarded=*/true) {}

  std::vector<Draft> run();

private:
  /// One declaration that holds text of a function.
  struct Subject {
    const FunctionDecl *function;
    const FunctionDecl *declaration;
    const FunctionChange &change;

    bool isDefinition() const {
      return declaration->doesThisDeclarationHaveABody();
    }
  };

  Editor rewrite(const Subject &subject, const NewTypes &types) const;
  Draft &add(const Subject &subject, StringRef version, const Editor &edits);
  void addCopy(const Subject &subject, StringRef version, const Editor &edits,
               std::optional<Copy> copy);
  void addTwin(const Subject &subject, const std::string &name,
               const NewTypes &types);
  void addDeviceBranch(const Subject &subject);
  void addGuardedKernel(const Subject &subject);
  void addLaunches(const FunctionDecl *kernel, const FunctionChange &change);

  SourceText text;
  Inventory inventory;
  NewTypes plain;
  NewTypes guarded;
  std::vector<Draft> drafts;
};

} // namespace

Editor Drafter::rewrite(const Subject &subject, const NewTypes &types) const {
  Editor edits(text);
  BodyRewriter rewriter(text, types, subject.change, edits);
  rewriter.rewriteSignature(subject.declaration, subject.function);
  if (subject.isDefinition())
    rewriter.rewriteDefinition(subject.function);
  return edits;
}

Draft &Drafter::add(const Subject &subject, StringRef version,
                    const Editor &edits) {
  Draft &draft = drafts.emplace_back(edits.finish());
  draft.function = subject.change.key;
  draft.key = (text.getKey(subject.declaration->getLocation()) + "|" +
               draft.function + "|" + version)
                  .str();
  return draft;
}

void Drafter::addCopy(const Subject &subject, StringRef version,
                      const Editor &edits, std::optional<Copy> copy) {
  Draft &draft = add(subject, version, edits);
  draft.hasFailed |= !copy;
  draft.copy = std::move(copy);
}

void Drafter::addTwin(const Subject &subject, const std::string &name,
                      const NewTypes &types) {
  const FunctionDecl *declaration = subject.declaration;
  const SourceManager &sources =
      declaration->getASTContext().getSourceManager();
  if (!text.isPlain(declaration->getLocation()) ||
      declaration->isLocalExternDecl() || declaration->getFriendObjectKind() ||
      (subject.change.isTwinLocal &&
       (!sources.isWrittenInMainFile(declaration->getLocation()) ||
        !subject.function->doesThisDeclarationHaveABody())))
    return;
  Editor edits = rewrite(subject, types);
  std::optional<Copy> copy =
      makeTwin(declaration, name, subject.change.isTwinLocal, text, edits);
  addCopy(subject, name, edits, std::move(copy));
  drafts.back().isForGuard = &types == &guarded;
}

void Drafter::addDeviceBranch(const Subject &subject) {
  Editor edits = rewrite(subject, plain);
  Editor original(text);
  if (edits.size() == 0) {
    add(subject, "device", edits);
    return;
  }
  addCopy(subject, "device", edits,
          makeDeviceBranch(subject.function, text, original));
  add(subject, "host", original);
}

void Drafter::addGuardedKernel(const Subject &subject) {
  Editor fallback(text);
  Editor edits = rewrite(subject, guarded);
  std::optional<Copy> copy = makeGuardedKernel(subject.function, subject.change,
                                               text, edits, fallback);
  addCopy(subject, "guarded", edits, std::move(copy));
  drafts.back().isForGuard = true;
  add(subject, "fallback", fallback).isForGuard = true;
}

void Drafter::addLaunches(const FunctionDecl *kernel,
                          const FunctionChange &change) {
  for (const CUDAKernelCallExpr *launch : inventory.launches.lookup(kernel)) {
    Editor edits(text);
    if (rewriteLaunch(launch, change, text, edits))
      add({kernel, kernel, change}, text.getKey(launch->getRParenLoc()), edits)
          .isForGuard = true;
  }
}

std::vector<Draft> Drafter::run() {
  for (const FunctionDecl *function :
       llvm::drop_begin(llvm::make_first_range(inventory.functions))) {
    const FunctionChange &change = plain.getChange(function);
    if (change.guard && change.guard->isOnHost &&
        function->doesThisDeclarationHaveABody())
      addLaunches(function, change);
    if (change.placement == Placement::Nowhere || change.isPartOfOwner)
      continue;
    // The instance of a lambda is its own declaration, and has its types filled
    // in.
    const FunctionDecl *pattern =
        isLambdaCallOperator(function) ? function : getPattern(function);
    for (const FunctionDecl *declaration : pattern->redecls()) {
      Subject subject{function, declaration, change};
      // A specialisation that is written out has an implicit declaration in the
      // same place.
      if (subject.isDefinition()
              ? !function->doesThisDeclarationHaveABody()
              : declaration != pattern &&
                    declaration->getLocation() == pattern->getLocation())
        continue;
      if (change.placement == Placement::InPlace)
        add(subject, "", rewrite(subject, plain));
      else if (!change.twinName.empty())
        addTwin(subject, change.twinName, plain);
      else if (change.placement == Placement::DeviceBranch &&
               subject.isDefinition())
        addDeviceBranch(subject);
      if (change.guard && subject.isDefinition())
        addGuardedKernel(subject);
      else if (!change.guard && !change.guardedName.empty())
        addTwin(subject, change.guardedName, guarded);
    }
  }
  return std::move(drafts);
}

std::vector<Draft> draftUnit(const SourceUnit &unit, const Changes &changes,
                             unsigned index) {
  return Drafter(unit, changes, index).run();
}

} // namespace gpurw
