// The primitives of NEON, on ARMv7 and AArch64, all but the integer dot product.
#pragma once

#include <arm_neon.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyne/simd/xsimd_base.hpp"

namespace tyne::simd {

#ifdef __aarch64__
using NeonArchitecture = xsimd::neon64;
#else
using NeonArchitecture = xsimd::neon;
#endif

template <class Self>
struct NeonBase : XsimdBase<Self, NeonArchitecture> {
  using Base = XsimdBase<Self, NeonArchitecture>;
  using typename Base::Bytes;
  using typename Base::Floats;
  using typename Base::Ints;

  using Base::at_least;
  using Base::at_most;
  using Base::broadcast;

  template <int First, int Quarters>
  TYNE_INLINE static void store_quarters(std::uint8_t* to, Bytes bytes) {
    if constexpr (Quarters == 4) {
      Base::store(to, bytes);
    } else if constexpr (Quarters == 2) {
      vst1_u8(to, First == 0 ? vget_low_u8(bytes) : vget_high_u8(bytes));
    } else {
      const std::uint32_t word = vgetq_lane_u32(vreinterpretq_u32_u8(bytes), First);
      std::memcpy(to, &word, sizeof word);
    }
  }

  TYNE_INLINE static Bytes broadcast(const std::uint8_t* from) {
    return vreinterpretq_u8_s32(vdupq_n_s32(Base::word_at(from)));
  }

#ifdef __aarch64__
  template <std::size_t Count, class E>
    requires(Count == 4)
  TYNE_INLINE static auto take_several(const E*& from) {
    using Vector = typename Base::template Vector<E>;
    const uint8x16x4_t four = vld1q_u8_x4(reinterpret_cast<const std::uint8_t*>(from));
    from = as_base(from + sizeof four / sizeof(E));
    std::array<Vector, Count> vectors;
    TYNE_UNROLL
    for (std::size_t v = 0; v < Count; ++v) vectors[v] = reinterpret_cast<typename Vector::register_type>(four.val[v]);
    return vectors;
  }
#endif

  template <Lane E>
  TYNE_INLINE static auto load_quad(const E* from) {
    return Base::load(from);
  }

  template <Lane E>
  TYNE_INLINE static auto load_word(const E* from) {
    using Vector = typename Base::template Vector<E>;
#ifdef __aarch64__
    Vector quad;
    asm("ldr %s0, %1" : "=w"(quad.data) : "m"(*reinterpret_cast<const std::array<std::byte, 4>*>(from)));
    return quad;
#else
    return Vector(Self::broadcast(from));
#endif
  }

  template <int Word, std::size_t Vectors>
  TYNE_INLINE static void multiply_add_row(Floats* sums, Floats quad, const std::array<Floats, Vectors>& weights) {
    TYNE_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
#ifdef __aarch64__
      // From the intrinsic, GCC first repeats the lane.
      asm volatile("fmla %0.4s, %1.4s, %2.s[%3]"
                   : "+w"(sums[v].data)
                   : "w"(weights[v].data), "w"(quad.data), "n"(Word));
#else
      sums[v] = vmlaq_lane_f32(sums[v], weights[v], Word < 2 ? vget_low_f32(quad) : vget_high_f32(quad), Word % 2);
      hold(sums[v].data);
#endif
    }
  }

  TYNE_INLINE static Floats at_least(Floats value, Floats bound) { return vmaxq_f32(value, bound); }
  TYNE_INLINE static Floats at_most(Floats value, Floats bound) { return vminq_f32(value, bound); }

#ifdef __aarch64__
  TYNE_INLINE static Floats round(Floats x) { return vrndnq_f32(x); }
  // xsimd's only refines an estimate.
  TYNE_INLINE static Floats sqrt(Floats x) { return vsqrtq_f32(x); }

  TYNE_INLINE static bool any_negative(Ints x) { return vminvq_s32(x) < 0; }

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
#else
  TYNE_INLINE static Floats round(Floats x) {
    // From here on, every float is whole.
    const Floats large(0x1p23F);
    const Floats whole = vbslq_f32(vdupq_n_u32(1U << 31), x, (Base::abs(x) + large) - large);
    return Base::where(is_less, Base::abs(x), large, whole, x);
  }
  TYNE_INLINE static Floats sqrt(Floats x) {
    auto lanes = std::bit_cast<std::array<float, 4> >(x);
    TYNE_UNROLL
    for (float& lane : lanes) asm("vsqrt.f32 %0, %0" : "+t"(lane));
    return std::bit_cast<Floats>(lanes);
  }
#endif

  TYNE_INLINE static Ints shift_left(Ints x, Ints bits) { return vshlq_s32(x, bits); }
  TYNE_INLINE static Ints shift_right(Ints x, Ints bits) { return vshlq_s32(x, vnegq_s32(bits)); }

  TYNE_INLINE static std::array<Ints, 4> widen(Bytes bytes) {
    std::array<Ints, 2> low = widen_shorts(vreinterpretq_u8_u16(vmovl_u8(vget_low_u8(bytes))));
    std::array<Ints, 2> high = widen_shorts(vreinterpretq_u8_u16(vmovl_u8(vget_high_u8(bytes))));
    return {low[0], low[1], high[0], high[1]};
  }

