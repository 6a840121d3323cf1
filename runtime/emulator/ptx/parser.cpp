//===- parser.cpp - Parses modules and function bodies --------------------===//

#include "operands.h"
#include "variables.h"

#include <charconv>
#include <functional>
#include <numeric>
#include <tuple>

namespace gpurw::emulator::ptx {
namespace {

class parser {
public:
  explicit parser(module &result) : module_(result), in_(result.text) {}

  void parse_module() {
    in_.expect(".version");
    in_.expect(token::number, "a version");
    while (in_.kind() != token::end)
      parse_directive();
  }

private:
  void parse_directive() {
    const bool is_extern = in_.accept(".extern");
    reach_ = linkage::local;
    if (in_.accept(".visible"))
      reach_ = linkage::visible;
    else if (in_.accept(".weak") || in_.accept(".common"))
      reach_ = linkage::weak;
    const std::string_view word =
        in_.expect(token::dotted, "a directive").substr(1);
    if (word == "entry" || word == "func")
      parse_function(word == "entry");
    else if (const std::optional<space> where = find_space(word))
      parse_module_variables(*where, is_extern);
    else if (word == "target")
      parse_target();
    else if (word == "file")
      parse_file();
    else if (word == "alias")
      parse_alias();
    else if (word == "section")
      in_.skip_past("}");
    else if (word == "pragma")
      in_.skip_past(";");
    else if (word == "address_size")
      in_.expect("64");
    else
      in_.fail("'." + std::string(word) + "' is not a directive");
  }

  void parse_target() {
    do {
      const std::string_view name = in_.expect(token::name, "a target");
      if (name.starts_with("sm_"))
        std::from_chars(name.begin() + 3, name.end(), module_.arch);
    } while (in_.accept(","));
  }

  /// Undoes the escapes, in which bytes beyond ASCII are octal.
  std::string parse_string() {
    const std::string_view quoted = in_.take();
    std::string text;
    const char *const end = quoted.end() - 1;
    for (const char *at = quoted.begin() + 1; at < end;) {
      unsigned char byte = *at++;
      if (byte == '\\') {
        byte = *at;
        at = std::max(at + 1,
                      std::from_chars(at, std::min(at + 3, end), byte, 8).ptr);
      }
      text += static_cast<char>(byte);
    }
    return text;
  }

  void parse_file() {
    std::string &path = module_.files[parse_count(in_)];
    while (in_.kind() == token::string) {
      const std::string part = parse_string();
      path = path.empty() || part.starts_with('/') ? part : path + "/" + part;
    }
    while (in_.accept(","))
      parse_count(in_);
  }

  void parse_alias() {
    const std::string_view alias = in_.expect(token::name, "a name");
    in_.expect(",");
    module_.aliases[alias] = in_.expect(token::name, "a name");
    in_.expect(";");
  }

  void parse_module_variables(space where, bool is_extern) {
    const qualifiers given = parse_qualifiers(in_);
    do {
      variable parsed = parse_variable(in_, where, given);
      parsed.is_extern = is_extern;
      parsed.reach = reach_;
      if (!is_extern || !module_.variables.contains(parsed.name))
        module_.variables[parsed.name] = std::move(parsed);
    } while (in_.accept(","));
    in_.expect(";");
  }

  /// Returns the name.
  std::string_view parse_declarator(std::optional<space> where,
                                    const qualifiers &given, scope &into) {
    const std::string_view name = in_.peek();
    if (where) {
      into.names[name] = parse_variable(in_, *where, given);
      return name;
    }
    in_.expect(token::name, "a name");
    registers declared{given.kind, std::nullopt};
    if (in_.accept("<")) {
      declared.count = parse_count(in_);
      in_.expect(">");
    }
    into.names[name] = declared;
    return name;
  }

  std::vector<std::string_view> parse_parameters(function &into) {
    std::vector<std::string_view> names;
    if (!in_.accept("("))
      return names;
    while (!in_.accept(")")) {
      if (!names.empty())
        in_.expect(",");
      const std::optional<space> where =
          find_space(in_.expect(token::dotted, "a parameter").substr(1));
      names.push_back(
          parse_declarator(where, parse_qualifiers(in_), into.scopes[0]));
    }
    return names;
  }

  void parse_tuning(function &into) {
    while (in_.kind() == token::dotted) {
      const std::string_view word = in_.take();
      std::vector<std::uint64_t> counts;
      if (word == ".pragma")
        in_.skip_past(";");
      while (in_.kind() == token::number || in_.accept(","))
        counts.push_back(parse_count(in_));
      const std::uint64_t product = std::reduce(
          counts.begin(), counts.end(), std::uint64_t{1}, std::multiplies());
      if (word == ".maxntid")
        into.most_threads = product;
      else if (word == ".reqntid")
        into.required_block = counts;
      else if (word == ".reqnctapercluster")
        into.needs_clusters = product > 1;
    }
  }

