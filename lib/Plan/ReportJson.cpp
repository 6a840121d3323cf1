//===- ReportJson.cpp - A report for programs -----------------------------===//

#include "gpu-rewrite/Plan/Findings.h"
#include "gpu-rewrite/Plan/Json.h"
#include "gpu-rewrite/Plan/ReportFile.h"

#include <cmath>

using namespace llvm;

namespace gpurw {

static json::Object locate(const SourcePosition &position,
                           std::initializer_list<json::Object::KV> more = {}) {
  json::Object entry(more);
  entry["file"] = toUtf8(position.file);
  entry["line"] = position.line;
  entry["column"] = position.column;
  return entry;
}

static json::Object formatDecision(const Decision &decision, StringRef device) {
  json::Array path;
  for (const CallStep &step : decision.callPath)
    path.push_back(
        locate(step.position, {{"function", toUtf8(step.function)}}));
  json::Object entry =
      locate(decision.position,
             {{"kind", getName(decision.aspect)},
              {"subject", decision.isVariable ? "variable" : "operation"},
              {"outcome", getName(decision.outcome)},
              {"rule", getRuleName(decision.rule)},
              {"ground", getName(decision.ground)},
              {"reason", toUtf8(decision.reason)},
              {"kernel", toUtf8(getDisplayName(decision.kernel))},
              {"device", device},
              {"callPath", std::move(path)}});
  if (isNumerical(decision.rule) && decision.origin.line != 0)
    entry["origin"] = locate(decision.origin);
  return entry;
}

static json::Array formatBuffers(const StorageReport &storage) {
  json::Array buffers;
  for (const Buffer &buffer : storage.buffers) {
    json::Object entry =
        locate(buffer.position,
               {{"name", toUtf8(buffer.name)},
                {"kind", buffer.getKindName()},
                {"outcome", getName(buffer.isNarrowed() ? Outcome::Narrowed
                                                        : Outcome::Kept)},
                {"rule", getRuleName(buffer.rule)},
                {"reason", toUtf8(buffer.reason)},
                {"bytesBefore", buffer.bytesBefore},
                {"bytesAfter", buffer.bytesAfter},
                {"converted", buffer.isConverted}});
    if (buffer.origin.line != 0)
      entry["origin"] = locate(buffer.origin);
    buffers.push_back(std::move(entry));
  }
  return buffers;
}

static json::Object formatEvidence(const Evidence &evidence) {
  const Verdict &verdict = evidence.verdict;
  json::Array outputs;
  for (const Deviation &each : verdict.deviations)
    outputs.push_back(
        json::Object{{"input", toUtf8(evidence.inputs[each.input])},
                     {"kernel", toUtf8(each.kernel)},
                     {"output", toUtf8(each.output)},
                     {"passes", each.passes},
                     {"values", each.compared},
                     {"setAside", each.setAside},
                     {"normwise", encodeReal(each.normwise)},
                     {"largest", encodeReal(each.largest)},
                     {"newNans", each.newNans},
                     {"newInfinities", each.newInfinities},
                     {"mismatches", each.mismatches},
                     {"detail", toUtf8(each.detail)}});
  json::Array kernels;
  for (const KernelSpeed &kernel : verdict.speeds)
    kernels.push_back(json::Object{{"kernel", toUtf8(kernel.name)},
                                   {"launches", kernel.launches},
                                   {"before", kernel.before},
                                   {"after", kernel.after}});
  json::Array lines;
  for (const Culprit &line : evidence.lines)
    lines.push_back(locate(line.position, {{"fault", getName(line.fault)},
                                           {"error", encodeReal(line.error)},
                                           {"text", line.describe()}}));
  json::Array trials;
  for (const TrialPoint &trial : evidence.trials)
    trials.push_back(json::Object{{"number", trial.number},
                                  {"purpose", toUtf8(trial.purpose)},
                                  {"passes", trial.passes},
                                  {"chosen", trial.isChosen},
                                  {"error", encodeReal(trial.error)},
                                  {"speedup", trial.speedup}});
  return json::Object{{"passes", verdict.passes()},
                      {"tolerance", evidence.tolerance},
                      {"error", encodeReal(verdict.getError())},
                      {"speedup", verdict.getSpeedup()},
                      {"estimated", evidence.isEstimate},
                      {"device", toUtf8(evidence.device)},
                      {"outputs", std::move(outputs)},
                      {"kernels", std::move(kernels)},
                      {"lines", std::move(lines)},
                      {"trials", std::move(trials)}};
}

std::string formatJson(const Report &report) {
  json::Array decisions;
  json::Array hazards;
  json::Array guards;
  json::Array advice;
  for (const auto &[device, plan] : report.parts) {
    for (const Decision *decision : listSites(plan))
      decisions.push_back(formatDecision(*decision, device));
    for (const Hazard &hazard : rankHazards(plan))
      hazards.push_back(locate(
          hazard.origin, {{"rule", getRuleName(hazard.rule)},
                          {"kernel", toUtf8(getDisplayName(hazard.kernel))},
                          {"operations", hazard.countOperations()},
                          {"blockedPercent", std::lround(100 * hazard.gain)}}));
    for (const Guard &guard : plan.guards)
      guards.push_back(
          json::Object{{"kernel", toUtf8(getDisplayName(guard.kernel))},
                       {"tested", guard.isOnHost ? "host" : "kernel"},
                       {"condition", toUtf8(guard.description)}});
    for (const Advice &each : plan.advice)
      advice.push_back(locate(each.position,
                              {{"rule", getRuleName(each.rule)},
                               {"kernel", toUtf8(getDisplayName(each.kernel))},
                               {"text", each.text}}));
  }
  for (const PrecisionSwitch &choice : report.storage.switches)
    advice.push_back(
        locate(choice.position, {{"rule", getRuleName(Rule::PrecisionSwitch)},
                                 {"kernel", ""},
                                 {"text", toUtf8(choice.describe())}}));
  json::Object all{{"version", Report::version},
                   {"tool", "gpu-rewrite " + report.toolVersion},
                   {"decisions", std::move(decisions)},
                   {"buffers", formatBuffers(report.storage)},
                   {"hazards", std::move(hazards)},
                   {"guards", std::move(guards)},
                   {"advice", std::move(advice)}};
  if (report.evidence)
    all["evidence"] = formatEvidence(*report.evidence);
  return formatIndented(std::move(all));
}

ReportFormat findReportFormat(StringRef path) {
  if (path.ends_with(".sarif") || path.ends_with(".sarif.json"))
    return formatSarif;
  if (path.ends_with(".json"))
    return formatJson;
  return path.ends_with(".html") ? formatHtml : nullptr;
}

} // namespace gpurw
