//===- Config.cpp - The .gpu-rewrite file ---------------------------------===//

#include "gpu-rewrite/Plan/Config.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/InputLimits.h"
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
  bool checkNesting(yaml::Node *node, unsigned depth);
  std::string readText(yaml::Node *node);
  void readKeys(yaml::Node *node, ArrayRef<StringRef> known,
                function_ref<void(StringRef, yaml::Node *)> visit);
  template <typename T>
  std::optional<T> readChoice(StringRef key, yaml::Node *node,
                              ArrayRef<std::pair<StringRef, T>> choices);
  RangePromise readRange(yaml::Node *node);
  ConfigEntry readEntry(yaml::Node *node);
  void readPairs(yaml::Node *node, StringRef example,
                 function_ref<void(yaml::KeyValueNode &)> visit);
  void readList(StringRef key, yaml::Node *node,
                function_ref<void(yaml::Node *)> visit);
  FunctionName readName(yaml::Node *node) {
    return {readText(node), locate(node)};
  }
  template <class Choices>
  bool readPolicy(StringRef key, yaml::Node *node, Choices &policy);
  void readHooks(yaml::Node *node, Context &context);
  Context readContext(yaml::Node *node);
  void readContexts(yaml::Node *node, Config &config);
  void readTunedLine(yaml::Node *node, Config &config);
  void readTuned(yaml::Node *node, Config &config);

  const std::string &path;
  SourceMgr sources;
  std::optional<std::pair<SourcePosition, std::string>> problem;
};

} // namespace

static constexpr std::pair<StringRef, bool> truths[] = {{"true", true},
                                                        {"false", false}};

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
  unsigned buffer = sources.FindBufferContainingLoc(start);
  if (buffer == 0)
    return {path};
  // LLVM's own way to the column searches the line, which may be the file.
  const auto &text = sources.getBufferInfo(buffer);
  unsigned line = text.getLineNumber(start.getPointer());
  const char *first = text.getPointerForLineNumber(line);
  return {path, line, static_cast<unsigned>(start.getPointer() - first + 1)};
}

void Reader::fail(const SourcePosition &position, const Twine &text) {
  if (!problem)
    problem = {position, text.str()};
}

