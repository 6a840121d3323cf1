//===- Driver.cpp - Picks the command and reports its errors --------------===//

#include "gpu-rewrite/Driver/Driver.h"
#include "Commands.h"
#include "Retyping.h"
#include "gpu-rewrite/Driver/Ledger.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Target/Pipeline.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace gpurw {

StringRef getVersion() { return GPURW_VERSION; }

static Error checkInputs(const Options &options) {
  for (const std::string &file : options.files) {
    sys::fs::file_status status;
    if (std::error_code problem = sys::fs::status(file, status))
      return inputError("cannot read '" + file + "': " + problem.message());
    if (!sys::fs::is_regular_file(status))
      return inputError("'" + file +
                        "' is not a file; name the source files themselves");
    bool links = !options.onlyReadsSource() && options.emit == Emit::Exe;
    if (!isSourceFile(file) && !(links && isLinkerInput(file)) &&
        !options.runsBuiltProgram)
      return inputError("cannot tell what '" + file +
                        "' is; its name should end in one of " +
                        listExtensions(links));
    if (!options.onlyReadsSource() && sys::fs::equivalent(file, options.output))
      return inputError("-o would overwrite the input '" + file + "'");
    if (sys::fs::equivalent(file, options.fixesFile))
      return inputError("--export-fixes would overwrite the input '" + file +
                        "'");
    if (sys::fs::equivalent(file, options.statisticsFile))
      return inputError("--stats would overwrite the input '" + file + "'");
  }
  return Error::success();
}

static Expected<int> runCommand(ArrayRef<const char *> arguments,
                                raw_ostream &out, raw_ostream &log) {
  std::vector<std::string> earlier = takeWordsFromCache();
  std::vector<const char *> words{arguments.front()};
  for (const std::string &word : earlier)
    words.push_back(word.c_str());
  append_range(words, arguments.drop_front());
  Expected<Options> options = Options::parse(words);
  if (!options)
    return options.takeError();
  if (options->wantsHelp) {
    options->printHelp(out);
    return 0;
  }
  if (options->wantsVersion) {
    out << "gpu-rewrite " GPURW_VERSION "\n";
    return 0;
  }
  if (Error error = checkInputs(*options))
    return error;
  Expected<Installation> installation = Installation::find(arguments.front());
  if (!installation)
    return installation.takeError();
  if (options->command == Command::Launch)
    return launchCompiler(*options, *installation, out, log);

  std::unique_ptr<ProjectFiles> files;
  if (Error error = options->onlyReadsSource()
                        ? ProjectFiles::find(*options).moveInto(files)
                        : options->settlePolicy(options->listSources()))
    return error;
  if (options->command == Command::Run ||
      (options->runsTrials() && options->trials.build.empty()))
    if (Error error = chooseDevice(*options, *installation, log)
                          .moveInto(options->device))
      return error;

  Session session(*options, *installation, out, log);
  if (options->command == Command::Run || options->command == Command::Compile)
    if (Error error = retypeInputs(session))
      return error;
  if (options->command == Command::Run)
    return runProgram(session);
  if (options->command == Command::Check)
    return checkProgram(session);
  if (options->command == Command::Tune)
    return tuneProgram(session);
  if (options->command == Command::Audit)
    return auditFiles(session, *files);
  if (options->command == Command::Doctor)
    printDiagnosis(session);
  else if (Error error = options->command == Command::Rewrite
                             ? rewriteFiles(session, *files)
                             : compileFiles(session))
    return error;
  if (Error error = flushOutput(out))
    return error;
  session.printSummary();
  return 0;
}

int runDriver(ArrayRef<const char *> arguments, raw_ostream &out,
              raw_ostream &log) {
  initializeTargets();
  int status = 0;
  DiagnosticPrinter printer(log);
  Error failure = runCommand(arguments, out, log).moveInto(status);
  handleAllErrors(
      joinErrors(std::move(failure), flushOutput(out)),
      [&](const InputError &error) {
        printer.print(error.getPosition(), SourceMgr::DK_Error,
                      error.message());
        for (const Note &note : error.getNotes())
          printer.note(note.position, note.text);
        status = badInputStatus;
      },
      [&](const ErrorInfoBase &error) {
        printer.print({}, SourceMgr::DK_Error,
                      "this is a bug in gpu-rewrite: " + error.message());
        ledger::noteBug();
        status = internalErrorStatus;
      });
  return status;
}

} // namespace gpurw
