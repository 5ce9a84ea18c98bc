// AVX-512 with the VNNI dot product: Cascade Lake, Zen 4 and later.
#pragma once

#include <cstdint>

#include "tyne/simd/avx512_base.hpp"

namespace tyne::simd {

struct Avx512Vnni : Avx512Base<Avx512Vnni> {
  static constexpr Traits traits = avx512_vnni;

  using Avx512Base::multiply_add;

  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    // Around _mm512_dpbusd_epi32, GCC 12 copies every accumulator twice a step.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.data) : "v"(operands.data), "v"(weights.data));
    return sum;
  }
};

}  // namespace tyne::simd
