//===- ProjectFiles.cpp - The files that a run reads and may edit ---------===//

#include "ProjectFiles.h"
#include "gpu-rewrite/Frontend/NvccArguments.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace gpurw {

/// The file itself may be a link, but none of the folders above it.
static std::string getPlace(StringRef path) {
  std::string absolute = getAbsolutePath(path);
  SmallString<128> place(getRealPath(sys::path::parent_path(absolute)));
  sys::path::append(place, sys::path::filename(absolute));
  return std::string(place);
}

/// Messages are easier to read with paths from the current folder.
static std::string shorten(StringRef path) {
  std::string here = getAbsolutePath(".");
  return isWithin(here, path) && path != here ? getPathFrom(here, path)
                                              : path.str();
}

/// Whether `file`, or a header that it seems to include from beside it or
/// through `-I`, mentions the array library.
static bool mentionsArrays(const std::string &file,
                           const CompileCommand &command,
                           std::set<std::string> &seen) {
  if (!seen.insert(getRealPath(file)).second)
    return false;
  std::string text = expectedToOptional(readFile(file)).value_or("");
  if (StringRef(text).contains("gpurw"))
    return true;
  std::vector<std::string> folders{
      sys::path::parent_path(getAbsolutePath(file)).str()};
  for (StringRef flag : command.flags)
    if (flag.consume_front("-I"))
      folders.push_back(flag.str());
  for (StringRef rest : drop_begin(split(text, "include"))) {
    rest = rest.ltrim(" \t");
    if (!rest.consume_front("\"") && !rest.consume_front("<"))
      continue;
    StringRef name = rest.take_front(rest.find_first_of("\">\n"));
    for (const std::string &folder : folders)
      if (std::string path = resolvePath(name, folder);
          sys::fs::is_regular_file(path) && mentionsArrays(path, command, seen))
        return true;
  }
  return false;
}

/// Host code only needs parsing if it may hold kernels.
static bool mayHaveKernels(const CompileCommand &command,
                           const Options &options) {
  if (command.isCuda)
    return true;
  std::string text = expectedToOptional(readFile(command.file)).value_or("");
  std::set<std::string> seen;
  return mentionsArrays(command.file, command, seen) ||
         any_of(options.kernels, [&](StringRef name) {
           name = name.split('<').first;
           return StringRef(text).contains(name.substr(name.rfind(':') + 1));
         });
}

Error ProjectFiles::addDatabase(const Options &options) {
  Expected<std::vector<CompileCommand>> commands =
      readCompileCommands(options.database);
  if (!commands)
    return commands.takeError();
  std::map<std::string, std::string> named;
  for (const std::string &file : options.files)
    named[getRealPath(file)] = file;
  std::set<std::string> listed;
  for (CompileCommand &command : *commands) {
    std::string path = getRealPath(command.file);
    listed.insert(path);
    command.file = shorten(command.file);
    append_range(command.flags, options.flags);
    if (options.namesArchs)
      command.archs = options.archs;
    bool isChosen =
        named.empty() ? mayHaveKernels(command, options) : named.contains(path);
    (isChosen ? chosen : others).push_back(std::move(command));
  }
  for (const auto &[path, file] : named)
    if (!listed.contains(path))
      return inputError("'" + file +
                        "' is not in the compilation database; name a file "
                        "that the build compiles, "
                        "and the headers that it includes are edited with it");
  if (chosen.empty() && options.kernels.empty())
    return inputError("the compilation database lists no CUDA file; for plain "
                      "C or C++, name the function to "
                      "start from with --kernel");
  return Error::success();
}

