// What each binary operator computes from two floats, two integers or two codes.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>

#include "tyne/kernels/binary.hpp"
#include "tyne/ops/domain.hpp"
#include "tyne/simd/newton.hpp"

namespace tyne::ops {

using kernels::BinaryKind;

/// Turns the remainder of a division towards zero into that of a division downwards, which has the divisor's sign.
template <class Number>
constexpr Number floored(Number remainder, Number divisor) {
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

template <BinaryKind Kind>
float of_floats(float a, float b) {
  using enum BinaryKind;
  if constexpr (Kind == add) return a + b;
  if constexpr (Kind == sub) return a - b;
  if constexpr (Kind == mul) return a * b;
  if constexpr (Kind == div) return a / b;
  if constexpr (Kind == prelu) return a < 0 ? a * b : a;
  if constexpr (Kind == maximum) return a > b ? a : b;
  if constexpr (Kind == minimum) return a < b ? a : b;
  if constexpr (Kind == squared_difference) return (a - b) * (a - b);
  if constexpr (Kind == pow) return std::pow(a, b);
  if constexpr (Kind == atan2) return std::atan2(a, b);
  if constexpr (Kind == floor_div) return static_cast<float>(std::floor(double{a} / b));
  if constexpr (Kind == floor_mod) return floored(std::fmod(a, b), b);
}

constexpr bool divides(BinaryKind kind) {
  return kind == BinaryKind::div || kind == BinaryKind::floor_div || kind == BinaryKind::floor_mod;
}

constexpr std::uint64_t wrapping_power(std::uint64_t base, std::int64_t exponent) {
  std::uint64_t product = 1;
  for (; exponent > 0; exponent /= 2, base *= base) product *= exponent % 2 != 0 ? base : 1;
  return product;
}

/// Results wrap. A divisor is not zero, and a shift is from 0 to 63.
template <BinaryKind Kind>
constexpr std::int64_t of_integers(std::int64_t a, std::int64_t b) {
  using enum BinaryKind;
  const auto wrapped = [](std::uint64_t bits) { return static_cast<std::int64_t>(bits); };
  if constexpr (kernels::is_comparison(Kind)) return kernels::comparison<Kind>(a, b) ? 1 : 0;
  if constexpr (Kind == add) return wrapped(wrapping(a) + wrapping(b));
  if constexpr (Kind == sub) return wrapped(wrapping(a) - wrapping(b));
  if constexpr (Kind == mul) return wrapped(wrapping(a) * wrapping(b));
  if constexpr (Kind == squared_difference) return wrapped(wrapping_power(wrapping(a) - wrapping(b), 2));
  if constexpr (Kind == pow) return wrapped(wrapping_power(wrapping(a), b));
  if constexpr (Kind == maximum || Kind == logical_or) return std::max(a, b);
  if constexpr (Kind == minimum || Kind == logical_and) return std::min(a, b);
  if constexpr (Kind == bitwise_xor) return a ^ b;
  if constexpr (Kind == right_shift) return a >> b;
  // The lowest value over -1 would overflow.
  if constexpr (Kind == div) return b == -1 ? wrapped(0 - wrapping(a)) : a / b;
  if constexpr (Kind == floor_mod) return b == -1 ? 0 : floored(a % b, b);
  if constexpr (Kind == floor_div) return of_integers<div>(a, b) - (b != -1 && floored(a % b, b) != a % b ? 1 : 0);
}

/// a / b * multiplier, by way of a fixed-point reciprocal.
constexpr std::int32_t quotient_steps(std::int32_t a, std::int32_t b, Multiplier multiplier) {
  const std::int32_t numerator = b < 0 ? -a : a;
  const Multiplier inverse = reciprocal(b < 0 ? -b : b);
  const int headroom = std::countl_zero(static_cast<std::uint32_t>(numerator < 0 ? ~numerator : numerator)) - 1;
  const int exponent = multiplier.exponent + inverse.exponent - headroom;
  // The quotient is under half a step, and TensorFlow Lite's shift is out of range. For zero it gives one step, and
  // for anything else whatever the processor makes of it. This is its rounding with a shift that saturates.
  if (exponent < -31) return numerator < 0 ? -1 : 1;
  return rescale(rescale(numerator, {inverse.mantissa, headroom}), {multiplier.mantissa, exponent});
}

/// From steps to steps, or to 0 and 1. kernels::Multipliers has the formulas of the tuned kinds.
template <BinaryKind Kind>
constexpr std::int32_t of_steps(std::int32_t a, std::int32_t b, const kernels::Multipliers& by) {
  using enum BinaryKind;
  if constexpr (Kind == mul) {
    return rescale(a * b, by.first);
  } else if constexpr (Kind == div) {
    return quotient_steps(a, b, by.first);
  } else if constexpr (Kind == prelu) {
    return a >= 0 ? rescale(a, by.first) : rescale(a * b, by.second);
  } else {
    const std::int32_t x = rescale(a << by.headroom, by.first);
    const std::int32_t y = rescale(b << by.headroom, by.second);
    const auto combined = static_cast<std::int32_t>(of_integers<Kind>(x, y));
    return Kind == add || Kind == sub || Kind == squared_difference ? rescale(combined, by.third) : combined;
  }
}

/// For a sum of 16-bit codes whose scales are powers of two: one input has the output's scale, and the other is
/// shifted right to it, with rounding.
constexpr std::optional<kernels::Multipliers> aligning_shifts(const Site& site) {
  const std::optional<int> a = power_of_two(site.inputs[0].quantization.scale);
  const std::optional<int> b = power_of_two(site.inputs[1].quantization.scale);
  const std::optional<int> output = power_of_two(site.output().quantization.scale);
  if (site.input().type != DataType::int16 || !a || !b || output != std::max(*a, *b)) return std::nullopt;
  const auto halving = [&](int power) { return Multiplier{1 << 30, std::max(power - std::max(*a, *b), -31)}; };
  return kernels::Multipliers{halving(*a), halving(*b), Multiplier::from(1), 1};
}

/// Which steps are in float and which in double follows TensorFlow Lite.
constexpr kernels::Multipliers multipliers_of(BinaryKind kind, const Site& site) {
  using enum BinaryKind;
  const float a = site.inputs[0].quantization.scale;
  const float b = site.inputs[1].quantization.scale;
  const float output = site.output().quantization.scale;
  const bool is_short = site.input().type == DataType::int16;
  const double common = 2.0 * std::max(a, b);
  const auto aligned = [&](int headroom, double last) {
    return kernels::Multipliers{Multiplier::from(a / common), Multiplier::from(b / common), Multiplier::from(last),
                                headroom};
  };
  switch (kind) {
    case add:
    case sub: {
      const int headroom = is_short ? 15 : 20;
      return aligned(headroom, common / (double{output} * (1 << headroom)));
    }
    case squared_difference: return aligned(7, common * common / (double{output} * (1 << 14)));
    case mul:
      // Two fractions with an 8-bit product are first rounded to a 16-bit one.
      if (is_short && is_8_bit(site.output().type) && power_of_two(a * b / output) == -23) return {{1 << 16, -8}};
      return {Multiplier::from(a * b / output)};
    case div: return {Multiplier::from(a / (b * output))};
    case prelu: return {Multiplier::from(a / output), Multiplier::from(a * b / output)};
    case maximum:
    case minimum: return {Multiplier::from(double{a} / output), Multiplier::from(double{b} / output)};
    // 8-bit codes are compared as multiples of 1/256, which would be too coarse for 16 bits.
    default: return is_short ? aligned(15, 1) : kernels::Multipliers{Multiplier::from(a), Multiplier::from(b), {}, 8};
  }
}

}  // namespace tyne::ops
