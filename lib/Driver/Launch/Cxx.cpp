//===- Cxx.cpp - In front of a C++ compiler -------------------------------===//

#include "Step.h"
#include "gpu-rewrite/Plan/Conventions.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace gpurw {

using Goal = GccCommand::Goal;

namespace {

class CxxCall {
public:
  CxxCall(Launch &launch, GccCommand command)
      : launch(launch), command(std::move(command)) {}

  Expected<int> run();

private:
  /// For `source` alone, with the array library in reach.
  std::vector<std::string> getArguments(const GccCommand::Source &source,
                                        ArrayRef<std::string> more) const;
  Expected<bool> needsClang(const GccCommand::Source &source);
  DependencyRequest getRequest(const GccCommand::Source &source) const;
  Error begin(Step &step, const GccCommand::Source &source,
              const std::string &object);
  Error addBodies(const GccCommand::Source &source);
  Expected<int> build(const GccCommand::Source &source,
                      const std::string &object);
  Expected<int> runRest(const std::map<size_t, std::string> &objects);

  Launch &launch;
  GccCommand command;
};

} // namespace

std::vector<std::string>
CxxCall::getArguments(const GccCommand::Source &source,
                      ArrayRef<std::string> more) const {
  std::vector<std::string> arguments = command.flags;
  append_values(arguments, "-idirafter",
                launch.installation.getResource("include"), "-x",
                source.language, source.path);
  append_range(arguments, more);
  return arguments;
}

static bool isCxx(const GccCommand::Source &source) {
  return source.language == "c++" && source.path != "-";
}

/// Whether the source uses the array library, or a plan has edits for it.
Expected<bool> CxxCall::needsClang(const GccCommand::Source &source) {
  if (source.language == "c" || isCxx(source))
    if (Error error = launch.checkPlan(source.path, command.flags))
      return error;
  if (launch.isRetyped(source.path))
    return true;
  if (!isCxx(source))
    return false;
  Expected<ProgramResult> headers =
      launch.askCompiler(getArguments(source, {"-M", "-MG"}));
  if (!headers)
    return headers.takeError();
  return StringRef(headers->output).contains("gpu-rewrite/device.h");
}

DependencyRequest CxxCall::getRequest(const GccCommand::Source &source) const {
  if (!command.wantsDependencies)
    return {};
  return completeRequest(command.dependencies, getUsualObject(source.path),
                         command.output, command.goal == Goal::Dependencies);
}

Error CxxCall::begin(Step &step, const GccCommand::Source &source,
                     const std::string &object) {
  Options &options = step.options;
  if (Error error =
          adoptHostFlags(launch, launch.compiler, command.flags, options)
              .moveInto(step.hasFatalWarnings))
    return error;
  // One parse serves the host and the kernels.
  options.flags = options.build.hostFlags;
  append_values(options.flags, "-x", source.language);
  return step.begin(command.goal == Goal::Link ? getUsualObject(source.path)
                                               : object);
}

/// The build needs nothing of a file that Clang cannot read, unless a kernel
/// calls into it, and that kernel's error says so.
Error CxxCall::addBodies(const GccCommand::Source &source) {
  if (!launch.options.carriesBodies ||
      is_contained(command.flags, "-fsyntax-only") ||
      is_contained(command.flags, "-###") ||
      (source.language != "c" && !isCxx(source)) || source.path == "-")
    return Error::success();
  std::string object =
      command.output.empty() ? getUsualObject(source.path) : command.output;
  Step step(launch, source.path);
  step.options.reportFile.clear();
  if (errorToBool(begin(step, source, object)))
    return Error::success();
  if (std::optional<Bodies> bodies =
          expectedToOptional(
              readBodies(*step.session, source.path, "", nulls()))
              .value_or(std::nullopt))
    step.session->cargo.bodies.push_back(std::move(*bodies));
  return step.addBodies(object);
}

