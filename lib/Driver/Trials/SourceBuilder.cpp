//===- SourceBuilder.cpp - Builds trials from source files ----------------===//

#include "SourceBuilder.h"
#include "../Commands.h"
#include "../Retyping.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/ScopeExit.h"

#include <unistd.h>

using namespace llvm;

namespace gpurw {

SourceBuilder::SourceBuilder(Session &user)
    : user(user), owner(getpid()), options(user.options),
      session(options, user.installation, user.out, log) {
  session.parses.emplace();
}

Expected<BuiltProgram> SourceBuilder::build(const TrialRequest &request,
                                            unsigned /*slot*/) {
  bool isShown = std::exchange(showsNext, false);
  options = user.options;
  options.command = Command::Run;
  options.isQuiet = !isShown || !options.explains;
  if (!isShown)
    options.reportFile.clear();
  // The user's policy was settled with the tuning that this one replaces.
  Policy usual;
  options.policy.floats = usual.floats;
  options.policy.integers = usual.integers;
  options.policy.math = usual.math;
  if (request.replacesTuned)
    options.choices = {};
  options.adopt(request);
  if (Error error = options.settlePolicy(options.listSources()))
    return error;

  // A fork does not clean up after itself, so its scratch goes with its trial.
  const char *given = getenv("TMPDIR");
  std::string temporary = given ? given : "/tmp";
  if (getpid() != owner)
    setenv("TMPDIR", request.folder.c_str(), /*replace=*/1);
  scope_exit restore(
      [&] { setenv("TMPDIR", temporary.c_str(), /*replace=*/1); });

  // Narrowed storage is another text, and the original is read without sites.
  std::optional<Session> single;
  if (options.policy.narrowsStorage() || !options.policy.rewrite)
    single.emplace(options, user.installation, user.out, log);
  Session &own = single ? *single : session;
  messages.clear();
  Error error = retypeInputs(own);
  Expected<std::string> program =
      error ? Expected<std::string>(std::move(error)) : buildProgram(own);
  // Clang's warnings come once, with the original.
  if (getpid() == owner && (!program || !options.isQuiet ||
                            request.kind == TrialRequest::Kind::Original))
    user.log << messages;
  if (program)
    program = readFile(*program);
  if (!program)
    return program.takeError();
  if (isShown) {
    shown = own.takeReport();
    if (!request.replacesTuned)
      own.warnOfIdleEntries(user.printer);
  }
  std::string path = request.folder + "/program";
  if (Error unwritten =
          writeFiles({{path, *program, /*isExecutable=*/true}}, log))
    return unwritten;
  BuiltProgram built{{}, getRealPath(".")};
  for (const std::string &input : options.trials.inputs) {
    std::string &command = built.commands.emplace_back(quoteForShell(path));
    for (const std::string &argument : options.programArguments)
      command += " " + quoteForShell(argument);
    command += " " + input;
  }
  return built;
}

} // namespace gpurw
