//===- steps.h - Turns lambdas into steps of a warp -------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DECODE_STEPS_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DECODE_STEPS_H

#include "../machine/warp.h"

#include <cstring>

namespace gpurw::emulator {

/// Whether steps may use AVX2 and FMA.
bool has_wide_vectors();

template <class Step> void run_step(const void *state, warp &in, lanes active) {
  (*static_cast<const Step *>(state))(in, active);
}

/// The same, with the step compiled into it for a newer CPU.
template <class Step>
[[gnu::target("avx2,fma,bmi2"), gnu::flatten]] void
run_wide_step(const void *state, warp &in, lanes active) {
  (*static_cast<const Step *>(state))(in, active);
}

inline constexpr std::array<lanes, warp_size> lane_bits = [] {
  std::array<lanes, warp_size> bits{};
  for (unsigned lane = 0; lane < warp_size; ++lane)
    bits[lane] = lanes{1} << lane;
  return bits;
}();

/// Computes all lanes, which vectorises, and keeps the active ones.
template <class Function, class Result, class... Arguments>
[[gnu::always_inline]] inline void compute_all(Function function, lanes active,
                                               word<Result> *out,
                                               const word<Arguments> *...in) {
  alignas(row) std::array<word<Result>, warp_size> results;
  for (unsigned lane = 0; lane < warp_size; ++lane)
    results[lane] =
        to_word<Result>(function(from_word<Arguments>(in[lane])...));
  if (active == all_lanes) {
    std::memcpy(out, results.data(), sizeof results);
    return;
  }
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const word<Result> kept = (active & lane_bits[lane]) != 0 ? 0 : -1;
    out[lane] = (out[lane] & kept) | (results[lane] & ~kept);
  }
}

/// The parameter and result types of a lambda.
template <class Function>
struct signature : signature<decltype(&Function::operator())> {};

template <class Lambda, class Result, class... Arguments>
struct signature<Result (Lambda::*)(Arguments...) const> {
  using result = Result;
  using arguments = std::tuple<Arguments...>;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DECODE_STEPS_H
