// AVX2 with FMA. Its 8-bit multiply saturates, so the exact dot product takes 16-bit operands.
#pragma once

#include <array>
#include <cstdint>

#include "tyne/simd/x86_base.hpp"

namespace tyne::simd {

struct Avx2 : X86Base<Avx2, xsimd::fma3<xsimd::avx2>> {
  static constexpr Traits traits = avx2;

  using X86Base::broadcast;
  using X86Base::max;
  using X86Base::min;
  using X86Base::multiply_add;

#ifndef __clang__
  TYNE_INLINE static Floats load_once(const float* from) {
    __m256 floats = _mm256_loadu_ps(from);
    // GCC otherwise folds the load into every instruction that uses it, and loads are the bottleneck.
    asm("" : "+x"(floats));
    return floats;
  }

  using X86Base::multiply_add_word;

  template <int Word>
  TYNE_INLINE static Floats multiply_add_word(Floats sum, const float* quad, Floats weights) {
    __m256 total = sum;
    // GCC otherwise reorders a tile's steps and sums into other registers, and spills a full tile.
    asm volatile("vfmadd231ps {%1, %2, %0|%0, %2, %1}"
                 : "+x"(total)
                 : "x"(weights.data), "x"(_mm256_set1_ps(quad[Word])));
    return total;
  }
#endif

  template <int First, int Quarters>
  TYNE_INLINE static void store_quarters(std::uint8_t* to, Bytes bytes) {
    const __m128i half = First < 2 ? _mm256_castsi256_si128(bytes) : _mm256_extracti128_si256(bytes, 1);
    if constexpr (Quarters == 4) {
      store(to, bytes);
    } else if constexpr (Quarters == 2) {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to), half);
    } else {
      _mm_storeu_si64(to, First % 2 == 0 ? half : _mm_unpackhi_epi64(half, half));
    }
  }

  TYNE_INLINE static Bytes broadcast(const std::uint8_t* from) { return _mm256_set1_epi32(word_at(from)); }

  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    __m256i total = _mm256_add_epi32(sum, _mm256_madd_epi16(operands, weights));
    // Compilers otherwise regroup the additions of several steps, and spill the products.
    asm("" : "+x"(total));
    return total;
  }

  TYNE_INLINE static Floats max(Floats a, Floats b) { return _mm256_max_ps(b, a); }
  TYNE_INLINE static Floats min(Floats a, Floats b) { return _mm256_min_ps(b, a); }
  TYNE_INLINE static Floats round(Floats x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT); }

  TYNE_INLINE static Ints shift_left(Ints x, Ints bits) { return _mm256_sllv_epi32(x, bits); }
  TYNE_INLINE static Ints shift_right(Ints x, Ints bits) { return _mm256_srav_epi32(x, bits); }

  TYNE_INLINE static std::array<Ints, 4> widen(Bytes bytes) {
    const __m256i zero = _mm256_setzero_si256();
    const __m256i dealt = deal_words(bytes);
    const __m256i low = _mm256_unpacklo_epi8(dealt, zero);
    const __m256i high = _mm256_unpackhi_epi8(dealt, zero);
    return {_mm256_unpacklo_epi16(low, zero), _mm256_unpackhi_epi16(low, zero), _mm256_unpacklo_epi16(high, zero),
            _mm256_unpackhi_epi16(high, zero)};
  }

  TYNE_INLINE static Bytes narrow(const std::array<Ints, 4>& ints, int zero_point) {
    const __m256i offset = _mm256_set1_epi16(static_cast<std::int16_t>(zero_point));
    const __m256i low = _mm256_adds_epi16(_mm256_packs_epi32(ints[0], ints[1]), offset);
    const __m256i high = _mm256_adds_epi16(_mm256_packs_epi32(ints[2], ints[3]), offset);
    return _mm256_permutevar8x32_epi32(_mm256_packus_epi16(low, high), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
  }

  TYNE_INLINE static std::array<Ints, 2> widen_shorts(Bytes bytes) {
    return {_mm256_cvtepi16_epi32(_mm256_castsi256_si128(bytes)),
            _mm256_cvtepi16_epi32(_mm256_extracti128_si256(bytes, 1))};
  }

  TYNE_INLINE static Bytes narrow_shorts(Ints first, Ints second) {
    return _mm256_permute4x64_epi64(_mm256_packs_epi32(first, second), 0b11'01'10'00);
  }

  TYNE_INLINE static std::array<Bytes, 2> to_operands(Bytes bytes) {
    const __m256i dealt = _mm256_permute4x64_epi64(bytes, 0b11'01'10'00);
    const __m256i zero = _mm256_setzero_si256();
    return {_mm256_unpacklo_epi8(dealt, zero), _mm256_unpackhi_epi8(dealt, zero)};
  }

  TYNE_INLINE static std::array<Bytes, 4> interleave(const std::array<Bytes, 2>& rows) {
    const __m256i zero = _mm256_setzero_si256();
    const __m256i upper = deal_words(rows[0]);
    const __m256i lower = deal_words(rows[1]);
    const __m256i low = _mm256_unpacklo_epi8(upper, lower);
    const __m256i high = _mm256_unpackhi_epi8(upper, lower);
    return {_mm256_unpacklo_epi8(low, zero), _mm256_unpackhi_epi8(low, zero), _mm256_unpacklo_epi8(high, zero),
            _mm256_unpackhi_epi8(high, zero)};
  }

  TYNE_INLINE static Bytes lookup(Bytes bytes, const std::uint8_t* table) {
    Bytes result(0);
    for (const std::uint8_t* row = table; row != table + 256; row += 16) {
      const __m256i entries = _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(row)));
      // An index of 16 or more gets its top bit set, for which the shuffle gives zero.
      result |= Bytes(_mm256_shuffle_epi8(entries, _mm256_adds_epu8(bytes, Bytes(0x70))));
      bytes -= Bytes(16);
    }
    return result;
  }

  TYNE_INLINE static Ints lookup_pairs(Ints index, const std::uint16_t* table) {
    return _mm256_i32gather_epi32(reinterpret_cast<const int*>(table), index.data, sizeof *table);
  }

  // The pieces of X86Base::Rescale.
  TYNE_INLINE static Ints odd_lanes(Ints x) { return _mm256_shuffle_epi32(x, 0b11'11'01'01); }
  TYNE_INLINE static Longs multiply_low_words(Ints a, Ints b) { return _mm256_mul_epi32(a, b); }
  TYNE_INLINE static Ints high_words(Longs even, Longs odd) {
    return _mm256_blend_epi32(odd_lanes(even.data), odd, 0b1010'1010);
  }
  TYNE_INLINE static Longs select_by_sign(Longs sign, Longs positive, Longs negative) {
    return _mm256_castpd_si256(
        _mm256_blendv_pd(_mm256_castsi256_pd(positive), _mm256_castsi256_pd(negative), _mm256_castsi256_pd(sign)));
  }

 private:
  /// Deals the words out to the two halves, so that unpacking within each half restores their order.
  TYNE_INLINE static __m256i deal_words(Bytes bytes) {
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
  }
};

}  // namespace tyne::simd
