// The fixed-point exponential and logarithm that define a quantised softmax, bit for bit.
// Qn is an int32 with n integer bits beside its sign.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/fixed_point.hpp"
#include "tyne/simd/newton.hpp"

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

constexpr int bits_of(std::int64_t positive) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(positive)));
}

/// The multiplier from an exponential in Q0 to steps of 2^-OutputBits, given the row's sum, which is at least 1.
template <int OutputBits>
constexpr Multiplier softmax_normaliser(std::int64_t sum) {
  const int whole_bits = bits_of(sum) - 20;
  // Even the largest share rounds to zero.
  if (whole_bits > OutputBits) return {};
  return {reciprocal(static_cast<std::int32_t>((sum << 11) >> whole_bits)).mantissa, OutputBits - 31 - whole_bits};
}

/// The natural logarithm in Q5 of a row's sum in Q12, which is at least 1.
constexpr std::int32_t log_of_sum(std::int64_t sum) {
  constexpr std::int32_t root_of_half = 1518500250;
  const int excess_bits = std::max(bits_of(sum) - 31, 0);
  const auto x = static_cast<std::int32_t>(sum >> excess_bits);

  // x = 2^power * r / centre, with r in [1/sqrt(2), 1) and the power, in Q6, a quarter off a whole number.
  constexpr std::int32_t centre = 1805811301;  // 2^(-1/4)
  const int bits = bits_of(x);
  const int lower_bits = bits_of(multiply_q31(x, root_of_half));
  const std::int32_t r = std::min(shift_left_saturating(multiply_q31(x << (31 - bits), root_of_half), 1),
                                  shift_left_saturating(x, 31 - lower_bits));
  const std::int32_t power = (std::max(4 * bits - 79, 4 * lower_bits - 77) + 4 * excess_bits) << 23;

  // The logarithm of r / centre is a ratio of polynomials.
  const auto p = static_cast<std::int32_t>((std::int64_t{r} + centre + 1) / 2);
  const std::int32_t q = 2 * (r - centre);
  const std::int32_t q2 = multiply_q31(q, q);
  const std::int32_t numerator = multiply_q31(q, r) + multiply_q31(multiply_q31(q, q2), 117049297);
  const std::int32_t denominator_less_one =
      multiply_q31(p, 1057819769 + q + multiply_q31(q2, 127690142)) + multiply_q31(q, 638450708);
  const std::int32_t ratio =
      multiply_q31(shift_right_rounding(numerator, 6), reciprocal(denominator_less_one / 2 + (1 << 30)).mantissa);
  constexpr std::int32_t log_of_two = 1488522236;
  return shift_left_saturating(multiply_q31(power, log_of_two) + ratio, 1);
}

/// The int16 code of a share.
constexpr std::int16_t wide_share(std::int32_t exponential, Multiplier normaliser) {
  return static_cast<std::int16_t>(std::min<std::int32_t>(rescale(exponential, normaliser), 65535) - 32768);
}

/// How many steps of 1/16, up to 255, the logarithm of a share is below zero. Both arguments are in Q5.
constexpr int log_share_depth(std::int32_t exponent, std::int32_t log_sum) {
  return std::clamp<int>(-shift_right_rounding(saturate_to_int32(std::int64_t{exponent} - log_sum), 22), 0, 255);
}

/// A function of an int16 is tabulated at so many evenly spaced knots.
inline constexpr int softmax_knots = 513;

/// Follows the straight line between the two knots around `x`.
TYNE_INLINE int between_knots(int x, std::invocable<int> auto&& height) {
  const int left = height(256 + (x >> 7));
  return left + (((height(257 + (x >> 7)) - left) * (x & 127) + 64) >> 7);
}

/// The softmax of an int16 row in steps of 2^-15. In the same steps, `exp` gives the heights of the knots of e^x from
/// -10 to 0, and `invert` those of 1 / x from 1 to 2.
TYNE_INLINE void int16_softmax(const std::int16_t* row, std::int16_t* output, int length, Multiplier to_exp_steps,
                               std::invocable<int> auto&& exp, std::invocable<int> auto&& invert) {
  const auto to_int16 = [](std::int64_t value) TYNE_INLINE_LAMBDA {
    return static_cast<std::int16_t>(std::clamp<std::int64_t>(value, -32768, 32767));
  };
  std::int16_t largest = row[0];
  for (int i = 1; i < length; ++i) largest = std::max(largest, row[i]);
  std::int64_t sum = 0;
  for (int i = 0; i < length; ++i) {
    output[i] =
        static_cast<std::int16_t>(between_knots(to_int16(rescale(row[i] - largest, to_exp_steps) + 32767), exp));
    sum += output[i];
  }
  const int bits = bits_of(sum);
  const std::int64_t from_one_to_two = (((sum << 18) >> bits) + 1) / 2;  // in steps of 2^-16
  const std::int64_t inverse = between_knots(to_int16(from_one_to_two - (3 << 15)), invert);
  for (int i = 0; i < length; ++i) output[i] = to_int16((((output[i] * inverse) >> (bits - 2)) + 1) / 2);
}

}  // namespace tyne::kernels
