//===- operands.h - Parses operands and constants ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_PTX_OPERANDS_H
#define GPU_REWRITE_RUNTIME_EMULATOR_PTX_OPERANDS_H

#include "lexer.h"
#include "syntax.h"

namespace gpurw::emulator::ptx {

/// A single integer token.
std::uint64_t parse_count(lexer &in);

/// A literal, a constant expression, or a name plus a constant.
operand parse_scalar(lexer &in);

/// In a call, parentheses enclose a list and not an expression.
operand parse_operand(lexer &in, bool is_call);

} // namespace gpurw::emulator::ptx

#endif // GPU_REWRITE_RUNTIME_EMULATOR_PTX_OPERANDS_H
