//===- Edits.cpp - Changes to the text of one file ------------------------===//

#include "gpu-rewrite/Source/Edits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <map>

using namespace llvm;

namespace gpurw {

static constexpr size_t contextLines = 3;

void EditList::replace(Span span, std::string text) {
  entries.push_back(
      {{span, std::move(text)}, Role::Replaces, static_cast<long>(size())});
}

void EditList::wrap(Span span, std::string before, std::string after) {
  auto order = static_cast<long>(size());
  entries.push_back(
      {{{span.begin, span.begin}, std::move(before)}, Role::Opens, -order});
  entries.push_back(
      {{{span.end, span.end}, std::move(after)}, Role::Closes, order});
}

std::vector<Edit> EditList::getSorted() const {
  std::vector<Entry> unsorted = entries;
  llvm::sort(unsorted, [](const Entry &a, const Entry &b) {
    return std::tie(a.edit.span.begin, a.role, a.order) <
           std::tie(b.edit.span.begin, b.role, b.order);
  });
  std::vector<Edit> edits;
  for (Entry &entry : unsorted) {
    Span span = entry.edit.span;
    bool isEmpty = span.begin == span.end && entry.edit.text.empty();
    // Declarators that share a type each ask for the same replacement.
    bool isRepeated =
        !edits.empty() && span.begin != span.end && edits.back() == entry.edit;
    if (!isEmpty && !isRepeated)
      edits.push_back(std::move(entry.edit));
  }
  return edits;
}

static bool isInWord(char c) { return isAlnum(c) || c == '_'; }

void addWords(StringRef text, std::set<std::string> &words) {
  while (!text.empty()) {
    StringRef word = text.take_while(isInWord);
    if (!word.empty())
      words.insert(word.str());
    text = text.drop_front(std::max<size_t>(word.size(), 1));
  }
}

std::string getLineEnding(StringRef source) {
  return source.contains("\r\n") ? "\r\n" : "\n";
}

StringRef getIndentation(StringRef source, size_t offset) {
  return source.substr(source.rfind('\n', offset) + 1).take_while([](char c) {
    return c == ' ' || c == '\t';
  });
}

bool overlap(ArrayRef<Edit> edits) {
  return std::ranges::adjacent_find(edits, [](const Edit &a, const Edit &b) {
           return b.span.begin < a.span.end;
         }) != edits.end();
}

void sortEdits(std::vector<Edit> &edits) {
  std::multimap<std::pair<unsigned, unsigned>, Edit> sorted;
  for (Edit &edit : edits)
    sorted.emplace(std::pair(edit.span.begin, edit.span.end), std::move(edit));
  edits.clear();
  append_range(edits, make_second_range(sorted));
}

std::vector<unsigned> traceLines(StringRef source, ArrayRef<Edit> edits) {
  std::vector<unsigned> origins{0, 0};
  // A line comes from the first old text on it that is not blank.
  auto add = [&](StringRef text, unsigned line) {
    for (char c : text) {
      if (c == '\n')
        origins.push_back(0);
      else if (origins.back() == 0 && !isSpace(c))
        origins.back() = line;
      line += c == '\n' && line != 0;
    }
  };
  std::vector<size_t> starts{0};
  for (auto [offset, c] : enumerate(source))
    if (c == '\n')
      starts.push_back(offset + 1);
  unsigned done = 0;
  unsigned line = 1;
  for (const Edit &edit : edits) {
    add(source.slice(done, edit.span.begin), line);
    add(edit.text, edit.copiedFrom
                       ? upper_bound(starts, *edit.copiedFrom) - starts.begin()
                       : 0);
    line += source.slice(done, edit.span.end).count('\n');
    done = edit.span.end;
  }
  add(source.drop_front(done), line);
  return origins;
}

/// Appends `piece`, with a space if it would run into the token before it, as
/// `-y` does in `x-(double)-y` once the cast is gone.
static void append(std::string &text, StringRef piece) {
  if (!text.empty() && !piece.empty()) {

    std::string seam{text.back(), piece.front()};
    if (all_of(seam, isInWord) ||
        is_contained({"--", "++", "&&", "/*", "//", "::"}, seam))
      text += ' ';
  }
  text += piece;
}

std::string applyEdits(StringRef source, ArrayRef<Edit> edits, Span span) {
  std::string result;
  unsigned done = span.begin;
  for (const Edit &edit : edits) {
    append(result, source.slice(done, edit.span.begin));
    append(result, edit.text);
    done = edit.span.end;
  }
  append(result, source.slice(done, span.end));
  return result;
}

std::string applyEdits(StringRef source, ArrayRef<Edit> edits) {
  return applyEdits(source, edits, {0, static_cast<unsigned>(source.size())});
}

/// Each line keeps its ending.
static std::vector<StringRef> splitLines(StringRef text) {
  std::vector<StringRef> lines;
  while (!text.empty()) {
    size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.take_front(length));
    text = text.drop_front(length);
  }
  return lines;
}

