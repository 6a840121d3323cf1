//===- Merge.cpp - From drafts to the edits of each file ------------------===//

#include "Merge.h"

using namespace llvm;

namespace gpurw {

namespace {

/// The edits that go into the files themselves, or into one copy.
struct Version {
  std::optional<Copy> copy;
  bool isForGuard = false;
  std::map<std::string, Layer> layers;
  std::map<std::string, std::vector<Edit>> edits;
};

struct Use {
  Version *version;
  const Layer *layer;
};

class Merger {
public:
  Merger(ArrayRef<Survey> surveys, const HiddenText &hidden,
         const std::map<std::string, std::string> &sources)
      : surveys(surveys), hidden(hidden), sources(sources), names(hidden) {}

  FileEdits run(ArrayRef<Draft> drafts);

private:
  std::string getText(const Use &use) const;
  bool doAllAgree(const std::string &definition, ArrayRef<Use> edited) const;
  std::string addMacro(const Use &use, const std::string &text);
  void resolve(const std::string &definition);

  ArrayRef<Survey> surveys;
  const HiddenText &hidden;
  const std::map<std::string, std::string> &sources;
  NameMaker names;
  std::vector<Version> versions;
  /// By the key of a definition: its uses, and the definitions that it names.
  std::map<std::string, std::vector<Use>> uses;
  std::map<std::string, std::set<std::string>> inner;
  std::set<std::string> resolved;
  FileEdits result;
};

} // namespace

std::string Merger::getText(const Use &use) const {
  return applyEdits(sources.at(use.layer->file),
                    use.version->edits[use.layer->key], use.layer->definition);
}

bool Merger::doAllAgree(const std::string &definition,
                        ArrayRef<Use> edited) const {
  const Layer &first = *edited.front().layer;
  std::set<StringRef> inPlace;
  for (const Use &use : edited)
    if (!use.version->copy)
      inPlace.insert(use.layer->key);
  return all_equal(
             map_range(edited, [&](const Use &use) { return getText(use); })) &&
         hidden.findMention(first.name, {first.file}) ==
             HiddenText::Mention::None &&
         all_of(surveys, [&](const Survey &survey) {
           auto all = survey.uses.find(definition);
           return all == survey.uses.end() ||
                  all_of(all->second, [&](const std::string &use) {
                    return inPlace.contains(use);
                  });
         });
}

/// Defines a macro with `text` below the one that `use` names, and returns its
/// name.
std::string Merger::addMacro(const Use &use, const std::string &text) {
  const Layer &layer = *use.layer;
  StringRef suffix = use.version->isForGuard ? "_i32" : "_f32";
  StringRef source = sources.at(layer.file);
  std::string name = names.make(
      layer.name + (StringRef(layer.name).upper() == layer.name ? suffix.upper()
                                                                : suffix.str()),
      layer.file);
  size_t end = source.find_first_of("\r\n", layer.definition.end);
  // A comment that begins on this line may end on a later one.
  if (StringRef rest = source.slice(layer.definition.end, end);
      rest.contains("/*") && !rest.contains("*/"))
    end = source.find_first_of("\r\n", source.find("*/", end));
  auto at = static_cast<unsigned>(std::min(end, source.size()));
  result[layer.file].push_back({{at, at},
                                getLineEnding(source) + "#define " + name +
                                    text.substr(layer.name.size())});
  return name;
}

void Merger::resolve(const std::string &definition) {
  if (!resolved.insert(definition).second)
    return;
  for (const std::string &other : inner[definition])
    resolve(other);
  SmallVector<Use> edited;
  for (const Use &use : uses[definition]) {
    std::vector<Edit> &edits = use.version->edits[use.layer->key];
    sortEdits(edits);
    if (!edits.empty())
      edited.push_back(use);
  }
  if (edited.empty())
    return;
  if (const Use &first = edited.front(); doAllAgree(definition, edited)) {
    append_range(result[first.layer->file],
                 first.version->edits[first.layer->key]);
    return;
  }
  std::map<std::string, std::string> macroOfText;
  for (const Use &use : edited) {
    std::string replacement = use.layer->standIn;
    if (replacement.empty()) {
      auto [entry, isNew] = macroOfText.try_emplace(getText(use));
      if (isNew)
        entry->second = addMacro(use, entry->first);
      replacement = entry->second;
    }
    use.version->edits[use.layer->parent].push_back(
        {use.layer->use, replacement});
  }
}

FileEdits Merger::run(ArrayRef<Draft> drafts) {
  versions.emplace_back();
  std::set<StringRef> seen;
  for (const Draft &draft : drafts) {
    if (!seen.insert(draft.key).second)
      continue;
    Version &version = draft.copy ? versions.emplace_back() : versions.front();
    version.copy = draft.copy;
    version.isForGuard = draft.copy && draft.isForGuard;
    version.layers.insert(draft.layers.begin(), draft.layers.end());
    for (const auto &[layer, edits] : draft.edits)
      append_range(version.edits[layer], edits);
  }
  for (Version &version : versions) {
    for (const Layer &layer : make_second_range(version.layers)) {
      if (layer.isFile())
        continue;
      uses[layer.getDefinitionKey()].push_back({&version, &layer});
      if (const Layer &outer = version.layers.at(layer.parent); !outer.isFile())
        inner[outer.getDefinitionKey()].insert(layer.getDefinitionKey());
    }
  }
  for (const std::string &definition : make_first_range(uses))
    resolve(definition);

  for (Version &version : drop_begin(versions)) {
    const Copy &copy = *version.copy;
    Span at{copy.at, copy.at};
    sortEdits(version.edits[copy.file]);
    std::vector<Edit> &edits = result[copy.file];
    edits.push_back({at, copy.before});
    unsigned done = copy.span.begin;
    auto copyUpTo = [&](unsigned end) {
      edits.push_back(
          {at, sources.at(copy.file).substr(done, end - done), done});
    };
    for (const Edit &edit : version.edits[copy.file]) {

      copyUpTo(edit.span.begin);
      edits.push_back({at, edit.text});
      done = edit.span.end;
    }
    copyUpTo(copy.span.end);
    edits.push_back({at, copy.after});
  }
  for (const auto &[key, layer] : versions.front().layers)
    if (layer.isFile())
      append_range(result[key], versions.front().edits[key]);
  for_each(make_second_range(result), sortEdits);
  std::erase_if(result, [](const auto &entry) { return entry.second.empty(); });
  return std::move(result);
}

FileEdits mergeDrafts(ArrayRef<Draft> drafts, ArrayRef<Survey> surveys,
                      const HiddenText &hidden,
                      const std::map<std::string, std::string> &sources) {
  return Merger(surveys, hidden, sources).run(drafts);
}

} // namespace gpurw
