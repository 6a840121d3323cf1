//===- ReportHtml.cpp - A report for people -------------------------------===//
//
// One page without scripts or links to anything else, so that it can be mailed
// or kept as a build's artefact.
//
//===----------------------------------------------------------------------===//

#include "gpu-rewrite/Plan/Findings.h"
#include "gpu-rewrite/Plan/Json.h"
#include "gpu-rewrite/Plan/Report.h"
#include "gpu-rewrite/Plan/ReportFile.h"

#include "llvm/ADT/StringExtras.h"

#include "Html.h"
#include <cmath>

using namespace llvm;

namespace gpurw {
namespace {

/// What is said beneath one line of source.
struct Annotation {
  /// A class of the style sheet.
  StringRef tone;
  /// Markup.
  std::string label;
  std::string text;
  StringRef ground;
  std::set<std::string> paths;
};

class Page {
public:
  explicit Page(const Report &report);
  std::string write();

private:
  void annotate(const SourcePosition &position, Annotation annotation,
                const std::string &path);
  std::string link(const SourcePosition &position) const;
  void writeSummary();
  void writeBuffers();
  void writeHazards();
  void writeGuards();
  void writeLine(size_t file, unsigned number, StringRef text,
                 ArrayRef<Annotation> notes);
  void writeFile(size_t index, const std::string &file, StringRef source);

