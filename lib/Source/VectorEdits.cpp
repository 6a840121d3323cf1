//===- VectorEdits.cpp - Edits of double2 and its kin ---------------------===//

#include "BodyRewriter.h"
#include "Vectors.h"

using namespace clang;

namespace gpurw {

std::string BodyRewriter::spellLike(QualType old, QualType narrow) const {
  unsigned count = countDoubles(old);
  return count > 0 ? "float" + std::to_string(count) : spell(narrow);
}

bool BodyRewriter::isFloatVector(const Expr *source) const {
  if (auto *use = dyn_cast<DeclRefExpr>(source))
    return !types.get(use->getDecl()).isNull();
  auto *call = dyn_cast<CallExpr>(source);
  return call && call->getDirectCallee() && !types.isKept(call) &&
         !types.getResult(call->getDirectCallee()).isNull();
}

void BodyRewriter::rewriteVector(const Expr *value, bool toFloat) {
  const Expr *source = getVectorSource(value);
  unsigned count = countDoubles(value->getType());
  if (toFloat && isVectorMaker(source)) {
    auto *call = dyn_cast<CallExpr>(source);
    if (!call)
      return rewriteInitializer(source, context.FloatTy, /*mustBeExact=*/false);
    edits.replace(find(call->getCallee()),
                  "make_float" + std::to_string(count));
    for (const Expr *member : call->arguments()) {
      loose.insert(getWritten(member));
      rewrite(member, context.FloatTy);
    }
    return;
  }
  size_t earlier = edits.size();
  rewrite(source);
  if (isFloatVector(source) == toFloat)
    return;
  std::optional<Piece> piece =
      canTakeApart(source, text) ? find(source) : std::nullopt;
  std::optional<std::string> name =
      piece ? edits.takeText(earlier, *piece) : std::nullopt;
  if (!name)
    return edits.fail();
  std::vector<std::string> members;
  for (char member : StringRef("xyzw").take_front(count))
    members.push_back(*name + "." + member);
  std::string type =
      toFloat ? "float" + std::to_string(count)
              : value->getType()->getAsRecordDecl()->getNameAsString();
  edits.replace(piece, "make_" + type + "(" + llvm::join(members, ", ") + ")");
}

} // namespace gpurw
