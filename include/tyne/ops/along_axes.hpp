// What the operators that work along axes share: the types that they take, and the view from one axis.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <type_traits>

#include "tyne/ops/call.hpp"

namespace tyne::ops {

TYNE_WHEN_USED
constexpr Status check_type_among(const TensorInfo& info, std::initializer_list<DataType> types) {
  if (std::find(types.begin(), types.end(), info.type) != types.end()) return {};
  Error error = fail(info.type, " is not supported, only ");
  for (const DataType& type : types) {
    if (&type != types.begin()) append(error.text, &type + 1 == types.end() ? " and " : ", ");
    append(error.text, type);
  }
  return error;
}

/// Both are float32, or both are codes of one type with one scale each.
TYNE_WHEN_USED
constexpr Status check_floats_or_codes(const TensorInfo& input, const TensorInfo& output) {
  TYNE_TRY(check_type_among(input, {DataType::float32, DataType::int8, DataType::uint8, DataType::int16}));
  TYNE_TRY(check_same_type(input, output));
  if (input.type == DataType::float32) return {};
  if (!input.quantization.per_tensor()) return fail(input, " needs one scale and zero point");
  if (!output.quantization.per_tensor()) return fail("the output needs one scale and zero point");
  return {};
}

/// Calls `function.operator()<T>()` for a type that `check_floats_or_codes` accepts.
void with_floats_or_codes(DataType type, auto&& function) {
  if (type == DataType::int16) return function.template operator()<std::int16_t>();
  with_arithmetic(type, function);
}

/// For an operator whose results have one quantisation. Some converters write 1/255 for 1/256.
TYNE_WHEN_USED
constexpr Status check_fixed(const TensorInfo& output, const Quantization& fixed) {
  const Quantization& given = output.quantization;
  const float ratio = given.scale / fixed.scale;
  if (given.per_tensor() && given.zero_point == fixed.zero_point && ratio > 256.0F / 257 && ratio < 256.0F / 254)
    return {};
  return fail("the output must have scale 1/", static_cast<int>(1 / fixed.scale), " and zero point ", fixed.zero_point);
}

/// The stored values are in the order of what they stand for.
TYNE_WHEN_USED
constexpr Status check_ordered(const TensorInfo& info) {
  using enum DataType;
  if (info.quantization.per_axis()) return fail(info, " needs one scale and zero point");
  return check_type_among(info, {float32, int8, uint8, int16, int32, int64, boolean});
}

/// Calls `function.operator()<T>()` for a type that `check_ordered` accepts.
void with_ordered(DataType type, auto&& function) {
  with_storage(type, [&]<class T> {
    if constexpr (std::is_arithmetic_v<T>) function.template operator()<T>();
  });
}

template <class T>
inline constexpr T least = std::numeric_limits<T>::lowest();
template <>
inline constexpr float least<float> = -std::numeric_limits<float>::infinity();

template <class T>
inline constexpr T greatest = std::numeric_limits<T>::max();
template <>
inline constexpr float greatest<float> = std::numeric_limits<float>::infinity();

/// A tensor as [blocks, extent, run], where the extent is one axis's.
struct AroundAxis {
  int blocks;
  int extent;
  std::ptrdiff_t run;

  static constexpr AroundAxis of(const Shape& shape, int axis) {
    const int index = from_start(axis, shape);
    return {static_cast<int>(shape.product(0, index)), shape[index], shape.stride(index)};
  }
};

}  // namespace tyne::ops
