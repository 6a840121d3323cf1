//===- update.h - Checked updates of narrowed integers ----------*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_UPDATE_H
#define GPU_REWRITE_STORAGE_UPDATE_H
#include "fit.h"

// Updates a 32-bit element in 64 bits, and checks that the result fits.
#define GPURW_CHECKED(...) gpurw_check((__VA_ARGS__), __FILE__, __LINE__)

template <class Narrow, class Wide> struct gpurw_checked {
  Narrow &element;
  const char *file;
  int line;

  GPURW_ANYWHERE Wide set(Wide value) const {
    if (value != (Wide)(Narrow)value)
      gpurw_unfit(file, line);
    element = (Narrow)value;
    return value;
  }
#define GPURW_UPDATE(op)                                                       \
  template <class T> GPURW_ANYWHERE Wide operator op(const T &other) const {   \
    Wide value = element;                                                      \
    return set(value op other);                                                \
  }
  // clang-format off
  GPURW_UPDATE(+=) GPURW_UPDATE(-=) GPURW_UPDATE(*=) GPURW_UPDATE(/=)
  GPURW_UPDATE(%=) GPURW_UPDATE(&=) GPURW_UPDATE(|=) GPURW_UPDATE(^=)
  GPURW_UPDATE(<<=) GPURW_UPDATE(>>=)
#undef GPURW_UPDATE
  GPURW_ANYWHERE Wide operator++() const { return *this += 1; }
  // clang-format on
  GPURW_ANYWHERE Wide operator--() const { return *this -= 1; }
  GPURW_ANYWHERE Wide operator++(int) const { return ++*this - 1; }
  GPURW_ANYWHERE Wide operator--(int) const { return --*this + 1; }
};

static inline GPURW_ANYWHERE gpurw_checked<int, long long>
gpurw_check(int &element, const char *file, int line) {
  return {element, file, line};
}

static inline GPURW_ANYWHERE gpurw_checked<unsigned, unsigned long long>
gpurw_check(unsigned &element, const char *file, int line) {
  return {element, file, line};
}
#endif
