// What the x86 targets share.
#pragma once

#include <immintrin.h>

#include <cstdint>
#include <limits>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/xsimd_base.hpp"

namespace tyne::simd {

template <class Self, class Architecture>
struct X86Base : XsimdBase<Self, Architecture> {
  using Ints = xsimd::batch<std::int32_t, Architecture>;
  using Longs = xsimd::batch<std::int64_t, Architecture>;

  // A broadcast from memory costs only a load, so a quad stays where it is.
  template <Lane E>
  TYNE_INLINE static const E* load_quad(const E* from) {
    return from;
  }

  template <int Word, class Sum, Lane E>
  TYNE_INLINE static Sum multiply_add_word(Sum sum, const E* quad, xsimd::batch<E, Architecture> weights) {
    return Self::multiply_add(sum, Self::broadcast(quad + Word * (4 / sizeof(E))), weights);
  }

  /// Both roundings in one 64-bit multiply-add. For a right shift s >= 1 they equal
  ///     (x * mantissa + 2^30 + 2^(30 + s) - (x < 0 ? 2^31 : 0)) >> (31 + s),
  /// which is the sum's high word shifted by s - 1. Without a right shift there is one rounding,
  /// and `amplify` doubles x so that the result is again the high word.
  class Rescale {
   public:
    Rescale() = default;

    TYNE_INLINE Rescale(Ints mantissa, Ints exponent)
        : left_(Self::clamp(exponent + Ints(1), Ints(0), Ints(max_left))),
          right_(Self::max(Ints(-1) - exponent, Ints(0))),
          even_(mantissa, Self::max(Ints(0) - exponent, Ints(0))),
          odd_(Self::odd_lanes(mantissa), Self::odd_lanes(Self::max(Ints(0) - exponent, Ints(0)))) {}

    [[nodiscard]] TYNE_INLINE Ints amplify(Ints x) const {
      const Ints limit = Self::shift_right(Ints(std::numeric_limits<std::int32_t>::max()), left_);
      return Self::shift_left(Self::clamp(x, Ints(-1) - limit, limit), left_);
    }

    [[nodiscard]] TYNE_INLINE Ints apply(Ints x) const {
      return finish(even_.round(x), odd_.round(Self::odd_lanes(x)));
    }

    [[nodiscard]] TYNE_INLINE Ints apply_rectified(Ints x) const {
      return finish(even_.round_rectified(x), odd_.round_rectified(Self::odd_lanes(x)));
    }

   private:
    // Any more, and every value but zero saturates just the same.
    static constexpr int max_left = 24;

    /// The constants for the low words of the 64-bit lanes.
    struct Half {
      Ints mantissa;
      Longs rounding;
      Longs negative_rounding;

      Half() = default;
      TYNE_INLINE Half(Ints mantissas, Ints shift)
          : mantissa(mantissas),
            rounding(Longs(1 << 30) + (Longs(1 << 30) << low_words(shift))),
            negative_rounding(rounding - (low_words(Self::min(shift, Ints(1))) << 31)) {}

      [[nodiscard]] TYNE_INLINE Longs round(Ints x) const {
        const Longs product = Self::multiply_low_words(x, mantissa);
        return product + Self::select_by_sign(product, rounding, negative_rounding);
      }
      [[nodiscard]] TYNE_INLINE Longs round_rectified(Ints x) const {
        return Self::multiply_low_words(x, mantissa) + rounding;
      }
      TYNE_INLINE static Longs low_words(Ints x) { return Longs(x.data) & Longs(0xFFFFFFFFLL); }
    };

    [[nodiscard]] TYNE_INLINE Ints finish(Longs even, Longs odd) const {
      return Self::shift_right(Self::high_words(even, odd), right_);
    }

    Ints left_;
    Ints right_;
    Half even_;
    Half odd_;
  };
};

}  // namespace tyne::simd
