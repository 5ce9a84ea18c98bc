// AArch64 NEON with the dot product extension: Cortex-A55, A76 and later.
#pragma once

#include <arm_neon.h>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyne/simd/xsimd_base.hpp"

namespace tyne::simd {

struct NeonDot : XsimdBase<NeonDot, xsimd::neon64> {
  static constexpr Traits traits = neon_dot;

  using XsimdBase::broadcast;
  using XsimdBase::clamp;
  using XsimdBase::multiply_add;

  template <int First, int Quarters>
  TYNE_INLINE static void store_quarters(std::uint8_t* to, Bytes bytes) {
    if constexpr (Quarters == 4) {
      store(to, bytes);
    } else if constexpr (Quarters == 2) {
      vst1_u8(to, First == 0 ? vget_low_u8(bytes) : vget_high_u8(bytes));
    } else {
      const std::uint32_t word = vgetq_lane_u32(vreinterpretq_u32_u8(bytes), First);
      std::memcpy(to, &word, sizeof word);
    }
  }

  TYNE_INLINE static Bytes broadcast(const std::uint8_t* from) {
    return vreinterpretq_u8_s32(vdupq_n_s32(word_at(from)));
  }

  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    return vdotq_s32(sum, vreinterpretq_s8_u8(weights), vreinterpretq_s8_u8(operands));
  }

  template <Lane E>
  TYNE_INLINE static Vector<E> load_quad(const E* from) {
    return load(from);
  }
  template <int Word, class Sum, Lane E, std::size_t Vectors>
  TYNE_INLINE static void multiply_add_row(Sum* sums, Vector<E> quad, const std::array<Vector<E>, Vectors>& weights) {
    TYNE_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      if constexpr (std::same_as<E, float>) {
        sums[v] = vfmaq_laneq_f32(sums[v], weights[v], quad, Word);
      } else {
        sums[v] = vdotq_laneq_s32(sums[v], vreinterpretq_s8_u8(weights[v]), vreinterpretq_s8_u8(quad), Word);
      }
    }
  }

  TYNE_INLINE static Floats clamp(Floats value, Floats low, Floats high) {
    return vminq_f32(vmaxq_f32(value, low), high);
  }

  TYNE_INLINE static Floats round(Floats x) { return vrndnq_f32(x); }

  TYNE_INLINE static Ints shift_left(Ints x, Ints bits) { return vshlq_s32(x, bits); }
  TYNE_INLINE static Ints shift_right(Ints x, Ints bits) { return vshlq_s32(x, vnegq_s32(bits)); }

  TYNE_INLINE static std::array<Ints, 4> widen(Bytes bytes) {
    const int16x8_t low = vreinterpretq_s16_u16(vmovl_u8(vget_low_u8(bytes)));
    const int16x8_t high = vreinterpretq_s16_u16(vmovl_high_u8(bytes));
    return {vmovl_s16(vget_low_s16(low)), vmovl_high_s16(low), vmovl_s16(vget_low_s16(high)), vmovl_high_s16(high)};
  }

  TYNE_INLINE static Bytes narrow(const std::array<Ints, 4>& ints, int zero_point) {
    const int16x8_t offset = vdupq_n_s16(static_cast<std::int16_t>(zero_point));
    const int16x8_t low = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(ints[0]), ints[1]), offset);
    const int16x8_t high = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(ints[2]), ints[3]), offset);
    return vqmovun_high_s16(vqmovun_s16(low), high);
  }

  TYNE_INLINE static std::array<Ints, 2> widen_shorts(Bytes bytes) {
    const int16x8_t shorts = vreinterpretq_s16_u8(bytes);
    return {vmovl_s16(vget_low_s16(shorts)), vmovl_high_s16(shorts)};
  }

  TYNE_INLINE static Bytes narrow_shorts(Ints first, Ints second) {
    return vreinterpretq_u8_s16(vqmovn_high_s32(vqmovn_s32(first), second));
  }

  TYNE_INLINE static std::array<Bytes, 1> to_operands(Bytes bytes) { return {bytes}; }

  TYNE_INLINE static std::array<Bytes, 4> interleave(const std::array<Bytes, 4>& rows) {
    const uint8x16_t even_low = vzip1q_u8(rows[0], rows[2]);
    const uint8x16_t even_high = vzip2q_u8(rows[0], rows[2]);
    const uint8x16_t odd_low = vzip1q_u8(rows[1], rows[3]);
    const uint8x16_t odd_high = vzip2q_u8(rows[1], rows[3]);
    return {vzip1q_u8(even_low, odd_low), vzip2q_u8(even_low, odd_low), vzip1q_u8(even_high, odd_high),
            vzip2q_u8(even_high, odd_high)};
  }

  class ByteTable {
   public:
    TYNE_INLINE explicit ByteTable(const std::uint8_t* entries) : entries_(entries) {}

    TYNE_INLINE Bytes operator()(Bytes bytes) const {
      Bytes result(0);
      TYNE_UNROLL
      for (int first = 0; first < 256; first += 64) {
        result = vqtbx4q_u8(result, vld1q_u8_x4(entries_ + first), bytes - Bytes(static_cast<std::uint8_t>(first)));
      }
      return result;
    }

   private:
    const std::uint8_t* entries_;
  };

  class Rescale {
   public:
    Rescale() = default;
    TYNE_INLINE Rescale(Ints mantissa, Ints exponent)
        : mantissa_(mantissa), left_(max(exponent, Ints(0))), right_(min(exponent, Ints(0))) {}

    [[nodiscard]] TYNE_INLINE Ints amplify(Ints x) const { return vqshlq_s32(x, left_); }

    [[nodiscard]] TYNE_INLINE Ints apply(Ints x) const {
      // The shift rounds ties upwards, so a negative value that is to be shifted first loses one.
      const int32x4_t product = vqrdmulhq_s32(x, mantissa_);
      return vrshlq_s32(vsraq_n_s32(product, vandq_s32(product, right_), 31), right_);
    }

    [[nodiscard]] TYNE_INLINE Ints apply_rectified(Ints x) const {
      return vrshlq_s32(vqrdmulhq_s32(x, mantissa_), right_);
    }

   private:
    Ints mantissa_;
    Ints left_;
    Ints right_;
  };
};

}  // namespace tyne::simd
