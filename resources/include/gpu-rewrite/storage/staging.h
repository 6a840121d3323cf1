//===- staging.h - Numbers on their way to another width --------*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_STAGING_H
#define GPU_REWRITE_STORAGE_STAGING_H
#include <cstring>
#include <vector>

template <class Wide> struct gpurw_narrow {
  static float from(Wide value) { return (float)value; }
};

// Converts between arrays of Wide and their 32-bit form.
template <class Wide> struct gpurw_staging {
  typedef decltype(gpurw_narrow<Wide>::from(0)) Narrow;
  std::vector<Narrow> values;

  explicit gpurw_staging(size_t wide_bytes)
      : values(wide_bytes / sizeof(Wide)) {}
  size_t bytes() const { return values.size() * sizeof(Narrow); }
  static void narrow(Narrow *to, const void *from, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      Wide value;
      std::memcpy(&value, (const Wide *)from + i, sizeof value);
      to[i] = gpurw_narrow<Wide>::from(value);
    }
  }
  static void widen(void *to, const Narrow *from, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      Wide value = from[i];
      std::memcpy((Wide *)to + i, &value, sizeof value);
    }
  }
  void read(const void *wide) { narrow(values.data(), wide, values.size()); }
  void write(void *wide) const { widen(wide, values.data(), values.size()); }
};
#endif
