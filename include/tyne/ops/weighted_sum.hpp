// Chooses a weighted layer's kernel, and packs its weights.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <variant>

#include "tyne/kernels/conv/pack.hpp"
#include "tyne/kernels/conv/planner.hpp"
#include "tyne/ops/weighted_layer.hpp"

namespace tyne::ops {

struct WeightedSum : WeightedLayer {
  template <class Deferred = void>
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& target) const {
    if (!site.constant_parameters || site.inputs[1].type == DataType::int16 || matrices.row.extent > 1) {
      return repacking_kernel<Deferred>(site, target);
    }
    const std::optional<kernels::ConvShape> shape = layer.needs_folding() ? layer.folded() : layer.shape;
    const std::optional<kernels::AnyConvolution> any =
        shape ? plan<Deferred>(*shape, site, target, false) : std::nullopt;
    if (!any) return {};
    if (layer.needs_folding()) return kernels::FoldedConvolution::of(*any, layer, *shape);
    if (any->is_raw()) return *any;
    if (any->is_float()) return plain_kernel<float>(site, target, any->plan, {}, any->bounds);
    return plain_kernel<std::uint8_t>(site, target, any->plan, any->operands, any->codes);
  }

  void pack_for(const std::same_as<kernels::Kernel> auto& kernel, const Call& call, std::byte* packed) const {
    std::visit(
        [&](const auto& chosen) {
          if constexpr (requires { pack_for(chosen, call, packed); }) pack_for(chosen, call, packed);
        },
        kernel);
  }

  template <simd::Lane E, kernels::Access access>
  void pack_for(const kernels::Convolution<E, access>& kernel, const Call& call, std::byte* packed) const {
    with_filter<E>(call, [&](const auto& weights) {
      kernels::pack_convolution(kernel.plan, weights, kernel.input.zero_point, packed);
    });
  }

  template <simd::Lane E>
  void pack_for(const kernels::Winograd<E>& kernel, const Call& call, std::byte* packed) const {
    with_filter<E>(call, [&](const auto& weights) { kernel.pack(weights, packed); });
  }

  TYNE_WHEN_USED
  void pack_for(const kernels::BoundedConvolution& kernel, const Call& call, std::byte* packed) const {
    with_filter<std::uint8_t>(call, [&](const auto& weights) { kernel.pack(weights, packed); });
  }

  TYNE_WHEN_USED
  void pack_for(const kernels::FoldedConvolution& kernel, const Call& call, std::byte* packed) const {
    pack_for(kernel.folded, call, packed);
  }

  TYNE_WHEN_USED
  void pack_for(const kernels::AnyConvolution& kernel, const Call& call, std::byte* packed) const {
    with_arithmetic(kernel.weights, [&]<class W> {
      kernels::Filter<W> weights = filter<W>(call);
      if (layer.needs_folding()) weights.folding = &layer;
      kernels::pack_convolution(kernel.plan, weights, kernel.operands.zero_point, packed + kernel.table_bytes());
      if constexpr (Code<W>) {
        if (kernel.is_raw()) list_channels(kernel, weights, packed);
      }
    });
  }

 private:
  template <simd::Lane E>
  void with_filter(const Call& call, auto&& body) const {
    if constexpr (std::same_as<E, float>) {
      body(filter<float>(call));
    } else {
      with_8_bit(call.inputs[1].type, [&]<class W> { body(filter<W>(call)); });
    }
  }

  template <simd::Lane E>
  [[nodiscard]] constexpr kernels::Kernel plain_kernel(const Site& site, const simd::Traits& target,
                                                       const kernels::ConvPlan& plan, kernels::Codes input,
                                                       kernels::Coding<E> output) const {
    using kernels::Access;
    // These take more memory.
    if (site.planning == Planning::speed) {
      if (const auto winograd = kernels::Winograd<E>::plan(layer.shape, input, output, target)) return *winograd;
      if constexpr (std::same_as<E, float>) {
        const auto sliding = kernels::SlidingDepthwise::plan(layer.shape, site.inputs.size() > 2, output, target);
        if (sliding) return *sliding;
      } else if (site.inputs[1].quantization.per_tensor()) {
        const auto bounded = kernels::BoundedConvolution::plan(layer.shape, plan, input, output, target);
        if (bounded) return *bounded;
      }
    }
    if constexpr (std::same_as<E, float>) {
      // A word's spare half would be a zero weight, times whatever follows the last input.
      if (target.rounds_to_halves && layer.shape.group_inputs() % 2 == 0) {
        const auto halves = kernels::plan_convolution(
            layer.shape, {.operands = DataType::float16, .is_plain = true, .planning = site.planning}, target);
        if (halves) return kernels::Convolution<E, Access::halves>{*halves, input, output};
      }
    }
    if (plan.access == Access::dense) return kernels::Convolution<E, Access::dense>{plan, input, output};
    if (plan.is_depthwise()) return kernels::Convolution<E, Access::depthwise>{plan, input, output};
    return kernels::Convolution<E, kernels::other_access<E>>{plan, input, output};
  }

