//===- CompareText.cpp - The error in what a program prints ---------------===//
//
// A line is its words and its numbers. Lines with the same words form a table,
// and each column of a table is judged by one norm.
//
//===----------------------------------------------------------------------===//

#include "Compare.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace gpurw {
namespace {

struct Number {
  long double value;
  /// Of the last printed digit. Zero if it has too few to be a rounding.
  long double unit;
};

struct Line {
  StringRef text;
  size_t position;
  /// With `numberMark` for each number.
  std::vector<StringRef> words{};
  std::vector<Number> numbers{};
};

using Lines = std::vector<Line>;
using Table = std::vector<const Line *>;
using Tables = std::map<std::vector<StringRef>, Three<Table>>;

} // namespace

static constexpr StringLiteral numberMark = "\n";
static constexpr StringLiteral unstableMark = "\n\n";

std::string translateRegex(const std::string &pattern) {
  static const std::map<char, std::string> classes{
      {'d', "0-9"}, {'s', "[:space:]"}, {'w', "[:alnum:]_"}};
  std::string result;
  bool isInSet = false;
  for (size_t at = 0; at < pattern.size(); ++at) {
    char next = at + 1 < pattern.size() ? pattern[at + 1] : '\0';
    if (pattern[at] != '\\' || next == '\0') {
      isInSet = pattern[at] == '[' || (isInSet && pattern[at] != ']');
      result += pattern[at];
      continue;
    }
    ++at;
    if (auto found = classes.find(toLower(next)); found == classes.end())
      result += {'\\', next};
    else if (isInSet)
      result += found->second;
    else
      result += (isUpper(next) ? "[^" : "[") + found->second + "]";
  }
  return result;
}

static bool isInWord(char c) { return isAlnum(c) || c == '_' || !isASCII(c); }

static long double findUnit(StringRef token, long double value) {
  constexpr size_t leastDecimals = 3;
  constexpr size_t leastDigits = 4;
  size_t exponentAt = token.find_first_of("eE");
  auto [whole, decimals] = token.take_front(exponentAt).ltrim("+-0").split('.');
  int exponent = 0;
  std::ignore =
      to_integer(token.substr(exponentAt).substr(1).ltrim('+'), exponent, 10);
  bool isRounded =
      decimals.size() >= leastDecimals ||
      (!decimals.empty() && whole.size() + decimals.size() >= leastDigits);
  return isRounded && std::isfinite(value) && !token.contains_insensitive('x')
             ? std::pow(10.0L, exponent - static_cast<int>(decimals.size()))
             : 0;
}

/// The length of the number that `rest` begins with. Zero if there is none.
static size_t readNumber(StringRef rest, Number &number) {
  constexpr size_t longest = 400;
  if (!isDigit(rest.front()) && !StringRef("+-.nNiI").contains(rest.front()))
    return 0;
  std::string token = rest.take_front(longest).take_until(isSpace).str();
  char *end = nullptr;
  number.value = std::strtold(token.c_str(), &end);
  size_t length = end - token.c_str();
  if (length == 0 || (!std::isfinite(number.value) && isInWord(*end)))
    return 0;
  number.unit = findUnit(rest.take_front(length), number.value);
  return length;
}

/// Two runs may well begin in the same minute, so a time of day is known by its
/// form. Returns its length if `rest` begins with one.
static size_t readClock(StringRef rest) {
  static const Regex clock(
      "^([A-Z][a-z]{2},? +)?([A-Z][a-z]{2} +[0-9]+ +|[0-9]+ [A-Z][a-z]{2} "
      "[0-9]{4} |[0-9]+[-/.][0-9]+[-/.][0-9]+[ T])?[0-9]+:[0-9]{2}:[0-9]{2}");
  constexpr size_t longest = 40;
  SmallVector<StringRef> match;
  rest = rest.take_front(longest);
  return rest.count(':') >= 2 && clock.match(rest, &match) ? match[0].size()
                                                           : 0;
}

