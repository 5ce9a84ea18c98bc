// The hot loop of a recurrent layer: one time step of one batch, a panel of units at a time.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/recurrent/cells.hpp"
#include "tyne/kernels/recurrent/plan.hpp"

namespace tyne::kernels {

template <simd::Target T, RecurrentCell Cell>
class Sweep {
 public:
  TYNE_INLINE Sweep(const Cell& cell, const RecurrentShape& shape, const float* packed, float* state)
      : cell_(cell),
        plan_{shape, tile},
        packed_(packed),
        carried_(state + 2 * plan_.padded_units()),
        begun_(carried_ + plan_.padded_units()),
        direction_(begun_ + gates * plan_.padded_units()),
        backward_(alternates() && *direction_ != 0),
        old_hidden_(state + (backward_ ? plan_.padded_units() : 0)),
        new_hidden_(state + (alternates() && !backward_ ? plan_.padded_units() : 0)) {}

  TYNE_INLINE void run(const float* input, float* output) const {
    const float* triangle = packed_ + plan_.triangle_offset(backward_);
    for (int turn = 0; turn < plan_.panels(); ++turn) {
      const int panel = plan_.panel_at(turn, backward_);
      const bool is_last = turn == plan_.panels() - 1;
      const UnitRange own = plan_.own_units(panel);
      const float* head = head_at(turn);
      float* const begun = begun_ + gates * own.first;

      Sums sums;
      TYNE_UNROLL
      for (int i = 0; i < vectors * cell_sums; ++i, head += lanes) sums[i / cell_sums][i % cell_sums] = T::load(head);
      if (!is_last) add_begun(sums, begun);
      for (int i = 0; i < plan_.shape.features; ++i) add_row<Source::input>(sums, input + i, head);
      add_own(sums, own, head);
      if (turn > 0) add_earlier(sums, plan_.earlier_units(panel, backward_), triangle, begun);

      activate(sums, is_last ? nullptr : head_at(turn + 1));
      TYNE_UNROLL
      for (int v = 0; v < vectors; ++v) {
        if (v * lanes < own.count) finish(sums[v], own.first + v * lanes, output);
      }
    }
    if (alternates()) *direction_ = backward_ ? 0.0F : 1.0F;
  }

 private:
  using Floats = typename T::Floats;
  static constexpr RecurrentTile tile = RecurrentTile::of(T::traits, Cell::gates);
  static constexpr int lanes = tile.lanes;
  static constexpr int gates = tile.gates;
  static constexpr int vectors = tile.vectors;
  using Sums = std::array<CellSums<T>, vectors>;

  enum class Source : bool { input, hidden };

  /// A lone panel has no direction, and updates its hidden state in place.
  [[nodiscard]] TYNE_INLINE bool alternates() const { return plan_.panels() > 1; }

  [[nodiscard]] TYNE_INLINE const float* head_at(int turn) const {
    return packed_ + plan_.panel_at(turn, backward_) * plan_.head_size();
  }

  /// Calls `body(vector, gate)` in the order of a packed row.
  template <int Vectors = vectors>
  TYNE_INLINE static void for_each_gate(std::invocable<int, int> auto&& body) {
    TYNE_UNROLL
    for (int i = 0; i < Vectors * gates; ++i) body(i / gates, i % gates);
  }

  TYNE_INLINE static void add_begun(Sums& sums, const float* begun) {
    for_each_gate([&](int v, int g)
                      TYNE_INLINE_LAMBDA { sums[v][g] = sums[v][g] + T::load(begun + (v * gates + g) * lanes); });
  }

  template <Source source>
  TYNE_INLINE static void add_row(Sums& sums, const float* value, const float*& weights) {
    const Floats values = T::broadcast(value);
    for_each_gate([&](int v, int g) TYNE_INLINE_LAMBDA {
      Floats& sum = sums[v][source == Source::input ? Cell::input_sum(g) : g];
      sum = T::multiply_add(sum, values, T::load(weights));
      weights += lanes;
    });
  }

