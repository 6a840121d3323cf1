//===- approximate.h - A model of the approximate instructions --*- C++ -*-===//
//
// Each function has an error of the size and kind that the PTX ISA gives for
// its instruction, and the same result every time. They do not give the bits
// that a GPU gives, as NVIDIA does not publish its tables.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_ISA_APPROXIMATE_H
#define GPU_REWRITE_RUNTIME_EMULATOR_ISA_APPROXIMATE_H

namespace gpurw::emulator::approximate {

float ex2(float x);
float lg2(float x);
float sin(float x);
float cos(float x);
float tanh(float x);
float rcp(float x);
float sqrt(float x);
float rsqrt(float x);
float div(float a, float b);
float div_full(float a, float b);

// `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64`, which read and write only
// the high 32 bits.
double rcp_seed(double x);
double rsqrt_seed(double x);

} // namespace gpurw::emulator::approximate

#endif // GPU_REWRITE_RUNTIME_EMULATOR_ISA_APPROXIMATE_H
