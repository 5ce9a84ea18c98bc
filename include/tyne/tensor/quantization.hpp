// Affine quantisation: real = scale * (code - zero_point).
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "tyne/tensor/data_type.hpp"

namespace tyne {

/// One scale and zero point for a tensor, or one for each index along `axis`.
struct Quantization {
  float scale = 0;  ///< zero when the tensor is not quantised, or is so per axis
  std::int32_t zero_point = 0;
  std::span<const float> scales{};              ///< borrowed
  std::span<const std::int32_t> zero_points{};  ///< borrowed; empty when all are `zero_point`
  int axis = 0;

  [[nodiscard]] constexpr bool per_tensor() const { return scale != 0 && scales.empty(); }
  [[nodiscard]] constexpr bool per_axis() const { return !scales.empty(); }
  constexpr explicit operator bool() const { return per_tensor() || per_axis(); }

  /// What applies to one index along the axis.
  [[nodiscard]] constexpr Quantization at(std::size_t index) const {
    return {per_axis() ? scales[index] : scale, zero_points.empty() ? zero_point : zero_points[index]};
  }

  friend constexpr bool operator==(const Quantization& a, const Quantization& b) {
    return a.scale == b.scale && a.zero_point == b.zero_point && a.axis == b.axis &&
           std::equal(a.scales.begin(), a.scales.end(), b.scales.begin(), b.scales.end()) &&
           std::equal(a.zero_points.begin(), a.zero_points.end(), b.zero_points.begin(), b.zero_points.end());
  }
};

template <class T>
concept Code = OneOf<T, std::int8_t, std::uint8_t, std::int16_t>;

/// The codes from `low` to `high`.
struct CodeRange {
  std::int32_t low = 0;
  std::int32_t high = 0;

  [[nodiscard]] constexpr std::int32_t clamp(std::int64_t code) const {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(code, low, high));
  }
};

constexpr CodeRange code_range(DataType type) {
  if (type == DataType::int8) return {-128, 127};
  if (type == DataType::uint8) return {0, 255};
  if (type == DataType::int16) return {-32768, 32767};
  return {std::numeric_limits<std::int32_t>::min(), std::numeric_limits<std::int32_t>::max()};
}

/// Values this far from zero saturate any code.
inline constexpr float saturating_steps = 0x1p20F;

/// The nearest integer, with ties away from zero, within `saturating_steps`. NaN is the lowest.
constexpr std::int32_t round_to_steps(float value) {
  const float bounded = std::min(std::max(-saturating_steps, value), saturating_steps);
  const auto whole = static_cast<std::int32_t>(bounded);
  const float fraction = bounded - static_cast<float>(whole);
  return whole + static_cast<std::int32_t>(fraction + fraction);
}

constexpr std::int32_t quantize(float real, const Quantization& quantization, CodeRange range) {
  return range.clamp(std::int64_t{round_to_steps(real / quantization.scale)} + quantization.zero_point);
}

constexpr float dequantize(std::int32_t code, const Quantization& quantization) {
  return quantization.scale * static_cast<float>(std::int64_t{code} - quantization.zero_point);
}

/// Rounds a product, so that no compiler can fuse it into a later sum.
template <std::floating_point Real>
Real unfused(Real value) {
  const volatile Real stored = value;
  return stored;
}

}  // namespace tyne
