// A matrix that is packed to multiply one vector at a time, in any number format and for any target.
//
// Its rows come in groups, such as gates, each padded to whole vectors. The packed data is three fields of a word
// for each row, and then panels of four vectors of rows, a word of columns at a time.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/recurrent/weights.hpp"

namespace tyne::kernels {

struct MatrixPlan {
  static constexpr int panel_vectors = 4;

  /// An integer bias has the values' zero point folded in.
  enum Field : std::uint8_t { bias = 0, scale = 1, row_sum = 2, mantissa = 1, exponent = 2, fields = 3 };

  NumberFormat format;
  simd::DotOperand operand;
  int lanes;
  int groups;
  int rows;  ///< of a group
  int columns;

  [[nodiscard]] TYNE_INLINE constexpr int element_bytes() const {
    if (format == NumberFormat::floats) return sizeof(float);
    return operand == simd::DotOperand::int16 ? 2 : 1;
  }
  /// What an int8 code gains as an operand.
  [[nodiscard]] TYNE_INLINE constexpr int operand_offset() const { return operand == simd::DotOperand::int8 ? 0 : 128; }

  [[nodiscard]] TYNE_INLINE constexpr int words() const { return divide_up(columns, 4 / element_bytes()); }
  [[nodiscard]] TYNE_INLINE constexpr int pitch() const { return round_up(rows, lanes); }
  [[nodiscard]] TYNE_INLINE constexpr std::int64_t padded_rows() const {
    return round_up(std::int64_t{groups} * pitch(), panel_vectors * lanes);
  }

  // Sizes and offsets, in bytes.

  /// Of the result, and of a field.
  [[nodiscard]] TYNE_INLINE constexpr std::size_t vector_bytes() const {
    return static_cast<std::size_t>(4 * padded_rows());
  }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t offset(Field field) const { return field * vector_bytes(); }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t bytes() const { return (fields + words()) * vector_bytes(); }
  [[nodiscard]] TYNE_INLINE constexpr std::size_t operand_bytes() const {
    return round_up(columns, 4 * lanes) * element_bytes();
  }
  /// For 8-bit values as operands, and then as the codes that floats become first.
  [[nodiscard]] constexpr std::size_t scratch_bytes() const {
    return format == NumberFormat::floats ? 0 : operand_bytes() + (format == NumberFormat::hybrid ? columns : 0);
  }

  /// Padding can make a matrix of few rows absurdly large, and sums of more columns could overflow.
  [[nodiscard]] constexpr bool fits() const {
    return columns <= 1 << 16 && 4 * padded_rows() * (fields + words()) <= max_tensor_bytes / 2;
  }
};

struct MatrixGroup {
  Rows weights;
  Rows bias;
  float result_scale = 0;  ///< of an integer product
};

TYNE_WHEN_USED
class MatrixPacker {
 public:
  /// `values` describes those of an integer product.
  MatrixPacker(const MatrixPlan& plan, const Quantization& values, std::byte* packed)
      : plan_(plan), values_(values), packed_(packed) {}

  void pack(std::invocable<int> auto&& group_at) const {
    std::fill_n(packed_, plan_.bytes(), std::byte{0});
    for (int index = 0; index < plan_.groups; ++index) {
      const MatrixGroup group = group_at(index);
      for (int row = 0; row < plan_.rows; ++row) add_row(group, row, index * plan_.pitch() + row);
    }
  }

 private:
  void add_row(const MatrixGroup& group, int row, std::size_t place) const {
    const auto set = [&](MatrixPlan::Field field, auto word) { write(plan_.offset(field) + 4 * place, word); };
    if (plan_.format == NumberFormat::floats) {
      add_weights<float>(group.weights.at<float>(row), place);
      return set(MatrixPlan::bias, group.bias.or_zero<float>(row));
    }
    const auto* const codes = group.weights.at<std::int8_t>(row);
    if (plan_.element_bytes() == 2) {
      add_weights<std::int16_t>(codes, place);
    } else {
      add_weights<std::int8_t>(codes, place);
    }
    std::int32_t sum = 0;
    for (int column = 0; column < plan_.columns; ++column) sum += codes[column];
    if (plan_.format == NumberFormat::hybrid) {
      set(MatrixPlan::bias, group.bias.or_zero<float>(row));
      set(MatrixPlan::scale, group.weights.scale(row));
      return set(MatrixPlan::row_sum, sum);
    }
    const Multiplier multiplier = group.weights.multiplier(row, values_.scale, group.result_scale);
    const std::int64_t zero = values_.zero_point + plan_.operand_offset();
    set(MatrixPlan::bias, static_cast<std::int32_t>(group.bias.or_zero<std::int32_t>(row) - zero * sum));
    set(MatrixPlan::mantissa, multiplier.mantissa);
    set(MatrixPlan::exponent, multiplier.exponent);
  }

  template <Storage Packed, Storage Weight>
  void add_weights(const Weight* weights, std::size_t place) const {
    const std::size_t panel_rows = MatrixPlan::panel_vectors * plan_.lanes;
    const std::size_t panel = plan_.offset(MatrixPlan::fields) + place / panel_rows * panel_rows * plan_.words() * 4;
    for (int column = 0; column < plan_.columns; ++column) {
      const std::size_t byte = column * sizeof(Packed);
      write(panel + (byte / 4 * panel_rows + place % panel_rows) * 4 + byte % 4, Packed{weights[column]});
    }
  }

  void write(std::size_t offset, Storage auto value) const { std::memcpy(packed_ + offset, &value, sizeof value); }

  MatrixPlan plan_;
  Quantization values_;
  std::byte* packed_;
};

}  // namespace tyne::kernels
