// Moves a panel's integer weights from words into the order of a target with vectors of 16 bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tyne/kernels/conv/plan.hpp"
#include "tyne/kernels/conv/step_list.hpp"

namespace tyne::kernels::detail {

/// Two neighbouring weights of a column stay together.
struct WeightPair {
  int column;
  int index;  ///< within the quad
};

/// What belongs at one of the eight places in a step's vector.
constexpr WeightPair pair_at(simd::WeightOrder order, int step, int place) {
  if (order == simd::WeightOrder::rotated) return {place % 4, (place + step) % 8};
  if (order == simd::WeightOrder::matrices) return {step % 2 * 2 + place / 4, step / 2 * 4 + place % 4};
  return {step, place};
}

template <simd::WeightOrder Order>
void reorder_quads(std::byte* weights, int quads, std::ptrdiff_t vectors) {
  using Vector = std::array<std::uint16_t, 8>;
  const std::ptrdiff_t step_bytes = vectors * sizeof(Vector);
  for (std::ptrdiff_t index = 0; index < quads * vectors; ++index) {
    std::byte* const first = weights + index / vectors * 4 * step_bytes + index % vectors * sizeof(Vector);
    std::array<Vector, 4> words;
    for (int step = 0; step < 4; ++step) std::memcpy(&words[step], first + step * step_bytes, sizeof(Vector));
    TYNE_UNROLL
    for (int at = 0; at < 32; ++at) {
      const WeightPair pair = pair_at(Order, at / 8, at % 8);
      write_at(first + at / 8 * step_bytes, at % 8, words[pair.index / 2][2 * pair.column + pair.index % 2]);
    }
  }
}

/// Single steps stay in words.
inline void put_in_order(const ConvPlan& plan, const PanelHeader& header, std::byte* weights) {
  simd::with_constant<simd::WeightOrder::columns>(plan.order, [&]<simd::WeightOrder Order>() {
    if constexpr (Order != simd::WeightOrder::words) reorder_quads<Order>(weights, header.quads, header.vectors);
  });
}

}  // namespace tyne::kernels::detail
