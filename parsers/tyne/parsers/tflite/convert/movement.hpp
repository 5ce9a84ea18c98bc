// Operators that reshape, reorder, pad or join.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tyne/parsers/tflite/convert/slices.hpp"
#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

inline void yield_reshaped(Source& source, const Shape& shape) {
  const ValueId input = source.input(0);
  if (source.is_empty(input) && is_empty(shape)) {
    return source.yield(source.builder().add_empty({source.info(input).type, shape}));
  }
  source.emit(ops::Reshape{shape}, {input});
}

inline void reshape(Source& source) {
  // The attribute counts unless a second input is a vector. In it, old converters write a scalar as [0].
  if (source.has(1) && source.shape(1).rank == 1) return yield_reshaped(source, source.list(1, "shape"));
  const Shape shape = source.take(to_shape(span_of(source.attributes<format::Reshape>().shape())));
  yield_reshaped(source, shape == Shape{0} ? Shape{} : shape);
}

inline void squeeze(Source& source) {
  const Shape input = source.shape(0);
  const Shape axes = source.take(to_shape(span_of(source.attributes<format::Squeeze>().axes())));
  for (const int axis : axes) source.check(ops::check_axis(axis, input));
  Shape shape;
  for (int axis = 0; axis < input.rank && !source.failed(); ++axis) {
    const bool is_listed = std::ranges::any_of(axes, [&](int given) { return ops::from_start(given, input) == axis; });
    if (axes.rank == 0 ? input[axis] != 1 : !is_listed) shape.push_back(input[axis]);
  }
  yield_reshaped(source, shape);
}

/// A negative axis counts from the end of the new shape.
inline Result<Shape> with_new_axis(const Shape& shape, int axis) {
  if (axis < -shape.rank - 1 || axis > shape.rank) return fail("cannot give ", shape, " the axis ", axis);
  std::vector<std::int32_t> extents(shape.begin(), shape.end());
  extents.insert(extents.begin() + (axis < 0 ? axis + shape.rank + 1 : axis), 1);
  return to_shape(extents);
}

inline void expand_dims(Source& source) {
  yield_reshaped(source, source.take(with_new_axis(source.shape(0), source.integer(1, "axis"))));
}

inline void transpose(Source& source) { source.emit(ops::Transpose{source.list(1, "permutation")}, {source.input(0)}); }

/// Each axis that is repeated takes two loops, so a tensor of high rank goes one axis at a time.
inline void tile(Source& source) {
  const Shape repeats = source.list(1, "list of repeats");
  if (2 * repeats.rank <= ops::StridedView::most_loops) return source.emit(ops::Tile{repeats}, {source.input(0)});
  ValueId tiled = source.input(0);
  for (int axis = repeats.rank - 1; axis >= 0; --axis) {
    ops::Tile one;
    for (int other = 0; other < repeats.rank; ++other) one.repeats.push_back(other == axis ? repeats[axis] : 1);
    if (repeats[axis] != 1) tiled = source.add(one, {tiled});
  }
  source.yield(tiled);
}

inline void yield_joined(Source& source, std::vector<ValueId> parts, int axis) {
  if (source.failed() || parts.empty()) return source.refuse("it has no input");
  const ValueId first = parts[0];
  std::erase_if(parts, [&](ValueId id) { return source.is_empty(id); });
  if (parts.empty()) return source.yield(first);
  if (parts.size() == 1 && source.info(parts[0]).quantization == source.result().quantization)
    return source.yield(parts[0]);
  source.emit(ops::Concat{axis}, std::move(parts));
}

inline void concat(Source& source) {
  const auto& table = source.attributes<format::Concat>();
  if (table.clamp() != format::Clamp::None) return source.refuse("a fused activation is not supported");
  yield_joined(source, source.inputs(), table.axis());
}

inline void pack(Source& source) {
  const int axis = source.attributes<format::Pack>().axis();
  std::vector<ValueId> parts = source.inputs();
  for (ValueId& part : parts) part = source.reshape(part, source.take(with_new_axis(source.info(part).shape, axis)));
  yield_joined(source, std::move(parts), axis);
}

/// Reads pairs of amounts for `axes` axes from `first_axis` on.
template <OneOf<ops::Pad, ops::MirrorPad> Op>
Op margins(Source& source, std::size_t position, int first_axis, int axes) {
  const std::vector<std::int32_t> amounts = source.integers(position, "padding", std::size_t{2} * axes);
  Op op;
  for (std::size_t i = 0; i < amounts.size() / 2; ++i) {
    op.before[first_axis + i] = amounts[2 * i];
    op.after[first_axis + i] = amounts[2 * i + 1];
  }
  return op;
}

