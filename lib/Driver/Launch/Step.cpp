//===- Step.cpp - One source file of a build ------------------------------===//

#include "Step.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace gpurw {

std::string replaceExtension(StringRef path, StringRef extension) {
  SmallString<128> result(path);
  sys::path::replace_extension(result, extension);
  return std::string(result);
}

std::string getUsualObject(StringRef source) {
  return replaceExtension(sys::path::filename(source), ".o");
}

DependencyRequest completeRequest(DependencyRequest request,
                                  const std::string &usualObject,
                                  const std::string &output, bool onlyLists) {
  const std::string &product =
      output.empty() || onlyLists ? usualObject : output;
  if (request.target.empty())
    request.target = escapeForMake(product);
  if (request.file.empty())
    request.file = !onlyLists       ? replaceExtension(product, ".d")
                   : output.empty() ? "-"
                                    : output;
  return request;
}

Step::Step(Launch &launch, const std::string &source)
    : options(launch.options), launch(launch), source(source) {
  options.files = {source};
  options.emit = Emit::Obj;
  options.build.otherFiles = launch.otherFiles;
  options.carriesBodies &= !launch.isAtLink || launch.options.build.isAtLink;
}

Error Step::begin(StringRef output) {
  // A name that is only an ending gives each file a report beside its object.
  if (is_contained({".json", ".sarif", ".html"}, options.reportFile))
    options.reportFile = output.str() + options.reportFile;
  if (Error error = options.settlePolicy(source))
    return error;
  if (Error error = launch.checkPolicy(options.policy))
    return error;
  session.emplace(options, launch.installation, launch.out, log);
  if (launch.plan)
    session->adopt(launch.plan);
  return Error::success();
}

void Step::printMessages(bool areFatal) {
  launch.log << (areFatal ? messages
                          : join(split(messages, "error: "), "note: "));
  messages.clear();
}

Error Step::scan(bool isCuda) {
  for (auto [index, arch] : enumerate(options.archs)) {
    Expected<ParseJob> job = session->makeJob(source, arch, isCuda);
    if (!job)
      return job.takeError();
    job->showsWarnings = false;
    if (!preprocess(*job, /*forHost=*/false, log) ||
        (isCuda && index == 0 && !preprocess(*job, /*forHost=*/true, log)))
      return inputError("Clang cannot preprocess '" + source + "'");
  }
  return Error::success();
}

OutputFile Step::listDependencies(const DependencyRequest &request) const {
  std::vector<std::string> files;
  StringRef own = sys::path::remove_leading_dotslash(source);
  for (const auto &[path, isSystem] : session->inputs)
    if (path != own && (request.listsSystemHeaders || !isSystem))
      files.push_back(escapeForMake(path));
  // CMake may read the list from another folder.
  if (std::optional<std::string> config = options.findConfig(source))
    files.push_back(escapeForMake(
        sys::path::is_absolute(source) ? getAbsolutePath(*config) : *config));

  for (const std::string &plugin : options.plugins)
    files.push_back(escapeForMake(getAbsolutePath(plugin)));
  if (launch.plan)
    files.push_back(escapeForMake(getAbsolutePath(options.planFile)));
  std::string text = request.target + " : " + escapeForMake(source);
  for (const std::string &file : files)
    text += " \\\n    " + file;
  text += "\n";
  if (request.hasPhonyTargets)
    for (const std::string &file : files)
      text += "\n" + file + ":\n";
  return {request.file, text};
}

static Expected<int> toStatus(Error error) {
  if (error)
    return error;
  return 0;
}

Expected<int> Step::writeDependencies(const DependencyRequest &request) {
  return toStatus(writeFiles(listDependencies(request), launch.out));
}

Expected<std::string> hashFile(const std::string &path) {
  Expected<std::string> contents = readFile(path);
  return contents
             ? Expected<std::string>(utohexstr(xxh3_64bits(*contents)) + "\n")
             : contents.takeError();
}

Expected<std::string> Step::hashOwnFiles() {
  if (Error error = scan(/*isCuda=*/true))
    return error;
  std::string hashes;
  for (const auto &[path, isSystem] : session->inputs) {
    Expected<std::string> hash =
        isSystem ? Expected<std::string>("") : hashFile(path);
    if (!hash)
      return hash;
    hashes += *hash;
  }
  return hashes;
}

Expected<int> Step::writeDigest(const std::string &path,
                                ArrayRef<std::string> arguments) {
  Expected<ProgramResult> expansion = launch.askCompiler(arguments);
  if (!expansion || expansion->status != 0)
    return expansion ? Expected<int>(expansion->status) : expansion.takeError();
  std::string text =
      expansion->output + "\n" + llvm::join(options.flags, " ") + "\n";
  for (const std::string &file : make_first_range(session->inputs)) {
    Expected<std::string> hash = hashFile(file);
    if (!hash)
      return hash.takeError();
    // ccache takes the headers from such lines.
    text += "# 1 \"" + file + "\"\n" + *hash;
  }
  return toStatus(writeFiles({{path.empty() ? "-" : path, text}}, launch.out));
}

Error Step::addBodies(const std::string &object) {
  if (session->cargo.bodies.empty() || !sys::fs::is_regular_file(object))
    return Error::success();
  Expected<std::string> contents = readFile(object);
  if (contents)
    contents = addCargo(*contents, session->cargo);
  return contents ? writeFiles({{object, *contents}}, launch.out)
                  : contents.takeError();
}

Expected<std::string> Step::waitOrFail(Error cause,
                                       ArrayRef<std::string> arguments) {
  std::string waiting;
  Error error = handleErrors(
      std::move(cause), [&](std::unique_ptr<Refusal> refusal) -> Error {
        if (!refusal->lacksDefinition || launch.isAtLink ||
            options.emit != Emit::Obj)
          return Error(std::move(refusal));
        return makeWaitingObject(*refusal, arguments).moveInto(waiting);
      });
  if (error)
    return error;
  return waiting;
}

Expected<int> Step::finish(std::vector<OutputFile> outputs,
                           const DependencyRequest &request,
                           ArrayRef<std::string> check) {
  if (needsCheck ||
      (hasFatalWarnings && StringRef(messages).contains("warning: "))) {
    Expected<ProgramResult> verdict = launch.askCompiler(check);
    if (!verdict)
      return verdict.takeError();
    if (verdict->status != 0) {
      launch.log << verdict->output;
      return verdict->status;
    }
  }
  if (isRunByOtherCache())
    launch.printer.print({}, SourceMgr::DK_Warning,
                         toString(refuseOtherCache()));
  for (OutputFile &output : outputs)
    if (Error error =
            addCargo(output.contents, session->cargo).moveInto(output.contents))
      return error;
  if (!request.file.empty())
    outputs.push_back(listDependencies(request));
  Error error = session->finish(std::move(outputs));
  if (!error)
    session->printSummary();
  printMessages();
  return toStatus(std::move(error));
}

} // namespace gpurw
