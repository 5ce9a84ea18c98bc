// The primitives in plain C++. They define what every other target must compute.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "tyne/simd/compiler.hpp"
#include "tyne/simd/fixed_point.hpp"
#include "tyne/simd/target.hpp"

namespace tyne::simd {

/// A vector as an array, in loops that compilers vectorise where they can.
template <class E, int Count>
struct Lanes {
  std::array<E, Count> lane;

  Lanes() = default;
  TYNE_INLINE explicit Lanes(E value) : Lanes(from([=](int) { return value; })) {}

  TYNE_INLINE static Lanes from(std::invocable<int> auto&& value_of) {
    Lanes result;
    TYNE_UNROLL
    for (int i = 0; i < Count; ++i) result.lane[i] = static_cast<E>(value_of(i));
    return result;
  }

  TYNE_INLINE E operator[](int i) const { return lane[i]; }
  TYNE_INLINE Lanes operator+(const Lanes& other) const {
    return from([&](int i) { return lane[i] + other[i]; });
  }
  TYNE_INLINE Lanes operator-(const Lanes& other) const {
    return from([&](int i) { return lane[i] - other[i]; });
  }
  TYNE_INLINE Lanes operator*(const Lanes& other) const {
    return from([&](int i) { return lane[i] * other[i]; });
  }
  TYNE_INLINE Lanes operator&(const Lanes& other) const {
    return from([&](int i) { return lane[i] & other[i]; });
  }
  TYNE_INLINE Lanes operator^(const Lanes& other) const {
    return from([&](int i) { return lane[i] ^ other[i]; });
  }
  TYNE_INLINE Lanes operator<<(int bits) const {
    return from([&](int i) { return lane[i] << bits; });
  }
};

/// `Self` is the target. It hides whichever of these its instructions do better.
template <class Self, const Traits& Described, template <class, int> class Storage = Lanes>
struct PlainCpp {
  static constexpr Traits traits = Described;

  template <class E>
  using Vector = Storage<E, traits.vector_bytes() / sizeof(E)>;
  using Floats = Vector<float>;
  using Ints = Vector<std::int32_t>;
  using Bytes = Vector<std::uint8_t>;

  /// Reads `count` elements at any alignment; the other lanes are zero.
  template <class E>
  TYNE_INLINE static Vector<E> load(const E* from, int count = traits.vector_bytes() / sizeof(E)) {
    Vector<E> vector{};
    std::memcpy(&vector.lane, from, std::min(count * sizeof(E), sizeof vector));
    return vector;
  }

  /// `load`, for a vector that several operations may use: it is not read again for each.
  TYNE_INLINE static Floats load_once(const float* from) { return Self::load(from); }

  /// Writes the first `count` lanes at any alignment.
  template <class E>
  TYNE_INLINE static void store(E* to, const Vector<E>& vector, int count = traits.vector_bytes() / sizeof(E)) {
    std::memcpy(to, &vector.lane, std::min(count * sizeof(E), sizeof vector));
  }

  /// Copies at most a vector.
  TYNE_INLINE static void copy(std::uint8_t* to, const std::uint8_t* from, int count) { std::memcpy(to, from, count); }

  /// Writes `Quarters` quarters of the vector, starting with quarter `First`.
  template <int First, int Quarters>
  TYNE_INLINE static void store_quarters(std::uint8_t* to, const Bytes& bytes) {
    std::memcpy(to, reinterpret_cast<const std::uint8_t*>(&bytes.lane) + First * traits.lanes,
                std::size_t{Quarters} * traits.lanes);
  }

  /// Repeats the 32-bit word at `from` in every lane.
  template <Lane E>
  TYNE_INLINE static Vector<E> broadcast(const E* from) {
    return Vector<E>::from([&](int i) { return from[i % (4 / sizeof(E))]; });
  }

  TYNE_INLINE static Floats multiply_add(const Floats& sum, const Floats& a, const Floats& weights) {
    return sum + a * weights;
  }

  /// Adds to each lane the dot product of that word's operands and weights. The sum wraps.
  TYNE_INLINE static Ints multiply_add(const Ints& sum, const Bytes& operands, const Bytes& weights) {
    return Ints::from([&](int i) TYNE_INLINE_LAMBDA {
      auto total = static_cast<std::uint32_t>(sum[i]);
      TYNE_UNROLL
      for (int k = 4 * i; k < 4 * i + 4; ++k) {
        total += static_cast<std::int8_t>(operands[k]) * static_cast<std::int8_t>(weights[k]);
      }
      return total;
    });
  }

  /// Four consecutive words, in whatever form `multiply_add_row` reads fastest.
  template <Lane E>
  TYNE_INLINE static const E* load_quad(const E* from) {
    return from;
  }

