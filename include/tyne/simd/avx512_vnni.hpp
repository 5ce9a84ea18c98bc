// AVX-512 (F, BW, DQ, VL) with the VNNI dot product.
#pragma once

#include <array>
#include <cstdint>

// GCC 12 warns of the deliberately undefined vectors inside its own intrinsics (its bug 105593).
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include "tyne/simd/x86_base.hpp"

namespace tyne::simd {

struct Avx512Vnni : X86Base<Avx512Vnni, xsimd::avx512bw> {
  static constexpr Traits traits = avx512_vnni;

  using X86Base::broadcast;
  using X86Base::load;
  using X86Base::max;
  using X86Base::min;
  using X86Base::multiply_add;
  using X86Base::store;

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

  TYNE_INLINE static Bytes broadcast(const std::uint8_t* from) { return _mm512_set1_epi32(word_at(from)); }

  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    // Around _mm512_dpbusd_epi32, GCC 12 copies every accumulator twice a step.
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.data) : "v"(operands.data), "v"(weights.data));
    return sum;
  }

  TYNE_INLINE static Floats max(Floats a, Floats b) { return _mm512_max_ps(b, a); }
  TYNE_INLINE static Floats min(Floats a, Floats b) { return _mm512_min_ps(b, a); }
  TYNE_INLINE static Floats round(Floats x) { return _mm512_roundscale_ps(x.data, _MM_FROUND_TO_NEAREST_INT); }

  TYNE_INLINE static Ints shift_left(Ints x, Ints bits) { return _mm512_sllv_epi32(x, bits); }
  TYNE_INLINE static Ints shift_right(Ints x, Ints bits) { return _mm512_srav_epi32(x, bits); }

  TYNE_INLINE static std::array<Ints, 4> widen(Bytes bytes) {
    return {_mm512_cvtepu8_epi32(_mm512_castsi512_si128(bytes)),
            _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(bytes, 1)),
            _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(bytes, 2)),
            _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(bytes, 3))};
  }

  TYNE_INLINE static Bytes narrow(const std::array<Ints, 4>& ints, int zero_point) {
    const __m512i offset = _mm512_set1_epi16(static_cast<std::int16_t>(zero_point));
    const __m512i low = _mm512_adds_epi16(_mm512_packs_epi32(ints[0], ints[1]), offset);
    const __m512i high = _mm512_adds_epi16(_mm512_packs_epi32(ints[2], ints[3]), offset);
    return transpose_words(_mm512_packus_epi16(low, high));
  }

  TYNE_INLINE static std::array<Ints, 2> widen_shorts(Bytes bytes) {
    return {_mm512_cvtepi16_epi32(_mm512_castsi512_si256(bytes)),
            _mm512_cvtepi16_epi32(_mm512_extracti64x4_epi64(bytes, 1))};
  }

  TYNE_INLINE static Bytes narrow_shorts(Ints first, Ints second) {
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), _mm512_packs_epi32(first, second));
  }

  TYNE_INLINE static std::array<Bytes, 1> to_operands(Bytes bytes) { return {bytes}; }

  TYNE_INLINE static std::array<Bytes, 4> interleave(const std::array<Bytes, 4>& rows) {
    const __m512i a = transpose_words(rows[0]);
    const __m512i b = transpose_words(rows[1]);
    const __m512i c = transpose_words(rows[2]);
    const __m512i d = transpose_words(rows[3]);
    const __m512i ab_low = _mm512_unpacklo_epi8(a, b);
    const __m512i ab_high = _mm512_unpackhi_epi8(a, b);
    const __m512i cd_low = _mm512_unpacklo_epi8(c, d);
    const __m512i cd_high = _mm512_unpackhi_epi8(c, d);
    return {_mm512_unpacklo_epi16(ab_low, cd_low), _mm512_unpackhi_epi16(ab_low, cd_low),
            _mm512_unpacklo_epi16(ab_high, cd_high), _mm512_unpackhi_epi16(ab_high, cd_high)};
  }

  TYNE_INLINE static Bytes lookup(Bytes bytes, const std::uint8_t* table) {
    Bytes result(0);
    for (const std::uint8_t* row = table; row != table + 256; row += 16) {
      const __m512i entries = _mm512_broadcast_i32x4(_mm_loadu_si128(reinterpret_cast<const __m128i*>(row)));
      result = _mm512_mask_shuffle_epi8(result, _mm512_cmplt_epu8_mask(bytes, Bytes(16)), entries, bytes);
      bytes -= Bytes(16);
    }
    return result;
  }

  TYNE_INLINE static Ints lookup_pairs(Ints index, const std::uint16_t* table) {
    return _mm512_i32gather_epi32(index.data, table, sizeof *table);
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

 private:
  TYNE_INLINE static __mmask64 first_lanes(int count) { return count < 64 ? (1ULL << count) - 1 : ~0ULL; }

  /// Packing and unpacking work within 128-bit quarters; this undoes what that does to the order.
  TYNE_INLINE static __m512i transpose_words(__m512i words) {
    return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), words);
  }
};

}  // namespace tyne::simd

#pragma GCC diagnostic pop
