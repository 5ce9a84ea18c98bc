// How a float LSTM's or GRU's weights and state are laid out for one target.
//
// The units are cut into panels, which a step visits forwards and the next step backwards. When a
// panel's turn comes, the panels before it have both an old and a new hidden state. So each weight
// from them is loaded once and used twice: for this step, and for the next, in which they come after
// it. A step therefore reads the diagonal blocks of the recurrent matrix and only one of its triangles.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/recurrent/cells.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne::kernels {

struct RecurrentShape {
  int batches = 1;
  int steps = 1;
  int features = 1;
  int units = 1;
  bool time_major = false;
  bool backward = false;

  /// Calls `body(batch, row)` for each batch's steps in order. The row is that of the input and the output.
  TYNE_INLINE void for_each_step(std::invocable<std::ptrdiff_t, std::ptrdiff_t> auto&& body) const {
    for (std::ptrdiff_t batch = 0; batch < batches; ++batch) {
      for (std::ptrdiff_t step = 0; step < steps; ++step) {
        const std::ptrdiff_t time = backward ? steps - 1 - step : step;
        body(batch, time_major ? time * batches + batch : batch * steps + time);
      }
    }
  }
};

/// How a target's registers hold a panel's sums.
struct RecurrentTile {
  int gates;
  int lanes;
  int vectors;     ///< of units
  bool has_spare;  ///< a second set of sums fits too

  /// Two vectors give the multiply-adds enough independent sums; of the widest, two would often be padding.
  static constexpr RecurrentTile of(const simd::Traits& target, int gates) {
    const int vectors = target.lanes < 16 ? 2 : 1;
    return {gates, target.lanes, vectors, 2 * gates * vectors <= target.tile_rows * target.tile_vectors};
  }

  /// The vectors in one pass over a triangle, which keeps sums for two steps.
  [[nodiscard]] constexpr int pass_vectors() const { return has_spare ? vectors : 1; }
};

/// `count` units from `first`, each `stride` after the last.
struct UnitRange {
  int first;
  int count;
  int stride = 1;
};

/// The packed data is every panel's head, then the forward triangle and the backward one, each in the
/// order of use. A head holds the biases, then a row for each feature and for each of the panel's own units.
struct RecurrentPlan {
  RecurrentShape shape;
  RecurrentTile tile;

  [[nodiscard]] TYNE_INLINE constexpr int panel_units() const { return tile.vectors * tile.lanes; }
  [[nodiscard]] TYNE_INLINE constexpr int panels() const { return divide_up(shape.units, panel_units()); }
  [[nodiscard]] TYNE_INLINE constexpr int padded_units() const { return panels() * panel_units(); }

  [[nodiscard]] TYNE_INLINE constexpr int panel_at(int turn, bool backward) const {
    return backward ? panels() - 1 - turn : turn;
  }
  [[nodiscard]] TYNE_INLINE constexpr UnitRange own_units(int panel) const {
    const int first = panel * panel_units();
    const bool is_whole = shape.units % panel_units() == 0 || panel < panels() - 1;
    return {first, is_whole ? panel_units() : shape.units - first};
  }
  /// The newest come last, so that there is time to finish them.
  [[nodiscard]] TYNE_INLINE constexpr UnitRange earlier_units(int panel, bool backward) const {
    if (!backward) return {0, panel * panel_units()};
    const int after = shape.units - (panel + 1) * panel_units();
    return {shape.units - 1, after > 0 ? after : 0, -1};
  }

  // Sizes and offsets, in floats.

  [[nodiscard]] TYNE_INLINE constexpr std::int64_t row_size() const { return std::int64_t{tile.gates} * panel_units(); }
  [[nodiscard]] TYNE_INLINE constexpr std::int64_t head_size() const {
    return cell_sums * panel_units() + (std::int64_t{shape.features} + panel_units()) * row_size();
  }
  [[nodiscard]] TYNE_INLINE constexpr std::int64_t triangle_offset(bool backward) const {
    const std::int64_t forward_rows = std::int64_t{padded_units()} * (panels() - 1) / 2;
    return panels() * head_size() + (backward ? forward_rows * row_size() : 0);
  }
  [[nodiscard]] constexpr std::int64_t packed_size() const {
    return triangle_offset(false) + row_size() * shape.units * (panels() - 1);
  }
  /// Of one batch: two hidden states, what the units carry, the sums begun for the next step, and the direction.
  [[nodiscard]] TYNE_INLINE constexpr std::int64_t state_size() const {
    return (3 + tile.gates) * padded_units() + tile.lanes;
  }

  /// Padding can make a layer with very few units absurdly large.
  [[nodiscard]] constexpr bool fits() const {
    constexpr std::int64_t most = max_tensor_bytes / sizeof(float);
    return packed_size() <= most && shape.batches * state_size() <= most;
  }
  [[nodiscard]] constexpr Needs needs() const {
    return {.packed_bytes = sizeof(float) * static_cast<std::size_t>(packed_size()),
            .state_bytes = sizeof(float) * static_cast<std::size_t>(shape.batches * state_size())};
  }
};

}  // namespace tyne::kernels
