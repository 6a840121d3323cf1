//===- Outputs.cpp - Fuzzes the comparison of programs' outputs -----------===//

#include "Fuzzer.h"
#include "Tuning/Compare.h"

using namespace llvm;

/// A `|` parts the three runs.
void gpurw::fuzz(std::string_view input) {
  auto [original, rest] = StringRef(input).split('|');
  auto [again, rewritten] = rest.split('|');
  Limits limits;
  limits.tolerance = 1e-5;
  for (unsigned numberBytes : {0, 4, 8}) {
    Deviation deviation;
    compareFile({original.str(), again.str(), rewritten.str()}, numberBytes,
                limits, deviation);
  }
  Deviation none;
  compareText({original.str(), original.str(), original.str()}, limits, none);
  expect(none.passes, "a text agrees with itself");
}
