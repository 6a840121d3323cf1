//===- module.h - A loaded module -------------------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_MODULE_H
#define GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_MODULE_H

#include "../ptx/image.h"
#include "code.h"
#include "memory.h"

namespace gpurw::emulator {

class module {
public:
  /// Parses the PTX, and gives its variables their places. `link` must follow.
  module(const ptx::image &image, memory &global);
  module(const module &) = delete;
  module &operator=(const module &) = delete;
  ~module();

  /// Lets `all` use what the others define, and gives variables their initial
  /// values.
  static void link(const std::vector<module *> &all);

  /// The linked module whose definition `name` means here. This one if there is
  /// none.
  module &find_definer(std::string_view name) const;
  /// The linked module whose text has `part`.
  const module &find_holder(std::string_view part) const;
  bool defines(std::string_view name) const {
    return find_linkage(name).has_value();
  }

  const ptx::module &syntax() const { return syntax_; }

  /// Decodes the kernel the first time. Null if there is none of that name.
  kernel *find_kernel(std::string_view name);
  const region *find_variable(std::string_view name) const;
  /// Follows aliases.
  const ptx::function *find_function(std::string_view name) const;

  /// The address of a function, or of a global or constant variable.
  std::optional<std::uint64_t> address_of(std::string_view name) const;
  /// The functions whose address a linked module takes, by that address.
  std::map<std::uint64_t, const ptx::function *> find_indirect_callees() const;

  std::size_t constant_size() const;
  /// Gives variables and the attributes of kernels their initial values again.
  void reset();

private:
  std::optional<ptx::linkage> find_linkage(std::string_view name) const;
  void release_variables();

  /// Keeps the addresses of functions apart from those in other modules.
  std::uint64_t id_;
  ptx::module syntax_;
  memory &global_;
  std::vector<module *> linked_{this};
  std::map<std::string, unsigned, std::less<>> register_counts_;
  std::map<std::string_view, const region *> variables_;
  std::map<std::string_view, kernel> kernels_;
};

/// The name as in the source, without result or parameters.
std::string demangle(std::string_view symbol);

} // namespace gpurw::emulator

#endif // GPU_REWRITE_RUNTIME_EMULATOR_MACHINE_MODULE_H
