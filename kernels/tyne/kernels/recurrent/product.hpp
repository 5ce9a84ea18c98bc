// Multiplies a packed matrix by one vector. matrix.hpp describes the layout.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/conv/dynamic_range.hpp"
#include "tyne/kernels/recurrent/matrix.hpp"

namespace tyne::kernels {

/// Each result has an element for every padded row, and includes the bias.
template <simd::Target T>
class Product {
 public:
  /// `scratch` has the plan's `scratch_bytes`.
  TYNE_INLINE Product(const MatrixPlan& plan, const std::byte* packed, std::byte* scratch)
      : plan_(plan), packed_(packed), operands_(reinterpret_cast<std::uint8_t*>(scratch)) {}

  TYNE_INLINE void of_reals(const float* values, bool asymmetric, float* results) const {
    if (plan_.format == NumberFormat::floats) return of_floats(values, results);
    of_quantized_floats(values, asymmetric, results);
  }

  /// The values are int8 codes XOR `flip`. Results that fit 17 bits are exact, and the others do not fit.
  [[gnu::noinline]] void of_codes(const std::uint8_t* values, std::uint8_t flip, std::int32_t* results) const {
    stage(values, flip);
    for_each_vector(
        operands_, [&](std::ptrdiff_t row) TYNE_INLINE_LAMBDA { return field<std::int32_t>(MatrixPlan::bias, row); },
        [&](std::ptrdiff_t row, const Ints& sum) TYNE_INLINE_LAMBDA {
          const typename T::Rescale rescale(field<std::int32_t>(MatrixPlan::mantissa, row),
                                            field<std::int32_t>(MatrixPlan::exponent, row));
          T::store(results + row, rescale.apply(rescale.amplify(sum)));
        });
  }

 private:
  using Floats = typename T::Floats;
  using Ints = typename T::Ints;
  using Bytes = typename T::Bytes;
  static constexpr int lanes = T::traits.lanes;

  [[gnu::noinline]] void of_floats(const float* values, float* results) const {
    for_each_vector(
        values, [&](std::ptrdiff_t row) TYNE_INLINE_LAMBDA { return field<float>(MatrixPlan::bias, row); },
        [&](std::ptrdiff_t row, const Floats& sum) TYNE_INLINE_LAMBDA { T::store(results + row, sum); });
  }

  [[gnu::noinline]] void of_quantized_floats(const float* values, bool asymmetric, float* results) const {
    std::uint8_t* const codes = operands_ + plan_.operand_bytes();
    const DynamicScale steps = quantize_by_range<T>(values, plan_.columns, asymmetric, 128, codes);
    stage(codes, 0);
    const Ints offset(-steps.zero_point - plan_.operand_offset());
    const Floats scale(steps.scale);
    for_each_vector(
        operands_,
        [&](std::ptrdiff_t row) TYNE_INLINE_LAMBDA { return offset * field<std::int32_t>(MatrixPlan::row_sum, row); },
        [&](std::ptrdiff_t row, const Ints& sum) TYNE_INLINE_LAMBDA {
          T::store(results + row, T::multiply_add(field<float>(MatrixPlan::bias, row), T::to_floats(sum),
                                                  scale * field<float>(MatrixPlan::scale, row)));
        });
  }

  TYNE_INLINE void stage(const std::uint8_t* codes, std::uint8_t flip) const {
    const Bytes to_operand(static_cast<std::uint8_t>(flip ^ plan_.operand_offset()));
    const std::uint8_t* const end = codes + plan_.columns;
    std::uint8_t* to = operands_;
    for (int column = 0; column < plan_.columns; column += 4 * lanes) {
      const auto operands = T::to_operands(load_before<T>(codes + column, end) ^ to_operand);
      TYNE_UNROLL
      for (std::size_t i = 0; i < operands.size(); ++i, to += 4 * lanes) T::store(to, operands[i]);
    }
  }

  template <OneOf<float, std::int32_t> E>
  [[nodiscard]] TYNE_INLINE auto field(MatrixPlan::Field which, std::ptrdiff_t row) const {
    return T::load(reinterpret_cast<const E*>(packed_ + plan_.offset(which)) + row);
  }

  /// Adds the dot products of each vector of rows to `start(row)`, and calls `finish(row, sum)`.
  template <simd::Lane E>
  TYNE_INLINE void for_each_vector(const E* values, std::invocable<std::ptrdiff_t> auto&& start, auto&& finish) const {
    constexpr int vectors = MatrixPlan::panel_vectors;
    constexpr int word = 4 / sizeof(E);
    const auto* weights = reinterpret_cast<const E*>(packed_ + plan_.offset(MatrixPlan::fields));
    const E* const end = values + std::ptrdiff_t{plan_.words()} * word;
    const auto rows = static_cast<std::ptrdiff_t>(plan_.padded_rows());
    for (std::ptrdiff_t row = 0; row < rows; row += vectors * lanes) {
      std::array<decltype(start(row)), vectors> sums;
      TYNE_UNROLL
      for (int v = 0; v < vectors; ++v) sums[v] = start(row + v * lanes);
#pragma GCC unroll 2
      for (const E* value = values; value != end; value += word) {
        const auto repeated = T::broadcast(value);
        TYNE_UNROLL
        for (int v = 0; v < vectors; ++v, weights += word * lanes) {
          sums[v] = T::multiply_add(sums[v], repeated, T::load(weights));
        }
      }
      TYNE_UNROLL
      for (int v = 0; v < vectors; ++v) finish(row + v * lanes, sums[v]);
    }
  }

  MatrixPlan plan_;
  const std::byte* packed_;
  std::uint8_t* operands_;
};

}  // namespace tyne::kernels
