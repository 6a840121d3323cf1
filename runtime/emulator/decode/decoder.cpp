//===- decoder.cpp - Turns one function into steps ------------------------===//

#include "decoder.h"
#include "../../core/settings.h"
#include "../isa/instruction_set.h"

#include <algorithm>
#include <cfenv>

namespace gpurw::emulator {

bool has_wide_vectors() {
  static const bool has = choose_isa() != cpu_isa::baseline;
  return has;
}

decoder::decoder(linker &link, function_code &code)
    : link_(link), code_(code), symbols_(link, code) {}

void decoder::decode_body() {
  std::vector<instruction> &steps = code_.steps;
  std::vector<std::uint32_t> starts;
  for (const ptx::statement &next : code_.source->body) {
    starts.push_back(steps.size());
    statement_ = &next;
    decode_statement();
  }
  // A function may end without a `ret`.
  starts.push_back(steps.size());
  pattern_.is_guarded = false;
  emit([](warp &in, lanes active) { in.leave_function(active); }, flow::end);
  for (instruction &step : steps)
    if (step.kind == flow::branch)
      step.target = starts[step.target];
}

void decoder::decode_statement() {
  std::vector<instruction> &steps = code_.steps;
  const std::size_t first = steps.size();
  modifiers_ = statement_->modifiers;
  pattern_ = {};
  pattern_.source = statement_;
  borrowed_ = fp64_ = conversions_ = divisions_ = 0;
  extensions_.clear();
  std::size_t guarded = first;
  try {
    bind_guard();
    guarded = steps.size();
    decode_instruction(*this);
    if (!modifiers_.empty())
      refuse();
    for (const auto &extend : extensions_)
      extend();
  } catch (const refusal &refused) {
    steps.resize(guarded);
    const std::span<const char> cause = link_.keep(
        std::vector<char>(refused.cause.begin(), refused.cause.end()));
    emit([cause](warp &in, lanes active) {
      in.fail(first_of(active), status::not_supported,
              {cause.begin(), cause.end()});
    });
  }
  if (steps.size() == guarded)
    emit([](warp &, lanes) {});
  steps[first].instructions = 1;
  steps[guarded].fp64 = fp64_;
  steps[guarded].conversions = conversions_;
  steps[guarded].divisions = divisions_;
}

void decoder::bind_guard() {
  if (!statement_->guard)
    return;
  ptx::operand predicate = *statement_->guard;
  pattern_.is_guard_negated = std::exchange(predicate.is_negated, false);
  pattern_.guard = in<bool>(predicate);
  // The first of two results may be the guard itself.
  if (operand_count() > 0 && operand(0).shape == ptx::operand::form::pair) {
    const reg<bool> saved = temporary<bool>();
    copy(saved, pattern_.guard);
    pattern_.guard = saved;
  }
  pattern_.is_guarded = true;
}

void decoder::add(void (*run)(const void *, warp &, lanes), const void *state,
                  flow kind) {
  instruction &step = code_.steps.emplace_back(pattern_);
  step.run = run;
  step.state = state;
  step.kind = kind;
}

void decoder::branch(std::string_view label,
                     std::optional<reg<bool>> condition) {
  const auto *target =
      std::get_if<ptx::label>(function().find(label, statement_->scope));
  if (target == nullptr)
    throw refusal{"there is no label '" + std::string(label) + "'"};
  if (condition && pattern_.is_guarded)
    refuse();
  add(nullptr, nullptr, flow::branch);
  instruction &step = code_.steps.back();
  step.target = target->statement;
  if (condition) {
    step.guard = *condition;
    step.is_guarded = true;
  }
}

void decoder::round_last_step(int mode) {
  if (mode == FE_TONEAREST)
    return;
  // Behind a pointer, the arithmetic cannot be moved across the change of mode.
  const instruction inner = code_.steps.back();
  code_.steps.pop_back();
  emit([mode, run = inner.run, state = inner.state](warp &in, lanes active) {
    std::fesetround(mode);
    run(state, in, active);
    std::fesetround(FE_TONEAREST);
  });
}

void decoder::refuse() const {
  std::string name(opcode());
  for (const std::string_view modifier : statement_->modifiers)
    name.append(".").append(modifier);
  throw refusal{"the emulator does not support the instruction '" + name + "'" +
                explain_absence(opcode())};
}

bool decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end())
    return false;
  modifiers_.erase(found);
  return true;
}

std::optional<unsigned>
decoder::take_any(std::initializer_list<std::string_view> choices) {
  for (const std::string_view &choice : choices)
    if (take(choice))
      return &choice - choices.begin();
  return std::nullopt;
}

unsigned decoder::take_one(std::initializer_list<std::string_view> choices) {
  const std::optional<unsigned> found = take_any(choices);
  if (!found)
    refuse();
  return *found;
}

void decoder::ignore(std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes)
    std::erase_if(modifiers_, [&](std::string_view modifier) {
      return modifier.starts_with(prefix);
    });
}

ptx::type decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<ptx::type> kind = ptx::find_type(modifier)) {
      take(modifier);
      return *kind;
    }
  }
  refuse();
}

ptx::space decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<ptx::space> where = ptx::find_space(modifier)) {
      take(modifier);
      // A device function's parameters live in local memory.
      return where == ptx::space::param && !function().is_kernel &&
                     modifier != "param::entry"
                 ? ptx::space::local
                 : *where;
    }
  }
  return ptx::space::generic;
}

} // namespace gpurw::emulator
