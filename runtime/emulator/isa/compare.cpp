//===- compare.cpp - Comparison and selection -----------------------------===//

#include "half.h"

namespace gpurw::emulator {
namespace {

/// A comparison, as the outcomes for which it holds.
class comparison {
public:
  explicit comparison(decoder &d) {
    constexpr u32 ordered = less | equal | greater;
    constexpr std::array<u32, 6> basic{
        equal, less | greater, less, less | equal, greater, greater | equal};
    if (const auto plain = d.take_any({"eq", "ne", "lt", "le", "gt", "ge"}))
      holds_ = basic[*plain];
    else if (const auto other = d.take_any({"lo", "ls", "hi", "hs"}))
      holds_ = basic[2 + *other];
    else if (const auto loose =
                 d.take_any({"equ", "neu", "ltu", "leu", "gtu", "geu"}))
      holds_ = basic[*loose] | unordered;
    else
      holds_ = d.take_one({"num", "nan"}) == 0 ? ordered : unordered;
  }

  template <class T> bool operator()(T a, T b) const {
    u32 outcome = std::is_integral_v<T> ? greater : unordered;
    outcome = a > b ? greater : outcome;
    outcome = a == b ? equal : outcome;
    outcome = a < b ? less : outcome;
    return (outcome & holds_) != 0;
  }

private:
  static constexpr u32 less = 1;
  static constexpr u32 equal = 2;
  static constexpr u32 greater = 4;
  static constexpr u32 unordered = 8;

  u32 holds_;
};

/// Compares operands 1 and 2, or of pairs their low or high halves.
reg<bool> compare(decoder &d, reg<bool> result, ptx::type kind, comparison test,
                  bool flushes, unsigned shift = 0) {
  if (ptx::is_half(kind))
    return d.compute_each(
        result,
        [=, format = half_format(kind)](u32 a, u32 b) {
          const auto read = [&](u16 x) {
            return format.widen(flushes ? format.flush(x) : x);
          };
          return test(read(a >> shift), read(b >> shift));
        },
        d.in<u32>(1), d.in<u32>(2));
  if (kind == ptx::type::f64)
    d.count_fp64();
  d.with_type<float, double, s16, s32, s64, u16, u32, u64>(
      kind, [&]<class T>(T) {
        if constexpr (std::is_same_v<T, float>)
          d.compute(
              result,
              [test, ftz = subnormals(flushes)](T a, T b) {
                return test(ftz.in(a), ftz.in(b));
              },
              d.in<T>(1), d.in<T>(2));
        else
          d.compute(result, test, d.in<T>(1), d.in<T>(2));
      });
  return result;
}

/// The outcomes for the two results of `setp`, or the two halves of `set`, each
/// combined with operand 3 if the instruction says so.
std::array<reg<bool>, 2> compare_both(decoder &d, ptx::type kind) {
  const comparison test(d);
  const bool flushes = d.take("ftz");
  const std::array outcomes{d.temporary<bool>(), d.temporary<bool>()};
  compare(d, outcomes[0], kind, test, flushes);
  if (is_pair(kind))
    compare(d, outcomes[1], kind, test, flushes, 16);
  else
    d.compute(outcomes[1], std::logical_not(), outcomes[0]);
  if (const auto logic = d.take_any({"and", "or", "xor"}))
    for (const reg<bool> outcome : outcomes)
      d.compute_each(
          outcome,
          [which = *logic](bool a, bool b) {
            return std::array{a && b, a || b, a != b}[which];
          },
          outcome, d.in<bool>(3));
  return outcomes;
}

void decode_setp(decoder &d) {
  const ptx::type kind = d.take_type();
  if (d.operand_count() == 3 &&
      d.operand(0).shape != ptx::operand::form::pair) {
    compare(d, d.out<bool>(0), kind, comparison(d), d.take("ftz"));
    return;
  }
  const std::array outcomes = compare_both(d, kind);
  const auto [first, second] = d.out_pair<bool, bool>();
  d.copy(first, outcomes[0]);
  d.copy(second, outcomes[1]);
}

void decode_set(decoder &d) {
  const ptx::type result = d.take_type();
  const ptx::type kind = d.take_type();
  u32 low = ~0U;
  if (ptx::is_half(result))
    low = half_format(result).narrow(1);
  else if (result == ptx::type::f32)
    low = to_word(1.0F);
  else if (is_pair(kind))
    low = 0xffff;
  const u32 high = is_pair(kind) ? low << 16 : 0;
  const std::array outcomes = compare_both(d, kind);
  d.compute(
      d.out<u32>(0),
      [=](bool a, bool b) { return (a ? low : 0) | (b ? high : 0); },
      outcomes[0], outcomes[1]);
}

void select(decoder &d, ptx::type kind, reg<bool> condition) {
  d.with_type<u16, u32, u64>(kind, [&]<class T>(T) {
    using bits = word<T>;
    d.compute(
        d.out<bits>(0),
        [](auto a, auto b, bool takes_a) { return takes_a ? a : b; },
        d.in<bits>(1), d.in<bits>(2), condition);
  });
}

void decode_selp(decoder &d) { select(d, d.take_type(), d.in<bool>(3)); }

void decode_slct(decoder &d) {
  const ptx::type kind = d.take_type();
  const reg<bool> condition = d.temporary<bool>();
  if (d.take_one({"s32", "f32"}) == 0)
    d.compute_each(condition, [](s32 c) { return c >= 0; }, d.in<s32>(3));
  else
    d.compute_each(
        condition, [ftz = subnormals(d)](float c) { return ftz.in(c) >= 0; },
        d.in<float>(3));
  select(d, kind, condition);
}

} // namespace

family comparison_instructions() {
  using enum domain;
  return {{"setp", any, decode_setp},
          {"set", any, decode_set},
          {"selp", any, decode_selp},
          {"slct", any, decode_slct}};
}

} // namespace gpurw::emulator
