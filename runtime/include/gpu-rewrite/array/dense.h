//===- dense.h - The array that owns its elements ---------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_DENSE_H
#define GPU_REWRITE_RUNTIME_ARRAY_DENSE_H

#include <gpu-rewrite/array/view.h>

namespace gpurw {

/// A dense, row-major array in a device's memory. Copies are deep.
template <class T> class array : public detail::readable<T> {
  using base = detail::readable<T>;
  using region = detail::region;

  /// A template, so that a list in braces is taken for the values.
  template <class Shape>
  using if_shape = std::enable_if_t<std::is_same_v<Shape, gpurw::shape>, int>;

public:
  array() = default;

  /// Each element is `value`.
  explicit array(std::size_t count, const T &value = T{})
      : array(gpurw::shape(count), value) {}
  template <class Shape, if_shape<Shape> = 0>
  explicit array(const Shape &extents, const T &value = T{})
      : base(make(extents)) {
    detail::fill_dense(this->elements(), &value);
  }

  array(std::initializer_list<T> values) : base(make(values.size())) {
    upload(values.begin());
  }

  /// Uploads. Values of another type are converted, and must fit.
  explicit array(const std::vector<T> &values) : array(values.size(), values) {}
  template <class From>
  explicit array(const std::vector<From> &values)
      : array(values.size(), values) {}
  template <class From = T>
  array(const gpurw::shape &extents, const std::vector<From> &values)
      : base(make(extents)) {
    upload(values);
  }

  /// Runs an expression or copies a view, converting each element to `T`.
  template <class Source, detail::if_expression<Source> = 0>
  array(const Source &source) // NOLINT(google-explicit-constructor)
      : base(detail::evaluate<T>(source.operand())) {}

  /// For the library itself.
  template <class Region,
            std::enable_if_t<std::is_same_v<Region, region>, int> = 0>
  explicit array(Region &&dense) : base(std::forward<Region>(dense)) {}

  // NOLINTNEXTLINE(bugprone-copy-constructor-init): the copy is deep.
  array(const array &other)
      : base(region::make(other.elements().get_place(), other.shape(),
                          sizeof(T))) {
    detail::copy_dense(this->elements(), other.elements());
  }
  array(array &&other) noexcept
      : base(std::exchange(other.own_elements(), {})) {}
  ~array() = default;

  /// An array of the same shape keeps its memory and its device. Otherwise it
  /// gets new memory, and its views keep the old.
  array &operator=(const array &other) {
    if (this == &other)
      return *this;
    if (this->shape() != other.shape())
      return *this = array(other);
    detail::copy_dense(this->elements(), other.elements());
    return *this;
  }
  /// Likewise. `source` may read this array.
  template <class Source, detail::if_expression<Source> = 0>
  array &operator=(const Source &source) {
    if (this->shape() != source.shape())
      return *this = array(source);
    detail::assign<T>(this->elements(), source.operand());
    return *this;
  }
  template <class Number, std::enable_if_t<detail::is_number<Number>, int> = 0>
  array &operator=(const Number &value) {
    whole().assign(value);
    return *this;
  }
  array &operator=(array &&other) noexcept {
    this->own_elements() = std::exchange(other.own_elements(), {});
    return *this;
  }

  // These are as in a view.

  void fill(const T &value) { whole().fill(value); }
  template <class... Indices> void set(const T &value, Indices... indices) {
    whole().set(value, indices...);
  }
  template <class From> void upload(const From *values) {
    base::copy_in(this->elements(), values);
  }
  template <class From> void upload(const std::vector<From> &values) {
    base::copy_in(this->elements(), base::first_of(values, this->shape()));
  }

  template <class... Parts> view<T> slice(const Parts &...parts) {
    return whole().slice(parts...);
  }
  template <class... Parts> view<const T> slice(const Parts &...parts) const {
    return whole().slice(parts...);
  }
  view<T> reshape(const open_shape &to) { return whole().reshape(to); }
  view<const T> reshape(const open_shape &to) const {
    return whole().reshape(to);
  }
  view<T> permute(const axes &order) { return whole().permute(order); }
  view<const T> permute(const axes &order) const {
    return whole().permute(order);
  }
  view<T> transpose() { return whole().transpose(); }
  view<const T> transpose() const { return whole().transpose(); }
  view<const T> broadcast_to(const gpurw::shape &to) const {
    return whole().broadcast_to(to);
  }
  T *data() { return this->expose(/*writes=*/true); }
  const T *data() const { return this->expose(/*writes=*/false); }

  void download(T *to) const { base::copy_out(this->elements(), to); }
  std::vector<T> to_vector() const { return base::list(this->elements()); }
  array to(device &where) const {
    return base::copy_to(this->elements(), where);
  }

private:
  static region make(const gpurw::shape &extents) {
    return region::make(detail::default_place(
                            detail::checked_product(extents.size(), sizeof(T))),
                        extents, sizeof(T));
  }

  view<T> whole() { return *this; }
  view<const T> whole() const { return *this; }
};

template <class Source, detail::if_expression<Source> = 0>
array(const Source &) -> array<typename Source::value_type>;

template <class T> array<T> full(const shape &extents, const T &value) {
  return array<T>(extents, value);
}
template <class T> array<T> zeros(const shape &extents) {
  return array<T>(extents);
}
template <class T> array<T> ones(const shape &extents) {
  return array<T>(extents, T(1));
}

/// An array whose elements are yet to be written.
template <class T> array<T> uninitialized(const shape &extents) {
  const std::size_t bytes = detail::checked_product(extents.size(), sizeof(T));
  return array<T>(
      detail::region::make(detail::default_place(bytes), extents, sizeof(T)));
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_DENSE_H
