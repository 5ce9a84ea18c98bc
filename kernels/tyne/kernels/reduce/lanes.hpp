// Ways into and out of the lanes of a vector, for kernels that work along rows.
// Lanes move in loops of fixed length, which compilers turn into shuffles.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/sweep.hpp"

namespace tyne::kernels {

template <simd::Target T, SweptElement E>
using VectorOf = typename T::template Vector<E>;

template <simd::Target T>
TYNE_INLINE VectorOf<T, std::int16_t> load_before(const std::int16_t* from, const std::int16_t* end) {
  return std::bit_cast<VectorOf<T, std::int16_t>>(
      load_before<T>(reinterpret_cast<const std::uint8_t*>(from), reinterpret_cast<const std::uint8_t*>(end)));
}

template <simd::Target T>
TYNE_INLINE void store_before(std::int16_t* to, const VectorOf<T, std::int16_t>& vector, const std::int16_t* end) {
  store_before<T>(reinterpret_cast<std::uint8_t*>(to), std::bit_cast<typename T::Bytes>(vector),
                  reinterpret_cast<const std::uint8_t*>(end));
}

/// Calls `body` with a row's length, as a constant if it is one of those that shuffles can take apart.
template <simd::Target T>
TYNE_INLINE void with_short_length(int length, auto&& body) {
  if constexpr (T::traits.affords_special_cases()) {
    if (length == 2) return body(std::integral_constant<int, 2>{});
    if (length == 3) return body(std::integral_constant<int, 3>{});
    if (length == 4) return body(std::integral_constant<int, 4>{});
  }
  body(length);
}

/// Calls `body(index, column)` for each column of as many rows as a vector has lanes.
template <simd::Target T, SweptElement E, class Length>
TYNE_INLINE void for_each_column(const E* rows, Length length, std::invocable<int, VectorOf<T, E>> auto&& body) {
  constexpr int count = per_vector<T, E>;
  if constexpr (std::same_as<Length, int>) {
    for (int i = 0; i < length; ++i) {
      std::array<E, count> column;
      TYNE_UNROLL
      for (std::ptrdiff_t lane = 0; lane < count; ++lane) column[lane] = rows[lane * length + i];
      body(i, std::bit_cast<VectorOf<T, E>>(column));
    }
  } else {
    std::array<std::array<E, count>, Length::value> columns;
    for (std::ptrdiff_t lane = 0; lane < count; ++lane) {
      TYNE_UNROLL
      for (int i = 0; i < Length::value; ++i) columns[i][lane] = rows[lane * Length::value + i];
    }
    TYNE_UNROLL
    for (int i = 0; i < Length::value; ++i) body(i, T::load(columns[i].data()));
  }
}

template <class E, class Vector>
TYNE_INLINE E first_lane(const Vector& vector) {
  return std::bit_cast<std::array<E, sizeof(Vector) / sizeof(E)>>(vector)[0];
}

/// Gives every lane, of type `E`, the merger of them all.
template <class E, class Vector, int Distance = sizeof(Vector) / sizeof(E) / 2>
TYNE_INLINE Vector merge_lanes(const Vector& vector, std::invocable<Vector, Vector> auto&& merge) {
  if constexpr (Distance == 0) {
    return vector;
  } else {
    constexpr int count = sizeof(Vector) / sizeof(E);
    const auto lanes = std::bit_cast<std::array<E, count>>(vector);
    const auto partners = [&]<int... Lane>(std::integer_sequence<int, Lane...>) TYNE_INLINE_LAMBDA {
      return std::array{lanes[Lane ^ Distance]...};
    }(std::make_integer_sequence<int, count>{});
    return merge_lanes<E, Vector, Distance / 2>(merge(vector, std::bit_cast<Vector>(partners)), merge);
  }
}

/// Adding zero rounds the product, so that no compiler can fuse it into a later sum.
template <simd::Target T>
TYNE_INLINE typename T::Floats rounded_product(const typename T::Floats& a, const typename T::Floats& b) {
  return T::multiply_add(typename T::Floats(0.0F), a, b);
}

/// The nearest integers, with ties away from zero, of floats below 2^22.
template <simd::Target T>
TYNE_INLINE typename T::Ints round_away(const typename T::Floats& x) {
  return T::truncate(x + T::clamp(x, typename T::Floats(-0.5F), typename T::Floats(0.5F)));
}

/// Writes the stored int8 or uint8 codes as floats, and then zeros up to a whole vector of bytes.
template <simd::Target T>
TYNE_INLINE void codes_as_floats(const std::uint8_t* from, float* to, std::ptrdiff_t count, bool is_signed) {
  const std::uint8_t flip = is_signed ? 128 : 0;
  const Coder<T, std::uint8_t> coder({.flip = flip, .zero_point = flip});
  for (std::ptrdiff_t i = 0; i < count; i += simd::width<T, std::uint8_t>) {
    const simd::Widened<T> codes = coder.decode(load_before<T>(from + i, from + count));
    TYNE_UNROLL
    for (std::ptrdiff_t q = 0; q < 4; ++q) T::store(to + i + q * T::traits.lanes, T::to_floats(codes[q]));
  }
}

/// How a row splits into whole vectors and a ragged end.
template <simd::Target T, SweptElement E>
class RowSplit {
 public:
  static constexpr int width = per_vector<T, E>;

  TYNE_INLINE explicit RowSplit(std::ptrdiff_t length) : length_(length) {
    std::array<std::uint8_t, T::traits.vector_bytes()> mask;
    const auto bytes = static_cast<std::uint8_t>(length % width * sizeof(E));
    for (int byte = 0; byte < T::traits.vector_bytes(); ++byte) mask[byte] = byte < bytes ? 0xFF : 0;
    mask_ = std::bit_cast<Bytes>(mask);
  }

  [[nodiscard]] TYNE_INLINE std::ptrdiff_t length() const { return length_; }
  [[nodiscard]] TYNE_INLINE std::ptrdiff_t whole_vectors() const { return length_ / width; }
  [[nodiscard]] TYNE_INLINE std::ptrdiff_t ragged_start() const { return whole_vectors() * width; }
  [[nodiscard]] TYNE_INLINE bool is_ragged() const { return ragged_start() != length_; }

  /// Replaces what the ragged vector holds beyond the row.
  [[nodiscard]] TYNE_INLINE VectorOf<T, E> padded(const VectorOf<T, E>& ragged, E padding) const {
    const auto filler = std::bit_cast<Bytes>(VectorOf<T, E>(padding));
    return std::bit_cast<VectorOf<T, E>>(((std::bit_cast<Bytes>(ragged) ^ filler) & mask_) ^ filler);
  }

 private:
  using Bytes = typename T::Bytes;

  std::ptrdiff_t length_;
  Bytes mask_;
};

}  // namespace tyne::kernels
