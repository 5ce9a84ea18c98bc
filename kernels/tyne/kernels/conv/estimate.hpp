// A short cut to the exact code of a sum, for targets that have no rounding multiply.
//
// With a multiplier m whose right shift is s, the two roundings of a sum x equal one:
//     floor(x m + 1/2 + d), where d is 2^-(s + 1) with the sign of x, or zero if there is no shift.
// A float multiply-add gives that in 65536ths of a step, and within 4 of those if the result is a code. So the estimate
// has the right whole part unless its fraction is that near to the end of a step, as one value in 8,000 is.
#pragma once

#include <cstdint>
#include <limits>

#include "tyne/simd/target.hpp"

namespace tyne::kernels {

/// For one vector of channels, whose multipliers are not negative.
template <simd::EstimatingTarget T>
class Estimate {
 public:
  using Ints = typename T::Ints;

  Estimate() = default;

  TYNE_INLINE Estimate(Ints mantissa, Ints exponent, int zero_point)
      : factor_(T::to_floats(mantissa) * power_of_two(exponent + Ints(fraction_bits - 31))),
        nudge_(T::to_bits(power_of_two(exponent + Ints(fraction_bits - 1))) & exponent >> 31),
        centre_(static_cast<float>((zero_point << fraction_bits) + (1 << (fraction_bits - 1)) + margin)),
        positive_offset_(centre_ + T::from_bits(nudge_)) {}

  /// The code is in the high half. With `Rectifies`, that of a negative sum is right only in not being positive.
  template <bool Rectifies>
  [[nodiscard]] TYNE_INLINE Ints of(Ints sum) const {
    const Floats real = T::to_floats(sum);
    if constexpr (Rectifies) return T::truncate(T::multiply_add(positive_offset_, real, factor_));
    const Ints signed_nudge = (sum & Ints(std::numeric_limits<std::int32_t>::min())) ^ nudge_;
    return T::truncate(T::multiply_add(T::from_bits(signed_nudge) + centre_, real, factor_));
  }

  /// A float that is too large for an integer becomes one with no fraction, so it is unsure too.
  TYNE_INLINE static bool are_sure(const simd::Widened<T>& estimates) {
    return !T::any_low_half_below(estimates, 2 * margin);
  }

 private:
  using Floats = typename T::Floats;
  static constexpr int fraction_bits = 16;
  /// Rounding the sum and the factor costs at most 1 each; the offset, the product and the result 1/2 each.
  static constexpr int margin = 4;

  TYNE_INLINE static Floats power_of_two(Ints exponent) { return T::from_bits((exponent + Ints(127)) << 23); }

  Floats factor_;
  Ints nudge_;  ///< the bits of d
  Floats centre_;
  Floats positive_offset_;
};

}  // namespace tyne::kernels
