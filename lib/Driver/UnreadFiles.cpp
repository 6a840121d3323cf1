//===- UnreadFiles.cpp - The rest of the project, as words ----------------===//
//
// A file that is not part of the run may include a header that is. Its flags
// are unknown, so its `#include` lines are matched by name.
//
//===----------------------------------------------------------------------===//

#include "UnreadFiles.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Source/Edits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <deque>

using namespace llvm;

namespace gpurw {

/// A root such as a home folder is no project.
static constexpr size_t mostEntries = 200000;

std::vector<std::string> listSourceFiles(const std::string &root,
                                         const std::string &skipped) {
  static constexpr StringLiteral headerExtensions[] = {
      ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc", ".tcc", ".ipp"};
  std::vector<std::string> paths;
  std::deque<std::string> folders{root};
  for (size_t count = 0; !folders.empty() && count < mostEntries;
       folders.pop_front()) {
    std::error_code problem;
    for (sys::fs::directory_iterator
             entry(folders.front(), problem, /*follow_symlinks=*/false),
         end;
         !problem && entry != end; entry.increment(problem), ++count) {
      const std::string &path = entry->path();
      if (sys::path::filename(path).starts_with(".") ||
          sys::path::filename(path) == "CMakeFiles" || path == skipped)
        continue;
      if (entry->type() == sys::fs::file_type::directory_file)
        folders.push_back(path);
      else if ((isSourceFile(path) ||
                is_contained(headerExtensions, sys::path::extension(path))) &&
               sys::fs::is_regular_file(path))
        paths.push_back(path);
    }
  }
  sort(paths);
  return paths;
}

namespace {

class IncludeGraph {
public:
  explicit IncludeGraph(const std::set<std::string> &paths) {
    for (const std::string &path : paths)
      pathsOfName[sys::path::filename(path)].emplace_back(path);
  }

  /// `path` and all that it may include.
  SetVector<StringRef> findClosure(StringRef path) {
    SetVector<StringRef> closure;
    closure.insert(path);
    for (size_t next = 0; next < closure.size(); ++next)
      closure.insert_range(getIncluded(closure[next]));
    return closure;
  }

private:
  ArrayRef<StringRef> getIncluded(StringRef path);

  std::map<StringRef, std::vector<StringRef>> pathsOfName;
  std::map<StringRef, std::vector<StringRef>> included;
};

} // namespace

ArrayRef<StringRef> IncludeGraph::getIncluded(StringRef path) {
  auto [entry, isNew] = included.try_emplace(path);
  std::string text =
      isNew ? expectedToOptional(readFile(path.str())).value_or("") : "";
  for (StringRef line : split(text, '\n')) {
    line = line.ltrim(" \t\xEF\xBB\xBF");
    if (!line.consume_front("#"))
      continue;
    line = line.ltrim();
    if (!line.consume_front("include"))
      continue;
    StringRef name = line.ltrim(" \t\"<").take_until(
        [](char c) { return c == '"' || c == '>'; });
    std::string neighbour = (sys::path::parent_path(path) + "/" + name).str();
    neighbour = sys::fs::exists(neighbour) ? getRealPath(neighbour) : "";
    std::string tail = ("/" + name.substr(name.rfind("./") == StringRef::npos
                                              ? 0
                                              : name.rfind("./") + 2))
                           .str();
    auto named = pathsOfName.find(
        sys::path::filename(neighbour.empty() ? name : StringRef(neighbour)));
    if (named == pathsOfName.end())
      continue;
    for (StringRef candidate : named->second)
      if (neighbour.empty() ? candidate.ends_with(tail)
                            : candidate == neighbour)
        entry->second.push_back(candidate);
  }
  return entry->second;
}

/// Adds the names of the device functions that `text` declares, and of those
/// that it defines.
static void findDeviceFunctions(StringRef text, std::set<std::string> &declared,
                                std::set<std::string> &defined) {
  for (StringRef rest : drop_begin(split(text, "__device__"))) {
    StringRef head =
        rest.take_until([](char c) { return c == ';' || c == '{'; });
    StringRef lead = head.split('(').first.rtrim();
    if (head.contains('(') && head.size() < rest.size())
      (rest[head.size()] == ';' ? declared : defined)
          .insert(lead.substr(lead.find_last_of(" \t\r\n*&:") + 1).str());
  }
}

std::vector<UnreadFile> findUnreadFiles(const ProjectFiles &files,
                                        ArrayRef<std::string> candidates,
                                        const std::set<std::string> &parsed) {
  std::map<std::string, bool> listed;
  for (const CompileCommand &command : files.others)
    listed[getRealPath(command.file)] |= command.isCuda;
  std::set<std::string> all = parsed;
  for (const std::string &path : candidates)
    all.insert(getRealPath(path));
  for (const std::string &path : make_first_range(listed))
    all.insert(path);

  IncludeGraph graph(all);
  std::map<std::string, std::set<std::string>> declared;
  std::set<std::string> defined;
  for (const std::string &path : all)
    if (!parsed.contains(path))
      findDeviceFunctions(expectedToOptional(readFile(path)).value_or(""),
                          declared[path], defined);

  std::vector<UnreadFile> unread;
  for (const std::string &path : all) {
    if (parsed.contains(path))
      continue;
    UnreadFile file{path,
                    isCudaFile(path) || (listed.contains(path) && listed[path]),
                    listed.contains(path),
                    {},
                    {}};
    SetVector<StringRef> closure = graph.findClosure(path);
    for (StringRef other : closure)
      if (parsed.contains(other.str()))
        file.includes.insert(other.str());
    std::ranges::set_difference(
        declared[path], defined,
        std::inserter(file.imports, file.imports.end()));
    file.isCuda |= !file.imports.empty();
    if (file.includes.empty() && file.imports.empty() && !file.isLinked)
      continue;
    for (StringRef other : closure)
      if (!file.includes.contains(other.str()))
        addWords(expectedToOptional(readFile(other.str())).value_or(""),
                 file.words);
    unread.push_back(std::move(file));
  }
  return unread;
}

} // namespace gpurw
