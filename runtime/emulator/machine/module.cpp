//===- module.cpp - A loaded module ---------------------------------------===//

#include "module.h"
#include "../decode/linker.h"
#include "../failure.h"

#include <cstring>
#include <cxxabi.h>

namespace gpurw::emulator {

/// Assumed where no machine code tells.
static constexpr unsigned usual_register_count = 32;
static constexpr std::uint64_t function_window = std::uint64_t{0x100} << 48;

static std::uint64_t modules_loaded = 0;

static memory_kind kind_of(const ptx::variable &variable) {
  if (variable.is_managed)
    return memory_kind::managed_variable;
  return variable.where == ptx::space::constant ? memory_kind::constant
                                                : memory_kind::variable;
}

module::module(const ptx::image &image,
               memory &global) :id_(modules_loaded++ % 4096),
    syntax_(std::string(image.text())), global_(global),
    register_counts_(image.register_counts()) {
  try {
    for (const auto &[name, variable] : syntax_.variables) {
      if (variable.is_extern || variable.where > ptx::space::constant)
        continue;
      region &place = global.allocate(std::max<std::size_t>(variable.size, 1),
                                      kind_of(variable));
      place.name = demangle(name);
      variables_[name] = &place;
    }
  } catch (...) {
    release_variables();
    throw;
  }
}

module::~module() { release_variables(); }

void module::link(const std::vector<module *> &all) {
  for (module *each : all)
    each->linked_ = all;
  for (module *each : all)
    each->reset();
}

std::optional<ptx::linkage> module::find_linkage(std::string_view name) const {
  if (const auto found = syntax_.variables.find(name);
      found != syntax_.variables.end() && !found->second.is_extern)
    return found->second.reach;
  if (const auto found = syntax_.functions.find(name);
      found != syntax_.functions.end() && found->second.has_body)
    return found->second.reach;
  return std::nullopt;
}

module &module::find_definer(std::string_view name) const {
  module *best = *std::ranges::find(linked_, this);
  if (linked_.size() == 1 || find_linkage(name) == ptx::linkage::local)
    return *best;
  ptx::linkage highest = ptx::linkage::local;
  for (module *other : linked_) {
    if (const std::optional<ptx::linkage> reach = other->find_linkage(name);
        reach > highest) {
      highest = *reach;
      best = other;
    }
  }
  return *best;
}

const module &module::find_holder(std::string_view part) const {
  for (const module *other : linked_)
    if (const std::string &text = other->syntax_.text;
        std::greater_equal()(part.data(), text.data()) &&
        std::less()(part.data(), text.data() + text.size()))
      return *other;
  return *this;
}

void module::release_variables() {
  for (const auto &[name, place] : variables_)
    global_.release(place->address);
}

void module::reset() {
  for (auto &[name, code] : kernels_) {
    code.most_dynamic_shared.reset();
    code.shared_carveout = -1;
  }
  for (const auto &[name, place] : variables_) {
    const ptx::variable &variable = syntax_.variables.at(name);
    std::fill(std::ranges::copy(variable.initial, place->data).out,
              place->data + place->size, std::byte{0});
    for (const ptx::relocation &use : variable.relocations) {
      const std::optional<std::uint64_t> target = address_of(use.symbol.name);
      if (!target)
        throw failure(status::invalid_ptx,
                      "the initial value of '" + place->name + "' needs '" +
                          demangle(use.symbol.name) +
                          "', which its module does not define");
      const std::uint64_t bits = (*target + use.symbol.value) >> use.shift;
      std::memcpy(place->data + use.offset, &bits, use.size);
    }
  }
}

kernel *module::find_kernel(std::string_view name) {
  if (module &definer = find_definer(name); &definer != this)
    return definer.find_kernel(name);
  const ptx::function *source = find_function(name);
  if (source == nullptr || !source->is_kernel || !source->has_body)
    return nullptr;
  const auto [entry, is_new] = kernels_.try_emplace(source->name);
  kernel &code = entry->second;
  if (is_new) {
    code.owner = this;
    code.symbol = name;
    code.name = demangle(name);
    const auto known = register_counts_.find(name);
    code.register_count =
        known != register_counts_.end() ? known->second : usual_register_count;
    linker(code).link(*source);
  }
  return &code;
}

const region *module::find_variable(std::string_view name) const {
  const auto &variables = find_definer(name).variables_;
  const auto found = variables.find(name);
  return found != variables.end() ? found->second : nullptr;
}

const ptx::function *module::find_function(std::string_view name) const {
  if (const auto alias = syntax_.aliases.find(name);
      alias != syntax_.aliases.end())
    name = alias->second;
  const auto &functions = find_definer(name).syntax_.functions;
  const auto found = functions.find(name);
  return found != functions.end() ? &found->second : nullptr;
}

std::optional<std::uint64_t> module::address_of(std::string_view name) const {
  if (const region *variable = find_variable(name))
    return variable->address;
  // Each name has a place of its own in the text. C++ needs the low bit clear.
  const ptx::function *function = find_function(name);
  if (function == nullptr)
    return std::nullopt;
  const module &holder = find_holder(function->name);
  return function_window + (holder.id_ << 36) +
         (16 * (function->name.data() - holder.syntax_.text.data()));
}

std::map<std::uint64_t, const ptx::function *>
module::find_indirect_callees() const {
  std::map<std::uint64_t, const ptx::function *> callees;
  for (const module *user : linked_) {
    const auto note = [&](const ptx::operand &use) {
      if (const ptx::function *callee = user->find_function(use.name);
          callee != nullptr && callee->has_body && !callee->is_kernel)
        callees[*user->address_of(use.name)] = callee;
    };
    for (const auto &[name, variable] : user->syntax_.variables)
      for (const ptx::relocation &use : variable.relocations)
        note(use.symbol);
    for (const auto &[name, function] : user->syntax_.functions)
      for (const ptx::statement &statement : function.body)
        if (statement.opcode != "call")
          for (const ptx::operand &use : statement.operands)
            note(use);
  }
  return callees;
}

std::size_t module::constant_size() const {
  std::size_t size = 0;
  for (const auto &[name, place] : variables_)
    size += place->kind == memory_kind::constant ? place->size : 0;
  return size;
}

std::string demangle(std::string_view symbol) {
  // The copy of a kernel that the compiler makes for launches that fit 32 bits.
  constexpr std::string_view twin = "__i32";
  if (symbol.ends_with(twin))
    return demangle(symbol.substr(0, symbol.size() - twin.size())).append(twin);
  // In relocatable code, the symbol of a kernel that is one file's own ends in
  // a hash.
  symbol = symbol.substr(0, symbol.find("__intern__"));
  const std::unique_ptr<char, void (*)(void *)> text(
      symbol.starts_with("_Z")
          ? abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr,
                                nullptr)
          : nullptr,
      std::free);
  if (!text)
    return std::string(symbol);
  // From the end: the parameters, the name, and a template's result type.
  const std::string_view full = text.get();
  std::size_t end = full.size();
  bool is_in_parameters = full.ends_with(')');
  int depth = 0;
  for (std::size_t at = full.size(); at-- > 0;) {
    const char c = full[at];
    depth += static_cast<int>(c == ')' || c == '>') -
             static_cast<int>(c == '(' || c == '<');
    if (depth == 0 && is_in_parameters) {
      is_in_parameters = false;
      end = at;
    } else if (depth == 0 && c == ' ') {
      return std::string(full.substr(at + 1, end - at - 1));
    }
  }
  return std::string(full.substr(0, end));
}

} // namespace gpurw::emulator
