//===- RetypingSearch.cpp - Finding the edits that narrow storage ---------===//
//
// The program is read, the rules are run on it as it stands, and the edits are
// tried. What they break stays wide in the next try.
//
//===----------------------------------------------------------------------===//

#include "Retyping.h"
#include "Tasks.h"
#include "UnreadFiles.h"
#include "Workspace.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Storage/Storage.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include <mutex>

using namespace llvm;

namespace gpurw {

/// After this many tries whose edits have not compiled, nothing is narrowed.
static constexpr unsigned mostTries = 5;

namespace {
/// One side of one file, under one set of flags.
struct Reading {
  ParseJob job;
  bool isChosen = true;
  /// The user's files, by their real paths. Empty if it does not compile.
  std::map<std::string, std::string> texts{};
  std::set<std::string> systemFiles{};
  std::string messages{};
};

class Search {
public:
  Search(Session &outer, const ProjectFiles &files);
  Expected<Retyping> run();

private:
  void survey(const ParsedFile &parsed, bool isChosen,
              storage::Program &program);
  Error surveyAll(std::deque<Reading> &some, size_t first,
                  storage::Program &program);
  Error read();
  Error findHeldValues();
  void findUnread();
  void findBlind();
  Retyping describe(const storage::Result &result) const;
  Expected<std::vector<storage::Keep>> check(const Retyping &retyping,
                                             storage::Result &result);

