//===- SteeringComments.cpp - The syntax of steering comments -------------===//

#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Source/Steering.h"

#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace gpurw {

static Expected<SteeringComment> parseRange(StringRef &text) {
  SteeringComment comment;
  text = text.ltrim();
  SmallVector<StringRef> parts;
  if (text.consume_front("(") && text.contains(')')) {
    text.split(')').first.split(parts, ',');
    text = text.split(')').second;
  }
  if (parts.size() != 3 || !parseRangeEnd(parts[1], comment.range.lo) ||
      !parseRangeEnd(parts[2], comment.range.hi) ||
      !clang::isValidAsciiIdentifier(parts[0].trim()))
    return inputError(
        "'range' takes the name of a variable and two numbers, as "
        "in 'gpu-rewrite: range(x, 0, 1)'");
  if (!(comment.range.lo <= comment.range.hi))
    return inputError("the range is empty; give its lower end first");
  comment.variable = parts[0].trim();
  return comment;
}

static Expected<std::vector<SteeringComment>> parseContexts(StringRef text) {
  text = text.ltrim();
  std::vector<SteeringComment> comments;
  if (text.consume_front("(") && text.contains(')'))
    for (StringRef name : split(text.split(')').first, ','))
      comments.emplace_back().context = name.trim();
  if (comments.empty() || any_of(comments, [](const SteeringComment &each) {
        return each.context.empty();
      }))
    return inputError("'context' takes names from the config file, as in "
                      "'gpu-rewrite: context(fast)'");
  return comments;
}

Expected<std::vector<SteeringComment>> parseSteering(StringRef text) {
  std::vector<SteeringComment> comments;
  // It begins the comment, one of its lines, or a second remark. Without its
  // colon, it counts only before a word that it takes.
  static const Regex opening("(^|[;\n]| //)[/*!< \t]*gpu-rewrite( *:| "
                             "+(keep|narrow|range|context)([ (*\r\n]|$))",
                             Regex::IgnoreCase);
  constexpr StringLiteral name = "gpu-rewrite";
  SmallVector<StringRef> match;
  if (!text.contains_insensitive(name) || !opening.match(text, &match))
    return comments;
  text = text.drop_front(match[2].data() - text.data()).ltrim(" \t:");
  StringRef word = text.take_while(isAlnum);
  if (word == "keep" || word == "narrow") {
    comments.emplace_back().action =
        word == "keep" ? Action::Keep : Action::Narrow;
    return comments;
  }
  if (word == "context")
    return parseContexts(text.drop_front(word.size()));
  if (word != "range")
    return inputError("unknown steering comment '" + word +
                      "'; gpu-rewrite understands 'keep', 'narrow', "
                      "'range(x, 0, 1)' and 'context(name)'");
  for (; text.take_while(isAlnum) == "range"; text = text.ltrim(" \t,;")) {
    text = text.drop_front(word.size());
    if (Error error = parseRange(text).moveInto(comments.emplace_back()))
      return error;
  }
  return comments;
}

} // namespace gpurw
