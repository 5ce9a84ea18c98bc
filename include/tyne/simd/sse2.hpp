// SSE2, which every x86-64 processor has.
#pragma once

#include <emmintrin.h>

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>

#include "tyne/simd/x86_base.hpp"

namespace tyne::simd {

struct Sse2 : X86Base<Sse2, xsimd::sse2> {
  static constexpr Traits traits = sse2;

  using X86Base::add_in_place;
  using X86Base::broadcast;
  using X86Base::max;
  using X86Base::min;
  using X86Base::multiply_add;

  template <int First, int Quarters>
  TYNE_INLINE static void store_quarters(std::uint8_t* to, Bytes bytes) {
    const __m128i moved = First == 0 ? bytes.data : _mm_srli_si128(bytes, 4 * First);
    if constexpr (Quarters == 4) {
      store(to, bytes);
    } else if constexpr (Quarters == 2) {
      _mm_storeu_si64(to, moved);
    } else {
      const int word = _mm_cvtsi128_si32(moved);
      std::memcpy(to, &word, sizeof word);
    }
  }

  TYNE_INLINE static Bytes broadcast(const std::uint8_t* from) { return _mm_set1_epi32(word_at(from)); }

  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    return add_in_order(sum, _mm_madd_epi16(operands, weights));
  }

  TYNE_INLINE static void add_in_place(Floats& sum, Floats operands, Floats weights) {
    sum += operands * weights;
    asm volatile("" : "+x"(sum.data));
  }

  TYNE_INLINE static Bytes load_widened(const std::uint8_t* from) {
    const __m128i bytes = _mm_loadu_si64(from);
    return _mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
  }

  TYNE_INLINE static Floats max(Floats a, Floats b) { return _mm_max_ps(b, a); }
  TYNE_INLINE static Floats min(Floats a, Floats b) { return _mm_min_ps(b, a); }

  TYNE_INLINE static Vector<std::uint16_t> min(Vector<std::uint16_t> a, Vector<std::uint16_t> b) {
    return _mm_sub_epi16(a, _mm_subs_epu16(a, b));
  }

  TYNE_INLINE static Floats round(Floats x) {
    const Floats signed_whole = _mm_or_ps(_mm_cvtepi32_ps(_mm_cvtps_epi32(x)), _mm_and_ps(x, Floats(-0.0F)));
    return where(is_less, abs(x), Floats(0x1p23F), signed_whole, x);
  }

  // An instruction shifts all lanes alike, so each lane is taken from a shift of its own.
  TYNE_INLINE static Ints shift_left(Ints x, Ints bits) {
    return each_count(bits, [=](Ints count) TYNE_INLINE_LAMBDA { return Ints(_mm_sll_epi32(x, count)); });
  }
  TYNE_INLINE static Ints shift_right(Ints x, Ints bits) {
    return each_count(bits, [=](Ints count) TYNE_INLINE_LAMBDA { return Ints(_mm_sra_epi32(x, count)); });
  }

  TYNE_INLINE static Bytes narrow(const std::array<Ints, 4>& ints, int zero_point) {
    const __m128i offset = _mm_set1_epi16(static_cast<std::int16_t>(zero_point));
    return _mm_packus_epi16(_mm_adds_epi16(_mm_packs_epi32(ints[0], ints[1]), offset),
                            _mm_adds_epi16(_mm_packs_epi32(ints[2], ints[3]), offset));
  }

  TYNE_INLINE static std::array<Ints, 2> widen_shorts(Bytes bytes) {
    std::array<Bytes, 2> doubled = zip<16>(bytes, bytes);
    return {_mm_srai_epi32(doubled[0], 16), _mm_srai_epi32(doubled[1], 16)};
  }

  TYNE_INLINE static Bytes narrow_shorts(Ints first, Ints second) { return _mm_packs_epi32(first, second); }

  /// There is no shuffle of bytes.
  using ByteTable = XsimdBase::ByteTable;

  // The pieces of X86Base::Rescale.
  TYNE_INLINE static Ints odd_lanes(Ints x) { return _mm_shuffle_epi32(x, 0b11'11'01'01); }
  /// The instruction is unsigned, and takes a negative factor for 2^32 more.
  TYNE_INLINE static Longs multiply_low_words(Ints a, Ints b) {
    return Longs(_mm_mul_epu32(a, b)) - (Longs((((a >> 31) & b) + ((b >> 31) & a)).data) << 32);
  }
  TYNE_INLINE static Ints high_words(Longs even, Longs odd) {
    const __m128 words = _mm_shuffle_ps(_mm_castsi128_ps(even), _mm_castsi128_ps(odd), 0b11'01'11'01);
    return _mm_shuffle_epi32(_mm_castps_si128(words), 0b11'01'10'00);
  }
  TYNE_INLINE static Longs select_by_sign(Longs sign, Longs positive, Longs negative) {
    return positive ^ ((positive ^ negative) & Longs(odd_lanes(Ints(sign.data) >> 31).data));
  }

  // The pieces of X86Base's widening.
  template <int Bits>
  TYNE_INLINE static std::array<Bytes, 2> zip(Bytes a, Bytes b) {
    if constexpr (Bits == 8) return {_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)};
    return {_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)};
  }
  TYNE_INLINE static Bytes deal_words(Bytes bytes) { return bytes; }
  TYNE_INLINE static Bytes deal_longs(Bytes bytes) { return bytes; }

 private:
  TYNE_INLINE static Ints each_count(Ints bits, std::invocable<Ints> auto&& shifted) {
    const __m128i low = _mm_unpacklo_epi32(bits, Ints(0));
    const __m128i high = _mm_unpackhi_epi32(bits, Ints(0));
    const __m128i first = _mm_unpacklo_epi64(shifted(low), shifted(_mm_srli_si128(low, 8)));
    const __m128i second = _mm_unpackhi_epi64(shifted(high), shifted(_mm_srli_si128(high, 8)));
    return _mm_castps_si128(_mm_shuffle_ps(_mm_castsi128_ps(first), _mm_castsi128_ps(second), 0b11'00'11'00));
  }
};

}  // namespace tyne::simd
