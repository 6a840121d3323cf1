//===- vector.h - Vectors that convert --------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_VECTOR_H
#define GPU_REWRITE_STORAGE_VECTOR_H
#include "staging.h"

template <class Wide, class Vector>
std::vector<typename gpurw_staging<Wide>::Narrow>
gpurw_narrowed(const Vector &wide) {
  gpurw_staging<Wide> staging(wide.size() * sizeof(Wide));
  staging.read(wide.data());
  return std::move(staging.values);
}

template <class Wide, class Vector>
std::vector<Wide> gpurw_widened(const Vector &narrow) {
  return std::vector<Wide>(narrow.begin(), narrow.end());
}
#endif
