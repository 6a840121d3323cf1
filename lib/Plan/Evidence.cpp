//===- Evidence.cpp - What runs have shown --------------------------------===//

#include "gpu-rewrite/Plan/Evidence.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace gpurw {

bool Verdict::passes() const {
  return all_of(deviations, [](const Deviation &each) { return each.passes; });
}

double Verdict::getError() const {
  double error = speeds.empty() && !passes() ? HUGE_VAL : 0;
  for (const Deviation &each : deviations)
    error = std::max(error, each.normwise);
  return error;
}

double Verdict::getCost() const {
  double cost = speeds.empty() ? HUGE_VAL : 0;
  for (const KernelSpeed &kernel : speeds)
    cost += kernel.after;
  return cost;
}

double Verdict::getSpeedup() const {
  double before = 0;
  for (const KernelSpeed &kernel : speeds)
    before += kernel.before;
  return KernelSpeed{"", 0, before, getCost()}.getSpeedup();
}

std::string formatError(double error) {
  if (error == 0 || !std::isfinite(error))
    return error == 0 ? "0" : "inf";
  return formatv("{0}", format("%.1e", error));
}

std::string formatValue(double value) {
  return formatv("{0}", format("%.9g", value));
}

StringRef getName(Fault fault) {
  static constexpr StringLiteral names[] = {
      "rounding",    "overflow",  "underflow", "cancellation", "steep-function",
      "stalled-sum", "intrinsic", "branch",    "integer"};
  return names[static_cast<unsigned>(fault)];
}

std::string Culprit::describe() const {
  static constexpr StringLiteral causes[] = {
      "float rounds here",
      "a value is too large for float",
      "a value is too small for float",
      "a difference loses its digits",
      "this magnifies the rounding of its operands",
      "a running sum loses the digits of its terms",
      "an intrinsic is used outside its domain",
      "a comparison goes the other way",
      "an integer comes out differently"};
  std::string text = causes[static_cast<unsigned>(fault)].str();
  if (std::string from = formatValue(real), to = formatValue(rewritten);
      from != to)
    text += ": " + from + " becomes " + to;
  if (error > 0 && std::isfinite(error))
    text += ", for an error of " + formatError(error) + " in a result";
  return text;
}

std::string Evidence::describeSpeed(double speedup) const {
  if (speedup > 1 + std::max(margin, 0.005))
    return formatv("{0:F2} times as fast", speedup);
  if (speedup > 0 && speedup < 1 - std::max(margin, 0.005))
    return formatv("no gain: {0:F2} times as slow", 1 / speedup);
  return "no gain";
}

std::string Evidence::describeMethod() const {
  return isEstimate ? "an estimate from the instructions and bytes that the "
                      "emulator counted, with the costs of " +
                          device
                    : "measured on " + device;
}

using Row = std::vector<std::string>;

/// The last cell of a row may run on.
static void printTable(ArrayRef<Row> rows, raw_ostream &os) {
  std::vector<size_t> widths;
  for (const Row &row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (auto [index, cell] : enumerate(drop_end(row)))
      widths[index] = std::max(widths[index], cell.size());
  }
  for (const Row &row : rows) {
    std::string line;
    for (auto [cell, width] : zip(row, widths))
      line += formatv("  {0}", left_justify(cell, width));
    os << StringRef(line).rtrim() << "\n";
  }
}

static Row formatRow(const Deviation &each) {
  Row row{each.passes ? "ok" : "FAILS", each.getName()};
  std::string remark = each.passes && each.compared > 0 ? "" : each.detail;
  if (each.setAside > 0)
    remark += formatv("{0}{1} set aside, as the original's runs differ",
                      remark.empty() ? "" : "; ", each.setAside);
  if (each.compared > 0)
    append_values(
        row, std::to_string(each.compared), formatError(each.normwise),
        formatError(each.largest), std::to_string(each.newNans),
        std::to_string(each.newInfinities), std::to_string(each.mismatches));
  row.push_back(remark);
  return row;
}

void printVerdict(const Evidence &evidence, raw_ostream &os) {
  const Verdict &verdict = evidence.verdict;
  for (auto [index, input] : enumerate(evidence.inputs)) {
    std::vector<Row> rows{{"", "output", "values", "norm-wise", "largest",
                           "new NaN", "new inf", "mismatches", ""}};
    for (const Deviation &each : verdict.deviations)
      if (each.input == index)
        rows.push_back(formatRow(each));
    if (rows.size() == 1)
      continue;
    os << "relative error"
       << (evidence.inputs.size() > 1 ? " with " + input : "") << ":\n";
    printTable(rows, os);
  }
  if (verdict.speeds.empty())
    return;
  os << "speed of the kernels, " << evidence.describeMethod() << ":\n";
  std::vector<Row> rows;
  for (const KernelSpeed &kernel : verdict.speeds) {
    Row &row = rows.emplace_back(
        Row{kernel.name, formatv("{0} launch{1}", kernel.launches,
                                 kernel.launches == 1 ? "" : "es")});
    if (!evidence.isEstimate)
      row.push_back(formatv("{0:F3} ms, was {1:F3} ms", 1e3 * kernel.after,
                            1e3 * kernel.before));
    row.push_back(evidence.describeSpeed(kernel.getSpeedup()));
  }
  if (rows.size() > 1) {
    Row &all = rows.emplace_back(rows.front().size());
    all.front() = "together";
    all.back() = evidence.describeSpeed(verdict.getSpeedup());
  }
  printTable(rows, os);
}

} // namespace gpurw
