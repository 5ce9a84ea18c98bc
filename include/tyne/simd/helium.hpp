// Helium, the vector extension of the Cortex-M55 and M85.
#pragma once

#include <arm_mve.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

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
    for (int q = 0; q < Quarters; ++q, to += 4) {
      const std::uint32_t word = as<uint32x4_t>(bytes)[First + q];
      std::memcpy(to, &word, sizeof word);
    }
  }

  template <Lane E>
  TYNE_INLINE static Vector<E> broadcast(const E* from) {
    return as<Vector<E>>(vdupq_n_u32(as<std::uint32_t>(Scalar::load(from))));
  }

#if __ARM_FEATURE_MVE & 2
  TYNE_INLINE static Floats multiply_add(const Floats& sum, const Floats& a, const Floats& weights) {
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
  TYNE_INLINE static Ints multiply_add(const Ints& sum, const Bytes& operands, const Bytes& weights) {
    const auto x = as<int8x16_t>(operands);
    const auto w = as<int8x16_t>(weights);
    const int16x8_t negated = vsubq_s16(vnegq_s16(vmullbq_int_s8(x, w)), vmulltq_int_s8(x, w));
    return sum.lane - vmovlbq_s16(negated) - vmovltq_s16(negated);
  }

  /// An instruction adds a whole vector of products to one of eight general registers.
  template <std::size_t Rows>
  TYNE_INLINE static void add_quads(std::array<Ints, Rows>& sums, const std::array<const std::uint8_t*, Rows>& rows,
                                    QuadLoop auto&& for_each_quad) {
    // One copy of the loop serves all rows, which saves code and leaves it enough registers.
#pragma GCC unroll 1
    for (std::size_t row = 0; row < Rows; ++row) {
      auto* const lanes = reinterpret_cast<Alias*>(&sums[row]);
      std::array<std::int32_t, 4> totals{lanes[0], lanes[1], lanes[2], lanes[3]};
      const std::uint8_t* const operands = rows[row];
      for_each_quad([&](std::ptrdiff_t offset, const std::uint8_t*& packed) TYNE_INLINE_LAMBDA {
        const Bytes quad = load(operands + offset);
        TYNE_UNROLL
        for (std::int32_t& total : totals) total = vmladavaq_s8(total, as<int8x16_t>(quad), take_weights(packed));
      });
      TYNE_UNROLL
      for (int i = 0; i < 4; ++i) lanes[i] = totals[i];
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
    const auto offset = static_cast<std::int16_t>(zero_point);
    return to_bytes(vqaddq_n_s16(to_shorts(ints[0], ints[2]), offset),
                    vqaddq_n_s16(to_shorts(ints[1], ints[3]), offset));
  }
  TYNE_INLINE static Bytes narrow_rectified(const std::array<Ints, 4>& ints) {
    return to_bytes(to_shorts(ints[0], ints[2]), to_shorts(ints[1], ints[3]));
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
  using Alias [[gnu::may_alias]] = std::int32_t;

  /// Saturates and interleaves. In place, as the intrinsics would copy a register first.
  TYNE_INLINE static int16x8_t to_shorts(Ints bottoms, Ints tops) {
    asm("vqmovnb.s32 %q0, %q0\n vqmovnt.s32 %q0, %q1" : "+&w"(bottoms.lane) : "w"(tops.lane));
    return as<int16x8_t>(bottoms);
  }

  /// The same, and then undoes both interleavings.
  TYNE_INLINE static Bytes to_bytes(int16x8_t bottoms, int16x8_t tops) {
    static constexpr std::array<std::uint8_t, 16> order{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    asm("vqmovunb.s16 %q0, %q0\n vqmovunt.s16 %q0, %q1" : "+&w"(bottoms) : "w"(tops));
    std::array<std::uint8_t, 16> transposed;
    store(transposed.data(), as<Bytes>(bottoms));
    uint8x16_t bytes;
    asm("vldrb.u8 %q0, [%1, %q2]"
        : "=&w"(bytes)
        : "r"(transposed.data()), "w"(load(order.data()).lane), "m"(transposed));
    return bytes;
  }

  /// GCC would add to the address in an instruction of its own.
  TYNE_INLINE static int8x16_t take_weights(const std::uint8_t*& packed) {
    int8x16_t weights;
    asm("vldrb.8 %q0, [%1], #16" : "=w"(weights), "+r"(packed) : "m"(*reinterpret_cast<const Bytes*>(packed)));
    return weights;
  }

  template <class To, class From>
  TYNE_INLINE static To as(From value) {
    return std::bit_cast<To>(value);
  }
};

}  // namespace tyne::simd
