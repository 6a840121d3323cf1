//===- Rewrite.cpp - The rewrite command ----------------------------------===//

#include "Commands.h"
#include "gpu-rewrite/Frontend/Kernels.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {

static std::vector<Function *>
findKernels(Session &session, const ParseJob &job, Module &module) {
  if (job.toolkit)
    return session.chooseKernels(findCudaKernels(module));
  std::vector<Function *> functions;
  if (session.options.kernels.empty()) {
    for (const ArrayKernel &kernel : findArrayKernels(module))
      functions.push_back(module.getFunction(kernel.item));
    return functions;
  }
  for (Function &function : module)
    if (!function.isDeclaration())
      functions.push_back(&function);
  return session.chooseKernels(functions);
}

/// Plans for the text of `parsed` and returns the edits.
static Expected<std::vector<Edit>>
findEdits(Session &session, const ParseJob &job, ParsedFile &parsed) {
  std::vector<Function *> kernels = findKernels(session, job, *parsed.module);
  if (kernels.empty())
    session.warnOfNoKernel(job.file);
  if (kernels.empty() || !job.policy.rewrite)
    return std::vector<Edit>{};
  for (Function *function : findReachedFunctions(kernels)) {
    if (const clang::Decl *definition =
            parsed.findDefinition(function->getName())) {
      parsed.source.reached.insert(definition);
      if (is_contained(kernels, function))
        parsed.source.kernels.insert(definition);
    }
  }
  SourceRewriter rewriter(parsed.source);

  std::vector<std::string> names = getNames(kernels);
  std::unique_ptr<Module> module = std::move(parsed.module);
  if (!job.toolkit) {
    Expected<std::unique_ptr<Module>> extracted =
        extractKernels(*module, names, session.installation);
    if (!extracted)
      return extracted.takeError();
    module = std::move(*extracted);
  }
  simplifyKernels(*module, names);
  PlanRequest request{job.policy, session.options.gpuCosts, parsed.facts,
                      rewriter.getConstraints()};
  Expected<PlannedModule> planned =
      session.plan(std::move(module), names, request);
  if (!planned)
    return planned.takeError();
  session.report(planned->plan, request.costs);
  // A variable that only holds floats is not worth a patch on its own.
  Tally tally;
  tally.add(planned->plan);
  return tally.changesAnything() ? rewriter.rewrite(planned->plan)
                                 : std::vector<Edit>{};
}

/// Compiles `text` in place of the file, for every architecture.
static Error checkRewritten(Session &session, const std::string &file,
                            const std::string &text) {
  for (const std::string &arch :
       ArrayRef(session.options.archs)
           .take_front(isCudaFile(file) ? SIZE_MAX : 1)) {
    Expected<ParseJob> job = session.makeJob(file, arch);
    if (!job)
      return job.takeError();
    job->text = text;
    job->showsWarnings = false;
    job->policy.rewrite = false;
    if (errorToBool(parse(*job, session.llvmContext, session.log,
                          [](ParsedFile &) { return Error::success(); })))
      return internalError(
          "the rewritten '" + file +
          "' does not compile, as shown above, so nothing was written");
  }
  return Error::success();
}

/// The path of `file` from the current folder, or only its name if it is
/// outside.
static std::string getRelativePath(StringRef file) {
  SmallString<128> path(file);
  SmallString<128> here;
  if (sys::fs::make_absolute(path) || sys::fs::current_path(here))
    return file.str();
  sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  StringRef relative = path;
  return (relative.consume_front((StringRef(here).rtrim('/') + "/").str())
              ? relative
              : sys::path::filename(file))
      .str();
}

static Error rewriteFile(Session &session, const std::string &file,
                         std::vector<OutputFile> &outputs) {
  const Options &options = session.options;
  Expected<ParseJob> job = session.makeJob(file, options.archs.front());
  if (!job)
    return job.takeError();
  std::string source;
  if (Error error = readFile(file).moveInto(source))
    return error;
  job->text = source;
  std::vector<Edit> edits;
  if (Error error = parse(
          *job, session.llvmContext, session.log, [&](ParsedFile &parsed) {
            return findEdits(session, *job, parsed).moveInto(edits);
          }))
    return error;
  std::string text = applyEdits(source, edits);
  if (text != source)
    if (Error error = checkRewritten(session, file, text))
      return error;

  if (options.printsDiff)
    outputs.push_back({"-", formatDiff(getRelativePath(file), source, edits)});
  else if (!options.outputFolder.empty())
    outputs.push_back(
        {options.outputFolder + "/" + getRelativePath(file), text});
  else if (!options.editsInPlace)
    outputs.push_back({options.output.empty() ? "-" : options.output, text});
  else if (text != source)
    outputs.push_back({file, text});
  return Error::success();
}

Error rewriteFiles(Session &session) {
  std::vector<OutputFile> outputs;
  for (const std::string &file : session.options.files)
    if (Error error = rewriteFile(session, file, outputs))
      return error;
  if (Error error = session.checkKernelNames())
    return error;
  if (!session.options.outputFolder.empty()) {
    std::set<std::string> paths;
    for (const OutputFile &output : outputs)
      if (!paths.insert(output.path).second)
        return inputError("two files would both be written to '" + output.path +
                          "'; run from a folder that contains them both");
    for (const std::string &path : paths)
      if (std::error_code problem =
              sys::fs::create_directories(sys::path::parent_path(path)))
        return inputError("cannot create the folder for '" + path +
                          "': " + problem.message());
  }
  return writeFiles(outputs, session.out);
}

} // namespace gpurw
