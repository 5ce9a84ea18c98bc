// Chooses the ConvPlan for a layer and a target.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "tyne/kernels/conv/plan.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::kernels {

/// What a plan depends on, beside the layer's shape and the target.
struct ConvDemands {
  DataType operands =
      DataType::float32;             ///< as the stager finds them: int8, uint8 or float32; or float16, to round those
  int input_bytes = sizeof(float);   ///< of an element that is staged
  int output_bytes = sizeof(float);  ///< of all that the panels store for an output
  int passes = 1;                    ///< if the weights are bytes
  bool rescales = false;
  bool is_plain = false;  ///< dense, with no spread
  Planning planning = Planning::speed;
};

/// The most bytes that a weight less its zero point is split into.
constexpr int weight_passes(const TensorInfo& weights, const simd::Traits& target) {
  if (!weights.quantization.zero_points.empty()) return 3;
  const CodeRange codes = code_range(weights.type);
  const int zero_point = weights.quantization.zero_point;
  return std::max(divide_up(codes.high - zero_point, 127),
                  divide_up(zero_point - codes.low, -least_weight(target.order)));
}

namespace detail {

/// Picks the spread that costs the fewest vector operations for a row of the output.
constexpr void choose_spread(ConvPlan& plan) {
  const WindowAxis& x = plan.shape.window.x;
  // A dense spread adds zero weights, and a float zero times a neighbour's infinity is not zero.
  const bool can_spread = plan.is_depthwise() ? x.stride == 1 : plan.depth > 1 && plan.groups() == 1 && x.dilation == 1;
  if (!can_spread || plan.shape.outputs > 16 * plan.lanes) return;

  const auto cost = [](const ConvPlan& trial) {
    constexpr int epilogue = 5;
    constexpr int ragged_store = 4;
    const std::int64_t position = divide_up(trial.columns(), trial.lanes) * (trial.steps() + epilogue) +
                                  trial.panels_in_group() + (trial.columns() % trial.lanes != 0 ? ragged_store : 0);
    return static_cast<double>(position) * trial.row_positions();
  };
  for (ConvPlan trial = plan; trial.spread * 2 <= std::min<int>(x.output, plan.lanes);) {
    trial.spread *= 2;
    if (plan.pointwise && x.output % trial.spread != 0) break;
    // Each doubling also doubles the weights, so it has to earn its place.
    if (cost(trial) < 0.95 * cost(plan)) plan = trial;
  }
}

/// Lengthwise steps leave no lane empty, but each output's lanes have to be added up.
constexpr bool is_quicker_lengthwise(const ConvPlan& plan) {
  if (plan.segment_operands() < plan.lanes || plan.groups() > 1) return false;
  const auto cost = [](const ConvPlan& trial, int finishing) {
    const double vectors = trial.vectors();
    return (vectors == 1 ? 1.3 : vectors) * static_cast<double>(trial.steps() + finishing);
  };
  ConvPlan lengthwise = plan;
  lengthwise.access = Access::lengthwise;
  return cost(lengthwise, 12) < 0.9 * cost(plan, 3);
}

/// Chooses their width, their access and their spread.
constexpr void choose_panels(ConvPlan& plan, const ConvDemands& demands, const simd::Traits& target) {
  const Window& window = plan.shape.window;
  const bool is_dense = !plan.is_depthwise();
  const bool is_lone = is_dense && window.y.output == 1 && window.x.output == 1;
  plan.panel_vectors = is_lone ? target.lone_vectors : target.tile_vectors;
  plan.has_triples = is_dense && plan.depth == 1 && target.affords_special_cases();
  if (plan.depth == 4) plan.passes = demands.passes;
  if (demands.is_plain) return;
  if (plan.order != simd::WeightOrder::words) plan.quad_cost = plan.order == simd::WeightOrder::columns ? 1 : 3;

  if (plan.has_triples && is_quicker_lengthwise(plan)) {
    plan.access = Access::lengthwise;
    plan.panel_vectors = target.tile_vectors;
  } else if (plan.depth == 2 && is_lone && window.batches == 1) {
    plan.access = Access::narrow;
    plan.passes = demands.passes;
  } else {
    choose_spread(plan);
  }
}

/// A band should fit the first-level cache, but every band reads all the weights again and stages
/// the rows that it shares with the next band again.
constexpr int rows_for_speed(const ConvPlan& plan, int output_bytes, const simd::Traits& target) {
  const WindowAxis& y = plan.shape.window.y;
  const double budget = std::clamp(plan.weights_bytes(), 20e3, 160e3);
  const double row_bytes = 1.0 * plan.line_bytes() * y.stride / plan.pitch +
                           1.0 * output_bytes * plan.shape.window.x.output * plan.shape.outputs;
  constexpr int least_positions = 48;
  const int wanted =
      std::max({static_cast<int>(budget / row_bytes), divide_up(least_positions, plan.row_positions()) * plan.phases,
                std::min((y.span() - 1) / y.stride, y.output / 2) * 2});
  const int multiple = plan.pointwise ? tile_rows(target, plan.panel_vectors) : plan.phases;
  const int even_rows = divide_up(y.output, divide_up(y.output, wanted));
  return static_cast<int>(std::min<std::int64_t>(round_up<std::int64_t>(even_rows, multiple), y.output));
}

/// One row; for a pointwise layer, whose rows are single pixels, enough of them to repay a band's set-up.
constexpr int rows_for_least_ram(const ConvPlan& plan, const simd::Traits& target) {
  if (!plan.pointwise) return 1;
  constexpr int band_values = 256;
  const int rows = std::max(band_values / plan.spread / std::max(plan.shape.inputs, plan.shape.outputs), 1);
  return std::min(round_up(rows, tile_rows(target, plan.panel_vectors)), plan.shape.window.y.output);
}

}  // namespace detail

