// How an exact integer sum of any size becomes a code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "tyne/simd/fixed_point.hpp"
#include "tyne/tensor/quantization.hpp"

namespace tyne::kernels {

struct Requantizer {
  enum class Rounding : std::uint8_t {
    twice,  ///< as `rescale` does: TensorFlow Lite's rule for 32-bit sums
    once,   ///< the mantissa is cut to 15 bits, and ties go up: its rule for 64-bit sums
    none,   ///< the sum is the output
  };

  Rounding rounding = Rounding::twice;
  bool wraps = false;  ///< at 32 bits, as the dot product instructions do for 8-bit inputs
  std::int32_t zero_point = 0;
  CodeRange range{};

  [[nodiscard]] constexpr std::int32_t operator()(std::int64_t sum, Multiplier multiplier) const {
    if (wraps) sum = static_cast<std::int32_t>(sum);
    return encode(rounding == Rounding::none ? sum : steps(sum, multiplier));
  }

  [[nodiscard]] constexpr std::int32_t encode(std::int64_t steps) const { return range.clamp(steps + zero_point); }

  /// A multiplier with which `rescale`, or a target's Rescale, gives the same code for any 32-bit sum.
  [[nodiscard]] constexpr std::optional<Multiplier> for_32_bits(Multiplier multiplier) const {
    if (rounding == Rounding::twice) return multiplier;
    // Below this a target that saturates sums at 2^30 would no longer saturate the code.
    constexpr int least_exponent = -14;
    if (rounding == Rounding::none || multiplier.exponent < least_exponent) return std::nullopt;
    return Multiplier{short_mantissa(multiplier) << (16 + std::min<int>(multiplier.exponent, 0)),
                      std::max<int>(multiplier.exponent, 0)};
  }

 private:
  static constexpr std::int32_t short_mantissa(Multiplier multiplier) {
    return std::min<std::int32_t>(((multiplier.mantissa >> 15) + 1) >> 1, 0x7FFF);
  }

  [[nodiscard]] constexpr std::int64_t steps(std::int64_t sum, Multiplier multiplier) const {
    if (multiplier.exponent >= 0) return rescale(saturate_to_int32(sum), for_32_bits(multiplier).value_or(multiplier));
    // The least multiplier takes this to the end of the 16-bit codes.
    constexpr std::int64_t limit = std::int64_t{1} << 47;
    sum = std::clamp(sum, -limit, limit);
    const int shift = -multiplier.exponent;
    if (rounding == Rounding::once)
      return (sum * short_mantissa(multiplier) + (std::int64_t{1} << (14 + shift))) >> (15 + shift);
    const auto low = static_cast<std::int32_t>(sum & 0x7FFF'FFFF);
    const std::int64_t product = (sum >> 31) * multiplier.mantissa + multiply_q31(low, multiplier.mantissa);
    return (product + (std::int64_t{1} << (shift - 1)) - (product < 0 ? 1 : 0)) >> shift;
  }
};

}  // namespace tyne::kernels
