//===- Switches.cpp - A project's own choice of precision -----------------===//

#include "Surveyor.h"
#include "gpu-rewrite/Source/Preprocessing.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace gpurw::storage {

namespace {
/// The `#if` around a line.
struct Condition {
  /// Such as `ifdef`, and what follows it.
  StringRef directive;
  StringRef test;
  bool isInElse = false;
};
} // namespace

static std::optional<Condition> findCondition(StringRef before) {
  SmallVector<StringRef> lines;
  before.split(lines, '\n');
  unsigned depth = 0;
  bool isInElse = false;
  for (StringRef line : llvm::reverse(lines)) {
    line = line.trim();
    if (!line.consume_front("#"))
      continue;
    StringRef directive = line.ltrim().take_while(llvm::isAlpha);
    StringRef test = line.ltrim()
                         .drop_front(directive.size())
                         .split("//")
                         .first.split("/*")
                         .first.trim();
    if (directive == "endif")
      ++depth;
    else if (depth > 0)
      depth -= directive.starts_with("if");
    else if (directive == "else")
      isInElse = true;
    else if (directive.starts_with("if") || directive == "elif")
      return Condition{directive, test, isInElse};
  }
  return std::nullopt;
}

/// How to get into another branch.
static std::string adviseOn(Condition condition) {
  SmallVector<StringRef> parts;
  bool isDefined = condition.directive == "ifdef";
  StringRef macro = condition.test;
  if (llvm::Regex(R"(^(!?) *defined[ (]*([A-Za-z0-9_]+)[ )]*$)")
          .match(condition.test, &parts)) {
    isDefined = parts[1].empty();
    macro = parts[2];
  } else if (condition.directive != "ifdef" &&
             condition.directive != "ifndef") {
    return ("make '#" + condition.directive + " " + condition.test +
            "' choose float")
        .str();
  }
  return ((isDefined != condition.isInElse ? "build without defining "
                                           : "build with -D") +
          macro)
      .str();
}

std::optional<PrecisionSwitch>
Surveyor::findSwitch(StringRef name, SourceLocation definition) const {
  definition = sources.getExpansionLoc(definition);
  std::string flag = "build with -D" + name.str() + "=float";
  if (sources.isWrittenInCommandLineFile(definition))
    return PrecisionSwitch{{}, name.str(), flag};
  auto [file, offset] = sources.getDecomposedLoc(definition);
  std::optional<Condition> condition =
      findCondition(sources.getBufferData(file).take_front(offset));
  if (!condition)
    return std::nullopt;
  std::set<std::string> tested;
  addWords(condition->test, tested);
  if (tested.contains(name.str()))
    return PrecisionSwitch{locate(definition), name.str(), flag};
  for (StringRef skipped : unit.preprocessing.getSkippedText()) {
    for (StringRef line : llvm::split(skipped, '\n')) {
      std::set<std::string> words;
      addWords(line, words);
      if (words.contains(name.str()) &&
          (words.contains("float") || words.contains("float2") ||
           words.contains("float4")) &&
          (words.contains("typedef") || words.contains("using") ||
           words.contains("define")))
        return PrecisionSwitch{locate(definition), name.str(),
                               adviseOn(*condition)};
    }
  }
  return std::nullopt;
}

} // namespace gpurw::storage
