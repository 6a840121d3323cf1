//===- Findings.cpp - A plan as its readers see it ------------------------===//

#include "gpu-rewrite/Plan/Findings.h"
#include "gpu-rewrite/Plan/Conventions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <memory>

using namespace llvm;

namespace gpurw {

std::vector<const Decision *> listSites(const Plan &plan) {
  // A variable has a decision for each access. The weightiest speaks for all.
  auto getKey = [](const Decision *decision) {
    return std::tuple_cat(
        std::tie(decision->position, decision->kernel, decision->callPath,
                 decision->place.site, decision->aspect),
        std::tuple(decision->isVariable ? Rule::Policy : decision->rule));
  };
  auto getOrder = [&](const Decision *decision) {
    return std::tuple(getKey(decision), decision->isNarrowed(), decision->rule,
                      decision);
  };
  std::vector<const Decision *> sites;
  for (const Decision &decision : plan.getDecisions())
    if ((decision.isOperation || decision.isVariable) && isNews(decision))
      sites.push_back(&decision);
  llvm::sort(sites,
             [&](auto *a, auto *b) { return getOrder(a) < getOrder(b); });
  sites.erase(
      unique(sites, [&](auto *a, auto *b) { return getKey(a) == getKey(b); }),
      sites.end());
  return sites;
}

size_t Hazard::countOperations() const {
  std::set<std::pair<SourcePosition, SiteId>> sites;
  for (const Decision *decision : kept)
    sites.emplace(decision->position, decision->place.site);
  return sites.size();
}

std::vector<Hazard> rankHazards(const Plan &plan) {
  std::map<std::tuple<std::string, unsigned, Rule>, Hazard> byLine;
  for (const Decision &decision : plan.getDecisions()) {
    const SourcePosition &origin = decision.origin;
    if (decision.aspect == Aspect::Float && decision.isOperation &&
        isNews(decision) && isNumerical(decision.rule))
      byLine
          .try_emplace({origin.file, origin.line, decision.rule},
                       Hazard{origin, decision.rule, {}, 0, ""})
          .first->second.kept.push_back(&decision);
  }
  std::vector<Hazard> hazards;
  for (Hazard &hazard : make_second_range(byLine)) {
    std::map<std::string, double> gains;
    for (const Decision *decision : hazard.kept) {
      if (double gain = gains[decision->kernel] += decision->gain;
          gain >= hazard.gain) {
        hazard.gain = gain;
        hazard.kernel = decision->kernel;
      }
    }
    hazards.push_back(std::move(hazard));
  }
  llvm::sort(hazards);
  return hazards;
}

static StringRef describeOutcome(const Decision &decision) {
  if (decision.rule == Rule::Promotion)
    return "float code runs in FP64";
  if (decision.rule == Rule::FloatPair)
    return "compensated";
  if (decision.aspect == Aspect::Math)
    return decision.isNarrowed() ? "made cheaper" : "kept the library function";
  if (decision.outcome == Outcome::Refused)
    return "not edited";
  if (decision.aspect == Aspect::Integer)
    return decision.isNarrowed() ? "narrowed to 32 bits" : "kept in 64 bits";
  return decision.isNarrowed() ? "narrowed to float" : "kept in double";
}

std::string describe(const Decision &decision) {
  return describeOutcome(decision).str() + ": " + decision.reason;
}

StringRef getName(Aspect aspect) {
  return std::array{"float", "integer", "math"}[static_cast<size_t>(aspect)];
}

StringRef getName(Outcome outcome) {
  return std::array{"narrowed", "kept",
                    "refused"}[static_cast<size_t>(outcome)];
}

StringRef getName(Ground ground) {
  return std::array{"proven", "guarded",
                    "assumed"}[static_cast<size_t>(ground)];
}

std::string getDisplayName(const std::string &fullSymbol) {
  std::string symbol = StringRef(fullSymbol).split(privateMark).first.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction())
    return symbol;
  std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionName(nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

} // namespace gpurw
