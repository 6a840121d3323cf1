//===- expression.h - Lazy work on arrays -----------------------*- C++ -*-===//
//
// An expression is a tree of operands. Each has a shape, and binds to a reader:
// a small copyable function from offsets to an element, which is what travels
// to the device. `leaves` counts the offsets that it takes.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_EXPRESSION_H
#define GPU_REWRITE_RUNTIME_ARRAY_EXPRESSION_H

#include <gpu-rewrite/array/grid.h>
#include <gpu-rewrite/array/job.h>
#include <gpu-rewrite/array/kernel.h>

namespace gpurw {

template <class T> class array;
template <class T> class view;
template <class Function, class... Operands> class mapped;

namespace detail {

struct binder {
  job &work;
  steps *next;
  /// What the kernel writes, if an operand could overlap it.
  const region *output;
};

template <class T> struct stored {
  using value_type = T;
  static constexpr std::size_t leaves = 1;

  struct reader {
    T operator()(const std::ptrdiff_t *offset) const { return data[*offset]; }
    const T *data;
  };

  const gpurw::shape &shape() const { return elements.order.extents; }
  void add_to(placement &place) const { place.add(elements); }
  reader bind(binder &to) const {
    *to.next++ = steps::of(elements.order);
    return {reinterpret_cast<const T *>(
        to.output != nullptr && interferes(*to.output, elements)
            ? to.work.reach_copy(elements)
            : to.work.reach(elements, /*writes=*/false))};
  }

  region elements;
};

template <class T> struct scalar {
  using value_type = T;
  using reader = scalar;
  static constexpr std::size_t leaves = 0;

  T operator()(const std::ptrdiff_t *) const { return value; }
  gpurw::shape shape() const { return {}; }
  void add_to(placement &) const {}
  reader bind(binder &) const { return *this; }

  T value;
};

/// The row-major index of each element of a shape.
struct counter {
  using value_type = std::ptrdiff_t;
  static constexpr std::size_t leaves = 1;

  struct reader {
    value_type operator()(const std::ptrdiff_t *offset) const {
      return *offset;
    }
  };

  const gpurw::shape &shape() const { return extents; }
  void add_to(placement &) const {}
  reader bind(binder &to) const {
    *to.next++ = steps::of(layout::dense(extents));
    return {};
  }

