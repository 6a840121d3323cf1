//===- variables.cpp - Parses declarations --------------------------------===//

#include "variables.h"
#include "operands.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gpurw::emulator::ptx {

static constexpr std::size_t largest_variable = std::size_t{1} << 40;
static constexpr std::size_t largest_alignment = std::size_t{1} << 16;

qualifiers parse_qualifiers(lexer &in) {
  qualifiers result;
  bool describes_pointee = false;
  while (in.kind() == token::dotted) {
    const std::string_view word = in.take().substr(1);
    if (const std::optional<type> kind = find_type(word)) {
      result.kind = *kind;
    } else if (word == "align") {
      const std::size_t alignment = parse_count(in);
      if (!std::has_single_bit(alignment) || alignment > largest_alignment)
        in.fail("an alignment must be a power of two, up to 65536");
      if (!describes_pointee)
        result.alignment = alignment;
    } else if (word == "v2" || word == "v4") {
      result.elements = word[1] - '0';
    } else if (word == "attribute") {
      in.expect("(");
      result.is_managed |= in.peek() == ".managed";
      in.skip_past(")");
    } else if (word == "ptr") {
      describes_pointee = true;
    } else if (word.ends_with("ref")) {
      result.kind = type::b64;
    } else if (!find_space(word)) {
      in.fail("'." + std::string(word) + "' does not belong in a declaration");
    }
  }
  result.alignment =
      std::max(result.alignment, result.elements * size_of(result.kind));
  return result;
}

/// Reads `x+4`, `generic(x)+4` or a literal.
static operand parse_address_or_literal(lexer &in) {
  operand value = parse_scalar(in);
  if (value.name != "generic" || !in.accept("("))
    return value;
  value = parse_scalar(in);
  in.expect(")");
  if (in.peek() == "+" || in.peek() == "-")
    value.value += parse_scalar(in).value;
  return value;
}

static void parse_element(lexer &in, type kind, variable &into) {
  operand value = parse_address_or_literal(in);
  unsigned shift = 0;
  // `0xFF00(x)` is the second byte of `x`.
  if (value.shape == operand::form::integer && in.accept("(")) {
    shift = std::countr_zero(value.value) % 64;
    value = parse_address_or_literal(in);
    in.expect(")");
  }
  const std::size_t offset = into.initial.size();
  const unsigned size = std::min(size_of(kind), 8U);
  into.initial.resize(offset + size_of(kind));
  if (value.shape == operand::form::name) {
    into.relocations.push_back({offset, size, shift, std::move(value)});
    return;
  }
  const std::uint64_t bits = literal_bits(value, kind) >> shift;
  std::memcpy(&into.initial[offset], &bits, size);
}

/// Compilers write every row in full, so the braces carry no meaning.
static void parse_initial_value(lexer &in, type kind, variable &into) {
  unsigned depth = 0;
  do {
    while (in.accept("{"))
      ++depth;
    if (in.peek() != "}")
      parse_element(in, kind, into);
    while (depth > 0 && in.accept("}"))
      --depth;
  } while (depth > 0 && in.accept(","));
  if (depth > 0)
    in.fail_expecting("'}'");
}

variable parse_variable(lexer &in, space where, const qualifiers &given) {
  variable result;
  result.name = in.expect(token::name, "a name");
  result.where = where;
  result.alignment = given.alignment;
  result.is_managed = given.is_managed;
  result.size = given.elements * size_of(given.kind);
  while (in.accept("[")) {
    const std::size_t count = in.peek() == "]" ? 0 : parse_scalar(in).value;
    if (__builtin_mul_overflow(result.size, count, &result.size) ||
        result.size > largest_variable)
      in.fail("'" + std::string(result.name) + "' is too large");
    in.expect("]");
  }
  if (in.accept("="))
    parse_initial_value(in, given.kind, result);
  if (result.size == 0)
    result.size = result.initial.size();
  if (result.initial.size() > result.size)
    in.fail("'" + std::string(result.name) + "' has too many initial values");
  return result;
}

} // namespace gpurw::emulator::ptx
