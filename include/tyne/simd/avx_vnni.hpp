// AVX2 with the VNNI dot product: Alder Lake and later.
#pragma once

#include <cstdint>

#include "tyne/simd/avx2_base.hpp"

namespace tyne::simd {

struct AvxVnni : Avx2Base<AvxVnni> {
  static constexpr Traits traits = avx_vnni;

  using Avx2Base::multiply_add;

  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    // Without the prefix, the assembler would choose AVX-512's encoding.
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.data) : "x"(operands.data), "x"(weights.data));
    return sum;
  }
};

}  // namespace tyne::simd
