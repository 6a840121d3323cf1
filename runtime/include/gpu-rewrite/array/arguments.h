//===- arguments.h - How a launch passes its arguments ----------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_ARGUMENTS_H
#define GPU_REWRITE_RUNTIME_ARRAY_ARGUMENTS_H

#include <gpu-rewrite/array/dense.h>
#include <gpu-rewrite/array/item.h>

namespace gpurw {

/// An argument of `launch` that becomes a `span<T>` of each group's own. Its
/// elements start undefined. Without a shape it has the group's.
template <class T> class shared {
  static_assert(std::is_trivially_copyable_v<T> &&
                    alignof(T) <= max_closure_alignment,
                "shared memory holds numbers and plain structs");

public:
  shared() = default;
  explicit shared(const shape &extents) : extents_(extents) {}
  template <class... Extents, detail::if_integers<Extents...> = 0>
  explicit shared(Extents... extents) : extents_(shape(extents...)) {}

  const std::optional<shape> &extents() const { return extents_; }

private:
  std::optional<shape> extents_;
};

namespace detail {

inline span_layout to_span_layout(const layout &order) {
  const std::optional<std::ptrdiff_t> flat = order.find_flat_stride();
  span_layout made{{},
                   {},
                   static_cast<std::ptrdiff_t>(order.extents.size()),
                   flat.value_or(0),
                   static_cast<std::uint32_t>(order.extents.rank()),
                   flat.has_value()};
  std::copy(order.extents.begin(), order.extents.end(), made.extents);
  std::copy_n(order.strides, max_rank, made.strides);
  return made;
}

inline std::size_t check_shared_bytes(std::size_t bytes) {
  if (bytes > max_shared_bytes)
    throw error("gpurw: a group needs " + std::to_string(bytes) +
                " bytes of shared memory, and " +
                std::to_string(max_shared_bytes) + " are allowed");
  return bytes;
}

/// What the arguments ask of a launch.
struct needs {
  placement place;
  std::size_t shared_bytes = 0;
  std::size_t shared_bytes_per_item = 0;
};

struct sender {
  job &work;
  const shape &group;
  std::size_t shared_bytes = 0;
};

/// `sent` travels in the closure, and its `get` gives the function's argument.
template <class Given> struct argument {
  static_assert(!is_expression<std::remove_const_t<Given>>,
                "assign an expression to an array before launching on it");
  using callable = decltype(to_callable(std::declval<Given &>()));

  struct sent {
    const callable &get() const { return value; }
    callable value;
  };
  static void add_to(needs &, Given &) {}
  static sent send(sender &, Given &given) {
    return {for_kernel(to_callable(given))};
  }
};

template <class T> struct array_argument {
  struct sent {
    const span<T> &get() const { return elements; }
    span<T> elements;
  };
  template <class Array> static void add_to(needs &all, const Array &given) {
    all.place.add(given.elements());
  }
  template <class Array> static sent send(sender &to, const Array &given) {
    char *first = to.work.reach(given.elements(), !std::is_const_v<T>);
    return {
        {reinterpret_cast<T *>(first), to_span_layout(given.elements().order)}};
  }
};

template <class T> struct argument<array<T>> : array_argument<T> {};
template <class T> struct argument<const array<T>> : array_argument<const T> {};
template <class T> struct argument<view<T>> : array_argument<T> {};
template <class T> struct argument<const view<T>> : array_argument<T> {};

template <class T> struct argument<shared<T>> {
  struct sent {
    span<T> get() const {
      return {
          reinterpret_cast<T *>(static_cast<char *>(group_memory()) + offset),
          order};
    }
    span_layout order;
    std::size_t offset;
  };
  static void add_to(needs &all, const shared<T> &given) {
    all.shared_bytes += alignof(T);
    if (given.extents())
      all.shared_bytes += find_bytes(*given.extents());
    else
      all.shared_bytes_per_item += sizeof(T);
  }
  static sent send(sender &to, const shared<T> &given) {
    const shape &extents = given.extents() ? *given.extents() : to.group;
    const std::size_t offset =
        (to.shared_bytes + alignof(T) - 1) / alignof(T) * alignof(T);
    to.shared_bytes = offset + find_bytes(extents);
    return {to_span_layout(layout::dense(extents)), offset};
  }

private:
  static std::size_t find_bytes(const shape &extents) {
    return check_shared_bytes(checked_product(extents.size(), sizeof(T)));
  }
};
template <class T> struct argument<const shared<T>> : argument<shared<T>> {};

template <class T> inline constexpr bool is_shared = false;
template <class T> inline constexpr bool is_shared<shared<T>> = true;

} // namespace detail
} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_ARGUMENTS_H
