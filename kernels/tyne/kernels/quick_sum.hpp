// A short cut to the exact sum of two 8-bit tensors.
//
// The defining formula rounds four times, in 64-bit products, yet stays within a hair of a weighted sum of the codes.
// That takes two 32-bit products. It rounds the same way unless it is within that hair of a tie, as about one value in
// 2000 is; a vector that has one takes the long way.
#pragma once

#include <algorithm>
#include <cstdint>

#include "tyne/kernels/coding.hpp"

namespace tyne::kernels {

/// Steps of the output are (a * a_weight + b * b_weight + offset) >> shift, with codes flipped to uint8.
struct QuickSum {
  /// Bounds the error before the shift. Rounding a weight adds at most 255 / 2, and the formula is off by under 20.
  static constexpr std::int32_t margin = 288;

  std::int32_t a_weight = 0;
  std::int32_t b_weight = 0;
  std::int32_t offset = 0;
  std::int32_t shift = 0;  ///< zero when there is no short cut

  static constexpr QuickSum of(const TensorInfo& a, const TensorInfo& b, const TensorInfo& output, bool subtracts) {
    const double a_ratio = double{a.quantization.scale} / output.quantization.scale;
    const double b_ratio = double{b.quantization.scale} / output.quantization.scale;
    // The weights add up to less than 2^22. With few bits left for the fraction, too many values would seem to tie.
    const int bits = std::min<int>(22 - Multiplier::from(a_ratio + b_ratio).exponent, 30);
    if (bits < 18) return {};
    const auto weight = [=](double ratio) { return static_cast<std::int32_t>(ratio * (2LL << bits) + 1) / 2; };
    QuickSum sum{weight(a_ratio), subtracts ? -weight(b_ratio) : weight(b_ratio), (1 << (bits - 1)) + margin, bits};
    sum.offset -= Codes::of(a).zero_point * sum.a_weight + Codes::of(b).zero_point * sum.b_weight;
    return sum;
  }

  template <simd::Target T>
  class On {
   public:
    using Bytes = typename T::Bytes;
    using Ints = typename T::Ints;

    TYNE_INLINE explicit On(const QuickSum& sum)
        : a_weight_(sum.a_weight),
          b_weight_(sum.b_weight),
          offset_(sum.offset),
          shift_(sum.shift),
          fraction_((1 << sum.shift) - 1),
          exists_(sum.shift != 0) {}

    /// Returns whether the steps that it wrote are certain.
    TYNE_INLINE bool settles(const Bytes& a, const Bytes& b, simd::Widened<T>& steps) const {
      if (!exists_) return false;
      simd::Widened<T> wide_a = T::widen(a);
      simd::Widened<T> wide_b = T::widen(b);
      Ints least_fraction = fraction_;
      TYNE_UNROLL
      for (int q = 0; q < 4; ++q) {
        const Ints total = wide_a[q] * a_weight_ + wide_b[q] * b_weight_ + offset_;
        least_fraction = T::min(least_fraction, total & fraction_);
        steps[q] = T::shift_right(total, shift_);
      }
      return !T::any_negative(least_fraction - Ints(2 * margin));
    }

   private:
    Ints a_weight_;
    Ints b_weight_;
    Ints offset_;
    Ints shift_;
    Ints fraction_;
    bool exists_;
  };
};

}  // namespace tyne::kernels
