//===- Repair.cpp - Keeps the lines that are to blame ---------------------===//

#include "gpu-rewrite/Tuning/Search.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace gpurw {

/// Whether the fault is in how the line treats the errors of its operands.
static bool magnifies(Fault fault) {
  return is_contained(
      {Fault::Cancellation, Fault::Steep, Fault::Branch, Fault::Integer},
      fault);
}

/// Those that are past the tolerance by themselves. Failing these, the turned
/// branches, and then the largest of many small errors.
static std::vector<Culprit> findSuspects(ArrayRef<Culprit> culprits,
                                         const Verdict &verdict,
                                         std::optional<double> tolerance) {
  constexpr double ordinaryError = 1e-5;
  std::vector<Culprit> suspects;
  auto take = [&](auto isWanted) {
    copy_if(culprits, std::back_inserter(suspects), isWanted);
  };
  // Far smaller errors wait for a later round, which may not be needed.
  double limit =
      std::max(tolerance.value_or(ordinaryError),
               culprits.empty() ? 0 : std::min(culprits[0].error, 1.0) / 100);
  take([&](const Culprit &each) {
    return each.error > limit && (each.fault != Fault::Rounding ||
                                  4 * each.error >= culprits[0].error);
  });
  bool hasTurned =
      verdict.hasHung || any_of(verdict.deviations, [](const Deviation &each) {
        return each.mismatches > 0 && !each.passes;
      });
  bool isRoundingEnough =
      !culprits.empty() && 4 * culprits[0].error >= verdict.getError();
  if (hasTurned || (suspects.empty() && !isRoundingEnough))
    take([](const Culprit &each) { return each.error == 0; });
  if (suspects.empty())
    take([&](const Culprit &each) {
      return 2 * each.error >= culprits[0].error;
    });
  return suspects;
}

/// All narrowed lines that `line` takes values from, directly or not.
static std::vector<const LineFacts *> findFeeders(const Trial &trial,
                                                  const LineFacts &line) {
  std::vector<const LineFacts *> found{&line};
  for (size_t next = 0; next < found.size(); ++next)
    for (const Anchor &anchor : found[next]->feeders)
      if (const LineFacts *feeder = trial.findLine(anchor);
          feeder && !is_contained(found, feeder))
        found.push_back(feeder);
  std::erase_if(found, [&](const LineFacts *each) {
    return each == &line || !(each->isNarrowed || each->hasFastMath);
  });
  return found;
}

/// Makes the mildest change that is left for the line of `remedy`.
static void mend(const Trial &trial, const SearchSpace *space, Remedy &remedy,
                 Tuning &tuning) {
  const LineFacts *line = trial.findLine(remedy.culprit.position);
  if (!line)
    return;
  Fault fault = remedy.culprit.fault;
  auto old = trial.tuning.lines.find(line->anchor);
  LineChoice before =
      old == trial.tuning.lines.end() ? LineChoice() : old->second;
  LineChoice &choice = tuning.lines[line->anchor];
  if (space && line->hasFastMath && before.math != MathPolicy::Accurate &&
      (fault == Fault::Intrinsic || !line->isNarrowed)) {
    choice.math = before.math == MathPolicy::Fastest ? MathPolicy::Fast
                                                     : MathPolicy::Accurate;
    return;
  }
  if (space && space->variesFloats && fault == Fault::StalledSum &&
      before.action != Action::Pair && before.action != Action::Keep &&
      choice.action != Action::Keep) {
    choice.action = Action::Pair;
    return;
  }
  choice = {Action::Keep};
  if (!magnifies(fault) && before.action != Action::Keep)
    return;
  for (const LineFacts *feeder : findFeeders(trial, *line)) {
    tuning.lines[feeder->anchor] = {Action::Keep};
    remedy.feeders.push_back(feeder->position);
  }
}

static void addRemedy(Remedy remedy, std::vector<Remedy> &remedies) {
  auto same = find_if(remedies, [&](const Remedy &known) {
    const SourcePosition &position = known.culprit.position;
    return position.line == remedy.culprit.position.line &&
           position.file == remedy.culprit.position.file;
  });
  if (same == remedies.end())
    remedies.push_back(std::move(remedy));
  else
    append_range(same->feeders, remedy.feeders);
}

Repair repair(Trials &trials, const Trial &failed, unsigned rounds,
              std::optional<double> tolerance, const SearchSpace *space) {
  Repair result{{}, &failed};
  for (; rounds > 0 && result.trial && !result.trial->verdict.passes();
       --rounds) {
    const Trial &trial = *result.trial;
    std::vector<Culprit> suspects =
        findSuspects(trials.blame(trial), trial.verdict, tolerance);
    Tuning tuning = trial.tuning;
    for (const Culprit &culprit : suspects) {
      Remedy remedy{culprit, {}};
      mend(trial, space, remedy, tuning);
      addRemedy(std::move(remedy), result.remedies);
    }
    if (tuning.lines == trial.tuning.lines)
      break;
    const SourcePosition &worst = suspects.front().position;
    result.trial = trials.run(
        {{tuning,
          formatv("against the {0} at {1}:{2}{3}",
                  getName(suspects.front().fault), worst.file, worst.line,
                  suspects.size() > 1
                      ? formatv(", and {0} more", suspects.size() - 1).str()
                      : "")}});
  }
  return result;
}

} // namespace gpurw