  /// `multiply_add` for each vector of weights, with one word of the quad in every lane.
  template <int Word, class Sum, Lane E, std::size_t Vectors>
  TYNE_INLINE static void multiply_add_row(Sum* sums, const E* quad, const std::array<Vector<E>, Vectors>& weights) {
    TYNE_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      sums[v] = Self::multiply_add(sums[v], Self::broadcast(quad + Word * (4 / sizeof(E))), weights[v]);
    }
  }

  /// As `std::max` and `std::min`: a NaN in `b` is ignored, a NaN in `a` stays.
  template <class V>
  TYNE_INLINE static V max(const V& a, const V& b) {
    return V::from([&](int i) { return a[i] < b[i] ? b[i] : a[i]; });
  }
  template <class V>
  TYNE_INLINE static V min(const V& a, const V& b) {
    return V::from([&](int i) { return b[i] < a[i] ? b[i] : a[i]; });
  }

  /// The same, for a bound that is not NaN. A zero may take the bound's sign.
  template <class V>
  TYNE_INLINE static V at_least(const V& value, const V& bound) {
    return Self::max(value, bound);
  }
  template <class V>
  TYNE_INLINE static V at_most(const V& value, const V& bound) {
    return Self::min(value, bound);
  }
  template <class V>
  TYNE_INLINE static V clamp(const V& value, const V& low, const V& high) {
    return Self::at_most(Self::at_least(value, low), high);
  }

  /// `test(a, b) ? then : otherwise` in each lane. `test` is generic, and holds one comparison.
  TYNE_INLINE static Floats where(auto test, const Floats& a, const Floats& b, const Floats& then,
                                  const Floats& otherwise) {
    return Floats::from([&](int i) { return test(a[i], b[i]) ? then[i] : otherwise[i]; });
  }

  TYNE_INLINE static bool any_negative(const Ints& x) {
    std::int32_t signs = 0;
    for (int i = 0; i < traits.lanes; ++i) signs |= x[i];
    return signs < 0;
  }

  TYNE_INLINE static Floats exp(const Floats& x) {
    return Floats::from([&](int i) { return std::exp(x[i]); });
  }
  TYNE_INLINE static Floats log(const Floats& x) {
    return Floats::from([&](int i) { return std::log(x[i]); });
  }
  /// Correctly rounded. Lanes has no operator for it, so that no kernel reaches xsimd's estimate on NEON.
  TYNE_INLINE static Floats divide(const Floats& a, const Floats& b) {
    return Floats::from([&](int i) { return a[i] / b[i]; });
  }
  TYNE_INLINE static Floats sqrt(const Floats& x) {
    return Floats::from([&](int i) { return std::sqrt(x[i]); });
  }
  TYNE_INLINE static Floats abs(const Floats& x) {
    return Floats::from([&](int i) { return std::fabs(x[i]); });
  }
  /// The nearest whole number, with ties to even.
  TYNE_INLINE static Floats round(const Floats& x) {
    return Floats::from([&](int i) { return std::nearbyint(x[i]); });
  }
  TYNE_INLINE static Floats to_floats(const Ints& ints) {
    return Floats::from([&](int i) { return ints[i]; });
  }
  /// Rounds towards zero. Every lane must fit.
  TYNE_INLINE static Ints truncate(const Floats& floats) {
    return Ints::from([&](int i) { return floats[i]; });
  }

  TYNE_INLINE static Ints to_bits(const Floats& floats) { return std::bit_cast<Ints>(floats); }
  TYNE_INLINE static Floats from_bits(const Ints& bits) { return std::bit_cast<Floats>(bits); }

  /// Each lane by its own count, from 0 to 31. A right shift keeps the sign.
  TYNE_INLINE static Ints shift_left(const Ints& x, const Ints& bits) {
    return Ints::from([&](int i) { return x[i] << bits[i]; });
  }
  TYNE_INLINE static Ints shift_right(const Ints& x, const Ints& bits) {
    return Ints::from([&](int i) { return x[i] >> bits[i]; });
  }

  /// Zero-extends the bytes, in order.
  TYNE_INLINE static std::array<Ints, 4> widen(const Bytes& bytes) {
    std::array<Ints, 4> ints;
    TYNE_UNROLL
    for (int q = 0; q < 4; ++q) ints[q] = Ints::from([&](int i) { return bytes[q * traits.lanes + i]; });
    return ints;
  }

  /// Adds a zero point of 0 to 255 and saturates to unsigned bytes, in order.
  TYNE_INLINE static Bytes narrow(const std::array<Ints, 4>& ints, int zero_point) {
    return Bytes::from([&](int i) {
      return std::clamp<int>(ints[i / traits.lanes][i % traits.lanes], -zero_point, 255 - zero_point) + zero_point;
    });
  }

