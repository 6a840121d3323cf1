//===- view.h - Strided parts of an array -----------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_VIEW_H
#define GPU_REWRITE_RUNTIME_ARRAY_VIEW_H

#include <gpu-rewrite/array/convert.h>
#include <gpu-rewrite/array/expression.h>

namespace gpurw {
namespace detail {

/// What arrays and views have in common: all that only reads.
template <class T> class readable {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 64,
                "elements are copied byte by byte, and aligned to at most 64");

public:
  using value_type = T;

  const gpurw::shape &shape() const { return region_.order.extents; }
  std::size_t rank() const { return shape().rank(); }
  std::size_t size() const { return shape().size(); }
  bool empty() const { return size() == 0; }
  /// A negative axis counts from the end.
  std::size_t extent(std::ptrdiff_t axis) const {
    return shape()[wrap_index(axis, rank(), "axis")];
  }
  /// In elements.
  std::ptrdiff_t stride(std::ptrdiff_t axis) const {
    return region_.order.strides[wrap_index(axis, rank(), "axis")];
  }
  bool is_contiguous() const { return region_.order.is_dense(); }
  device &get_device() const { return *region_.get_place().where; }

  /// Waits for the device, and copies one element to the host.
  template <class... Indices, if_integers<Indices...> = 0>
  T get(Indices... indices) const {
    const region element = find_element(indices...);
    alignas(T) unsigned char bytes[sizeof(T)];
    transfer(*element.memory, bytes, element.data, sizeof(T),
             copy_kind::download);
    return *std::launder(reinterpret_cast<T *>(bytes));
  }

  // The rest is for the library itself.

  const region &elements() const { return region_; }
  stored<T> operand() const { return {region_}; }

protected:
  readable() = default;
  explicit readable(region elements) : region_(std::move(elements)) {}

  region &own_elements() { return region_; }

  static array<T> copy_to(const region &dense, device &where) {
    region copy = region::make({&where, false}, dense.order.extents, sizeof(T));
    copy_dense(copy, dense);
    return array<T>(std::move(copy));
  }

  static void copy_out(const region &dense, void *to) {
    if (dense.size() > 0)
      transfer(*dense.memory, to, dense.data, dense.bytes(),
               copy_kind::download);
  }

  static std::vector<T> list(const region &dense) {
    std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>>
        values(dense.size());
    copy_out(dense, values.data());
    if constexpr (std::is_same_v<T, bool>)
      return {values.begin(), values.end()};
    else
      return values;
  }

  /// Checks and converts all of `values` before it writes any.
  template <class Iterator>
  static void copy_in(const region &dense, Iterator values) {
    if (dense.size() == 0)
      return;
    if constexpr (std::is_same_v<Iterator, const T *>) {
      transfer(*dense.memory, dense.data, values, dense.bytes(),
               copy_kind::upload);
    } else {
      using from = typename std::iterator_traits<Iterator>::value_type;
      const std::unique_ptr<T[]> converted(new T[dense.size()]);
      for (std::size_t index = 0; index < dense.size(); ++index, ++values)
        converted[index] = convert_element<T, from>(*values, index);
      copy_in<const T *>(dense, converted.get());
    }
  }

  template <class From>
  static auto first_of(const std::vector<From> &values,
                       const gpurw::shape &extents) {
    if (values.size() != extents.size())
      throw error("gpurw: " + std::to_string(values.size()) +
                  " values are given for the shape " + to_string(extents));
    if constexpr (std::is_same_v<From, bool>)
      return values.begin();
    else
      return values.data();
  }

  template <class... Parts> region find_slice(const Parts &...parts) const {
    slicer cut(region_.order);
    (cut.take(parts), ...);
    const layout &part = cut.finish();
    return region_.with(part, cut.offset());
  }

  template <class... Indices> region find_element(Indices... indices) const {
    if (sizeof...(Indices) != rank())
      throw error("gpurw: " + std::to_string(sizeof...(Indices)) +
                  " indices are given for the shape " + to_string(shape()));
    return find_slice(indices...);
  }

  region find_reshaped(const gpurw::shape &to) const {
    const std::optional<layout> order =
        to.size() == size() ? region_.order.reshaped(to) : std::nullopt;
    if (!order)
      throw error("gpurw: the shape " + to_string(shape()) + " cannot become " +
                  to_string(to) +
                  (to.size() == size()
                       ? " in this strided view; copy it into an array first"
                       : ""));
    return region_.with(*order);
  }

  /// Waits for the work that uses the elements.
  T *expose(bool writes) const {
    if (region_.memory.get() != nullptr)
      region_.memory->work.admit(nullptr, writes);
    return reinterpret_cast<T *>(region_.data);
  }

private:
  region region_;
};

} // namespace detail

/// Some elements of an array, whose memory it keeps alive. A copy of a view has
/// the same elements, and assigning to a view writes them.
template <class T>
class view : public detail::readable<std::remove_const_t<T>> {
  using element = std::remove_const_t<T>;
  using base = detail::readable<element>;

public:
  view(const view &) = default;

  ~view() = default;

  // NOLINTBEGIN(google-explicit-constructor)
  view(std::conditional_t<std::is_const_v<T>, const array<element>,
                          array<element>> &whole)
      : base(whole.elements()) {}
  template <class Other,
            std::enable_if_t<std::is_same_v<const Other, T>, int> = 0>
  view(const view<Other> &other) : base(other.elements()) {}
  // NOLINTEND(google-explicit-constructor)

  /// For the library itself.
  explicit view(detail::region elements) : base(std::move(elements)) {}

