// AArch64 NEON with the dot product extension: Cortex-A55, A76 and later.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tyne/simd/neon_base.hpp"

namespace tyne::simd {

template <class Self>
struct NeonDotBase : NeonBase<Self> {
  using Base = NeonBase<Self>;
  using typename Base::Bytes;
  using typename Base::Floats;
  using typename Base::Ints;

  using Base::multiply_add;
  using Base::multiply_add_row;

  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    sum = vdotq_s32(sum, Base::as_signed(weights), Base::as_signed(operands));
#ifdef __clang__
    // GCC's own order does not spill, and suits in-order cores better.
    Base::hold(sum.data);
#endif
    return sum;
  }

  template <int Word, std::size_t Vectors>
  TYNE_INLINE static void multiply_add_row(Ints* sums, Bytes quad, const std::array<Bytes, Vectors>& weights) {
    TYNE_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      // From the intrinsic, GCC moves sums between registers.
      asm volatile("sdot %0.4s, %1.16b, %2.4b[%3]"
                   : "+w"(sums[v].data)
                   : "w"(weights[v].data), "w"(quad.data), "n"(Word));
    }
  }

#ifdef __ARM_FEATURE_FP16_VECTOR_ARITHMETIC
  struct Halves {
    float16x8_t data{};
  };

  TYNE_INLINE static void store_halves(std::uint8_t* to, Floats floats) {
    vst1_u8(to, vreinterpret_u8_f16(vcvt_f16_f32(floats)));
  }

  template <int Word, std::size_t Vectors>
  TYNE_INLINE static void multiply_add_row(Halves* sums, Bytes quad, const std::array<Bytes, Vectors>& weights) {
    // From intrinsics, GCC repeats all the words first, and spills them.
    uint8x16_t word;
    asm volatile("dup %0.4s, %1.s[%2]" : "=w"(word) : "w"(quad.data), "n"(Word));
    TYNE_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      asm volatile("fmla %0.8h, %1.8h, %2.8h" : "+w"(sums[v].data) : "w"(weights[v].data), "w"(word));
    }
  }

  TYNE_INLINE static Floats add_halves(Halves sum) {
    return vcvt_f32_f16(vget_low_f16(vpaddq_f16(sum.data, sum.data)));
  }
#endif
};

struct NeonDot : NeonDotBase<NeonDot> {
  static constexpr Traits traits = neon_dot;
};

}  // namespace tyne::simd
