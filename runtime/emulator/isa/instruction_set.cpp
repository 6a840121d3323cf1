//===- instruction_set.cpp - Finds what decodes an instruction ------------===//

#include "instruction_set.h"

#include <algorithm>

namespace gpurw::emulator {

static domain domain_of(const ptx::statement &statement) {
  domain found = domain::any;
  for (const std::string_view modifier : statement.modifiers) {
    if (const std::optional<ptx::type> kind = ptx::find_type(modifier)) {
      const bool is_real = kind == ptx::type::f32 || kind == ptx::type::f64;
      const domain other = is_real ? domain::real : domain::integer;
      found = ptx::is_half(*kind) ? domain::half : other;
    }
  }
  return found;
}

void decode_instruction(decoder &d) {
  // Never destroyed, since a static object's destructor may launch a kernel.
  static const auto *const table = [] {
    auto *all =
        new std::map<std::pair<std::string_view, domain>, void (*)(decoder &)>;
    for (const family &members :
         {integer_instructions(), bit_instructions(), video_instructions(),
          real_instructions(), half_instructions(), comparison_instructions(),
          conversion_instructions(), move_instructions(),
          load_store_instructions(), atomic_instructions(),
          async_copy_instructions(), collective_instructions(),
          control_instructions()})
      for (const definition &member : members)
        (*all)[{member.opcode, member.types}] = member.decode;
    return all;
  }();
  auto found = table->find({d.opcode(), domain_of(d.statement())});
  if (found == table->end())
    found = table->find({d.opcode(), domain::any});
  if (found == table->end())
    d.refuse();
  found->second(d);
}

std::string explain_absence(std::string_view opcode) {
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, opcode) != names.end();
  };
  if (is_among({"tex", "tld4", "txq", "suld", "sust", "sured", "suq"}))
    return ", or textures and surfaces at all";
  if (is_among({"wmma", "mma", "wgmma", "tcgen05", "ldmatrix", "stmatrix",
                "movmatrix"}))
    return ", or tensor cores at all";
  return "";
}

void ignore_memory_hints(decoder &d) {
  d.take_any(
      {"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  d.take_any({"cta", "cluster", "gpu", "sys"});
  d.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  d.ignore({"L1::", "L2::", "mmio"});
}

} // namespace gpurw::emulator
