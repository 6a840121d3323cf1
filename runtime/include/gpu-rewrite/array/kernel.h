//===- kernel.h - What the library asks of the compiler ---------*- C++ -*-===//
//
// A kernel's body is a plain struct. `start(row)` does what the items of a row
// have in common, and the body is called with that result and a column.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_KERNEL_H
#define GPU_REWRITE_RUNTIME_ARRAY_KERNEL_H

#include <gpu-rewrite/array/host_group.h>
#include <type_traits>

extern "C" {
// gpu-rewrite replaces each call of these six.

/// The address of the kernel's image.
const gpurw::kernel_image *
gpurw_kernel_image(void (*item)(const void *, std::size_t, std::size_t),
                   std::size_t closure_size, std::size_t closure_alignment,
                   bool has_groups) noexcept;
/// Ties the code of an expression to the user's line that led here.
void gpurw_expression(void (*code)()) noexcept;
/// Shows the rules which constants a launch passes.
void gpurw_closure(void (*item)(const void *, std::size_t, std::size_t),
                   const void *closure) noexcept;
/// Each function whose address leads here gets a number. `type` stands for its
/// C++ type.
void gpurw_offer_function(void (*function)(), const void *type) noexcept;
/// Negative for a function that has none.
int gpurw_function_number(void (*function)(), const void *type) noexcept;
/// A call of the result becomes a choice among direct calls.
void (*gpurw_numbered_function(int number, const void *type) noexcept)();

// In a kernel, each device has its own code for these two.
void gpurw_barrier() noexcept;
void *gpurw_group_memory() noexcept;
}

namespace gpurw::detail {

template <class Body>
void run_item(const void *closure, std::size_t column, std::size_t row) {
  const Body &body = *static_cast<const Body *>(closure);
  body(body.start(row), column);
}

template <class Body, bool HasGroups>
void run_row(const void *closure, std::size_t begin, std::size_t end,
             std::size_t row) {
  if constexpr (HasGroups) {
    host_group::run(&run_item<Body>, closure, end, row);
  } else {
    const Body &body = *static_cast<const Body *>(closure);
    const auto common = body.start(row);
    for (std::size_t column = begin; column < end; ++column)
      body(common, column);
  }
}

template <class Body, bool HasGroups = false> kernel make_kernel() {
  static std::atomic<float> cost{-1};
#ifdef __GPU_REWRITE__
  static_assert(
      std::is_trivially_copyable_v<Body>,
      "a kernel's captures are copied to the device byte by byte: capture "
      "numbers and plain structs by value, and pass arrays as arguments");
  static_assert(sizeof(Body) <= max_closure_size &&
                    alignof(Body) <= max_closure_alignment,
                "a kernel's captures must fit in 4000 bytes, with about 100 "
                "for each array, and be aligned to at most 64");
  return {nullptr,
          gpurw_kernel_image(&run_item<Body>, sizeof(Body), alignof(Body),
                             HasGroups),
          sizeof(Body), HasGroups, &cost};
#else
  return {&run_row<Body, HasGroups>, nullptr, sizeof(Body), HasGroups, &cost};
#endif
}

template <class Body> const void *as_closure(const Body *body) {
#ifdef __GPU_REWRITE__
  gpurw_closure(&run_item<Body>, body);
#endif
  return body;
}

inline void group_barrier() {
#ifdef __GPU_REWRITE__
  gpurw_barrier();
#else
  host_group::barrier();
#endif
}

inline void *group_memory() {
#ifdef __GPU_REWRITE__
  return gpurw_group_memory();
#else
  return host_group::memory();
#endif
}

/// A function's address means nothing to a GPU, so a kernel calls by number.
template <class Pointer> struct plain_function;

template <class Result, class... Parameters>
struct plain_function<Result (*)(Parameters...)> {
  Result operator()(Parameters... arguments) const {
#ifdef __GPU_REWRITE__
    return reinterpret_cast<decltype(pointer)>(gpurw_numbered_function(
        number, &type))(static_cast<Parameters &&>(arguments)...);
#else
    return pointer(static_cast<Parameters &&>(arguments)...);
#endif
  }

  static constexpr char type = 0;

  Result (*pointer)(Parameters...);
  int number;
};

template <class T> inline constexpr bool is_plain_function = false;
template <class T>
inline constexpr bool is_plain_function<plain_function<T>> = true;

/// What the library keeps of a lambda, a functor or a function.
template <class Function> Function to_callable(Function function) {
  return function;
}

template <class Result, class... Parameters>
plain_function<Result (*)(Parameters...)>
to_callable(Result (*function)(Parameters...)) {
#ifdef __GPU_REWRITE__
  gpurw_offer_function(reinterpret_cast<void (*)()>(function),
                       &plain_function<decltype(function)>::type);
#endif
  return {function, -1};
}

template <class Result, class... Parameters>
auto to_callable(Result (*function)(Parameters...) noexcept) {
  return to_callable(static_cast<Result (*)(Parameters...)>(function));
}

/// What travels in a kernel. Numbers hold only in the file that has the kernel.
template <class Function> Function for_kernel(Function function) {
  return function;
}

template <class Pointer>
plain_function<Pointer> for_kernel(plain_function<Pointer> function) {
#ifdef __GPU_REWRITE__
  function.number =
      gpurw_function_number(reinterpret_cast<void (*)()>(function.pointer),
                            &plain_function<Pointer>::type);
  if (function.number < 0)
    throw error("gpurw: the compiler could not tell which function a pointer "
                "holds, so it has no kernel; pass the function by name, in the "
                "file that runs it");
#endif
  return function;
}

/// A tuple that is trivially copyable if its members are.
template <std::size_t Index, class T> struct slot {
  T value;
};

template <class Indices, class... Types> struct indexed_pack;

template <std::size_t... Indices, class... Types>
struct indexed_pack<std::index_sequence<Indices...>, Types...>
    : slot<Indices, Types>... {};

template <class... Types>
using pack = indexed_pack<std::index_sequence_for<Types...>, Types...>;

template <std::size_t Index, class T>
const T &member(const slot<Index, T> &of) {
  return of.value;
}

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_KERNEL_H
