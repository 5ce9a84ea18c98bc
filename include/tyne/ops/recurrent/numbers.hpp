// The arithmetic of the recurrent layers' reference loops: on floats, and on integers.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

#include "tyne/kernels/conv/dynamic_range.hpp"
#include "tyne/kernels/recurrent/gate_math.hpp"
#include "tyne/kernels/recurrent/nonlinearity.hpp"
#include "tyne/kernels/recurrent/weights.hpp"
#include "tyne/simd/newton.hpp"

namespace tyne::ops::recurrent {

using kernels::Rows;

/// A vector that a matrix multiplies.
template <OneOf<float, std::int8_t> Value>
struct Signal {
  const Value* values = nullptr;
  float scale = 0;
  std::int32_t zero_point = 0;
};

/// It wraps, as the dot product instructions do.
inline std::int32_t dot(const Rows& weights, int row, const Signal<std::int8_t>& signal, std::int32_t bias = 0) {
  const auto* const codes = weights.at<std::int8_t>(row);
  const int columns = weights.columns();
  auto sum = static_cast<std::uint32_t>(bias);
  for (int i = 0; i < columns; ++i) sum += codes[i] * (signal.values[i] - signal.zero_point);
  return static_cast<std::int32_t>(sum);
}

/// With float weights, or with 8-bit ones, for which each vector is quantised afresh.
TYNE_WHEN_USED
struct Reals {
  using Value = float;
  using Sum = float;
  static constexpr Sum one = 1;

  Nonlinearity activation;
  bool asymmetric;
  float cell_clip = 0;
  float projection_clip = 0;
  std::int8_t* codes = nullptr;  ///< scratch for a quantised vector

  static Signal<Value> recall(std::span<const Value> kept) { return {kept.data()}; }
  static void keep(std::span<const Value> hidden, Value* kept) { std::copy(hidden.begin(), hidden.end(), kept); }

  /// Weights of rank 1 are a diagonal.
  void add_product(std::span<Sum> sums, int /*gate*/, const Rows& weights, const Rows& bias, Signal<Value> x) const {
    const bool is_diagonal = weights.info->shape.rank == 1;
    const bool is_hybrid = !is_diagonal && weights.info->type != DataType::float32;
    const Signal<std::int8_t> quantized =
        is_hybrid ? quantize({x.values, x.values + weights.columns()}) : Signal<std::int8_t>{};
    for (int row = 0; Sum& sum : sums) {
      sum += bias.or_zero<float>(row);
      if (is_diagonal) {
        sum += weights.real(row) * x.values[row];
      } else if (is_hybrid) {
        sum += static_cast<float>(dot(weights, row, quantized)) * (weights.scale(row) * quantized.scale);
      } else {
        sum += std::inner_product(x.values, x.values + weights.columns(), weights.at<float>(row), 0.0F);
      }
      ++row;
    }
  }

  static Sum add_peephole(Sum sum, int /*gate*/, const Rows& weights, int unit, Sum cell) {
    return sum + weights.real(unit) * cell;
  }

  static void normalize(std::span<Sum> sums, const Rows& gain, const Rows& bias) {
    const auto count = static_cast<float>(sums.size());
    const float mean = std::accumulate(sums.begin(), sums.end(), 0.0F) / count;
    for (Sum& sum : sums) sum -= mean;
    const float variance = std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0F) / count;
    const float factor = 1 / std::sqrt(variance + 1e-8F);
    for (int unit = 0; Sum& sum : sums) {
      sum = sum * factor * gain.real(unit) + bias.or_zero<float>(unit);
      ++unit;
    }
  }

  static Sum open(Sum sum) { return kernels::apply(Nonlinearity::logistic, sum); }
  [[nodiscard]] Sum activate(Sum sum) const { return kernels::apply(activation, sum); }

  [[nodiscard]] Sum update(Sum cell, Sum input, Sum forget, Sum candidate) const {
    return clip(forget * cell + input * candidate, cell_clip);
  }
  [[nodiscard]] Value emit(Sum cell, Sum output) const { return output * activate(cell); }

  void project(std::span<Value> outputs, const Rows& weights, const Rows& bias, const Value* emitted) const {
    std::fill(outputs.begin(), outputs.end(), 0.0F);
    add_product(outputs, 0, weights, bias, {emitted});
    for (Value& output : outputs) output = clip(output, projection_clip);
  }

 private:
  static float clip(float value, float limit) { return limit > 0 ? std::min(std::max(value, -limit), limit) : value; }

  [[nodiscard]] Signal<std::int8_t> quantize(std::span<const float> values) const {
    float low = 0;
    float high = 0;
    for (const float value : values) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
    const auto steps = kernels::DynamicScale::of(low, high, asymmetric);
    std::transform(values.begin(), values.end(), codes, [&](float value) { return steps.code(value); });
    return {codes, steps.scale, steps.zero_point};
  }
};

