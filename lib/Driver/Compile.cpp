//===- Compile.cpp - The compile command ----------------------------------===//

#include "Commands.h"
#include "Stages.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace llvm;

namespace gpurw {

std::optional<std::string> findEmulatorWraps(const Installation &installation,
                                             const CudaToolkit &toolkit) {
  std::string path = installation.getResource(
      "cuda-" + std::to_string(toolkit.major) + ".wraps");
  return sys::fs::exists(path) ? std::optional(path) : std::nullopt;
}

static Expected<CompiledFile> compileFile(Session &session,
                                          const std::string &file) {
  PrettyStackTraceFormat stage("compiling '%s'", file.c_str());
  if (!isCudaFile(file))
    return compileArrayProgram(session, file);
  return compileCudaFile(session, file,
                         [&](const CompiledFile &compiled)
                             -> Expected<std::optional<std::string>> {
                           if (!needsObject(session.options))
                             return std::nullopt;
                           Expected<std::string> fatbin =
                               bundle(session, compiled.code);
                           if (!fatbin)
                             return fatbin.takeError();
                           return readFile(*fatbin);
                         });
}

static Expected<std::string> link(Session &session,
                                  ArrayRef<std::string> objects) {
  const Options &options = session.options;
  std::vector<std::string> command{session.installation.clang,
                                   "--driver-mode=g++", "-Qunused-arguments"};
  append_range(command, objects);
  append_range(command, options.flags);
  command.push_back(session.installation.getResource("libgpurwRuntime.a"));
  // An object may be CUDA too. A static library adds nothing that is not used.
  if (std::optional<CudaToolkit> toolkit = expectedToOptional(
          CudaToolkit::find(options.cudaPath, session.installation))) {
    append_values(command, "-L" + toolkit->getLibraryFolder(),
                  "-lcudart_static");
    if (std::optional<std::string> wraps =
            findEmulatorWraps(session.installation, *toolkit))
      append_values(command, "-Wl,@" + *wraps, "-Xlinker", "-rpath", "-Xlinker",
                    session.installation.resources);
  }
  append_values(command, "-pthread", "-ldl", "-lrt");
  return session.scratch.produce(command, "-o", "exe", session.log);
}

Expected<std::string> buildProgram(Session &session) {
  std::vector<std::string> objects;
  bool mayHaveKernels = false;
  for (const std::string &file : session.options.files) {
    if (session.parses && session.parses->objects.contains(file)) {
      objects.push_back(session.parses->objects[file]);
      continue;
    }
    Expected<CompiledFile> compiled = isLinkerInput(file)
                                          ? CompiledFile{{}, file, true}
                                          : compileFile(session, file);
    if (!compiled)
      return compiled.takeError();
    objects.push_back(compiled->object);
    mayHaveKernels |= compiled->hasKernels;
    if (session.parses && !compiled->hasKernels)
      session.parses->objects[file] = compiled->object;
  }
  if (!mayHaveKernels)
    for (const std::string &file : session.options.files)
      session.warnOfNoKernel(file);
  if (Error error = session.checkKernelNames())
    return error;
  return link(session, objects);
}

/// With several architectures, `out.ptx` becomes `out.sm_80.ptx` and so on.
static std::string getOutputPath(const Options &options,
                                 const DeviceCode &code) {
  if (options.archs.size() == 1 || options.output == "-")
    return options.output;
  SmallString<128> path(options.output);
  sys::path::replace_extension(path, code.arch +
                                         sys::path::extension(options.output));
  return std::string(path);
}

static Error addOutput(Expected<std::string> scratchFile, OutputFile output,
                       std::vector<OutputFile> &outputs) {
  if (!scratchFile)
    return scratchFile.takeError();
  return readFile(*scratchFile)
      .moveInto(outputs.emplace_back(std::move(output)).contents);
}

static Error collectOutputs(Session &session,
                            std::vector<OutputFile> &outputs) {
  const Options &options = session.options;
  if (options.emit == Emit::Exe)
    return addOutput(buildProgram(session),
                     {options.output, "", /*isExecutable=*/true}, outputs);

  const std::string &file = options.files.front();
  Expected<CompiledFile> compiled = compileFile(session, file);
  if (!compiled)
    return compiled.takeError();
  if (!compiled->hasKernels)
    session.warnOfNoKernel(file);
  if (Error error = session.checkKernelNames())
    return error;
  if (options.emit == Emit::Obj) {
    if (Error error =
            addOutput(compiled->object, {options.output, ""}, outputs))
      return error;
    return addCargo(outputs.back().contents, session.cargo)
        .moveInto(outputs.back().contents);
  }
  if (compiled->code.empty())
    return inputError("there is no device code to write", {file});
  if (options.emit == Emit::Fatbin)
    return addOutput(bundle(session, compiled->code), {options.output, ""},
                     outputs);
  for (const DeviceCode &code : compiled->code) {
    if (options.emit != Emit::Cubin)
      outputs.push_back({getOutputPath(options, code), code.text});
    else if (Error error =
                 addOutput(assemble(session, code),
                           {getOutputPath(options, code), ""}, outputs))
      return error;
  }
  return Error::success();
}

Error compileFiles(Session &session) {
  std::vector<OutputFile> outputs;
  if (Error error = collectOutputs(session, outputs))
    return error;
  return session.finish(std::move(outputs));
}

} // namespace gpurw
