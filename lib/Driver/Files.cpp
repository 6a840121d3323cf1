//===- Files.cpp - Scratch files, outputs and other programs --------------===//

#include "Files.h"
#include "gpu-rewrite/Driver/Ledger.h"
#include "gpu-rewrite/Plan/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Program.h"

#include <deque>
#include <unistd.h>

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

static std::error_code takeProblem(raw_fd_ostream &os) {
  std::error_code problem = os.error();
  os.clear_error();
  return problem;
}

/// A network's disk may say only on closing that it is full.
static std::error_code writeAndClose(int descriptor, StringRef contents) {
  raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  os << contents;
  os.close();
  return takeProblem(os);
}

static Error cannotWrite(const Twine &path, std::error_code problem) {
  return problem
             ? inputError("cannot write '" + path + "': " + problem.message())
             : Error::success();
}

Error flushOutput(raw_ostream &standardOutput) {
  standardOutput.flush();
  auto *file = dynamic_cast<raw_fd_ostream *>(&standardOutput);
  if (std::error_code problem = file ? takeProblem(*file) : std::error_code())
    return inputError("cannot write to standard output: " + problem.message());
  return Error::success();
}

Error makeFoldersFor(StringRef path) {
  StringRef folder = sys::path::parent_path(path);
  if (folder.empty() || fs::exists(folder))
    return Error::success();
  if (Error error = makeFoldersFor(folder))
    return error;
  ledger::addLeftover(ledger::Leftover::OutputFolder, folder);
  if (std::error_code problem = fs::create_directory(folder))
    return inputError("cannot create the folder '" + folder +
                      "': " + problem.message());
  return Error::success();
}

/// A name in `folder` that nothing else has, and that does not outlast the run.
static std::string nameTemporary(StringRef folder, StringRef prefix) {
  SmallString<32> random;
  fs::createUniquePath("%%%%%%%%%%%%%%%%", random, /*MakeAbsolute=*/false);
  SmallString<128> path(folder);
  sys::path::append(path, prefix + random);
  ledger::addLeftover(ledger::Leftover::Temporary, path);
  return std::string(path);
}

namespace {

/// The new contents of a file, beside it.
class StagedFile {
public:
  explicit StagedFile(const OutputFile &file) : file(file) {
    if (fs::real_path(file.path, path))
      path = file.path;
  }
  StagedFile(const StagedFile &) = delete;
  StagedFile &operator=(const StagedFile &) = delete;
  ~StagedFile() {
    for (const std::string &each : {fresh, backup})
      unlink(each.c_str());
  }

  Error write();
  Error commit(bool mayBeUndone);
  void undo();

private:
  std::string nameNeighbour() const {
    return nameTemporary(sys::path::parent_path(path), ".gpu-rewrite-");
  }

  const OutputFile &file;
  SmallString<128> path;
  bool isNew = false;
  std::string fresh;
  std::string backup;
};

} // namespace

Error StagedFile::write() {
  fs::file_status old;
  isNew = static_cast<bool>(fs::status(path, old));
  fresh = nameNeighbour();
  int descriptor = -1;
  std::error_code problem = fs::openFileForWrite(
      fresh, descriptor, fs::CD_CreateNew, fs::OF_None,
      file.isExecutable ? fs::all_all : fs::all_read | fs::all_write);
  if (!problem && !isNew && !file.isExecutable)
    problem = fs::setPermissions(descriptor, old.permissions());
  return cannotWrite(
      file.path, problem ? problem : writeAndClose(descriptor, file.contents));
}

Error StagedFile::commit(bool mayBeUndone) {
  if (mayBeUndone && !isNew) {
    backup = nameNeighbour();
    // Where there are no hard links, this one cannot be undone.
    std::ignore = fs::create_hard_link(path, backup);
  }
  return cannotWrite(file.path, fs::rename(fresh, path));
}

void StagedFile::undo() {
  std::ignore = isNew ? fs::remove(path) : fs::rename(backup, path);
}

