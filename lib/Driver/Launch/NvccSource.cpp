//===- NvccSource.cpp - One CUDA file of an nvcc command ------------------===//

#include "NvccSource.h"
#include "../Commands.h"
#include "NvccSteps.h"
#include "Step.h"
#include "gpu-rewrite/Frontend/NvccArguments.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace gpurw {

namespace {

class Builder {
public:
  Builder(Launch &launch, NvccSource source)
      : launch(launch), source(std::move(source)),
        step(launch, this->source.path) {}

  Expected<int> run();

private:
  Expected<int> askForSteps();
  Error adoptFlags();
  Error nameFile();
  Error compile(bool &hasKernels);
  Expected<std::optional<std::string>>
  finishDeviceCode(const CompiledFile &compiled);
  Error runTool(NvccSteps::Words command);
  Error addScratchFile(const std::string &nvccName, StringRef contents = "");
  Expected<int> recover(Error cause);
  bool addNvccHeaders();
  Expected<int> leaveToNvcc();

  Launch &launch;
  NvccSource source;
  Step step;
  NvccSteps steps;
  Scratch files;
  /// By the names that nvcc would give them.
  std::map<std::string, std::string> scratchFiles;
  std::vector<OutputFile> outputs;
};

} // namespace

std::vector<std::string> NvccSource::getArguments() const {
  std::vector<std::string> arguments = flags;
  append_range(arguments, outputFlags);
  arguments.push_back(path);
  return arguments;
}

std::vector<std::string>
NvccSource::getArguments(StringRef phase, const std::string &result) const {
  std::vector<std::string> arguments = flags;
  append_values(arguments, phase.str(), path);
  if (!result.empty())
    append_values(arguments, "-o", result);
  return arguments;
}

Expected<int> Builder::askForSteps() {
  bool onlyScans =
      source.goal == NvccGoal::Dependencies || source.goal == NvccGoal::Digest;
  std::vector<std::string> arguments =
      onlyScans ? source.getArguments("-c", "unused.o") : source.getArguments();
  arguments.emplace_back("--dryrun");
  Expected<ProgramResult> result = launch.askCompiler(arguments);
  if (!result)
    return result.takeError();
  for (StringRef line : split(result->output, '\n'))
    if (!line.empty() && !line.starts_with("#$ ") &&
        (result->status != 0 || line.starts_with("nvcc ")))
      launch.log << line << "\n";
  if (result->status != 0)
    return result->status;
  steps = NvccSteps::read(result->output);
  if (steps.passes.empty() || steps.hostCompiler.empty())
    return inputError("'" + launch.compiler +
                      " --dryrun' does not list the steps that nvcc would");
  if (!launch.isForEmulator() || steps.bundling.empty() || steps.embedsPtx())
    return 0;
  std::string arch = "compute_" + steps.passes.front().arch.substr(3);
  std::string flag = "-gencode=arch=" + arch + ",code=" + arch;
  if (is_contained(source.flags, flag))
    return 0;
  source.flags.push_back(flag);
  return askForSteps();
}

/// The id must repeat from build to build, and differ between the objects of
/// one program. Where it does not, they fail to link.
Error Builder::nameFile() {
  Options &options = step.options;
  Expected<std::string> key = options.build.isRelocatable
                                  ? step.hashOwnFiles()
                                  : Expected<std::string>("");
  if (!key)
    return key.takeError();
  *key += source.path;
  for (const NvccSteps::Words *words : {&steps.hostFlags, &steps.deviceFlags})
    for (auto [flag, next] : zip(*words, drop_begin(*words)))
      if (StringRef(flag).starts_with("-D") || flag == "--frandom-seed")
        *key += "\n" + (flag == "-D" || flag == "--frandom-seed" ? next : flag);
  options.build.fileId = utohexstr(xxh3_64bits(*key), /*LowerCase=*/true);
  for (std::vector<std::string> *side :
       {&options.flags, &options.build.hostFlags}) {
    side->push_back("-cuid=" + options.build.fileId);
    // With its new driver, Clang would register no kernel for nvcc's linker.
    if (options.build.isRelocatable)
      append_values(*side, "-fgpu-rdc", "--no-offload-new-driver");
  }
  return Error::success();
}