inline void pad(Source& source) {
  std::vector<ValueId> operands{source.input(0)};
  if (source.has(2)) operands.push_back(source.input(2));
  source.emit(margins<ops::Pad>(source, 1, 0, source.shape(0).rank), operands);
}

inline void mirror_pad(Source& source) {
  auto op = margins<ops::MirrorPad>(source, 1, 0, source.shape(0).rank);
  op.repeat_edge = source.attributes<format::Mirror>().repeat_edge() != 0;
  source.emit(op, {source.input(0)});
}

template <ops::Shuffle::Kind kind, class Table>
void shuffle_depth(Source& source) {
  const int block = source.attributes<Table>().block();
  source.emit(ops::Shuffle{{block, block}, kind});
}

/// The input is NHWC, or has one spatial axis and so counts as an image that is one pixel wide.
inline ValueId shuffle_batch(Source& source, ValueId input, ops::Shuffle::Kind kind) {
  const Shape shape = source.info(input).shape;
  const bool is_narrow = shape.rank == 3;
  const std::vector<std::int32_t> block = source.integers(1, "block", is_narrow ? 1 : 2);
  const ValueId image = is_narrow ? source.reshape(input, {shape[0], shape[1], 1, shape[2]}) : input;
  const ValueId shuffled = source.add(ops::Shuffle{{block[0], is_narrow ? 1 : block[1]}, kind}, {image});
  return is_narrow && !source.failed() ? source.reshape(shuffled, without_axis(source.info(shuffled).shape, 2))
                                       : shuffled;
}

inline void space_to_batch(Source& source) {
  const auto border = margins<ops::Pad>(source, 2, 1, source.shape(0).rank == 3 ? 1 : 2);
  const bool pads = border.before != ops::Margins{} || border.after != ops::Margins{};
  const ValueId padded = pads ? source.add(border, {source.input(0)}, source.result()) : source.input(0);
  source.yield(shuffle_batch(source, padded, ops::Shuffle::Kind::space_to_batch));
}

inline void batch_to_space(Source& source) {
  const ValueId whole = shuffle_batch(source, source.input(0), ops::Shuffle::Kind::batch_to_space);
  ops::Slice crop{.size = source.info(whole).shape};
  const auto border = margins<ops::Pad>(source, 2, 1, crop.size.rank == 3 ? 1 : 2);
  for (int axis = 0; axis < crop.size.rank; ++axis) {
    crop.begin.push_back(border.before[axis]);
    crop.size[axis] = saturate_to_int32(std::int64_t{crop.size[axis]} - border.before[axis] - border.after[axis]);
  }
  yield_slice(source, whole, crop, crop.size);
}

inline void resize_nearest(Source& source) {
  const auto& table = source.attributes<format::Nearest>();
  const std::vector<std::int32_t> size = source.integers(1, "size", 2);
  source.emit(ops::ResizeNearest{{size[0], size[1]}, table.align_corners(), table.half_pixel_centers()},
              {source.input(0)});
}

inline constexpr auto movement_rules = [] {
  using enum format::Builtin;
  using Shuffle = ops::Shuffle::Kind;
  return std::to_array<Rule>({
      {BATCH_TO_SPACE_ND, "batch_to_space", batch_to_space},
      {CONCATENATION, "concat", concat},
      {DEPTH_TO_SPACE, "depth_to_space", shuffle_depth<Shuffle::depth_to_space, format::DepthToSpace>},
      {EXPAND_DIMS, "reshape", expand_dims},
      {MIRROR_PAD, "mirror_pad", mirror_pad},
      {PACK, "concat", pack},
      {PAD, "pad", pad},
      {PADV2, "pad", pad},
      {RESHAPE, "reshape", reshape},
      {RESIZE_NEAREST_NEIGHBOR, "resize_nearest", resize_nearest},
      {SPACE_TO_BATCH_ND, "space_to_batch", space_to_batch},
      {SPACE_TO_DEPTH, "space_to_depth", shuffle_depth<Shuffle::space_to_depth, format::SpaceToDepth>},
      {SQUEEZE, "reshape", squeeze},
      {TILE, "tile", tile},
      {TRANSPOSE, "transpose", transpose},
  });
}();

}  // namespace tyne::tflite::convert
