//===- Patch.cpp - The edited files, in each form of output ---------------===//

#include "Patch.h"
#include "gpu-rewrite/Frontend/StandIns.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Source/Replacements.h"

using namespace llvm;

namespace gpurw {

ProjectPatch::ProjectPatch(std::map<std::string, std::string> sources,
                           FileEdits edits)
    : sources(std::move(sources)), edits(std::move(edits)) {
  for (auto &[path, own] : this->edits) {
    for (Edit &edit : own)
      restoreText(edit.text);
    edited[path] = applyEdits(this->sources.at(path), own);
  }
}

std::string ProjectPatch::formatDiff(const ProjectFiles &files) const {
  std::string diff;
  for (const auto &[path, own] : edits)
    diff +=
        gpurw::formatDiff(files.getPathFromRoot(path), sources.at(path), own);
  return diff;
}

Error ProjectPatch::addFixes(const ProjectFiles &files, const std::string &path,
                             std::vector<OutputFile> &outputs) const {
  if (sources.contains(getRealPath(path)) || isSourceFile(path))
    return inputError("--export-fixes writes YAML, and '" + path +
                      "' is a source file");
  return formatReplacements(
             files.chosen.empty() ? "" : getRealPath(files.chosen.front().file),
             sources, edits)
      .moveInto(outputs.emplace_back(OutputFile{path, ""}).contents);
}

Error ProjectPatch::addInPlace(std::vector<OutputFile> &outputs) const {
  for (const auto &[path, text] : edited) {
    Expected<std::string> now = readFile(path);
    if (!now)
      return now.takeError();
    if (*now != sources.at(path))
      return inputError(
          "'" + path +
          "' has changed since it was read, so nothing was written");
    outputs.push_back({path, text});
  }
  return Error::success();
}

Error ProjectPatch::addMirror(const ProjectFiles &files,
                              const std::string &folder,
                              const std::set<std::string> &paths,
                              std::vector<OutputFile> &outputs) const {
  std::map<std::string, std::string> mirrored;
  for (const std::string &path : paths)
    if (std::string inner = files.getPathFromRoot(path); !inner.empty())
      mirrored[folder + "/" + inner] = getRealPath(path);
  for (const auto &[copy, path] : mirrored) {
    if (getRealPath(copy) == path)
      return inputError("--out-dir would overwrite '" + copy +
                        "'; -i edits in place");
    Expected<std::string> text =
        edited.contains(path) ? edited.at(path) : readFile(path);
    if (!text)
      return text.takeError();
    if (Error error = makeFoldersFor(copy))
      return error;
    outputs.push_back({copy, std::move(*text)});
  }
  return Error::success();
}

} // namespace gpurw
