//===- access.cpp - Checks and translates addresses -----------------------===//

#include "access.h"
#include "block.h"

namespace gpurw::emulator {
namespace {

using ptx::space;

/// A range of generic addresses that lies in one piece on the host.
struct area {
  space where = space::generic;
  std::uint64_t start = 0;
  std::size_t size = 0;
  std::byte *data = nullptr;
  /// The distance between threads, which only local memory has.
  std::size_t stride = 0;
};

/// Addresses a little below a window count as its own, to be reported as such.
space window_near(std::uint64_t generic) {
  for (const space where : {space::shared, space::local, space::param})
    if (generic + window_size - window_of(where) < 2 * window_size)
      return where;
  return space::generic;
}

area find_area(warp &in, std::uint64_t generic) {
  block &owner = in.owner();
  const space where = window_near(generic);
  switch (where) {
  case space::shared: {
    const auto [offset, size] = owner.shared_extent();
    return {where, window_of(where) + offset, size,
            owner.shared_memory() + offset};
  }
  case space::local:
    return {where, window_of(where), in.current().where->local_end(),
            in.stack().local_memory(), in.stack().stride()};
  case space::param: {
    const std::vector<std::byte> &bytes = owner.work().parameters;
    return {where, window_of(where), bytes.size(),
            const_cast<std::byte *>(bytes.data())};
  }
  default:
    const region *found = owner.work().global.find(generic);
    if (found == nullptr)
      return {};
    return {found->kind == memory_kind::constant ? space::constant
                                                 : space::global,
            found->address, found->size, found->data};
  }
}

bool permits(const area &found, space named, access kind) {
  // The window of kernel parameters lies within the global one.
  if (named != space::generic && window_of(named) != window_of(found.where) &&
      (named != space::global || found.where != space::param))
    return false;
  return kind <= access::poll || found.where == space::global ||
         found.where == space::shared ||
         (found.where == space::local && kind == access::write);
}

const char *name_of(space where) {
  switch (where) {
  case space::shared:
    return "the block's shared memory";
  case space::local:
    return "the thread's local memory";
  case space::param:
    return "the kernel's parameter space";
  case space::constant:
    return "constant memory";
  default:
    return "global memory";
  }
}

std::string describe_miss(const warp &in, const area &found,
                          std::uint64_t generic) {
  if (window_of(found.where) == 0)
    return in.owner().work().global.describe_miss(generic);
  // These addresses have 32 bits, so a negative index may have wrapped.
  return describe_overrun(static_cast<std::int32_t>(generic - found.start),
                          found.size, name_of(found.where));
}

} // namespace

space space_of(const memory &global, std::uint64_t generic) {
  if (const space where = window_near(generic); where != space::generic)
    return where;
  const region *found = global.find(generic);
  return found != nullptr && found->kind == memory_kind::constant
             ? space::constant
             : space::global;
}

std::uint64_t evaluate(const warp &in, const address &operand, unsigned lane) {
  if (operand.is_wide)
    return in.registers().get(reg<std::uint64_t>{operand.base}, lane) +
           operand.offset;
  return static_cast<std::uint32_t>(
      in.registers().get(reg<std::uint32_t>{operand.base}, lane) +
      operand.offset);
}

std::byte *locate(warp &in, unsigned lane, space where, std::uint64_t place,
                  std::size_t size, std::size_t alignment, access kind) {
  const std::uint64_t generic = window_of(where) + place;
  const area found = find_area(in, generic);
  const auto fail = [&](status code, const std::string &fault) {
    static constexpr std::array names{"a read", "a read", "a write",
                                      "an atomic update"};
    in.fail(lane, code,
            names[static_cast<int>(kind)] + (" of " + std::to_string(size)) +
                " bytes at " + to_hex(place) + " " + fault);
  };
  // An atomic on one or two bytes works on the whole word that holds them.
  const bool may_overhang =
      size == 4 && (kind == access::poll || kind == access::update) &&
      (found.where == space::global || found.where == space::shared);
  const std::size_t limit = may_overhang ? round_up(found.size, 4) : found.size;
  if (size > limit || generic - found.start > limit - size)
    fail(status::illegal_address,
         "is out of bounds: " + describe_miss(in, found, generic));
  if (place % alignment != 0)
    fail(status::misaligned_address,
         "is misaligned: the address must be a multiple of " +
             std::to_string(alignment));
  if (!permits(found, where, kind))
    fail(status::invalid_address_space,
         std::string("is in ") + name_of(found.where) +
             ", where this instruction is not allowed");
  if (found.where == space::global)
    in.owner().counts().bytes += size;
  return found.data + (lane * found.stride) + (generic - found.start);
}

/// Fills in `found` as if every address were in `within`, and says if they are.
template <class Base>
static bool translate(const Base *bases, const address &operand,
                      const area &within, std::size_t size, lanes active,
                      locations &found) {
  const std::uint64_t start = within.start - window_of(operand.where);
  const std::uint64_t last = within.size - size;
  const auto data = reinterpret_cast<std::uint64_t>(within.data);
  std::uint64_t all_places = 0;
  std::uint64_t signs = 0;
  for_each_lane(active, [&](unsigned lane) {
    const std::uint64_t place = static_cast<Base>(bases[lane] + operand.offset);
    const std::uint64_t offset = place - start;
    all_places |= place;
    signs |= offset | (last - offset);
    // An integer until it is known to be in bounds.
    found.data[lane] = std::bit_cast<std::byte *>(data + offset);
  });
  if (within.stride != 0)
    for_each_lane(active, [&](unsigned lane) {
      found.data[lane] += lane * within.stride;
    });
  return signs >> 63 == 0 && (all_places & (size - 1)) == 0;
}

void locate(warp &in, const address &operand, std::size_t size, access kind,
            lanes active, locations &found) {
  const auto generic_in = [&](unsigned lane) {
    return window_of(operand.where) + evaluate(in, operand, lane);
  };
  const area usual = find_area(in, generic_in(first_of(active)));
  const register_file &registers = in.registers();
  if (size <= usual.size && permits(usual, operand.where, kind) &&
      (operand.is_wide
           ? translate(registers.words(reg<std::uint64_t>{operand.base}),
                       operand, usual, size, active, found)
           : translate(registers.words(reg<std::uint32_t>{operand.base}),
                       operand, usual, size, active, found))) {
    found.global = usual.where == space::global ? active : 0;
    if (found.global != 0)
      in.owner().counts().bytes += size * std::popcount(active);
    return;
  }
  found.global = 0;
  for_each_lane(active, [&](unsigned lane) {
    found.data[lane] = locate(in, lane, operand.where,
                              evaluate(in, operand, lane), size, size, kind);
    if (window_near(generic_in(lane)) == space::generic)
      found.global |= lanes{1} << lane;
  });
}

} // namespace gpurw::emulator
