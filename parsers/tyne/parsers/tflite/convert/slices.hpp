// Operators that take parts of a tensor.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "tyne/parsers/tflite/source.hpp"
#include "tyne/runtime/rewrites.hpp"

namespace tyne::tflite::convert {

/// Makes a slice of the input, in `shape`, an output.
inline void yield_slice(Source& source, ValueId input, const ops::Slice& slice, const Shape& shape,
                        std::size_t position = 0) {
  Value part = source.output(position);
  part.info = source.info(input);
  if (source.failed()) return;
  if (is_empty(shape)) return source.yield(source.builder().add_empty({part.info.type, shape}), position);
  source.yield(source.reshape(source.take(add_slice(source.builder(), input, slice, part)), shape), position);
}

inline void slice(Source& source) {
  const ValueId input = source.input(0);
  const Shape whole = source.shape(0);
  ops::Slice op{.size = source.take(to_shape(source.integers(2, "size", whole.rank)))};
  if (source.data(source.input(1)) == nullptr) {
    if (std::ranges::count(op.size, -1) > 0) return source.refuse("a size of -1 needs a start that is known on load");
    return source.emit(ops::DynamicSlice{op.size}, {input, source.input(1)});
  }
  op.begin = source.take(to_shape(source.integers(1, "start", whole.rank)));
  for (int axis = 0; axis < op.size.rank; ++axis) {
    if (op.size[axis] == -1 && op.begin[axis] >= 0) op.size[axis] = whole[axis] - op.begin[axis];
  }
  yield_slice(source, input, op, op.size);
}

/// Python's begin:end:step, with a mask for each part that is left open and for each special kind of index.
class SliceSpecification {
 public:
  explicit SliceSpecification(Source& source)
      : table_(source.attributes<format::StridedSlice>()),
        steps_(source.integers(3, "step")),
        begins_(source.integers(1, "start", steps_.size())),
        ends_(source.integers(2, "end", steps_.size())) {}

  struct Resolved {
    ops::Slice slice;
    Shape shape;  ///< with the axes that are added or dropped
  };

  Result<Resolved> resolve(const Shape& input) const {
    const int count = static_cast<int>(steps_.size());
    if (count > 31 || std::ranges::count(steps_, 0) > 0)
      return fail("the steps must be under 32 numbers, none of them zero");
    ops::Slice slice;
    std::vector<std::int32_t> extents;
    const auto take = [&](int begin, int size, int step) {
      slice.begin.push_back(begin);
      slice.size.push_back(size);
      slice.step.push_back(step);
    };
    const auto take_whole_until = [&](int axis) {
      while (slice.size.rank < axis) take(0, extents.emplace_back(input[slice.size.rank]), 1);
    };
    for (int entry = 0; entry < count; ++entry) {
      if (has(table_.ellipsis(), entry)) {
        const unsigned later = ((1U << count) - 1) >> entry >> 1;
        take_whole_until(input.rank - std::popcount(later & ~(static_cast<unsigned>(table_.new_axis()) >> entry >> 1)));
      } else if (has(table_.new_axis(), entry)) {
        extents.push_back(1);
      } else if (slice.size.rank == input.rank) {
        return fail("there are more indices than ", input, " has axes");
      } else if (const int extent = input[slice.size.rank]; has(table_.drop_axis(), entry)) {
        take(begin_of(entry, extent), 1, 1);
      } else {
        take(begin_of(entry, extent), extents.emplace_back(size_of(entry, extent)), steps_[entry]);
      }
    }
    take_whole_until(input.rank);
    const Result<Shape> shape = to_shape(extents);
    TYNE_TRY(shape);
    return Resolved{slice, *shape};
  }

 private:
  static bool has(std::int32_t mask, int entry) { return (mask >> entry & 1) != 0; }

  [[nodiscard]] int bounded(int entry, std::int64_t index, int extent) const {
    const int lowest = steps_[entry] > 0 ? 0 : -1;
    return static_cast<int>(std::clamp<std::int64_t>(index < 0 ? index + extent : index, lowest, extent + lowest));
  }

