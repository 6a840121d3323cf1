//===- Search.cpp - Finds the cheapest trial that passes ------------------===//
//
// It begins with everything narrowed, and keeps what the blame points to. From
// the first trial that passes it takes steps that pass and cost no more, many
// at once where it can.
//
//===----------------------------------------------------------------------===//

#include "gpu-rewrite/Tuning/Search.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace gpurw {
namespace {

/// Sets the parts of `choice` that are there. For a buffer, an empty choice
/// lets it be narrowed.
struct Step {
  Anchor anchor;
  LineChoice choice;

  auto operator<=>(const Step &) const = default;
};

using Steps = std::vector<Step>;

class Search {
public:
  Search(Trials &trials, const Trial &first, const SearchSpace &space)
      : trials(trials), first(first), space(space) {}

  const Trial *run();

private:
  const Trial *attempt(ArrayRef<Candidate> candidates);
  Candidate take(const Trial &from, ArrayRef<Step> steps) const;
  bool isCheaper(const Trial &trial) const;
  bool adoptIfCheaper(const Trial *trial);
  Steps listSteps(const Trial &trial,
                  function_ref<std::optional<LineChoice>(const LineFacts &,
                                                         const LineChoice &)>
                      choose) const;
  Steps listReleases(const Trial &trial) const;
  Steps listIntrinsics(const Trial &trial, MathPolicy level) const;
  void begin();
  void retreat(const Trial &from);
  void advance(ArrayRef<Step> steps);
  void relax();
  void tryEach(ArrayRef<Steps> groups);
  void polish();
  void trade();
  void tryStorage();
  void tidy();

  Trials &trials;
  const Trial &first;
  const SearchSpace &space;
  const Trial *best = nullptr;
  /// What any trial has shown of a line.
  std::map<Anchor, double> gains;
  std::set<Anchor> sums;
  /// Steps that have failed alone, with the cost that each would have saved.
  std::map<Step, double> refused;
};

} // namespace

static constexpr unsigned repairRounds = 6;
/// Of the kinds of step that are tried one at a time.
static constexpr size_t mostSingleSteps = 8;
static constexpr double leastStorageGain = 0.02;

const Trial *Search::attempt(ArrayRef<Candidate> candidates) {
  const Trial *trial = trials.run(candidates);
  for (const LineFacts &line :
       trial ? ArrayRef(trial->lines) : ArrayRef<LineFacts>()) {
    gains[line.anchor] = std::max(gains[line.anchor], line.gain);
    if (line.isSum)
      sums.insert(line.anchor);
  }
  return trial;
}

static StringRef describe(const Step &step) {
  if (!step.anchor.buffer.empty())
    return step.choice.action ? "double storage" : "float storage";
  if (!step.choice.action)
    return step.choice.math == MathPolicy::Accurate ? "library functions"
                                                    : "intrinsics";
  if (step.choice.action == Action::Pair)
    return "a pair of floats";
  return step.choice.action == Action::Keep ? "double" : "float";
}

Candidate Search::take(const Trial &from, ArrayRef<Step> steps) const {
  Candidate next{from.tuning, ""};
  std::map<StringRef, std::vector<const Step *>> kinds;
  for (const Step &step : steps) {
    kinds[describe(step)].push_back(&step);
    LineChoice &choice = next.tuning.lines[step.anchor];
    if (step.choice.action == Action::Keep)
      choice = step.choice;
    else if (step.choice == LineChoice())
      next.tuning.lines.erase(step.anchor);
    else
      choice = {step.choice.action ? step.choice.action : choice.action,
                step.choice.math ? step.choice.math : choice.math};
  }
  for (const auto &[kind, same] : kinds) {
    const Anchor &anchor = same.front()->anchor;
    const LineFacts *line = from.findLine(anchor);
    std::string where =
        formatv("on {0} line{1}", same.size(), same.size() == 1 ? "" : "s");
    if (!anchor.buffer.empty())
      where = same.size() == 1 ? "for '" + anchor.buffer + "'"
                               : formatv("for {0} buffers", same.size()).str();
    else if (line && same.size() == 1)
      where = formatv("at {0}:{1}", anchor.file, line->position.line);
    next.purpose +=
        (next.purpose.empty() ? "" : ", ") + kind.str() + " " + where;
  }
  return next;
}

bool Search::isCheaper(const Trial &trial) const {
  return !best ||
         trial.verdict.getCost() < best->verdict.getCost() * (1 - space.margin);
}

bool Search::adoptIfCheaper(const Trial *trial) {
  bool isBetter = trial && trial->verdict.passes() && isCheaper(*trial);
  if (isBetter)
    best = trial;
  return isBetter;
}

