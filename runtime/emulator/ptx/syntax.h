//===- syntax.h - A PTX module as it is written -----------------*- C++ -*-===//
//
// Every name is a view into the module's text.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_PTX_SYNTAX_H
#define GPU_REWRITE_RUNTIME_EMULATOR_PTX_SYNTAX_H

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

namespace gpurw::emulator::ptx {

// clang-format off
enum class type : std::uint8_t {
  b8, b16, b32, b64, b128, u8, u16, u32, u64, s8, s16, s32, s64,
  f16, f16x2, bf16, bf16x2, f32, f64, pred,
};
// clang-format on

std::optional<type> find_type(std::string_view name);
unsigned size_of(type kind);
inline bool is_signed(type kind) {
  return kind >= type::s8 && kind <= type::s64;
}
inline bool is_integer(type kind) { return kind <= type::s64; }
inline bool is_half(type kind) {
  return kind >= type::f16 && kind <= type::bf16x2;
}

enum class space : std::uint8_t {
  generic,
  global,
  constant,
  shared,
  local,
  param
};

std::optional<space> find_space(std::string_view name);

struct operand {
  enum class form : std::uint8_t {
    /// A register, variable, function or label, plus `value`.
    name,
    integer,
    /// `value` holds the bits of a float, or of a double.
    single,
    real,
    /// `[name+value]`, where the name may be missing.
    address,
    /// `{a, b}`, `(a, b)` and `a|b`.
    vector,
    list,
    pair,
  };

  form shape = form::integer;
  bool is_negated = false;
  std::string_view name;
  std::uint64_t value = 0;
  std::vector<operand> parts;
};

/// The bits of a literal, as a value of type `kind`.
std::uint64_t literal_bits(const operand &literal, type kind);

/// A `.loc` directive.
struct location {
  unsigned file = 0;
  unsigned line = 0;
  unsigned column = 0;
  /// An index into the module's locations. 0 stands for none.
  std::uint32_t inlined_at = 0;
};

struct statement {
  std::optional<operand> guard;
  std::string_view opcode;
  /// Without their dots.
  std::vector<std::string_view> modifiers;
  std::vector<operand> operands;
  std::string_view text;
  std::uint32_t scope = 0;
  std::uint32_t location = 0;
};

/// An address, or one byte of it, within a variable's initial value.
struct relocation {
  std::size_t offset;
  unsigned size;
  unsigned shift;
  operand symbol;
};

/// Of the definitions of one name in linked modules, the highest counts.
enum class linkage : std::uint8_t { local, weak, visible };

struct variable {
  std::string_view name;
  linkage reach = linkage::local;
  space where = space::global;
  std::size_t size = 0;
  std::size_t alignment = 1;
  bool is_extern = false;
  bool is_managed = false;
  /// May be shorter than the variable, whose rest is zero.
  std::vector<std::byte> initial;
  std::vector<relocation> relocations;
};

/// One register, or with a `count` those that `%r<count>` declares.
struct registers {
  type kind;
  std::optional<std::uint64_t> count;
};

struct label {
  std::size_t statement;
};

struct label_list {
  std::vector<std::string_view> names;
};

using declaration = std::variant<registers, variable, label, label_list>;

struct scope {
  std::optional<std::uint32_t> parent;
  std::unordered_map<std::string_view, declaration> names;
};

struct function {
  std::string_view name;
  linkage reach = linkage::local;
  bool is_kernel = false;
  /// Declared in the first scope.
  std::vector<std::string_view> parameters;
  std::vector<std::string_view> results;
  /// From `.maxntid`, as a count of threads.
  std::optional<std::uint64_t> most_threads;
  /// From `.reqntid`.
  std::vector<std::uint64_t> required_block;
  bool needs_clusters = false;
  std::vector<scope> scopes{1};
  std::vector<statement> body;
  bool has_body = false;

  const declaration *find(std::string_view wanted, std::uint32_t from) const;
};

struct module {
  /// Throws a failure that gives the line, if the text is not PTX.
  explicit module(std::string source);
  module(const module &) = delete;
  module &operator=(const module &) = delete;

  /// The line of the text on which `part` begins.
  std::size_t line_of(std::string_view part) const;

  std::string text;
  /// 75 for sm_75.
  unsigned arch = 0;
  std::map<std::string_view, variable> variables;
  std::map<std::string_view, function> functions;
  std::map<std::string_view, std::string_view> aliases;
  std::map<unsigned, std::string> files;
  std::vector<location> locations{1};
};

} // namespace gpurw::emulator::ptx

#endif // GPU_REWRITE_RUNTIME_EMULATOR_PTX_SYNTAX_H
