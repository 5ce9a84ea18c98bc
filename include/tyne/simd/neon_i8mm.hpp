// AArch64 NEON with the 8-bit matrix multiply: Cortex-A510, A710, Neoverse V1 and later.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tyne/simd/neon_dot.hpp"

namespace tyne::simd {

struct NeonI8mm : NeonDotBase<NeonI8mm> {
  static constexpr Traits traits = neon_i8mm;

  /// An instruction takes two words of two rows and two columns, and its sums are a square. An odd row is its own pair.
  template <std::size_t Rows, std::size_t Count>
  TYNE_INLINE static void add_quads(std::array<Ints, Count>& sums, const std::array<const std::uint8_t*, Rows>& rows,
                                    QuadLoop auto&& for_each_quad) {
    constexpr std::size_t vectors = Count / Rows;
    constexpr std::size_t piece = vectors < 4 ? vectors : 4;
    constexpr std::size_t pairs = (Rows + 1) / 2;
    constexpr auto lower = [](std::size_t pair) TYNE_INLINE_LAMBDA { return 2 * pair + (2 * pair + 1 < Rows ? 1 : 0); };
    std::array<std::array<Ints, 2>, pairs * vectors> squares;
    TYNE_UNROLL
    for (std::size_t i = 0; i < squares.size(); ++i) {
      squares[i] =
          zip_longs(sums[i / vectors * 2 * vectors + i % vectors], sums[lower(i / vectors) * vectors + i % vectors]);
    }
    for_each_quad([&](std::ptrdiff_t offset, const std::uint8_t*& packed) TYNE_INLINE_LAMBDA {
      std::array<std::array<Bytes, 2>, pairs> operands;
      TYNE_UNROLL
      for (std::size_t pair = 0; pair < pairs; ++pair) {
        operands[pair] = zip_longs(load(rows[2 * pair] + offset), load(rows[lower(pair)] + offset));
      }
      TYNE_UNROLL
      for (int step = 0; step < 4; ++step) {
        TYNE_UNROLL
        for (std::size_t first = 0; first < vectors; first += piece) {
          std::array<Bytes, piece> weights = take_vectors<NeonI8mm, piece>(packed);
          TYNE_UNROLL
          for (std::size_t i = 0; i < pairs * piece; ++i) {
            asm volatile("smmla %0.4s, %1.16b, %2.16b"
                         : "+w"(squares[i / piece * vectors + first + i % piece][step % 2].data)
                         : "w"(operands[i / piece][step / 2].data), "w"(weights[i % piece].data));
          }
        }
      }
    });
    TYNE_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      const std::array<Ints, 2>& both = squares[i / vectors / 2 * vectors + i % vectors];
      sums[i] = zip_longs(both[0], both[1])[i / vectors % 2];
    }
  }
};

}  // namespace tyne::simd
