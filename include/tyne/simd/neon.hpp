// NEON without the dot product: Cortex-A7 to A73.
//
// Bytes are multiplied into 16 bits, where two products fit unless all four factors are -128. Neighbouring lanes of
// those are then added into the sums. So a quad's vector has the first halves of its words, and then the second halves.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tyne/simd/neon_base.hpp"

#ifdef __aarch64__
#define TYNE_NEON(aarch64, armv7) aarch64
#else
#define TYNE_NEON(aarch64, armv7) armv7
#endif

namespace tyne::simd {

template <class Self>
struct NeonHalves : NeonBase<Self> {
  using Base = NeonBase<Self>;
  using typename Base::Bytes;
  using typename Base::Ints;

  using Base::multiply_add;

  /// For weights that no packer has seen.
  TYNE_INLINE static Ints multiply_add(Ints sum, Bytes operands, Bytes weights) {
    const Bytes x = split_words(operands);
    const Bytes w = split_words(weights);
    add_pairs(sum, low_products(x, w));
    add_pairs(sum, high_products(x, w));
    return sum;
  }

  /// For weights that are not -128. All the vectors go through each instruction together, as in `add_step`.
  template <std::size_t Vectors>
  TYNE_INLINE static void multiply_add_packed(Ints* sums, const std::array<Bytes, Vectors>& operands,
                                              const std::array<Bytes, Vectors>& weights) {
    std::array<typename Base::template Vector<std::int16_t>, Vectors> low;
    std::array<typename Base::template Vector<std::int16_t>, Vectors> high;
    TYNE_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      low[v] = low_products(operands[v], weights[v]);
      high[v] = high_products(operands[v], weights[v]);
    }
    TYNE_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) low[v] = join_pairs(low[v], high[v]);
    TYNE_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) add_pairs(sums[v], low[v]);
  }

  /// No operand is repeated across the lanes. A quad turns instead, until each column has met all of it.
  template <std::size_t Rows, std::size_t Count>
  TYNE_INLINE static void add_quads(std::array<Ints, Count>& sums, const std::array<const std::uint8_t*, Rows>& rows,
                                    QuadLoop auto&& for_each_quad) {
    constexpr std::size_t vectors = Count / Rows;
    constexpr std::size_t piece = vectors < 4 ? vectors : 4;
    for_each_quad([&](std::ptrdiff_t offset, const std::uint8_t*& packed) TYNE_INLINE_LAMBDA {
      std::array<Bytes, Rows> quads;
      TYNE_UNROLL
      for (std::size_t row = 0; row < Rows; ++row) quads[row] = Base::load(rows[row] + offset);
      TYNE_UNROLL
      for (int step = 0; step < 4; ++step) {
        TYNE_UNROLL
        for (std::size_t row = 0; row < Rows; ++row) {
          if (step > 0) quads[row] = vextq_u8(quads[row], quads[row], 2);
        }
        TYNE_UNROLL
        for (std::size_t first = 0; first < vectors; first += piece) {
          std::array<Bytes, piece> weights = take_vectors<Self, piece>(packed);
          add_step<vectors>(&sums[first], quads, weights);
        }
      }
    });
  }

 private:
  /// A few sums go through each of the three instructions together, so that an in-order core waits for none.
  template <std::size_t Pitch, std::size_t Rows, std::size_t Vectors>
  TYNE_INLINE static void add_step(Ints* sums, const std::array<Bytes, Rows>& quads,
                                   const std::array<Bytes, Vectors>& weights) {
    constexpr std::size_t together = Self::traits.tile_vectors;
    unroll<(Rows * Vectors + together - 1) / together>([&](auto batch) TYNE_INLINE_LAMBDA {
      constexpr std::size_t first = batch * together;
      constexpr std::size_t last = std::min(first + together, Rows * Vectors);
      std::array<typename Base::template Vector<std::int16_t>, together> products;
      TYNE_UNROLL
      for (std::size_t i = first; i < last; ++i)
        products[i - first] = low_products(quads[i / Vectors], weights[i % Vectors]);
      TYNE_UNROLL
      for (std::size_t i = first; i < last; ++i)
        add_high_products(products[i - first].data, quads[i / Vectors], weights[i % Vectors]);
      TYNE_UNROLL
      for (std::size_t i = first; i < last; ++i)
        add_pairs(sums[i / Vectors * Pitch + i % Vectors], products[i - first]);
    });
  }

  TYNE_INLINE static Bytes split_words(Bytes words) {
    const int16x8_t halves = vreinterpretq_s16_u8(words);
    return vreinterpretq_u8_s16(__builtin_shufflevector(halves, halves, 0, 2, 4, 6, 1, 3, 5, 7));
  }

  // From intrinsics, compilers copy out the half of a vector that is used more than once, and reorder a tile until it
  // spills.

  TYNE_INLINE static int16x8_t low_products(Bytes x, Bytes w) {
    int16x8_t products;
    asm volatile(TYNE_NEON("smull %0.8h, %1.8b, %2.8b", "vmull.s8 %q0, %e1, %e2")
                 : "=w"(products)
                 : "w"(x.data), "w"(w.data));
    return products;
  }

  TYNE_INLINE static int16x8_t high_products(Bytes x, Bytes w) {
    int16x8_t products;
    asm volatile(TYNE_NEON("smull2 %0.8h, %1.16b, %2.16b", "vmull.s8 %q0, %f1, %f2")
                 : "=w"(products)
                 : "w"(x.data), "w"(w.data));
    return products;
  }

  TYNE_INLINE static void add_high_products(int16x8_t& products, Bytes x, Bytes w) {
    asm volatile(TYNE_NEON("smlal2 %0.8h, %1.16b, %2.16b", "vmlal.s8 %q0, %f1, %f2")
                 : "+w"(products)
                 : "w"(x.data), "w"(w.data));
  }

  TYNE_INLINE static int16x8_t join_pairs(int16x8_t low, int16x8_t high) {
    int16x8_t pairs;
    asm volatile(TYNE_NEON("addp %0.8h, %1.8h, %2.8h", "vpadd.i16 %e0, %e1, %f1\n vpadd.i16 %f0, %e2, %f2")
                 : TYNE_NEON("=w", "=&w")(pairs)
                 : "w"(low), "w"(high));
    return pairs;
  }

  TYNE_INLINE static void add_pairs(Ints& sum, int16x8_t products) {
    asm volatile(TYNE_NEON("sadalp %0.4s, %1.8h", "vpadal.s16 %q0, %q1") : "+w"(sum.data) : "w"(products));
  }
};

#ifdef __aarch64__
struct Neon : NeonHalves<Neon> {
  static constexpr Traits traits = neon;
};
#else
struct NeonV7 : NeonHalves<NeonV7> {
  static constexpr Traits traits = neon_v7;
};
#endif

}  // namespace tyne::simd

#undef TYNE_NEON
