//===- Tuned.cpp - The choices that `tune` makes --------------------------===//

#include "gpu-rewrite/Plan/Tuned.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/YAMLTraits.h"

using namespace llvm;

namespace gpurw {

static std::string quote(StringRef text) {
  return yaml::needsQuotes(text) == yaml::QuotingType::None
             ? text.str()
             : "\"" + yaml::escape(text, /*EscapePrintable=*/false) + "\"";
}

template <class T, size_t Count>
static std::string formatChoice(StringRef key, const std::optional<T> &value,
                                const std::pair<StringRef, T> (&names)[Count]) {
  for (const auto &[name, each] : names)
    if (each == value)
      return (key + ": " + name + "\n").str();
  return "";
}

std::string Tuning::format() const {
  std::string text = formatChoice("  float", policy.floats, floatPolicies) +
                     formatChoice("  int", policy.integers, integerPolicies) +
                     formatChoice("  math", policy.math, mathPolicies);
  if (policy.force)
    text += "  force: true\n";
  if (policy.card)
    text += "  target-gpu: " + quote(*policy.card) + "\n";
  text += "  steer:\n";
  for (const auto &[anchor, choice] : lines) {
    text += "    - file: " + quote(anchor.file) + "\n";
    if (!anchor.function.empty())
      text += "      function: " + quote(anchor.function) + "\n";
    text += "      code: " + quote(anchor.code) + "\n";
    if (anchor.occurrence > 1)
      text += "      occurrence: " + std::to_string(anchor.occurrence) + "\n";
    if (!anchor.buffer.empty())
      text += "      buffer: " + quote(anchor.buffer) + "\n";
    text += formatChoice("      action", choice.action, tunedActions) +
            formatChoice("      math", choice.math, mathPolicies);
  }
  return "tuned:\n" + text;
}

/// The line in ASCII, without comments, and with single spaces.
static std::string getCode(StringRef line) {
  std::string code;
  for (bool isQuoted = false; !line.empty(); line = line.substr(1)) {
    if (!isQuoted && line.starts_with("//"))
      break;
    char next = line.front();
    if (!isQuoted && line.starts_with("/*")) {
      line = line.substr(std::min(line.find("*/", 2), line.size()) + 1);
      next = ' ';
    }
    isQuoted ^= next == '"' && !code.ends_with('\\') && !code.ends_with('\'');
    if (!isSpace(next))
      code += isPrint(next) ? next : '?';
    else if (!code.ends_with(' '))
      code += ' ';
  }
  return StringRef(code).trim().str();
}

static std::string squeeze(std::string code) {
  std::erase(code, ' ');
  return code;
}

ArrayRef<Anchor> Anchors::getLines(const std::string &path) {
  auto [entry, isNew] = files.try_emplace(path);
  std::vector<Anchor> &lines = entry->second;
  if (!isNew)
    return lines;
  if (auto text = MemoryBuffer::getFile(path))
    for (StringRef line : split((*text)->getBuffer(), '\n'))
      lines.push_back({sys::path::filename(path).str(), "", getCode(line)});
  for (const auto &[range, name] : facts.functions)
    for (unsigned line = range.first;
         range.file == path && line <= range.last && line <= lines.size();
         ++line)
      if (line > 0 && lines[line - 1].function.empty())
        lines[line - 1].function = name;
  std::map<std::pair<std::string, std::string>, unsigned> counts;
  for (Anchor &line : lines)
    line.occurrence = ++counts[{line.function, squeeze(line.code)}];
  return lines;
}

std::optional<Anchor> Anchors::make(const SourcePosition &position) {
  ArrayRef<Anchor> lines = getLines(position.file);
  if (position.line == 0 || position.line > lines.size() ||
      lines[position.line - 1].code.empty())
    return std::nullopt;
  return lines[position.line - 1];
}

/// Zero if there is no such line. One that is alone of its kind may have moved
/// to another function, or its function may have been renamed.
unsigned Anchors::find(const Anchor &anchor, const std::string &path) {
  std::string wanted = squeeze(anchor.code);
  SmallVector<unsigned> alike;
  for (auto [index, line] : enumerate(getLines(path))) {
    if (squeeze(line.code) != wanted)
      continue;
    if (line.function == anchor.function &&
        line.occurrence == anchor.occurrence)
      return index + 1;
    alike.push_back(index + 1);
  }
  bool isRenamed = none_of(getLines(path), [&](const Anchor &line) {
    return line.function == anchor.function;
  });
  return alike.size() == 1 && anchor.occurrence == 1 && isRenamed
             ? alike.front()
             : 0;
}

std::map<Anchor, bool> Anchors::apply(const Tuning &tuning, SourceFacts &into) {
  std::map<Anchor, bool> seen;
  into.tunedLines.clear();
  into.keptBuffers.clear();
  std::set<SourcePosition> doubtful;
  for (const auto &[anchor, choice] : tuning.lines) {
    for (const std::string &path : facts.userFiles) {
      if (sys::path::filename(path) != anchor.file)
        continue;
      unsigned line = find(anchor, path);
      seen[anchor] |= line != 0;
      if (line != 0 && anchor.buffer.empty()) {
        into.tunedLines[{path, line}] = choice;
        continue;
      }
      // What was there for the sake of accuracy now covers the function.
      bool isCautious = choice.action == Action::Keep ||
                        choice.action == Action::Pair ||
                        (choice.math && choice.math != MathPolicy::Fastest);
      for (auto [index, each] : enumerate(getLines(path))) {
        SourcePosition at{path, static_cast<unsigned>(index + 1)};
        if (line != 0 ? at.line != line
                      : !isCautious || each.function != anchor.function)
          continue;
        if (anchor.buffer.empty())
          doubtful.insert(at);
        else
          into.keptBuffers.emplace(at, anchor.buffer);
      }
    }
  }
  for (const SourcePosition &at : doubtful)
    into.tunedLines[at] = {Action::Keep};
  return seen;
}

std::string replaceTunedSection(StringRef config, StringRef section) {
  std::string text;
  bool isInside = false;
  for (StringRef line : split(config.rtrim('\n'), '\n')) {
    if (!line.trim().empty() && !isSpace(line.front()))
      isInside = line.starts_with("tuned:");
    if (!isInside)
      text += (line + "\n").str();
  }
  if (StringRef(text).trim().empty())
    text = "version: 1\n";
  return text + section.str();
}

} // namespace gpurw