/// Declines a layer whose padding or dilation would make the staged input absurdly large.
constexpr std::optional<ConvPlan> plan_convolution(const ConvShape& shape, const ConvDemands& demands,
                                                   const simd::Traits& target) {
  ConvPlan plan{.shape = shape, .rescales = demands.rescales};
  plan.element_bytes = demands.input_bytes;
  plan.lanes = target.lanes;
  WindowAxis& y = plan.shape.window.y;
  WindowAxis& x = plan.shape.window.x;
  const bool is_float = demands.operands == DataType::float32;
  const bool for_speed = demands.planning == Planning::speed;
  const bool is_padded = y.is_padded() || x.is_padded();
  const double padded_pixels = 1.0 * y.span(y.output) * x.span(x.output);
  const double real_pixels = 1.0 * y.input * x.input + 1.0 * y.output * x.output + 1.0 * y.taps * x.taps;
  const bool is_depthwise = shape.groups > 1 && shape.groups == shape.inputs;
  const int channels = is_depthwise ? shape.outputs : shape.inputs;
  if (padded_pixels > 64 * real_pixels + 4096 || 16 * padded_pixels * channels > max_tensor_bytes) return std::nullopt;

  plan.access = is_depthwise ? Access::depthwise : Access::dense;
  plan.depth = is_float ? 1 : 4 / target.operand_bytes();
  if (!is_float) plan.order = target.order;
  plan.operand_flip = target.operand == simd::DotOperand::int8 ? 128 : 0;
  if (demands.operands == DataType::float16) {
    plan = {.shape = shape, .access = Access::halves, .element_bytes = sizeof(float), .lanes = plan.lanes, .depth = 2};
  }
  const auto is_identity = [](const WindowAxis& axis) { return axis.taps == 1 && axis.input == axis.output; };
  plan.pointwise = !is_depthwise && !is_padded && is_identity(y) && is_identity(x);
  if (plan.pointwise) {
    const int pixels = shape.window.batches * y.input * x.input;
    // A band may span images, and staging may double it.
    if (2.0 * pixels * channels > max_tensor_bytes) return std::nullopt;
    plan.shape.window = {.x = {.input = pixels, .output = pixels}};
  }
  if (is_depthwise && !is_float) {
    plan.pitch = 2;
    plan.phases = y.stride % 2 == 1 && y.output > 1 && for_speed ? 2 : 1;
  }
  detail::choose_panels(plan, demands, target);
  if (plan.pointwise) {
    y = {.input = x.input / plan.spread, .output = x.input / plan.spread};
    x = {.input = plan.spread, .output = plan.spread};
  }

  const auto as_stored = demands.operands == DataType::int8 ? simd::DotOperand::int8 : simd::DotOperand::uint8;
  const bool is_operand = is_float || (is_8_bit(demands.operands) && target.operand == as_stored &&
                                       plan.segment_operands() == plan.segment_words() * plan.depth);
  plan.staged = is_depthwise || is_padded || !is_operand;
  plan.line_pixels = plan.staged ? x.span(x.output) : x.input;
  plan.pixel_bytes = channels * (is_depthwise ? 4 : 4 / plan.depth);
  plan.band_rows =
      for_speed ? detail::rows_for_speed(plan, demands.output_bytes, target) : detail::rows_for_least_ram(plan, target);

  plan.panels = plan.groups() * plan.phases * plan.panels_in_group();
  if (plan.panels_bytes() > max_tensor_bytes) return std::nullopt;
  return plan;
}

}  // namespace tyne::kernels
