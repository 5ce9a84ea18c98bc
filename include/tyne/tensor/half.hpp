// 16-bit floats, for storage. Arithmetic goes through float.
#pragma once

#include <bit>
#include <cstdint>

namespace tyne {

namespace detail {

inline constexpr std::uint32_t float_infinity_bits = 0x7F800000;

/// bits / 2^shift, with ties to even.
constexpr std::uint32_t shift_to_nearest_even(std::uint32_t bits, std::uint32_t shift) {
  return (bits + (1U << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
}

}  // namespace detail

/// IEEE 754 binary16.
struct Float16 {
  std::uint16_t bits = 0;

  constexpr Float16() = default;
  constexpr explicit Float16(float value) {
    const auto all = std::bit_cast<std::uint32_t>(value);
    bits = static_cast<std::uint16_t>(((all >> 16) & 0x8000) | narrow(all & 0x7FFFFFFF));
  }

  constexpr explicit operator float() const {
    const float magnitude = widen(bits & 0x7FFFU);
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
  }

 private:
  static constexpr std::uint32_t infinity = 0x7C00;
  static constexpr std::uint32_t bias_difference = 127 - 15;

  static constexpr std::uint32_t narrow(std::uint32_t magnitude) {
    const std::uint32_t exponent = magnitude >> 23;
    if (magnitude > detail::float_infinity_bits) return infinity | 0x200;
    if (exponent > bias_difference + 30) return infinity;
    if (exponent > bias_difference) return detail::shift_to_nearest_even(magnitude - (bias_difference << 23), 13);
    if (exponent < bias_difference - 10) return 0;
    return detail::shift_to_nearest_even((magnitude & 0x7FFFFF) | 0x800000, bias_difference + 14 - exponent);
  }

  static constexpr float widen(std::uint32_t magnitude) {
    if (magnitude < 0x400) return static_cast<float>(magnitude) * 0x1p-24F;
    if (magnitude >= infinity) return std::bit_cast<float>(detail::float_infinity_bits | (magnitude << 13));
    return std::bit_cast<float>((magnitude << 13) + (bias_difference << 23));
  }
};

/// The upper half of a float.
struct BFloat16 {
  std::uint16_t bits = 0;

  constexpr BFloat16() = default;
  constexpr explicit BFloat16(float value) {
    const auto all = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (all & 0x7FFFFFFF) > detail::float_infinity_bits;
    bits = static_cast<std::uint16_t>(is_nan ? (all >> 16) | 0x40 : detail::shift_to_nearest_even(all, 16));
  }

  constexpr explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

}  // namespace tyne