Error Builder::adoptFlags() {
  Options &options = step.options;
  if (Error error =
          adoptHostFlags(launch, steps.hostCompiler, steps.hostFlags, options)
              .moveInto(step.hasFatalWarnings))
    return error;
  step.needsCheck = is_contained(steps.deviceFlags, "--diag_error") ||
                    is_contained(steps.deviceFlags, "--promote_warnings");
  if (Error error = steps.applyDeviceFlags(options))
    return error;
  return nameFile();
}

Error Builder::addScratchFile(const std::string &nvccName, StringRef contents) {
  // Under -G, ptxas records the names of its files.
  Expected<std::string> path =
      files.reserve("code" + std::to_string(scratchFiles.size()) +
                    sys::path::extension(nvccName).str());
  if (!path)
    return path.takeError();
  scratchFiles[nvccName] = *path;
  return writeFiles({{*path, contents.str()}}, launch.out);
}

/// Runs one of nvcc's steps on our files.
Error Builder::runTool(NvccSteps::Words command) {
  command.front() =
      cantFail(step.session->getToolkit()).getTool(command.front());
  for (std::string &word : command)
    for (const auto &[nvccName, path] : scratchFiles)
      if (word == nvccName || StringRef(word).ends_with("=" + nvccName))
        word.replace(word.size() - nvccName.size(), nvccName.size(), path);
  return launch.scratch.run(command, step.session->log);
}

/// Does what nvcc does after its device compiler.
Expected<std::optional<std::string>>
Builder::finishDeviceCode(const CompiledFile &compiled) {
  if (!compiled.hasKernels && !launch.isRetyped(source.path))
    return std::nullopt;
  for (auto [pass, code] : zip(steps.passes, compiled.code))
    if (Error error = addScratchFile(pass.ptx, code.text))
      return error;
  for (const NvccSteps::Words &command : steps.assemblies) {
    // Code that is only embedded as PTX is assembled to check it.
    if (auto flag = find(command, "-o"); flag != command.end())
      if (Error error = addScratchFile(flag[1]))
        return error;
    if (Error error = runTool(command))
      return error;
  }
  std::string fatbinName =
      source.goal == NvccGoal::Fatbin
          ? steps.output
          : replaceExtension(steps.passes.front().ptx, ".fatbin");
  if (!steps.bundling.empty()) {
    NvccSteps::Words command = steps.bundling;
    erase_if(command, [](StringRef word) {
      return word.starts_with("--embedded-fatbin=") ||
             word.starts_with("--create=");
    });
    command.push_back("--create=" + fatbinName);
    if (Error error = addScratchFile(fatbinName))
      return error;
    if (Error error = runTool(command))
      return error;
  }
  for (const auto &[nvccName, path] : scratchFiles)
    if (source.keepsSteps || nvccName == steps.output)
      if (Error error = readFile(path).moveInto(
              outputs.emplace_back(OutputFile{nvccName, ""}).contents))
        return error;
  if (source.goal != NvccGoal::Object)
    return std::nullopt;
  return readFile(scratchFiles[fatbinName]);
}

Error Builder::compile(bool &hasKernels) {
  Expected<CompiledFile> compiled = compileCudaFile(
      *step.session, source.path,
      [&](const CompiledFile &device) { return finishDeviceCode(device); });
  if (!compiled) {
    hasKernels = true;
    outputs = {{steps.output, ""}};
    return step.waitOrFail(compiled.takeError(), source.getArguments("-c", ""))
        .moveInto(outputs.front().contents);
  }
  hasKernels = compiled->hasKernels || launch.isRetyped(source.path);
  if (compiled->object.empty())
    return Error::success();
  return readFile(compiled->object)
      .moveInto(outputs.emplace_back(OutputFile{steps.output, ""}).contents);
}

/// nvcc tells a file that is wrong from one that Clang cannot take, and whether
/// that one has kernels.
Expected<int> Builder::recover(Error cause) {
  // nvcc has less to say of host code on a device.
  if (cause.isA<Refusal>() && !launch.options.fallsBack) {
    step.printMessages();
    return cause;
  }
  Expected<std::string> object = launch.scratch.add("o");
  Expected<ProgramResult> result =
      object ? launch.askCompiler(source.getArguments("-c", *object))
             : object.takeError();
  if (!result)
    return joinErrors(std::move(cause), result.takeError());
  if (result->status != 0) {
    consumeError(std::move(cause));
    launch.log << result->output;
    return result->status;
  }
  if (!launch.isRetyped(source.path) &&
      !StringRef(expectedToOptional(readFile(*object)).value_or(""))
           .contains("__cudaRegisterFunction")) {
    consumeError(std::move(cause));
    return launch.runCompiler(source.getArguments());
  }
  step.printMessages(/*areFatal=*/!launch.options.fallsBack);
  return launch.fallBack(std::move(cause), source.path, source.getArguments());
}

