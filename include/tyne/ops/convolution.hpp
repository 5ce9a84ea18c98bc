// Convolution, depthwise convolution and dense layers. Each takes activations, weights and an optional bias.
#pragma once

#include <cstddef>
#include <string_view>

#include "tyne/ops/weighted_sum.hpp"

namespace tyne::ops {

/// NHWC input; weights [outputs, height, width, inputs / groups]. The weights imply the groups.
struct Conv2d {
  static constexpr std::string_view name = "conv2d";
  static constexpr Arity arity = WeightedSum::arity;
  static constexpr bool has_weights = true;

  Size2d stride{};
  Size2d dilation{};
  Padding padding{};
  Activation activation{};

  void describe(auto&& field) const {
    field("stride", stride);
    field("dilation", dilation);
    field("padding", padding);
    field("activation", activation);
  }

  [[nodiscard]] constexpr Sliding sliding(const Shape& weights) const {
    return {{weights[1], weights[2]}, stride, dilation, padding};
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    const Shape& weights = inputs[1].shape;
    TYNE_TRY(check_rank("input", inputs[0], 4));
    TYNE_TRY(check_rank("weights", inputs[1], 4));
    if (input[3] % weights[3] != 0 || weights[0] % (input[3] / weights[3]) != 0) {
      return fail("the channels of the input ", input, " do not fit the weights ", weights);
    }
    TYNE_TRY(WeightedSum::check_types(inputs, outputs[0], 0));
    TYNE_TRY(sliding(weights).check(input));
    outputs[0].shape = sliding(weights).output_shape(input, weights[0]);
    return {};
  }

  [[nodiscard]] constexpr WeightedSum lower(const Site& site) const {
    const Shape& input = site.input().shape;
    const Shape& weights = site.inputs[1].shape;
    return {.shape = {sliding(weights).window(input), input[3], weights[0], input[3] / weights[3]},
            .output_stride = weights.stride(0),
            .tap_stride = weights[3],
            .activation = activation,
            .float_scale_product = site.input().type == DataType::uint8};
  }
};

/// NHWC input; weights [1, height, width, inputs * multiplier].
struct DepthwiseConv2d {
  static constexpr std::string_view name = "depthwise_conv2d";
  static constexpr Arity arity = WeightedSum::arity;
  static constexpr bool has_weights = true;

  Size2d stride{};
  Size2d dilation{};
  Padding padding{};
  Activation activation{};

  void describe(auto&& field) const {
    field("stride", stride);
    field("dilation", dilation);
    field("padding", padding);
    field("activation", activation);
  }

  [[nodiscard]] constexpr Sliding sliding(const Shape& weights) const {
    return {{weights[1], weights[2]}, stride, dilation, padding};
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    const Shape& weights = inputs[1].shape;
    TYNE_TRY(check_rank("input", inputs[0], 4));
    if (weights.rank != 4 || weights[0] != 1 || weights[3] % input[3] != 0) {
      return fail("the input ", input, " needs weights [1,height,width,a multiple of ", input[3], "], not ", weights);
    }
    TYNE_TRY(WeightedSum::check_types(inputs, outputs[0], 3));
    TYNE_TRY(sliding(weights).check(input));
    outputs[0].shape = sliding(weights).output_shape(input, weights[3]);
    return {};
  }

  [[nodiscard]] constexpr WeightedSum lower(const Site& site) const {
    const Shape& input = site.input().shape;
    const Shape& weights = site.inputs[1].shape;
    return {.shape = {sliding(weights).window(input), input[3], weights[3], input[3]},
            .output_stride = 1,
            .tap_stride = weights[3],
            .activation = activation,
            .float_scale_product = site.input().type == DataType::uint8};
  }
};

/// Weights [outputs, inputs]. The input is taken as rows of `inputs` values.
struct FullyConnected {
  static constexpr std::string_view name = "dense";
  static constexpr Arity arity = WeightedSum::arity;
  static constexpr bool has_weights = true;

  bool keep_dims = true;  ///< only the last axis changes; otherwise the output is [rows, outputs]
  Activation activation{};

  void describe(auto&& field) const {
    field("keep_dims", keep_dims);
    field("activation", activation);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    const Shape& weights = inputs[1].shape;
    TYNE_TRY(check_rank("weights", inputs[1], 2));
    if (keep_dims ? input.rank == 0 || input.back() != weights[1] : input.size() % weights[1] != 0) {
      return fail("the input ", input, " does not fit the weights ", weights);
    }
    TYNE_TRY(WeightedSum::check_types(inputs, outputs[0], 0));
    Shape& output = outputs[0].shape;
    output = keep_dims ? input : Shape{static_cast<int>(input.size() / weights[1]), 1};
    output[output.rank - 1] = weights[0];
    return {};
  }

  [[nodiscard]] constexpr WeightedSum lower(const Site& site) const {
    const TensorInfo& weights = site.inputs[1];
    const auto rows = static_cast<int>(site.input().size() / weights.shape[1]);
    return {.shape = {{.y = {.input = rows, .output = rows}}, weights.shape[1], weights.shape[0]},
            .output_stride = weights.shape[1],
            .tap_stride = weights.shape[1],
            .activation = activation,
            .float_scale_product = weights.quantization.per_tensor()};
  }
};

}  // namespace tyne::ops