  // NOLINTBEGIN(bugprone-unhandled-self-assignment)
  template <class Source> const view &operator=(const Source &source) const {
    assign(source);
    return *this;
  }
  const view &operator=(const view &source) const {
    assign(source);
    return *this;
  }
  // NOLINTEND(bugprone-unhandled-self-assignment)
  /// It would write, where `std::swap` and containers mean to rebind. Use
  /// `assign`, or an unqualified `swap`.
  view &operator=(view &&) & = delete;

  /// Takes an expression or a scalar, which may read these very elements.
  template <class Source> void assign(const Source &source) const {
    detail::assign<element>(for_writing(), detail::to_operand(source));
  }
  /// Exchanges what the views refer to, and moves no element.
  friend void swap(view &a, view &b) noexcept {
    std::swap(a.own_elements(), b.own_elements());
  }

  void fill(const element &value) const { *this = value; }

  /// Copies one element from the host.
  template <class... Indices, detail::if_integers<Indices...> = 0>
  void set(const element &value, Indices... indices) const {
    for_writing();
    base::copy_in(this->find_element(indices...), &value);
  }

  /// Takes the elements in row-major order. Throws, having written none, if one
  /// does not fit.
  template <class From> void upload(const From *values) const { fetch(values); }
  template <class From> void upload(const std::vector<From> &values) const {
    fetch(base::first_of(values, this->shape()));
  }

  /// Waits for the device, and copies the elements out in row-major order.
  void download(element *to) const { base::copy_out(densify(), to); }
  std::vector<element> to_vector() const { return base::list(densify()); }
  /// A dense copy on `where`.
  array<element> to(device &where) const {
    return base::copy_to(densify(), where);
  }

  /// Takes an index, which drops the axis, or a `range` for each of the first
  /// axes.
  template <class... Parts> view slice(const Parts &...parts) const {
    return view(this->find_slice(parts...));
  }
  view reshape(const open_shape &to) const {
    return view(this->find_reshaped(to.close(this->size())));
  }
  view permute(const axes &order) const {
    return view(this->elements().with(this->elements().order.permuted(order)));
  }
  view transpose() const {
    return view(this->elements().with(this->elements().order.transposed()));
  }
  view<const T> broadcast_to(const gpurw::shape &to) const {
    return view<const T>(
        this->elements().with(this->elements().order.stretched(to)));
  }

  /// The first element's address on the device, once no work is using it.
  T *data() const { return this->expose(!std::is_const_v<T>); }

private:
  const detail::region &for_writing() const {
    static_assert(!std::is_const_v<T>, "this view only reads");
    return this->elements();
  }

  detail::region densify() const {
    return this->is_contiguous() ? this->elements()
                                 : detail::evaluate<element>(this->operand());
  }

  template <class Iterator> void fetch(Iterator values) const {
    if (this->is_contiguous()) {
      base::copy_in(for_writing(), values);
      return;
    }
    const detail::stored<element> dense{detail::region::make(
        this->elements().get_place(), this->shape(), sizeof(T))};
    base::copy_in(dense.elements, values);
    detail::assign<element>(for_writing(), dense);
  }
};

template <class T> view(array<T> &) -> view<T>;
template <class T> view(const array<T> &) -> view<const T>;

namespace detail {

template <class T>
view<T> wrap_layout(T *data, const layout &order, device &where,
                    std::function<void()> on_release) {
  region elements{
      {},
      reinterpret_cast<char *>(const_cast<std::remove_const_t<T> *>(data)),
      sizeof(T),
      order};
  std::size_t reach = 1;
  for (std::size_t axis = 0; elements.size() > 0 && axis < max_rank; ++axis) {
    const std::ptrdiff_t stride = order.stride_from_end(axis);
    if (!std::is_const_v<T> && stride == 0 && order.extents.from_end(axis) > 1)
      throw error("gpurw: a view with a stride of 0 must be of const elements");
    const auto size = static_cast<std::size_t>(stride);
    reach += checked_product(stride < 0 ? 0 - size : size,
                             order.extents.from_end(axis) - 1);
    checked_product(reach, sizeof(T));
  }
  if (elements.size() > 0 &&
      (data == nullptr ||
       reinterpret_cast<std::uintptr_t>(data) % alignof(T) != 0))
    throw error("gpurw: the pointer to wrap is null or misaligned");

  elements.memory = block_ref(*new block);
  elements.memory->where = &where;
  elements.memory->on_release = std::move(on_release);
  if (elements.size() > 0) {
    elements.memory->data = elements.find_span().first;
    elements.memory->bytes = reach * sizeof(T);
  }
  return view<T>(std::move(elements));
}

} // namespace detail

/// A view of dense memory that is already on `where`. When no view or work uses
/// it any more, `on_release` is called.
template <class T>
view<T> wrap(T *data, const shape &extents, device &where,
             std::function<void()> on_release = {}) {
  return detail::wrap_layout(data, detail::layout::dense(extents), where,
                             std::move(on_release));
}

/// The same with a stride, in elements, for each axis.
template <class T>
view<T> wrap(T *data, const shape &extents,
             const std::vector<std::ptrdiff_t> &strides, device &where,
             std::function<void()> on_release = {}) {
  if (strides.size() != extents.rank())
    throw error("gpurw: " + std::to_string(strides.size()) +
                " strides are given for the shape " + to_string(extents));
  detail::layout order{extents, {}};
  std::copy(strides.begin(), strides.end(), order.strides);
  return detail::wrap_layout(data, order, where, std::move(on_release));
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_VIEW_H