/// The nearest of the usual candidates that holds every source file.
Error ProjectFiles::findRoot(const Options &options) {
  if (!options.root.empty()) {
    root = getRealPath(options.root);
    return sys::fs::is_directory(root)
               ? Error::success()
               : inputError("--root takes a folder, and '" + options.root +
                            "' is none");
  }
  auto holdsAll = [&](StringRef folder) {
    return all_of(chosen, [&](const CompileCommand &command) {
      return isWithin(folder, getPlace(command.file));
    });
  };
  std::string common =
      chosen.empty()
          ? getRealPath(".")
          : sys::path::parent_path(getPlace(chosen.front().file)).str();
  while (!holdsAll(common))
    common = sys::path::parent_path(common).str();
  std::vector<std::string> candidates{getRealPath(".")};
  if (!options.database.empty()) {
    std::string build = getRealPath(options.database);
    for (StringRef folder = common; !folder.empty();
         folder = sys::path::parent_path(folder))
      if (sys::fs::exists(folder + "/.git"))
        candidates.push_back(folder.str());
    // In `src`, with the build beside it, the headers are likely beside it too.
    if (candidates.size() > 1 && isWithin(candidates[1], build) &&
        !isWithin(candidates[0], build))
      std::swap(candidates[0], candidates[1]);
    candidates.push_back(
        sys::path::parent_path(sys::fs::is_directory(build)
                                   ? StringRef(build)
                                   : sys::path::parent_path(build))
            .str());
  }
  auto found = find_if(candidates, [&](const std::string &folder) {
    return folder.size() > 1 && holdsAll(folder);
  });
  root = found == candidates.end() ? common : *found;
  // A patch cannot reach through a link.
  for (const CompileCommand &command : chosen)
    if (std::string target = getRealPath(command.file);
        !isWithin(root, target) && !options.printsDiff)
      links[target] = getPlace(command.file);
  return Error::success();
}

std::vector<std::string> ProjectFiles::findExclusions(StringRef path) const {
  std::vector<std::string> found;
  std::string here = getRealPath(".");
  for (const auto &[text, pattern] : exclusions) {
    // A folder's name excludes all that it holds.
    for (StringRef part = path; part.size() > 1;
         part = sys::path::parent_path(part)) {
      bool isInside = isWithin(root, part) && part != root;
      if (pattern.match(part) ||
          (isInside && (pattern.match(getPathFrom(root, part)) ||
                        pattern.match(getPathFrom(here, part)) ||
                        pattern.match(sys::path::filename(part))))) {
        found.push_back(text);
        break;
      }
    }
  }
  return found;
}

std::string ProjectFiles::findOwner(StringRef path) const {
  if (!isWithin(root, path) && !links.contains(path.str()))
    return "it is outside --root";
  return findExclusions(path).empty() ? "" : "--exclude names its file";
}

std::string ProjectFiles::getPathFromRoot(StringRef path) const {
  auto link = links.find(path.str());
  std::string place = link == links.end() ? getPlace(path) : link->second;
  return isWithin(root, place) ? getPathFrom(root, place) : "";
}

Expected<std::unique_ptr<ProjectFiles>> ProjectFiles::find(Options &options) {
  auto files = std::make_unique<ProjectFiles>();
  if (options.database.empty()) {
    for (const std::string &file : options.files)
      files->chosen.push_back(
          {file, options.flags, isCudaFile(file), options.archs});
  } else if (Error error = files->addDatabase(options)) {
    return error;
  }
  if (Error error = files->findRoot(options))
    return error;
  for (const std::string &text : options.exclusions) {
    StringRef glob = StringRef(text).rtrim('/');
    glob.consume_front("./");
    // What is no pattern may still be the name of a function, such as
    // `operator[]`.
    if (std::optional<GlobPattern> pattern =
            expectedToOptional(GlobPattern::create(glob)))
      files->exclusions.emplace_back(text, std::move(*pattern));
  }
  std::erase_if(files->chosen, [&](const CompileCommand &command) {
    bool isExcluded = !files->findExclusions(getRealPath(command.file)).empty();
    if (isExcluded)
      files->others.push_back(command);
    return isExcluded;
  });
  files->scope.findOwner = [own = files.get()](StringRef path) {
    return own->findOwner(path);
  };
  if (options.printsOneFile() && !files->chosen.empty())
    files->scope.onlyFile = getRealPath(files->chosen.front().file);

  std::vector<std::string> sources;
  std::vector<std::string> archs;
  for (const CompileCommand &command : files->chosen) {
    sources.push_back(command.file);
    append_range(archs, command.archs);
  }
  if (Error error = options.settlePolicy(sources))
    return error;
  files->costs = options.database.empty() || options.namesCard
                     ? options.gpuCosts
                     : findSlowest(archs).value_or(options.gpuCosts);
  return files;
}

} // namespace gpurw
