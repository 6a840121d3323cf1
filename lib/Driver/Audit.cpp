//===- Audit.cpp - The audit command --------------------------------------===//

#include "AuditFindings.h"
#include "Commands.h"
#include "Patch.h"
#include "gpu-rewrite/Plan/Baseline.h"
#include "gpu-rewrite/Plan/Findings.h"
#include "gpu-rewrite/Plan/Paths.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {
namespace {

class Audit {
public:
  Audit(Session &session, const ProjectFiles &files)
      : session(session), options(session.options), files(files),
        workspace(session, files) {}
  Expected<int> run();

private:
  Error readBaseline();
  bool isAccepted(const Finding &finding);
  void show(Finding &finding);
  Error addFixedFiles();
  void addBaseline();
  void printSummary() const;

  Session &session;
  const Options &options;
  const ProjectFiles &files;
  Workspace workspace;
  /// The findings of the baseline that have not been met again.
  Baseline expected;
  Baseline found;
  bool recordsBaseline = false;
  std::set<std::tuple<std::string, unsigned, Rule>> seen;

  Plan reported;
  std::vector<Patch> patches;
  std::vector<OutputFile> outputs;
  unsigned warnings = 0;
  unsigned fixable = 0;
  unsigned accepted = 0;
  unsigned others = 0;
};

} // namespace

static constexpr int promotionStatus = 1;

Error Audit::readBaseline() {
  const std::string &path = options.baselineFile;
  bool exists = !path.empty() && sys::fs::exists(path);
  recordsBaseline = !path.empty() && (!exists || options.updatesBaseline);
  if (!exists)
    return Error::success();
  Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  Error error = Baseline::parse(path, *text).moveInto(expected);
  if (!recordsBaseline)
    return error;
  consumeError(std::move(error));
  return Error::success();
}

bool Audit::isAccepted(const Finding &finding) {
  if (options.baselineFile.empty())
    return false;
  const Decision &decision = finding.decision;
  Fingerprint print = Baseline::identify(
      options.baselineFile, decision.position.file, finding.function,
      decision.reason, session.printer.getLine(decision.position));
  found.findings.insert(print);
  auto known = expected.findings.find(print);
  if (known == expected.findings.end())
    return recordsBaseline;
  expected.findings.erase(known);
  return true;
}

void Audit::show(Finding &finding) {
  Decision &decision = finding.decision;
  const SourcePosition &position = decision.position;
  // Several files may include one header.
  if (!seen.emplace(getAbsolutePath(position.file), position.line,
                    decision.rule)
           .second)
    return;
  bool isAccident = decision.rule == Rule::Promotion;
  if (isAccident && isAccepted(finding)) {
    ++accepted;
    return;
  }
  ++(isAccident ? warnings : others);
  session.printer.print(
      position, isAccident ? SourceMgr::DK_Warning : SourceMgr::DK_Remark,
      describe(decision) + " [" + getRuleName(decision.rule) + "]");
  if (isAccident) {
    session.printer.noteCallPath(decision);
    std::string obstacle;
    for (const Fix &fix : make_second_range(finding.fixes)) {
      append_range(patches, fix.patches);
      obstacle = obstacle.empty() ? fix.obstacle : obstacle;
    }
    fixable += obstacle.empty();
    if (!obstacle.empty())
      session.printer.note(position, "--fix leaves this alone: " + obstacle);
  }
  decision.place.copy = seen.size();
  reported.add(decision);
}

Error Audit::addFixedFiles() {

  FileEdits edits;
  for (const Patch &patch : patches)
    if (!edits.contains(patch.file))
      edits[patch.file] = getEdits(patches, patch.file);
  ProjectPatch patch(workspace.getTexts(), std::move(edits));
  if (Error error = verify(session, files, workspace, patch, {}))
    return error;
  if (!options.fixesFile.empty())
    if (Error error = patch.addFixes(files, options.fixesFile, outputs))
      return error;
  return options.fixes ? patch.addInPlace(outputs) : Error::success();
}

/// A run over some of a project's files leaves the findings of the others, and
/// those in headers that the others may reach, for as long as their text is
/// there.
void Audit::addBaseline() {
  std::set<std::string> audited;
  for (const CompileCommand &command : files.chosen)
    audited.insert(getAbsolutePath(command.file));
  for (const Fingerprint &old : expected.findings) {
    std::string path = getAbsolutePath(
        getAbsolutePath(sys::path::parent_path(options.baselineFile)) + "/" +
        old.file);
    std::string text = expectedToOptional(readFile(path)).value_or("");
    if (!audited.contains(path) &&
        any_of(split(text, '\n'), [&](StringRef line) {
          return Baseline::getCode(line) == old.code;
        }))
      found.findings.insert(old);
  }
  outputs.push_back({options.baselineFile, found.format()});
}

void Audit::printSummary() const {
  auto count = [](unsigned number, StringRef thing) {
    return std::to_string(number) + " " + thing.str() +
           (number == 1 ? "" : "s");
  };
  raw_ostream &log = session.log;
  log << "gpu-rewrite: "
      << count(warnings, options.baselineFile.empty()
                             ? "accidental promotion"
                             : "new accidental promotion")
      << ", and " << count(others, "other line") << " with 64-bit work\n";
  if (recordsBaseline)
    log << "  recorded " << count(accepted, "promotion") << " in "
        << options.baselineFile << "\n";
  else if (accepted > 0)
    log << "  the baseline accepts " << count(accepted, "more promotion")
        << "\n";
  if (options.fixes && warnings > 0)
    log << "  fixed " << fixable << " of them in place\n";
  else if (fixable > 0)
    log << "  to mend " << fixable
        << " of them in place: " << options.spellWith("--fix") << "\n";
}

Expected<int> Audit::run() {
  if (Error error = readBaseline())
    return error;
  std::vector<AuditedFile> audited;
  if (Error error = auditProject(session, workspace).moveInto(audited))
    return error;
  withdrawFixes(audited, workspace, files);
  for (AuditedFile &own : audited)
    for (Finding &finding : own.findings)
      show(finding);

  session.record(std::move(reported), files.costs);
  if (options.fixes || !options.fixesFile.empty())
    if (Error error = addFixedFiles())
      return error;
  if (recordsBaseline)
    addBaseline();
  if (Error error = session.finish(std::move(outputs)))
    return error;
  printSummary();
  return warnings > (options.fixes ? fixable : 0) ? promotionStatus : 0;
}

Expected<int> auditFiles(Session &session, const ProjectFiles &files) {
  return Audit(session, files).run();
}

} // namespace gpurw
