// AVX2 with FMA. Its 8-bit multiply saturates, so a dot product that is always exact takes 16-bit operands.
#pragma once

#include <array>
#include <cstdint>

#include "tyne/simd/avx2_base.hpp"

namespace tyne::simd {

struct Avx2 : Avx2Base<Avx2> {
  static constexpr Traits traits = avx2;

  using Avx2Base::multiply_add;

  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    return add_in_order(sum, _mm256_madd_epi16(operands, weights));
  }

  using Avx2Base::multiply_add_row;

  /// The full tile needs every register, so the word's own takes the second product. Compilers do not find that.
  template <int Word>
  TYNE_INLINE static void multiply_add_row(Ints* sums, const std::uint8_t* quad, const std::array<Bytes, 2>& weights) {
    __m256i word = broadcast(quad + 4 * Word);
    __m256i product;
    asm volatile("vpmaddwd %4, %2, %3\n\tvpmaddwd %5, %2, %2\n\tvpaddd %3, %0, %0\n\tvpaddd %2, %1, %1"
                 : "+x"(sums[0].data), "+x"(sums[1].data), "+x"(word), "=&x"(product)
                 : "x"(weights[0].data), "x"(weights[1].data));
  }

  TYNE_INLINE static Vector<std::int16_t> multiply_pairs(Bytes operands, Bytes weights) {
    return _mm256_maddubs_epi16(operands, weights);
  }

  TYNE_INLINE static Bytes load_widened(const std::uint8_t* from) {
    return _mm256_cvtepi8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  }
};

}  // namespace tyne::simd
