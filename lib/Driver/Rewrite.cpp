//===- Rewrite.cpp - The rewrite command ----------------------------------===//

#include "Commands.h"
#include "Patch.h"
#include "Prepare.h"
#include "Retyping.h"
#include "Tasks.h"
#include "UnreadFiles.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace llvm;

namespace gpurw {

namespace {

class Rewrite {
public:
  Rewrite(Session &session, const ProjectFiles &files)
      : session(session), options(session.options), files(files),
        workspace(session, files) {}

  /// Returns false if the text has been prepared, and must be read again.
  Expected<bool> read(Preparation &earlier);
  Error run();

private:
  Reach findReach() const;
  void placeGuards(const Reach &reach);
  Error plan(const ProjectRewriter &rewriter);
  Expected<std::vector<Draft>> draft(const Changes &changes);
  Expected<FileEdits> findEdits();
  void report();
  Error collectOutputs(const ProjectPatch &patch,
                       std::vector<OutputFile> &outputs) const;

  Session &session;
  const Options &options;
  const ProjectFiles &files;
  Workspace workspace;
  std::vector<Survey> surveys;
  /// For each unit, the place in its survey of the function with each symbol.
  std::vector<StringMap<unsigned>> numbers;
  std::vector<std::string> sourceFiles;
  /// As the planner made them, and as they are carried out.
  std::vector<Plan> plans;
  std::vector<Plan> agreed;
};

} // namespace

Expected<bool> Rewrite::read(Preparation &earlier) {
  surveys.resize(workspace.getMostUnits());
  numbers.resize(surveys.size());
  std::vector<Preparation> annotations(surveys.size());
  if (Error error =
          workspace.read([&](unsigned unit, const ParsedFile &parsed) {
            if (!options.policy.rewrite)
              return;
            surveys[unit] = parsed.survey(numbers[unit]);
            annotateUnit(parsed, files.scope, annotations[unit]);
          }))
    return error;
  surveys.resize(workspace.units.size());
  Preparation all;
  for (const Preparation &each : annotations)
    all.add(each);
  if (session.preparations.empty())
    if (Error error = prepareContexts(workspace, files.scope, all))
      return error;
  for (const auto &[position, text] : all.warnings)
    if (earlier.warnings
            .emplace(SourcePosition{position.file, position.line}, text)
            .second)
      session.printer.print(position, SourceMgr::DK_Warning, text);
  // The second round annotates what the replacements of the first call.
  return session.preparations.size() == 2 ||
         !adoptPreparation(session, workspace, all);
}

Reach Rewrite::findReach() const {
  auto find = [&](unsigned unit,
                  StringRef symbol) -> std::optional<FunctionId> {
    auto found = numbers[unit].find(symbol);
    return found == numbers[unit].end()
               ? std::nullopt
               : std::optional(FunctionId{unit, found->second});
  };
  auto add = [&](const std::set<Origin> &origins, std::set<FunctionId> &ids) {
    for (const auto &[unit, symbol] : origins)
      if (std::optional<FunctionId> id = find(unit, symbol))
        ids.insert(*id);
  };
  Reach reach;
  add(workspace.reachedByOthers, reach.reachedByOthers);
  for (auto [number, unit] : enumerate(workspace.units))
    for (const std::string &symbol : unit.excluded)
      add({{number, symbol}}, reach.excluded);
  for (const LinkedKernels &kernels : workspace.linked) {
    add(kernels.reached, reach.reached);
    add(kernels.outOfLine, reach.outOfLine);
    reach.kernels.emplace_back();
    for (const std::string &symbol : workspace.units[kernels.unit].kernels)
      if (std::optional<FunctionId> id = find(kernels.unit, symbol);
          id && kernels.reached.contains({kernels.unit, symbol}))
        reach.kernels.back()[symbol] = *id;
  }
  return reach;
}

/// A guard goes on the host only if the launches can be edited.
void Rewrite::placeGuards(const Reach &reach) {
  for (auto [linked, kernels] : zip(workspace.linked, reach.kernels)) {
    GuardPlaces &guards = linked.request.guards;
    guards.areWanted = workspace.units[linked.unit].command.isCuda;
    std::erase_if(guards.onHost, [&](const std::string &symbol) {
      auto found = kernels.find(symbol);
      return found == kernels.end() || !surveys[linked.unit]
                                            .functions[found->second.index]
                                            .canEditLaunches;
    });
  }
}

/// Plans again wherever the constraints are new.
Error Rewrite::plan(const ProjectRewriter &rewriter) {
  plans.resize(workspace.linked.size());
  return runTasks(
      session, "planning", workspace.getKernelFiles(),
      [&](Session &worker, size_t index) -> Error {
        LinkedKernels &kernels = workspace.linked[index];
        TextConstraints constraints = rewriter.getConstraints(kernels.units);
        constraints.hasIntrinsics =
            workspace.units[kernels.unit].command.isCuda;
        if (std::exchange(kernels.request.text, constraints) == constraints)
          return Error::success();
        return workspace.plan(worker, kernels).moveInto(plans[index]);
      });
}

Expected<std::vector<Draft>> Rewrite::draft(const Changes &changes) {
  std::vector<unsigned> involved;
  for (auto [number, functions] : enumerate(changes.functions))
    if (!changes.sites.empty() &&
        any_of(functions, [](const FunctionChange &change) {
          return change.placement != Placement::Nowhere;
        }))
      involved.push_back(number);
  std::vector<std::vector<Draft>> drafts(surveys.size());
  if (Error error = workspace.revisit(
          involved, [&](unsigned unit, const ParsedFile &parsed) {
            drafts[unit] = draftUnit(parsed.getSource(), changes, unit);
          }))
    return error;
  std::vector<Draft> all;
  for (std::vector<Draft> &own : drafts)
    std::ranges::move(own, std::back_inserter(all));
  return all;
}

Expected<FileEdits> Rewrite::findEdits() {
  std::set<std::string> parsed;
  for (const Survey &survey : surveys)
    parsed.insert(survey.files.begin(), survey.files.end());
  Reach reach = findReach();
  placeGuards(reach);
  ProjectRewriter rewriter(surveys, std::move(reach),
                           findUnreadFiles(files, sourceFiles, parsed));
  while (true) {
    if (Error error = plan(rewriter))
      return error;
    if (rewriter.reconsider(plans))
      continue;
    agreed = plans;
    Expected<std::vector<Draft>> drafts = draft(rewriter.agree(agreed));
    if (!drafts)
      return drafts.takeError();
    if (!rewriter.reconsider(*drafts))
      return rewriter.merge(*drafts, workspace.getTexts());
  }
}

/// Reports on all files as one, in which each piece of text counts once.
void Rewrite::report() {
  std::map<StringRef, SiteId> firstOfKey;
  DenseMap<SiteId, SiteId> sameText;
  for (const Survey &survey : surveys)
    for (const FunctionRecord &function : survey.functions)
      for (const SiteRecord &site : function.sites)
        sameText[site.id] =
            firstOfKey.try_emplace(site.key, site.id).first->second;
  Plan all;
  std::map<std::string, std::string> owners;
  for (Plan &plan : agreed) {
    for (Decision decision : plan.getDecisions()) {
      if (decision.rule == Rule::Uneditable && decision.place.site == noSite &&
          decision.isInUserCode) {
        auto [owner, isNew] = owners.try_emplace(decision.position.file);
        if (isNew)
          owner->second =
              files.scope.findOwner(getRealPath(decision.position.file));
        decision.reason =
            (owner->second.empty() ? decision.reason : owner->second) +
            "; 'gpu-rewrite compile' reaches it";
      }
      decision.place = {
          sameText.lookup_or(decision.place.site, decision.place.site),
          static_cast<uint32_t>(all.getDecisions().size())};
      all.add(std::move(decision));
    }
    append_range(all.guards, plan.guards);
    append_range(all.advice, plan.advice);
  }
  if (!agreed.empty())
    session.report(all, files.costs);
}

Error Rewrite::collectOutputs(const ProjectPatch &patch,
                              std::vector<OutputFile> &outputs) const {
  if (!options.fixesFile.empty())
    if (Error error = patch.addFixes(files, options.fixesFile, outputs))
      return error;
  if (options.editsInPlace)
    return patch.addInPlace(outputs);
  if (options.printsDiff)
    outputs.push_back({"-", patch.formatDiff(files)});
  if (options.printsOneFile()) {
    std::string path = getRealPath(options.files.front());
    Expected<std::string> text = patch.edited.contains(path)
                                     ? patch.edited.at(path)
                                     : readFile(options.files.front());
    return std::move(text).moveInto(
        outputs
            .emplace_back(
                OutputFile{options.output.empty() ? "-" : options.output, ""})
            .contents);
  }
  if (options.outputFolder.empty())
    return Error::success();
  // The mirror has all that the files include, so that it builds by itself.
  std::set<std::string> paths(options.files.begin(), options.files.end());
  if (paths.empty())
    paths.insert(sourceFiles.begin(), sourceFiles.end());
  for (const Unit &unit : workspace.units)
    for (const std::string &path : unit.facts.userFiles)
      if (unit.texts.contains(getRealPath(path)))
        paths.insert(path);
  for (const std::string &path : make_first_range(patch.edited))
    paths.insert(path);
  return patch.addMirror(files, options.outputFolder, paths, outputs);
}

Error Rewrite::run() {
  PrettyStackTraceString stage("rewriting the source");
  if (!options.printsOneFile())
    sourceFiles = listSourceFiles(
        files.root,
        options.outputFolder.empty() ? "" : getRealPath(options.outputFolder));
  Expected<FileEdits> edits =
      workspace.linked.empty() ? FileEdits() : findEdits();
  if (!edits)
    return edits.takeError();
  ProjectPatch patch(workspace.getTexts(), std::move(*edits));
  if (Error error = verify(session, files, workspace, patch, agreed))
    return error;
  auto layers = to_vector(reverse(session.preparations));
  layers.push_back(session.retyping);
  for (const auto &layer : layers)
    if (layer)
      if (Error error =
              layer->combine(patch, session.installation).moveInto(patch))
        return error;
  report();
  std::vector<OutputFile> outputs;
  if (Error error = collectOutputs(patch, outputs))
    return error;
  if (!options.printsOneFile())
    for (const std::string &path : make_first_range(patch.edited))
      session.editedFiles.push_back(files.getPathFromRoot(path));
  if (options.printsDiff && files.root != getRealPath("."))
    session.patchFolder = files.root;
  return session.finish(std::move(outputs));
}

Error rewriteFiles(Session &session, const ProjectFiles &files) {
  if (!session.options.planFile.empty())
    return savePlan(session, files);
  if (Error error = retype(session, files))
    return error;
  for (Preparation earlier;;) {
    Rewrite rewrite(session, files);
    if (Expected<bool> isReady = rewrite.read(earlier); !isReady || *isReady)
      return isReady ? rewrite.run() : isReady.takeError();
  }
}

} // namespace gpurw