  template <class Deferred>
  [[nodiscard]] constexpr kernels::Kernel repacking_kernel(const Site& site, const simd::Traits& target) const {
    if (layer.needs_folding() || layer.shape.groups > 1 || !site.inputs[1].quantization.zero_points.empty()) return {};
    const std::optional<kernels::AnyConvolution> any = plan<Deferred>(layer.shape, site, target, true);
    if (!any) return {};
    return kernels::MatrixProduct{
        .product = *any,
        .matrices = matrices,
        .strides = strides,
        .channels = channels(site),
        .has_bias = site.inputs.size() > 2,
        .flip = weight_flip(target),
        .output_bytes = size_of(any->output) * layer.shape.window.batches * layer.image_outputs()};
  }

  /// Weights that are packed as the layer runs are widened like inputs, or else signed.
  static constexpr std::uint8_t weight_flip(const simd::Traits& target) {
    return target.operand_bytes() == 1 ? 128 : 0;
  }

  /// The zero point that such weights have as operands.
  static constexpr int operand_zero(const TensorInfo& weights, const simd::Traits& target) {
    const int flips = weight_flip(target) * (weights.type == DataType::int16 ? 257 : 1);
    return weights.quantization.zero_point - code_range(weights.type).low - flips;
  }

  /// Whether no raw sum over one byte of the input can overflow, and an int can index them all.
  static constexpr bool fits_raw_sums(const kernels::ConvShape& shape, const TensorInfo& weights, bool repacks) {
    const kernels::Window& window = shape.window;
    const bool is_centred = !repacks && weights.type == DataType::int8 && weights.quantization.zero_point == 0 &&
                            weights.quantization.zero_points.empty();
    constexpr double most = std::numeric_limits<std::int32_t>::max();
    return 255.0 * (is_centred ? 128 : 255) * window.y.taps * window.x.taps * shape.group_inputs() <= most &&
           (shape.outputs + 1.0) * sizeof(std::int32_t) * window.batches * window.y.output * window.x.output <= most;
  }

  /// An integer layer's input as the stager finds it. What has to be converted may as well become operands.
  static constexpr TensorInfo as_bytes(const TensorInfo& input, const simd::Traits& target) {
    if (is_8_bit(input.type)) return input;
    if (target.operand == simd::DotOperand::int8) return {DataType::int8};
    return {DataType::uint8, {}, {.zero_point = 128}};
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr std::optional<kernels::AnyConvolution> plan(kernels::ConvShape shape, const Site& site,
                                                                      const simd::Traits& target, bool repacks) const {
    const TensorInfo& weights = site.inputs[1];
    kernels::AnyConvolution any{.plan = {},
                                .input = site.input().type,
                                .weights = weights.type,
                                .output = site.output().type,
                                .bounds = activation.bounds(),
                                .asymmetric = asymmetric,
                                .images = shape.window.batches,
                                .channels = shape.outputs};
    kernels::ConvDemands demands{
        .rescales = is_8_bit(any.output) && !repacks, .is_plain = repacks, .planning = site.planning};
    if (is_8_bit(any.output)) any.codes = activation.codes(site.output());
    if (!any.is_float()) {
      const TensorInfo bytes = as_bytes(site.input(), target);
      any.operands = kernels::Codes::of(bytes);
      demands.operands = bytes.type;
      demands.input_bytes = any.input_planes();
      demands.output_bytes = demands.rescales ? 1 : 4 * any.input_planes() * any.weight_planes();
      demands.passes = repacks ? 1 : kernels::weight_passes(weights, target);
    }
    if (!any.is_float() && !demands.rescales) {
      if (!fits_raw_sums(shape, weights, repacks)) return std::nullopt;
      if (!site.is_float()) any.requantizer = requantizer(site);
      if (repacks) any.weight_zero = operand_zero(weights, target);
      if (any.weight_zero != 0) ++shape.outputs;
    }
    const std::optional<kernels::ConvPlan> chosen = kernels::plan_convolution(shape, demands, target);
    if (!chosen) return std::nullopt;
    any.plan = *chosen;
    any.plane_bytes = kernels::round_up(chosen->needs().packed_bytes, kernels::alignment);
    return any;
  }

  template <Code W>
  static void list_channels(const kernels::AnyConvolution& kernel, const kernels::Filter<W>& weights,
                            std::byte* table) {
    const kernels::ConvShape& shape = kernel.plan.shape;
    const kernels::Channels& channels = weights.channels;
    for (int channel = 0; channel < kernel.channels; ++channel) {
      const int zero_point = channels.zero_point(channel);
      kernels::WeightTotals totals;
      for (int tap = 0; tap < shape.window.y.taps * shape.window.x.taps; ++tap) {
        for (int input = 0; input < shape.group_inputs(); ++input) {
          const W* const found = weights.find(channel, tap, input);
          const int weight = found != nullptr ? *found - zero_point : 0;
          totals.sum += weight;
          totals.magnitude += std::max(weight, -weight);
        }
      }
      if (kernel.is_hybrid()) {
        kernel.list_real_channel(table, channel, totals, channels.scale(channel), channels.real_bias(channel));
      } else {
        kernel.list_integer_channel(table, channel, totals, channels.multiplier(channel),
                                    channels.integer_bias(channel));
      }
    }
  }
};

}  // namespace tyne::ops
