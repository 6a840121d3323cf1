//===- instruction_set.h - Finds what decodes an instruction ----*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_ISA_INSTRUCTION_SET_H
#define GPU_REWRITE_RUNTIME_EMULATOR_ISA_INSTRUCTION_SET_H

#include "../decode/decoder.h"

namespace gpurw::emulator {

using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// Tells apart instructions that share an opcode, by their last type.
enum class domain : std::uint8_t { any, integer, real, half };

struct definition {
  std::string_view opcode;
  domain types;
  void (*decode)(decoder &);
};

using family = std::vector<definition>;

// One file each.
family integer_instructions();
family bit_instructions();
family video_instructions();
family real_instructions();
family half_instructions();
family comparison_instructions();
family conversion_instructions();
family move_instructions();
family load_store_instructions();
family atomic_instructions();
family async_copy_instructions();
family collective_instructions();
family control_instructions();

void decode_instruction(decoder &d);

/// The feature that a missing opcode belongs to, to end a sentence with.
std::string explain_absence(std::string_view opcode);

std::optional<symbol> decode_special_register(decoder &d,
                                              std::string_view name);

/// Emits a call of `vprintf`, `malloc` or another function that the driver
/// provides. Refuses any other name.
void decode_system_call(decoder &d, std::string_view name,
                        const call_site &site);

/// Drops what only orders accesses, or steers caches. The host's own ordering
/// is at least as strong.
void ignore_memory_hints(decoder &d);

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_ISA_INSTRUCTION_SET_H
