//===- Config.cpp - The .gpu-rewrite file ---------------------------------===//

#include "gpu-rewrite/Plan/Config.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/Paths.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

#include <numbers>

using namespace llvm;

namespace gpurw {
namespace {

/// Reads on after a problem, as LLVM's parser must, and remembers the first.
class Reader {
public:
  explicit Reader(const std::string &path) : path(path) {}
  Error read(StringRef text, Config &config);

private:
  SourcePosition locate(const yaml::Node *node) const;
  void fail(const SourcePosition &position, const Twine &text);
  std::string readText(yaml::Node *node);
  void readKeys(yaml::Node *node, ArrayRef<StringRef> known,
                function_ref<void(StringRef, yaml::Node *)> visit);
  template <typename T>
  std::optional<T> readChoice(StringRef key, yaml::Node *node,
                              ArrayRef<std::pair<StringRef, T>> choices);
  RangePromise readRange(yaml::Node *node);
  ConfigEntry readEntry(yaml::Node *node);

  const std::string &path;
  SourceMgr sources;
  std::optional<std::pair<SourcePosition, std::string>> problem;
};

} // namespace

bool parseRangeEnd(StringRef text, double &value) {
  text = text.trim();
  if (StringRef name = text.ltrim('-'); name == "pi" || name == "M_PI") {
    value = text.starts_with("-") ? -std::numbers::pi : std::numbers::pi;
    return true;
  }
  return !text.empty() &&
         (to_float(text, value) || (text.size() > 1 && text.ends_with("f") &&
                                    to_float(text.drop_back(), value)));
}

SourcePosition Reader::locate(const yaml::Node *node) const {
  SMLoc start = node ? node->getSourceRange().Start : SMLoc();
  if (!sources.FindBufferContainingLoc(start))
    return {path};
  auto [line, column] = sources.getLineAndColumn(start);
  return {path, line, column};
}

void Reader::fail(const SourcePosition &position, const Twine &text) {
  if (!problem)
    problem = {position, text.str()};
}

std::string Reader::readText(yaml::Node *node) {
  SmallString<64> storage;
  auto *scalar = dyn_cast_if_present<yaml::ScalarNode>(node);
  std::string text = scalar ? scalar->getValue(storage).str() : "";
  if (text.empty())
    fail(locate(node), isa_and_present<yaml::AliasNode>(node)
                           ? "aliases are not read; put quotes around a "
                             "pattern that begins with '*'"
                           : "expected one name or number");
  return text;
}

void Reader::readKeys(yaml::Node *node, ArrayRef<StringRef> known,
                      function_ref<void(StringRef, yaml::Node *)> visit) {
  auto *mapping = dyn_cast_if_present<yaml::MappingNode>(node);
  if (!mapping) {
    fail(locate(node), "expected keys with values: " + join(known, ", "));
    return;
  }
  StringSet<> seen;
  for (yaml::KeyValueNode &pair : *mapping) {
    std::string key = readText(pair.getKey());
    const StringRef *nearest = find_if(known, [&](StringRef name) {
      return name.edit_distance_insensitive(key) <= 2;
    });
    if (!is_contained(known, key))
      fail(locate(pair.getKey()),
           "unknown key '" + key + "'; " +
               (nearest == known.end()
                    ? "the keys here are " + join(known, ", ")
                    : "did you mean '" + nearest->str() + "'?"));
    else if (!seen.insert(key).second)
      fail(locate(pair.getKey()), "'" + key + "' is given twice");
    else if (isa_and_present<yaml::NullNode>(pair.getValue()) && key != "steer")
      fail(locate(pair.getKey()), "'" + key + "' needs a value");
    else
      visit(key, pair.getValue());
  }
}

template <typename T>
std::optional<T> Reader::readChoice(StringRef key, yaml::Node *node,
                                    ArrayRef<std::pair<StringRef, T>> choices) {
  std::string text = readText(node);
  for (const auto &[name, value] : choices)
    if (name == text)
      return value;
  fail(locate(node), "unknown value '" + text + "'; '" + key + "' takes " +
                         join(make_first_range(choices), ", "));
  return std::nullopt;
}

RangePromise Reader::readRange(yaml::Node *node) {
  SmallVector<double> ends;
  bool areNumbers = true;
  if (auto *list = dyn_cast_if_present<yaml::SequenceNode>(node))
    for (yaml::Node &end : *list)
      areNumbers &= parseRangeEnd(readText(&end), ends.emplace_back());
  if (areNumbers && ends.size() == 2 && ends[0] <= ends[1])
    return {ends[0], ends[1], {}};
  fail(locate(node), "'range' takes two numbers, the lower first: [0, 1]");
  return {};
}

ConfigEntry Reader::readEntry(yaml::Node *node) {
  ConfigEntry entry;
  entry.position = locate(node);
  readKeys(node, {"file", "kernel", "function", "variable", "action", "range"},
           [&](StringRef key, yaml::Node *value) {
             if (key == "range") {
               entry.range = readRange(value);
               return;
             }
             std::string text = readText(value);
             if (key == "kernel")
               entry.kernel = text;
             else if (key == "function")
               entry.function = text;
             else if (key == "variable")
               entry.variable = text;
             else if (key == "file")
               entry.file = text;
             else if (text == "keep" || text == "narrow")
               entry.action = text == "keep" ? Action::Keep : Action::Narrow;
             else
               fail(locate(value),
                    "'action' takes keep or narrow, not '" + text + "'");
           });
  if (Error error = GlobPattern::create(entry.file).takeError())
    fail(entry.position, "'file' is no pattern: " + toString(std::move(error)));
  if (!entry.action && !entry.range)
    fail(entry.position, "the entry needs an 'action' or a 'range'");
  if (entry.range && entry.variable.empty())
    fail(entry.position, "'range' needs a 'variable'");
  if ((entry.file + entry.kernel + entry.function + entry.variable).empty())
    fail(entry.position,
         "the entry needs a 'file', 'kernel', 'function' or 'variable'");
  return entry;
}

Error Reader::read(StringRef text, Config &config) {
  sources.setDiagHandler(
      [](const SMDiagnostic &found, void *context) {
        auto *reader = static_cast<Reader *>(context);
        reader->fail({reader->path, static_cast<unsigned>(found.getLineNo()),
                      static_cast<unsigned>(found.getColumnNo() + 1)},
                     "this is not valid YAML: " + found.getMessage());
      },
      this);
  auto readTop = [&](StringRef key, yaml::Node *value) {
    auto *list = dyn_cast_if_present<yaml::SequenceNode>(value);
    if (key == "version") {
      if (std::string given = readText(value);
          given != std::to_string(Config::version))
        fail(locate(value), "this gpu-rewrite reads version " +
                                Twine(Config::version) + ", not " + given);
    } else if (key == "float") {
      config.policy.floats = readChoice<Narrowing>(key, value, floatPolicies);
    } else if (key == "int") {
      config.policy.integers =
          readChoice<Narrowing>(key, value, integerPolicies);
    } else if (key == "math") {
      config.policy.math = readChoice<MathPolicy>(key, value, mathPolicies);
    } else if (key == "target-gpu") {
      config.policy.card = readText(value);
      config.cardPosition = locate(value);
    } else if (list) {
      for (yaml::Node &entry : *list)
        config.entries.push_back(readEntry(&entry));
    } else if (!isa_and_present<yaml::NullNode>(value)) {
      fail(locate(value), "'steer' takes a list; begin each entry with '-'");
    }
  };
  yaml::Stream stream(text, sources);
  for (yaml::Document &document : stream)
    if (!isa_and_present<yaml::NullNode>(document.getRoot()))
      readKeys(document.getRoot(),
               {"version", "float", "int", "math", "target-gpu", "steer"},
               readTop);
  return problem ? inputError(problem->second, problem->first)
                 : Error::success();
}

Expected<Config> Config::parse(const std::string &path, StringRef text) {
  Config config;
  config.folder = sys::path::parent_path(getAbsolutePath(path));
  if (Error error = Reader(path).read(text, config))
    return error;
  return config;
}

std::optional<std::string> Config::findAbove(StringRef source) {
  std::string absolute = getAbsolutePath(source);
  for (StringRef above = sys::path::parent_path(absolute); !above.empty();
       above = sys::path::parent_path(above)) {
    SmallString<128> path(above);
    sys::path::append(path, fileName);
    if (sys::fs::is_regular_file(path))
      return getPathFrom(".", path);
  }
  return std::nullopt;
}

bool Config::selectsFile(const ConfigEntry &entry, StringRef path) const {
  if (entry.file.empty())
    return true;
  StringRef pattern = sys::path::remove_leading_dotslash(entry.file);
  GlobPattern glob = cantFail(GlobPattern::create(pattern));
  return glob.match(getPathFrom(folder, path)) ||
         glob.match(getAbsolutePath(path)) ||
         glob.match(sys::path::filename(path));
}

bool Config::isForOtherFiles(const ConfigEntry &entry,
                             const std::set<std::string> &seen) const {
  if (entry.file.empty())
    return false;
  std::set<std::string> seenPaths;
  for (const std::string &file : seen)
    seenPaths.insert(getAbsolutePath(file));
  std::error_code problem;
  for (sys::fs::recursive_directory_iterator at(folder, problem, false), end;
       at != end; at.increment(problem)) {
    if (sys::path::filename(at->path()).starts_with("."))
      at.no_push();
    else if (selectsFile(entry, at->path()) &&
             !seenPaths.contains(getAbsolutePath(at->path())))
      return true;
  }
  return false;
}

} // namespace gpurw
