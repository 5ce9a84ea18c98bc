// Random operands for the layers with weights.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/random.hpp"

namespace tyne::test {

struct Mix {
  DataType input;
  DataType weights;
  DataType output;
};

inline constexpr Mix float_mix{DataType::float32, DataType::float32, DataType::float32};

/// Its weights have 8 bits, unless they are floats.
inline Mix draw_mix(Random& random, DataType input) {
  using enum DataType;
  const DataType byte = random.one_in(5) ? uint8 : int8;
  if (is_8_bit(input))
    return {input, random.one_in(5) ? byte : input, random.pick({input, input, input, int16, int32})};
  return {input, input == float32 && random.one_in(2) ? float32 : byte, input};
}

inline Mix draw_mix(Random& random) {
  using enum DataType;
  return draw_mix(random, random.pick({float32, float32, int8, uint8, int16}));
}

/// The weights' scales live as long as `random`.
struct WeightedOperands {
  std::vector<AnyTensor> inputs;
  TensorInfo output;

  /// `depth` is the number of weights in a sum.
  WeightedOperands(Random& random, Mix mix, const AnyTensor& input, const Shape& weight_shape, int output_axis,
                   std::ptrdiff_t depth, bool has_bias)
      : output(random.info(mix.output, {})) {
    TensorInfo weights = random.info(mix.weights, weight_shape);
    if (mix.weights == DataType::int8 && random.one_in(2)) weights.quantization.zero_point = 0;
    if (output.quantization) {
      // Mostly a scale that keeps the sums in range; sometimes one that amplifies or flattens them.
      const int wider = static_cast<int>(size_of(mix.input) + size_of(mix.weights) - size_of(mix.output)) - 1;
      const float fitting = input.info().quantization.scale * weights.quantization.scale *
                            std::ldexp(100.0F, 8 * wider) * std::sqrt(static_cast<float>(depth));
      output.quantization.scale = fitting * (random.one_in(6) ? random.power_of_two(-14, 14) : 1);
    }
    if (is_8_bit(mix.weights) && random.one_in(2)) vary_by_channel(random, weights, output_axis);
    inputs = {input, random.tensor(weights)};
    thin_out(random, inputs[1]);
    if (has_bias) inputs.push_back(draw_bias(random, mix.input, weight_shape[output_axis]));
  }

 private:
  static void vary_by_channel(Random& random, TensorInfo& weights, int axis) {
    // They suit both types.
    static constexpr auto zero_points = [] {
      std::array<std::int32_t, 600> all{};
      for (int i = 0; std::int32_t& one : all) one = ++i * 37 % 128;
      return all;
    }();
    const int channels = weights.shape[axis];
    const float middle = std::log2(weights.quantization.scale);
    const bool is_wild = random.one_in(5);
    weights.quantization = {.zero_point = weights.type == DataType::int8 ? 0 : 128,
                            .scales = random.scales(channels, middle - (is_wild ? 30 : 1), middle + (is_wild ? 10 : 1)),
                            .axis = axis};
    if (random.one_in(5) && channels <= std::ssize(zero_points))
      weights.quantization.zero_points = std::span(zero_points).first(channels);
  }

  /// Real weights are often small or zero, which the packer makes use of.
  static void thin_out(Random& random, AnyTensor& weights) {
    if (weights.info().type == DataType::float32) {
      for (float& weight : std::span(static_cast<float*>(weights.data()), weights.info().size())) weight /= 64;
    }
    const int style = random.between(0, 3);
    if (!is_8_bit(weights.info().type) || style > 1) return;
    for (std::byte& weight : weights.bytes()) {
      if (!random.one_in(style == 0 ? 40 : 400))
        weight = static_cast<std::byte>(weights.info().quantization.zero_point);
    }
  }

  static AnyTensor draw_bias(Random& random, DataType input, int channels) {
    if (input == DataType::float32) return random.tensor({input, {channels}});
    if (input != DataType::int16 || random.one_in(3)) return random.tensor({DataType::int32, {channels}});
    AnyTensor biases = random.tensor({DataType::int64, {channels}});
    for (std::int64_t& bias : std::span(static_cast<std::int64_t*>(biases.data()), channels)) {
      bias <<= random.one_in(30) ? random.between(0, 48) : 6;
    }
    return biases;
  }
};

}  // namespace tyne::test
