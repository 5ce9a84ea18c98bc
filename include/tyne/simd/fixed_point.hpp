// Scalar fixed-point arithmetic: the rounding that every quantised result is defined by.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace tyne {

/// A real factor: mantissa / 2^31 * 2^exponent.
struct Multiplier {
  std::int32_t mantissa = 0;
  std::int32_t exponent = 0;

  /// The nearest multiplier to `real`. Factors under 2^-32 become zero; huge ones saturate.
  static constexpr Multiplier from(double real) {
    const auto bits = std::bit_cast<std::uint64_t>(real);
    int exponent = static_cast<int>((bits >> 52) & 0x7FF) - 1022;
    const std::uint64_t significand = (bits & ((1ULL << 52) - 1)) | (1ULL << 52);
    auto mantissa = static_cast<std::int64_t>((significand + (1ULL << 21)) >> 22);
    if (mantissa == std::int64_t{1} << 31 && real > 0) {
      mantissa /= 2;
      ++exponent;
    }
    if (exponent < -31) return {};
    return {static_cast<std::int32_t>(real < 0 ? -mantissa : mantissa), std::min(exponent, 31)};
  }

  friend constexpr bool operator==(Multiplier, Multiplier) = default;
};

constexpr std::int32_t saturate_to_int32(std::int64_t value) {
  using Limits = std::numeric_limits<std::int32_t>;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(value, Limits::min(), Limits::max()));
}

constexpr std::int32_t shift_left_saturating(std::int32_t value, int bits) {
  return saturate_to_int32(std::int64_t{value} << bits);
}

/// value / 2^bits, with ties away from zero.
constexpr std::int32_t shift_right_rounding(std::int32_t value, int bits) {
  const auto mask = static_cast<std::int32_t>((std::uint32_t{1} << bits) - 1);
  const std::int32_t most_rounded_down = (mask >> 1) + (value < 0 ? 1 : 0);
  return (value >> bits) + ((value & mask) > most_rounded_down ? 1 : 0);
}

/// a * b / 2^31, with ties upwards. They must not both be -2^31.
constexpr std::int32_t multiply_q31(std::int32_t a, std::int32_t b) {
  return static_cast<std::int32_t>((std::int64_t{a} * b + (1 << 30)) >> 31);
}

/// value * multiplier, rounded twice as TensorFlow Lite does: after the product and after the shift.
constexpr std::int32_t rescale(std::int32_t value, Multiplier multiplier) {
  const std::int32_t amplified = shift_left_saturating(value, std::max<int>(multiplier.exponent, 0));
  return shift_right_rounding(multiply_q31(amplified, multiplier.mantissa), std::max<int>(-multiplier.exponent, 0));
}

}  // namespace tyne