static void splitLine(Line &line) {
  for (StringRef rest = line.text.ltrim(); !rest.empty();) {
    Number number{};
    size_t length = readClock(rest);
    if (length > 0) {
      line.words.push_back(unstableMark);
    } else if (length = readNumber(rest, number); length > 0) {
      line.words.push_back(numberMark);
      line.numbers.push_back(number);
    } else {
      length = std::max<size_t>(rest.take_while(isInWord).size(), 1);
      line.words.push_back(rest.take_front(length));
    }
    rest = rest.drop_front(length).ltrim();
  }
}

static Lines readLines(StringRef text, ArrayRef<Regex> ignored) {
  Lines lines;
  size_t position = 0;
  for (StringRef each : split(text, '\n')) {
    ++position;
    if (!each.trim().empty() &&
        none_of(ignored, [&](const Regex &regex) { return regex.match(each); }))
      splitLine(lines.emplace_back(Line{each, position}));
  }
  return lines;
}

static Tables makeTables(const Three<Lines> &lines) {
  Tables tables;
  for (const Line &line : lines.original)
    tables[line.words].original.push_back(&line);
  for (const Line &line : lines.again)
    tables[line.words].again.push_back(&line);
  for (const Line &line : lines.rewritten)
    tables[line.words].rewritten.push_back(&line);
  return tables;
}

static void maskWord(Line &line, size_t index) {
  if (line.words[index] == numberMark)
    line.numbers.erase(
        line.numbers.begin() +
        count(ArrayRef(line.words).take_front(index), numberMark));
  line.words[index] = unstableMark;
}

/// A word such as a host's name may differ between the original's runs. The
/// rest of its line still counts.
static void maskUnstableWords(Three<Lines> &lines) {
  if (lines.original.size() != lines.again.size() ||
      lines.original.size() != lines.rewritten.size())
    return;
  std::vector<bool> isUnstable;
  Tables tables = makeTables(lines);
  for (const Line &line : lines.original)
    isUnstable.push_back(tables[line.words].original.size() !=
                         tables[line.words].again.size());
  for (auto [wanted, original, again, rewritten] :
       zip(isUnstable, lines.original, lines.again, lines.rewritten)) {
    if (!wanted || original.words.size() != again.words.size())
      continue;
    for (size_t index = 0; index < original.words.size(); ++index)
      if (original.words[index] != again.words[index])
        for (Line *line : {&original, &again, &rewritten})
          if (line->words.size() == original.words.size())
            maskWord(*line, index);
  }
}

static std::string quoteLine(const Line &line) {
  constexpr size_t longest = 60;
  StringRef text = line.text.trim();
  std::string quoted;
  for (char c : text.take_front(longest))
    quoted += isPrint(c) ? c : isSpace(c) ? ' ' : '?';
  return "'" + quoted + (text.size() > longest ? "...'" : "'");
}

/// Empty if the words agree.
static std::string compareWords(const Three<Lines> &lines, const Tables &tables,
                                Deviation &deviation) {
  const Line *lost = nullptr;
  Table added;
  size_t unstable = 0;
  for (const auto &[original, again, rewritten] : make_second_range(tables)) {
    if (original.size() != again.size())
      unstable += std::max(original.size(), again.size());
    else if (rewritten.size() > original.size())
      append_range(added, drop_begin(rewritten, original.size()));
    else if (rewritten.size() < original.size() &&
             (!lost || original[rewritten.size()] < lost))
      lost = original[rewritten.size()];
  }
  deviation.setAside += unstable;
  auto haveSameWords = [](const Line &a, const Line &b) {
    return a.words == b.words;
  };
  const Line *extra = added.empty() ? nullptr : *min_element(added);
  if (llvm::equal(lines.original, lines.again, haveSameWords)) {
    auto [theirs, own] =
        std::ranges::mismatch(lines.original, lines.rewritten, haveSameWords);
    lost = theirs == lines.original.end() ? nullptr : &*theirs;
    extra = own == lines.rewritten.end() ? nullptr : &*own;
  } else if (!lost && added.size() <= unstable) {
    return "";
  }
  if (lost && extra)
    return "says " + quoteLine(*extra) + ", said " + quoteLine(*lost);
  if (lost)
    return "no longer says " + quoteLine(*lost);
  return extra ? "also says " + quoteLine(*extra) : "";
}

