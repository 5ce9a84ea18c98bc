// The primitives that xsimd supplies for every instruction set with vectors.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <xsimd/xsimd.hpp>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/target.hpp"

namespace tyne::simd {

/// `Self` is the target. It hides whichever of these its instructions do better.
template <class Self, class Architecture>
struct XsimdBase {
  template <class E>
  using Vector = xsimd::batch<E, Architecture>;
  using Floats = Vector<float>;
  using Ints = Vector<std::int32_t>;
  using Bytes = Vector<std::uint8_t>;

  template <class E>
  TYNE_INLINE static Vector<E> load(const E* from) {
    return Vector<E>::load_unaligned(from);
  }

  template <class E>
  TYNE_INLINE static Vector<E> load(const E* from, int count) {
    std::array<E, Vector<E>::size> lanes{};
    copy_short(lanes.data(), from, count * sizeof(E));
    return load(lanes.data());
  }

  TYNE_INLINE static Floats load_once(const float* from) { return load(from); }

  template <class E>
  TYNE_INLINE static void store(E* to, Vector<E> vector) {
    vector.store_unaligned(to);
  }

  template <class E>
  TYNE_INLINE static void store(E* to, Vector<E> vector, int count) {
    std::array<E, Vector<E>::size> lanes;
    store(lanes.data(), vector);
    copy_short(to, lanes.data(), count * sizeof(E));
  }

  TYNE_INLINE static void copy(std::uint8_t* to, const std::uint8_t* from, int count) { copy_short(to, from, count); }

  TYNE_INLINE static Floats broadcast(const float* from) { return Floats(*from); }

  TYNE_INLINE static Floats multiply_add(Floats sum, Floats a, Floats weights) { return xsimd::fma(a, weights, sum); }

  template <class E>
  TYNE_INLINE static Vector<E> max(Vector<E> a, Vector<E> b) {
    return xsimd::max(a, b);
  }
  template <class E>
  TYNE_INLINE static Vector<E> min(Vector<E> a, Vector<E> b) {
    return xsimd::min(a, b);
  }
  // What xsimd's own do with a NaN depends on its version and on the instruction set.
  TYNE_INLINE static Floats max(Floats a, Floats b) { return xsimd::select(a < b, b, a); }
  TYNE_INLINE static Floats min(Floats a, Floats b) { return xsimd::select(b < a, b, a); }

  template <class E>
  TYNE_INLINE static Vector<E> at_least(Vector<E> value, Vector<E> bound) {
    return Self::max(value, bound);
  }
  template <class E>
  TYNE_INLINE static Vector<E> at_most(Vector<E> value, Vector<E> bound) {
    return Self::min(value, bound);
  }
  template <class E>
  TYNE_INLINE static Vector<E> clamp(Vector<E> value, Vector<E> low, Vector<E> high) {
    return Self::at_most(Self::at_least(value, low), high);
  }

  TYNE_INLINE static Floats where(auto test, Floats a, Floats b, Floats then, Floats otherwise) {
    return xsimd::select(test(a, b), then, otherwise);
  }

  TYNE_INLINE static bool any_negative(Ints x) { return xsimd::any(x < Ints(0)); }

  TYNE_FLATTEN static Floats exp(Floats x) { return xsimd::exp(x); }
  TYNE_FLATTEN static Floats log(Floats x) { return xsimd::log(x); }
  // On NEON, xsimd's division only refines an estimate.
  TYNE_INLINE static Floats divide(Floats a, Floats b) { return a.data / b.data; }
  TYNE_INLINE static Floats sqrt(Floats x) { return xsimd::sqrt(x); }
  TYNE_INLINE static Floats abs(Floats x) { return xsimd::abs(x); }
  TYNE_INLINE static Floats to_floats(Ints ints) { return xsimd::to_float(ints); }
  TYNE_INLINE static Ints truncate(Floats floats) { return xsimd::to_int(floats); }
  TYNE_INLINE static Ints to_bits(Floats floats) { return reinterpret_cast<typename Ints::register_type>(floats.data); }
  TYNE_INLINE static Floats from_bits(Ints bits) { return reinterpret_cast<typename Floats::register_type>(bits.data); }

  TYNE_INLINE static Ints lookup_pairs(Ints index, const std::uint16_t* table) {
    auto lanes = std::bit_cast<std::array<std::int32_t, Ints::size>>(index);
    TYNE_UNROLL
    for (std::int32_t& lane : lanes) lane = word_at(reinterpret_cast<const std::uint8_t*>(table + lane));
    return std::bit_cast<Ints>(lanes);
  }

  /// A byte at a time.
  class ByteTable {
   public:
    TYNE_INLINE explicit ByteTable(const std::uint8_t* entries) : entries_(entries) {}

    TYNE_INLINE Bytes operator()(Bytes bytes) const {
      auto halves = std::bit_cast<std::array<std::uint64_t, Bytes::size / 8>>(bytes);
      TYNE_UNROLL
      for (std::uint64_t& half : halves) {
        TYNE_UNROLL
        for (int i = 0; i < 8; ++i) half = half >> 8 | std::uint64_t{entries_[half & 0xFF]} << 56;
      }
      return std::bit_cast<Bytes>(halves);
    }

   private:
    const std::uint8_t* entries_;
  };

 protected:
  TYNE_INLINE static std::int32_t word_at(const std::uint8_t* from) {
    std::int32_t word = 0;
    std::memcpy(&word, from, sizeof word);
    return word;
  }

 private:
  /// Copies at most a vector as two overlapping pieces, which is quicker than a call.
  template <std::size_t Piece = Bytes::size>
  TYNE_INLINE static void copy_short(void* to, const void* from, std::size_t bytes) {
    if (bytes >= Piece) {
      // The same as bytes - Piece, for which GCC warns of branches that it has yet to remove.
      const std::size_t last = Piece == Bytes::size ? 0 : bytes % Piece;
      std::memcpy(to, from, Piece);
      std::memcpy(static_cast<std::byte*>(to) + last, static_cast<const std::byte*>(from) + last, Piece);
    } else if constexpr (Piece > 1) {
      copy_short<Piece / 2>(to, from, bytes);
    }
  }
};

}  // namespace tyne::simd
