//===- control.cpp - Branches, calls and exits ----------------------------===//

#include "../machine/block.h"
#include "instruction_set.h"

namespace gpurw::emulator {
namespace {

void decode_bra(decoder &d) {
  d.take("uni");
  d.branch(d.operand(0).name);
}

void emit_failure(decoder &d, status code, const char *cause) {
  d.emit(
      [=](warp &in, lanes active) { in.fail(first_of(active), code, cause); },
      flow::end);
}

void decode_brx(decoder &d) {
  d.ignore({"idx", "uni"});
  const auto *table = std::get_if<ptx::label_list>(
      d.function().find(d.operand(1).name, d.statement().scope));
  if (table == nullptr)
    d.refuse();
  const reg<u32> index = d.in<u32>(0);
  const reg<bool> matches = d.temporary<bool>();
  for (u32 entry = 0; entry < table->names.size(); ++entry)
    d.branch(table->names[entry],
             d.compute(matches, [=](u32 x) { return x == entry; }, index));
  emit_failure(d, status::invalid_program_counter,
               "an index is beyond its table of branches");
}

/// Reads a list in parentheses, if operand `next` is one, and moves past it.
std::span<const extent> take_list(decoder &d, std::size_t &next) {
  std::vector<extent> places;
  if (next < d.operand_count() &&
      d.operand(next).shape == ptx::operand::form::list)
    for (const ptx::operand &part : d.operand(next++).parts)
      places.push_back(
          d.names().find_parameter(part.name, d.statement().scope));
  return d.link().keep(places);
}

void emit_indirect_call(decoder &d, reg<u64> pointer, const call_site &site) {
  d.link().add_indirect_callees();
  d.emit(
      [=](warp &in, lanes active) {
        const auto &callees = in.owner().work().code.indirect_callees;
        const u64 *targets = in.registers().words(pointer);
        for (lanes left = active; left != 0;) {
          const u64 target = targets[first_of(left)];
          const auto callee = callees.find(target);
          if (callee == callees.end())
            in.fail(first_of(left), status::invalid_program_counter,
                    "a call goes to " + to_hex(target) +
                        ", where the linked files have no device function");
          lanes alike = 0;
          for_each_lane(left, [&](unsigned lane) {
            alike |= targets[lane] == target ? lanes{1} << lane : 0;
          });
          in.call(*callee->second, site, alike);
          left &= ~alike;
        }
      },
      flow::control);
}

void decode_call(decoder &d) {
  d.take("uni");
  std::size_t next = 0;
  call_site site;
  site.results = take_list(d, next);
  const ptx::operand &target = d.operand(next++);
  site.arguments = take_list(d, next);
  const ptx::function *callee = d.link().owner().find_function(target.name);
  if (callee == nullptr)
    emit_indirect_call(d, d.in<u64>(target), site);
  else if (!callee->has_body)
    decode_system_call(d, callee->name, site);
  else if (callee->is_kernel)
    d.refuse();
  else
    d.emit([site, code = &d.link().code_for(*callee)](
               warp &in, lanes active) { in.call(*code, site, active); },
           flow::control);
}

void decode_ret(decoder &d) {
  d.take("uni");
  d.emit([](warp &in, lanes active) { in.leave_function(active); }, flow::end);
}

void decode_exit(decoder &d) {
  d.emit([](warp &in, lanes active) { in.exit(active); }, flow::end);
}

void decode_trap(decoder &d) {
  emit_failure(d, status::launch_failure, "the kernel has run into a trap");
}

/// The ISA allows a sleep of no time.
void decode_nanosleep(decoder &d) {
  d.take_one({"u32"});
  d.emit([](warp &in, lanes) { in.note_poll(0); });
}

/// A launch begins only when the last has ended, so there is nothing to await.
void decode_griddepcontrol(decoder &d) {
  d.take_one({"launch_dependents", "wait"});
}

/// A signal to a profiler.
void decode_pmevent(decoder &d) { d.take("mask"); }

} // namespace

family control_instructions() {
  using enum domain;
  return {{"bra", any, decode_bra},
          {"brx", any, decode_brx},
          {"call", any, decode_call},
          {"ret", any, decode_ret},
          {"exit", any, decode_exit},
          {"trap", any, decode_trap},
          {"brkpt", any, decode_trap},
          {"nanosleep", any, decode_nanosleep},
          {"griddepcontrol", any, decode_griddepcontrol},
          {"pmevent", any, decode_pmevent}};
}

} // namespace gpurw::emulator
