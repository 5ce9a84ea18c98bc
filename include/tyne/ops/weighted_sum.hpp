// What convolution, depthwise convolution and dense layers have in common: all but their shape rules.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyne/kernels/conv/pack.hpp"
#include "tyne/ops/activation.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/sliding.hpp"

namespace tyne::ops {

/// The inputs are the activations, the weights and, optionally, the bias.
struct WeightedSum {
  static constexpr Arity arity{2, 3};

  kernels::ConvShape shape;
  std::ptrdiff_t output_stride;  ///< in the weights
  std::ptrdiff_t tap_stride;
  Activation activation;
  bool float_scale_product;  ///< TensorFlow Lite's kernels differ in this

  static constexpr Status check_types(Inputs inputs, const TensorInfo& output, int output_axis) {
    const TensorInfo& weights = inputs[1];
    TYNE_TRY(check_arithmetic(inputs[0], output));
    const bool is_float = output.type == DataType::float32;
    if (is_float ? weights.type != DataType::float32 : !is_8_bit(weights.type)) {
      return fail(weights.type, " weights on ", output.type, " activations are not supported");
    }
    if (!is_float && !weights.quantization) return fail("the weights have no scale");
    if (weights.quantization.per_axis() && weights.quantization.axis != output_axis) {
      return fail("the weights' scales run along axis ", weights.quantization.axis, ", not ", output_axis);
    }
    const TensorInfo bias{is_float ? DataType::float32 : DataType::int32, {weights.shape[output_axis]}};
    if (inputs.size() > 2 && (inputs[2].type != bias.type || inputs[2].size() != bias.size())) {
      return fail("the bias must be ", bias, ", but is ", inputs[2]);
    }
    return {};
  }

  TYNE_WHEN_USED
  void reference(const Call& call) const {
    if (call.is_float()) return compute<float, float>(call);
    with_8_bit(call.input().type,
               [&]<class T> { with_8_bit(call.inputs[1].type, [&]<class W> { compute<T, W>(call); }); });
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& target) const {
    const auto plan = kernels::plan_convolution(shape, site.input(), site.inputs[1], target, site.planning);
    if (!plan || !site.constant_parameters) return {};
    if (site.is_float()) return kernel_for<float>(*plan, {}, activation.bounds());
    return kernel_for<std::uint8_t>(*plan, kernels::Codes::of(site.input()), activation.codes(site.output()));
  }

  TYNE_WHEN_USED
  void pack(const Call& call, const simd::Traits& target, std::byte* packed) const {
    const auto plan = kernels::plan_convolution(shape, call.input(), call.inputs[1], target, call.planning);
    if (!plan) return;
    with_arithmetic(call.inputs[1].type, [&]<class W> {
      kernels::pack_convolution(*plan, filter<W>(call), kernels::Codes::of(call.input()).zero_point, packed);
    });
  }

 private:
  template <simd::Lane E>
  static constexpr kernels::Kernel kernel_for(const kernels::ConvPlan& plan, kernels::Codes input,
                                              kernels::Coding<E> output) {
    using kernels::Access;
    if (plan.access == Access::depthwise) return kernels::Convolution<E, Access::depthwise>{plan, input, output};
    return kernels::Convolution<E, Access::dense>{plan, input, output};
  }

  template <kernels::Weight W>
  [[nodiscard]] kernels::Filter<W> filter(const Call& call) const {
    return {.weights = call.in<W>(1),
            .biases = call.optional_in<typename kernels::Filter<W>::Sum>(2),
            .output_stride = output_stride,
            .tap_stride = tap_stride,
            .quantization = call.inputs[1].quantization,
            .input_scale = call.input().quantization.scale,
            .output_scale = call.output().quantization.scale,
            .float_scale_product = float_scale_product};
  }

  template <kernels::Weight T, kernels::Weight W>
  void compute(const Call& call) const {
    constexpr bool is_float = std::same_as<T, float>;
    // Integer sums wrap, as those of the dot product instructions do.
    using Sum = std::conditional_t<is_float, float, std::uint32_t>;
    const kernels::Filter<W> weights = filter<W>(call);
    const kernels::Window& window = shape.window;
    const int depth = shape.group_inputs();
    const auto input_zero = static_cast<Sum>(is_float ? 0 : call.input().quantization.zero_point);

    for (int channel = 0; channel < shape.outputs; ++channel) {
      const T* const input = call.in<T>() + std::ptrdiff_t{channel / shape.group_outputs()} * depth;
      const auto weight_zero = static_cast<Sum>(weights.zero_point(channel));
      const auto finish = finisher<T>(call, weights, channel);
      for_each_output(window, [&](int batch, int out_y, int out_x, std::ptrdiff_t pixel) {
        Sum sum = 0;
        for (int tap_y = 0; tap_y < window.y.taps; ++tap_y) {
          for (int tap_x = 0; tap_x < window.x.taps; ++tap_x) {
            const int y = window.y.source(out_y, tap_y);
            const int x = window.x.source(out_x, tap_x);
            if (!window.y.contains(y) || !window.x.contains(x)) continue;
            const T* const a = input + input_pixel(window, batch, y, x) * shape.inputs;
            const W* const w = weights.at(channel, tap_y * window.x.taps + tap_x);
            for (int i = 0; i < depth; ++i) sum += (a[i] - input_zero) * (w[i] - weight_zero);
          }
        }
        call.out<T>()[pixel * shape.outputs + channel] = finish(sum + static_cast<Sum>(weights.bias(channel)));
      });
    }
  }

  template <kernels::Weight T, kernels::Weight W>
  [[nodiscard]] auto finisher(const Call& call, const kernels::Filter<W>& weights, int channel) const {
    if constexpr (std::same_as<T, float>) {
      return activation;
    } else {
      return
          [encode = Encoder(call.output(), activation), multiplier = weights.multiplier(channel)](std::uint32_t sum) {
            return static_cast<T>(encode(rescale(static_cast<std::int32_t>(sum), multiplier)));
          };
    }
  }
};

}  // namespace tyne::ops
