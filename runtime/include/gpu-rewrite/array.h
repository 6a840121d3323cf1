//===- array.h - Arrays on a device -----------------------------*- C++ -*-===//
//
// Plain C++17. Built by gpu-rewrite, each assignment of a `map` is a rewritten
// kernel for the GPU and for CPU threads. Built by another compiler, it is a
// loop.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_H
#define GPU_REWRITE_RUNTIME_ARRAY_H

#include <gpu-rewrite/expression.h>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

namespace gpurw {
namespace detail {

/// A share in an array's memory.
template <class T> struct storage {
  using value_type = T;

  storage() = default;
  storage(device &on, std::size_t length) : where(&on), count(length) {
    if (length > std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T))
      throw error("gpurw::array: " + std::to_string(length) +
                  " elements are more than can be addressed");
    if (length > 0)
      memory.reset(static_cast<T *>(on.allocate(length * sizeof(T))),
                   [&on](T *old) { on.release(old); });
  }

  std::size_t size() const { return count; }
  std::size_t bytes() const { return count * sizeof(T); }
  device &get_device() const {
    return where != nullptr ? *where : default_device();
  }
  auto reader() const {
    return [data = static_cast<const T *>(memory.get())](std::size_t index) {
      return data[index];
    };
  }

  device *where = nullptr;
  std::size_t count = 0;
  std::shared_ptr<T> memory;
};

} // namespace detail

/// A one-dimensional array in a device's memory. Copies are deep.
template <class T> class array {
  static_assert(std::is_trivially_copyable_v<T>,
                "elements are copied byte by byte");

public:
  using value_type = T;

  array() = default;

  /// `count` copies of `value`.
  explicit array(std::size_t count, const T &value = T{})
      : array(std::vector<T>(count, value)) {}

  explicit array(const std::vector<T> &values)
      : storage_(default_device(), values.size()) {
    if (values.empty())
      return;
    if constexpr (std::is_same_v<T, bool>)
      upload(std::vector<unsigned char>(values.begin(), values.end()).data());
    else
      upload(values.data());
  }

  /// Runs `work`, converting each result to `T`.
  template <class Function, class... Operands>
  array(const mapped<Function, Operands...>
            &work) { // NOLINT(google-explicit-constructor)
    *this = work;
  }

  array(const array &other) : storage_(other.get_device(), other.size()) {
    if (!empty())
      get_device().copy(storage_.memory.get(), other.storage_.memory.get(),
                        storage_.bytes());
  }
  array(array &&other) noexcept : storage_(std::exchange(other.storage_, {})) {}
  ~array() = default;

  array &operator=(array other) noexcept {
    std::swap(storage_, other.storage_);
    return *this;
  }

  /// Runs `work`, in this array's own memory if the size is right. `work` may
  /// read this array.
  template <class Function, class... Operands>
  array &operator=(const mapped<Function, Operands...> &work) {
    bool fits = storage_.where == &work.get_device() && size() == work.size();
    detail::storage<T> target =
        fits ? storage_ : detail::storage<T>(work.get_device(), work.size());
    detail::launch(
        work.get_device(), work.size(),
        [out = target.memory.get(), read = work.reader()](std::size_t index) {
          out[index] = static_cast<T>(read(index));
        });
    storage_ = std::move(target);
    return *this;
  }

  std::size_t size() const { return storage_.size(); }
  bool empty() const { return size() == 0; }
  device &get_device() const { return storage_.get_device(); }

  /// Waits for the device, and copies the elements to the host.
  std::vector<T> to_vector() const {
    std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>>
        values(size());
    if (!empty())
      get_device().download(values.data(), storage_.memory.get(),
                            storage_.bytes());
    if constexpr (std::is_same_v<T, bool>)
      return {values.begin(), values.end()};
    else
      return values;
  }

  /// What `map` and `sum` hold of an array.
  detail::storage<T> handle() const { return storage_; }

private:
  void upload(const void *values) {
    get_device().upload(storage_.memory.get(), values, storage_.bytes());
  }

  detail::storage<T> storage_;
};

template <class Function, class... Operands>
array(mapped<Function, Operands...>)
    -> array<typename mapped<Function, Operands...>::value_type>;

namespace detail {

template <class T>
using total_t = std::conditional_t<
    std::is_floating_point_v<T>, double,
    std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;

/// Each work-item adds up every `count`-th element, so that neighbouring items
/// read neighbouring elements.
template <class Total, class Reader> struct strided_sum {
  void operator()(std::size_t item) const {
    Total total = 0; // gpu-rewrite: keep
    for (std::size_t row = 0; row < rows; ++row)
      if (std::size_t index = first + (row * count) + item; index < end) {
        const auto term = read(index);
        total += term; // gpu-rewrite: keep
      }
    totals[item] += total; // gpu-rewrite: keep
  }

  Reader read;
  Total *totals;
  std::size_t count;
  std::size_t first;
  std::size_t rows;
  std::size_t end;
};

} // namespace detail

/// The sum of an array or a map. Floats are added up in double, and integers in
/// 64 bits. On one device the result is the same from run to run.
template <class Operand,
          class T = typename detail::handle_t<Operand>::value_type>
auto sum(const Operand &operand) {
  static_assert(std::is_arithmetic_v<T>,
                "gpurw::sum takes floats and integers");
  using total = detail::total_t<T>;
  auto source = operand.handle();
  device &where = source.get_device();

  // A GPU wants many items. A CPU wants its totals in cache, and no more rows
  // at a time than its prefetcher follows.
  const std::size_t count = std::min<std::size_t>(
      source.size(), where.uses_host_memory() ? 1 << 15 : 1 << 16);
  const std::size_t rows = count == 0 ? 0 : ((source.size() - 1) / count) + 1;
  const std::size_t rows_at_once = where.uses_host_memory() ? 8 : rows;
  const array<total> totals(count);
  for (std::size_t row = 0; row < rows; row += rows_at_once)
    detail::launch(where, count,
                   detail::strided_sum<total, decltype(source.reader())>{
                       source.reader(), totals.handle().memory.get(), count,
                       row * count, std::min(rows_at_once, rows - row),
                       source.size()});

  const std::vector<total> parts = totals.to_vector();
  return static_cast<std::conditional_t<std::is_floating_point_v<T>, T, total>>(
      std::accumulate(parts.begin(), parts.end(), total{}));
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_H