/// The file may yet go to nvcc, which may read other headers than Clang.
bool Builder::addNvccHeaders() {
  std::optional<ProgramResult> list =
      expectedToOptional(launch.askCompiler(source.getArguments("-MM", "")));
  if (!list || list->status != 0)
    return false;
  for (StringRef line : drop_begin(split(list->output, '\n')))
    for (const std::string &path : splitShellWords(line.rtrim('\\')))
      if (sys::fs::exists(path) && none_of(steps.roots, [&](StringRef root) {
            return isWithin(root, getRealPath(path));
          }))
        step.session->inputs.try_emplace(
            sys::path::remove_leading_dotslash(path).str(), false);
  return true;
}

Expected<int> Builder::leaveToNvcc() {
  Expected<int> status = launch.runCompiler(source.getArguments());
  if (status && *status == 0)
    if (Error error = joinErrors(launch.dependOnPlan(source.dependencies),
                                 step.addBodies(steps.output)))
      return error;
  return status;
}

Expected<int> Builder::run() {
  if (Expected<int> status = askForSteps(); !status || *status != 0)
    return status;
  Options &options = step.options;
  options.archs.clear();
  for (const NvccSteps::DevicePass &pass : steps.passes)
    options.archs.push_back(pass.arch);
  options.namesArchs = true;
  options.emit = source.goal == NvccGoal::Object ? Emit::Obj : Emit::Ptx;
  for (const std::string &root : steps.roots)
    if (options.cudaPath.empty() && sys::fs::exists(root + "/bin/ptxas"))
      options.cudaPath = root;
  if (launch.isForEmulator())
    if (Error error = checkEmulator(options, launch.installation))
      return error;
  if (Error error = launch.checkPlan(source.path, steps.hostFlags))
    return error;
  if (Error error =
          step.begin(source.name.empty() ? steps.output : source.name))
    return error;

  Error error = adoptFlags();
  if (source.goal == NvccGoal::Digest) {
    if (!error)
      error = step.scan(/*isCuda=*/true);
    return error ? Expected<int>(std::move(error))
                 : step.writeDigest(source.name, source.getArguments("-E", ""));
  }
  if (source.goal == NvccGoal::Dependencies) {
    // Whether the file compiles is for a later step to say.
    if (errorToBool(std::move(error)) ||
        errorToBool(step.scan(/*isCuda=*/true)))
      return launch.runCompiler(source.getArguments());
    return addNvccHeaders() ? step.writeDependencies(source.dependencies)
                            : launch.runCompiler(source.getArguments());
  }
  bool hasKernels = false;
  if (!error)
    error = compile(hasKernels);
  if (error)
    return recover(std::move(error));
  if (!hasKernels)
    return leaveToNvcc();
  Expected<std::string> unused = launch.scratch.add("o");
  if (!unused)
    return unused.takeError();
  return step.finish(std::move(outputs), source.dependencies,
                     source.getArguments("-c", *unused));
}

Expected<int> buildHostSource(Launch &launch, const NvccSource &source) {
  std::vector<std::string> arguments = source.getArguments();
  arguments.emplace_back("--dryrun");
  Expected<ProgramResult> result = launch.askCompiler(arguments);
  if (!result)
    return result.takeError();
  Options options = launch.options;
  options.compilerCommand.clear();
  for (StringRef line : split(result->output, '\n'))
    if (std::vector<std::string> words = splitShellWords(line.substr(3));
        line.starts_with("#$ ") && is_contained(words, "-c") &&
        is_contained(words, source.path))
      options.compilerCommand = std::move(words);
  if (result->status != 0 || options.compilerCommand.empty())
    return launch.runCompiler(source.getArguments());
  if (const DependencyRequest &request = source.dependencies;
      !request.file.empty())
    append_values(options.compilerCommand,
                  request.listsSystemHeaders ? "-MD" : "-MMD", "-MF",
                  request.file, "-MT", request.target);
  if (source.dependencies.hasPhonyTargets)
    options.compilerCommand.emplace_back("-MP");
  return launchCompiler(options, launch.installation, launch.out, launch.log);
}

Expected<int> buildNvccSource(Launch &launch, NvccSource source) {
  return Builder(launch, std::move(source)).run();
}

} // namespace gpurw
