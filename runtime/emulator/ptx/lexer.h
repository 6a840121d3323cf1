//===- lexer.h - The tokens of PTX ------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_PTX_LEXER_H
#define GPU_REWRITE_RUNTIME_EMULATOR_PTX_LEXER_H

#include <cstdint>
#include <string>
#include <string_view>

namespace gpurw::emulator::ptx {

enum class token : std::uint8_t { end, name, dotted, number, string, symbol };

class lexer {
public:
  explicit lexer(std::string_view text) : text_(text) { advance(); }

  token kind() const { return kind_; }
  std::string_view peek() const { return current_; }
  /// Whether no space lies before the next token.
  bool touches_previous() const { return current_.data() == previous_end_; }
  /// The text from `first` to the end of the last token that was taken.
  std::string_view since(std::string_view first) const {
    return {first.begin(), previous_end_};
  }

  std::string_view take();
  /// Takes the next token if it is `wanted`.
  bool accept(std::string_view wanted);
  void expect(std::string_view wanted);
  std::string_view expect(token wanted, const char *description);
  void skip_past(std::string_view last);

  [[noreturn]] void fail(const std::string &cause) const;
  [[noreturn]] void fail_expecting(const std::string &wanted) const;

private:
  void advance();
  void skip_space();
  char at(std::size_t index) const {
    return index < text_.size() ? text_[index] : '\0';
  }
  std::size_t end_of_word(std::size_t from) const;
  std::size_t end_of_number(std::size_t from) const;

  std::string_view text_;
  std::size_t position_ = 0;
  token kind_ = token::end;
  std::string_view current_;
  const char *previous_end_ = nullptr;
};

} // namespace gpurw::emulator::ptx

#endif // GPU_REWRITE_RUNTIME_EMULATOR_PTX_LEXER_H
