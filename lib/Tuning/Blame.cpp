//===- Blame.cpp - Reads the tables of shadow runs ------------------------===//

#include "Blame.h"
#include "Disk.h"

#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <cstring>

using namespace llvm;

namespace gpurw {

using LineCulprits = std::map<std::pair<std::string, unsigned>, Culprit>;

/// What goes wrong on a line says more than how much it also rounds.
static void accuse(const Culprit &culprit, LineCulprits &lines) {
  Culprit &known =
      lines.try_emplace({culprit.position.file, culprit.position.line}, culprit)
          .first->second;
  auto rank = [](const Culprit &each) {
    constexpr double ordinary = 1e-6;
    bool isChoice = each.error == 0;
    return std::tuple(isChoice ? ordinary : each.error,
                      each.fault != Fault::Rounding, each.fault < Fault::Branch,
                      each.position.column);
  };
  if (rank(culprit) > rank(known))
    known = culprit;
}

static void readTable(StringRef bytes, ArrayRef<ShadowSite> sites,
                      LineCulprits &lines) {
  std::map<std::pair<unsigned, unsigned>, ShadowSlot> slots;
  for (; bytes.size() >= sizeof(ShadowSlot);
       bytes = bytes.drop_front(sizeof(ShadowSlot))) {
    ShadowSlot slot{};
    std::memcpy(&slot, bytes.data(), sizeof slot);
    if (slot.key != 0)
      slots[{Hi_32(slot.key), Lo_32(slot.key)}] = slot;
  }
  for (const auto &[key, slot] : slots) {
    auto [user, id] = key;
    unsigned site = getCulpritSite(id);
    if (user == 0 || site == 0 || std::max(user, site) > sites.size() ||
        slot.measure == 0)
      continue;
    auto birth = slots.find({0, id});
    const ShadowSlot &example = birth == slots.end() ? slot : birth->second;
    Culprit culprit{sites[site - 1].position, getCulpritFault(id), 0,
                    example.real, example.shadow};
    const ShadowSite &sink = sites[user - 1];
    if (sink.kind == ShadowSite::Kind::Result) {
      auto largest = slots.find({user, 0});
      culprit.error = largest == slots.end()
                          ? HUGE_VAL
                          : bit_cast<double>(slot.measure) /
                                bit_cast<double>(largest->second.measure);
    } else if (culprit.fault == Fault::Rounding) {
      culprit.position = sink.position;
      culprit.fault = sink.kind == ShadowSite::Kind::Branch ? Fault::Branch
                                                            : Fault::Integer;
    }
    if (culprit.position.line != 0)
      accuse(culprit, lines);
  }
}

std::vector<Culprit> findCulprits(ArrayRef<Run> runs,
                                  ArrayRef<UnitRecord> units) {
  LineCulprits lines;
  for (const Run &run : runs)
    for (const UnitRecord &unit : units)
      for (const std::string &path : run.listTraces(".shadow." + unit.id))
        readTable(readOrEmpty(path), unit.sites, lines);
  std::vector<Culprit> culprits;
  append_range(culprits, make_second_range(lines));
  llvm::sort(culprits, [](const Culprit &a, const Culprit &b) {
    return std::tie(b.error, a.position) < std::tie(a.error, b.position);
  });
  return culprits;
}

} // namespace gpurw
