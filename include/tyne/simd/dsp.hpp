// The DSP extension of the Cortex-M4, M7 and M33, which works on the bytes or the halves of one register.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "tyne/simd/portable.hpp"
#include "tyne/simd/register.hpp"

namespace tyne::simd {

template <class E, int Count>
using Word = std::conditional_t<Count == 1, Lanes<E, Count>, Register<E, Count>>;

struct Dsp : PlainCpp<Dsp, dsp, Word> {
  using PlainCpp::broadcast;
  using PlainCpp::max;
  using PlainCpp::min;
  using PlainCpp::multiply_add;

  TYNE_INLINE static Bytes broadcast(const std::uint8_t* from) { return load(from); }

  /// Volatile, or GCC loads a whole quad first and spills it.
  TYNE_INLINE static Ints multiply_add(const Ints& sum, const Bytes& operands, const Bytes& weights) {
    std::int32_t total = sum[0];
    asm volatile("smlad %0, %1, %2, %0" : "+r"(total) : "r"(halves<0>(operands)), "r"(halves<0>(weights)));
    asm volatile("smlad %0, %1, %2, %0" : "+r"(total) : "r"(halves<8>(operands)), "r"(halves<8>(weights)));
    return Ints(total);
  }

  TYNE_INLINE static Bytes max(Bytes a, Bytes b) { return where_not_less(a, b, a, b); }
  TYNE_INLINE static Bytes min(Bytes a, Bytes b) { return where_not_less(a, b, b, a); }

  TYNE_INLINE static Bytes narrow(std::array<Ints, 4> ints, int zero_point) {
    TYNE_UNROLL
    for (Ints& value : ints) asm("qadd %0, %0, %1" : "+r"(value.lane[0]) : "r"(zero_point));
    return narrow_rectified(ints);
  }

  TYNE_INLINE static Bytes narrow_rectified(const std::array<Ints, 4>& ints) {
    std::uint32_t word = 0;
    TYNE_UNROLL
    for (int q = 0; q < 4; ++q) {
      std::uint32_t code = 0;
      asm("usat %0, #8, %1" : "=r"(code) : "r"(ints[q][0]));
      word |= code << 8 * q;
    }
    return std::bit_cast<Bytes>(word);
  }

  TYNE_INLINE static std::array<Bytes, 4> interleave(const std::array<Bytes, 4>& rows) {
    const std::array<std::uint32_t, 2> upper = pair_up(rows[0], rows[1]);
    const std::array<std::uint32_t, 2> lower = pair_up(rows[2], rows[3]);
    std::array<Bytes, 4> words;
    TYNE_UNROLL
    for (int i = 0; i < 2; ++i) {
      asm("pkhbt %0, %1, %2, lsl #16" : "=r"(words[i].lane) : "r"(upper[i]), "r"(lower[i]));
      asm("pkhtb %0, %2, %1, asr #16" : "=r"(words[2 + i].lane) : "r"(upper[i]), "r"(lower[i]));
    }
    return words;
  }

  class Rescale : public PlainCpp::Rescale {
   public:
    Rescale() = default;
    TYNE_INLINE Rescale(Ints mantissa, Ints exponent)
        : PlainCpp::Rescale(mantissa, exponent),
          shift_(std::max<int>(~exponent[0], 0)),
          rounding_((std::int64_t{1} << 30) + (std::int64_t{1} << 31 << shift_)) {}

    /// Both roundings go upwards, so they are one addition to the product.
    [[nodiscard]] TYNE_INLINE Ints apply_rectified(Ints x) const {
      return Ints(static_cast<std::int32_t>((std::int64_t{x[0]} * mantissa_[0] + rounding_) >> 32) >> shift_);
    }

   private:
    int shift_;
    std::int64_t rounding_;
  };

 private:
  /// Sign-extends every other byte, from this bit on.
  template <int Bit>
  TYNE_INLINE static std::uint32_t halves(Bytes bytes) {
    std::uint32_t result = 0;
    asm("sxtb16 %0, %1, ror %2" : "=r"(result) : "r"(bytes.lane), "n"(Bit));
    return result;
  }

  TYNE_INLINE static Bytes where_not_less(Bytes a, Bytes b, Bytes then, Bytes otherwise) {
    Bytes result;
    asm("usub8 %0, %1, %2\n sel %0, %3, %4"
        : "=&r"(result.lane)
        : "r"(a.lane), "r"(b.lane), "r"(then.lane), "r"(otherwise.lane)
        : "cc");
    return result;
  }

  /// The even bytes of both, alternately, and then the odd ones.
  TYNE_INLINE static std::array<std::uint32_t, 2> pair_up(Bytes first, Bytes second) {
    const auto a = std::bit_cast<std::uint32_t>(first);
    const auto b = std::bit_cast<std::uint32_t>(second);
    const std::uint32_t swapped = (a >> 8 ^ b) & 0x00FF00FF;
    return {a ^ swapped << 8, b ^ swapped};
  }
};

}  // namespace tyne::simd
