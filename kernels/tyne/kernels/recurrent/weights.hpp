// A recurrent layer's weights gate by gate, however its tensors hold them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tyne/simd/fixed_point.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::kernels {

enum class NumberFormat : std::uint8_t {
  floats,
  hybrid,   ///< 8-bit weights on floats, which are quantised for each product
  integer,  ///< int8 weights on int8 values
};

constexpr NumberFormat number_format(const TensorInfo& input, const TensorInfo& weights) {
  if (input.type != DataType::float32) return NumberFormat::integer;
  return weights.type == DataType::float32 ? NumberFormat::floats : NumberFormat::hybrid;
}

/// Some rows of a matrix or elements of a vector, or none. Old files call their int8 weights uint8.
struct Rows {
  const TensorInfo* info = nullptr;
  const void* data = nullptr;
  int first = 0;
  int stride = 1;

  explicit operator bool() const { return info != nullptr; }

  [[nodiscard]] int columns() const { return info->shape.rank == 2 ? info->shape[1] : 1; }
  [[nodiscard]] float scale(int row) const { return info->quantization.at(first + row * stride).scale; }

  template <Storage E>
  [[nodiscard]] const E* at(int row) const {
    return static_cast<const E*>(data) + std::ptrdiff_t{first + row * stride} * columns();
  }

  /// For a bias, which may be absent.
  template <Storage E>
  [[nodiscard]] E or_zero(int row) const {
    return *this ? *at<E>(row) : E{0};
  }

  /// Of float or 8-bit weights.
  [[nodiscard]] float real(int row, int column = 0) const {
    if (info->type == DataType::float32) return at<float>(row)[column];
    return scale(row) * static_cast<float>(at<std::int8_t>(row)[column]);
  }

  /// From a row's products with values in steps of `from`, to steps of `to`. It is worked out in float.
  [[nodiscard]] Multiplier multiplier(int row, float from, float to) const {
    return Multiplier::from(scale(row) * from / to);
  }
};

inline constexpr int most_gates = 4;
using GateRows = std::array<Rows, most_gates>;

struct RecurrentWeights {
  GateRows input;
  GateRows recurrent;
  GateRows peephole;
  GateRows gain;
  GateRows bias;
  GateRows recurrent_bias;
  // These have no gates, and so only a first entry.
  GateRows projection;
  GateRows projection_bias;
};

}  // namespace tyne::kernels
