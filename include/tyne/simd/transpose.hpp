// Transposes a small square in registers. Every instruction set with vectors can interleave two of 16 bytes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "tyne/simd/compiler.hpp"

namespace tyne::simd {

template <std::unsigned_integral E>
class Square {
 public:
  static constexpr int side = 16 / sizeof(E);

  /// The pitches are in bytes.
  TYNE_INLINE static void transpose(std::uint8_t* to, std::ptrdiff_t to_pitch, const std::uint8_t* from,
                                    std::ptrdiff_t from_pitch) {
    Row rows[side];  // NOLINT(*-avoid-c-arrays): as a template argument, a Row would lose its attribute
    TYNE_UNROLL
    for (int i = 0; i < side; ++i) std::memcpy(&rows[i], from + i * from_pitch, sizeof(Row));
    // Each round moves one bit of the row's number into the column's.
    TYNE_UNROLL
    for (int round = 1; round < side; round *= 2) {
      Row mixed[side];  // NOLINT(*-avoid-c-arrays)
      TYNE_UNROLL
      for (int i = 0; i < side / 2; ++i) {
        mixed[2 * i] = interleave<0>(rows[i], rows[i + side / 2], lanes);
        mixed[2 * i + 1] = interleave<side / 2>(rows[i], rows[i + side / 2], lanes);
      }
      TYNE_UNROLL
      for (int i = 0; i < side; ++i) rows[i] = mixed[i];
    }
    TYNE_UNROLL
    for (int i = 0; i < side; ++i) std::memcpy(to + i * to_pitch, &rows[i], sizeof(Row));
  }

 private:
  using Row [[gnu::vector_size(16)]] = E;
  static constexpr std::make_integer_sequence<int, side> lanes{};

  template <int First, int... Lane>
  TYNE_INLINE static Row interleave(Row a, Row b, std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * side)...);
  }
};

}  // namespace tyne::simd
