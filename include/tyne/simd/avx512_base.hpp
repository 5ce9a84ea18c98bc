// The primitives of AVX-512 (F, BW, DQ, VL), all but the integer dot product.
#pragma once

#include <array>
#include <cstdint>

// GCC 12 warns of the deliberately undefined vectors inside its own intrinsics (its bug 105593).
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include <immintrin.h>

#include "tyne/simd/x86_base.hpp"

namespace tyne::simd {

template <class Self>
struct Avx512Base : X86Base<Self, xsimd::avx512bw> {
  using Base = X86Base<Self, xsimd::avx512bw>;
  using typename Base::Bytes;
  using typename Base::Floats;
  using typename Base::Ints;
  using typename Base::Longs;

  using Base::broadcast;
  using Base::load;
  using Base::max;
  using Base::min;
  using Base::store;

  TYNE_INLINE static Bytes load(const std::uint8_t* from, int count) {
    return _mm512_maskz_loadu_epi8(first_lanes(count), from);
  }
  TYNE_INLINE static Floats load(const float* from, int count) {
    return _mm512_maskz_loadu_ps(static_cast<__mmask16>(first_lanes(count)), from);
  }
  TYNE_INLINE static void store(std::uint8_t* to, Bytes bytes, int count) {
    _mm512_mask_storeu_epi8(to, first_lanes(count), bytes);
  }
  TYNE_INLINE static void store(float* to, Floats floats, int count) {
    _mm512_mask_storeu_ps(to, static_cast<__mmask16>(first_lanes(count)), floats);
  }
  TYNE_INLINE static void copy(std::uint8_t* to, const std::uint8_t* from, int count) {
    store(to, load(from, count), count);
  }

  template <int First, int Quarters>
  TYNE_INLINE static void store_quarters(std::uint8_t* to, Bytes bytes) {
    if constexpr (Quarters == 4) {
      store(to, bytes);
    } else if constexpr (Quarters == 2) {
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm512_extracti64x4_epi64(bytes, First / 2));
    } else {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm512_extracti32x4_epi32(bytes, First));
    }
  }

  TYNE_INLINE static Bytes broadcast(const std::uint8_t* from) { return _mm512_set1_epi32(Base::word_at(from)); }

  TYNE_INLINE static Floats max(Floats a, Floats b) { return _mm512_max_ps(b, a); }
  TYNE_INLINE static Floats min(Floats a, Floats b) { return _mm512_min_ps(b, a); }
  TYNE_INLINE static Floats round(Floats x) { return _mm512_roundscale_ps(x.data, _MM_FROUND_TO_NEAREST_INT); }

  TYNE_INLINE static Ints shift_left(Ints x, Ints bits) { return _mm512_sllv_epi32(x, bits); }
  TYNE_INLINE static Ints shift_right(Ints x, Ints bits) { return _mm512_srav_epi32(x, bits); }

  TYNE_INLINE static Bytes narrow(const std::array<Ints, 4>& ints, int zero_point) {
    const __m512i offset = _mm512_set1_epi16(static_cast<std::int16_t>(zero_point));
    const __m512i low = _mm512_adds_epi16(_mm512_packs_epi32(ints[0], ints[1]), offset);
    const __m512i high = _mm512_adds_epi16(_mm512_packs_epi32(ints[2], ints[3]), offset);
    // The shuffle is its own inverse.
    return deal_words(_mm512_packus_epi16(low, high));
  }

  TYNE_INLINE static Bytes narrow_high_halves(const std::array<Ints, 4>& ints) {
    static constexpr std::array<std::uint16_t, 32> odd{1,  3,  5,  7,  9,  11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31,
                                                       33, 35, 37, 39, 41, 43, 45, 47, 49, 51, 53, 55, 57, 59, 61, 63};
    const __m512i index = _mm512_loadu_si512(odd.data());
    return gather_longs(_mm512_packus_epi16(_mm512_permutex2var_epi16(ints[0], index, ints[1]),
                                            _mm512_permutex2var_epi16(ints[2], index, ints[3])));
  }

  TYNE_INLINE static bool any_without_bits(Ints x, Ints bits) { return _mm512_testn_epi32_mask(x, bits) != 0; }

  TYNE_INLINE static std::array<Ints, 2> widen_shorts(Bytes bytes) {
    return {_mm512_cvtepi16_epi32(_mm512_castsi512_si256(bytes)),
            _mm512_cvtepi16_epi32(_mm512_extracti64x4_epi64(bytes, 1))};
  }

  TYNE_INLINE static Bytes narrow_shorts(Ints first, Ints second) {
    return gather_longs(_mm512_packs_epi32(first, second));
  }

  TYNE_INLINE static Ints lookup_pairs(Ints index, const std::uint16_t* table) {
    return _mm512_i32gather_epi32(index.data, table, sizeof *table);
  }

  // The pieces of X86Base::ByteTable.
  TYNE_INLINE static Bytes repeat_16_bytes(const std::uint8_t* from) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  }
  TYNE_INLINE static Bytes shuffle_bytes(Bytes entries, Bytes index) { return _mm512_shuffle_epi8(entries, index); }
  TYNE_INLINE static Bytes select_by_sign(Bytes sign, Bytes positive, Bytes negative) {
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(sign), positive, negative);
  }

  // The pieces of X86Base::Rescale.
  TYNE_INLINE static Ints odd_lanes(Ints x) { return _mm512_shuffle_epi32(x, _MM_PERM_DDBB); }
  TYNE_INLINE static Longs multiply_low_words(Ints a, Ints b) { return _mm512_mul_epi32(a, b); }
  TYNE_INLINE static Ints high_words(Longs even, Longs odd) {
    return _mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB);
  }
  TYNE_INLINE static Longs select_by_sign(Longs sign, Longs positive, Longs negative) {
    return _mm512_mask_blend_epi64(_mm512_movepi64_mask(sign), positive, negative);
  }

  // The pieces of X86Base's widening.
  template <int Bits>
  TYNE_INLINE static std::array<Bytes, 2> zip(Bytes a, Bytes b) {
    if constexpr (Bits == 8) return {_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)};
    return {_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)};
  }
  TYNE_INLINE static Bytes deal_words(Bytes bytes) {
    return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), bytes);
  }
  TYNE_INLINE static Bytes deal_longs(Bytes bytes) {
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), bytes);
  }

 private:
  /// Undoes the way in which a pack alternates between its operands.
  TYNE_INLINE static Bytes gather_longs(Bytes packed) {
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed);
  }

  TYNE_INLINE static __mmask64 first_lanes(int count) { return count < 64 ? (1ULL << count) - 1 : ~0ULL; }
};

}  // namespace tyne::simd

#pragma GCC diagnostic pop