  TYNE_INLINE static Bytes narrow_rectified(const std::array<Ints, 4>& ints) { return Self::narrow(ints, 0); }

  /// Sign-extends the 16-bit values that the bytes hold, in order.
  TYNE_INLINE static std::array<Ints, 2> widen_shorts(const Bytes& bytes) {
    const auto shorts = std::bit_cast<Vector<std::int16_t>>(bytes);
    return {Ints::from([&](int i) { return shorts[i]; }), Ints::from([&](int i) { return shorts[traits.lanes + i]; })};
  }

  /// Saturates to signed 16-bit values, in order.
  TYNE_INLINE static Bytes narrow_shorts(const Ints& first, const Ints& second) {
    return std::bit_cast<Bytes>(Vector<std::int16_t>::from(
        [&](int i) { return std::clamp<int>((i < traits.lanes ? first : second)[i % traits.lanes], -32768, 32767); }));
  }

  /// Widens the bytes to dot operands, in order.
  TYNE_INLINE static std::array<Bytes, 1> to_operands(const Bytes& bytes) { return {bytes}; }

  /// Word `i` of the result holds byte `i` of every row, as dot operands.
  TYNE_INLINE static std::array<Bytes, 4> interleave(const std::array<Bytes, 4>& rows) {
    std::array<Bytes, 4> words;
    TYNE_UNROLL
    for (int q = 0; q < 4; ++q) words[q] = Bytes::from([&](int i) { return rows[i % 4][q * traits.lanes + i / 4]; });
    return words;
  }

  // A target with 16-bit operands adds `load_widened`, which reads half a vector of int8 as such.
  // It may add `multiply_pairs`: uint8 operands times int8 weights, with neighbours added into 16 bits that saturate.
  //
  // A target whose weights are not in words has `add_quads(sums, rows, loop)`, which does all the quads of a tile.
  // If they are rotated it also has `multiply_add_packed`, `multiply_add` on arrays whose weights are never -128.
  //
  // Where one instruction does it, a target has `take_several` for neighbouring vectors, `store_interleaved`, or
  // `load_word`, which is `load_quad` for the first word alone.
  //
  // A target that rescales more quickly in floats has what kernels/conv/estimate.hpp needs: `narrow_high_halves`, which
  // is `narrow` of each value's top 16 bits, and `any_low_half_below`. Its `truncate` gives -2^31 for what does not
  // fit.
  //
  // A target that can multiply float16 has `Halves`, a sum of two to a word that starts as zero; `store_halves`, which
  // rounds floats into half a vector; and `add_halves`, which turns each word of a sum into a float.

  /// Replaces each byte by its entry in a table of 256, which must outlive this.
  class ByteTable {
   public:
    TYNE_INLINE explicit ByteTable(const std::uint8_t* entries) : entries_(entries) {}

    TYNE_INLINE Bytes operator()(const Bytes& bytes) const {
      return Bytes::from([&](int i) { return entries_[bytes[i]]; });
    }

   private:
    const std::uint8_t* entries_;
  };

  /// For each index, that entry in the lane's low half and the next one in its high half.
  TYNE_INLINE static Ints lookup_pairs(const Ints& index, const std::uint16_t* table) {
    return Ints::from([&](int i) { return table[index[i]] | (std::uint32_t{table[index[i] + 1]} << 16); });
  }

  /// A `Multiplier` per lane: `apply(amplify(x))` is `rescale(x, multiplier)`.
  class Rescale {
   public:
    Rescale() = default;
    TYNE_INLINE Rescale(const Ints& mantissa, const Ints& exponent) : mantissa_(mantissa), exponent_(exponent) {}

    /// May be skipped when every exponent is negative. A target may saturate early here, but a
    /// result that fits 16 bits is exact, and so is any result of |x| < 2^30 with exponent 0.
    [[nodiscard, gnu::noinline]] Ints amplify(Ints x) const {
      return Ints::from([&](int i) { return shift_left_saturating(x[i], std::max<int>(exponent_[i], 0)); });
    }

    [[nodiscard]] TYNE_INLINE Ints apply(const Ints& x) const {
      return Ints::from([&](int i) {
        return shift_right_rounding(multiply_q31(x[i], mantissa_[i]), std::max<int>(-exponent_[i], 0));
      });
    }

    // A target may add `apply_rectified`, a cheaper `apply` for a ReLU, whose results only `narrow_rectified` reads.

   protected:
    Ints mantissa_;
    Ints exponent_;
  };
};

struct Portable : PlainCpp<Portable, portable> {};
/// For microcontrollers: a vector is one register, which keeps the code small.
struct Scalar : PlainCpp<Scalar, scalar> {};

}  // namespace tyne::simd
