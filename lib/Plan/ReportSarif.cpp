//===- ReportSarif.cpp - A report for code-review tools -------------------===//

#include "gpu-rewrite/Plan/Findings.h"
#include "gpu-rewrite/Plan/Json.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Plan/ReportFile.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpurw {

/// Tools match a relative path against their checkout.
static std::string getUri(StringRef file) {
  std::string path = getPathFrom(".", file);
  bool isOutside = StringRef(path).starts_with("../");
  std::string uri = isOutside ? "file://" : "";
  for (char c : isOutside ? getAbsolutePath(file) : path)
    uri += isAlnum(c) || StringRef("/-._~").contains(c)
               ? std::string(1, c)
               : "%" + toHex(StringRef(&c, 1));
  return uri;
}

static json::Object getMessage(StringRef text) {
  return json::Object{{"text", toUtf8(text)}};
}

/// Clang counts bytes, and SARIF characters.
static size_t getColumn(const SourcePosition &position, const Report &report) {
  auto source = report.sources.find(position.file);
  if (source == report.sources.end() || position.column == 0)
    return std::max(position.column, 1U);
  StringRef text = source->second;
  for (unsigned line = 1; line < position.line; ++line)
    text = text.split('\n').second;
  return position.column - count_if(text.take_front(position.column - 1),
                                    [](char c) { return (c & 0xC0) == 0x80; });
}

static json::Object locate(const SourcePosition &position,
                           const Report &report) {
  json::Object place{
      {"artifactLocation", json::Object{{"uri", getUri(position.file)}}}};
  if (position.line != 0)
    place["region"] =
        json::Object{{"startLine", position.line},
                     {"startColumn", getColumn(position, report)}};
  return json::Object{{"physicalLocation", std::move(place)}};
}

static json::Object startResult(Rule rule, StringRef text,
                                const SourcePosition &position,
                                const Report &report) {
  return json::Object{{"ruleId", getRuleName(rule)},
                      {"ruleIndex", static_cast<int>(rule)},
                      {"level", rule == Rule::Promotion ? "warning" : "note"},
                      {"message", getMessage(text)},
                      {"locations", json::Array{locate(position, report)}}};
}

static void markAsInformation(json::Object &result) {
  result["kind"] = "informational";
  result["level"] = "none";
}

static json::Object formatBuffer(const Buffer &buffer, const Report &report) {
  json::Object result =
      startResult(buffer.rule, buffer.describe(), buffer.position, report);
  if (buffer.isNarrowed())
    markAsInformation(result);
  if (buffer.origin.line != 0)
    result["relatedLocations"] = json::Array{locate(buffer.origin, report)};
  return result;
}

static json::Object formatDecision(const Decision &decision,
                                   const Report &report) {
  json::Object result =
      startResult(decision.rule, describe(decision), decision.position, report);
  if (decision.isNarrowed())
    markAsInformation(result);
  result["properties"] =
      json::Object{{"outcome", getName(decision.outcome)},
                   {"ground", getName(decision.ground)},
                   {"kernel", toUtf8(getDisplayName(decision.kernel))}};
  json::Array steps;
  for (const CallStep &step : decision.callPath) {
    json::Object place = locate(step.position, report);
    place["message"] = getMessage("in " + step.function);
    steps.push_back(json::Object{{"location", std::move(place)}});
  }
  if (!steps.empty())
    result["codeFlows"] = json::Array{json::Object{
        {"threadFlows",
         json::Array{json::Object{{"locations", std::move(steps)}}}}}};
  return result;
}

/// The lines at which a run has shown more error than rounding within the
/// tolerance.
static void addEvidence(const Report &report, const Evidence &evidence,
                        json::Array &rules, json::Array &results) {
  constexpr StringLiteral id = "measured-error";
  for (const Culprit &line : evidence.lines)
    if (evidence.isNotable(line))
      results.push_back(json::Object{
          {"ruleId", id},
          {"ruleIndex", rules.size()},
          {"level", evidence.verdict.passes() ? "note" : "warning"},
          {"message", getMessage(line.describe())},
          {"locations", json::Array{locate(line.position, report)}},
          {"properties", json::Object{{"fault", getName(line.fault)}}}});
  rules.push_back(
      json::Object{{"id", id},
                   {"shortDescription",
                    getMessage("A run has shown that error is born here.")}});
}

std::string formatSarif(const Report &report) {
  json::Array rules;
  for (unsigned index = 0; index < ruleCount; ++index)
    rules.push_back(
        json::Object{{"id", getRuleName(static_cast<Rule>(index))},
                     {"shortDescription",
                      getMessage(getRuleSummary(static_cast<Rule>(index)))}});
  json::Array results;
  for (const ReportPart &part : report.parts) {
    for (const Decision *decision : listSites(part.plan))
      results.push_back(formatDecision(*decision, report));
    for (const Advice &advice : part.plan.advice)
      results.push_back(
          startResult(advice.rule, advice.text, advice.position, report));
  }
  for (const PrecisionSwitch &choice : report.storage.switches)
    if (choice.position.line != 0)
      results.push_back(startResult(Rule::PrecisionSwitch, choice.describe(),
                                    choice.position, report));
  for (const Buffer &buffer : report.storage.buffers)
    results.push_back(formatBuffer(buffer, report));
  if (report.evidence)
    addEvidence(report, *report.evidence, rules, results);
  json::Object driver{{"name", "gpu-rewrite"},
                      {"version", report.toolVersion},
                      {"rules", std::move(rules)}};
  return formatIndented(json::Object{
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", json::Array{json::Object{
                   {"tool", json::Object{{"driver", std::move(driver)}}},
                   {"columnKind", "unicodeCodePoints"},
                   {"results", std::move(results)}}}}});
}

} // namespace gpurw
