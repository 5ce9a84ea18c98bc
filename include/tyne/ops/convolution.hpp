// Convolutions. Each takes activations, weights and an optional bias, of the types that WeightedLayer lists.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/ops/weighted_sum.hpp"

namespace tyne::ops {

enum class WeightLayout : std::uint8_t {
  dense,      ///< [outputs, height, width, inputs / groups], which implies the groups
  depthwise,  ///< [1, height, width, inputs * multiplier]
};

/// On NHWC images.
template <WeightLayout Layout>
struct Convolution2d {
  static constexpr bool is_depthwise = Layout == WeightLayout::depthwise;
  static constexpr std::string_view name = is_depthwise ? "depthwise_conv2d" : "conv2d";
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
    if (is_depthwise && (weights[0] != 1 || weights[3] % input[3] != 0)) {
      return fail("the input ", input, " needs weights [1,height,width,a multiple of ", input[3], "], not ", weights);
    }
    if (!is_depthwise && (input[3] % weights[3] != 0 || weights[0] % (input[3] / weights[3]) != 0)) {
      return fail("the channels of the input ", input, " do not fit the weights ", weights);
    }
    TYNE_TRY(WeightedSum::check_types(inputs, outputs[0], output_axis));
    TYNE_TRY(sliding(weights).check(input));
    outputs[0].shape = sliding(weights).output_shape(input, weights[output_axis]);
    return {};
  }

  [[nodiscard]] constexpr WeightedSum lower(const Site& site) const {
    const Shape& input = site.input().shape;
    const Shape& weights = site.inputs[1].shape;
    const int groups = is_depthwise ? input[3] : input[3] / weights[3];
    return {
        {.layer = {{sliding(weights).window(input), input[3], weights[output_axis], groups}},
         .strides = {weights.stride(output_axis), weights[3], is_depthwise ? weights[3] : 1},
         .activation = activation,
         .float_scale_product = site.input().type == DataType::uint8,
         .asymmetric = site.is_float() && (is_depthwise || groups > 1 || scales_differ(site.inputs[1].quantization))}};
  }

 private:
  static constexpr int output_axis = is_depthwise ? 3 : 0;

  static constexpr bool scales_differ(const Quantization& weights) {
    return std::any_of(weights.scales.begin(), weights.scales.end(),
                       [&](float scale) { return scale != weights.scales[0]; });
  }
};

using Conv2d = Convolution2d<WeightLayout::dense>;
using DepthwiseConv2d = Convolution2d<WeightLayout::depthwise>;

/// Each input pixel adds a window to the output. NHWC images; weights [outputs, height, width, inputs].
struct TransposeConv2d {
  static constexpr std::string_view name = "transpose_conv2d";
  static constexpr Arity arity = WeightedSum::arity;
  static constexpr bool has_weights = true;

  Size2d stride{};
  Padding padding{};  ///< what is cut off the output
  Size2d size{0, 0};  ///< of the output; see Sliding::transposed_shape
  Activation activation{};

  void describe(auto&& field) const {
    field("stride", stride);
    field("padding", padding);
    field("size", size);
    field("activation", activation);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    const Shape& weights = inputs[1].shape;
    TYNE_TRY(check_rank("input", inputs[0], 4));
    TYNE_TRY(check_rank("weights", inputs[1], 4));
    if (input[3] != weights[3]) return fail("the channels of the input ", input, " do not fit the weights ", weights);
    TYNE_TRY(WeightedSum::check_types(inputs, outputs[0], 0));
    const Result<Shape> output = spread(weights).transposed_shape(input, size, weights[0]);
    TYNE_TRY(output);
    outputs[0].shape = *output;
    return {};
  }

  [[nodiscard]] constexpr WeightedSum lower(const Site& site) const {
    const Shape& weights = site.inputs[1].shape;
    const kernels::Window window = spread(weights).transposed_window(site.input().shape, site.output().shape);
    return {{.layer = {.shape = {window, weights[3], weights[0]}, .transposed = true},
             .strides = {weights.stride(0), weights[3], 1},
             .activation = activation,
             .float_scale_product = site.input().type == DataType::uint8,
             .asymmetric = true}};
  }