/// Those that promise most come first.
Steps Search::listSteps(const Trial &trial,
                        function_ref<std::optional<LineChoice>(
                            const LineFacts &, const LineChoice &)>
                            choose) const {
  std::multimap<double, Step, std::greater<>> ranked;
  for (const LineFacts &line : trial.lines) {
    auto old = trial.tuning.lines.find(line.anchor);
    auto gain = gains.find(line.anchor);
    if (std::optional<LineChoice> choice = choose(
            line, old == trial.tuning.lines.end() ? LineChoice() : old->second);
        choice && !refused.contains({line.anchor, *choice}))
      ranked.emplace(gain == gains.end() ? 0 : gain->second,
                     Step{line.anchor, *choice});
  }
  Steps steps;
  append_range(steps, make_second_range(ranked));
  return steps;
}

Steps Search::listReleases(const Trial &trial) const {
  Steps steps = listSteps(
      trial,
      [&](const LineFacts &line,
          const LineChoice &old) -> std::optional<LineChoice> {
        if (old.action == Action::Keep || old.action == Action::Pair ||
            (line.isHeld && !old.action && space.variesFloats))
          return LineChoice{Action::Allow};
        return std::nullopt;
      });
  for (const Anchor &anchor : make_first_range(trial.tuning.lines))
    if (!anchor.buffer.empty() && !refused.contains({anchor, {}}))
      steps.push_back({anchor, {}});
  return steps;
}

Steps Search::listIntrinsics(const Trial &trial, MathPolicy level) const {
  return listSteps(trial,
                   [&](const LineFacts &line,
                       const LineChoice &old) -> std::optional<LineChoice> {
                     MathPolicy now = old.math.value_or(
                         trial.tuning.policy.math.value_or(MathPolicy::Fast));
                     if (space.variesMath && line.hasSlowMath && now < level &&
                         old.action != Action::Keep)
                       return LineChoice{{}, level};
                     return std::nullopt;
                   });
}

/// Keeps all that `from` has changed.
void Search::retreat(const Trial &from) {
  Steps steps = listSteps(from,
                          [](const LineFacts &line,
                             const LineChoice &) -> std::optional<LineChoice> {
                            if (line.isNarrowed || line.isUnprofitable ||
                                line.hasFastMath)
                              return LineChoice{Action::Keep};
                            return std::nullopt;
                          });
  for (const Anchor &buffer : from.buffers)
    steps.push_back({buffer, {Action::Keep}});
  Candidate careful = take(from, steps);
  if (adoptIfCheaper(attempt(careful)) || !space.variesMath)
    return;
  careful.tuning.policy.math = MathPolicy::Accurate;
  careful.purpose += ", library functions everywhere";
  adoptIfCheaper(attempt(careful));
}

void Search::begin() {
  adoptIfCheaper(attempt({{first.tuning, first.purpose}}));
  const Trial *bold = attempt(take(first, listReleases(first)));
  adoptIfCheaper(bold);
  if (bold)
    bold = attempt(take(*bold, listIntrinsics(*bold, MathPolicy::Fastest)));
  for (const Trial *start : {bold, &first})
    if (start && (start == bold || !best))
      adoptIfCheaper(
          repair(trials, *start, repairRounds, space.tolerance, &space).trial);
  if (!best)
    retreat(first);
}

/// Takes those of `steps` that it can, by halving. A step that gains nothing is
/// taken too, as it may let its neighbour gain.
void Search::advance(ArrayRef<Step> steps) {
  if (steps.empty())
    return;
  std::vector<Candidate> likely{take(*best, steps)};
  for (size_t size = steps.size() / 2; size > 0; size /= 2)
    likely.push_back(take(*best, steps.take_front(size)));
  const Trial *trial = attempt(likely);
  if (!trial)
    return;
  double cost = best->verdict.getCost();
  double saving = cost - trial->verdict.getCost();
  if (trial->verdict.passes() && saving >= 0) {
    best = trial;
  } else if (steps.size() == 1 || std::abs(saving) <= space.margin * cost) {
    for (const Step &step : steps)
      refused[step] = trial->verdict.passes() ? 0 : saving;
  } else {
    advance(steps.take_front(steps.size() / 2));
    advance(steps.drop_front(steps.size() / 2));
  }
}

void Search::relax() {
  advance(listReleases(*best));
  advance(listSteps(*best,
                    [&](const LineFacts &line,
                        const LineChoice &old) -> std::optional<LineChoice> {
                      if (space.variesFloats && sums.contains(line.anchor) &&
                          old.action != Action::Pair &&
                          (line.isHeld || old.action == Action::Keep))
                        return LineChoice{Action::Pair};
                      return std::nullopt;
                    }));
  advance(listIntrinsics(*best, MathPolicy::Fastest));
  advance(listIntrinsics(*best, MathPolicy::Fast));
}

void Search::tryEach(ArrayRef<Steps> groups) {
  for (; !groups.empty(); groups = groups.drop_front()) {
    std::vector<Candidate> likely;
    for (const Steps &group : groups)
      likely.push_back(take(*best, group));
    adoptIfCheaper(attempt(likely));
  }
}

