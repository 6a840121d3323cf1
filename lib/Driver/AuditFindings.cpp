//===- AuditFindings.cpp - What an audit finds in one file ----------------===//

#include "AuditFindings.h"
#include "Tasks.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "gpu-rewrite/Target/WideWork.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace gpurw {
namespace {

using Line = std::pair<std::string, unsigned>;

/// A plan's decisions about operations, by site.
class Decisions {
public:
  explicit Decisions(const Plan &plan) {
    for (const Decision &decision : plan.getDecisions())
      if (decision.place.site != noSite && decision.aspect != Aspect::Math)
        bySite[decision.place.site].push_back(&decision);
  }

  const Decision *find(ArrayRef<SiteId> sites,
                       function_ref<bool(const Decision &)> matches) const {
    for (SiteId site : sites)
      for (const Decision *decision : bySite.lookup(site))
        if (matches(*decision))
          return decision;
    return nullptr;
  }

  /// A decision by which a rule or the user keeps one of `sites`.
  const Decision *findHold(ArrayRef<SiteId> sites) const {
    return find(sites, [](const Decision &decision) {
      return isNumerical(decision.rule) || decision.rule == Rule::KeepComment;
    });
  }

private:
  DenseMap<SiteId, SmallVector<const Decision *, 1>> bySite;
};

class Auditor {
public:
  explicit Auditor(const Plan &plan) : decisions(plan) {}

  void addAccident(const DoubleExpression &accident,
                   const WideInstruction &work, Fix fix);
  void addOther(const WideInstruction &work,
                const DoubleExpression *expression);

  /// By line, and by whether they are about integers.
  std::map<std::pair<Line, bool>, Finding> findings;

private:
  Finding start(const WideInstruction &work) const;

  Decisions decisions;
};

} // namespace

static Line getLine(const SourcePosition &position) {
  return {position.file, position.line};
}

/// The fixes of the accidents among `expressions`. One that a rule of `plan`
/// keeps in double has an obstacle.
static std::vector<std::pair<const DoubleExpression *, Fix>>
findSafeFixes(const SourceUnit &source, ArrayRef<DoubleExpression> expressions,
              const DenseSet<const clang::Decl *> &reached, const Plan &plan) {
  Decisions decisions(plan);
  std::vector<const DoubleExpression *> safe;
  std::vector<std::pair<const DoubleExpression *, Fix>> fixes;
  for (const DoubleExpression &expression : expressions) {
    if (!expression.isAccident || !reached.contains(expression.function))
      continue;
    if (const Decision *hold = decisions.findHold(expression.sites))
      fixes.emplace_back(&expression,
                         Fix{{},
                             hold->reason + ", at line " +
                                 std::to_string(hold->origin.line) + " [" +
                                 getRuleName(hold->rule).str() + "]"});
    else
      safe.push_back(&expression);
  }
  for (auto [accident, fix] : zip(safe, findFixes(source, safe)))
    fixes.emplace_back(accident, std::move(fix));
  return fixes;
}

Finding Auditor::start(const WideInstruction &work) const {
  Finding finding;
  Decision &decision = finding.decision;
  decision.position = work.position;
  decision.kernel = work.kernel;
  decision.isOperation = true;
  decision.place.site = noSite;
  if (const Decision *known =
          decisions.find(work.site, [](const Decision &) { return true; })) {
    decision.callPath = known->callPath;
    decision.kernel = known->kernel;
  }
  return finding;
}

void Auditor::addAccident(const DoubleExpression &accident,
                          const WideInstruction &work, Fix fix) {
  Finding finding = start(work);
  Decision &decision = finding.decision;
  finding.function = accident.functionName;
  finding.fixes.emplace_back(accident.position, std::move(fix));
  decision.position = accident.position;
  decision.rule = Rule::Promotion;
  decision.reason = accident.cause;
  // Where the hazard lies in the expression itself, its double does a job.
  const Decision *hold = decisions.findHold(accident.sites);
  if (hold && (hold->rule == Rule::KeepComment ||
               getLine(hold->origin) == getLine(hold->position))) {
    decision.rule = hold->rule;
    decision.reason += ", and " + hold->reason;
    decision.origin = hold->origin;
  }
  auto [entry, isNew] =
      findings.try_emplace({getLine(decision.position), false}, finding);
  Finding &known = entry->second;
  if (isNew || decision.rule != Rule::Promotion)
    return;
  if (known.decision.rule != Rule::Promotion) {
    known = std::move(finding);
    return;
  }
  append_range(known.fixes, finding.fixes);
}

