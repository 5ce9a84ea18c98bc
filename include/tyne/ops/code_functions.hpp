// Functions from code to code. Each follows TensorFlow Lite's way of rounding, step by step.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>

#include "tyne/kernels/conversion.hpp"
#include "tyne/kernels/unary.hpp"
#include "tyne/ops/activation.hpp"
#include "tyne/ops/domain.hpp"
#include "tyne/simd/newton.hpp"

namespace tyne::ops {

/// A straight line on each side of zero, and a clamp.
constexpr kernels::Slopes slopes(const Site& site, double above, double below, Activation clamp = activation::none) {
  return {site.input().size(), kernels::CodeFormat::of(site.input()),
          kernels::CodeFormat::of(site.output(), clamp.range(site.output())), Multiplier::from(above),
          Multiplier::from(below)};
}

constexpr std::int32_t sloped_code(const kernels::Slopes& lines, std::int32_t code) {
  const std::int32_t steps = saturate_to_int32(std::int64_t{code} - lines.input.zero_point);
  const std::int64_t rescaled = rescale(steps, steps >= 0 ? lines.above : lines.below);
  return lines.output.range.clamp(rescaled + lines.output.zero_point);
}

/// Steps of an 8-bit result: the input at the output's scale, times a gate from 0 to 1, in 16-bit fixed point.
/// None if the output's scale is too fine for that.
constexpr std::optional<std::int32_t> hard_swish_steps(std::int32_t steps, float input_scale, float output_scale) {
  const auto saturated = [](std::int32_t x) { return std::clamp<std::int32_t>(x, -32768, 32767); };
  const auto times = [](std::int32_t x, Multiplier factor) {
    return multiply_q31(x, saturate_to_int32(std::int64_t{factor.mantissa} + 0x8000) & ~0xFFFF);
  };
  const std::int32_t fine = steps * 128;
  const Multiplier to_output = Multiplier::from(input_scale / 128 / output_scale);
  if (to_output.exponent > 0) return std::nullopt;

  // From -1 to 1 as the input goes from -3 to 3. The last doubling comes after the product, which may be below 1.
  const Multiplier to_ramp = Multiplier::from(input_scale / 128 / (3.0F / 32768));
  const std::int32_t ramp =
      to_ramp.exponent > 0 ? saturated(2 * times(saturated(shift_left_saturating(fine, to_ramp.exponent - 1)), to_ramp))
                           : shift_right_rounding(times(fine, to_ramp), -to_ramp.exponent);
  const std::int32_t gate = (ramp + 32768) / 2;
  return shift_right_rounding(gate * times(fine, to_output) / 32768, -to_output.exponent);
}

/// Steps of an 8-bit result. Zero and below give the most.
inline std::int32_t rsqrt_steps(std::int32_t steps, float input_scale, float output_scale) {
  if (steps <= 0) return 255;
  constexpr int headroom = 20;
  const Multiplier root = reciprocal_root(steps);
  const double to_output = 1.0 / (std::sqrt(input_scale) * output_scale);
  return rescale(rescale(1, {root.mantissa, root.exponent + headroom}), Multiplier::from(to_output / (1 << headroom)));
}

/// What kernels::Interpolation computes, given the height of any knot.
std::int32_t interpolated_code(const kernels::Interpolation& line, std::invocable<int> auto&& height_of,
                               std::int32_t code) {
  const std::int32_t bounded = std::clamp(code, -line.code_limit(), line.code_limit());
  const std::int32_t position = (bounded * line.multiplier + line.offset) >> line.shift;
  const std::int32_t distance = std::min(position < 0 ? -position : position, line.last_position());
  const int knot = distance >> line.fraction_bits;
  const std::int32_t left = height_of(knot);
  const std::int32_t fraction = distance - (knot << line.fraction_bits);
  const std::int32_t height = (left << line.fraction_bits) + fraction * (height_of(knot + 1) - left);
  const std::int32_t rounded = (height + line.bias()) >> line.output_shift;
  return line.centre + (position < 0 ? -rounded : rounded);
}

/// A knot of a function over all 16-bit codes. It is moved by half of the error that a straight line would have
/// midway to the next.
std::int32_t knot_height(std::invocable<float> auto&& function, const Site& site, int knot) {
  const auto span_of = [](float scale) { return unfused(scale * 32767) + unfused(scale * 32768); };
  const float scale = site.input().quantization.scale;
  const float spacing = unfused(span_of(scale) / 512);
  const float steps_per_unit = 65536 / span_of(site.output().quantization.scale);
  const auto place_of = [&](int index) {
    return unfused(scale * -32768) + unfused(static_cast<float>(index) * spacing);
  };
  const auto steps_at = [&](float x) { return unfused(function(x) * steps_per_unit); };

  float height = std::round(steps_at(knot < 512 ? place_of(knot) : unfused(scale * 32767)));
  if (knot < 512) {
    const float chord = std::round((steps_at(place_of(knot + 1)) + height) / 2);
    const float error = chord - std::round(steps_at(place_of(knot) + unfused(spacing / 2)));
    if (std::isfinite(error)) height -= std::round(error / 2);
  }
  return code_range(DataType::int16).clamp(round_to_steps(height)) + 32768;
}

/// The knots of 16-bit tanh and logistic: the logistic function in 24ths, moved as those of `knot_height` are.
inline std::int32_t sigmoid_height(int knot) {
  if (knot == 255) return 65535;
  const auto exact = [](double place) { return 65536 / (1 + std::exp(-place / 24)); };
  const double error = (exact(knot) + exact(knot + 1)) / 2 - exact(knot + 0.5);
  return static_cast<std::int32_t>(std::round(exact(knot) - error / 2));
}

/// How 16-bit tanh and logistic read `sigmoid_height`, for an output in steps of 2^-15. tanh(x) = 2 logistic(2x) - 1.
constexpr kernels::Interpolation sigmoid_line(const TensorInfo& input, bool is_tanh) {
  // A position is in steps of 1/(3 * 4096).
  double multiplier = double{input.quantization.scale} * 3 * 4096;
  const std::optional<int> power = power_of_two(input.quantization.scale);
  if (power == -12) multiplier = 3;
  if (power == -11 && is_tanh) multiplier = 6;
  int shift = 0;
  for (; multiplier <= 32767.0 / 2 && shift < 31; ++shift) multiplier *= 2;
  return {.size = input.size(),
          .multiplier = static_cast<std::int32_t>(std::min(multiplier, 0x1p17)),
          .offset = shift > 0 ? 1 << (shift - 1) : 0,
          .shift = shift,
          .fraction_bits = is_tanh ? 8 : 9,
          .knots = 256,
          .output_shift = is_tanh ? 8 : 10,
          .centre = is_tanh ? 0 : 16384};
}

}  // namespace tyne::ops
