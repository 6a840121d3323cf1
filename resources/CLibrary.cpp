//===- CLibrary.cpp - Small C functions, for kernels ----------------------===//
//
// The standard library's strings, arrays and `std::div` call these, and no
// device has them. They are linked into array kernels as Complex.cpp is.
//
//===----------------------------------------------------------------------===//

#include <cstddef>

namespace {

const unsigned char *asBytes(const void *memory) {
  return static_cast<const unsigned char *>(memory);
}

int limitExponent(long exponent) {
  constexpr long beyondAnyRange = 1 << 16;
  return static_cast<int>(
      exponent < -beyondAnyRange
          ? -beyondAnyRange
          : (exponent > beyondAnyRange ? beyondAnyRange : exponent));
}

} // namespace

template <class Integer> struct Division {
  Integer quotient;
  Integer remainder;
};

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"

extern "C" {

size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length] != '\0')
    ++length;
  return length;
}

int memcmp(const void *a, const void *b, size_t size) {
  for (size_t index = 0; index < size; ++index)
    if (asBytes(a)[index] != asBytes(b)[index])
      return asBytes(a)[index] - asBytes(b)[index];
  return 0;
}

const void *memchr(const void *memory, int byte, size_t size) {
  for (size_t index = 0; index < size; ++index)
    if (asBytes(memory)[index] == static_cast<unsigned char>(byte))
      return asBytes(memory) + index;
  return nullptr;
}

Division<int> div(int a, int b) { return {a / b, a % b}; }
Division<long> ldiv(long a, long b) { return {a / b, a % b}; }
Division<long long> lldiv(long long a, long long b) { return {a / b, a % b}; }

double nan(const char *) { return __builtin_nan(""); }
float nanf(const char *) { return __builtin_nanf(""); }

double scalbln(double x, long exponent) {
  return __builtin_scalbn(x, limitExponent(exponent));
}
float scalblnf(float x, long exponent) {
  return __builtin_scalbnf(x, limitExponent(exponent));
}
}
