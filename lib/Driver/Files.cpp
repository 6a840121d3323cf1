//===- Files.cpp - Scratch files, outputs and other programs --------------===//

#include "Files.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

#include <csignal>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace gpurw {

Expected<std::string> readFile(const std::string &path) {
  auto buffer = MemoryBuffer::getFile(path);
  if (!buffer)
    return inputError("cannot read '" + path +
                      "': " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

static std::error_code writeAll(int descriptor, StringRef contents,
                                bool closes) {
  raw_fd_ostream os(descriptor, closes);
  os << contents;
  os.flush();
  std::error_code problem = os.error();
  os.clear_error();
  return problem;
}

static Error cannotWrite(const Twine &path, std::error_code problem) {
  return problem
             ? inputError("cannot write '" + path + "': " + problem.message())
             : Error::success();
}

/// A device such as /dev/null, or a pipe, must not be replaced by a file.
static Error writeDirectly(const OutputFile &file) {
  int descriptor = -1;
  std::error_code problem =
      fs::openFileForWrite(file.path, descriptor, fs::CD_OpenExisting);
  return cannotWrite(
      file.path,
      problem ? problem : writeAll(descriptor, file.contents, /*closes=*/true));
}

Error writeFiles(ArrayRef<OutputFile> files, raw_ostream &standardOutput) {
  std::vector<std::pair<fs::TempFile, std::string>> staged;
  scope_exit discardRest([&] {
    for (auto &[temporary, path] : staged)
      consumeError(temporary.discard());
  });
  for (const OutputFile &file : files) {
    if (file.path == "-") {
      standardOutput << file.contents;
      continue;
    }
    fs::file_status old;
    bool exists = !fs::status(file.path, old);
    if (exists && !fs::is_regular_file(old)) {
      if (Error error = writeDirectly(file))
        return error;
      continue;
    }
    SmallString<128> path;
    if (fs::real_path(file.path, path))
      path = file.path;
    unsigned mode =
        file.isExecutable ? fs::all_all : fs::all_read | fs::all_write;
    Expected<fs::TempFile> temporary =
        fs::TempFile::create(path + ".%%%%%%.tmp", mode);
    if (!temporary)
      return cannotWrite(file.path, errorToErrorCode(temporary.takeError()));
    int descriptor = staged.emplace_back(std::move(*temporary), path).first.FD;
    if (exists && !file.isExecutable)
      if (Error error = cannotWrite(
              file.path, fs::setPermissions(descriptor, old.permissions())))
        return error;
    if (Error error = cannotWrite(
            file.path, writeAll(descriptor, file.contents, /*closes=*/false)))
      return error;
  }
  // An interrupt now would leave some files edited and others not.
  sigset_t interrupts;
  sigset_t before;
  sigemptyset(&interrupts);
  for (int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    sigaddset(&interrupts, number);
  pthread_sigmask(SIG_BLOCK, &interrupts, &before);
  scope_exit allowInterrupts(
      [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); });
  for (; !staged.empty(); staged.pop_back())
    if (Error error = staged.back().first.keep(staged.back().second))
      return cannotWrite(staged.back().second,
                         errorToErrorCode(std::move(error)));
  return Error::success();
}

Scratch::~Scratch() {
  for (const std::string &path : reverse(paths)) {
    std::ignore = fs::remove(path);
    sys::DontRemoveFileOnSignal(path);
  }
}

Expected<std::string> Scratch::add(StringRef extension, StringRef contents) {
  int descriptor = -1;
  SmallString<128> path;
  if (Error error = cannotWrite(
          "a temporary file",
          fs::createTemporaryFile("gpu-rewrite", extension, descriptor, path)))
    return error;
  paths.emplace_back(path);
  sys::RemoveFileOnSignal(path);
  if (Error error =
          cannotWrite(path, writeAll(descriptor, contents, /*closes=*/true)))
    return error;
  return paths.back();
}

Expected<std::string> Scratch::reserve(StringRef name) {
  if (folder.empty()) {
    SmallString<128> path;
    if (Error error =
            cannotWrite("a temporary folder",
                        fs::createUniqueDirectory("gpu-rewrite", path)))
      return error;
    folder = paths.emplace_back(path);
  }
  std::string path = (folder + "/" + name).str();
  if (is_contained(paths, path))
    path = (folder + "/" + Twine(paths.size()) + "-" + name).str();
  sys::RemoveFileOnSignal(paths.emplace_back(path));
  return path;
}

Expected<ProgramResult> Scratch::capture(ArrayRef<std::string> command) {
  Expected<std::string> messages = add("log");
  if (!messages)
    return messages.takeError();
  std::string cause;
  int status = sys::ExecuteAndWait(
      command.front(), SmallVector<StringRef>(command.begin(), command.end()),
      std::nullopt, {StringRef(), StringRef(*messages), StringRef(*messages)},
      0, 0, &cause);
  std::string output = expectedToOptional(readFile(*messages)).value_or("");
  if (status < 0)
    return inputError("'" + sys::path::filename(command.front()) +
                      "' failed: " + cause +
                      (output.empty() ? "" : "\n" + output));
  return ProgramResult{status, output};
}

Error Scratch::run(ArrayRef<std::string> command, raw_ostream &log) {
  Expected<ProgramResult> result = capture(command);
  if (!result)
    return result.takeError();
  log << result->output;
  if (result->status != 0)
    return inputError("'" + sys::path::filename(command.front()) +
                      "' failed; its messages are above");
  return Error::success();
}

Expected<std::string> Scratch::produce(std::vector<std::string> command,
                                       StringRef outputFlag,
                                       StringRef extension, raw_ostream &log) {
  Expected<std::string> output = add(extension);
  if (!output)
    return output;
  append_values(command, outputFlag.str(), *output);
  if (Error error = run(command, log))
    return error;
  return output;
}

} // namespace gpurw
