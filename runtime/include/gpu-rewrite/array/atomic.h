//===- atomic.h - Atomic updates in a kernel --------------------*- C++ -*-===//
//
// Each takes a number of 4 or 8 bytes in an array or in shared memory, and
// returns its old value. None orders other memory.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_ATOMIC_H
#define GPU_REWRITE_RUNTIME_ARRAY_ATOMIC_H

#include <atomic>
#include <gpu-rewrite/array/ranges.h>

namespace gpurw {
namespace detail {

template <class T> std::atomic<T> &as_atomic(T &target) {
  static_assert(std::is_arithmetic_v<T> && !std::is_const_v<T> &&
                    (sizeof(T) == 4 || sizeof(T) == 8) &&
                    sizeof(std::atomic<T>) == sizeof(T),
                "an atomic update takes a writable number of 4 or 8 bytes");
  return reinterpret_cast<std::atomic<T> &>(target);
}

template <class T, class Update> T update(T &target, Update next) {
  T old = as_atomic(target).load(std::memory_order_relaxed);
  while (!as_atomic(target).compare_exchange_weak(old, next(old),
                                                  std::memory_order_relaxed)) {
  }
  return old;
}

} // namespace detail

// Clang has an instruction for each, where standard C++17 has only a loop.
#ifdef __GPU_REWRITE__
#define GPURW_ATOMIC(name, result)                                             \
  template <class T> T atomic_##name(T &target, detail::same_t<T> value) {     \
    static_cast<void>(detail::as_atomic(target));                              \
    return __atomic_fetch_##name(&target, value, __ATOMIC_RELAXED);            \
  }
#else
#define GPURW_ATOMIC(name, result)                                             \
  template <class T> T atomic_##name(T &target, detail::same_t<T> value) {     \
    return detail::update(target, [=](T old) -> T { return result; });         \
  }
#endif

GPURW_ATOMIC(add, old + value)
GPURW_ATOMIC(min, value < old ? value : old)
GPURW_ATOMIC(max, old < value ? value : old)
GPURW_ATOMIC(and, old &value)
GPURW_ATOMIC(or, old | value)
GPURW_ATOMIC(xor, old ^ value)
#undef GPURW_ATOMIC

template <class T> T atomic_exchange(T &target, detail::same_t<T> value) {
#ifdef __GPU_REWRITE__
  static_cast<void>(detail::as_atomic(target));
  T old;
  __atomic_exchange(&target, &value, &old, __ATOMIC_RELAXED);
  return old;
#else
  return detail::as_atomic(target).exchange(value, std::memory_order_relaxed);
#endif
}

/// Stores `value` if the target has the bits of `expected`.
template <class T>
T atomic_compare_exchange(T &target, detail::same_t<T> expected,
                          detail::same_t<T> value) {
#ifdef __GPU_REWRITE__
  static_cast<void>(detail::as_atomic(target));
  __atomic_compare_exchange(&target, &expected, &value, /*weak=*/false,
                            __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#else
  detail::as_atomic(target).compare_exchange_strong(expected, value,
                                                    std::memory_order_relaxed);
#endif
  return expected;
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_ATOMIC_H
