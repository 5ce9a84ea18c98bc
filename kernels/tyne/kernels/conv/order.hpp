// Moves a panel's integer weights from words into the order of a target with vectors of 16 bytes.
#pragma once

#include <array>
#include <concepts>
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

/// Reorders each vector of columns, over `Steps` steps at a time.
template <int Steps>
void reorder(std::byte* weights, int count, std::ptrdiff_t vectors, std::invocable<int, int> auto pair_for) {
  using Vector = std::array<std::uint16_t, 8>;
  const std::ptrdiff_t step_bytes = vectors * sizeof(Vector);
  for (std::ptrdiff_t index = 0; index < count * vectors; ++index) {
    std::byte* const first = weights + index / vectors * Steps * step_bytes + index % vectors * sizeof(Vector);
    std::array<Vector, Steps> words;
    for (int step = 0; step < Steps; ++step) std::memcpy(&words[step], first + step * step_bytes, sizeof(Vector));
    TYNE_UNROLL
    for (int at = 0; at < 8 * Steps; ++at) {
      const WeightPair pair = pair_for(at / 8, at % 8);
      write_at(first + at / 8 * step_bytes, at % 8, words[pair.index / 2][2 * pair.column + pair.index % 2]);
    }
  }
}

inline void put_in_order(const ConvPlan& plan, const PanelHeader& header, std::byte* weights) {
  using enum simd::WeightOrder;
  if (plan.order == rotated && plan.is_depthwise()) {
    return reorder<1>(weights, header.singles, header.vectors,
                      [](int, int place) { return WeightPair{place % 4, place / 4}; });
  }
  simd::with_constant<columns>(plan.order, [&]<simd::WeightOrder Order>() {
    if constexpr (Order != words) {
      reorder<4>(weights, header.quads, header.vectors,
                 [](int step, int place) { return pair_at(Order, step, place); });
    }
  });
}

}  // namespace tyne::kernels::detail
