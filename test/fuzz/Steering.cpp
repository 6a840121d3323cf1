//===- Steering.cpp - Fuzzes the parser of steering comments --------------===//

#include "gpu-rewrite/Source/Steering.h"
#include "Fuzzer.h"

void gpurw::fuzz(std::string_view input) {
  auto comments = llvm::expectedToOptional(parseSteering(input));
  if (!comments)
    return;
  for (const SteeringComment &each : *comments)
    expect(each.action || !each.context.empty() ||
               (!each.variable.empty() && each.range.lo <= each.range.hi),
           "a comment has an action, a context or a range");
}
