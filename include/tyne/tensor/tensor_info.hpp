// Everything about a tensor but its values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "tyne/tensor/data_type.hpp"
#include "tyne/tensor/quantization.hpp"
#include "tyne/tensor/result.hpp"
#include "tyne/tensor/shape.hpp"

namespace tyne {

/// Every offset into a tensor fits an int.
inline constexpr std::int64_t max_tensor_bytes = std::numeric_limits<std::int32_t>::max();

struct TensorInfo {
  DataType type = DataType::float32;
  Shape shape{};
  Quantization quantization{};

  [[nodiscard]] constexpr std::ptrdiff_t size() const { return shape.size(); }
  [[nodiscard]] constexpr std::size_t bytes() const { return static_cast<std::size_t>(size()) * size_of(type); }

  /// The scale and zero point of the element at a row-major index.
  [[nodiscard]] constexpr Quantization quantization_at(std::ptrdiff_t index) const {
    if (!quantization.per_axis()) return quantization;
    return quantization.at(
        static_cast<std::size_t>(index / shape.stride(quantization.axis) % shape[quantization.axis]));
  }

  friend constexpr bool operator==(const TensorInfo&, const TensorInfo&) = default;
};

constexpr void append_text(Text& text, const TensorInfo& info) { append(text, info.type, info.shape); }

/// Passes when `size()` and `bytes()` are safe to call.
constexpr Status check_size(const TensorInfo& info) {
  auto bytes = static_cast<std::int64_t>(size_of(info.type));
  for (const int extent : info.shape) {
    if (extent < 1) return fail(info, " has an extent below 1");
    bytes *= extent;
    if (bytes > max_tensor_bytes) return fail(info, " is over the limit of ", max_tensor_bytes, " bytes");
  }
  return {};
}

constexpr Status check_quantization(const TensorInfo& info) {
  const Quantization& all = info.quantization;
  if (!all) return {};
  if (all.per_axis()) {
    const bool counts_match = all.axis >= 0 && all.axis < info.shape.rank &&
                              std::cmp_equal(all.scales.size(), info.shape[all.axis]) &&
                              (all.zero_points.empty() || all.zero_points.size() == all.scales.size());
    if (!counts_match) return fail(info, " has ", all.scales.size(), " scales along axis ", all.axis);
  }
  for (std::size_t index = 0; index < std::max<std::size_t>(all.scales.size(), 1); ++index) {
    const Quantization one = all.at(index);
    // Converters give a channel of all zeros a scale of zero.
    if (!(one.scale >= 0 && one.scale <= std::numeric_limits<float>::max())) {
      return fail(info, " has a scale that is negative or not finite");
    }
    if (code_range(info.type).clamp(one.zero_point) != one.zero_point) {
      return fail(info, " cannot hold its zero point, ", one.zero_point);
    }
  }
  return {};
}

}  // namespace tyne
