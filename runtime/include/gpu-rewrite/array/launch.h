//===- launch.h - Runs a function over a range ------------------*- C++ -*-===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_LAUNCH_H
#define GPU_REWRITE_RUNTIME_ARRAY_LAUNCH_H

#include <gpu-rewrite/array/arguments.h>

namespace gpurw {

/// The shape of a launch's groups. The default leaves it to the device.
class group {
public:
  group() = default;
  template <class... Extents, detail::if_integers<Extents...> = 0>
  explicit group(Extents... extents) : extents_(extents...) {}

  const shape &extents() const { return extents_; }

private:
  shape extents_;
};

namespace detail {

template <std::size_t Count, class Visit, std::size_t... Each>
void visit_backwards([[maybe_unused]] Visit visit,
                     std::index_sequence<Each...>) {
  (visit(std::integral_constant<std::size_t, Count - 1 - Each>()), ...);
}

/// Unrolled, so that an item's members are plain values for the compiler.
template <std::size_t Count, class Visit> void for_axes_backwards(Visit visit) {
  visit_backwards<Count>(visit, std::make_index_sequence<Count>());
}

/// A row of the launch is a line along the last axis.
template <std::size_t Rank> struct free_range {
  using point = item<Rank>;
  static constexpr bool has_groups = false;

  coordinates<Rank> start(std::size_t row) const {
    coordinates<Rank> at{};
    at.linear = static_cast<std::ptrdiff_t>(row) * extents[Rank - 1];
    at.extents[Rank - 1] = extents[Rank - 1];
    for_axes_backwards<Rank - 1>([&](auto axis) {
      const auto extent = static_cast<std::size_t>(extents[axis]);
      at.extents[axis] = extents[axis];
      at.index[axis] =
          static_cast<std::ptrdiff_t>(axis == 0 ? row : row % extent);
      row /= axis == 0 ? 1 : extent;
    });
    if constexpr (Rank == 1)
      at.linear = 0;
    return at;
  }
  bool move_to(coordinates<Rank> &at, std::size_t column) const {
    at.index[Rank - 1] = static_cast<std::ptrdiff_t>(column);
    at.linear += static_cast<std::ptrdiff_t>(column);
    return true;
  }

  std::ptrdiff_t extents[Rank];
};

/// A row of the launch is a group.
template <std::size_t Rank> struct grouped_range {
  using point = group_item<Rank>;
  static constexpr bool has_groups = true;
  /// Below 1024, a product with a reciprocal of these bits divides exactly.
  static constexpr unsigned reciprocal_bits = 20;

  coordinates<Rank> start(std::size_t row) const {
    coordinates<Rank> at{};
    at.group_linear = static_cast<std::ptrdiff_t>(row);
    at.local_size = 1;
    auto rest = static_cast<std::uint32_t>(row);
    for_axes_backwards<Rank>([&](auto axis) {
      at.extents[axis] = extents[axis];
      at.group[axis] = axis == 0 ? rest : rest % counts[axis];
      rest /= axis == 0 ? 1 : counts[axis];
      at.index[axis] = at.group[axis] * sizes[axis];
      const std::ptrdiff_t left = extents[axis] - at.index[axis];
      at.local_extents[axis] = left < sizes[axis] ? left : sizes[axis];
      at.local_size *= at.local_extents[axis];
    });
    return at;
  }
  /// Fails if the item is outside the range.
  bool move_to(coordinates<Rank> &at, std::size_t column) const {
    bool is_inside = true;
    std::ptrdiff_t stride = 1;
    std::ptrdiff_t local_stride = 1;
    for_axes_backwards<Rank>([&](auto axis) {
      const std::size_t rest =
          axis == 0 ? 0
                    : static_cast<std::uint32_t>(column) * reciprocals[axis] >>
                          reciprocal_bits;
      const auto local =
          static_cast<std::ptrdiff_t>(column - (rest * sizes[axis]));
      column = rest;
      is_inside &= local < at.local_extents[axis];
      at.local[axis] = local;
      at.index[axis] += local;
      at.linear += at.index[axis] * stride;
      at.local_linear += local * local_stride;
      stride *= extents[axis];
      local_stride *= at.local_extents[axis];
    });
    return is_inside;
  }

  std::ptrdiff_t extents[Rank];
  std::uint32_t sizes[Rank];
  std::uint32_t reciprocals[Rank];
  std::uint32_t counts[Rank];
};

template <class Range, class Function, class... Sent> struct launching {
  auto start(std::size_t row) const { return range.start(row); }
  template <class Coordinates>
  void operator()(Coordinates at, std::size_t column) const {
    if (range.move_to(at, column))
      call(typename Range::point(at), std::index_sequence_for<Sent...>());
  }
  template <std::size_t... Each>
  void call(const typename Range::point &at,
            std::index_sequence<Each...>) const {
    function(at, member<Each>(arguments).get()...);
  }

  Function function;
  pack<Sent...> arguments;
  Range range;
};

/// Deals out a power of two: a warp along the last axis, and the rest evenly.
inline shape spread_group(std::size_t size, const shape &range) {
  std::size_t sizes[max_rank] = {1, 1, 1, 1, 1, 1};
  for (; size > 1; size /= 2) {
    std::size_t *best = nullptr;
    for (std::size_t axis = 0; axis < range.rank(); ++axis)
      if (sizes[axis] < range.from_end(axis) &&
          (best == nullptr ||
           (sizes[axis] < *best && (best != sizes || *best >= 32))))
        best = &sizes[axis];
    if (best != nullptr)
      *best *= 2;
  }
  shape spread;
  for (std::size_t axis = range.rank(); axis-- > 0;)
    spread.push_back(sizes[axis]);
  return spread;
}

/// Returns the number of groups.
template <std::size_t Rank>
std::size_t set_groups(grouped_range<Rank> &to, const shape &range,
                       const shape &sizes) {
  std::size_t groups = 1;
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    const std::size_t count = ((range[axis] - 1) / sizes[axis]) + 1;
    to.sizes[axis] = static_cast<std::uint32_t>(sizes[axis]);
    to.reciprocals[axis] = ((1U << to.reciprocal_bits) / to.sizes[axis]) + 1;
    to.counts[axis] = static_cast<std::uint32_t>(count);
    groups *= count;
  }
  if (groups > std::numeric_limits<std::int32_t>::max())
    throw error("gpurw: a launch has " + std::to_string(groups) +
                " groups, and 2^31 - 1 are allowed; make them larger");
  return groups;
}

inline void check_launch(const shape &range, std::size_t rank,
                         const shape &sizes) {
  if (range.rank() != rank)
    throw error("gpurw: the function takes items of rank " +
                std::to_string(rank) + ", and the range is " +
                to_string(range));
  if (sizes.rank() != 0 && (sizes.rank() != rank || sizes.size() == 0 ||
                            sizes.size() > max_group_size))
    throw error("gpurw: a group is " + to_string(sizes) + "; it needs rank " +
                std::to_string(rank) + ", and from 1 to 1024 items");
}

template <class Range, class Function, class... Arguments>
void launch_over(const shape &given, shape sizes, const Function &function,
                 Arguments &...arguments) {
  constexpr std::size_t rank = std::extent_v<decltype(Range::extents)>;
  static_assert(sizeof...(Arguments) <= max_operands, "too many arguments");
  using body =
      launching<Range, Function, typename argument<Arguments>::sent...>;
  const shape extents = rank == 1 ? shape(given.size()) : given;
  check_launch(extents, rank, sizes);
  needs all;
  (argument<Arguments>::add_to(all, arguments), ...);
  if (extents.size() == 0)
    return;

  const kernel code = make_kernel<body, Range::has_groups>();
  job work(code, all.place.choose_for(code, estimate_bytes(extents)));
  Range range{};
  std::copy_n(extents.begin(), rank, range.extents);
  std::size_t columns = extents[rank - 1];
  std::size_t rows = extents.size() / columns;
  if constexpr (Range::has_groups) {
    if (sizes.rank() == 0)
      sizes =
          spread_group(work.get_device().get_backend().choose_group_size(
                           code, all.shared_bytes, all.shared_bytes_per_item),
                       extents);
    columns = sizes.size();
    rows = set_groups(range, extents, sizes);
  }
  sender to{work, sizes};
  const body closure{for_kernel(function),
                     {{argument<Arguments>::send(to, arguments)}...},
                     range};
  work.launch(as_closure(&closure), columns, rows, 1,
              check_shared_bytes(to.shared_bytes));
  work.finish();
}

template <class Range, class Function, class... Arguments>
using takes = std::is_invocable<
    const Function &, const typename Range::point &,
    decltype(std::declval<const typename argument<Arguments>::sent &>()
                 .get())...>;

/// Finds the first kind of item that the function takes.
template <bool NeedsGroups, std::size_t Rank = 1, class Function,
          class... Arguments>
void launch(const shape &range, const shape &sizes, const Function &function,
            Arguments &...arguments) {
  if constexpr (Rank > max_rank)
    static_assert(
        Rank <= max_rank,
        "the function must take an item<N> or a group_item<N>, then a "
        "span<T> for each array (span<const T> for a const one), and "
        "each other argument as it is");
  else if constexpr (std::conjunction_v<
                         std::bool_constant<!NeedsGroups>,
                         takes<free_range<Rank>, Function, Arguments...>>)
    launch_over<free_range<Rank>>(range, sizes, function, arguments...);
  else if constexpr (takes<grouped_range<Rank>, Function, Arguments...>::value)
    launch_over<grouped_range<Rank>>(range, sizes, function, arguments...);
  else
    detail::launch<NeedsGroups, Rank + 1>(range, sizes, function, arguments...);
}

} // namespace detail

/// Calls `function(item, arguments...)` for each point of `range`, in no order.
/// Arrays and views arrive as spans. It does not wait.
template <class Function, class... Arguments>
void launch(const shape &range, Function function, Arguments &&...arguments) {
  detail::launch<(detail::is_shared<std::decay_t<Arguments>> || ...)>(
      range, shape(), detail::to_callable(std::move(function)), arguments...);
}

template <class Function, class... Arguments>
void launch(const shape &range, group each, Function function,
            Arguments &&...arguments) {
  detail::launch<true>(range, each.extents(),
                       detail::to_callable(std::move(function)), arguments...);
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_LAUNCH_H
