//===- nvcc_compat.h - What nvcc has and Clang lacks ------------*- C++ -*-===//
//
// Included ahead of every CUDA file. Users ship what nvcc makes of their code,
// so where the two compilers disagree on a meaning, this gives nvcc's.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RESOURCES_NVCC_COMPAT_H
#define GPU_REWRITE_RESOURCES_NVCC_COMPAT_H

#pragma clang system_header

// nvcc has `assert`, `clock`, `new`, `isfinite` and their kin without an
// include.
#include <assert.h>
#include <math.h>
#include <new>
#include <time.h>

#define GPURW_DEVICE static __device__ __inline__ __attribute__((always_inline))

// Clang defines this as nothing, which `#if` cannot take.
#undef __CUDACC__
#define __CUDACC__ 1

#ifdef GPURW_EXTENDED_LAMBDA
#define __CUDACC_EXTENDED_LAMBDA__ 1
#include <functional>
#include <utility>
#endif

// Stand-ins for `__shared__` and `static` on an object with a constructor.
#define GPURW_SHRD __attribute__((annotate("gpurw.shared")))
#define GPURWS
// The same for the attribute `managed`.
#define GPURW_M device, section("gpurw.managed")

// Clang leaves this defined, and nvcc does not.
#undef __USE_FAST_MATH__

// Cooperative groups trust only nvcc to have these.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
#endif

// Clang ignores this attribute. The section marks the variable for gpu-rewrite.
#undef __managed__
#define __managed__ __device__ __attribute__((section("gpurw.managed")))

// Clang keeps `pow(float, int)` in float; the standard and nvcc go to double.
// Of two equally good overloads, the one with a true `enable_if` is chosen.
GPURW_DEVICE double pow(float base, int exponent)
    __attribute__((enable_if(true, ""))) {
  return pow(static_cast<double>(base), static_cast<double>(exponent));
}
GPURW_DEVICE double pow(double base, int exponent)
    __attribute__((enable_if(true, ""))) {
  return pow(base, static_cast<double>(exponent));
}
namespace std {
using ::pow;
} // namespace std

extern "C" __device__ float __nv_fast_tanhf(float);
GPURW_DEVICE float __tanhf(float x) { return __nv_fast_tanhf(x); }

// Clang declares these two for the device, and never defines them.
GPURW_DEVICE double nan(const char *) { return __builtin_nan(""); }
GPURW_DEVICE float nanf(const char *) { return __builtin_nanf(""); }

extern "C" {
__device__ inline unsigned short __nv_bswap16_impl(unsigned short x) {
  return __builtin_bswap16(x);
}
__device__ inline unsigned __nv_bswap32_impl(unsigned x) {
  return __builtin_bswap32(x);
}
__device__ inline unsigned long long __nv_bswap64_impl(unsigned long long x) {
  return __builtin_bswap64(x);
}
}

// Clang has CUDA's `min` and `max` on the device only.
namespace gpurw_compat {
template <class T> T least(T a, T b) { return b < a ? b : a; }
template <class T> T most(T a, T b) { return b > a ? b : a; }
inline float least(float a, float b) { return ::fminf(a, b); }
inline float most(float a, float b) { return ::fmaxf(a, b); }
inline double least(double a, double b) { return ::fmin(a, b); }
inline double most(double a, double b) { return ::fmax(a, b); }
} // namespace gpurw_compat
#define GPURW_HOST_MIN_MAX(prefix, Result, A, B)                               \
  static inline __host__ Result prefix##min(A a, B b) {                        \
    return gpurw_compat::least((Result)a, (Result)b);                          \
  }                                                                            \
  static inline __host__ Result prefix##max(A a, B b) {                        \
    return gpurw_compat::most((Result)a, (Result)b);                           \
  }
#define GPURW_HOST_MIN_MAX_PAIR(Lesser, Greater)                               \
  GPURW_HOST_MIN_MAX(, Lesser, Lesser, Lesser)                                 \
  GPURW_HOST_MIN_MAX(, Greater, Lesser, Greater)                               \
  GPURW_HOST_MIN_MAX(, Greater, Greater, Lesser)                               \
  GPURW_HOST_MIN_MAX(, Greater, Greater, Greater)
GPURW_HOST_MIN_MAX_PAIR(int, unsigned)
GPURW_HOST_MIN_MAX_PAIR(long, unsigned long)
GPURW_HOST_MIN_MAX_PAIR(long long, unsigned long long)
GPURW_HOST_MIN_MAX_PAIR(float, double)
GPURW_HOST_MIN_MAX(u, unsigned, unsigned, unsigned)
GPURW_HOST_MIN_MAX(ll, long long, long long, long long)
GPURW_HOST_MIN_MAX(ull, unsigned long long, unsigned long long,
                   unsigned long long)
#undef GPURW_HOST_MIN_MAX_PAIR
#undef GPURW_HOST_MIN_MAX

// Loads and stores with a cache hint, for any type of 1, 2, 4, 8 or 16 bytes.
namespace gpurw_compat {
template <unsigned Size> struct Bits;
template <> struct Bits<1> {
  typedef unsigned char Type;
};
template <> struct Bits<2> {
  typedef unsigned short Type;
};
template <> struct Bits<4> {
  typedef unsigned Type;
};
template <> struct Bits<8> {
  typedef unsigned long long Type;
};
template <> struct Bits<16> {
  typedef ulonglong2 Type;
};
template <class T> struct Same {
  typedef T Type;
};
} // namespace gpurw_compat

