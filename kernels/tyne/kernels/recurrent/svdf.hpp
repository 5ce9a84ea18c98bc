// The kernel under SVDF layers: a matrix product, and then a filter over the latest products.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "tyne/kernels/recurrent/gate_math.hpp"
#include "tyne/kernels/recurrent/nonlinearity.hpp"
#include "tyne/kernels/recurrent/product.hpp"

namespace tyne::kernels {

/// The code for a sum of 16-bit products, which soon leaves 32 bits.
constexpr std::int8_t encode_wide_sum(std::int64_t sum, Multiplier multiplier, int zero_point) {
  for (; sum != static_cast<std::int32_t>(sum); sum >>= 1) {
    multiplier.exponent = gate_math::at_most(multiplier.exponent + 1, 31);
  }
  const std::int64_t steps = rescale(static_cast<std::int32_t>(sum), multiplier);
  return static_cast<std::int8_t>(code_range(DataType::int8).clamp(steps + zero_point));
}

/// The matrix has a group of rows for each of a unit's filters, so that summing them stays within a lane.
/// The state is `memory` results of the matrix, oldest first. The packed data is the matrix, the time weights
/// in the order of the state, and the biases, all in words.
struct Svdf {
  static constexpr std::string_view name = "svdf";

  MatrixPlan features;
  int batches;
  int memory;
  Nonlinearity activation;
  bool asymmetric;
  Multiplier multiplier;
  int zero_point;

  [[nodiscard]] constexpr bool fits() const {
    return features.fits() && features.padded_rows() * memory <= max_tensor_bytes / 8 / batches;
  }

  [[nodiscard]] constexpr Needs needs() const {
    return {.packed_bytes = features.bytes() + history_bytes() + features.vector_bytes(),
            .scratch_bytes = features.scratch_bytes(),
            .state_bytes = batches * history_bytes()};
  }

  TYNE_WHEN_USED
  void pack(const Rows& feature_weights, const Rows& time_weights, const Rows& bias, const Quantization& input,
            float memory_scale, std::byte* packed) const {
    const int rank = features.groups;
    MatrixPacker(features, input, packed).pack([&](int group) {
      return MatrixGroup{{feature_weights.info, feature_weights.data, group, rank}, {}, memory_scale};
    });
    std::byte* const words = packed + features.bytes();
    std::memset(words, 0, history_bytes() + features.vector_bytes());
    for (int filter = 0; filter < rank * features.rows; ++filter) {
      std::byte* word = words + std::ptrdiff_t{4} * (filter % rank * features.pitch() + filter / rank);
      for (int tap = 0; tap < memory; ++tap, word += features.vector_bytes()) {
        const auto write = [&](auto value) { std::memcpy(word, &value, sizeof value); };
        if (features.format == NumberFormat::integer) {
          write(std::int32_t{time_weights.at<std::int16_t>(filter)[tap]});
        } else {
          write(time_weights.real(filter, tap));
        }
      }
    }
    if (bias) std::memcpy(words + history_bytes(), bias.data, bias.info->bytes());
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const Product<T> product(features, buffers.packed, buffers.scratch);
    const std::byte* const weights = buffers.packed + features.bytes();
    const std::size_t kept = history_bytes() - features.vector_bytes();
    for (std::ptrdiff_t batch = 0; batch < batches; ++batch) {
      std::byte* const history = buffers.state + batch * history_bytes();
      std::memmove(history, history + features.vector_bytes(), kept);
      if (features.format == NumberFormat::integer) {
        auto* const newest = reinterpret_cast<std::int32_t*>(history + kept);
        product.of_codes(buffers.in<std::uint8_t>() + batch * features.columns, 0, newest);
        saturate<T>(newest);
        filter_codes<T>(reinterpret_cast<const std::int32_t*>(history), reinterpret_cast<const std::int32_t*>(weights),
                        buffers.out<std::int8_t>() + batch * features.rows);
      } else {
        product.of_reals(buffers.in<float>() + batch * features.columns, asymmetric,
                         reinterpret_cast<float*>(history + kept));
        filter_reals<T>(reinterpret_cast<const float*>(history), reinterpret_cast<const float*>(weights),
                        buffers.out<float>() + batch * features.rows);
      }
    }
  }

 private:
  [[nodiscard]] TYNE_INLINE constexpr std::size_t history_bytes() const { return memory * features.vector_bytes(); }

  /// Calls `body` with the index in the history of each word that counts towards a unit.
  TYNE_INLINE void for_each_tap(int unit, std::invocable<std::ptrdiff_t> auto&& body) const {
    const auto stride = static_cast<std::ptrdiff_t>(features.padded_rows());
    for (std::ptrdiff_t group = 0; group < features.groups; ++group) {
      for (int tap = 0; tap < memory; ++tap) body(tap * stride + group * features.pitch() + unit);
    }
  }

  template <simd::Target T>
  TYNE_INLINE void filter_reals(const float* history, const float* weights, float* output) const {
    for (int unit = 0; unit < features.rows; unit += T::traits.lanes) {
      typename T::Floats sum = T::load(weights + history_bytes() / 4 + unit);
      for_each_tap(unit, [&](std::ptrdiff_t at) TYNE_INLINE_LAMBDA {
        sum = T::multiply_add(sum, T::load(history + at), T::load(weights + at));
      });
      store_before<T>(output + unit, apply<T>(activation, sum), output + features.rows);
    }
  }

  template <simd::Target T>
  TYNE_INLINE void saturate(std::int32_t* sums) const {
    using Ints = typename T::Ints;
    for (std::ptrdiff_t row = 0; row < features.padded_rows(); row += T::traits.lanes) {
      T::store(sums + row, T::clamp(T::load(sums + row), Ints(-32768), Ints(32767)));
    }
  }

  template <simd::Target T>
  TYNE_FLATTEN void filter_codes(const std::int32_t* history, const std::int32_t* weights, std::int8_t* output) const {
    constexpr int lanes = T::traits.lanes;
    for (int unit = 0; unit < features.rows; unit += lanes) {
      std::array<std::int64_t, lanes> sums{};
      for_each_tap(unit, [&](std::ptrdiff_t at) TYNE_INLINE_LAMBDA {
        for (int lane = 0; lane < lanes; ++lane) sums[lane] += history[at + lane] * weights[at + lane];
      });
      const std::int32_t* const bias = weights + history_bytes() / 4 + unit;
      for (int lane = 0; lane < lanes && unit + lane < features.rows; ++lane) {
        output[unit + lane] = encode_wide_sum(sums[lane] + bias[lane], multiplier, zero_point);
      }
    }
  }
};

}  // namespace tyne::kernels