void Auditor::addOther(const WideInstruction &work,
                       const DoubleExpression *expression) {
  using enum WideInstruction::Kind;
  Finding finding = start(work);
  Decision &decision = finding.decision;
  decision.rule = work.kind == Integer ? Rule::WideInteger : Rule::Deliberate;
  if (work.kind == Integer) {
    decision.aspect = Aspect::Integer;
    decision.reason = "a 64-bit product or division takes several instructions";
  } else if (expression) {
    decision.reason = expression->cause;
  } else {
    decision.reason = work.kind == Conversion
                          ? "a value is converted to or from double"
                          : "a library computes in double here";
  }
  findings.try_emplace({getLine(decision.position), work.kind == Integer},
                       std::move(finding));
}

static std::vector<Finding>
combine(const SourceUnit &source, const DenseSet<const clang::Decl *> &reached,
        const Plan &plan, ArrayRef<WideInstruction> work) {
  std::vector<DoubleExpression> expressions =
      findDoubleExpressions(source.context, source.sites);
  DenseMap<SiteId, const DoubleExpression *> expressionOfSite;
  for (const DoubleExpression &expression : expressions)
    for (SiteId site : expression.sites)
      expressionOfSite[site] = &expression;
  DenseMap<const DoubleExpression *, const WideInstruction *> survivors;
  for (const WideInstruction &instruction : work)
    if (instruction.kind == WideInstruction::Kind::Double)
      survivors.try_emplace(expressionOfSite.lookup(instruction.site),
                            &instruction);

  Auditor auditor(plan);
  std::set<Line> explained;
  for (auto &[accident, fix] :
       findSafeFixes(source, expressions, reached, plan)) {
    if (const WideInstruction *survivor = survivors.lookup(accident)) {
      auditor.addAccident(*accident, *survivor, std::move(fix));
      for (SiteId site : accident->sites)
        explained.insert(getLine(source.sites.getPosition(site)));
    }
  }
  // A line's arithmetic says more than its conversions do.
  for (bool conversions : {false, true}) {
    for (const WideInstruction &instruction : work) {
      const DoubleExpression *expression =
          expressionOfSite.lookup(instruction.site);
      if (conversions ==
              (instruction.kind == WideInstruction::Kind::Conversion) &&
          !(expression && expression->isAccident) &&
          !(conversions && explained.contains(getLine(instruction.position))))
        auditor.addOther(instruction, expression);
    }
  }
  std::vector<Finding> findings;
  append_range(findings, make_second_range(auditor.findings));
  return findings;
}

/// The findings in the text of one unit, which the kernels of other units may
/// reach too.
static std::vector<Finding>
examine(unsigned unit, const ParsedFile &parsed, ArrayRef<LinkedKernels> linked,
        ArrayRef<Plan> plans, ArrayRef<std::vector<WideInstruction>> work) {
  SourceUnit source = parsed.getSource();
  DenseSet<const clang::Decl *> reached;
  Plan all;
  std::vector<WideInstruction> own;
  for (auto [kernels, plan, instructions] : zip(linked, plans, work)) {
    if (!kernels.units.contains(unit))
      continue;
    for (const auto &[number, symbol] : kernels.reached)
      if (number == unit)
        reached.insert(parsed.findDefinition(symbol));
    for (Decision decision : plan.getDecisions()) {
      decision.place.copy = all.getDecisions().size();
      all.add(std::move(decision));
    }
    for (const WideInstruction &instruction : instructions)
      if (instruction.site == noSite ? kernels.unit == unit
                                     : source.sites.contains(instruction.site))
        own.push_back(instruction);
  }
  return combine(source, reached, all, own);
}

Expected<std::vector<AuditedFile>> auditProject(Session &session,
                                                Workspace &workspace) {
  std::vector<AuditedFile> audited(workspace.getMostUnits());
  if (Error error =
          workspace.read([&](unsigned unit, const ParsedFile &parsed) {
            SourceUnit source = parsed.getSource();
            audited[unit].macroUses =
                source.preprocessing.findPossibleMacroUses();
            audited[unit].instantiations = findInstantiations(
                source.context,
                findDoubleExpressions(source.context, source.sites));
          }))
    return error;
  std::vector<Plan> plans(workspace.linked.size());
  std::vector<std::vector<WideInstruction>> work(plans.size());
  if (Error error = runTasks(
          session, "planning", workspace.getKernelFiles(),
          [&](Session &worker, size_t index) {
            const LinkedKernels &kernels = workspace.linked[index];
            Error failure =
                workspace.findWideWork(worker, kernels).moveInto(work[index]);
            return failure || work[index].empty()
                       ? std::move(failure)
                       : workspace.plan(worker, kernels).moveInto(plans[index]);
          }))
    return error;

  std::set<unsigned> involved;
  for (auto [kernels, instructions] : zip(workspace.linked, work))
    if (!instructions.empty())
      involved.insert(kernels.units.begin(), kernels.units.end());
  if (Error error = workspace.revisit(
          to_vector(involved), [&](unsigned unit, const ParsedFile &parsed) {
            audited[unit].findings =
                examine(unit, parsed, workspace.linked, plans, work);
          }))
    return error;
  return audited;
}

} // namespace gpurw
