// What convolutions, dense layers and matrix products compute: their types and their reference loop.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tyne/kernels/conv/dynamic_range.hpp"
#include "tyne/kernels/conv/filter.hpp"
#include "tyne/kernels/conv/requantize.hpp"
#include "tyne/kernels/loop_nest.hpp"
#include "tyne/ops/activation.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/sliding.hpp"

namespace tyne::ops {

/// The inputs are the activations, the weights and, optionally, the bias:
///
///     activations  weights       bias            output
///     float32      float32       float32         float32
///     float32      8 bits        float32         float32   each image is quantised by its own range
///     8 bits       8 bits        int32           the same, int16, or int32 for the sum itself
///     int16        8 or 16 bits  int64 or int32  int16     the bias's type chooses the Requantizer's rounding
struct WeightedLayer {
  static constexpr Arity arity{2, 3};

  kernels::Layer layer;
  kernels::WeightStrides strides;
  Activation activation{};
  bool float_scale_product = false;  ///< TensorFlow Lite's kernels differ in this
  bool asymmetric = false;           ///< and in the range that they quantise a float input by
  /// The layer runs once for each of these offsets into the activations and the weights.
  kernels::LoopNest<2> matrices{};

  static constexpr Status check_types(Inputs inputs, const TensorInfo& output, int output_axis) {
    const TensorInfo& input = inputs[0];
    const TensorInfo& weights = inputs[1];
    TYNE_TRY(check_activations(input, output));
    const bool is_float = input.type == DataType::float32;
    if (!is_8_bit(weights.type) && weights.type != input.type) {
      return fail(weights.type, " weights on ", input.type, " activations are not supported");
    }
    if (weights.type != DataType::float32 && output.type != DataType::int32 && !weights.quantization) {
      return fail("the weights have no scale");
    }
    if (weights.quantization.per_axis() && weights.quantization.axis != output_axis) {
      return fail("the weights' scales run along axis ", weights.quantization.axis, ", not ", output_axis);
    }
    if (inputs.size() < 3) return {};
    TensorInfo bias{is_float ? DataType::float32 : DataType::int32, {weights.shape[output_axis]}};
    if (input.type == DataType::int16 && inputs[2].type != DataType::int32) bias.type = DataType::int64;
    if (inputs[2].type != bias.type || inputs[2].size() != bias.size()) {
      return fail("the bias must be ", bias, ", but is ", inputs[2]);
    }
    return {};
  }

  static constexpr bool is_hybrid(const Site& site) { return site.is_float() && is_8_bit(site.inputs[1].type); }

  [[nodiscard]] constexpr std::int64_t multiply_adds(const Site& site) const {
    const kernels::ConvShape& shape = layer.shape;
    if (layer.transposed) return std::int64_t{site.input().size()} * layer.taps() * shape.outputs;
    return std::int64_t{site.output().size()} * layer.taps() * shape.group_inputs();
  }

  [[nodiscard]] constexpr kernels::Needs reference_needs(const Site& site) const {
    return {.scratch_bytes = static_cast<std::size_t>(is_hybrid(site) ? layer.image_inputs() : 0)};
  }

  TYNE_WHEN_USED
  TYNE_INLINE void reference(const Call& call) const {
    if (call.inputs[1].type == DataType::float32) return compute<float, float>(call);
    if (call.inputs[1].type == DataType::int16) return compute<std::int16_t, std::int16_t>(call);
    if (call.inputs[1].type == DataType::int8) return compute_with<std::int8_t>(call);
    compute_with<std::uint8_t>(call);
  }

  [[nodiscard]] constexpr kernels::Channels channels(const Site& site, const void* biases = nullptr) const {
    return {.count = layer.shape.outputs,
            .biases = biases,
            .bias_type = site.inputs.size() > 2 ? site.inputs[2].type : DataType::int64,
            .quantization = site.inputs[1].quantization,
            .input_scale = site.input().quantization.scale,
            .output_scale = site.output().type == DataType::int32 ? 1 : site.output().quantization.scale,
            .float_scale_product = float_scale_product};
  }

  template <kernels::Weight W>
  [[nodiscard]] kernels::Filter<W> filter(const Call& call) const {
    return {call.in<W>(1), strides, channels(call, call.optional_in<void>(2))};
  }

  /// For an integer output.
  [[nodiscard]] constexpr kernels::Requantizer requantizer(const Site& site) const {
    using enum kernels::Requantizer::Rounding;
    const TensorInfo& output = site.output();
    if (output.type == DataType::int32) {
      const float step = output.quantization ? output.quantization.scale : 1;
      return {.rounding = none, .wraps = true, .range = activation.range({output.type, {}, {step}})};
    }
    const bool has_bytes = is_8_bit(site.input().type);
    return {has_bytes || channels(site).bias_type == DataType::int32 ? twice : once, has_bytes,
            output.quantization.zero_point, activation.range(output)};
  }

 private:
  static constexpr Status check_activations(const TensorInfo& input, const TensorInfo& output) {
    const bool has_bytes = is_8_bit(input.type);
    if (!has_bytes && input.type != DataType::float32 && input.type != DataType::int16) {
      return fail(input.type, " is not supported, only float32, int8, uint8 and int16");
    }
    if (!has_bytes || (output.type != DataType::int16 && output.type != DataType::int32)) {
      TYNE_TRY(check_same_type(input, output));
    }
    if (input.type == DataType::float32) return {};
    for (const TensorInfo* const info : {&input, &output}) {
      if (output.type == DataType::int32 ? info->quantization.per_axis() : !info->quantization.per_tensor()) {
        return fail(*info, " needs one scale and zero point");
      }
      if (!has_bytes && info->quantization.zero_point != 0) {
        return fail("int16 activations need a zero point of 0, not ", info->quantization.zero_point);
      }
    }
    return {};
  }