  void parse_function(bool is_kernel) {
    function parsed;
    parsed.is_kernel = is_kernel;
    parsed.reach = reach_;
    parsed.results = parse_parameters(parsed);
    parsed.name = in_.expect(token::name, "a function's name");
    parsed.parameters = parse_parameters(parsed);
    parse_tuning(parsed);
    parsed.has_body = !in_.accept(";");
    if (parsed.has_body)
      parse_body(parsed);
    if (parsed.has_body || !module_.functions.contains(parsed.name))
      module_.functions[parsed.name] = std::move(parsed);
  }

  void parse_body(function &into) {
    in_.expect("{");
    location_ = 0;
    for (std::optional<std::uint32_t> current = 0; current;) {
      if (in_.accept("{")) {
        into.scopes.push_back({current, {}});
        current = into.scopes.size() - 1;
      } else if (in_.accept("}")) {
        current = into.scopes[*current].parent;
      } else if (in_.kind() == token::dotted) {
        parse_local_directive(into.scopes[*current]);
      } else if (!in_.accept(";")) {
        parse_statement(into, *current);
      }
    }
  }

  void parse_local_directive(scope &into) {
    const std::string_view word = in_.take().substr(1);
    const std::optional<space> where = find_space(word);
    if (word == "loc") {
      parse_location();
    } else if (word == "pragma") {
      in_.skip_past(";");
    } else if (word == "reg" || where) {
      const qualifiers given = parse_qualifiers(in_);
      do
        parse_declarator(where, given, into);
      while (in_.accept(","));
      in_.expect(";");
    } else {
      in_.fail("'." + std::string(word) + "' does not belong in a function");
    }
  }

  using position = std::tuple<unsigned, unsigned, unsigned>;

  position parse_position() {
    return {static_cast<unsigned>(parse_count(in_)),
            static_cast<unsigned>(parse_count(in_)),
            static_cast<unsigned>(parse_count(in_))};
  }

  /// `inlined_at` gives a position only. The last `.loc` there has the rest of
  /// the chain.
  void parse_location() {
    const position here = parse_position();
    std::uint32_t caller = 0;
    while (in_.accept(",")) {
      if (in_.accept("inlined_at")) {
        const position there = parse_position();
        caller = latest_.contains(there) ? latest_[there] : add(there, 0);
      } else {
        in_.expect("function_name");
        in_.accept(".debug_str");
        parse_scalar(in_);
      }
    }
    // Line 0 marks code that belongs to no one line.
    if (const std::uint32_t added = add(here, caller); std::get<1>(here) != 0)
      location_ = added;
  }

  std::uint32_t add(position where, std::uint32_t caller) {
    const auto [file, line, column] = where;
    module_.locations.push_back({file, line, column, caller});
    return latest_[where] = module_.locations.size() - 1;
  }

  void parse_label(std::string_view name, std::size_t statement, scope &into) {
    if (in_.accept(".callprototype") || in_.accept(".calltargets")) {
      in_.skip_past(";");
    } else if (in_.accept(".branchtargets")) {
      label_list targets;
      do
        targets.names.push_back(in_.expect(token::name, "a label"));
      while (in_.accept(","));
      into.names[name] = std::move(targets);
    } else {
      into.names[name] = label{statement};
    }
  }

  void parse_statement(function &into, std::uint32_t scope) {
    statement parsed;
    const std::string_view first = in_.peek();
    if (in_.accept("@"))
      parsed.guard = parse_scalar(in_);
    parsed.opcode = in_.expect(token::name, "an instruction");
    if (!parsed.guard && in_.accept(":")) {
      parse_label(parsed.opcode, into.body.size(), into.scopes[scope]);
      return;
    }
    while (in_.kind() == token::dotted)
      parsed.modifiers.push_back(in_.take().substr(1));
    while (in_.peek() != ";") {
      if (!parsed.operands.empty())
        in_.expect(",");
      parsed.operands.push_back(parse_operand(in_, parsed.opcode == "call"));
    }
    parsed.text = in_.since(first);
    parsed.scope = scope;
    parsed.location = location_;
    into.body.push_back(std::move(parsed));
  }

  module &module_;
  lexer in_;
  linkage reach_ = linkage::local;
  std::uint32_t location_ = 0;
  std::map<position, std::uint32_t> latest_;
};

} // namespace

module::module(std::string source) :text(std::move(source)) {
  parser(*this).parse_module();
}

} // namespace gpurw::emulator::ptx
