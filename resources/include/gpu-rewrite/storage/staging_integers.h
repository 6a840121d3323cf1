//===- staging_integers.h - The same for integers ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_STAGING_INTEGERS_H
#define GPU_REWRITE_STORAGE_STAGING_INTEGERS_H
#include "fit.h"
#include "staging.h"

template <> struct gpurw_narrow<long long> {
  static int from(long long value) {
    return gpurw_fit_int(value, "in a copy", 0);
  }
};
template <> struct gpurw_narrow<unsigned long long> {
  static unsigned from(unsigned long long value) {
    return gpurw_fit_unsigned(value, "in a copy", 0);
  }
};
#endif
