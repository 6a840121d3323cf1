//===- lexer.cpp - The tokens of PTX --------------------------------------===//

#include "lexer.h"
#include "../failure.h"

#include <algorithm>

namespace gpurw::emulator::ptx {

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_word_part(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         c == '_' || c == '$';
}

void lexer::skip_space() {
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    if (static_cast<unsigned char>(rest[0]) <= ' ')
      ++position_;
    else if (rest.starts_with("//"))
      position_ += std::min(rest.find('\n'), rest.size());
    else if (rest.starts_with("/*"))
      position_ += std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    else
      return;
  }
}

std::size_t lexer::end_of_word(std::size_t from) const {
  while (is_word_part(at(from)))
    ++from;
  return from;
}

std::size_t lexer::end_of_number(std::size_t from) const {
  const bool is_hex =
      at(from) == '0' &&
      std::string_view("xXfFdD").find(at(from + 1)) != std::string_view::npos;
  std::size_t end = end_of_word(from);
  if (is_hex)
    return end;
  if (at(end) == '.')
    end = end_of_word(end + 1);
  if ((at(end - 1) | ' ') == 'e' && (at(end) == '+' || at(end) == '-'))
    end = end_of_word(end + 1);
  return end;
}

void lexer::advance() {
  skip_space();
  const char first = at(position_);
  const char second = at(position_ + 1);
  std::size_t end = position_ + 1;
  if (position_ == text_.size()) {
    kind_ = token::end;
    end = position_;
  } else if (is_digit(first)) {
    kind_ = token::number;
    end = end_of_number(position_);
  } else if (is_word_part(first) || (first == '%' && is_word_part(second))) {
    kind_ = token::name;
    end = end_of_word(end);
  } else if (first == '.') {
    kind_ = token::dotted;
    end = end_of_word(end);
    while (at(end) == ':' && at(end + 1) == ':')
      end = end_of_word(end + 2);
  } else if (first == '"') {
    kind_ = token::string;
    while (end < text_.size() && at(end) != '"' && at(end) != '\n')
      end += at(end) == '\\' ? 2 : 1;
    if (at(end++) != '"')
      fail("a string has no end");
  } else {
    kind_ = token::symbol;
    end += static_cast<int>((first == '<' || first == '>') && second == first);
  }
  current_ = text_.substr(position_, end - position_);
  position_ = end;
}

std::string_view lexer::take() {
  if (kind_ == token::end)
    fail("the text ends too soon");
  const std::string_view taken = current_;
  previous_end_ = taken.end();
  advance();
  return taken;
}

bool lexer::accept(std::string_view wanted) {
  if (current_ != wanted)
    return false;
  take();
  return true;
}

void lexer::expect(std::string_view wanted) {
  if (!accept(wanted))
    fail_expecting("'" + std::string(wanted) + "'");
}

std::string_view lexer::expect(token wanted, const char *description) {
  if (kind_ != wanted)
    fail_expecting(description);
  return take();
}

void lexer::skip_past(std::string_view last) {
  while (take() != last)
    ;
}

void lexer::fail(const std::string &cause) const {
  const auto line =
      1 + std::count(text_.begin(), text_.begin() + position_, '\n');
  throw failure(status::invalid_ptx,
                "line " + std::to_string(line) + " of the PTX: " + cause);
}

void lexer::fail_expecting(const std::string &wanted) const {
  fail("expected " + wanted + ", not " +
       (kind_ == token::end ? "the end of the text"
                            : "'" + std::string(current_) + "'"));
}

} // namespace gpurw::emulator::ptx
