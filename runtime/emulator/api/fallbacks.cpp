//===- fallbacks.cpp - The rest of CUDA's functions -----------------------===//
//
// The lists come from the toolkit's headers, which this file must not include:
// it defines each function without its parameters.
//
//===----------------------------------------------------------------------===//

#include "entry.h"

using namespace gpurw::emulator;

// These are weak, so the other files replace those that the emulator has.

#define GPURW_FUNCTION(name)                                                   \
  extern "C" [[gnu::weak]] int name() { return remember(refuse_call(#name)); }
#include "runtime_functions.inc"
#undef GPURW_FUNCTION

#define GPURW_FUNCTION(name)                                                   \
  extern "C" [[gnu::weak]] int name() {                                        \
    return static_cast<int>(refuse_call(#name));                               \
  }
#include "driver_functions.inc"
#undef GPURW_FUNCTION

// A default stream for each thread makes no difference where nothing overlaps.

#define GPURW_VARIANT(name, suffix)                                            \
  asm(".pushsection .text\n"                                                   \
      ".globl " #name #suffix "\n"                                             \
      ".type " #name #suffix ", @function\n" #name #suffix ": jmp " #name      \
      "@PLT\n"                                                                 \
      ".popsection");
#include "driver_variants.inc"
#include "runtime_variants.inc"
#undef GPURW_VARIANT
