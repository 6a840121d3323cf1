//===- registers.h - A warp's registers -------------------------*- C++ -*-===//
//
// A register is 32 words side by side, one for each lane, so that the host's
// vector instructions can work on a warp at once.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_REGISTERS_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_REGISTERS_H

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace gpurw::emulator {

inline constexpr unsigned warp_size = 32;

/// One bit a thread.
using lanes = std::uint32_t;
inline constexpr lanes all_lanes = ~lanes{0};

inline unsigned first_of(lanes set) { return std::countr_zero(set); }
inline bool contains(lanes set, unsigned lane) {
  return ((set >> lane) & 1) != 0;
}

template <class Visit> void for_each_lane(lanes set, Visit visit) {
  if (set == all_lanes) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      visit(lane);
    return;
  }
  for (; set != 0; set &= set - 1)
    visit(first_of(set));
}

/// Narrow integers are extended to 32 bits, and true is all ones.
template <class T>
using word = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T> word<T> to_word(T value) {
  if constexpr (std::is_same_v<T, bool>)
    return value ? ~0U : 0U;
  else if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<word<T>>(value);
  else
    return static_cast<word<T>>(value);
}

template <class T> T from_word(word<T> bits) {
  if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<T>(bits);
  else
    return static_cast<T>(bits);
}

/// The room of one 32-bit register. A 64-bit one takes two.
struct alignas(64) row {
  // Provided, so that growing a vector of rows does not write to them.
  row() {} // NOLINT(modernize-use-equals-default)
  std::array<std::uint32_t, warp_size> words;
};

enum class bank : std::uint8_t { frame, constants, special };

/// The special registers that are the same throughout a thread's life and not
/// known before the launch, by row.
enum class special : std::uint8_t {
  thread = 0,
  block_size = 3,
  block = 6,
  grid_size = 9,
  warp = 12,
  multiprocessor,
  dynamic_shared_start,
  dynamic_shared_size,
  total_shared_size,
  workspace_high,
  workspace_low,
  count
};

struct slot {
  std::uint32_t index = 0;
  bank where = bank::frame;
};

/// A slot, and the type that an instruction sees in it.
template <class T> struct reg : slot {};

class register_file {
public:
  void place(bank which, row *rows) { banks_[static_cast<int>(which)] = rows; }

  template <class T> word<T> *words(reg<T> which) const {
    return reinterpret_cast<word<T> *>(banks_[static_cast<int>(which.where)] +
                                       which.index);
  }
  template <class T> T get(reg<T> which, unsigned lane) const {
    return from_word<T>(words(which)[lane]);
  }
  template <class T>
  void set(reg<T> which, unsigned lane, std::type_identity_t<T> value) const {
    words(which)[lane] = to_word(value);
  }

private:
  std::array<row *, 3> banks_{};
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_REGISTERS_H
