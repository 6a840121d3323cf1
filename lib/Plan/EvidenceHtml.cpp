//===- EvidenceHtml.cpp - What runs have shown, for people ----------------===//

#include "Html.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace gpurw {
namespace {

/// Powers of ten, with a place at the left for zero, and one at the right for
/// infinity.
struct ErrorAxis {
  ErrorAxis(ArrayRef<double> errors, std::optional<double> tolerance) {
    auto cover = [&](double error) {
      if (error <= 0 || !std::isfinite(error))
        return;
      double power = std::clamp(std::log10(error), -17.0, 2.0);
      least = std::min(least, static_cast<int>(std::floor(power)));
      most = std::max(most, static_cast<int>(std::ceil(power)));
    };
    for (double error : errors)
      cover(error);
    cover(tolerance.value_or(0));
  }

  /// From 0 to 1.
  double place(double error) const {
    double power = error == 0 || !std::isfinite(error)
                       ? (error == 0 ? least - 1 : most + 1)
                       : std::clamp<double>(std::log10(error), least, most);
    return (power - least + 1) / (most - least + 2);
  }

  int least = -8;
  int most = -6;
};

} // namespace

static StringRef getTone(bool passes) {
  return passes ? "narrowed" : "warning";
}

static void writeOutputs(const Evidence &evidence, raw_ostream &os) {
  const Verdict &verdict = evidence.verdict;
  os << "<h2>Measured error</h2>\n<p class=" << getTone(verdict.passes())
     << "><b>" << (verdict.passes() ? "Passes" : "Fails") << "</b>";
  if (evidence.tolerance)
    os << " at a tolerance of " << formatError(*evidence.tolerance);
  os << ".\n<div class=wide><table><tr><th>Output<th><th>Values<th>Norm-wise"
        "<th>Largest<th>New NaN<th>New inf<th>Mismatches<th>Set aside<th>\n";
  for (const Deviation &each : verdict.deviations) {
    os << "<tr class=" << getTone(each.passes) << "><td>"
       << escapeHtml(each.getName());
    if (evidence.inputs.size() > 1)
      os << " <small>" << escapeHtml(evidence.inputs[each.input]) << "</small>";
    os << "<td><b>" << (each.passes ? "ok" : "fails") << "</b>";
    if (each.compared + each.setAside == 0)
      os << "<td colspan=7>";
    else
      os << formatv("<td>{0}<td>{1}<td>{2}<td>{3}<td>{4}<td>{5}<td>{6}",
                    each.compared, formatError(each.normwise),
                    formatError(each.largest), each.newNans, each.newInfinities,
                    each.mismatches, each.setAside);
    os << "<td>" << escapeHtml(each.detail) << "\n";
  }
  os << "</table></div>\n";
  if (verdict.speeds.empty())
    return;
  os << "<h2>Speed</h2>\n<p>This is " << escapeHtml(evidence.describeMethod())
     << ".\n<div class=wide><table><tr><th>Kernel<th>Launches<th>Speed\n";
  for (const KernelSpeed &kernel : verdict.speeds)
    os << "<tr><td>" << escapeHtml(kernel.name) << "<td>" << kernel.launches
       << "<td>" << evidence.describeSpeed(kernel.getSpeedup()) << "\n";
  os << "</table></div>\n";
}

static void writeLines(const Evidence &evidence,
                       function_ref<std::string(const SourcePosition &)> link,
                       raw_ostream &os) {
  if (evidence.lines.empty())
    return;
  std::vector<double> errors;
  for (const Culprit &line : evidence.lines)
    errors.push_back(line.error);
  ErrorAxis axis(errors, evidence.tolerance);
  os << "<h2>Error by line</h2>\n<div class=wide><table><tr><th>Where it is "
        "born<th colspan=2>The most that it moves a result<th>How\n";
  for (const Culprit &line : evidence.lines)
    os << formatv("<tr class={0}><td>{1}<td>{2}<td><div class=bar "
                  "style=\"width:{3:F1}rem\"></div><td>{4}\n",
                  getTone(!evidence.isNotable(line)), link(line.position),
                  line.error > 0 ? formatError(line.error) : "",
                  10 * axis.place(line.error), escapeHtml(line.describe()));
  os << "</table></div>\n";
}

