//===- ProjectBuilder.cpp - Runs the user's build in a copy ---------------===//

#include "Disk.h"
#include "Process.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Tuning/Builder.h"
#include "gpu-rewrite/Tuning/WorkFolder.h"
#include "llvm/ADT/StringExtras.h"

#include <filesystem>

using namespace llvm;
namespace fs = std::filesystem;

namespace gpurw {
namespace {

class ProjectBuilder final : public Builder {
public:
  ProjectBuilder(const TrialSettings &settings, std::string workFolder)
      : settings(settings), workFolder(std::move(workFolder)),
        project(getRealPath(".")) {}

  Expected<BuiltProgram> build(const TrialRequest &given,
                               unsigned slot) override;

private:
  std::string relocate(StringRef text, StringRef copy) const;
  std::string relocateSpelling(StringRef text, StringRef copy,
                               StringRef space) const;
  std::error_code copyTree(const fs::path &from, const std::string &copy,
                           bool isBuildTree) const;

  const TrialSettings &settings;
  std::string workFolder;
  std::string project;
  /// Those that the original's build has found kernels in.
  std::vector<std::string> kernelSources;
};

} // namespace

/// The folders of gpu-rewrite itself and of the trials may lie in the project,
/// as may one whose name merely begins like it.
std::string ProjectBuilder::relocateSpelling(StringRef text, StringRef copy,
                                             StringRef space) const {
  auto spell = [&](StringRef path) { return join(split(path, ' '), space); };
  std::string from = spell(project);
  std::string result;
  for (size_t at = text.find(from); at != StringRef::npos;
       at = text.find(from)) {
    result += text.take_front(at);
    text = text.substr(at);
    bool isOther = text.starts_with(spell(workFolder));
    text = text.drop_front(from.size());
    isOther |= !text.empty() &&
               (isAlnum(text[0]) || StringRef("_-.").contains(text[0]));
    result += isOther ? from : spell(copy);
  }
  return result + text.str();
}

/// Make, Ninja and the shell each have their way to write a space.
std::string ProjectBuilder::relocate(StringRef text, StringRef copy) const {
  std::string result = relocateSpelling(text, copy, " ");
  if (StringRef(project).contains(' '))
    for (StringRef space : {"\\ ", "$ "})
      result = relocateSpelling(result, copy, space);
  return result;
}

static bool isCompiled(const fs::path &path) {
  return is_contained({".cu", ".c", ".cc", ".cpp", ".cxx", ".C"},
                      StringRef(path.extension().native()));
}

/// What CMake has generated names the project by its full path.
static bool isGenerated(const fs::path &path) {
  return is_contained({".txt", ".cmake", ".make", ".ninja", ".rsp", ".d",
                       ".internal", ".json"},
                      StringRef(path.extension().native())) ||
         StringRef(path.filename().native()).starts_with("Makefile");
}

/// Files keep their times, but for the sources, which have to be built anew.
std::error_code ProjectBuilder::copyTree(const fs::path &from,
                                         const std::string &copy,
                                         bool isBuildTree) const {
  std::error_code problem;
  std::error_code ignored;
  isBuildTree |= fs::exists(from / "CMakeCache.txt", ignored);
  fs::create_directories(copy + from.string().substr(project.size()), problem);
  for (const std::string &entry : listFolder(from)) {
    fs::path path = entry;
    fs::path to = copy + entry.substr(project.size());
    fs::file_status status = fs::symlink_status(path, ignored);
    if (problem || WorkFolder::isOne(entry))
      continue;
    if (path.filename() == ".git") {
      fs::create_symlink(path, to, problem);
    } else if (fs::is_symlink(status)) {
      fs::create_symlink(relocate(getRealPath(entry), copy), to, problem);
    } else if (fs::is_directory(status)) {
      problem = copyTree(path, copy, isBuildTree);
    } else if (fs::is_regular_file(status) &&
               path.filename() != ".ninja_deps") {
      if (isBuildTree && isGenerated(path))
        problem = errorToErrorCode(
            handleErrors(writeWhole(to, relocate(readOrEmpty(entry), copy)),
                         [](const InputError &) {
                           return errorCodeToError(
                               std::make_error_code(std::errc::io_error));
                         }));
      else
        fs::copy_file(path, to, problem);
      if (!isCompiled(path))
        fs::last_write_time(to, fs::last_write_time(path, ignored), ignored);
    }
  }
  return problem;
}

Expected<BuiltProgram> ProjectBuilder::build(const TrialRequest &given,
                                             unsigned slot) {
  TrialRequest request = given;
  request.project = project;
  // No trial can use the original's objects, even those without kernels.
  bool isOriginal = request.kind == TrialRequest::Kind::Original;
  std::string place =
      workFolder + "/copy-" + (isOriginal ? "original" : std::to_string(slot));
  // Under its own name, for a build that says `../`.
  request.copy = place + "/" + fs::path(project).filename().string();
  std::error_code ignored;
  if (!fs::exists(place, ignored)) {
    if (std::error_code problem = copyTree(project, request.copy, false))
      return inputError("cannot copy the project to '" + request.copy +
                        "': " + problem.message());
    for (const std::string &beside :
         listFolder(fs::path(project).parent_path()))
      fs::create_symlink(beside, place / fs::path(beside).filename(), ignored);
  }
  for (const std::string &source : kernelSources)
    if (isWithin(project, source))
      fs::last_write_time(relocate(source, request.copy),
                          fs::file_time_type::clock::now(), ignored);
  if (!request.config.empty())
    request.config = relocate(getRealPath(request.config), request.copy);
  if (Error error = request.save())
    return error;

  ShellCommand command{relocate(settings.build, request.copy),
                       request.copy,
                       request.folder + "/build",
                       {{trialVariable, request.folder},
                        {"TMPDIR", request.folder},
                        {"CCACHE_DISABLE", "1"}}};
  Expected<Ending> ending = runShell(command);
  if (!ending)
    return ending.takeError();

  if (!ending->isWell())
    return inputError(
        Twine(isOriginal ? "the build fails before any rewrite: it "
                         : "the build ") +
        ending->describe() +
        quoteEnd(replaceAll(readOrEmpty(command.stem + ".out") +
                                readOrEmpty(command.stem + ".err"),
                            request.copy, project)));
  if (isOriginal) {
    Expected<std::vector<UnitRecord>> units =
        UnitRecord::loadAll(request.folder);
    if (!units)
      return units.takeError();
    for (const UnitRecord &unit : *units)
      kernelSources.push_back(unit.source);
  }
  BuiltProgram program{{}, request.copy, project};
  for (const std::string &run : settings.runs)
    program.commands.push_back(relocate(run, request.copy));
  return program;
}

std::unique_ptr<Builder> makeProjectBuilder(const TrialSettings &settings,
                                            const std::string &workFolder) {
  return std::make_unique<ProjectBuilder>(settings, workFolder);
}

} // namespace gpurw