namespace {

/// The old lines from `first` up to `last` become `text`.
struct Change {
  size_t first;
  size_t last;
  std::string text;
};

} // namespace

static std::vector<Change>
findChanges(StringRef source, ArrayRef<StringRef> lines, ArrayRef<Edit> edits) {
  auto getLine = [&](unsigned offset) -> size_t {
    return llvm::partition_point(lines,
                                 [&](StringRef line) {
                                   return line.data() <= source.data() + offset;
                                 }) -
           lines.begin() - 1;
  };
  std::vector<Change> changes;
  while (!edits.empty()) {
    size_t first = getLine(edits.front().span.begin);
    size_t last = first + 1;
    size_t count = 0;
    for (; count < edits.size() && getLine(edits[count].span.begin) < last;
         ++count)
      last = getLine(edits[count].span.end) + 1;
    Span span{static_cast<unsigned>(lines[first].begin() - source.begin()),
              static_cast<unsigned>(lines[last - 1].end() - source.begin())};
    std::string text = applyEdits(source, edits.take_front(count), span);
    edits = edits.drop_front(count);
    // Text that is added after a line leaves that line as it was.
    while (first < last && lines[first].ends_with("\n") &&
           StringRef(text).starts_with(lines[first]))
      text.erase(0, lines[first++].size());
    if (!changes.empty() && changes.back().last == first) {
      changes.back().last = last;
      changes.back().text += text;
    } else if (first < last || !text.empty()) {
      changes.push_back({first, last, std::move(text)});
    }
  }
  return changes;
}

static size_t printLines(raw_ostream &os, char sign,
                         ArrayRef<StringRef> lines) {
  for (StringRef line : lines)
    os << sign << line
       << (line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
  return lines.size();
}

std::string formatDiff(StringRef path, StringRef source, ArrayRef<Edit> edits) {
  std::vector<StringRef> allLines = splitLines(source);
  ArrayRef<StringRef> lines = allLines;
  std::vector<Change> changes = findChanges(source, lines, edits);
  std::string diff;
  raw_string_ostream os(diff);
  StringRef end = path.contains(' ') ? "\t\n" : "\n";
  if (!changes.empty())
    os << "--- a/" << path << end << "+++ b/" << path << end;

  size_t added = 0;
  size_t removed = 0;
  for (size_t next = 0; next < changes.size();) {
    std::string hunk;
    raw_string_ostream body(hunk);
    size_t start =
        changes[next].first - std::min(changes[next].first, contextLines);
    size_t newStart = start + added - removed;
    size_t done = start;
    do {
      const Change &change = changes[next++];
      printLines(body, ' ', lines.slice(done, change.first - done));
      removed += printLines(
          body, '-', lines.slice(change.first, change.last - change.first));
      added += printLines(body, '+', splitLines(change.text));
      done = change.last;
    } while (next < changes.size() &&
             changes[next].first <= done + (2 * contextLines));
    done +=
        printLines(body, ' ', lines.drop_front(done).take_front(contextLines));
    os << "@@ -" << start + 1 << "," << done - start << " +" << newStart + 1
       << "," << done + added - removed - newStart << " @@\n"
       << hunk;
  }
  return diff;
}

} // namespace gpurw
