//===- scan.h - Prefix sums -------------------------------------*- C++ -*-===//
//
// An axis is cut into chunks. One pass adds each up, those totals are scanned
// in turn, and a last pass walks each chunk from the total before it.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_SCAN_H
#define GPU_REWRITE_RUNTIME_ARRAY_SCAN_H

#include <gpu-rewrite/array/reduce.h>

namespace gpurw {
namespace detail {

template <class Result, class Total, class Operand> struct scanning {
  using cells = grid<2 + Operand::leaves>;

  typename cells::offsets start(std::size_t row) const {
    return walk.find_row(row);
  }
  void operator()(const typename cells::offsets &row,
                  std::size_t column) const {
    auto at = walk.find_column(row, column);
    Total total = before != nullptr ? before[at.of[0]] : Total();
    std::size_t step = 0;
    do {
      const Total next =
          add_totals()(total, static_cast<Total>(read(at.of + 2)));
      out[at.of[1]] = static_cast<Result>(is_inclusive ? next : total);
      total = next;
      walk.advance(at);
    } while (++step < length);
  }

  const Total *before;
  Result *out;
  typename Operand::reader read;
  std::size_t length;
  bool is_inclusive;
  cells walk;
};

/// Not a power of two, whose chunks would fight for the same cache sets.
inline constexpr std::size_t scan_length = 48;

/// `axis` counts from the end.
template <class Result, class Total, class Operand>
region scan(const Operand &source, std::size_t axis, bool is_inclusive) {
  using body = scanning<Result, Total, Operand>;
  const shape &extents = source.shape();
  placement place = place_of(source);
  region result = region::make(
      place.choose(checked_product(extents.size(), sizeof(Result))), extents,
      sizeof(Result));
  if (extents.size() == 0)
    return result;
  place.add(result);

  const kernel code = make_kernel<body>();
  device &where = place.choose_for(code, 0);
  const std::size_t extent = extents.from_end(axis);
  const bool has_enough = extents.size() / extent >= where.info().items_to_fill;
  const axis_cut cut(extent, 1, has_enough ? extent : scan_length);
  region before;
  if (cut.partials() > 1) {
    const stored<Total> totals{fold_once<Total>(
        source, add_totals(), [&](const loop_nest &, const device_info &) {
          return std::pair(axis, cut);
        })};
    before = scan<Total, Total>(totals, axis, /*is_inclusive=*/false);
  }

  job work(code, where);
  typename body::cells whole;
  whole.nest().set_extents(extents);
  whole.arrays[0] = before.size() > 0 ? steps::of(before.order) : steps{};
  whole.arrays[1] = steps::of(result.order);
  binder operands{work, whole.arrays + 2, nullptr};
  body closure{reinterpret_cast<Total *>(work.reach(before, /*writes=*/false)),
               reinterpret_cast<Result *>(work.reach(result, /*writes=*/true)),
               source.bind(operands),
               0,
               is_inclusive,
               {}};
  for (const stretch &part : cut.parts) {
    if (part.partials() == 0)
      continue;
    closure.length = part.length;
    closure.walk = whole;
    enter_stretch(closure.walk.nest(), axis, part, 1);
    const std::size_t rows = closure.walk.nest().arrange(where.info());
    work.launch(as_closure(&closure), closure.walk.extents[0], rows,
                part.length);
  }
  work.finish();
  return result;
}

template <class A>
auto prefix_sum(const A &a, std::ptrdiff_t axis, bool is_inclusive) {
  using element = value_t<A>;
  static_assert(is_number<element>, "a prefix sum takes numbers");
  return array<sum_t<element>>(scan<sum_t<element>, total_t<element>>(
      a.operand(), a.rank() - 1 - wrap_index(axis, a.rank(), "axis"),
      is_inclusive));
}

} // namespace detail

/// Each result is the sum of the elements up to its own, with the types of
/// `sum`.
template <class A, detail::if_expression<A> = 0>
auto prefix_sum(const A &a, std::ptrdiff_t axis = -1) {
  return detail::prefix_sum(a, axis, /*is_inclusive=*/true);
}

/// The same without its own, so the first result is zero.
template <class A, detail::if_expression<A> = 0>
auto exclusive_prefix_sum(const A &a, std::ptrdiff_t axis = -1) {
  return detail::prefix_sum(a, axis, /*is_inclusive=*/false);
}

} // namespace gpurw

#endif // GPU_REWRITE_RUNTIME_ARRAY_SCAN_H
