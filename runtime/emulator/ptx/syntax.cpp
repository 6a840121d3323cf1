//===- syntax.cpp - A PTX module as it is written -------------------------===//

#include "syntax.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>

namespace gpurw::emulator::ptx {

namespace {
struct type_facts {
  std::string_view name;
  unsigned size;
};
} // namespace

/// In the order of `type`.
static constexpr std::array<type_facts, 20> types{
    {{"b8", 1},   {"b16", 2},    {"b32", 4}, {"b64", 8}, {"b128", 16},
     {"u8", 1},   {"u16", 2},    {"u32", 4}, {"u64", 8}, {"s8", 1},
     {"s16", 2},  {"s32", 4},    {"s64", 8}, {"f16", 2}, {"f16x2", 4},
     {"bf16", 2}, {"bf16x2", 4}, {"f32", 4}, {"f64", 8}, {"pred", 1}}};

std::optional<type> find_type(std::string_view name) {
  const auto *found = std::ranges::find(types, name, &type_facts::name);
  if (found == types.end())
    return std::nullopt;
  return static_cast<type>(found - types.begin());
}

unsigned size_of(type kind) { return types[static_cast<int>(kind)].size; }

std::optional<space> find_space(std::string_view name) {
  // A cluster has one block here, so `shared::cluster` is `shared`.
  name = name.substr(0, name.find("::"));
  static constexpr std::array<std::string_view, 5> names{
      "global", "const", "shared", "local", "param"};
  const auto *found = std::ranges::find(names, name);
  if (found == names.end())
    return std::nullopt;
  return static_cast<space>(1 + (found - names.begin()));
}

std::uint64_t literal_bits(const operand &literal, type kind) {
  using enum operand::form;
  if (kind == type::f32 && literal.shape == real)
    return std::bit_cast<std::uint32_t>(
        static_cast<float>(std::bit_cast<double>(literal.value)));
  if (kind == type::f64 && literal.shape == single)
    return std::bit_cast<std::uint64_t>(static_cast<double>(
        std::bit_cast<float>(static_cast<std::uint32_t>(literal.value))));
  return literal.value;
}

/// Finds `%r17` among the declarations of the form `%r<20>`.
static const declaration *find_numbered(const scope &in,
                                        std::string_view name) {
  for (std::size_t length = name.size() - 1;
       length > 0 && std::isdigit(name[length]) != 0; --length) {
    const auto found = in.names.find(name.substr(0, length));
    if (found == in.names.end())
      continue;
    std::uint64_t number = 0;
    std::from_chars(name.begin() + length, name.end(), number);
    if (const auto *range = std::get_if<registers>(&found->second);
        range != nullptr && number < range->count.value_or(0))
      return &found->second;
  }
  return nullptr;
}

const declaration *function::find(std::string_view wanted,
                                  std::uint32_t from) const {
  if (wanted.empty())
    return nullptr;
  for (std::optional<std::uint32_t> at = from; at; at = scopes[*at].parent) {
    const scope &current = scopes[*at];
    if (const auto found = current.names.find(wanted);
        found != current.names.end())
      return &found->second;
    if (const declaration *found = find_numbered(current, wanted))
      return found;
  }
  return nullptr;
}

std::size_t module::line_of(std::string_view part) const {
  return 1 + std::count(text.data(), part.begin(), '\n');
}

} // namespace gpurw::emulator::ptx
