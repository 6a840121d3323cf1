//===- symbols.cpp - Gives each name in a function its place --------------===//

#include "symbols.h"

namespace gpurw::emulator {

using ptx::space;

symbols::symbols(linker &link, function_code &code) : link_(link), code_(code) {
  const ptx::function &source = *code.source;
  const auto each_variable = [&](const auto &names, auto visit) {
    for (const std::string_view name : names)
      if (const auto *found = std::get_if<ptx::variable>(source.find(name, 0)))
        visit(*found);
  };
  each_variable(source.results, [&](const ptx::variable &result) {
    code.results.push_back(place_in_frame(result));
  });
  each_variable(source.parameters, [&](const ptx::variable &parameter) {
    if (!source.is_kernel) {
      code.parameters.push_back(place_in_frame(parameter));
      return;
    }
    kernel &entry = link.result();
    const std::size_t offset =
        round_up(entry.parameter_size, parameter.alignment);
    kernel_parameters_[&parameter] = offset;
    entry.parameters.push_back({offset, parameter.size});
    entry.parameter_size = offset + parameter.size;
  });
}

slot symbols::add_register(unsigned size) {
  const slot added{code_.rows, bank::frame};
  code_.rows += round_up(size, 4) / 4;
  return added;
}

extent symbols::place_in_frame(const ptx::variable &variable) {
  const auto [entry, is_new] = frame_.try_emplace(
      &variable, round_up(code_.frame_size, variable.alignment));
  if (is_new) {
    code_.frame_size = entry->second + variable.size;
    code_.frame_alignment = std::max(code_.frame_alignment, variable.alignment);
    code_.local_size += variable.where == space::local ? variable.size : 0;
  }
  return {entry->second, variable.size};
}

symbol symbols::place(const ptx::variable &variable) {
  if (const auto found = kernel_parameters_.find(&variable);
      found != kernel_parameters_.end())
    return {std::nullopt, 4, found->second, space::param};
  if (variable.where == space::local || variable.where == space::param)
    return {function_code::local_start, 4, place_in_frame(variable).offset,
            space::local};
  if (variable.where == space::shared && !variable.is_extern)
    return {std::nullopt, 4, link_.shared_address(variable), space::shared};
  if (variable.where == space::shared) {
    std::size_t &alignment = link_.result().dynamic_shared_alignment;
    alignment = std::max(alignment, variable.alignment);
    return {slot{static_cast<unsigned>(special::dynamic_shared_start),
                 bank::special},
            4, 0, space::shared};
  }
  const region *placed = link_.owner().find_variable(variable.name);
  if (placed == nullptr)
    throw refusal{"the variable '" + demangle(variable.name) +
                  "' is defined neither in this module nor in one that is "
                  "linked with it"};
  return {std::nullopt, 4, placed->address, variable.where};
}

std::optional<symbol> symbols::find(std::string_view name,
                                    std::uint32_t scope) {
  const ptx::declaration *local = code_.source->find(name, scope);
  if (const auto *declared = std::get_if<ptx::registers>(local)) {
    const unsigned size = std::max(ptx::size_of(declared->kind), 4U);
    const auto [entry, is_new] = registers_.try_emplace({local, name});
    if (is_new)
      entry->second = add_register(size);
    return symbol{entry->second, size};
  }
  if (const auto *variable = std::get_if<ptx::variable>(local))
    return place(*variable);
  const auto &variables = link_.owner().find_definer(name).syntax().variables;
  if (const auto found = variables.find(name); found != variables.end())
    return place(found->second);
  if (const std::optional<std::uint64_t> code = link_.owner().address_of(name))
    return symbol{std::nullopt, 4, *code, space::global};
  return std::nullopt;
}

extent symbols::find_parameter(std::string_view name, std::uint32_t scope) {
  const auto *variable =
      std::get_if<ptx::variable>(code_.source->find(name, scope));
  if (variable == nullptr || kernel_parameters_.contains(variable))
    throw refusal{"a call's arguments and results must be .param variables"};
  return place_in_frame(*variable);
}

} // namespace gpurw::emulator