  gpurw::shape extents;
};

template <class T> inline constexpr bool is_expression = false;
template <class T> inline constexpr bool is_expression<array<T>> = true;
template <class T> inline constexpr bool is_expression<view<T>> = true;
template <class... Parts>
inline constexpr bool is_expression<mapped<Parts...>> = true;

template <class... Types>
using if_expression = std::enable_if_t<(is_expression<Types> || ...), int>;

/// What an expression keeps of an array, another expression or a scalar.
template <class T> auto to_operand(const T &given) {
  if constexpr (is_expression<T>)
    return given.operand();
  else
    return scalar<T>{given};
}

template <class T>
using operand_t = decltype(to_operand(std::declval<const T &>()));
template <class T> using value_t = typename operand_t<T>::value_type;

template <class Operand> placement place_of(const Operand &operand) {
  static_assert(
      Operand::leaves + 2 <= max_operands,
      "an expression has at most 38 arrays; assign a part of it first");
  placement place;
  operand.add_to(place);
  return place;
}

template <class Function, class... Operands>
mapped<Function, Operands...> make_mapped(Function function,
                                          Operands... operands) {
  return mapped<Function, Operands...>(std::move(function),
                                       std::move(operands)...);
}

} // namespace detail

/// The result of `map`, an operator or a math function. It keeps its arrays
/// alive, and reads them only when it is assigned, reduced or downloaded.
template <class Function, class... Operands> class mapped {
  using indices = std::index_sequence_for<Operands...>;

public:
  using value_type = std::decay_t<
      std::invoke_result_t<const Function &, typename Operands::value_type...>>;

  explicit mapped(Function function, Operands... operands)
      : function_(std::move(function)), shape_(find_shape(operands...)),
        operands_{{std::move(operands)}...} {
    detail::place_of(*this);
#ifdef __GPU_REWRITE__
    gpurw_expression(reinterpret_cast<void (*)()>(&reader::compute));
#endif
  }

  const gpurw::shape &shape() const { return shape_; }
  std::size_t rank() const { return shape_.rank(); }
  std::size_t size() const { return shape_.size(); }
  device &get_device() const {
    return *detail::place_of(*this).choose(size() * sizeof(value_type)).where;
  }
  auto to_vector() const { return array<value_type>(*this).to_vector(); }

  // The rest is for the library itself.

  static constexpr std::size_t leaves = (Operands::leaves + ...);

  struct reader {
    value_type operator()(const std::ptrdiff_t *offsets) const {
      return compute(*this, offsets);
    }
    static value_type compute(const reader &self,
                              const std::ptrdiff_t *offsets) {
      return self.call(offsets, indices());
    }
    template <std::size_t... Each>
    value_type call(const std::ptrdiff_t *offsets,
                    std::index_sequence<Each...>) const {
      return function(detail::member<Each>(operands)(
          offsets +
          std::integral_constant<std::size_t, leaves_before(Each)>::value)...);
    }

    Function function;
    detail::pack<typename Operands::reader...> operands;
  };

  const mapped &operand() const { return *this; }
  void add_to(detail::placement &place) const { add_to(place, indices()); }
  reader bind(detail::binder &to) const { return bind(to, indices()); }

private:
  static constexpr std::size_t leaves_before(std::size_t operand) {
    std::size_t index = 0;
    std::size_t count = 0;
    ((count += index++ < operand ? Operands::leaves : 0), ...);
    return count;
  }

  template <class First, class... Rest>
  static gpurw::shape find_shape(const First &first, const Rest &...rest) {
    gpurw::shape all = first.shape();
    ((all = detail::broadcast(all, rest.shape())), ...);
    return all;
  }

  template <std::size_t... Each>
  void add_to(detail::placement &place, std::index_sequence<Each...>) const {
    (detail::member<Each>(operands_).add_to(place), ...);
  }

  template <std::size_t... Each>
  reader bind(detail::binder &to, std::index_sequence<Each...>) const {
    return {detail::for_kernel(function_),
            {{detail::member<Each>(operands_).bind(to)}...}};
  }

  Function function_;
  gpurw::shape shape_;
  detail::pack<Operands...> operands_;
};

/// Applies a lambda, a functor or a function to the elements of arrays, other
/// expressions and scalars, whose shapes broadcast as in NumPy.
template <class Function, class First, class... Rest>
auto map(Function function, const First &first, const Rest &...rest) {
  return detail::make_mapped(detail::to_callable(std::move(function)),
                             detail::to_operand(first),
                             detail::to_operand(rest)...);
}

namespace detail {

template <class T, class Operand> struct assignment {
  using cells = grid<1 + Operand::leaves>;

  typename cells::offsets start(std::size_t row) const {
    return walk.find_row(row);
  }
  void operator()(const typename cells::offsets &row,
                  std::size_t column) const {
    const auto at = walk.find_column(row, column);
    out[at.of[0]] = static_cast<T>(read(at.of + 1));
  }

  T *out;
  typename Operand::reader read;
  cells walk;
};

/// Runs `source` as one kernel, stretched to the shape of `target`.
template <class T, class Operand>
void assign(const region &target, const Operand &source) {
  using body = assignment<T, Operand>;
  check_stretches(source.shape(), target.order.extents);
  placement place = place_of(source);
  place.add(target);
  if (target.size() == 0)
    return;

  const kernel code = make_kernel<body>();
  job work(code, place.choose_for(code, 0));
  typename body::cells walk;
  walk.nest().set_extents(target.order.extents);
  walk.arrays[0] = steps::of(target.order);
  binder operands{work, walk.arrays + 1, &target};
  const auto read = source.bind(operands);
  const std::size_t rows = walk.nest().arrange(work.get_device().info());
  const std::size_t fresh_bytes = work.has_reached(target) ? 0 : target.bytes();
  const body closure{reinterpret_cast<T *>(work.reach(target, /*writes=*/true)),
                     read, walk};
  work.launch(as_closure(&closure), walk.extents[0], rows, /*weight=*/1,
              /*shared_bytes=*/0, fresh_bytes);
  work.finish();
}

/// The same into new memory, on the device that the operands ask for.
template <class T, class Operand> region evaluate(const Operand &source) {
  const std::size_t bytes = checked_product(source.shape().size(), sizeof(T));
  region result =
      region::make(place_of(source).choose(bytes), source.shape(), sizeof(T));
  assign<T>(result, source);
  return result;
}

} // namespace detail
} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_EXPRESSION_H