  TYNE_INLINE void add_own(Sums& sums, UnitRange own, const float* weights) const {
    const float* const hidden = old_hidden_ + own.first;
    const int pairs = tile.has_spare ? own.count / 2 : 0;
    if constexpr (tile.has_spare) {
      // Alternate rows go to the spare sums, which halves the wait for one multiply-add after another.
      Sums spare;
      for_each_gate([&](int v, int g) TYNE_INLINE_LAMBDA { spare[v][g] = Floats(0.0F); });
#pragma GCC unroll 8
      for (int pair = 0; pair < pairs; ++pair) {
        add_row<Source::hidden>(sums, hidden + 2 * pair, weights);
        add_row<Source::hidden>(spare, hidden + 2 * pair + 1, weights);
      }
      for_each_gate([&](int v, int g) TYNE_INLINE_LAMBDA { sums[v][g] = sums[v][g] + spare[v][g]; });
    }
#pragma GCC unroll 8
    for (int i = 2 * pairs; i < own.count; ++i) add_row<Source::hidden>(sums, hidden + i, weights);
  }

  /// Adds the units' old state to `sums`, and leaves the same sums of their new state in `begun`.
  TYNE_INLINE void add_earlier(Sums& sums, UnitRange units, const float*& weights, float* begun) const {
    constexpr int pass = tile.pass_vectors();
    TYNE_UNROLL
    for (int first = 0; first < vectors; first += pass, begun += pass * gates * lanes) {
      std::array<CellSums<T>, pass> next;
      for_each_gate<pass>([&](int v, int g) TYNE_INLINE_LAMBDA { next[v][g] = Floats(0.0F); });
      std::ptrdiff_t unit = units.first;
#pragma GCC unroll 4
      for (int i = 0; i < units.count; ++i, unit += units.stride) {
        const Floats old_value = T::broadcast(old_hidden_ + unit);
        const Floats new_value = T::broadcast(new_hidden_ + unit);
        for_each_gate<pass>([&](int v, int g) TYNE_INLINE_LAMBDA {
          const Floats loaded = T::load(weights);
          sums[first + v][g] = T::multiply_add(sums[first + v][g], old_value, loaded);
          next[v][g] = T::multiply_add(next[v][g], new_value, loaded);
          weights += lanes;
        });
      }
      for_each_gate<pass>([&](int v, int g)
                              TYNE_INLINE_LAMBDA { T::store(begun + (v * gates + g) * lanes, next[v][g]); });
    }
  }

  /// Gate by gate, so that neighbouring instructions do not wait for each other. Memory would be idle
  /// meanwhile, so the first `lanes` rows' worth of the next head, if there is one, are fetched.
  TYNE_INLINE static void activate(Sums& sums, const float* next_head) {
    constexpr int line = alignment / sizeof(float);
    constexpr int share = vectors * lanes * lanes;
    simd::unroll<gates>([&](int gate) TYNE_INLINE_LAMBDA {
      if (share >= line && next_head != nullptr) {
        TYNE_UNROLL
        for (int i = 0; i < share; i += line) __builtin_prefetch(next_head + gate * share + i);
      }
      TYNE_UNROLL
      for (CellSums<T>& vector : sums) vector[gate] = Cell::template activate<T>(gate, vector[gate]);
    });
  }

  TYNE_INLINE void finish(const CellSums<T>& sums, int unit, float* output) const {
    Floats carried = T::load(carried_ + unit);
    const Floats hidden = cell_.template step<T>(sums, carried);
    T::store(new_hidden_ + unit, hidden);
    T::store(carried_ + unit, carried);
    if (plan_.shape.units % lanes == 0) return T::store(output + unit, hidden);
    store_before<T>(output + unit, hidden, output + plan_.shape.units);
  }

  Cell cell_;
  RecurrentPlan plan_;
  const float* packed_;
  float* carried_;
  float* begun_;
  float* direction_;
  bool backward_;
  const float* old_hidden_;
  float* new_hidden_;
};

}  // namespace tyne::kernels
