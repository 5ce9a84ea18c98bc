// Helium, the vector extension of the Cortex-M55 and M85.
#pragma once

#include <arm_mve.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "tyne/simd/portable.hpp"
#include "tyne/simd/register.hpp"

namespace tyne::simd {

struct Helium : PlainCpp<Helium, helium, Register> {
  using PlainCpp::at_least;
  using PlainCpp::at_most;
  using PlainCpp::max;
  using PlainCpp::min;
  using PlainCpp::multiply_add;

  // Only vectors of bytes may be at any alignment.

  template <class E>
  TYNE_INLINE static Vector<E> load(const E* from) {
    return as<Vector<E>>(vldrbq_u8(reinterpret_cast<const std::uint8_t*>(from)));
  }
  template <class E>
  TYNE_INLINE static Vector<E> load(const E* from, int count) {
    return as<Vector<E>>(vldrbq_z_u8(reinterpret_cast<const std::uint8_t*>(from), vctp8q(count * sizeof(E))));
  }
  template <class E>
  TYNE_INLINE static void store(E* to, Vector<E> vector) {
    vstrbq_u8(reinterpret_cast<std::uint8_t*>(to), as<uint8x16_t>(vector));
  }
  template <class E>
  TYNE_INLINE static void store(E* to, Vector<E> vector, int count) {
    vstrbq_p_u8(reinterpret_cast<std::uint8_t*>(to), as<uint8x16_t>(vector), vctp8q(count * sizeof(E)));
  }
  TYNE_INLINE static void copy(std::uint8_t* to, const std::uint8_t* from, int count) {
    store(to, load(from, count), count);
  }

  template <int First, int Quarters>
  TYNE_INLINE static void store_quarters(std::uint8_t* to, Bytes bytes) {
    TYNE_UNROLL
    for (int q = 0; q < Quarters; ++q, to += 4) Scalar::store(to, as<Scalar::Bytes>(as<Ints>(bytes)[First + q]));
  }

  template <Lane E>
  TYNE_INLINE static Vector<E> broadcast(const E* from) {
    return as<Vector<E>>(vdupq_n_u32(as<std::uint32_t>(Scalar::load(from))));
  }

#if __ARM_FEATURE_MVE & 2
  TYNE_INLINE static Floats multiply_add(Floats sum, Floats a, Floats weights) {
    return vfmaq_f32(sum.lane, a.lane, weights.lane);
  }
  TYNE_INLINE static Floats at_least(Floats value, Floats bound) {
    return vpselq_f32(bound.lane, value.lane, vcmpgtq_f32(bound.lane, value.lane));
  }
  TYNE_INLINE static Floats at_most(Floats value, Floats bound) {
    return vpselq_f32(bound.lane, value.lane, vcmpgtq_f32(value.lane, bound.lane));
  }
#endif

  /// Two products of -128 and -128 overflow 16 bits, but their negated sum does not.
  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    const auto x = as<int8x16_t>(operands);
    const auto w = as<int8x16_t>(weights);
    const int16x8_t negated = vsubq_s16(vnegq_s16(vmullbq_int_s8(x, w)), vmulltq_int_s8(x, w));
    return sum - vmovlbq_s16(negated) - vmovltq_s16(negated);
  }

  /// An instruction adds a whole vector of products to one of eight general registers.
  template <std::size_t Rows>
  TYNE_INLINE static void add_quads(std::array<Ints, Rows>& sums, const std::array<const std::uint8_t*, Rows>& rows,
                                    QuadLoop auto&& for_each_quad) {
    TYNE_UNROLL
    for (std::size_t row = 0; row < Rows; ++row) {
      std::array<std::int32_t, 4> totals{};
      for_each_quad([&](std::ptrdiff_t offset, const std::uint8_t*& packed) TYNE_INLINE_LAMBDA {
        const auto quad = as<int8x16_t>(load(rows[row] + offset));
        TYNE_UNROLL
        for (std::int32_t& total : totals) {
          total = vmladavaq_s8(total, quad, as<int8x16_t>(load(packed)));
          packed += 16;
        }
      });
      sums[row] = sums[row] + Ints::from([&](int i) TYNE_INLINE_LAMBDA { return totals[i]; });
    }
  }