static void writePlot(const Evidence &evidence, raw_ostream &os) {
  constexpr double left = 60;
  constexpr double width = 560;
  constexpr double top = 15;
  constexpr double height = 260;
  constexpr int speedSteps = 4;
  std::vector<double> errors;
  double fastest = 1;
  for (const TrialPoint &trial : evidence.trials) {
    errors.push_back(trial.error);
    fastest = std::max(fastest, trial.speedup);
  }
  ErrorAxis axis(errors, evidence.tolerance);
  double step = std::ceil(2.1 * fastest / speedSteps) / 2;
  auto x = [&](double error) { return left + (width * axis.place(error)); };
  auto y = [&](double speedup) {
    return top + (height * (1 - (speedup / step / speedSteps)));
  };
  os << "<svg class=plot viewBox=\"0 0 650 325\" role=img aria-label=\"Speed "
        "against error\">\n";
  for (int index = 0; index <= speedSteps; ++index)
    os << formatv("<path d=\"M{0} {1}h{2}\"/><text x={3} y={1} dy=4 "
                  "text-anchor=end>{4:F1}</text>\n",
                  left, y(index * step), width, left - 10, index * step);
  auto label = [&](double error, const std::string &text) {
    os << formatv("<text x={0} y={1} text-anchor=middle>{2}</text>\n", x(error),
                  y(0) + 20, text);
  };
  label(0, "0");
  label(HUGE_VAL, "inf");
  for (int power = axis.least; power <= axis.most;
       power += 1 + ((axis.most - axis.least) / 11))
    label(std::pow(10.0, power), "1e" + std::to_string(power));
  os << formatv("<text x={0} y={1} text-anchor=middle>norm-wise error</text>"
                "<text transform=\"translate(14 {2}) rotate(-90)\" "
                "text-anchor=middle>speed against the original{3}</text>\n",
                left + (width / 2), y(0) + 42, top + (height / 2),
                evidence.isEstimate ? ", by estimate" : "");
  if (evidence.tolerance)
    os << formatv(
        "<path class=limit d=\"M{0} {1}v{2}\"/><text x={0} y={1} dy=-4 "
        "text-anchor=middle>tolerance</text>\n",
        x(*evidence.tolerance), top, height);
  for (const TrialPoint &trial : evidence.trials)
    os << formatv("<circle class={0} cx={1} cy={2} r={3}><title>{4}: "
                  "{5}</title></circle>\n",
                  getTone(trial.passes), x(trial.error), y(trial.speedup),
                  trial.isChosen ? 9 : 4, trial.number,
                  escapeHtml(trial.purpose));
  os << "</svg>\n<p><small>Green trials pass and red ones fail. The large one "
        "is "
        "the result.</small>\n";
}

static void writeTrials(const Evidence &evidence, raw_ostream &os) {
  if (evidence.trials.empty())
    return;
  os << "<h2>Trials</h2>\n";
  writePlot(evidence, os);
  os << "<div class=wide><table><tr><th><th><th>Error<th>Speed<th>What was "
        "tried\n";
  for (const TrialPoint &trial : evidence.trials)
    os << formatv(
        "<tr class={0}><td>{1}<td><b>{2}</b><td>{3}<td>{4:F2}<td>{5}\n",
        getTone(trial.passes), trial.number,
        trial.isChosen ? "chosen"
        : trial.passes ? "passes"
                       : "fails",
        formatError(trial.error), trial.speedup, escapeHtml(trial.purpose));
  os << "</table></div>\n";
}

void writeEvidence(const Evidence &evidence,
                   function_ref<std::string(const SourcePosition &)> link,
                   raw_ostream &os) {
  writeOutputs(evidence, os);
  writeLines(evidence, link, os);
  writeTrials(evidence, os);
}

} // namespace gpurw
