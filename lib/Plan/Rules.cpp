//===- Rules.cpp - The rules and their names ------------------------------===//

#include "gpu-rewrite/Plan/Rules.h"

using namespace llvm;

namespace gpurw {

// clang-format off
/// In the order of `Rule`.
static constexpr std::pair<StringLiteral, StringLiteral> rules[] = {
  {"narrow-float",     "No rule objects to float, and it pays."},
  {"narrow-comment",   "A comment or the config file asks for float."},
  {"narrow-integer",   "The operands and the result fit 32 bits."},
  {"guarded-integer",  "The values fit 32 bits in the launches that a guard admits."},
  {"fast-math",        "An intrinsic replaces a float function."},
  {"small-power",      "A small integer power becomes a product."},
  {"reciprocal",       "One over a value becomes the reciprocal instruction."},
  {"reciprocal-root",  "A division by a square root becomes a product with rsqrtf."},
  {"bit-pattern",      "The code depends on the bits of a double."},
  {"keep-comment",     "A comment or the config file asks to keep it."},
  {"running-total",    "A long sum or product gathers the error of every step."},
  {"convergence",      "A test may need more digits than float has."},
  {"magnitude",        "A value may leave the range of float."},
  {"cancellation",     "A later difference magnifies rounding errors."},
  {"exact-integer",    "A small error would change an integer by a whole step."},
  {"opaque-use",       "The value goes to code that cannot be seen."},
  {"unprofitable",     "Narrowing would cost more than it saves."},
  {"integer-range",    "The values may not fit 32 bits."},
  {"intrinsic-domain", "The arguments may lie where the intrinsic is wrong."},
  {"tie",              "The text is shared with code that stays wide."},
  {"uneditable",       "The source rewriter cannot edit this text."},
  {"policy",           "The command line keeps this kind of type."},
  {"promotion",        "Float code falls into FP64 by accident."},
  {"deliberate",       "The code asks for double."},
  {"wide-integer",     "A multiplication or a division is done in 64 bits."},
  {"assumed-range",    "Narrowing assumes that a result stays in the range of float."},
  {"uniform-double",   "FP64 work is the same in every thread."},
  {"memory-bound",     "The kernel waits for memory rather than for arithmetic."},
    {"narrow-storage",   "Nothing needs the stored values to be wide."},
    {"escape",           "Code that cannot change depends on the layout."},
    {"host-use",         "The host computes with the values that it stores."},
    {"byte-count",       "A number of bytes cannot be made to follow the type."},
    {"precision-switch", "The project has its own way to choose float."},
    {"float-pair",       "A running sum keeps its accuracy in two floats."},
};
// clang-format on
static_assert(std::size(rules) == ruleCount);

StringRef getRuleName(Rule rule) {
  return rules[static_cast<size_t>(rule)].first;
}

StringRef getRuleSummary(Rule rule) {
  return rules[static_cast<size_t>(rule)].second;
}

} // namespace gpurw