/// int8 values and weights, with 16-bit gates and cells.
TYNE_WHEN_USED
struct Integers {
  using Value = std::int8_t;
  using Sum = std::int16_t;
  static constexpr Sum one = kernels::gate_math::one;

  std::array<float, kernels::most_gates> sum_scales;
  kernels::gate_math::Cell cells{};
  float emitted_scale = 0;
  std::int32_t emitted_zero_point = 0;
  float state_scale = 0;
  std::int32_t state_zero_point = 0;
  CodeRange projected{};
  std::int8_t* codes = nullptr;  ///< scratch for the hidden state

  /// The state holds codes XOR the zero point, so that the zero bytes of a reset mean real zero.
  void keep(std::span<const Value> hidden, Value* kept) const {
    std::transform(hidden.begin(), hidden.end(), kept, [&](Value code) { return code ^ state_zero_point; });
  }
  [[nodiscard]] Signal<Value> recall(std::span<const Value> kept) const {
    keep(kept, codes);
    return {codes, state_scale, state_zero_point};
  }

  [[nodiscard]] constexpr Multiplier to_emitted() const {
    return Multiplier::from(static_cast<float>(0x1p-30 / emitted_scale));
  }

  void add_product(std::span<Sum> sums, int gate, const Rows& weights, const Rows& bias, Signal<Value> x) const {
    for (int row = 0; Sum& sum : sums) {
      const std::int32_t product = dot(weights, row, x, bias.or_zero<std::int32_t>(row));
      sum = kernels::gate_math::accumulate(sum, rescale(product, weights.multiplier(row, x.scale, sum_scales[gate])));
      ++row;
    }
  }

  [[nodiscard]] Sum add_peephole(Sum sum, int gate, const Rows& weights, int unit, Sum cell) const {
    const Multiplier multiplier = weights.multiplier(unit, 0x1p-15F * (1 << cells.bits), sum_scales[gate]);
    return kernels::gate_math::accumulate(sum, rescale(*weights.at<std::int16_t>(unit) * cell, multiplier));
  }

  /// Leaves the sums in Q3. On the way they have ten more bits, and the bias is in those steps times the gain's.
  static void normalize(std::span<Sum> sums, const Rows& gain, const Rows& bias) {
    const std::int64_t count = std::ssize(sums);
    const auto mean =
        static_cast<std::int32_t>(std::accumulate(sums.begin(), sums.end(), std::int64_t{0}) * 1024 / count);
    const std::int64_t squares = std::inner_product(sums.begin(), sums.end(), sums.begin(), std::int64_t{0});
    auto variance = static_cast<std::int32_t>((squares * ((1 << 20) / count) - std::int64_t{mean} * mean) >> 20);
    if (variance < 1) variance = static_cast<std::int32_t>(std::min(10000 * gain.scale(0), 0x1p30F));
    const Multiplier spread = reciprocal_root(variance);
    for (int unit = 0; Sum& sum : sums) {
      const std::int64_t normal = rescale(1024 * sum - mean, spread);
      const std::int64_t scaled = normal * *gain.at<std::int16_t>(unit) + bias.or_zero<std::int32_t>(unit);
      const std::int32_t rounded = saturate_to_int32((scaled + (scaled > 0 ? 512 : -512)) / 1024);
      const Multiplier multiplier = gain.multiplier(unit++, 1, kernels::gate_math::sum_scale);
      sum = kernels::gate_math::saturate(rescale(rounded, multiplier));
    }
  }

  static Sum open(Sum sum) { return kernels::gate_math::logistic(sum); }
  static Sum activate(Sum sum) { return kernels::gate_math::tanh(sum, kernels::gate_math::sum_bits); }

  [[nodiscard]] Sum update(Sum cell, Sum input, Sum forget, Sum candidate) const {
    return cells.update(cell, input, forget, candidate);
  }
  [[nodiscard]] Value emit(Sum cell, Sum output) const {
    const std::int64_t steps = rescale(cells.emit(cell, output), to_emitted());
    return code_range(DataType::int8).clamp(steps + emitted_zero_point);
  }

  void project(std::span<Value> outputs, const Rows& weights, const Rows& bias, const Value* emitted) const {
    for (int row = 0; Value& output : outputs) {
      const std::int32_t product =
          dot(weights, row, {emitted, emitted_scale, emitted_zero_point}, bias.or_zero<std::int32_t>(row));
      const std::int64_t steps = rescale(product, weights.multiplier(row++, emitted_scale, state_scale));
      output = projected.clamp(steps + state_zero_point);
    }
  }
};

template <class N>
concept Numbers = OneOf<N, Reals<>, Integers<>>;

}  // namespace tyne::ops::recurrent
