// The fixed-point exponential and reciprocal that define a quantised softmax, bit for bit.
// Qn is an int32 with n integer bits beside its sign.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/fixed_point.hpp"

namespace tyne::kernels {

inline constexpr std::int32_t q0_one = std::numeric_limits<std::int32_t>::max();

/// e^x in Q0, for x <= 0 in Q5.
constexpr std::int32_t exp_of_negative(std::int32_t x) {
  if (x == 0) return q0_one;
  // x = rest - quarters / 4, with rest in [-1/4, 0).
  constexpr std::int32_t quarter = 1 << 24;
  const std::int32_t rest = (x & (quarter - 1)) - quarter;
  const std::int32_t quarters = (rest - x) / quarter;

  // e^rest is a Taylor series of degree four around -1/8.
  constexpr std::int32_t exp_of_minus_eighth = 1895147668;
  constexpr std::int32_t third = 715827883;
  const std::int32_t t = rest * 32 + (1 << 28);
  const std::int32_t t2 = multiply_q31(t, t);
  const std::int32_t t3 = multiply_q31(t2, t);
  const std::int32_t t4 = multiply_q31(t2, t2);
  const std::int32_t higher_terms = shift_right_rounding(multiply_q31(shift_right_rounding(t4, 2) + t3, third) + t2, 1);
  std::int32_t result = exp_of_minus_eighth + multiply_q31(exp_of_minus_eighth, t + higher_terms);

  // e^(-2^bit / 4)
  constexpr std::array<std::int32_t, 7> factors{1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242};
  for (std::size_t bit = 0; bit < factors.size(); ++bit) {
    if ((quarters >> bit & 1) != 0) result = multiply_q31(result, factors[bit]);
  }
  return result;
}

/// What an exponential in Q0 adds to a row's sum in Q12.
TYNE_INLINE constexpr std::int32_t softmax_term(std::int32_t exponential) {
  return static_cast<std::int32_t>((static_cast<std::uint32_t>(exponential) + (1U << 11)) >> 12);
}

/// The multiplier from an exponential in Q0 to steps of 1/256, given the row's sum, which is at least 1.
constexpr Multiplier softmax_normaliser(std::int64_t sum) {
  const int whole_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(sum))) - 20;
  // From a sum of 512, even the largest share rounds to zero.
  if (whole_bits > 8) return {};
  // Half of the sum scaled into [1, 2), in Q0.
  const auto half = static_cast<std::int32_t>(sum << (11 - whole_bits));

  // Three Newton steps in Q2, from the best linear guess: 48/17 - 32/17 * half.
  std::int32_t inverse = 1515870810 + multiply_q31(half, -1010580540);
  for (int step = 0; step < 3; ++step) {
    const std::int32_t error = (1 << 29) - multiply_q31(half, inverse);
    inverse += shift_left_saturating(multiply_q31(inverse, error), 2);
  }
  return {shift_left_saturating(inverse, 1), -(whole_bits + 23)};
}

}  // namespace tyne::kernels