#define GPURW_ACCESS(name, hint, Type, Register, suffix, letter)               \
  GPURW_DEVICE void store_##name(void *to, Type value) {                       \
    asm("st.global." hint suffix " [%0], %1;" ::"l"(to),                       \
        letter(Register(value))                                                \
        : "memory");                                                           \
  }                                                                            \
  GPURW_DEVICE void load_##name(const void *from, Type &value) {               \
    Register loaded;                                                           \
    asm volatile("ld.global." hint suffix " %0, [%1];"                         \
                 : "=" letter(loaded)                                          \
                 : "l"(from)                                                   \
                 : "memory");                                                  \
    value = Type(loaded);                                                      \
  }
#define GPURW_HINT(name, hint)                                                 \
  namespace gpurw_compat {                                                     \
  typedef unsigned char Byte;                                                  \
  typedef unsigned short Short;                                                \
  typedef unsigned long long Long;                                             \
  GPURW_ACCESS(name, hint, Byte, Short, ".b8", "h")                            \
  GPURW_ACCESS(name, hint, Short, Short, ".b16", "h")                          \
  GPURW_ACCESS(name, hint, unsigned, unsigned, ".b32", "r")                    \
  GPURW_ACCESS(name, hint, Long, Long, ".b64", "l")                            \
  GPURW_DEVICE void store_##name(void *to, ulonglong2 value) {                 \
    asm("st.global." hint ".v2.b64 [%0], {%1, %2};" ::"l"(to), "l"(value.x),   \
        "l"(value.y)                                                           \
        : "memory");                                                           \
  }                                                                            \
  GPURW_DEVICE void load_##name(const void *from, ulonglong2 &value) {         \
    asm volatile("ld.global." hint ".v2.b64 {%0, %1}, [%2];"                   \
                 : "=l"(value.x), "=l"(value.y)                                \
                 : "l"(from)                                                   \
                 : "memory");                                                  \
  }                                                                            \
  }
#define GPURW_HINTED_STORE(name)                                               \
  GPURW_HINT(name, #name)                                                      \
  template <class T>                                                           \
  GPURW_DEVICE void __st##name(T *to,                                          \
                               typename gpurw_compat::Same<T>::Type value) {   \
    gpurw_compat::store_##name(                                                \
        to, __builtin_bit_cast(typename gpurw_compat::Bits<sizeof(T)>::Type,   \
                               value));                                        \
  }
#define GPURW_HINTED_LOAD(name)                                                \
  GPURW_HINT(name, #name)                                                      \
  template <class T> GPURW_DEVICE T __ld##name(const T *from) {                \
    typename gpurw_compat::Bits<sizeof(T)>::Type bits;                         \
    gpurw_compat::load_##name(from, bits);                                     \
    return __builtin_bit_cast(T, bits);                                        \
  }
GPURW_HINTED_STORE(cg)
GPURW_HINTED_STORE(cs)
GPURW_HINTED_STORE(wb)
GPURW_HINTED_LOAD(ca)
GPURW_HINTED_LOAD(lu)
#undef GPURW_HINTED_LOAD
#undef GPURW_HINTED_STORE
#undef GPURW_HINT
#undef GPURW_ACCESS

// nvcc's built-in atomics. Each is done at system scope, which is never weaker
// than the scope that was asked for.
enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

template <class T>
GPURW_DEVICE T __nv_atomic_load_n(T *from, int order,
                                  int = __NV_THREAD_SCOPE_SYSTEM) {
  return __atomic_load_n(from, order);
}
template <class T>
GPURW_DEVICE void
__nv_atomic_store_n(T *to, typename gpurw_compat::Same<T>::Type value,
                    int order, int = __NV_THREAD_SCOPE_SYSTEM) {
  __atomic_store_n(to, value, order);
}
GPURW_DEVICE void __nv_atomic_thread_fence(int order,
                                           int = __NV_THREAD_SCOPE_SYSTEM) {
  __atomic_thread_fence(order);
}
#define GPURW_ATOMIC_UPDATE(name)                                              \
  template <class T>                                                           \
  GPURW_DEVICE T __nv_atomic_##name(                                           \
      T *at, typename gpurw_compat::Same<T>::Type value, int order,            \
      int = __NV_THREAD_SCOPE_SYSTEM) {                                        \
    return __atomic_##name(at, value, order);                                  \
  }
GPURW_ATOMIC_UPDATE(exchange_n)
GPURW_ATOMIC_UPDATE(fetch_add)
GPURW_ATOMIC_UPDATE(fetch_sub)
GPURW_ATOMIC_UPDATE(fetch_and)
GPURW_ATOMIC_UPDATE(fetch_or)
GPURW_ATOMIC_UPDATE(fetch_xor)
GPURW_ATOMIC_UPDATE(fetch_min)
GPURW_ATOMIC_UPDATE(fetch_max)
#undef GPURW_ATOMIC_UPDATE
#define GPURW_PRELUDE_HAS_ENDED
#undef GPURW_DEVICE

#endif // GPU_REWRITE_RESOURCES_NVCC_COMPAT_H