/// Stops at once where it is too deep, as skipping a node recurses too.
bool Reader::checkNesting(yaml::Node *node, unsigned depth) {
  if (depth > deepestData) {
    fail(locate(node), "this is nested deeper than the limit of " +
                           Twine(deepestData) + " levels");
    return false;
  }
  if (auto *list = dyn_cast_if_present<yaml::SequenceNode>(node))
    for (yaml::Node &item : *list)
      if (!checkNesting(&item, depth + 1))
        return false;
  if (auto *mapping = dyn_cast_if_present<yaml::MappingNode>(node))
    for (yaml::KeyValueNode &pair : *mapping)
      if (!checkNesting(pair.getKey(), depth + 1) ||
          !checkNesting(pair.getValue(), depth + 1))
        return false;
  return true;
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
  readKeys(
      node,
      {"file", "kernel", "function", "variable", "action", "range", "context"},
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
        else if (key == "context")
          entry.context = text;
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
  if (!entry.action && !entry.range && entry.context.empty())
    fail(entry.position,
         "the entry needs an 'action' or a 'range', or a 'context'");
  if (!entry.context.empty() && !entry.variable.empty())
    fail(entry.position,
         "a 'context' is for a file, a kernel or a function, not a 'variable'");
  if (entry.range && entry.variable.empty())
    fail(entry.position, "'range' needs a 'variable'");
  if ((entry.file + entry.kernel + entry.function + entry.variable).empty())
    fail(entry.position,
         "the entry needs a 'file', 'kernel', 'function' or 'variable'");
  return entry;
}

void Reader::readPairs(yaml::Node *node, StringRef example,
                       function_ref<void(yaml::KeyValueNode &)> visit) {
  if (auto *mapping = dyn_cast_if_present<yaml::MappingNode>(node))
    for (yaml::KeyValueNode &pair : *mapping)
      visit(pair);
  else
    fail(locate(node), "expected names with values, as in '" + example + "'");
}

void Reader::readList(StringRef key, yaml::Node *node,
                      function_ref<void(yaml::Node *)> visit) {
  if (auto *list = dyn_cast_if_present<yaml::SequenceNode>(node))
    for (yaml::Node &entry : *list)
      visit(&entry);
  else if (!isa_and_present<yaml::NullNode>(node))
    fail(locate(node), "'" + key + "' takes a list; begin each entry with '-'");
}

template <class Choices>
bool Reader::readPolicy(StringRef key, yaml::Node *node, Choices &policy) {
  if (key == "float")
    policy.floats = readChoice<Narrowing>(key, node, floatPolicies);
  else if (key == "int")
    policy.integers = readChoice<Narrowing>(key, node, integerPolicies);
  else if (key == "math")
    policy.math = readChoice<MathPolicy>(key, node, mathPolicies);
  return is_contained({"float", "int", "math"}, key);
}

void Reader::readHooks(yaml::Node *node, Context &context) {
  FunctionName callee;
  SmallVector<CallRule, 2> hooks;
  readKeys(node, {"call", "before", "after"},
           [&](StringRef key, yaml::Node *value) {
             if (key == "call")
               callee = readName(value);
             else
               hooks.push_back({key == "before" ? CallRule::Kind::Before
                                                : CallRule::Kind::After,
                                {},
                                readName(value)});
           });
  if (callee.name.empty() || hooks.empty())
    fail(locate(node), "a hook needs a 'call', and a 'before' or an 'after'");
  for (CallRule &hook : hooks)
    context.rules.emplace_back(std::move(hook)).callee = callee;
}

Context Reader::readContext(yaml::Node *node) {
  Context context;
  auto addSkip = [&](yaml::Node *name) {
    context.rules.push_back({CallRule::Kind::Skip, readName(name)});
  };
  StringSet<> replaced;
  auto addReplacement = [&](yaml::KeyValueNode &pair) {
    FunctionName callee = readName(pair.getKey());
    if (!replaced.insert(callee.name).second)
      fail(callee.position, "'" + callee.name + "' is given twice");
    context.rules.push_back(
        {CallRule::Kind::Replace, callee, readName(pair.getValue())});
  };
  readKeys(node, {"float", "int", "math", "force", "replace", "skip", "hooks"},
           [&](StringRef key, yaml::Node *value) {
             if (key == "force")
               context.policy.force = readChoice<bool>(key, value, truths);
             else if (key == "replace")
               readPairs(value, "erf: my::fast_erf", addReplacement);
             else if (key == "skip")
               readList(key, value, addSkip);
             else if (key == "hooks")
               readList(key, value,
                        [&](yaml::Node *hook) { readHooks(hook, context); });
             else
               readPolicy(key, value, context.policy);
             if (context.policy.floats == Narrowing::Storage ||
                 context.policy.integers == Narrowing::Storage)
               fail(locate(value),
                    "a context cannot narrow storage, which is "
                    "the whole program's; say so at the top of the file");
           });
  return context;
}

void Reader::readContexts(yaml::Node *node, Config &config) {
  readPairs(node, "fast: {math: fastest}", [&](yaml::KeyValueNode &pair) {
    auto [name, position, symbols] = readName(pair.getKey());
    if (!all_of(name,
                [](char c) { return isAlnum(c) || c == '_' || c == '-'; }))
      fail(position,
           "the name of a context is made of letters, digits, '_' and '-'");
    auto [entry, isNew] =
        config.contexts.emplace(name, readContext(pair.getValue()));
    const ContextPolicy &policy = entry->second.policy;
    if (!isNew)
      fail(position, "'" + name + "' is given twice");
    if (name == Context::defaultName &&
        (policy.floats || policy.integers || policy.math))
      fail(position,
           "the policy of the default context stands at the top of the file");
  });
}

void Reader::readTunedLine(yaml::Node *node, Config &config) {
  SourcePosition position = locate(node);
  Anchor anchor;
  LineChoice choice;
  readKeys(
      node,
      {"file", "function", "code", "occurrence", "buffer", "action", "math"},
      [&](StringRef key, yaml::Node *value) {
        if (key == "action")
          choice.action = readChoice<Action>(key, value, tunedActions);
        else if (key == "math")
          choice.math = readChoice<MathPolicy>(key, value, mathPolicies);
        else if (key == "file")
          anchor.file = readText(value);
        else if (key == "function")
          anchor.function = readText(value);
        else if (key == "code")
          anchor.code = readText(value);
        else if (key == "buffer")
          anchor.buffer = readText(value);
        else if (!to_integer(readText(value), anchor.occurrence, 10) ||
                 anchor.occurrence == 0)
          fail(locate(value), "'occurrence' takes a number from 1");
      });
  if (anchor.file.empty() || anchor.code.empty() || choice == LineChoice())
    fail(position,
         "the entry needs a 'file', its 'code', and an 'action' or a 'math'");
  if (!anchor.buffer.empty() && choice != LineChoice{Action::Keep})
    fail(position, "a 'buffer' takes only 'action: keep'");
  config.tuned.lines.emplace(anchor, choice);
  config.tunedPositions.emplace(anchor, position);
}

void Reader::readTuned(yaml::Node *node, Config &config) {
  PolicyChoices &policy = config.tuned.policy;
  readKeys(node, {"float", "int", "math", "force", "target-gpu", "steer"},
           [&](StringRef key, yaml::Node *value) {
             if (key == "force") {
               policy.force = readChoice<bool>(key, value, truths) == true;
             } else if (key == "target-gpu") {
               policy.card = readText(value);
               config.cardPosition = locate(value);
             } else if (!readPolicy(key, value, policy)) {
               readList(key, value, [&](yaml::Node *entry) {
                 readTunedLine(entry, config);
               });
             }
           });
}

std::string Config::explainUnknownContext(const Config *config,
                                          StringRef name) {
  if (config && config->contexts.contains(name.str()))
    return "";
  return "there is no context '" + name.str() + "'; " +
         (config && !config->contexts.empty()
              ? "the config file has " +
                    join(make_first_range(config->contexts), ", ")
              : "define it under 'contexts' in " + fileName.str());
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
    if (key == "version") {
      if (std::string given = readText(value);
          given != std::to_string(Config::version))
        fail(locate(value), "this gpu-rewrite reads version " +
                                Twine(Config::version) + ", not " + given);
    } else if (key == "target-gpu") {
      config.policy.card = readText(value);
      config.cardPosition = locate(value);
    } else if (key == "tuned") {
      readTuned(value, config);
    } else if (key == "contexts") {
      readContexts(value, config);
    } else if (!readPolicy(key, value, config.policy)) {
      readList(key, value, [&](yaml::Node *entry) {
        config.entries.push_back(readEntry(entry));
      });
    }
  };
  yaml::Stream preview(text, sources);
  for (yaml::Document &document : preview)
    if (!checkNesting(document.getRoot(), 0))
      break;
  if (problem)
    return inputError(problem->second, problem->first);
  yaml::Stream stream(text, sources);
  for (yaml::Document &document : stream)
    if (!isa_and_present<yaml::NullNode>(document.getRoot()))
      readKeys(document.getRoot(),
               {"version", "float", "int", "math", "target-gpu", "steer",
                "contexts", "tuned"},
               readTop);
  for (const ConfigEntry &entry : config.entries)
    if (!problem && !entry.context.empty() &&
        !config.contexts.contains(entry.context))
      fail(entry.position,
           Config::explainUnknownContext(&config, entry.context));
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