  Session &outer;
  const ProjectFiles &files;
  Options options;
  /// Only shown on failure, as the later stage reads the same files.
  std::string messages;
  raw_string_ostream log{messages};
  Session session;
  Workspace workspace;
  std::deque<Reading> readings;
  std::mutex surveying;
  storage::Program original;
  storage::Request request;
};
} // namespace

Search::Search(Session &outer, const ProjectFiles &files)
    : outer(outer), files(files), options(outer.options),
      session(options, outer.installation, nulls(), log),
      workspace(session, files) {
  request.policy = options.policy;
  request.isPermanent =
      options.command == Command::Rewrite && options.planFile.empty();
  request.hasOtherObjects = any_of(options.files, isLinkerInput);
  // The rules judge the code as it is written, and all else is left to the
  // later stage.
  options.command = Command::Audit;
  options.policy.integers = Narrowing::Keep;
  log.enable_colors(outer.log.colors_enabled());
}

void Search::survey(const ParsedFile &parsed, bool isChosen,
                    storage::Program &program) {
  SourceUnit unit = parsed.getSource();
  unit.scope = &files.scope;
  std::scoped_lock lock(surveying);
  storage::survey(unit,
                  {parsed.facts, options.kernels, options.exclusions, isChosen},
                  program);
}

Error Search::surveyAll(std::deque<Reading> &some, size_t first,
                        storage::Program &program) {
  std::vector<std::string> names;
  for (const Reading &reading : drop_begin(some, first))
    names.push_back(reading.job.file);
  return runTasks(session, "reading", names,
                  [&](Session &worker, size_t index) {
                    Reading &reading = some[first + index];
                    ParseJob job = reading.job;
                    Config config = job.config ? *job.config : Config();
                    job.config = job.config ? &config : nullptr;
                    job.showsWarnings = false;
                    raw_string_ostream os(reading.messages);
                    std::optional<std::unique_ptr<ParsedFile>> parsed =
                        expectedToOptional(parse(job, worker.llvmContext, os));
                    reading.texts = parsed ? (*parsed)->getUserTexts()
                                           : decltype(reading.texts)();
                    if (parsed) {
                      reading.systemFiles = (*parsed)->getSystemFiles();
                      survey(**parsed, reading.isChosen, program);
                    }
                    return Error::success();
                  });
}

Error Search::read() {
  std::vector<std::set<std::string>> systemFiles(workspace.getMostUnits());
  if (Error error =
          workspace.read([&](unsigned unit, const ParsedFile &parsed) {
            systemFiles[unit] = parsed.getSystemFiles();
            survey(parsed, /*isChosen=*/unit < files.chosen.size(), original);
          }))
    return error;
  for (Unit &unit : workspace.units) {
    readings.push_back({*unit.job, unit.isChosen, unit.texts,
                        std::move(systemFiles[readings.size()])});
    unit.parsed.reset();
  }
  size_t done = readings.size();
  for (const Unit &unit : workspace.units) {
    if (!unit.command.isCuda ||
        none_of(make_second_range(unit.texts),
                [](StringRef text) { return text.contains("__CUDA_ARCH"); }))
      continue;
    readings.emplace_back(Reading{*unit.job, unit.isChosen})
        .job.parsesHostSide = true;
    for (const std::string &arch : drop_begin(unit.archs))
      readings.emplace_back(Reading{*unit.job, unit.isChosen}).job.arch = arch;
  }
  for (const CompileCommand &command : files.others) {
    if (any_of(workspace.units, [&](const Unit &unit) {
          return unit.command.file == command.file &&
                 unit.command.flags == command.flags;
        }))
      continue;
    Expected<ParseJob> job =
        session.makeJob(command.file, options.archs.front(), command.isCuda);
    if (!job)
      return job.takeError();
    job->flags = command.flags;
    readings.push_back({std::move(*job), /*isChosen=*/false});
  }
  return surveyAll(readings, done, original);
}

Error Search::findHeldValues() {
  if (request.policy.floats != Narrowing::Storage)
    return Error::success();
  // The survey sees which arrays a map really feeds back.
  for (LinkedKernels &kernels : workspace.linked)
    kernels.request.mayFeedBack = false;
  std::vector<Plan> plans(workspace.linked.size());
  Error error =
      runTasks(session, "planning", workspace.getKernelFiles(),
               [&](Session &worker, size_t index) {
                 return workspace.plan(worker, workspace.linked[index])
                     .moveInto(plans[index]);
               });
  for (const Plan &plan : plans)
    append_range(request.held, plan.held);
  return error;
}

/// Edits on disk reach any file that includes an edited one. Others only meet
/// what the build lists.
void Search::findUnread() {
  std::set<std::string> parsed;
  for (const Reading &reading : readings) {
    for (const std::string &path : make_first_range(reading.texts))
      parsed.insert(path);
    if (reading.texts.empty() && !reading.isChosen)
      outer.printer.print({reading.job.file}, SourceMgr::DK_Warning,
                          "Clang cannot read this file, so the buffers that it "
                          "may share stay wide");
    request.hasOtherObjects |= reading.texts.empty() && !reading.isChosen;
  }
  std::vector<std::string> candidates;
  if (request.isPermanent && !outer.options.printsOneFile())
    candidates = listSourceFiles(
        files.root,
        options.outputFolder.empty() ? "" : getRealPath(options.outputFolder));
  request.unread = findUnreadFiles(files, candidates, parsed);
}

/// What one file includes as a system header is not surveyed there, though
/// another file may edit it.
void Search::findBlind() {
  std::map<std::string, std::string> texts;
  for (const Reading &reading : readings)
    texts.insert(reading.texts.begin(), reading.texts.end());
  for (Reading &reading : readings) {
    UnreadFile file{getRealPath(reading.job.file),
                    /*isCuda=*/false,
                    /*isLinked=*/false,
                    {},
                    {}};
    for (const std::string &path : reading.systemFiles)
      if (texts.contains(path))
        file.includes.insert(path);
    if (file.includes.empty())
      continue;
    for (const std::string &text : make_second_range(reading.texts))
      addWords(text, file.words);
    for (const std::string &path : file.includes)
      reading.texts[path] = texts[path];
    request.blind.insert(file.path);
    request.unread.push_back(std::move(file));
  }
}

Retyping Search::describe(const storage::Result &result) const {
  Retyping retyping;
  std::map<std::string, std::string> texts;
  for (const Reading &reading : readings)
    texts.insert(reading.texts.begin(), reading.texts.end());
  retyping.patch = ProjectPatch(std::move(texts), result.edits);
  for (const std::string &symbol : make_first_range(result.symbols))
    retyping.symbols.insert(symbol);
  for (const Reading &reading : readings) {
    RetypedSource &source = retyping.sources[getRealPath(reading.job.file)];
    source.macros.insert(retyping.findMacros(reading.job.flags));
    std::set<std::string> words;
    for (const auto &[path, text] : reading.texts) {
      addWords(text, words);
      auto edits = result.edits.find(path);
      if (edits == result.edits.end())
        continue;
      source.isAffected = true;
      for (const std::string &helper : storage::findHelpers(edits->second))
        if (!is_contained(source.helpers, helper))
          source.helpers.push_back(helper);
    }
    source.isAffected |=
        any_of(make_second_range(result.symbols),
               [&](const std::string &name) { return words.contains(name); });
  }
  return retyping;
}

static std::vector<SourcePosition> findLinesOfErrors(StringRef messages) {
  Regex pattern("^(.+):([0-9]+):[0-9]+: (fatal error|error|note): ");
  std::vector<SourcePosition> lines;
  SmallVector<StringRef> parts;
  for (StringRef line : split(messages, '\n'))
    if (unsigned number = 0;
        pattern.match(line, &parts) && to_integer(parts[2], number))
      lines.push_back({parts[1].str(), number});
  return lines;
}

/// Reads the edited text as the original was read. Returns what has to stay
/// wide after all.
Expected<std::vector<storage::Keep>> Search::check(const Retyping &retyping,
                                                   storage::Result &result) {
  for (const auto &[path, edits] : result.edits)
    if (overlap(edits))
      return storage::blame(original, {},
                            "two of the edits to '" + path + "' overlap");
  std::deque<Reading> again;
  for (const Reading &reading : readings)
    if (any_of(make_first_range(reading.texts), [&](const std::string &path) {
          return result.edits.contains(path);
        }))
      retyping.applyTo(
          again.emplace_back(Reading{reading.job, reading.isChosen}).job);
  storage::Program edited;
  if (Error error = surveyAll(again, 0, edited))
    return error;
  std::vector<SourcePosition> lines;
  std::string reason;
  for (const Reading &reading : again) {
    if (!reading.texts.empty())
      continue;
    append_range(lines, findLinesOfErrors(reading.messages));
    reason = "the code would not compile with a narrower type: " +
             StringRef(reading.messages)
                 .split("error: ")
                 .second.split('\n')
                 .first.str();
  }
  if (reason.empty()) {
    storage::complete(edited);
    storage::measureRecords(edited, result);
    lines = storage::findNewPuns(original, edited);
    if (lines.empty())
      return std::vector<storage::Keep>();
    reason = "it would meet memory that stays wide";
  }
  // The same lines again show that the blame has missed.
  std::vector<storage::Keep> keeps = storage::blame(original, lines, reason);
  std::erase_if(keeps, [&](const storage::Keep &keep) {
    return any_of(request.setbacks, [&](const storage::Keep &known) {
      return known.shape == keep.shape;
    });
  });
  return keeps.empty() ? storage::blame(original, {}, reason) : keeps;
}

Expected<Retyping> Search::run() {
  Error error = read();
  if (!error)
    error = findHeldValues();
  if (error) {
    outer.log << messages;
    return error;
  }
  findUnread();
  findBlind();
  storage::complete(original);
  for (unsigned tries = 1; tries <= mostTries + 1; ++tries) {
    storage::Result result = storage::plan(original, request);
    Retyping retyping = describe(result);
    Expected<std::vector<storage::Keep>> setbacks = check(retyping, result);
    if (!setbacks)
      return setbacks.takeError();
    retyping.report = std::move(result.report);
    if (setbacks->empty())
      return retyping;
    append_range(request.setbacks,
                 tries < mostTries
                     ? *setbacks
                     : storage::blame(original, {}, setbacks->front().reason));
  }
  return internalError("no way to narrow the buffers compiles; --float=compute "
                       "--int=compute leaves them alone");
}

Error retype(Session &session, const ProjectFiles &files) {
  if (!session.options.policy.narrowsStorage())
    return Error::success();
  Expected<Retyping> retyping = Search(session, files).run();
  if (!retyping)
    return retyping.takeError();
  session.adopt(std::make_shared<const Retyping>(std::move(*retyping)));
  return Error::success();
}

Error retypeInputs(Session &session) {
  Options options = session.options;
  std::erase_if(options.files, isLinkerInput);
  if (!options.policy.narrowsStorage() || options.files.empty())
    return Error::success();
  // Edits in memory can reach any header but the system's.
  options.root = "/";
  Expected<std::unique_ptr<ProjectFiles>> files = ProjectFiles::find(options);
  return files ? retype(session, **files) : files.takeError();
}

} // namespace gpurw
