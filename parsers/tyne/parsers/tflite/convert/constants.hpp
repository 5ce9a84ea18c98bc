// Operators whose results are known on load, as every shape is.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

inline ValueId broadcast(Source& source, ValueId id, const Shape& shape) {
  const TensorInfo input = source.info(id);
  if (!source.failed() && is_empty(shape)) return source.builder().add_empty({input.type, shape, input.quantization});
  Shape aligned = shape;
  ops::Tile tile{shape};
  bool fits = input.shape.rank <= shape.rank;
  for (int axis = 0; fits && axis < shape.rank; ++axis) {
    const int from = axis - (shape.rank - input.shape.rank);
    aligned[axis] = from < 0 ? 1 : input.shape[from];
    if (aligned[axis] == shape[axis]) tile.repeats[axis] = 1;
    fits = aligned[axis] == 1 || aligned[axis] == shape[axis];
  }
  if (!fits) source.refuse("cannot broadcast ", input.shape, " to ", shape);
  const ValueId reshaped = source.reshape(id, aligned);
  return aligned == shape ? reshaped : source.add(tile, {reshaped});
}

/// Real zeros, so codes are the zero point.
inline ValueId zeros(Source& source, const TensorInfo& info) {
  const ValueId zero = with_storage(info.type, [&]<class T> {
    return source.constant<T>({}, info.quantization, [&](std::span<T> value) {
      if constexpr (Code<T>) value[0] = static_cast<T>(info.quantization.zero_point);
    });
  });
  return broadcast(source, zero, info.shape);
}

/// Of the output's type, int32 or int64.
inline void yield_integers(Source& source, const Shape& shape, const Shape& values) {
  const auto fill = [&](auto room) { std::ranges::copy(values, room.begin()); };
  source.yield(source.result().type == DataType::int64 ? source.constant<std::int64_t>(shape, {}, fill)
                                                       : source.constant<std::int32_t>(shape, {}, fill));
}

inline void shape_of(Source& source) { yield_integers(source, {source.shape(0).rank}, source.shape(0)); }
inline void rank_of(Source& source) { yield_integers(source, {}, {source.shape(0).rank}); }

inline void broadcast_arguments(Source& source) {
  const Shape first = source.list(0, "first shape");
  const Shape shape = source.take(ops::broadcast_shape(first, source.list(1, "second shape")));
  yield_integers(source, {shape.rank}, shape);
}

inline void broadcast_to(Source& source) { source.yield(broadcast(source, source.input(0), source.list(1, "shape"))); }

inline void fill(Source& source) {
  const ValueId value = source.reshape(source.input(1), {});
  source.yield(broadcast(source, value, source.list(0, "shape")));
}

inline void zeros_like(Source& source) {
  TensorInfo info = source.result();
  info.shape = source.shape(0);
  source.yield(zeros(source, info));
}

template <OneOf<float, std::int32_t, std::int64_t> T>
void range_of(Source& source) {
  const auto read = [&](std::size_t position) {
    const ValueId id = source.input(position);
    if (source.data(id) == nullptr || source.info(id).type != data_type_of<T> || source.info(id).size() != 1) {
      source.refuse("the start, the limit and the step must each be one constant ", data_type_of<T>);
    }
    return source.failed() ? T{1} : *static_cast<const T*>(source.data(id));
  };
  const T start = read(0);
  const T limit = read(1);
  const T step = read(2);
  // Floats round as TensorFlow Lite's do; 64 bits of significand hold any integer.
  using Real = std::conditional_t<std::integral<T>, long double, float>;
  const Real count = step != 0 ? std::ceil((Real(limit) - Real(start)) / Real(step)) : -1;
  if (!(count >= 0 && count < Real(max_tensor_bytes)))
    return source.refuse("the step does not lead to the limit in time");
  source.yield(source.constant<T>({static_cast<int>(count)}, {}, [&](std::span<T> values) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = i == 0 ? start : values[i - 1] + step;
  }));
}

inline void range(Source& source) {
  if (source.result().type == DataType::float32) return range_of<float>(source);
  return source.result().type == DataType::int64 ? range_of<std::int64_t>(source) : range_of<std::int32_t>(source);
}

/// A sparse constant is expanded as it is read.
inline void densify(Source& source) { source.yield(source.input(0)); }

inline constexpr auto constant_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({
      {BROADCAST_ARGS, "", broadcast_arguments},
      {BROADCAST_TO, "tile", broadcast_to},
      {DENSIFY, "", densify},
      {FILL, "tile", fill},
      {RANGE, "", range},
      {RANK, "", rank_of},
      {SHAPE, "", shape_of},
      {ZEROS_LIKE, "", zeros_like},
  });
}();

}  // namespace tyne::tflite::convert
