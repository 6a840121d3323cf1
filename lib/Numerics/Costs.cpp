//===- Costs.cpp - What arithmetic costs on a device ----------------------===//

#include "gpu-rewrite/Numerics/Costs.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpurw {
namespace {

/// Results a clock cycle on one multiprocessor.
struct Throughput {
  unsigned capability;
  unsigned floats;
  unsigned doubles;
  unsigned conversions;
  /// The float rate over the memory bandwidth, of a typical card.
  unsigned instructionsPerByte;
};

struct Card {
  StringLiteral name;
  unsigned capability;
};

} // namespace

// The rates are from the table of native arithmetic instructions in NVIDIA's
// CUDA C++ Best Practices Guide. Every architecture that is not listed has FP64
// and its conversions at 1/64 of its float rate.
static constexpr Throughput throughputs[] = {
    {70, 64, 32, 16, 9},   {75, 64, 2, 2, 12},  {80, 64, 32, 16, 6},
    {86, 128, 2, 2, 19},   {89, 128, 2, 2, 41}, {90, 128, 64, 16, 10},
    {100, 128, 64, 16, 5}, {120, 128, 2, 2, 29}};

static constexpr Card cards[] = {
    {"v100", 70},    {"t4", 75},   {"a100", 80},  {"a10", 86},
    {"rtx3090", 86}, {"l4", 89},   {"l40", 89},   {"rtx4090", 89},
    {"h100", 90},    {"h200", 90}, {"b200", 100}, {"rtx5090", 120}};

DeviceCosts getCpuCosts() {
  return {"the CPU", /*doubleOperation=*/2, /*conversion=*/2,
          /*doubleMathInstruction=*/8, /*isGpu=*/false};
}

static std::optional<unsigned> parseCapability(StringRef name) {
  for (const Card &card : cards)
    if (name.equals_insensitive(card.name))
      return card.capability;
  unsigned capability = 0;
  if (!name.consume_front("sm_") || name.consumeInteger(10, capability) ||
      !(name.empty() || name == "a" || name == "f") || capability < 50 ||
      capability >= 130)
    return std::nullopt;
  return capability;
}

std::optional<DeviceCosts> findGpuCosts(StringRef name) {
  std::optional<unsigned> capability = parseCapability(name);
  if (!capability)
    return std::nullopt;
  DeviceCosts costs;
  for (const Throughput &row : throughputs) {
    if (row.capability != *capability)
      continue;
    costs.doubleOperation = row.floats / row.doubles;
    costs.doubleMathInstruction = costs.doubleOperation;
    costs.conversion = row.floats / row.conversions;
    costs.instructionsPerByte = row.instructionsPerByte;
  }
  costs.description =
      (name + ", with 1/" + Twine(costs.doubleOperation) + "-rate FP64").str();
  return costs;
}

std::string listGpuNames() {
  return llvm::join(map_range(cards, [](const Card &c) { return c.name; }),
                    ", ");
}

} // namespace gpurw
