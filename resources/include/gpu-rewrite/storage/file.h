//===- file.h - Files that keep their format --------------------*- C++ -*-===//

#ifndef GPU_REWRITE_STORAGE_FILE_H
#define GPU_REWRITE_STORAGE_FILE_H
#include "staging.h"
#include <cstdio>

// The file has Wide and memory 32 bits. The size is in the file's bytes.
template <class Wide>
size_t gpurw_fwrite(const void *from, size_t size, size_t count, FILE *file) {
  typedef gpurw_staging<Wide> Staging;
  std::vector<Wide> wide(size * count / sizeof(Wide) + 1);
  Staging::widen(wide.data(), (const typename Staging::Narrow *)from,
                 wide.size() - 1);
  return std::fwrite(wide.data(), size, count, file);
}

template <class Wide>
size_t gpurw_fread(void *to, size_t size, size_t count, FILE *file) {
  typedef gpurw_staging<Wide> Staging;
  std::vector<Wide> wide(size * count / sizeof(Wide) + 1);
  size_t bytes = std::fread(wide.data(), 1, size * count, file);
  Staging::narrow((typename Staging::Narrow *)to, wide.data(),
                  bytes / sizeof(Wide));
  return size == 0 ? 0 : bytes / size;
}
#endif