  const Report &report;
  std::map<std::string, std::map<unsigned, std::vector<Annotation>>>
      annotations;
  std::string html;
  raw_string_ostream os{html};
};

} // namespace

/// Lines this far from any annotation are left out.
static constexpr unsigned contextLines = 6;

static constexpr StringLiteral head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gpu-rewrite report</title>
<style>
:root { color-scheme: light dark; --dim: #6b7280; --edge: #8884;
  --narrowed: #15803d; --kept: #b45309; --refused: #7e22ce; --warning: #b91c1c; --other: #6b7280 }
@media (prefers-color-scheme: dark) { :root { --dim: #9ca3af; --narrowed: #4ade80;
  --kept: #fbbf24; --refused: #c084fc; --warning: #f87171; --other: #9ca3af } }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 0 auto; padding: 0 1rem 3rem }
h2 { font-size: 1.1rem; margin-top: 2rem; overflow-wrap: anywhere }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: .25rem .9rem .25rem 0;
  border-bottom: 1px solid var(--edge); overflow-wrap: break-word }
.wide { overflow-x: auto }
.narrowed { --tone: var(--narrowed) } .kept { --tone: var(--kept) } .other { --tone: var(--other) }
.refused { --tone: var(--refused) } .warning { --tone: var(--warning) }
b { color: var(--tone) } small, .number, .gap { color: var(--dim) }
.source { border: 1px solid var(--edge); border-radius: 4px }
.line { display: flex; font: 13px/1.5 ui-monospace, monospace; border-left: 4px solid var(--tone, transparent) }
summary.line { cursor: pointer; background: color-mix(in srgb, var(--tone) 10%, transparent) }
.number { flex: 0 0 3.2em; text-align: right; padding-right: 1em; user-select: none }
.code { white-space: pre-wrap; overflow-wrap: anywhere; flex: 1; tab-size: 4 }
.tag { font-family: system-ui, sans-serif; padding: 0 .6em; color: var(--tone) }
.gap { padding-left: 2.2em } :target { outline: 2px solid var(--tone) }
details ul { margin: .2rem 0 .5rem; padding-left: 4.6rem; font-size: 14px; overflow-wrap: anywhere }
.bar { height: .8em; margin-top: .35em; background: var(--tone) }
.plot { max-width: 46rem; font-size: 12px } .plot text { fill: var(--dim) } .plot path { stroke: var(--edge) }
.plot .limit { stroke: var(--dim); stroke-dasharray: 4 } .plot circle { fill: var(--tone); fill-opacity: .7 }
</style>
<h1>gpu-rewrite report</h1>
)";

std::string escapeHtml(StringRef text) {
  std::string escaped;
  raw_string_ostream os(escaped);
  printHTMLEscaped(toUtf8(text), os);
  return escaped;
}

static std::string formatRule(Rule rule) {
  return "<abbr title=\"" + escapeHtml(getRuleSummary(rule)) + "\">" +
         getRuleName(rule).str() + "</abbr>";
}

static StringRef getTone(const Decision &decision) {
  if (decision.rule == Rule::Promotion)
    return "warning";
  bool isNotable =
      decision.outcome != Outcome::Kept ||
      (decision.aspect == Aspect::Float && decision.rule != Rule::Unprofitable);
  return isNotable ? getName(decision.outcome) : "other";
}

static std::string formatPath(const Decision &decision) {
  SmallVector<std::string> steps;
  for (const CallStep &step : decision.callPath)
    steps.push_back(escapeHtml(step.function) + ":" +
                    std::to_string(step.position.line));
  return join(steps, " &rarr; ");
}

Page::Page(const Report &report) : report(report) {
  if (report.evidence)
    for (const Culprit &line : report.evidence->lines)
      annotations[line.position.file][line.position.line].push_back(
          {report.evidence->isNotable(line) ? "warning" : "other",
           getName(line.fault).str(),
           line.describe(),
           "measured",
           {}});
  for (const ReportPart &part : report.parts) {
    for (const Decision *decision : listSites(part.plan))
      annotate(decision->position,
               {getTone(*decision),
                formatRule(decision->rule),
                describe(*decision),
                getName(decision->ground),
                {}},
               formatPath(*decision));
    for (const Advice &advice : part.plan.advice)
      annotate(advice.position,
               {"other", formatRule(advice.rule), advice.text, "", {}},
               escapeHtml(getDisplayName(advice.kernel)));
  }
}

void Page::annotate(const SourcePosition &position, Annotation annotation,
                    const std::string &path) {
  std::vector<Annotation> &notes = annotations[position.file][position.line];
  auto same = find_if(notes, [&](const Annotation &note) {
    return note.label == annotation.label && note.text == annotation.text;
  });
  (same == notes.end() ? notes.emplace_back(std::move(annotation)) : *same)
      .paths.insert(path);
}

std::string Page::link(const SourcePosition &position) const {
  auto file = report.sources.find(position.file);
  return formatv("<a href=\"#f{0}-{1}\">{2}:{1}</a>",
                 std::distance(report.sources.begin(), file), position.line,
                 escapeHtml(position.file));
}

void Page::writeSummary() {
  std::map<std::string, Tally> tallies;
  for (const ReportPart &part : report.parts)
    tallies[part.device].add(part.plan);
  os << "<div class=wide><table><tr><th>Costs of<th>Doubles "
        "narrowed<th>kept<th>not editable"
        "<th>64-bit integers narrowed<th>kept<th>Cheaper math\n";
  for (const auto &[device, tally] : tallies)
    os << "<tr><td>" << escapeHtml(device) << "<td>" << tally.floatsNarrowed
       << "<td>" << tally.floatsKept << "<td>" << tally.floatsRefused << "<td>"
       << tally.integersNarrowed << "<td>" << tally.integersKept << "<td>"
       << tally.cheaperMath << "\n";
  os << "</table></div>\n<p><small>These count operations in the text. Click a "
        "coloured line for its decisions and their call paths.</small>\n";
}

void Page::writeBuffers() {
  for (const PrecisionSwitch &choice : report.storage.switches)
    os << "<p>" << formatRule(Rule::PrecisionSwitch) << " "
       << escapeHtml(choice.describe()) << "\n";
  if (report.storage.buffers.empty())
    return;
  os << "<h2>Buffers</h2>\n<div "
        "class=wide><table><tr><th>Name<th>Place<th>Kind<th>Bytes "
        "before<th>after<th>Rule<th>Why\n";
  for (const Buffer &buffer : report.storage.buffers)
    os << "<tr><td>" << escapeHtml(buffer.name) << "<td>"
       << link(buffer.position) << "<td>" << buffer.getKindName() << "<td>"
       << buffer.bytesBefore << "<td>" << buffer.bytesAfter << "<td>"
       << formatRule(buffer.rule) << "<td>" << escapeHtml(buffer.reason)
       << (buffer.origin.line == 0 ? "" : " (" + link(buffer.origin) + ")")
       << "\n";
  os << "</table></div>\n";
}

void Page::writeHazards() {
  std::vector<Hazard> hazards;
  for (const ReportPart &part : report.parts)
    append_range(hazards, rankHazards(part.plan));
  if (hazards.empty())
    return;
  llvm::sort(hazards);
  os << "<h2>What keeps doubles</h2>\n<div "
        "class=wide><table><tr><th>Place<th>Rule"
        "<th>Why<th>Operations<th>Estimated share of the kernel's arithmetic\n";
  for (const Hazard &hazard : hazards)
    os << "<tr><td>" << link(hazard.origin) << "<td>" << formatRule(hazard.rule)
       << "<td>" << escapeHtml(hazard.kept.front()->reason) << "<td>"
       << hazard.countOperations() << "<td>" << std::lround(100 * hazard.gain)
       << "% of " << escapeHtml(getDisplayName(hazard.kernel)) << "\n";
  os << "</table></div>\n";
}

void Page::writeGuards() {
  if (all_of(report.parts,
             [](const ReportPart &part) { return part.plan.guards.empty(); }))
    return;
  os << "<h2>When the 32-bit kernels run</h2>\n<div "
        "class=wide><table><tr><th>Kernel"
        "<th>Tested<th>Condition\n";
  for (const ReportPart &part : report.parts)
    for (const Guard &guard : part.plan.guards)
      os << "<tr><td>" << escapeHtml(getDisplayName(guard.kernel)) << "<td>"
         << (guard.isOnHost ? "at the launch" : "in the kernel") << "<td>"
         << escapeHtml(guard.description) << "\n";
  os << "</table></div>\n";
}

void Page::writeLine(size_t file, unsigned number, StringRef text,
                     ArrayRef<Annotation> notes) {
  std::string line =
      formatv("<span class=number>{0}</span><span class=code>{1}</span>",
              number, escapeHtml(text.rtrim('\r')));
  if (notes.empty()) {
    os << "<div class=line id=f" << file << "-" << number << ">" << line
       << "</div>\n";
    return;
  }
  StringRef tone;
  for (StringRef each : {"other", "narrowed", "refused", "kept", "warning"})
    if (any_of(notes,
               [&](const Annotation &note) { return note.tone == each; }))
      tone = each;
  os << "<details class=" << tone
     << (tone == "kept" || tone == "warning" ? " open" : "")
     << "><summary class=line id=f" << file << "-" << number << ">" << line
     << "<span class=tag>" << (tone == "other" ? "details" : tone)
     << "</span></summary><ul>\n";
  for (const Annotation &note : notes)
    os << "<li class=" << note.tone << "><b>" << note.label << "</b> "
       << escapeHtml(note.text) << " <small>" << note.ground
       << (note.ground.empty() || note.paths.empty() ? "" : "; ")
       << (note.paths.empty() ? "" : "in ") << join(note.paths, ", ")
       << "</small>\n";
  os << "</ul></details>\n";
}

void Page::writeFile(size_t index, const std::string &file, StringRef source) {
  const std::map<unsigned, std::vector<Annotation>> &notes = annotations[file];
  if (notes.empty())
    return;
  os << "<h2>" << escapeHtml(file) << "</h2>\n<div class=source>\n";
  bool isInGap = false;
  unsigned number = 0;
  for (StringRef text : split(source.rtrim('\n'), '\n')) {
    ++number;
    auto near = notes.lower_bound(number - std::min(number, contextLines));
    bool isShown = near != notes.end() && near->first <= number + contextLines;
    if (auto own = notes.find(number); isShown)
      writeLine(index, number, text,
                own == notes.end() ? ArrayRef<Annotation>()
                                   : ArrayRef(own->second));
    else if (!isInGap)
      os << "<div class=gap>&vellip;</div>\n";
    isInGap = !isShown;
  }
  os << "</div>\n";
}

std::string Page::write() {
  os << head;
  if (report.evidence)
    writeEvidence(
        *report.evidence, [&](const SourcePosition &at) { return link(at); },
        os);
  if (report.evidence && !report.parts.empty())
    os << "<h2>Decisions</h2>\n";
  if (!report.evidence || !report.parts.empty())
    writeSummary();
  writeBuffers();
  writeHazards();
  writeGuards();
  for (auto [index, source] : enumerate(report.sources))
    writeFile(index, source.first, source.second);
  os << "</html>\n";
  return html;
}

std::string formatHtml(const Report &report) { return Page(report).write(); }

} // namespace gpurw