/// A device such as /dev/null, or a pipe, must not be replaced by a file.
static bool isStream(const OutputFile &file) {
  fs::file_status status;
  return file.path == "-" ||
         (!fs::status(file.path, status) && !fs::is_regular_file(status));
}

static Error writeStream(const OutputFile &file, raw_ostream &standardOutput) {
  if (file.path == "-")
    return flushOutput(standardOutput << file.contents);
  int descriptor = -1;
  std::error_code problem =
      fs::openFileForWrite(file.path, descriptor, fs::CD_OpenExisting);
  return cannotWrite(
      file.path, problem ? problem : writeAndClose(descriptor, file.contents));
}

Error writeFiles(ArrayRef<OutputFile> files, raw_ostream &standardOutput) {
  std::deque<StagedFile> staged;
  SmallVector<const OutputFile *> streams;
  for (const OutputFile &file : files) {
    if (isStream(file))
      streams.push_back(&file);
    else if (Error error = staged.emplace_back(file).write())
      return error;
  }
  // What a stream has taken cannot be called back, so it comes late.
  if (Error error = flushOutput(standardOutput))
    return error;
  for (const OutputFile *file : streams)
    if (Error error = writeStream(*file, standardOutput))
      return error;
  ledger::Uninterrupted uninterrupted;
  for (size_t left = staged.size(); left-- > 0;) {
    if (Error error = staged[left].commit(/*mayBeUndone=*/left > 0)) {
      for (StagedFile &done : drop_begin(staged, left + 1))
        done.undo();
      return error;
    }
  }
  return Error::success();
}

Scratch::~Scratch() {
  if (owner == getpid())
    std::ignore = fs::remove_directories(folder);
}

Error Scratch::makeFolder() {
  if (owner == getpid())
    return Error::success();
  SmallString<128> place;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, place);
  std::ignore = fs::make_absolute(place);
  folder = nameTemporary(place, "gpu-rewrite-");
  if (std::error_code problem =
          fs::create_directory(folder, /*IgnoreExisting=*/false, fs::owner_all))
    return inputError("cannot write a temporary file in '" + place + "': " +
                      problem.message() + "; TMPDIR chooses another folder");
  owner = getpid();
  return Error::success();
}

Expected<std::string> Scratch::add(StringRef extension, StringRef contents) {
  if (Error error = makeFolder())
    return error;
  SmallString<32> name;
  fs::createUniquePath("gpu-rewrite-%%%%%%%%%%%%." + extension, name,
                       /*MakeAbsolute=*/false);
  std::string path = (folder + "/" + name).str();
  int descriptor = -1;
  std::error_code problem =
      fs::openFileForWrite(path, descriptor, fs::CD_CreateNew);
  if (Error error = cannotWrite(
          path, problem ? problem : writeAndClose(descriptor, contents)))
    return error;
  return path;
}

Expected<std::string> Scratch::reserve(StringRef name) {
  if (Error error = makeFolder())
    return error;
  std::string prefix =
      is_contained(reserved, name) ? utostr(reserved.size()) + "-" : "";
  return folder + "/" + reserved.emplace_back(prefix + name.str());
}

Expected<ProgramResult> Scratch::capture(ArrayRef<std::string> command) {
  PrettyStackTraceFormat stage("running '%s'", command.front().c_str());
  Expected<std::string> messages = add("log");
  if (!messages)
    return messages.takeError();
  std::string place = "TMPDIR=" + folder;
  SmallVector<StringRef> variables{place};
  for (char **variable = environ; *variable; ++variable)
    if (!StringRef(*variable).starts_with("TMPDIR="))
      variables.push_back(*variable);
  std::string cause;
  int status = sys::ExecuteAndWait(
      command.front(), SmallVector<StringRef>(command.begin(), command.end()),
      variables, {StringRef(), StringRef(*messages), StringRef(*messages)}, 0,
      0, &cause);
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