  template <kernels::Weight W>
  TYNE_INLINE void compute_with(const Call& call) const {
    if (call.is_float()) return compute<float, W>(call);
    if (call.input().type == DataType::int16) return compute<std::int16_t, W>(call);
    if (call.input().type == DataType::int8) return compute<std::int8_t, W>(call);
    compute<std::uint8_t, W>(call);
  }

  template <kernels::Weight T, kernels::Weight W>
  void compute(const Call& call) const {
    kernels::Filter<W> weights = filter<W>(call);
    std::ptrdiff_t first = 0;
    matrices.for_each([&](const kernels::LoopNest<2>::Offsets& at) {
      weights.weights = call.in<W>(1) + at[1];
      const T* image = call.in<T>() + at[0];
      for (int batch = 0; batch < layer.shape.window.batches; ++batch) {
        compute_image(call, image, weights, first);
        image += layer.image_inputs();
        first += layer.image_outputs();
      }
    });
  }

  template <kernels::Weight W>
  void compute_image(const Call& call, const float* image, const kernels::Filter<W>& weights,
                     std::ptrdiff_t first) const {
    const auto finisher = [&](float scale) {
      return [&, scale](int channel) {
        return [this, to = call.out<float>() + first, bias = weights.channels.real_bias(channel),
                factor = std::same_as<W, float> ? 1 : scale * weights.channels.scale(channel)](
                   std::ptrdiff_t index, auto sum) { to[index] = activation(static_cast<float>(sum) * factor + bias); };
      };
    };
    if constexpr (std::same_as<W, float>) {
      for_each_sum(image, 0, weights, finisher(1));
    } else {
      float low = 0;
      float high = 0;
      for (int i = 0; i < layer.image_inputs(); ++i) {
        low = std::min(low, image[i]);
        high = std::max(high, image[i]);
      }
      const auto range = kernels::DynamicScale::of(low, high, asymmetric);
      auto* const codes = reinterpret_cast<std::int8_t*>(call.scratch);
      for (int i = 0; i < layer.image_inputs(); ++i) codes[i] = range.code(image[i]);
      for_each_sum(codes, range.zero_point, weights, finisher(range.scale));
    }
  }

  template <Code T, Code W>
  void compute_image(const Call& call, const T* image, const kernels::Filter<W>& weights, std::ptrdiff_t first) const {
    const kernels::Requantizer requantize = requantizer(call);
    for_each_sum(image, call.input().quantization.zero_point, weights, [&](int channel) {
      return [&, bias = weights.channels.integer_bias(channel), multiplier = weights.channels.multiplier(channel)](
                 std::ptrdiff_t index, std::int64_t sum) {
        const std::int32_t code = requantize(sum + bias, multiplier);
        if (call.output().type == DataType::int32) {
          call.out<std::int32_t>()[first + index] = code;
        } else if (call.output().type == DataType::int16) {
          call.out<std::int16_t>()[first + index] = static_cast<std::int16_t>(code);
        } else {
          call.out<T>()[first + index] = static_cast<T>(code);
        }
      };
    });
  }

  /// Calls `finisher(channel)(index, sum)` for each output of one image.
  template <kernels::Weight T, kernels::Weight W>
  void for_each_sum(const T* image, int input_zero, const kernels::Filter<W>& weights, auto finisher) const {
    using Sum = std::conditional_t<std::same_as<T, float>, float, std::int64_t>;
    const kernels::ConvShape& shape = layer.shape;
    // Its batch is the depth.
    const kernels::Window window{layer.z.output, shape.window.y, shape.window.x};
    const int depth = shape.group_inputs();
    for (int channel = 0; channel < shape.outputs; ++channel) {
      const T* const group = image + std::ptrdiff_t{channel / shape.group_outputs()} * depth;
      const int weight_zero = std::same_as<W, float> ? 0 : weights.channels.zero_point(channel);
      const auto finish = finisher(channel);
      for_each_output(window, [&](int out_z, int out_y, int out_x, std::ptrdiff_t pixel) {
        Sum sum = 0;
        for_each_tap(layer.z, out_z, [&](int tap_z, int z) {
          for_each_tap(window.y, out_y, [&](int tap_y, int y) {
            for_each_tap(window.x, out_x, [&](int tap_x, int x) {
              const T* const a = group + input_pixel(window, z, y, x) * shape.inputs;
              const W* const w = weights.at(channel, (tap_z * window.y.taps + tap_y) * window.x.taps + tap_x);
              for (int i = 0; i < depth; ++i)
                sum += static_cast<Sum>(a[i] - input_zero) * (w[i * strides.input] - weight_zero);
            });
          });
        });
        finish(pixel * shape.outputs + channel, sum);
      });
    }
  }

  /// Calls `body(tap, input)` for the inputs along one axis that an output depends on.
  TYNE_INLINE void for_each_tap(const kernels::WindowAxis& axis, int out, std::invocable<int, int> auto&& body) const {
    for (int tap = 0; tap < axis.taps; ++tap) {
      const int reach = out + axis.padding - tap * axis.dilation;
      if (layer.transposed && reach % axis.stride != 0) continue;
      const int source = layer.transposed ? reach / axis.stride : axis.source(out, tap);
      if (axis.contains(source)) body(tap, source);
    }
  }
};

}  // namespace tyne::ops
