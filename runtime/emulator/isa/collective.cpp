//===- collective.cpp - Shuffles, votes and barriers ----------------------===//

#include "../machine/block.h"
#include "instruction_set.h"

namespace gpurw::emulator {
namespace {

std::size_t kind_of(const ptx::statement &statement) {
  std::size_t kind = std::hash<std::string_view>()(statement.opcode);
  for (const std::string_view modifier : statement.modifiers)
    kind += std::hash<std::string_view>()(modifier);
  return kind;
}

/// Emits the wait for the members that the last operand names. Each thread
/// brings `value`, and `finish` then takes the registers, the threads to give
/// results to, and the meeting.
template <class T, class Finish>
void emit_meeting(decoder &d, reg<T> value, Finish finish) {
  d.take_one({"sync"});
  const collective at{kind_of(d.statement()),
                      [](const void *state, const register_file &file,
                         lanes mine, const meeting &all) {
                        (*static_cast<const Finish *>(state))(file, mine, all);
                      },
                      d.link().keep(finish)};
  d.emit(
      [=, mask = d.in<u32>(d.operand_count() - 1)](warp &in, lanes active) {
        const register_file &file = in.registers();
        rendezvous &meetings = in.meetings();
        for_each_lane(active, [&](unsigned lane) {
          meetings.bring(lane, file.get(value, lane));
        });
        const u32 *masks = file.words(mask);
        for (lanes left = active; left != 0;) {
          const lanes members = masks[first_of(left)];
          lanes alike = 0;
          for (unsigned lane = 0; lane < warp_size; ++lane)
            alike |= masks[lane] == members ? lane_bits[lane] : 0;
          alike &= left;
          if ((alike & ~members) != 0)
            in.fail(first_of(alike & ~members), status::illegal_instruction,
                    "the thread is not in its own member mask " +
                        to_hex(members));
          meetings.arrive(at, file, alike, members);
          left &= ~alike;
        }
        in.suspend(active);
        in.resume(meetings.settle(in.alive()));
      },
      flow::control);
}

/// For a meeting that gives every thread the same `summarise(meeting)`.
template <class T, class Result, class Summarise>
void emit_summary(decoder &d, reg<T> value, reg<Result> result,
                  Summarise summarise) {
  emit_meeting(
      d, value, [=](const register_file &file, lanes mine, const meeting &all) {
        const Result summary = summarise(all);
        for_each_lane(mine,
                      [&](unsigned lane) { file.set(result, lane, summary); });
      });
}

lanes find_equal(const meeting &all, u64 value) {
  lanes found = 0;
  for_each_lane(all.group, [&](unsigned lane) {
    found |= all.values[lane] == value ? lanes{1} << lane : 0;
  });
  return found;
}

enum class direction : std::uint8_t { up, down, butterfly, index };

/// The lane to read from, or nothing if it is out of range.
std::optional<unsigned> find_source(direction way, int lane, int b, int c) {
  b &= 31;
  const int segment = (c >> 8) & 31;
  const int first = lane & segment;
  const int limit = first | (c & 31 & ~segment);
  const int source = std::array{lane - b, lane + b, lane ^ b,
                                first | (b & ~segment)}[static_cast<int>(way)];
  if (way == direction::up ? source >= limit : source <= limit)
    return source;
  return std::nullopt;
}

/// What a thread reads from one that takes no part is undefined. Here it is 0.
void decode_shfl(decoder &d) {
  const auto way =
      static_cast<direction>(d.take_one({"up", "down", "bfly", "idx"}));
  d.take_one({"b32"});
  emit_meeting(
      d, d.in<u32>(1),
      [way, results = d.out_pair<u32, bool>(), b = d.in<s32>(2),
       c = d.in<s32>(3)](const register_file &file, lanes mine,
                         const meeting &all) {
        for_each_lane(mine, [&](unsigned lane) {
          const std::optional<unsigned> found =
              find_source(way, lane, file.get(b, lane), file.get(c, lane));
          const unsigned source = found.value_or(lane);
          file.set(results.first, lane,
                   contains(all.group, source) ? all.values[source] : 0);
          file.set(results.second, lane, found.has_value());
        });
      });
}

void decode_vote(decoder &d) {
  const unsigned form = d.take_one({"all", "any", "uni", "ballot"});
  d.take_one({"pred", "b32"});
  emit_summary(d, d.in<bool>(1), d.out<u32>(0), [=](const meeting &all) {
    const lanes ayes = find_equal(all, 1);
    return std::array{to_word(ayes == all.group), to_word(ayes != 0),
                      to_word(ayes == all.group || ayes == 0), ayes}[form];
  });
}

void decode_match(decoder &d) {
  const bool needs_all = d.take_one({"any", "all"}) == 1;
  const auto finish = [needs_all, results = d.out_pair<u32, bool>()](
                          const register_file &file, lanes mine,
                          const meeting &all) {
    for_each_lane(mine, [&](unsigned lane) {
      const lanes equal = find_equal(all, all.values[lane]);
      file.set(results.first, lane,
               needs_all && equal != all.group ? 0 : equal);
      file.set(results.second, lane, equal == all.group);
    });
  };
  d.with_type<u32, u64>(
      d.take_type(), [&]<class T>(T) { emit_meeting(d, d.in<T>(1), finish); });
}

void decode_redux(decoder &d) {
  const unsigned form = d.take_one({"add", "min", "max", "and", "or", "xor"});
  d.with_type<s32, u32>(d.take_type(), [&]<class T>(T) {
    emit_summary(d, d.in<T>(1), d.out<T>(0), [=](const meeting &all) {
      T total = all.values[first_of(all.group)];
      for_each_lane(all.group & (all.group - 1), [&](unsigned lane) {
        const T x = all.values[lane];
        total = std::array<T, 6>{static_cast<T>(to_word(total) + to_word(x)),
                                 std::min(total, x),
                                 std::max(total, x),
                                 total & x,
                                 total | x,
                                 total ^ x}[form];
      });
      return total;
    });
  });
}

void decode_elect(decoder &d) {
  emit_meeting(d, d.constant(0U),
               [results = d.out_pair<u32, bool>()](
                   const register_file &file, lanes mine, const meeting &all) {
                 for_each_lane(mine, [&](unsigned lane) {
                   file.set(results.first, lane, first_of(all.group));
                   file.set(results.second, lane, lane == first_of(all.group));
                 });
               });
}

void decode_activemask(decoder &d) {
  d.take_one({"b32"});
  d.emit([result = d.out<u32>(0)](warp &in, lanes active) {
    for_each_lane(active, [&](unsigned lane) {
      in.registers().set(result, lane, active);
    });
  });
}

void decode_barrier(decoder &d) {
  if (d.take("warp")) {
    emit_meeting(d, d.constant(0U),
                 [](const register_file &, lanes, const meeting &) {});
    return;
  }
  d.ignore({"cta", "aligned"});
  unsigned form = d.take_one({"arrive", "sync", "red"});
  const bool votes = form == 2;
  if (votes) {
    form += d.take_one({"popc", "and", "or"});
    d.take_one({"u32", "pred"});
  }
  const std::size_t first = votes ? 1 : 0;
  const bool has_count = d.operand_count() == 2 + (2 * first);
  d.emit(
      [action = static_cast<barrier_action>(form), id = d.in<u32>(first),
       count = has_count ? d.in<u32>(first + 1) : d.constant(0U),
       vote = votes ? d.in<bool>(d.operand_count() - 1) : d.constant(false),
       result = votes ? d.out<u32>(0) : d.temporary<u32>()](warp &in,
                                                            lanes active) {
        const register_file &file = in.registers();
        const unsigned lane = first_of(active);
        const u32 which = file.get(id, lane);
        const u32 expected = file.get(count, lane);
        if (which >= barriers::count || expected % warp_size != 0)
          in.fail(lane, status::illegal_instruction,
                  "there is no barrier " + std::to_string(which) + " for " +
                      std::to_string(expected) +
                      " threads; barriers go up to 15, and count whole warps");
        in.owner().barriers().arrive(
            which, expected,
            {&in, active, in.test(vote) & active, action, file, result});
      },
      flow::control);
}

} // namespace

family collective_instructions() {
  using enum domain;
  return {{"shfl", any, decode_shfl},   {"vote", any, decode_vote},
          {"match", any, decode_match}, {"redux", integer, decode_redux},
          {"elect", any, decode_elect}, {"activemask", any, decode_activemask},
          {"bar", any, decode_barrier}, {"barrier", any, decode_barrier}};
}

} // namespace gpurw::emulator