  [[nodiscard]] int begin_of(int entry, int extent) const {
    if (has(table_.open_begin(), entry)) return steps_[entry] > 0 ? 0 : extent - 1;
    return bounded(entry, begins_[entry], extent);
  }

  [[nodiscard]] int size_of(int entry, int extent) const {
    const std::int64_t begin = begin_of(entry, extent);
    const std::int64_t step = steps_[entry];
    const int open_end = step > 0 ? extent : -1;
    const int end = has(table_.open_end(), entry)
                        ? open_end
                        : bounded(entry, ends_[entry] + (table_.end_is_offset() ? begin : 0), extent);
    return static_cast<int>(std::max<std::int64_t>((end - begin + step + (step > 0 ? -1 : 1)) / step, 0));
  }

  const format::StridedSlice& table_;
  std::vector<std::int32_t> steps_;
  std::vector<std::int32_t> begins_;
  std::vector<std::int32_t> ends_;
};

inline void strided_slice(Source& source) {
  const SliceSpecification specification(source);
  const auto [slice, shape] = source.take(specification.resolve(source.shape(0)));
  yield_slice(source, source.input(0), slice, shape);
}

/// One of `sizes` may be -1, for whatever is left.
inline void yield_parts(Source& source, ValueId input, int axis, std::vector<std::int32_t> sizes,
                        bool drops_axis = false) {
  const Shape whole = source.info(input).shape;
  if (!source.check(ops::check_axis(axis, whole))) return;
  axis = ops::from_start(axis, whole);
  std::int64_t left = whole[axis] - std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
  if (const auto open = std::ranges::find(sizes, -1); open != sizes.end())
    *open = saturate_to_int32(std::exchange(left, 0) - 1);
  if (left != 0 || sizes.empty() || std::ranges::min(sizes) < 0) {
    return source.refuse("its ", sizes.size(), " parts do not make up axis ", axis, " of ", whole);
  }
  int first = 0;
  for (std::size_t part = 0; part < sizes.size(); first += sizes[part++]) {
    const ops::Slice slice = ops::Slice::along(whole, axis, first, sizes[part]);
    yield_slice(source, input, slice, drops_axis ? without_axis(slice.size, axis) : slice.size, part);
  }
}

inline void split(Source& source) {
  const int axis = source.integer(0, "axis");
  const Shape whole = source.shape(1);
  const std::size_t parts = std::max<std::size_t>(source.output_count(), 1);
  if (!source.check(ops::check_axis(axis, whole))) return;
  const auto size = static_cast<std::int32_t>(whole[ops::from_start(axis, whole)] / parts);
  yield_parts(source, source.input(1), axis, std::vector(parts, size));
}

inline void split_by_sizes(Source& source) {
  yield_parts(source, source.input(0), source.integer(2, "axis"),
              source.integers(1, "list of sizes", source.output_count()));
}

inline void unpack(Source& source) {
  yield_parts(source, source.input(0), source.attributes<format::Unpack>().axis(),
              std::vector<std::int32_t>(source.output_count(), 1), true);
}

inline void reverse(Source& source) {
  const Shape whole = source.shape(0);
  const Shape axes = source.list(1, "list of axes");
  for (const int axis : axes) source.check(ops::check_axis(axis, whole));
  yield_slice(source, source.input(0), ops::Slice::reversing(whole, axes), whole);
}

inline constexpr auto slice_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({
      {REVERSE_V2, "strided_slice", reverse},
      {SLICE, "strided_slice dynamic_slice", slice},
      {SPLIT, "strided_slice", split},
      {SPLIT_V, "strided_slice", split_by_sizes},
      {STRIDED_SLICE, "strided_slice", strided_slice},
      {UNPACK, "strided_slice", unpack},
  });
}();

}  // namespace tyne::tflite::convert
