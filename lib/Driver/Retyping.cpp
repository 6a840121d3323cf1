//===- Retyping.cpp - The source with its buffers narrowed ----------------===//

#include "Retyping.h"
#include "gpu-rewrite/Plan/Paths.h"
#include "gpu-rewrite/Source/Preparation.h"
#include "gpu-rewrite/Storage/Storage.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace gpurw {

const RetypedSource *Retyping::find(StringRef file) const {
  auto found = sources.find(getRealPath(file));
  return found == sources.end() ? nullptr : &found->second;
}

void Retyping::applyTo(ParseJob &job) const {
  job.texts = patch.edited;
  if (const RetypedSource *source = find(job.file))
    job.helpers = source->helpers;
}

/// The offset at which each line begins, and the end.
static std::vector<unsigned> findLines(StringRef text) {
  std::vector<unsigned> starts{0};
  for (size_t end = text.find('\n'); end != StringRef::npos;
       end = text.find('\n', end + 1))
    starts.push_back(end + 1);
  starts.push_back(text.size());
  return starts;
}

void Retyping::restorePositions(Plan &plan) const {
  std::map<std::string, std::pair<ArrayRef<Edit>, std::vector<unsigned>>> files;
  plan.movePositions([&](SourcePosition &position) {
    auto [entry, isNew] = files.try_emplace(position.file);
    auto &[edits, lines] = entry->second;
    if (auto found = isNew ? patch.edits.find(getRealPath(position.file))
                           : patch.edits.end();
        found != patch.edits.end())
      entry->second = {found->second,
                       findLines(patch.sources.at(found->first))};
    if (position.line == 0 || position.column == 0 ||
        position.line >= lines.size())
      return;
    unsigned start = lines[position.line - 1];
    unsigned offset = start + position.column - 1;
    for (const Edit &edit : edits.drop_while(
             [&](const Edit &earlier) { return earlier.span.begin < start; })) {
      if (offset < edit.span.begin)
        break;
      if (offset < edit.span.begin + edit.text.size()) {
        offset = edit.span.begin;
        break;
      }
      offset += edit.span.end - edit.span.begin - edit.text.size();
    }
    position.column = offset - start + 1;
  });
}

/// Edits of whole lines that turn `source` into what `later` makes of `middle`,
/// which has as many lines.
static std::vector<Edit> combineEdits(StringRef source, StringRef middle,
                                      ArrayRef<Edit> later) {
  std::vector<unsigned> oldLines = findLines(source);
  std::vector<unsigned> lines = findLines(middle);
  std::vector<Edit> edits;
  for (size_t first = 0, last = 1; last < lines.size(); first = last++) {
    auto isAfter = [&](unsigned offset) {
      return offset >= lines[last] && last + 1 < lines.size();
    };
    size_t count = 0;
    for (; count < later.size() && !isAfter(later[count].span.begin); ++count)
      while (isAfter(later[count].span.end))
        ++last;
    std::string text = applyEdits(middle, later.take_front(count),
                                  {lines[first], lines[last]});
    later = later.drop_front(count);
    StringRef old = source.slice(oldLines[first], oldLines[last]);
    // Lines that are added ahead of one leave that line as it was.
    if (old.ends_with("\n") && StringRef(text).ends_with("\n" + old.str()))
      edits.push_back({{oldLines[first], oldLines[first]},
                       text.substr(0, text.size() - old.size())});
    else if (unsigned ending = old.ends_with("\n") && text.ends_with('\n');
             text != old)
      edits.push_back({{oldLines[first], oldLines[last] - ending},
                       text.substr(0, text.size() - ending)});
  }
  return edits;
}

Expected<ProjectPatch>
Retyping::combine(const ProjectPatch &later,
                  const Installation &installation) const {
  std::map<std::string, std::string> originals = patch.sources;
  originals.insert(later.sources.begin(), later.sources.end());
  FileEdits all = later.edits;
  for (const auto &[path, middle] : patch.edited) {
    std::vector<std::string> headers;
    std::vector<std::string> helpers =
        storage::findHelpers(patch.edits.at(path));
    if (any_of(patch.edits.at(path), [](const Edit &edit) {
          return edit.text.starts_with(bothSidesMacro);
        }))
      helpers.push_back(bothSidesHeader.str());
    for (const std::string &helper : helpers)
      if (Error error = readFile(installation.getResource("include/" + helper))
                            .moveInto(headers.emplace_back()))
        return error;
    std::vector<Edit> &edits = all[path];
    if (Edit insertion = storage::insertHelpers(middle, headers);
        !insertion.text.empty())
      edits.insert(edits.begin(), std::move(insertion));
    sortEdits(edits);
    edits = combineEdits(originals.at(path), middle, edits);
  }
  return ProjectPatch(std::move(originals), std::move(all));
}

void Retyping::renameSymbols(Module &host) const {
  for (GlobalObject &global : host.global_objects()) {
    if (symbolSuffix.empty() || !symbols.contains(global.getName().str()))
      continue;
    bool leadsGroup =
        global.hasComdat() && global.getComdat()->getName() == global.getName();
    global.setName(global.getName() + symbolSuffix);
    if (leadsGroup)
      global.setComdat(host.getOrInsertComdat(global.getName()));
  }
  for (GlobalAlias &alias : host.aliases())
    if (symbols.contains(alias.getName().str()))
      alias.setName(alias.getName() + symbolSuffix);
}

std::vector<std::string>
Retyping::findMacros(ArrayRef<std::string> flags) const {
  std::map<std::string, std::string> values;
  while (!flags.empty()) {
    StringRef flag = flags.consume_front();
    if (!flag.starts_with("-D") && !flag.starts_with("-U"))
      continue;
    auto [name, value] =
        (flag.size() == 2 && !flags.empty() ? StringRef(flags.consume_front())
                                            : flag.drop_front(2))
            .split('=');
    // Compilers and their drivers define reserved names, each in its own way.
    if (name.starts_with("_") ||
        (name != "NDEBUG" &&
         none_of(make_second_range(patch.sources),
                 [&](StringRef text) { return text.contains(name); })))
      continue;
    if (flag.starts_with("-U"))
      values.erase(name.str());
    else
      values[name.str()] = value.empty() ? "1" : value;
  }
  std::vector<std::string> macros;
  for (const auto &[name, value] : values)
    macros.push_back("-D" + name + (value == "1" ? "" : "=" + value));
  return macros;
}

} // namespace gpurw