/// The cost model knows neither how often a line runs nor the machine, so each
/// of its choices is put to the test: by function, and then by line.
void Search::polish() {
  for (Action action : {Action::Narrow, Action::Keep}) {
    Steps steps =
        listSteps(*best,
                  [&](const LineFacts &line,
                      const LineChoice &old) -> std::optional<LineChoice> {
                    bool isOpen =
                        action == Action::Keep
                            ? line.isNarrowed
                            : line.isUnprofitable && space.variesFloats;
                    return isOpen && old.action != action
                               ? std::optional(LineChoice{action})
                               : std::nullopt;
                  });
    if (action == Action::Keep)
      std::ranges::reverse(steps);
    std::map<std::string, Steps> functions;
    for (const Step &step : steps)
      functions[step.anchor.function].push_back(step);
    std::vector<Steps> groups;
    for (const Steps &group : make_second_range(functions))
      if (group.size() > 1 && groups.size() < mostSingleSteps)
        groups.push_back(group);
    for (const Step &step : ArrayRef(steps).take_front(mostSingleSteps))
      groups.push_back({step});
    tryEach(groups);
  }
}

/// A step that has failed may pass if lines that gain less give up their share
/// of the tolerance, or if it has only made another line go wrong.
void Search::trade() {
  constexpr size_t mostTrades = 3;
  std::multimap<double, Step, std::greater<>> ranked;
  for (const auto &[step, saving] : refused)
    if (saving > 0.01 * best->verdict.getCost())
      ranked.emplace(saving, step);
  size_t trades = 0;
  for (const Step &step : make_second_range(ranked)) {
    const Trial *failed =
        trades < mostTrades ? attempt(take(*best, step)) : nullptr;
    if (!failed || adoptIfCheaper(failed) || !isCheaper(*failed))
      continue;
    ++trades;
    bool isNear = failed->verdict.getError() < 4 * space.tolerance.value_or(0);
    Steps together{step};
    std::vector<Steps> groups;
    for (const Culprit &culprit : trials.blame(*failed)) {
      const LineFacts *line = failed->findLine(culprit.position);
      bool isOwn = line && line->anchor == step.anchor;
      if (isOwn && !isNear)
        break;
      if (!line || isOwn || together.size() > (isNear ? mostTrades : 1))
        continue;
      together.push_back({line->anchor, {Action::Keep}});
      groups.push_back({step, together.back()});
      if (together.size() > 2)
        groups.push_back(together);
    }
    tryEach(groups);
  }
}

void Search::tryStorage() {
  const Trial *without = best;
  Candidate all{best->tuning, "float storage"};
  all.tuning.policy.floats = Narrowing::Storage;
  const Trial *narrow = attempt(all);
  if (!narrow || narrow->buffers.empty() || !isCheaper(*narrow))
    return;
  if (!adoptIfCheaper(narrow)) {
    Steps steps;
    for (const Anchor &buffer : narrow->buffers)
      steps.push_back({buffer, {Action::Keep}});
    const Trial *none = attempt(take(*narrow, steps));
    if (!none || !none->verdict.passes())
      return;
    best = none;
  }
  refused.clear();
  relax();
  if (best->verdict.getCost() < without->verdict.getCost())
    trade();
  // Storage reaches further into a program, so it has to earn its place.
  if (best->verdict.getCost() >
      (1 - leastStorageGain) * without->verdict.getCost())
    best = without;
  adoptIfCheaper(std::exchange(best, without));
}

/// Drops the entries that change nothing, so that the result reads well.
void Search::tidy() {
  auto isIdle = [&](const Anchor &anchor, const LineChoice &choice,
                    bool isBold) {
    const LineFacts *line = best->findLine(anchor);
    const LineFacts *usual = first.findLine(anchor);
    if (!line || !usual)
      return false;
    if (choice.math)
      return isBold && !choice.action && !line->hasFastMath &&
             !usual->hasFastMath;
    if (choice.action == Action::Keep)
      return usual->isHeld && !usual->isNarrowed && !usual->hasFastMath;
    return choice.action == Action::Allow &&
           (!usual->isHeld || (isBold && !line->isNarrowed));
  };
  for (bool isBold : {true, false}) {
    Candidate plain{best->tuning, "without idle entries"};
    std::erase_if(plain.tuning.lines, [&](const auto &entry) {
      return isIdle(entry.first, entry.second, isBold);
    });
    if (const Trial *trial = attempt(plain);
        trial && trial->fingerprint == best->fingerprint) {
      best = trial;
      return;
    }
  }
}

const Trial *Search::run() {
  begin();
  if (!best)
    return nullptr;
  relax();
  const Trial *relaxed = best;
  trade();
  polish();
  if (best != relaxed)
    relax();
  if (space.variesStorage)
    tryStorage();
  if (space.variesMath) {
    Candidate fastest{best->tuning, "the fastest math everywhere"};
    fastest.tuning.policy.math = MathPolicy::Fastest;
    adoptIfCheaper(attempt(fastest));
  }
  tidy();
  return best;
}

const Trial *search(Trials &trials, const Trial &first,
                    const SearchSpace &space) {
  return Search(trials, first, space).run();
}

} // namespace gpurw
