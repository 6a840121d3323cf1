//===- binding.cpp - Gives each operand a slot ----------------------------===//

#include "../isa/instruction_set.h"
#include "decoder.h"

namespace gpurw::emulator {

using form = ptx::operand::form;
using std::uint32_t;
using std::uint64_t;

const ptx::operand &decoder::operand(std::size_t index) const {
  if (index >= operand_count())
    refuse();
  return statement_->operands[index];
}

std::span<const ptx::operand> decoder::elements(std::size_t index,
                                                std::size_t count) const {
  const ptx::operand &whole = operand(index);
  const std::span parts = whole.shape == form::vector ? std::span(whole.parts)
                                                      : std::span(&whole, 1);
  if (parts.size() != count)
    refuse();
  return parts;
}

slot decoder::borrow(unsigned size) {
  if (size > 8)
    refuse();
  if (borrowed_ == temporaries_.size())
    temporaries_.push_back(symbols_.add_register(8));
  return temporaries_[borrowed_++];
}

reg<uint32_t> decoder::carry() {
  if (!carry_)
    carry_ = symbols_.add_register(4);
  return {*carry_};
}

symbol decoder::resolve(std::string_view name) {
  if (std::optional<symbol> found = symbols_.find(name, statement_->scope))
    return *found;
  if (std::optional<symbol> found = decode_special_register(*this, name))
    return *found;
  throw refusal{"the emulator does not know the register or name '" +
                std::string(name) + "'"};
}

slot decoder::bind_input(const ptx::operand &source, unsigned size,
                         bool is_predicate) {
  const bool is_wide = size == 8;
  if (source.shape == form::integer && is_predicate)
    return constant(source.value != 0);
  if (source.shape >= form::integer && source.shape <= form::real)
    return link_.constant(
        ptx::literal_bits(source, is_wide ? ptx::type::f64 : ptx::type::f32),
        is_wide);
  if (source.shape == form::vector && source.parts.size() == 1)
    return bind_input(source.parts[0], size, is_predicate);
  if (source.shape != form::name)
    refuse();

  const symbol found = resolve(source.name);
  const uint64_t offset = found.offset + source.value;
  if (!found.base)
    return link_.constant(offset, is_wide);
  if (found.size > 8)
    refuse();
  if (source.is_negated)
    return compute(
        temporary<bool>(), [](bool p) { return !p; }, reg<bool>{*found.base});
  if (found.size == size && offset == 0)
    return *found.base;
  slot result = borrow(size);
  const auto add_offset = [offset](uint64_t value) { return value + offset; };
  const auto emit_from = [&](auto base) {
    if (is_wide)
      compute(reg<uint64_t>{result}, add_offset, base);
    else
      compute(reg<uint32_t>{result}, add_offset, base);
  };
  if (found.size == 8)
    emit_from(reg<uint64_t>{*found.base});
  else
    emit_from(reg<uint32_t>{*found.base});
  return result;
}

slot decoder::bind_output(const ptx::operand &target, unsigned size,
                          bool is_signed) {
  if (target.shape == form::vector && target.parts.size() == 1)
    return bind_output(target.parts[0], size, is_signed);
  if (target.shape != form::name)
    refuse();
  if (target.name == "_")
    return borrow(size);
  const symbol found = resolve(target.name);
  if (!found.base || found.base->where != bank::frame ||
      found.where != ptx::space::generic || found.size < size || found.size > 8)
    refuse();
  if (found.size == size)
    return *found.base;
  const slot narrow = borrow(size);
  extensions_.emplace_back([=, this] {
    const reg<uint64_t> wide{*found.base};
    if (is_signed)
      compute(wide, std::identity(), reg<std::int32_t>{narrow});
    else
      compute(wide, std::identity(), reg<uint32_t>{narrow});
  });
  return narrow;
}

std::array<reg<uint64_t>, 2> decoder::halves(const ptx::operand &wide) {
  const symbol found = resolve(wide.name);
  if (found.size != 16)
    refuse();
  return {{{*found.base}, {{found.base->index + 2, bank::frame}}}};
}

address decoder::memory_operand(std::size_t index, ptx::space where) {
  const ptx::operand &source = operand(index);
  if (source.shape != form::address)
    refuse();
  const symbol found = source.name.empty() ? symbol{} : resolve(source.name);
  return {found.base ? *found.base : constant(uint64_t{0}),
          !found.base || found.size >= 8,
          found.where != ptx::space::generic ? found.where : where,
          found.offset + source.value};
}

} // namespace gpurw::emulator