 private:
  [[nodiscard]] constexpr Sliding spread(const Shape& weights) const {
    return {{weights[1], weights[2]}, stride, {}, padding};
  }
};

/// On float NDHWC volumes. The weights are [depth, height, width, inputs, outputs], or when transposed
/// [depth, height, width, outputs, inputs].
struct Conv3d {
  enum class Kind : std::uint8_t { forward, transposed };
  using Size3d = std::array<int, 3>;  ///< depth, height, width

  static constexpr Arity arity = WeightedSum::arity;
  static constexpr bool has_weights = true;

  Kind kind = Kind::forward;
  Size3d stride{1, 1, 1};
  Size3d dilation{1, 1, 1};
  Padding padding{};  ///< `same` or `valid`
  Size3d size{};      ///< of a transposed output; see Sliding::transposed_shape
  Activation activation{};

  [[nodiscard]] constexpr std::string_view name() const { return is_transposed() ? "transpose_conv3d" : "conv3d"; }

  void describe(auto&& field) const {
    field("stride", stride);
    field("dilation", dilation);
    field("padding", padding);
    if (is_transposed()) field("size", size);
    field("activation", activation);
  }

  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    const Shape& input = inputs[0].shape;
    const Shape& weights = inputs[1].shape;
    TYNE_TRY(check_rank("input", inputs[0], 5));
    TYNE_TRY(check_rank("weights", inputs[1], 5));
    for (const TensorInfo& operand : inputs) {
      if (operand.type != DataType::float32) return fail(operand.type, " is not supported, only float32");
    }
    if (input[4] != weights[input_axis()]) {
      return fail("the channels of the input ", input, " do not fit the weights ", weights);
    }
    if ((padding.top | padding.bottom | padding.left | padding.right) != 0)
      return fail("the padding must be same or valid");
    TYNE_TRY(WeightedSum::check_types(inputs, outputs[0], output_axis()));
    Shape output = input;
    output[4] = weights[output_axis()];
    for (int axis = 0; axis < 3; ++axis) {
      const Result<int> extent = output_extent(axis, weights, line(input, axis));
      if (!extent) return fail("along axis ", axis + 1, " of ", input, " with weights ", weights, ": ", extent.error());
      output[axis + 1] = *extent;
    }
    outputs[0].shape = output;
    return {};
  }

  [[nodiscard]] constexpr WeightedSum lower(const Site& site) const {
    const Shape& input = site.input().shape;
    const Shape& output = site.output().shape;
    const Shape& weights = site.inputs[1].shape;
    const auto window = [&](int axis) {
      const Sliding slide = along(axis, weights);
      return (is_transposed() ? slide.transposed_window(line(input, axis), line(output, axis))
                              : slide.window(line(input, axis)))
          .y;
    };
    return {{.layer = {{{input[0], window(1), window(2)}, input[4], output[4]}, window(0), is_transposed()},
             .strides = {weights.stride(output_axis()), weights.stride(2), weights.stride(input_axis())},
             .activation = activation}};
  }

 private:
  [[nodiscard]] constexpr bool is_transposed() const { return kind == Kind::transposed; }
  [[nodiscard]] constexpr int input_axis() const { return is_transposed() ? 4 : 3; }
  [[nodiscard]] constexpr int output_axis() const { return is_transposed() ? 3 : 4; }

  // Each axis is treated as the height of an image that is one pixel wide.

  static constexpr Shape line(const Shape& volume, int axis) { return {1, volume[axis + 1], 1, 1}; }

  [[nodiscard]] constexpr Sliding along(int axis, const Shape& weights) const {
    return {{weights[axis], 1}, {stride[axis], 1}, {dilation[axis], 1}, padding};
  }

  [[nodiscard]] constexpr Result<int> output_extent(int axis, const Shape& weights, const Shape& input) const {
    const Sliding slide = along(axis, weights);
    if (is_transposed()) {
      const Result<Shape> output = slide.transposed_shape(input, {size[axis], 1}, 1);
      TYNE_TRY(output);
      return (*output)[1];
    }
    TYNE_TRY(slide.check(input));
    return slide.window(input).y.output;
  }
};

}  // namespace tyne::ops
