//===- NewTypes.cpp - The types that a plan gives to the text -------------===//

#include "NewTypes.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace gpurw {

static QualType getPlannedType(const Plan &plan, SiteId site,
                               const ASTContext &context) {
  if (plan.findNarrowedSite(site, Aspect::Float))
    return context.FloatTy;
  std::optional<Decision> integer =
      plan.findNarrowedSite(site, Aspect::Integer);
  if (!integer || !integer->fit.any())
    return {};
  return integer->fit.asSigned ? context.IntTy : context.UnsignedIntTy;
}

NewTypes::NewTypes(const SourceUnit &unit, const Editability &editability,
                   const Plan &plan)
    : unit(unit), plan(plan), inventory(editability.getInventory()) {
  addGroups(editability.getConstraints());
  nameTwins(editability);
}

/// A site that no code was generated for follows those that it is tied to.
void NewTypes::addGroups(const TextConstraints &constraints) {
  llvm::EquivalenceClasses<SiteId> groups;
  for (auto [a, b] : constraints.ties)
    groups.unionSets(a, b);
  for (auto [a, b] : constraints.ties)
    for (SiteId site : {a, b})
      if (QualType type = getPlannedType(plan, site, unit.context);
          !type.isNull() && !typeOfTiedSite.contains(site))
        for (SiteId member : groups.members(site))
          typeOfTiedSite[member] = type;
}

QualType NewTypes::get(const void *node) const {
  SiteId site = unit.sites.get(node);
  auto tied = typeOfTiedSite.find(site);
  return tied != typeOfTiedSite.end()
             ? tied->second
             : getPlannedType(plan, site, unit.context);
}

std::optional<Decision> NewTypes::getCheaperMath(const Expr *expression) const {
  return plan.findNarrowedSite(unit.sites.get(expression), Aspect::Math);
}

StringRef NewTypes::getTwinName(const FunctionDecl *function) const {
  auto found = twinNames.find(function);
  return found == twinNames.end() ? "" : StringRef(found->second);
}

std::string NewTypes::qualifyIfHidden(const std::string &name) const {
  return unit.context.getLangOpts().CPlusPlus &&
                 inventory.declaredNames.contains(name)
             ? "::" + name
             : name;
}

bool NewTypes::changes(const FunctionDecl *function,
                       const Contents &contents) const {
  auto isRetyped = [&](const void *node) { return !get(node).isNull(); };
  return isRetyped(function) || llvm::any_of(contents.variables, isRetyped) ||
         llvm::any_of(contents.expressions,
                      [&](const Expr *expression) {
                        return isRetyped(expression) ||
                               getCheaperMath(expression);
                      }) ||
         llvm::any_of(contents.references, [&](const Reference &reference) {
           return twinNames.contains(reference.target);
         });
}

void NewTypes::nameTwins(const Editability &editability) {
  llvm::StringSet<> taken;
  auto isFree = [&](const std::string &name) {
    return unit.context.Idents.find(name) == unit.context.Idents.end() &&
           taken.insert(name).second;
  };
  // A function that only calls a twin needs one of its own.
  for (size_t before = SIZE_MAX; before != twinNames.size();) {
    before = twinNames.size();
    for (const auto &[function, status] : editability.getFunctions()) {
      if (!status.isShared || !status.obstacle.empty() ||
          twinNames.contains(function) ||
          !changes(function, inventory.functions.find(function)->second))
        continue;
      std::string base = (function->getName() + "_f32").str();
      std::string name = base;
      for (unsigned number = 2; !isFree(name); ++number)
        name = base + "_" + std::to_string(number);
      twinNames[function] = name;
    }
  }
}

} // namespace gpurw
