// The primitives of AVX2 with FMA, all but the integer dot product.
#pragma once

#include <immintrin.h>

#include <array>
#include <cstdint>

#include "tyne/simd/x86_base.hpp"

namespace tyne::simd {

template <class Self>
struct Avx2Base : X86Base<Self, xsimd::fma3<xsimd::avx2>> {
  using Base = X86Base<Self, xsimd::fma3<xsimd::avx2>>;
  using typename Base::Bytes;
  using typename Base::Floats;
  using typename Base::Ints;
  using typename Base::Longs;

  using Base::broadcast;
  using Base::load;
  using Base::max;
  using Base::min;
  using Base::multiply_add;
  using Base::store;

  TYNE_INLINE static Floats load(const float* from, int count) {
    return _mm256_maskload_ps(from, _mm256_cmpgt_epi32(Ints(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
  }

  /// In pieces, as a masked store is slow on AMD's cores.
  TYNE_INLINE static void store(float* to, Floats floats, int count) {
    if (count >= 8) return store(to, floats);
    __m128 rest = _mm256_castps256_ps128(floats);
    if ((count & 4) != 0) {
      _mm_storeu_ps(to, rest);
      rest = _mm256_extractf128_ps(floats, 1);
    }
    if ((count & 2) != 0) {
      _mm_storeu_si64(to + (count & 4), _mm_castps_si128(rest));
      rest = _mm_movehl_ps(rest, rest);
    }
    if ((count & 1) != 0) _mm_store_ss(to + (count & 6), rest);
  }

#ifndef __clang__
  TYNE_INLINE static Floats load_once(const float* from) {
    __m256 floats = _mm256_loadu_ps(from);
    // GCC otherwise folds the load into every instruction that uses it, and loads are the bottleneck.
    asm("" : "+x"(floats));
    return floats;
  }

  using Base::add_in_place;

  TYNE_INLINE static void add_in_place(Floats& sum, Floats operands, Floats weights) {
    // GCC otherwise reorders a tile's steps and sums into other registers, and spills a full tile.
    asm volatile("vfmadd231ps {%1, %2, %0|%0, %2, %1}" : "+x"(sum.data) : "x"(weights.data), "x"(operands.data));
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

  TYNE_INLINE static Bytes broadcast(const std::uint8_t* from) { return _mm256_set1_epi32(Base::word_at(from)); }

  TYNE_INLINE static Floats max(Floats a, Floats b) { return _mm256_max_ps(b, a); }
  TYNE_INLINE static Floats min(Floats a, Floats b) { return _mm256_min_ps(b, a); }
  TYNE_INLINE static Floats round(Floats x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT); }

  TYNE_INLINE static Ints shift_left(Ints x, Ints bits) { return _mm256_sllv_epi32(x, bits); }
  TYNE_INLINE static Ints shift_right(Ints x, Ints bits) { return _mm256_srav_epi32(x, bits); }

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

  TYNE_INLINE static Ints lookup_pairs(Ints index, const std::uint16_t* table) {
    return _mm256_i32gather_epi32(reinterpret_cast<const int*>(table), index.data, sizeof *table);
  }

  // The pieces of X86Base::ByteTable.
  TYNE_INLINE static Bytes repeat_16_bytes(const std::uint8_t* from) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  }
  TYNE_INLINE static Bytes shuffle_bytes(Bytes entries, Bytes index) { return _mm256_shuffle_epi8(entries, index); }
  TYNE_INLINE static Bytes select_by_sign(Bytes sign, Bytes positive, Bytes negative) {
    return _mm256_blendv_epi8(positive, negative, sign);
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

  // The pieces of X86Base's widening.
  template <int Bits>
  TYNE_INLINE static std::array<Bytes, 2> zip(Bytes a, Bytes b) {
    if constexpr (Bits == 8) return {_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)};
    return {_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)};
  }
  TYNE_INLINE static Bytes deal_words(Bytes bytes) {
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
  }
  TYNE_INLINE static Bytes deal_longs(Bytes bytes) { return _mm256_permute4x64_epi64(bytes, 0b11'01'10'00); }
};

}  // namespace tyne::simd
