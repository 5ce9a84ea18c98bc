// AVX-512 without VNNI, as on Skylake. Like AVX2, it needs 16-bit operands for an exact dot product.
#pragma once

#include <cstdint>

#include "tyne/simd/avx512_base.hpp"

namespace tyne::simd {

struct Avx512 : Avx512Base<Avx512> {
  static constexpr Traits traits = avx512;

  using Avx512Base::add_in_place;
  using Avx512Base::multiply_add;

  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    return add_in_order(sum, _mm512_madd_epi16(operands, weights));
  }

  TYNE_INLINE static void add_in_place(Ints& sum, Bytes operands, Bytes weights) {
    __m512i product;
    asm volatile("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
                 : "+v"(sum.data), "=&v"(product)
                 : "v"(operands.data), "v"(weights.data));
  }

  TYNE_INLINE static Vector<std::int16_t> multiply_pairs(Bytes operands, Bytes weights) {
    return _mm512_maddubs_epi16(operands, weights);
  }

  TYNE_INLINE static Bytes load_widened(const std::uint8_t* from) {
    return _mm512_cvtepi8_epi16(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)));
  }
};

}  // namespace tyne::simd
