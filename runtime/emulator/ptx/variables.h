//===- variables.h - Parses declarations ------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_PTX_VARIABLES_H
#define GPU_REWRITE_RUNTIME_EMULATOR_PTX_VARIABLES_H

#include "lexer.h"
#include "syntax.h"

namespace gpurw::emulator::ptx {

/// What comes between a state space and the names that it declares.
struct qualifiers {
  type kind = type::b8;
  std::size_t elements = 1;
  std::size_t alignment = 1;
  bool is_managed = false;
};

qualifiers parse_qualifiers(lexer &in);

/// A name, its dimensions and its initial value.
variable parse_variable(lexer &in, space where, const qualifiers &given);

} // namespace gpurw::emulator::ptx

#endif // GPU_REWRITE_RUNTIME_EMULATOR_PTX_VARIABLES_H
