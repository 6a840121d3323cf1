//===- decoder.h - Turns one function into steps ----------------*- C++ -*-===//
//
// The instruction set is written against this class. Whatever decodes an
// instruction takes the modifiers that it knows, binds the operands, and emits
// steps. An instruction that still has a modifier after that is refused.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_DECODE_DECODER_H
#define GPU_REWRITE_RUNTIME_EMULATOR_DECODE_DECODER_H

#include "steps.h"
#include "symbols.h"

#include <functional>

namespace gpurw::emulator {

class decoder {
public:
  decoder(linker &link, function_code &code);

  void decode_body();

  // The instruction.

  const ptx::statement &statement() const { return *statement_; }
  std::string_view opcode() const { return statement_->opcode; }
  std::size_t operand_count() const { return statement_->operands.size(); }
  const ptx::operand &operand(std::size_t index) const;

  bool take(std::string_view modifier);
  /// The index of the choice that the instruction has.
  std::optional<unsigned>
  take_any(std::initializer_list<std::string_view> choices);
  unsigned take_one(std::initializer_list<std::string_view> choices);
  /// Drops modifiers that mean nothing here, by their beginnings.
  void ignore(std::initializer_list<std::string_view> prefixes);
  /// The first that is left.
  ptx::type take_type();
  /// Generic if there is none.
  ptx::space take_space();

  [[noreturn]] void refuse() const;

  /// Calls `visit` with a zero of the first type that can stand for `kind`. An
  /// unsigned one stands for any type of its size.
  template <class... Types, class Visit>
  void with_type(ptx::type kind, Visit visit) {
    if (!((stands_for<Types>(kind) && (visit(Types{}), true)) || ...))
      refuse();
  }

  // Its operands. A register that is wider than its type is cut or extended.

  template <class T> reg<T> in(const ptx::operand &source) {
    return {bind_input(source, sizeof(word<T>), std::is_same_v<T, bool>)};
  }
  template <class T> reg<T> out(const ptx::operand &target) {
    return {bind_output(target, sizeof(word<T>),
                        std::is_integral_v<T> && std::is_signed_v<T>)};
  }
  template <class T> reg<T> in(std::size_t index) {
    return in<T>(operand(index));
  }
  template <class T> reg<T> out(std::size_t index) {
    return out<T>(operand(index));
  }
  /// The two results of `d|p`. A missing second one is discarded.
  template <class First, class Second>
  std::pair<reg<First>, reg<Second>> out_pair() {
    const ptx::operand &both = operand(0);
    if (both.shape != ptx::operand::form::pair)
      return {out<First>(both), temporary<Second>()};
    return {out<First>(both.parts[0]), out<Second>(both.parts[1])};
  }
  /// The low and the high half of a 128-bit register.
  std::array<reg<std::uint64_t>, 2> halves(const ptx::operand &wide);
  /// The parts of `{a, b}`, or with a count of one the operand itself.
  std::span<const ptx::operand> elements(std::size_t index,
                                         std::size_t count) const;
  address memory_operand(std::size_t index, ptx::space where);

  template <class T> reg<T> constant(T value) {
    return {link_.constant(to_word(value), sizeof(T) == 8)};
  }
  /// Lasts until the end of the instruction.
  template <class T> reg<T> temporary() { return {borrow(sizeof(word<T>))}; }
  reg<std::uint32_t> carry();

  // Its steps.

  /// `step` takes the warp and its active threads.
  template <class Step> void emit(const Step &step, flow kind = flow::plain) {
    add(&run_step<Step>, link_.keep(step), kind);
  }

  /// For a cheap function without side effects, of any values.
  template <class Result, class Function, class... Arguments>
  reg<Result> compute(reg<Result> result, Function function,
                      reg<Arguments>... arguments) {
    const auto step = [=](warp &in,
                          lanes active) __attribute__((always_inline)) {
      const register_file &file = in.registers();
      compute_all<Function, Result, Arguments...>(
          function, active, file.words(result), file.words(arguments)...);
    };
    using step_type = decltype(step);
    add(has_wide_vectors() ? &run_wide_step<step_type> : &run_step<step_type>,
        link_.keep(step), flow::plain);
    return result;
  }

  /// For any other function. It is called only for active threads.
  template <class Result, class Function, class... Arguments>
  reg<Result> compute_each(reg<Result> result, Function function,
                           reg<Arguments>... arguments) {
    emit([=](warp &in, lanes active) {
      const register_file &file = in.registers();
      for_each_lane(active, [&](unsigned lane) {
        file.set(result, lane, function(file.get(arguments, lane)...));
      });
    });
    return result;
  }

  /// `compute`, on the operands in their order and with the lambda's types.
  template <class Function> void map(Function function) {
    bind_all<Function>([&](auto result, auto... arguments) {
      this->compute(result, function, arguments...);
    });
  }
  template <class Function> void map_each(Function function) {
    bind_all<Function>([&](auto result, auto... arguments) {
      this->compute_each(result, function, arguments...);
    });
  }

  template <class T> void copy(reg<T> to, reg<T> from) {
    compute(reg<word<T>>{to}, std::identity(), reg<word<T>>{from});
  }

  /// Goes to a label, if `condition` or else the instruction's guard allows.
  void branch(std::string_view label, std::optional<reg<bool>> condition = {});
  /// Makes the last step round as `<cfenv>` names it.
  void round_last_step(int mode);
  void count_fp64() { fp64_ = 1; }
  void count_conversion() { conversions_ = 1; }
  void count_division() { divisions_ = 1; }

  linker &link() const { return link_; }
  const ptx::function &function() const { return *code_.source; }
  symbols &names() { return symbols_; }

private:
  template <class T> static bool stands_for(ptx::type kind) {
    if (std::is_same_v<T, bool> || kind == ptx::type::pred)
      return std::is_same_v<T, bool> && kind == ptx::type::pred;
    if (std::is_floating_point_v<T>)
      return kind == (sizeof(T) == 4 ? ptx::type::f32 : ptx::type::f64);
    return ptx::size_of(kind) == sizeof(T) &&
           (std::is_unsigned_v<T> || ptx::is_signed(kind));
  }

  template <class Function, class Use> void bind_all(Use use) {
    using types = typename signature<Function>::arguments;
    constexpr std::size_t count = std::tuple_size_v<types>;
    if (operand_count() != count + 1)
      refuse();
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      use(out<typename signature<Function>::result>(0),
          in<std::tuple_element_t<Index, types>>(Index + 1)...);
    }(std::make_index_sequence<count>());
  }

  void decode_statement();
  void bind_guard();
  void add(void (*run)(const void *, warp &, lanes), const void *state,
           flow kind);
  symbol resolve(std::string_view name);
  slot bind_input(const ptx::operand &source, unsigned size, bool is_predicate);
  slot bind_output(const ptx::operand &target, unsigned size, bool is_signed);
  slot borrow(unsigned size);

  linker &link_;
  function_code &code_;
  symbols symbols_;
  std::optional<slot> carry_;
  /// Each has room for 64 bits.
  std::vector<slot> temporaries_;

  // The state of one instruction.
  const ptx::statement *statement_ = nullptr;
  std::vector<std::string_view> modifiers_;
  instruction pattern_;
  std::size_t borrowed_ = 0;
  std::vector<std::function<void()>> extensions_;
  std::uint8_t fp64_ = 0;
  std::uint8_t conversions_ = 0;
  std::uint8_t divisions_ = 0;
};

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_DECODE_DECODER_H