/// Threads print in any order.
static void sortIfShuffled(Three<Table> &table) {
  auto precedes = [](const Line *a, const Line *b) {
    return std::ranges::lexicographical_compare(
        a->numbers, b->numbers, [](const Number &x, const Number &y) {
          return std::pair(std::isnan(x.value), x.value) <
                 std::pair(std::isnan(y.value), y.value);
        });
  };
  auto areSame = [&](const Three<Table> &each) {
    return llvm::equal(each.original, each.again,
                       [](auto *a, auto *b) { return a->text == b->text; });
  };
  if (areSame(table))
    return;
  Three<Table> sorted = table;
  for (Table *each : {&sorted.original, &sorted.again, &sorted.rewritten})
    llvm::sort(*each, precedes);
  if (areSame(sorted))
    table = std::move(sorted);
}

namespace {
struct Column {
  size_t width = 1;
  bool isTimeOrRate = false;
};
} // namespace

static bool isUnitOfSpeed(ArrayRef<StringRef> words) {
  static const Regex unit("^(\\( )?([mun]?s |[mu]?sec|[a-z]+ / s|[kmgt]?flops)",
                          Regex::IgnoreCase);
  return unit.match(join(words.take_front(4), " ") + " ");
}

/// A long row of bare numbers is one vector, if it is
/// the only one of its kind.
static std::vector<Column> findColumns(const Table &table) {
  constexpr size_t widestTable = 8;
  ArrayRef<StringRef> words = table.front()->words;
  std::vector<Column> columns;
  while (!words.empty()) {
    ArrayRef<StringRef> row = words.take_while([](StringRef word) {
      return word == numberMark || word == "," || word == ";";
    });
    size_t numbers = count(row, numberMark);
    if (numbers > widestTable && table.size() == 1)
      columns.push_back({numbers});
    else
      columns.resize(columns.size() + numbers);
    words = words.drop_front(std::max<size_t>(row.size(), 1));
    if (numbers > 0)
      columns.back().isTimeOrRate = isUnitOfSpeed(words);
  }
  return columns;
}

static void compareNumbers(const Three<Table> &table, const Limits &limits,
                           Deviation &deviation) {
  size_t start = 0;
  bool varies = !llvm::equal(table.original, table.again, [](auto *a, auto *b) {
    return a->text == b->text;
  });
  for (auto [width, isTimeOrRate] : findColumns(table.original)) {
    // Beside a time that varies, a rate may be the same twice by chance.
    if (varies && isTimeOrRate && width == 1) {
      deviation.setAside += table.original.size();
      ++start;
      continue;
    }
    auto get = [&](size_t index) {
      auto read = [&](const Table &lines) {
        return lines[index / width]->numbers[start + (index % width)];
      };
      Number original = read(table.original);
      Number rewritten = read(table.rewritten);
      return Sample{{original.value, read(table.again).value, rewritten.value},
                    std::min(original.unit, rewritten.unit)};
    };
    auto describe = [&](size_t index) {
      const Line &line = *table.rewritten[index / width];
      return formatv("in line {0}, {1}, a number", line.position,
                     quoteLine(line))
          .str();
    };
    addSeries({table.original.size() * width, false, get, describe}, limits,
              deviation);
    start += width;
  }
}

void compareText(const Three<std::string> &texts, const Limits &limits,
                 Deviation &deviation) {
  std::vector<Regex> ignored(limits.ignoredLines.begin(),
                             limits.ignoredLines.end());
  Three<Lines> lines{readLines(texts.original, ignored),
                     readLines(texts.again, ignored),
                     readLines(texts.rewritten, ignored)};
  maskUnstableWords(lines);
  Tables tables = makeTables(lines);
  for (Three<Table> &table : make_second_range(tables)) {
    if (table.original.size() != table.again.size() ||
        table.original.size() != table.rewritten.size())
      continue;
    sortIfShuffled(table);
    compareNumbers(table, limits, deviation);
  }
  if (std::string change = compareWords(lines, tables, deviation);
      !change.empty()) {
    deviation.passes = false;
    deviation.detail = change;
  } else if (deviation.compared == 0 && !lines.original.empty()) {
    deviation.detail = "the same words";
  }
}

} // namespace gpurw