  TYNE_INLINE static Bytes max(Bytes a, Bytes b) { return vmaxq_u8(a.lane, b.lane); }
  TYNE_INLINE static Bytes min(Bytes a, Bytes b) { return vminq_u8(a.lane, b.lane); }
  TYNE_INLINE static Ints max(Ints a, Ints b) { return vmaxq_s32(a.lane, b.lane); }
  TYNE_INLINE static Ints min(Ints a, Ints b) { return vminq_s32(a.lane, b.lane); }

  TYNE_INLINE static bool any_negative(Ints x) { return vminvq_s32(0, x.lane) < 0; }
  TYNE_INLINE static Ints shift_left(Ints x, Ints bits) { return vshlq_s32(x.lane, bits.lane); }
  TYNE_INLINE static Ints shift_right(Ints x, Ints bits) { return vshlq_s32(x.lane, vnegq_s32(bits.lane)); }

  // No instruction moves a value across lanes, so these go by way of memory.

  TYNE_INLINE static std::array<Ints, 4> widen(Bytes bytes) {
    std::array<std::uint8_t, 16> stored;
    store(stored.data(), bytes);
    std::array<Ints, 4> ints;
    TYNE_UNROLL
    for (std::size_t q = 0; q < 4; ++q) ints[q] = as<Ints>(vldrbq_u32(&stored[4 * q]));
    return ints;
  }

  TYNE_INLINE static Bytes narrow(const std::array<Ints, 4>& ints, int zero_point) {
    const auto shorts = [&](int first) TYNE_INLINE_LAMBDA {
      const int16x8_t bottoms = vqmovnbq_s32(as<int16x8_t>(ints[first]), ints[first].lane);
      return vqaddq_n_s16(vqmovntq_s32(bottoms, ints[first + 2].lane), static_cast<std::int16_t>(zero_point));
    };
    static constexpr std::array<std::uint8_t, 16> order{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    const int16x8_t even = shorts(0);
    std::array<std::uint8_t, 16> transposed;
    store(transposed.data(), vqmovuntq_s16(vqmovunbq_s16(as<uint8x16_t>(even), even), shorts(1)));
    uint8x16_t bytes;
    asm("vldrb.u8 %q0, [%1, %q2]"
        : "=&w"(bytes)
        : "r"(transposed.data()), "w"(load(order.data()).lane), "m"(transposed));
    return bytes;
  }

  TYNE_INLINE static void store_interleaved(std::uint8_t* to, const std::array<Bytes, 4>& rows) {
    vst4q_u8(to, (uint8x16x4_t{{rows[0].lane, rows[1].lane, rows[2].lane, rows[3].lane}}));
  }

  TYNE_INLINE static std::array<Bytes, 4> interleave(const std::array<Bytes, 4>& rows) {
    std::array<std::uint8_t, 64> stored;
    store_interleaved(stored.data(), rows);
    return load_vectors<Helium, 4>(stored.data());
  }

  /// As on NEON.
  class Rescale {
   public:
    Rescale() = default;
    TYNE_INLINE Rescale(Ints mantissa, Ints exponent)
        : mantissa_(mantissa), left_(max(exponent, Ints(0))), right_(min(exponent, Ints(0))) {}

    [[nodiscard]] TYNE_INLINE Ints amplify(Ints x) const { return vqshlq_s32(x.lane, left_.lane); }

    [[nodiscard]] TYNE_INLINE Ints apply(Ints x) const {
      const Ints product = vqrdmulhq_s32(x.lane, mantissa_.lane);
      return vrshlq_s32((product + vshrq_n_s32((product & right_).lane, 31)).lane, right_.lane);
    }

    [[nodiscard]] TYNE_INLINE Ints apply_rectified(Ints x) const {
      return vrshlq_s32(vqrdmulhq_s32(x.lane, mantissa_.lane), right_.lane);
    }

   private:
    Ints mantissa_;
    Ints left_;
    Ints right_;
  };

 private:
  template <class To, class From>
  TYNE_INLINE static To as(From value) {
    return std::bit_cast<To>(value);
  }
};

}  // namespace tyne::simd
