// The 16-bit fixed-point arithmetic that defines an integer LSTM, bit for bit.
//
// Qn is a 16-bit value with n integer bits beside its sign. Each is held in an int, and nothing here
// branches, so compilers turn a loop over units into vector instructions.
#pragma once

#include <cstdint>

#include "tyne/simd/compiler.hpp"

namespace tyne::kernels::gate_math {

/// In Q0, as near as it gets.
inline constexpr int one = 32767;
/// A gate's sum is in Q3.
inline constexpr int sum_bits = 3;
inline constexpr float sum_scale = 0x1p-12F;

TYNE_INLINE constexpr int at_most(int value, int high) { return value < high ? value : high; }
TYNE_INLINE constexpr int clamp(int value, int low, int high) { return at_most(value > low ? value : low, high); }
TYNE_INLINE constexpr int saturate(int value) { return clamp(value, -one - 1, one); }

/// Adds any term to a 16-bit sum.
TYNE_INLINE constexpr int accumulate(int sum, std::int32_t term) {
  return saturate(sum + clamp(term, -(1 << 16), 1 << 16));
}

/// a * b / 2^15, with ties upwards.
TYNE_INLINE constexpr int multiply(int a, int b) { return (a * b + (1 << 14)) >> 15; }

/// a * b / 2^bits, with ties away from zero.
TYNE_INLINE constexpr int multiply_evenly(int a, int b, int bits) {
  const int product = a * b;
  return (product + (1 << (bits - 1)) + (product >> 31)) >> bits;
}

/// e^x in Q0, for x < 0 with `bits` integer bits.
TYNE_INLINE constexpr int exp_of_negative(int x, int bits) {
  // x = rest - quarters / 4, with rest in [-1/4, 0).
  const int quarter_bit = 13 - bits;
  const int rest = x | -(1 << quarter_bit);
  const int quarters = (rest - x) >> quarter_bit;

  // e^rest is a Taylor series of degree four around -1/8.
  constexpr int exp_of_minus_eighth = 28918;
  constexpr int third = 10923;
  const int t = (rest << bits) + (1 << 12);
  const int t2 = multiply(t, t);
  const int t3 = multiply(t2, t);
  const int t4 = multiply(t2, t2);
  const int higher_terms = (multiply(((t4 + 2) >> 2) + t3, third) + t2 + 1) >> 1;
  int result = at_most(exp_of_minus_eighth + multiply(exp_of_minus_eighth, t + higher_terms), one);

  // The factor for a bit is e^(-2^bit / 4). From e^-16 it is zero.
  const auto apply = [&](int bit, int factor) TYNE_INLINE_LAMBDA {
    result = multiply(result, (quarters & 1 << bit) != 0 ? factor : 1 << 15);
  };
  apply(0, 25520);
  apply(1, 19875);
  apply(2, 12055);
  apply(3, 4435);
  apply(4, 600);
  apply(5, 11);
  return quarters < 64 ? result : 0;
}

/// 2 / (1 + e^-|x|) in Q2: three Newton steps from the best linear guess, 48/17 - 32/17 * half.
TYNE_INLINE constexpr int doubled_logistic(int x, int bits) {
  const int half = (exp_of_negative(at_most(x, -x), bits) >> 1) + (1 << 14);
  int inverse = 23130 + multiply(half, -15420);
  TYNE_UNROLL
  for (int step = 0; step < 3; ++step) inverse += 4 * multiply(inverse, (1 << 13) - multiply(half, inverse));
  return inverse;
}

/// From a gate's sum to Q0.
TYNE_INLINE constexpr int logistic(int x) {
  const int upper = at_most(2 * doubled_logistic(x, sum_bits), one);
  const int result = x > 0 ? upper : one - upper;
  return x == 0 ? 1 << 14 : result;
}

/// From `bits` integer bits to Q0.
TYNE_INLINE constexpr int tanh(int x, int bits) {
  const int magnitude = at_most(4 * (doubled_logistic(x, bits + 1) - (1 << 13)), one);
  const int result = x > 0 ? magnitude : -magnitude;
  return x == 0 ? 0 : result;
}

/// What a unit carries from step to step. Gates are in Q0.
struct Cell {
  static constexpr int most_bits = 6;

  int bits = 0;  ///< integer bits
  int low = -one - 1;
  int high = one;

  [[nodiscard]] TYNE_INLINE constexpr int update(int cell, int input, int forget, int candidate) const {
    return clamp(multiply_evenly(forget, cell, 15) + multiply_evenly(input, candidate, 15 + bits), low, high);
  }

  /// In steps of 2^-30.
  [[nodiscard]] TYNE_INLINE constexpr int emit(int cell, int output) const { return output * tanh(cell, bits); }
};

}  // namespace tyne::kernels::gate_math
