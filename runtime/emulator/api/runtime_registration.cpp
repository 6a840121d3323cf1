//===- runtime_registration.cpp - What compiled code calls before main ----===//

#include "runtime.h"
#include <algorithm>

namespace gpurw::emulator {
namespace {

/// The device code of one file, or of all that were linked. It is loaded when
/// it is first needed.
struct unit {
  /// The module that has `name`, if any has.
  module &get(std::string_view name) {
    if (loaded.empty())
      loaded = device::get().load(ptx::image::split(data));
    require(!loaded.empty(), status::invalid_image);
    const auto found = std::ranges::find_if(
        loaded, [&](const module *each) { return each->defines(name); });
    return found != loaded.end() ? **found : *loaded.front();
  }

  const void *data;
  std::vector<module *> loaded{};
  /// Where the host keeps the address of each `__managed__` variable.
  std::map<void **, std::string> managed{};
};

struct entity {
  unit *owner;
  std::string name;
};

struct registry {
  static registry &get() {
    static auto *const only = new registry;
    return *only;
  }

  std::list<unit> units;
  std::map<const void *, entity> kernels;
  std::map<const void *, entity> variables;
};

unit &unit_of(void **handle) { return *reinterpret_cast<unit *>(handle); }

} // namespace

kernel &find_kernel(const void *host_function) {
  const auto &kernels = registry::get().kernels;
  const auto found = kernels.find(host_function);
  if (found == kernels.end())
    throw failure(status::invalid_device_function,
                  "the address is not a kernel's");
  const auto &[owner, name] = found->second;
  kernel *code = owner->get(name).find_kernel(name);
  if (code == nullptr)
    throw failure(status::invalid_device_function,
                  "the program's PTX lacks the kernel '" + demangle(name) +
                      "'");
  return *code;
}

const region &find_symbol(const void *host_variable) {
  const auto &variables = registry::get().variables;
  const region *place = device::get().allocations().find(host_variable);
  // The host knows a managed variable by its true address.
  if (place != nullptr && place->kind == memory_kind::managed_variable)
    return *place;
  const auto found = variables.find(host_variable);
  place = found == variables.end()
              ? nullptr
              : found->second.owner->get(found->second.name)
                    .find_variable(found->second.name);
  if (place == nullptr)
    throw failure(
        status::invalid_symbol,
        "the address is not that of a __device__ or __constant__ variable");
  return *place;
}

} // namespace gpurw::emulator

using namespace gpurw::emulator;

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void **__cudaRegisterFatBinary(void *data) {
  // A damaged image is reported when something in it is used.
  enter("", needs::nothing, [&](device &gpu) {
    for (const ptx::image &part : ptx::image::split(data))
      gpu.note_image(part);
  });
  const std::scoped_lock hold(device_lock());
  return reinterpret_cast<void **>(
      &registry::get().units.emplace_back(unit{data}));
}

void __cudaRegisterFatBinaryEnd(void **) {}

/// The code stays, for destructors that run later.
void __cudaUnregisterFatBinary(void **) {}

void __cudaRegisterFunction(void **handle, const char *host_function, char *,
                            const char *name, int, uint3 *, uint3 *, dim3 *,
                            dim3 *, int *) {
  const std::scoped_lock hold(device_lock());
  registry::get().kernels[host_function] = {&unit_of(handle), name};
}

void __cudaRegisterVar(void **handle, char *host_variable, char *,
                       const char *name, int, size_t, int, int) {
  const std::scoped_lock hold(device_lock());
  registry::get().variables[host_variable] = {&unit_of(handle), name};
}

void __cudaRegisterManagedVar(void **handle, void **host_pointer, char *,
                              const char *name, int, size_t, int, int) {
  const std::scoped_lock hold(device_lock());
  unit_of(handle).managed[host_pointer] = name;
}

/// Called before the host first touches a managed variable.
char __cudaInitModule(void **handle) {
  unit &owner = unit_of(handle);
  const auto publish = [&](device &) {
    for (const auto &[host_pointer, name] : owner.managed)
      if (const region *place = owner.get(name).find_variable(name))
        *host_pointer = place->data;
  };
  // The caller goes on to follow those pointers, whatever the result.
  if (runtime_call(publish, needs::nothing) != cudaSuccess)
    std::exit(std::max(overriding_exit_status(), 1));
  return 1;
}
}
// NOLINTEND(bugprone-reserved-identifier)
