// The one packer: lays a filter out as the positions and panels of a ConvPlan, for any target.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyne/kernels/conv/filter.hpp"
#include "tyne/kernels/conv/panel_packer.hpp"
#include "tyne/kernels/conv/plan.hpp"

namespace tyne::kernels {

TYNE_INLINE void pack_positions(const ConvPlan& plan, std::byte* packed) {
  const Window& window = plan.shape.window;
  int index = 0;
  for (int row = 0; row < plan.band_rows; row += plan.phases) {
    for (int position = 0; position < plan.row_positions(); ++position) {
      // The last position of a row steps back over its neighbour rather than past the edge.
      const int x = std::min(position * plan.spread, window.x.output - plan.spread);
      write_at(packed, index++,
               Position{.input = row * window.y.stride / plan.pitch * plan.line_bytes() +
                                 x * window.x.stride * plan.pixel_bytes,
                        .output = (row * window.x.output + x) * plan.shape.outputs});
    }
  }
}

namespace detail {

template <WeightSource Source>
std::byte* pack_panel(const ConvPlan& plan, const Source& source, PanelPlace place, int operand_zero, std::byte* to) {
  if constexpr (std::same_as<typename Source::Centred, float>) {
    if (plan.depth == 2) return PanelPacker<Source, Float16, 2>(plan, source, place, to).pack(operand_zero);
    return PanelPacker<Source, float, 1>(plan, source, place, to).pack(operand_zero);
  } else if (plan.depth == 4) {
    return PanelPacker<Source, std::int8_t, 4>(plan, source, place, to).pack(operand_zero);
  } else if (plan.access == Access::narrow) {
    return PanelPacker<Source, std::int8_t, 2>(plan, source, place, to).pack(operand_zero);
  } else {
    return PanelPacker<Source, std::int16_t, 2>(plan, source, place, to).pack(operand_zero);
  }
}

}  // namespace detail

/// Writes at most `plan.needs().packed_bytes`, and returns whether that was enough, as it is unless the plan is
/// bounded. The zero point is the input's, as a uint8 code.
template <WeightSource Source>
bool pack_convolution(const ConvPlan& plan, const Source& source, int input_zero_point, std::byte* packed) {
  pack_positions(plan, packed);
  packed += plan.positions_bytes();
  for (int group = 0; group < plan.groups(); ++group) {
    for (int first = 0; first < plan.columns();) {
      const int vectors = plan.vectors_for(plan.columns() - first);
      const int columns = std::min(vectors * plan.vector_columns(), plan.columns() - first);
      for (int phase = 0; phase < plan.phases; ++phase) {
        packed = detail::pack_panel(plan, source, {group, phase, first, columns, vectors},
                                    input_zero_point - plan.operand_flip, packed);
        if (packed == nullptr) return false;
      }
      first += columns;
    }
  }
  return true;
}

}  // namespace tyne::kernels
