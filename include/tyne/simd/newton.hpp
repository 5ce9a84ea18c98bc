// Fixed-point reciprocals by Newton's method. Every step's rounding is part of the quantised results that use them.
// Qn is an int32 with n integer bits beside its sign.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "tyne/simd/fixed_point.hpp"

namespace tyne {

/// 1 / value, for a positive value.
constexpr Multiplier reciprocal(std::int32_t value) {
  const int whole_bits = static_cast<int>(std::bit_width(static_cast<std::uint32_t>(value))) - 1;
  // Half of the value scaled into [1, 2), in Q0.
  const std::int32_t half = value << (30 - whole_bits);
  // Three steps in Q2, from the best linear guess: 48/17 - 32/17 * half.
  std::int32_t inverse = 1515870810 + multiply_q31(half, -1010580540);
  for (int step = 0; step < 3; ++step) {
    const std::int32_t error = (1 << 29) - multiply_q31(half, inverse);
    inverse += shift_left_saturating(multiply_q31(inverse, error), 2);
  }
  return {shift_left_saturating(inverse, 1), -whole_bits};
}

/// 1 / sqrt(value). Values below 1 count as 1.
constexpr Multiplier reciprocal_root(std::int32_t value) {
  if (value <= 1) return {std::numeric_limits<std::int32_t>::max(), 0};
  // Powers of four bring the value into [2^27, 2^29), which stands for [1/4, 1).
  const int fours = (static_cast<int>(std::bit_width(static_cast<std::uint32_t>(value))) - 28) >> 1;
  const std::int32_t scaled = fours > 0 ? value >> (2 * fours) : value << (-2 * fours);
  // Five steps in Q3, from 1: root = 3/2 * root - half * root^3.
  const std::int32_t half = shift_right_rounding(scaled >> 1, 1);
  std::int32_t root = 1 << 28;
  for (int step = 0; step < 5; ++step) {
    const std::int32_t cube = shift_left_saturating(multiply_q31(multiply_q31(root, root), root), 6);
    root = shift_left_saturating(multiply_q31(3 << 27, root) - multiply_q31(half, cube), 3);
  }
  constexpr std::int32_t root_of_half = 1518500250;
  const std::int32_t mantissa = multiply_q31(root, root_of_half);
  const int exponent = -11 - fours;
  return exponent > 0 ? Multiplier{mantissa << exponent, 0} : Multiplier{mantissa, exponent};
}

}  // namespace tyne
