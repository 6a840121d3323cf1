//===- Costs.h - What arithmetic costs on a device --------------*- C++ -*-===//

#ifndef GPU_REWRITE_NUMERICS_COSTS_H
#define GPU_REWRITE_NUMERICS_COSTS_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace gpurw {

/// Costs in units of one float addition. The default is a consumer GPU.
struct DeviceCosts {
  std::string description = "a GPU with 1/64-rate FP64";
  unsigned doubleOperation = 64;
  /// Between float and double, either way.
  unsigned conversion = 64;
  /// One instruction of a double math function. On the CPU these functions
  /// run one lane at a time.
  unsigned doubleMathInstruction = 64;
  bool isGpu = true;
  /// The float instructions that run in the time it takes to move one byte to
  /// or from the device's memory.
  unsigned instructionsPerByte = 12;
};

DeviceCosts getCpuCosts();

/// Looks up an architecture such as `sm_90`, or a card such as `h100`.
std::optional<DeviceCosts> findGpuCosts(llvm::StringRef name);

/// The names of cards that `findGpuCosts` knows, for messages.
std::string listGpuNames();

/// The operations of its own type that a division takes, roughly.
inline constexpr int floatDivisionSteps = 6;
inline constexpr int doubleDivisionSteps = 8;

} // namespace gpurw

#endif // GPU_REWRITE_NUMERICS_COSTS_H
