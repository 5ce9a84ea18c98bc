// Lays a recurrent layer's weights out as its RecurrentPlan says, for any target.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>

#include "tyne/kernels/recurrent/cells.hpp"
#include "tyne/kernels/recurrent/plan.hpp"
#include "tyne/kernels/recurrent/weights.hpp"

namespace tyne::kernels {

template <RecurrentCell Cell>
class RecurrentPacker {
 public:
  RecurrentPacker(const RecurrentPlan& plan, const RecurrentWeights& weights, std::byte* packed)
      : plan_(plan), weights_(weights), next_(reinterpret_cast<float*>(packed)) {}

  void pack() && {
    std::fill_n(next_, plan_.packed_size(), 0.0F);
    for (int panel = 0; panel < plan_.panels(); ++panel) add_head(plan_.own_units(panel));
    const int pass = plan_.tile.pass_vectors();
    for (const bool backward : {false, true}) {
      for (int turn = 0; turn < plan_.panels(); ++turn) {
        const int panel = plan_.panel_at(turn, backward);
        for (int vector = 0; vector < plan_.tile.vectors; vector += pass) {
          add_rows(weights_.recurrent, plan_.earlier_units(panel, backward),
                   plan_.own_units(panel).first + vector * plan_.tile.lanes, pass);
        }
      }
    }
  }

 private:
  void add_head(UnitRange own) {
    const int vectors = plan_.tile.vectors;
    float* const end = next_ + plan_.head_size();
    add_biases(own);
    add_rows(weights_.input, {0, plan_.shape.features}, own.first, vectors);
    add_rows(weights_.recurrent, own, own.first, vectors);
    next_ = end;
  }

  void add_biases(UnitRange own) {
    for (int index = 0; index < own.count; ++index) {
      for (int gate = 0; gate < Cell::gates; ++gate) {
        slot(index, Cell::input_sum(gate), cell_sums) += weights_.bias[gate].or_zero<float>(own.first + index);
        slot(index, gate, cell_sums) += weights_.recurrent_bias[gate].or_zero<float>(own.first + index);
      }
    }
    next_ += cell_sums * plan_.panel_units();
  }

  /// A packed row holds the weights from one source to every gate of `vectors` vectors of units.
  void add_rows(const GateRows& matrix, UnitRange sources, int first_unit, int vectors) {
    const int count = std::min(vectors * plan_.tile.lanes, plan_.shape.units - first_unit);
    for (int step = 0; step < sources.count; ++step, next_ += vectors * Cell::gates * plan_.tile.lanes) {
      const int column = sources.first + step * sources.stride;
      for (int index = 0; index < count; ++index) {
        for (int gate = 0; gate < Cell::gates; ++gate) {
          slot(index, gate, Cell::gates) = matrix[gate].at<float>(first_unit + index)[column];
        }
      }
    }
  }

  /// In the row at `next_`, which has `sums` vectors for each vector of units.
  float& slot(int unit, int sum, int sums) {
    const int lanes = plan_.tile.lanes;
    return next_[(unit / lanes * sums + sum) * lanes + unit % lanes];
  }

  RecurrentPlan plan_;
  const RecurrentWeights& weights_;
  float* next_;
};

}  // namespace tyne::kernels
