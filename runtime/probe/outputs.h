//===- outputs.h - The buffers that a launch may write ----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_PROBE_OUTPUTS_H
#define GPU_REWRITE_RUNTIME_PROBE_OUTPUTS_H

#include "probe.h"
#include <map>
#include <string>
#include <vector>

namespace gpurw::probe {

struct variable {
  const void *handle;
  std::size_t bytes;
  locator locate;

  /// Null if the device does not have it.
  const char *find() const;
};

using variables = std::map<std::string, variable>;

/// One line of a kernel's description.
struct output {
  struct hop {
    std::ptrdiff_t offset = 0;
    std::ptrdiff_t stride = 0;
  };

  explicit output(const std::string &line);

  int parameter = -1;
  std::string symbol;
  std::ptrdiff_t element_bytes = 1;
  std::vector<hop> hops;
  std::string label;
};

struct buffer {
  const output *source;
  /// Among those that the hops lead to.
  std::size_t number;
  const char *pointer;
  extent bytes;
};

/// A buffer is an allocation, or the part of one up to the next buffer. One
/// that is not found is empty.
std::vector<buffer> find_buffers(const std::vector<output> &outputs,
                                 void *const *arguments, const variables &known,
                                 memory &device);

} // namespace gpurw::probe

#endif // GPU_REWRITE_RUNTIME_PROBE_OUTPUTS_H
