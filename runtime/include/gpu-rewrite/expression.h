//===- expression.h - Lazy work on arrays -----------------------*- C++ -*-===//
//
// An operand is an array or the result of `map`. It has a size, a device, and a
// reader: a small copyable function from an index to an element, which is what
// travels to the device.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_EXPRESSION_H
#define GPU_REWRITE_RUNTIME_EXPRESSION_H

#include <algorithm>
#include <gpu-rewrite/device.h>
#include <string>
#include <tuple>
#include <type_traits>

#ifdef __GPU_REWRITE__
/// The compiler replaces each call by the address of the kernel's image.
extern "C" const gpurw::kernel_image *
gpurw_kernel_image(void (*item)(const void *, std::size_t),
                   std::size_t closure_size,
                   std::size_t closure_alignment) noexcept;
#endif

namespace gpurw {
namespace detail {

template <class Body> void run_item(const void *body, std::size_t index) {
  (*static_cast<const Body *>(body))(index);
}

template <class Body>
void run_range(const void *body, std::size_t begin, std::size_t end) {
  for (std::size_t index = begin; index < end; ++index)
    (*static_cast<const Body *>(body))(index);
}

/// Calls `body(index)` on `where` for each index below `count`.
template <class Body>
void launch(device &where, std::size_t count, const Body &body) {
  kernel code{&run_range<Body>, nullptr};
#ifdef __GPU_REWRITE__
  static_assert(
      std::is_trivially_copyable_v<Body>,
      "a kernel's captures are copied to the device byte by byte: capture "
      "numbers and plain structs, by value");
  static_assert(sizeof(Body) <= 4000,
                "a kernel's captures must fit in 4000 bytes");
  code.image = gpurw_kernel_image(&run_item<Body>, sizeof(Body), alignof(Body));
#endif
  if (count > 0)
    where.launch(code, &body, count);
}

template <class Operand>
using handle_t = decltype(std::declval<const Operand &>().handle());

} // namespace detail

template <class T> class array;

/// The result of `map`. It keeps its arrays alive, and reads them only when it
/// is assigned to an array, summed or downloaded.
template <class Function, class... Operands> class mapped {
public:
  using value_type = std::decay_t<
      std::invoke_result_t<const Function &, typename Operands::value_type...>>;

  explicit mapped(Function function, Operands... operands)
      : function_(std::move(function)), operands_(std::move(operands)...) {
    std::apply([&](const auto &...each) { (check(each), ...); }, operands_);
  }

  std::size_t size() const { return std::get<0>(operands_).size(); }
  device &get_device() const { return std::get<0>(operands_).get_device(); }
  auto to_vector() const { return array<value_type>(*this).to_vector(); }

  mapped handle() const { return *this; }
  auto reader() const {
    return std::apply(
        [&](const auto &...each) {
          return combine(function_, each.reader()...);
        },
        operands_);
  }

private:
  template <class... Readers>
  static auto combine(Function function, Readers... readers) {
    return [=](std::size_t index) -> value_type {
      return function(readers(index)...);
    };
  }

  template <class Operand> void check(const Operand &operand) const {
    if (operand.size() != size())
      throw error("gpurw::map: the arrays have " + std::to_string(size()) +
                  " and " + std::to_string(operand.size()) +
                  " elements; they must be equally long");
    if (&operand.get_device() != &get_device())
      throw error("gpurw::map: the arrays are on different devices");
  }

  Function function_;
  std::tuple<Operands...> operands_;
};

/// Applies `function` to the elements of equally long arrays, or of other maps,
/// which then fuse with this one into a single kernel.
template <class Function, class First, class... Rest>
mapped<Function, detail::handle_t<First>, detail::handle_t<Rest>...>
map(Function function, const First &first, const Rest &...rest) {
  return mapped<Function, detail::handle_t<First>, detail::handle_t<Rest>...>(
      std::move(function), first.handle(), rest.handle()...);
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_EXPRESSION_H
