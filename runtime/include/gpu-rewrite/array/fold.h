//===- fold.h - The passes of a reduction -----------------------*- C++ -*-===//
//
// A pass shortens one axis: each item combines some of its elements into a
// partial result. The shape and the kind of device alone settle which, so a sum
// repeats exactly. No item takes more than a few thousand, so its error grows
// with the number of passes and not with the length.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_FOLD_H
#define GPU_REWRITE_RUNTIME_ARRAY_FOLD_H

#include <gpu-rewrite/array/dense.h>

namespace gpurw::detail {

template <class Total, class Combine, class Operand> struct folding {
  using cells = grid<1 + Operand::leaves>;

  typename cells::offsets start(std::size_t row) const {
    return walk.find_row(row);
  }
  void operator()(const typename cells::offsets &row,
                  std::size_t column) const {
    auto at = walk.find_column(row, column);
    Total *result = out + at.of[0];
    Total total{};
    std::size_t step = 0;
    do {
      const auto term = static_cast<Total>(read(at.of + 1));
      total = step == 0 ? term : static_cast<Total>(combine(total, term));
      walk.advance(at);
    } while (++step < length);
    *result = total;
  }

  Total *out;
  typename Operand::reader read;
  Combine combine;
  std::size_t length;
  cells walk;
};

/// A stretch of an axis. It has `chunks`, each of which has `length` rows of
/// `lanes` neighbouring elements. One item takes one lane of one chunk.
struct stretch {
  std::size_t lanes;
  std::size_t length;
  std::size_t chunks;
  /// Its first element, and its first partial result.
  std::size_t first;
  std::size_t first_partial;

  std::size_t partials() const { return length == 0 ? 0 : lanes * chunks; }
};

/// Whole chunks, the whole rows that are left, and the rest.
struct axis_cut {
  axis_cut(std::size_t extent, std::size_t lanes, std::size_t length) {
    const std::size_t rows = extent / lanes;
    length = rows < 2 * length ? rows : length;
    parts[0] = {lanes, length, rows / length, 0, 0};
    parts[1] = {lanes, rows % length, 1, (rows - (rows % length)) * lanes,
                parts[0].partials()};
    parts[2] = {extent % lanes, 1, 1, rows * lanes,
                parts[1].first_partial + parts[1].partials()};
  }

  std::size_t partials() const {
    return parts[2].first_partial + parts[2].partials();
  }

