//===- NewTypes.cpp - The changes, by declaration and expression ----------===//

#include "NewTypes.h"

using namespace clang;

namespace gpurw {

SiteChange NewTypes::find(SiteId site) const {
  auto found = changes.sites.find(site);
  return found == changes.sites.end() ? SiteChange() : found->second;
}

QualType NewTypes::getOfSite(SiteId site) const {
  SiteChange change = find(site);
  if (change.becomesFloat)
    return unit.context.FloatTy;
  if (IntegerFit fit = getFit(change); fit.any())
    return fit.asSigned ? unit.context.IntTy : unit.context.UnsignedIntTy;
  return {};
}

const FunctionChange &NewTypes::getChange(const FunctionDecl *function) const {
  function = identify(function);
  return changes.functions[index][inventory.functions.contains(function)
                                      ? inventory.getNumber(function)
                                      : 0];
}

QualType NewTypes::getParameter(const FunctionDecl *function,
                                unsigned number) const {
  const std::vector<SiteId> &parameters = getChange(function).parameters;
  return number < parameters.size() ? getOfSite(parameters[number])
                                    : QualType();
}

StringRef NewTypes::getTwinName(const FunctionDecl *function) const {
  const FunctionChange &change = getChange(function);
  return isGuarded && !change.guardedName.empty() && !change.guard
             ? change.guardedName
             : change.twinName;
}

std::string NewTypes::qualifyIfHidden(const std::string &name) const {
  return unit.context.getLangOpts().CPlusPlus &&
                 inventory.declaredNames.contains(name)
             ? "::" + name
             : name;
}

} // namespace gpurw
