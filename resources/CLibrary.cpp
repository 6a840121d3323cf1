//===- CLibrary.cpp - Small C functions, for kernels ----------------------===//
//
// The standard library and its like call these, and no device has them. They
// are linked into kernels as Complex.cpp is.
//
//===----------------------------------------------------------------------===//

#include <cstddef>
#include <new>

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

int bcmp(const void *a, const void *b, size_t size) {
  return memcmp(a, b, size);
}

int strncmp(const char *a, const char *b, size_t size) {
  for (size_t index = 0; index < size; ++index)
    if (a[index] != b[index] || a[index] == '\0')
      return asBytes(a)[index] - asBytes(b)[index];
  return 0;
}

int strcmp(const char *a, const char *b) { return strncmp(a, b, ~size_t()); }

int printf(const char *format, ...);
int puts(const char *text) { return printf("%s\n", text); }
int putchar(int character) { return printf("%c", character); }

// Libraries guard the status flags with these, and a device has none.
int feclearexcept(int) { return 0; }
int fegetexceptflag(void *, int) { return 0; }
int fesetexceptflag(const void *, int) { return 0; }

void *malloc(size_t size);
void free(void *memory);
// NOLINTNEXTLINE: the C library chose the name.
[[noreturn]] void __assert_fail(const char *what, const char *file,
                                unsigned line, const char *function);

void *calloc(size_t count, size_t size) {
  size_t bytes = 0;
  void *memory =
      __builtin_mul_overflow(count, size, &bytes) ? nullptr : malloc(bytes);
  return memory ? __builtin_memset(memory, 0, bytes) : nullptr;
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

void *operator new(size_t size, const std::nothrow_t &) noexcept {
  return malloc(size);
}

void *operator new(size_t size) {
  void *memory = malloc(size == 0 ? 1 : size);
  if (!memory)
    __assert_fail("the device's heap is exhausted", "", 0, "");
  return memory;
}

void *operator new[](size_t size) { return operator new(size); }
void operator delete(void *memory) noexcept { free(memory); }
void operator delete[](void *memory) noexcept { free(memory); }
void operator delete(void *memory, size_t) noexcept { free(memory); }
void operator delete[](void *memory, size_t) noexcept { free(memory); }

// NOLINTNEXTLINE: the standard library would define it.
const std::nothrow_t std::nothrow{};