  TYNE_INLINE static Bytes narrow(const std::array<Ints, 4>& ints, int zero_point) {
    const int16x8_t offset = vdupq_n_s16(static_cast<std::int16_t>(zero_point));
    const int16x8_t low = vqaddq_s16(vreinterpretq_s16_u8(narrow_shorts(ints[0], ints[1])), offset);
    const int16x8_t high = vqaddq_s16(vreinterpretq_s16_u8(narrow_shorts(ints[2], ints[3])), offset);
    return vcombine_u8(vqmovun_s16(low), vqmovun_s16(high));
  }

  TYNE_INLINE static std::array<Ints, 2> widen_shorts(Bytes bytes) {
    const int16x8_t shorts = vreinterpretq_s16_u8(bytes);
    return {vmovl_s16(vget_low_s16(shorts)), vmovl_s16(vget_high_s16(shorts))};
  }

  TYNE_INLINE static Bytes narrow_shorts(Ints first, Ints second) {
    return vreinterpretq_u8_s16(vcombine_s16(vqmovn_s32(first), vqmovn_s32(second)));
  }

  TYNE_INLINE static std::array<Bytes, 1> to_operands(Bytes bytes) { return {bytes}; }

  TYNE_INLINE static std::array<Bytes, 4> interleave(const std::array<Bytes, 4>& rows) {
    std::array<Bytes, 2> even = zip(rows[0], rows[2]);
    std::array<Bytes, 2> odd = zip(rows[1], rows[3]);
    std::array<Bytes, 2> low = zip(even[0], odd[0]);
    std::array<Bytes, 2> high = zip(even[1], odd[1]);
    return {low[0], low[1], high[0], high[1]};
  }

  TYNE_INLINE static void store_interleaved(std::uint8_t* to, const std::array<Bytes, 4>& rows) {
    vst4q_u8(to, (uint8x16x4_t{{rows[0], rows[1], rows[2], rows[3]}}));
  }

  class Rescale {
   public:
    Rescale() = default;
    TYNE_INLINE Rescale(Ints mantissa, Ints exponent)
        : mantissa_(mantissa),
          left_(Base::max(exponent, Ints(0))),
          right_(Base::min(exponent, Ints(0))),
          to_half_steps_(exponent + Ints(17)) {}

    [[nodiscard]] TYNE_INLINE Ints amplify(Ints x) const { return vqshlq_s32(x, left_); }

    [[nodiscard]] TYNE_INLINE Ints apply(Ints x) const {
      // The shift rounds ties upwards, so a negative value that is to be shifted first loses one.
      const int32x4_t product = vqrdmulhq_s32(x, mantissa_);
      return vrshlq_s32(vsraq_n_s32(product, vandq_s32(product, right_), 31), right_);
    }

    /// The high half has the result with one more bit, which `narrow_rectified` rounds.
    [[nodiscard]] TYNE_INLINE Ints apply_rectified(Ints x) const {
      return vqshlq_s32(vqrdmulhq_s32(x, mantissa_), to_half_steps_);
    }

   private:
    Ints mantissa_;
    Ints left_;
    Ints right_;
    Ints to_half_steps_;
  };

  TYNE_INLINE static Bytes narrow_rectified(const std::array<Ints, 4>& ints) {
    const auto high_halves = [&](int first) TYNE_INLINE_LAMBDA {
      return __builtin_shufflevector(vreinterpretq_s16_s32(ints[first]), vreinterpretq_s16_s32(ints[first + 1]), 1, 3,
                                     5, 7, 9, 11, 13, 15);
    };
#ifdef __aarch64__
    // From intrinsics, GCC 12 copies the first half.
    uint8x16_t bytes;
    asm("sqrshrun %0.8b, %1.8h, #1\n\tsqrshrun2 %0.16b, %2.8h, #1"
        : "=&w"(bytes)
        : "w"(high_halves(0)), "w"(high_halves(2)));
    return bytes;
#else
    return vcombine_u8(vqrshrun_n_s16(high_halves(0), 1), vqrshrun_n_s16(high_halves(2), 1));
#endif
  }

 protected:
  /// Keeps a tile's instructions in the order written. Compilers otherwise start all its loads at once, and spill.
  template <class Register>
  TYNE_INLINE static void hold(Register& value) {
    asm volatile("" : "+w"(value));
  }

  TYNE_INLINE static int8x16_t as_signed(Bytes bytes) { return vreinterpretq_s8_u8(bytes); }

  TYNE_INLINE static std::array<Bytes, 2> zip(Bytes a, Bytes b) {
#ifdef __aarch64__
    return {vzip1q_u8(a, b), vzip2q_u8(a, b)};
#else
    const uint8x16x2_t both = vzipq_u8(a, b);
    return {both.val[0], both.val[1]};
#endif
  }

  /// The first 64 bits of both, then the last.
  template <class Vector>
  TYNE_INLINE static std::array<Vector, 2> zip_longs(Vector a, Vector b) {
    const auto first = std::bit_cast<uint64x2_t>(a);
    const auto second = std::bit_cast<uint64x2_t>(b);
    return {std::bit_cast<Vector>(__builtin_shufflevector(first, second, 0, 2)),
            std::bit_cast<Vector>(__builtin_shufflevector(first, second, 1, 3))};
  }
};

}  // namespace tyne::simd
