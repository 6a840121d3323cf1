//===- operands.cpp - Parses operands and constants -----------------------===//

#include "operands.h"

#include <bit>
#include <charconv>

namespace gpurw::emulator::ptx {

using enum operand::form;

/// Bounds the recursion that malformed text can cause.
static constexpr unsigned deepest_nesting = 64;

static operand make_literal(operand::form shape, std::uint64_t bits) {
  operand literal;
  literal.shape = shape;
  literal.value = bits;
  return literal;
}

static operand parse_number(lexer &in) {
  std::string_view text = in.expect(token::number, "a number");
  const auto read = [&](std::size_t skipped, auto value, auto... base) {
    const auto [end, problem] =
        std::from_chars(text.begin() + skipped, text.end(), value, base...);
    if (end != text.end() || problem != std::errc{})
      in.fail("'" + std::string(text) + "' is not a number");
    return std::bit_cast<std::uint64_t>(value);
  };
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
  if (prefix == 'f' || prefix == 'd')
    return make_literal(prefix == 'f' ? single : real,
                        read(2, std::uint64_t{}, 16));
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos)
    return make_literal(real, read(0, 0.0));
  if (text.ends_with('U'))
    text.remove_suffix(1);
  if (prefix == 'x' || prefix == 'b')
    return make_literal(integer,
                        read(2, std::uint64_t{}, prefix == 'x' ? 16 : 2));
  return make_literal(integer,
                      read(0, std::uint64_t{}, text[0] == '0' ? 8 : 10));
}

std::uint64_t parse_count(lexer &in) {
  const operand number = parse_number(in);
  if (number.shape != integer)
    in.fail("expected an integer");
  return number.value;
}

static operand parse_expression(lexer &in, int tightest, unsigned depth);

static operand parse_name(lexer &in) {
  operand result;
  result.shape = name;
  result.name = in.expect(token::name, "an operand");
  if (in.kind() == token::dotted && in.touches_previous()) {
    in.take();
    result.name = in.since(result.name);
  }
  return result.name == "WARP_SZ" ? make_literal(integer, 32) : result;
}

static operand parse_unary(lexer &in, unsigned depth) {
  if (depth > deepest_nesting)
    in.fail("an expression is nested too deeply");
  if (in.accept("(")) {
    operand inner = parse_expression(in, 0, depth + 1);
    in.expect(")");
    return inner;
  }
  if (in.kind() == token::number)
    return parse_number(in);
  const std::string_view sign = in.peek();
  if (sign != "-" && sign != "+" && sign != "~" && sign != "!")
    return parse_name(in);
  in.take();
  operand inner = parse_unary(in, depth + 1);
  if (sign == "!" && inner.shape == name)
    inner.is_negated = !inner.is_negated;
  else if (sign == "-" && (inner.shape == single || inner.shape == real))
    inner.value ^= std::uint64_t{1} << (inner.shape == single ? 31 : 63);
  else if (sign != "+" && inner.shape != integer)
    in.fail("'" + std::string(sign) + "' needs an integer");
  else if (sign == "-")
    inner.value = -inner.value;
  else if (sign != "+")
    inner.value = sign == "~" ? ~inner.value : std::uint64_t{inner.value == 0};
  return inner;
}

/// 0 for a token that is no operator.
static int precedence_of(std::string_view symbol) {
  int precedence = 1;
  for (const std::string_view group : {"|", "^", "&", "<>", "+-", "*/%"}) {
    if (!symbol.empty() && group.find(symbol[0]) != std::string_view::npos)
      return symbol.size() == (group == "<>" ? 2U : 1U) ? precedence : 0;
    ++precedence;
  }
  return 0;
}

static std::uint64_t apply(lexer &in, char symbol, std::uint64_t a,
                           std::uint64_t b) {
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  if ((symbol == '/' || symbol == '%') && b == 0)
    in.fail("a constant is divided by zero");
  switch (symbol) {
  case '|':
    return a | b;
  case '^':
    return a ^ b;
  case '&':
    return a & b;
  case '<':
    return a << (b % 64);
  case '>':
    return signed_a >> (b % 64);
  case '+':
    return a + b;
  case '-':
    return a - b;
  case '*':
    return a * b;
  case '/':
    return signed_b == -1 ? -a : signed_a / signed_b;
  default:
    return a % b;
  }
}

static operand parse_expression(lexer &in, int tightest, unsigned depth) {
  operand left = parse_unary(in, depth);
  while (true) {
    const std::string_view symbol = in.peek();
    const int precedence = precedence_of(symbol);
    const bool applies =
        left.shape == integer ||
        (left.shape == name && (symbol == "+" || symbol == "-"));
    if (precedence <= tightest || !applies)
      return left;
    in.take();
    const operand right = parse_expression(in, precedence, depth + 1);
    if (right.shape != integer)
      in.fail("'" + std::string(symbol) + "' needs an integer");
    left.value = apply(in, symbol[0], left.value, right.value);
  }
}

operand parse_scalar(lexer &in) { return parse_expression(in, 0, 0); }

static operand parse_group(lexer &in, operand::form shape,
                           std::string_view last) {
  operand group;
  group.shape = shape;
  while (!in.accept(last)) {
    if (!group.parts.empty())
      in.expect(",");
    group.parts.push_back(parse_scalar(in));
  }
  return group;
}

static operand parse_address(lexer &in) {
  operand result = parse_scalar(in);
  result.shape = address;
  // Texture and tensor instructions list coordinates here. They are refused
  // when they are reached, and need only be passed over.
  in.skip_past("]");
  return result;
}

operand parse_operand(lexer &in, bool is_call) {
  if (in.accept("["))
    return parse_address(in);
  if (is_call && in.accept("("))
    return parse_group(in, list, ")");
  operand first =
      in.accept("{") ? parse_group(in, vector, "}") : parse_scalar(in);
  if (!in.accept("|"))
    return first;
  operand both;
  both.shape = pair;
  both.parts = {std::move(first), parse_scalar(in)};
  return both;
}

} // namespace gpurw::emulator::ptx