  stretch parts[3];
};

/// Has `nest` walk `part` of the loop `axis`. The arrays before `first_whole`
/// have an element for each partial result there.
inline void enter_stretch(const loop_nest &nest, std::size_t axis,
                          const stretch &part, std::size_t first_whole) {
  nest.extents[axis] = part.lanes;
  nest.extents[max_rank] = part.chunks;
  for (std::size_t each = 0; each < nest.array_count; ++each) {
    steps &array = nest.arrays[each];
    const auto times = [&](std::size_t count) {
      return array.by[axis] * static_cast<std::ptrdiff_t>(count);
    };
    const bool is_whole = each >= first_whole;
    array.origin += times(is_whole ? part.first : part.first_partial);
    array.along = is_whole ? times(part.lanes) : 0;
    array.by[max_rank] = times(part.lanes * (is_whole ? part.length : 1));
  }
}

/// The loops of `nest` as a shape of this rank, with `extent` for one of them.
inline shape replace_extent(const loop_nest &nest, std::size_t rank,
                            std::size_t axis, std::size_t extent) {
  shape result;
  for (std::size_t each = rank; each-- > 0;)
    result.push_back(each == axis ? extent : nest.extents[each]);
  return result;
}

/// Merges the axes in `mask` where it can, and returns the longest.
inline std::size_t choose_axis(const loop_nest &nest, unsigned mask) {
  std::size_t inner = max_loops;
  std::size_t longest = max_rank;
  for (std::size_t axis = 0; axis < max_rank; ++axis) {
    if ((mask >> axis & 1) == 0 || nest.extents[axis] == 1)
      continue;
    if (inner == max_loops || !nest.merge(inner, axis))
      inner = axis;
    if (nest.extents[inner] > nest.extents[longest])
      longest = inner;
  }
  return longest;
}

/// Neighbouring items read along the axis, unless another suits them better.
inline axis_cut cut_axis(const loop_nest &nest, std::size_t axis,
                         std::size_t size, const device_info &target) {
  const std::size_t extent = nest.extents[axis];
  std::size_t lanes = target.lanes;
  while (lanes > 16 && lanes * 4 > extent)
    lanes /= 2;
  bool has_lanes = lanes * 4 <= extent;
  for (std::size_t other = 0; other < max_rank; ++other)
    has_lanes &=
        nest.extents[other] < 16 || nest.measure(other) >= nest.measure(axis);
  // A CPU's prefetcher follows few rows at a time.
  const std::size_t longest = target.uses_host_memory && !has_lanes ? 16 : 1024;
  return {extent, has_lanes ? lanes : 1,
          std::clamp<std::size_t>(size / target.items_to_fill, 16, longest)};
}

/// The partial results of one pass over `source`, which is not empty. `choose`
/// gives the axis, counted from the end, and its cut.
template <class Total, class Combine, class Operand, class Choose>
region fold_once(const Operand &source, const Combine &combine, Choose choose) {
  using body = folding<Total, Combine, Operand>;
  const shape &extents = source.shape();
  const kernel code = make_kernel<body>();
  const placement operands_place = place_of(source);
  const std::size_t bytes = estimate_bytes(extents);
  // It outlives the job, which notes its use even if a launch throws.
  region partials;
  job work(code, operands_place.choose_for(code, bytes));
  typename body::cells whole{};
  whole.nest().set_extents(extents);
  binder operands{work, whole.arrays + 1, nullptr};
  const auto read = source.bind(operands);

  const device_info &target = work.get_device().info();
  const auto [axis, cut] = choose(whole.nest(), target);
  partials = region::make(
      operands_place.choose(bytes),
      replace_extent(whole.nest(), extents.rank(), axis, cut.partials()),
      sizeof(Total));
  whole.arrays[0] = steps::of(partials.order);
  auto *out = reinterpret_cast<Total *>(work.reach(partials, /*writes=*/true));
  for (const stretch &part : cut.parts) {
    if (part.partials() == 0)
      continue;
    body closure{out, read, for_kernel(combine), part.length, whole};
    enter_stretch(closure.walk.nest(), axis, part, 1);
    const std::size_t rows = closure.walk.nest().arrange(target);
    work.launch(as_closure(&closure), closure.walk.extents[0], rows,
                part.length);
  }
  work.finish();
  return partials;
}

/// Folds the axes in `mask` until at most `enough` partial results are left for
/// each result.
template <class Total, class Combine, class Operand>
region fold(const Operand &source, const Combine &combine, unsigned mask,
            std::size_t enough) {
  std::size_t size = source.shape().size();
  const auto choose = [&](const loop_nest &nest, const device_info &target) {
    const std::size_t axis = choose_axis(nest, mask);
    return std::pair(axis, cut_axis(nest, axis, size, target));
  };
  stored<Total> partials{fold_once<Total>(source, combine, choose)};
  for (;;) {
    std::size_t left = 1;
    for (std::size_t axis = 0; axis < max_rank; ++axis)
      left *= (mask >> axis & 1) != 0 ? partials.shape().from_end(axis) : 1;
    if (left <= enough)
      return partials.elements;
    size = partials.shape().size();
    partials.elements = fold_once<Total>(partials, combine, choose);
  }
}

template <class Rule> Rule with_number(Rule rule) {
  if constexpr (is_plain_function<decltype(Rule::combine)>)
    rule.combine = for_kernel(rule.combine);
  return rule;
}

/// `Rule` has a `total`, `combine` for two of them, `finish` for the last, and
/// `of_nothing`.
template <class Rule, class Operand>
auto reduce_whole(const Rule &rule, const Operand &source) {
  using total = typename Rule::total;
  if (source.shape().size() == 0)
    return rule.of_nothing();
  constexpr std::size_t enough = 1 + (2048 / sizeof(total));
  const region partials = fold<total>(source, rule.combine, ~0U, enough);
  const Rule sent = with_number(rule);
  total last[enough];
  transfer(*partials.memory, last, partials.data, partials.bytes(),
           copy_kind::download);
  for (std::size_t index = 1; index < partials.size(); ++index)
    last[0] = static_cast<total>(sent.combine(last[0], last[index]));
  return sent.finish(last[0], source.shape().size());
}

template <class Rule> struct finishing {
  auto operator()(const typename Rule::total &total) const {
    return rule.finish(total, count);
  }
  Rule rule;
  std::size_t count;
};

template <class Rule, class Operand>
auto reduce_along(const Rule &rule, const Operand &source, const axes &along) {
  using result = decltype(rule.of_nothing());
  using total = typename Rule::total;
  const shape &extents = source.shape();
  const unsigned mask = along.to_mask(extents.rank());
  shape rest;
  std::size_t count = 1;
  for (std::size_t axis = extents.rank(); axis-- > 0;) {
    const bool is_reduced = (mask >> axis & 1) != 0;
    count *= is_reduced ? extents.from_end(axis) : 1;
    if (!is_reduced || along.are_kept())
      rest.push_back(is_reduced ? 1 : extents.from_end(axis));
  }
  if (extents.size() == 0) {
    region filled =
        region::make(place_of(source).choose(0), rest, sizeof(result));
    if (count == 0) {
      const result value = rule.of_nothing();
      fill_dense(filled, &value);
    }
    return array<result>(std::move(filled));
  }
  const region totals = fold<total>(source, rule.combine, mask, 1);
  return array<result>(
      make_mapped(finishing<Rule>{with_number(rule), count},
                  stored<total>{totals.with(layout::dense(rest))}));
}

} // namespace gpurw::detail

#endif // GPU_REWRITE_RUNTIME_ARRAY_FOLD_H
