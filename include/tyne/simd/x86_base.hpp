// What the x86 targets share.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/xsimd_base.hpp"

namespace tyne::simd {

template <class Self, class Architecture>
struct X86Base : XsimdBase<Self, Architecture> {
  using Bytes = xsimd::batch<std::uint8_t, Architecture>;
  using Ints = xsimd::batch<std::int32_t, Architecture>;
  using Longs = xsimd::batch<std::int64_t, Architecture>;

  // A broadcast from memory costs only a load, so a quad stays where it is.
  template <Lane E>
  TYNE_INLINE static const E* load_quad(const E* from) {
    return from;
  }

  template <int Word, class Sum, Lane E, std::size_t Vectors>
  TYNE_INLINE static void multiply_add_row(Sum* sums, const E* quad,
                                           const std::array<xsimd::batch<E, Architecture>, Vectors>& weights) {
    const auto word = Self::broadcast(quad + Word * (4 / sizeof(E)));
    TYNE_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) Self::add_in_place(sums[v], word, weights[v]);
  }

  /// `multiply_add` within a full tile, where a target may have to keep the compiler from moving the sum.
  template <class Sum, class Vector>
  TYNE_INLINE static void add_in_place(Sum& sum, Vector operands, Vector weights) {
    sum = Self::multiply_add(sum, operands, weights);
  }

  // Instructions unpack within each 16 bytes. `Self::zip` does that, and `Self::deal_words` and `deal_longs` first
  // spread the elements over those blocks so that they come out in order. GCC keeps a const array of vectors in memory.

  TYNE_INLINE static std::array<Ints, 4> widen(Bytes bytes) {
    std::array<Bytes, 4> words = zip_words(zip_bytes(Self::deal_words(bytes)), {Bytes(0), Bytes(0)});
    return {words[0].data, words[1].data, words[2].data, words[3].data};
  }

  TYNE_INLINE static auto to_operands(Bytes bytes) {
    if constexpr (Self::traits.operand == DotOperand::int16) {
      return zip_bytes(Self::deal_longs(bytes));
    } else {
      return std::array{bytes};
    }
  }

  TYNE_INLINE static std::array<Bytes, 4> interleave(const std::array<Bytes, 2>& rows) {
    std::array<Bytes, 2> pairs = zip_bytes(Self::deal_words(rows[0]), Self::deal_words(rows[1]));
    std::array<Bytes, 2> low = zip_bytes(pairs[0]);
    std::array<Bytes, 2> high = zip_bytes(pairs[1]);
    return {low[0], low[1], high[0], high[1]};
  }

  TYNE_INLINE static std::array<Bytes, 4> interleave(const std::array<Bytes, 4>& rows) {
    return zip_words(zip_bytes(Self::deal_words(rows[0]), Self::deal_words(rows[1])),
                     zip_bytes(Self::deal_words(rows[2]), Self::deal_words(rows[3])));
  }

  TYNE_INLINE static Bytes narrow_high_halves(const std::array<Ints, 4>& ints) {
    return Self::narrow({ints[0] >> 16, ints[1] >> 16, ints[2] >> 16, ints[3] >> 16}, 0);
  }

  TYNE_INLINE static bool any_low_half_below(const std::array<Ints, 4>& ints, int power_of_two) {
    using Shorts = xsimd::batch<std::uint16_t, Architecture>;
    const Shorts least = Self::min(Self::min(Shorts(ints[0].data), Shorts(ints[1].data)),
                                   Self::min(Shorts(ints[2].data), Shorts(ints[3].data)));
    return Self::any_without_bits(least.data, Ints(0x10000 - power_of_two));
  }

  TYNE_INLINE static bool any_without_bits(Ints x, Ints bits) { return xsimd::any((x & bits) == Ints(0)); }

  /// The same value, of which the compiler knows nothing. What follows cannot be moved ahead of a branch.
  TYNE_INLINE static Ints afresh(Ints x) {
    asm volatile("" : "+v"(x.data));
    return x;
  }

  /// A shuffle looks up 16 entries, and gives zero for a negative index. So each row of a half of the table is kept as
  /// its difference from the row before, and an index collects those of all rows up to its own.
  class ByteTable {
   public:
    TYNE_INLINE explicit ByteTable(const std::uint8_t* entries) {
      TYNE_UNROLL
      for (int row = 0; row < 2 * half; ++row, entries += 16) {
        rows_[row] = Self::repeat_16_bytes(entries);
        if (row % half != 0) rows_[row] ^= Self::repeat_16_bytes(entries - 16);
      }
    }

    TYNE_INLINE Bytes operator()(Bytes bytes) const {
      Bytes index = bytes & Bytes(127);
      Bytes low(0);
      Bytes high(0);
      TYNE_UNROLL
      for (int row = 0; row < half; ++row, index -= Bytes(16)) {
        low ^= Self::shuffle_bytes(rows_[row], index);
        high ^= Self::shuffle_bytes(rows_[half + row], index);
      }
      return Self::select_by_sign(bytes, low, high);
    }

   private:
    static constexpr int half = 8;

    std::array<Bytes, std::size_t{2} * half> rows_;
  };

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
      return Self::shift_right(Self::high_words(even_.round(x), odd_.round(Self::odd_lanes(x))), right_);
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
      TYNE_INLINE static Longs low_words(Ints x) { return Longs(x.data) & Longs(0xFFFFFFFFLL); }
    };

    Ints left_;
    Ints right_;
    Half even_;
    Half odd_;
  };

 protected:
  /// Compilers otherwise regroup the additions of several steps, and spill the products.
  TYNE_INLINE static Ints add_in_order(Ints sum, Ints products) {
    auto total = (sum + products).data;
    asm("" : "+v"(total));
    return total;
  }

 private:
  TYNE_INLINE static std::array<Bytes, 2> zip_bytes(Bytes a, Bytes b = Bytes(0)) { return Self::template zip<8>(a, b); }

  TYNE_INLINE static std::array<Bytes, 4> zip_words(const std::array<Bytes, 2>& a, const std::array<Bytes, 2>& b) {
    std::array<Bytes, 2> low = Self::template zip<16>(a[0], b[0]);
    std::array<Bytes, 2> high = Self::template zip<16>(a[1], b[1]);
    return {low[0], low[1], high[0], high[1]};
  }
};

}  // namespace tyne::simd