Expected<int> CxxCall::build(const GccCommand::Source &source,
                             const std::string &object) {
  Step step(launch, source.path);
  if (Error error = begin(step, source, object))
    return error;

  scope_exit printMessages([&] { step.printMessages(); });
  if (command.goal == Goal::Dependencies ||
      command.goal == Goal::Preprocessed) {
    if (Error error = step.scan(/*isCuda=*/false))
      return error;
    return command.goal == Goal::Dependencies
               ? step.writeDependencies(getRequest(source))
               : step.writeDigest(command.output, getArguments(source, {"-E"}));
  }
  Expected<CompiledFile> compiled =
      compileArrayProgram(*step.session, source.path);
  Expected<std::string> contents =
      compiled
          ? readFile(compiled->object)
          : step.waitOrFail(compiled.takeError(), getArguments(source, {"-c"}));
  if (!contents)
    return contents.takeError();
  return step.finish({{object, *contents}}, getRequest(source),
                     getArguments(source, {"-fsyntax-only"}));
}

static bool needsRuntime(const std::string &file) {
  auto contents = MemoryBuffer::getFile(file, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  return contents && ((*contents)->getBuffer().contains(platformFunction) ||
                      (*contents)->getBuffer().contains(barrierFunction));
}

/// `objects` stand in for the sources at those places.
Expected<int> CxxCall::runRest(const std::map<size_t, std::string> &objects) {
  bool links = command.goal == Goal::Link;
  if (!links && !objects.empty() && objects.size() == command.sources.size())
    return 0;
  std::vector<std::string> arguments;
  for (auto [index, word] : enumerate(
           objects.empty() ? launch.getArguments() : ArrayRef(command.words))) {
    auto object = objects.find(index);
    if (object == objects.end())
      arguments.push_back(word);
    else if (links)
      append_values(arguments, "-Xlinker", object->second);
  }
  if (links && (!objects.empty() || any_of(command.linkerInputs, needsRuntime)))
    append_values(arguments, "-Xlinker",
                  launch.installation.getResource("libgpurwRuntime.a"),
                  "-pthread", "-ldl");
  if (links && launch.isForEmulator() &&
      (any_of(command.sources,
              [](const GccCommand::Source &source) {
                return !source.language.ends_with("-header");
              }) ||
       !command.linkerInputs.empty()))
    for (const std::string &option : launch.getEmulatorLinking())
      append_values(arguments, "-Xlinker", option);
  return launch.runCompiler(arguments);
}

Expected<int> CxxCall::run() {
  if (command.goal != Goal::Link && command.sources.size() > 1 &&
      !command.output.empty())
    return launch.runCompiler(launch.getArguments());
  std::map<size_t, std::string> objects;
  for (const GccCommand::Source &source : command.sources) {
    if (source.language == "cuda")
      return launch.fallBack(
          inputError("'launch' takes CUDA only from nvcc's command line"),
          source.path, launch.getArguments());
    Expected<bool> isOurs = needsClang(source);
    if (!isOurs)
      return isOurs.takeError();
    if (!*isOurs)
      continue;
    if (command.goal == Goal::Assembly)
      return inputError("'launch' does not stop at assembly for a file that "
                        "it rewrites; use -c",
                        {source.path});
    if (command.goal == Goal::Preprocessed && isRunByOtherCache())
      return refuseOtherCache();
    if (command.goal == Goal::Preprocessed && !isRunByOwnCache()) {
      std::vector<std::string> arguments = launch.getArguments().vec();
      append_values(arguments, "-idirafter",
                    launch.installation.getResource("include"));
      return launch.runCompiler(arguments);
    }
    Expected<std::string> object =
        command.goal == Goal::Link
            ? launch.scratch.reserve(getUsualObject(source.path))
            : Expected<std::string>(command.output.empty()
                                        ? getUsualObject(source.path)
                                        : command.output);
    if (!object)
      return object.takeError();
    if (Expected<int> status = build(source, *object); !status || *status != 0)
      return status;
    objects[source.index] = *object;
  }
  Expected<int> status = runRest(objects);
  if (status && *status == 0 && command.goal == Goal::Object)
    for (const GccCommand::Source &source : command.sources)
      if (!objects.contains(source.index))
        if (Error error = joinErrors(launch.dependOnPlan(getRequest(source)),
                                     addBodies(source)))
          return error;
  return status;
}

Expected<int> launchCxx(Launch &launch) {
  Expected<GccCommand> command = readGccCommand(launch.getArguments());
  // The compiler has its own words for what is wrong.
  if (!command) {
    consumeError(command.takeError());
    return launch.runCompiler(launch.getArguments());
  }
  return CxxCall(launch, std::move(*command)).run();
}

} // namespace gpurw
