//===- linker.cpp - Decodes a kernel and all that it calls ----------------===//

#include "linker.h"
#include "decoder.h"
#include "layout.h"

namespace gpurw::emulator {

void linker::link(const ptx::function &entry) {
  code_for(entry);
  // Decoding a function adds those that it calls.
  for (std::size_t done = 0; done < kernel_.functions.size();) {
    function_code &code = kernel_.functions[done++];
    owner_ = &kernel_.owner->find_holder(code.source->name);
    decoder(*this, code).decode_body();
    code.steps = order_for_convergence(code.steps);
  }
}

const function_code &linker::code_for(const ptx::function &callee) {
  const function_code *&code = functions_[&callee];
  if (code == nullptr) {
    kernel_.functions.emplace_back().source = &callee;
    code = &kernel_.functions.back();
  }
  return *code;
}

void linker::add_indirect_callees() {
  if (std::exchange(has_indirect_callees_, true))
    return;
  for (const auto &[address, callee] : owner().find_indirect_callees())
    kernel_.indirect_callees[address] = &code_for(*callee);
}

slot linker::constant(const row &values) {
  kernel_.constants.push_back(values);
  return {static_cast<std::uint32_t>(kernel_.constants.size() - 1),
          bank::constants};
}

slot linker::constant(std::uint64_t value, bool is_wide) {
  const auto [entry, is_new] = constants_.try_emplace({value, is_wide});
  if (is_new) {
    row values;
    for (unsigned index = 0; index < warp_size; ++index)
      values.words[index] = value >> (is_wide && index % 2 == 1 ? 32 : 0);
    entry->second = constant(values);
    if (is_wide)
      constant(values);
  }
  return entry->second;
}

std::size_t linker::shared_address(const ptx::variable &variable) {
  const auto [entry, is_new] = shared_.try_emplace(
      &variable, round_up(kernel_.shared_end, variable.alignment));
  if (is_new)
    kernel_.shared_end = entry->second + variable.size;
  return entry->second;
}

} // namespace gpurw::emulator
