// The kernel under LSTM and GRU layers. recurrent/plan.hpp describes it.
#pragma once

#include <string_view>

#include "tyne/kernels/buffers.hpp"
#include "tyne/kernels/recurrent/cells.hpp"
#include "tyne/kernels/recurrent/plan.hpp"
#include "tyne/kernels/recurrent/sweep.hpp"

namespace tyne::kernels {

template <RecurrentCell Cell>
struct Recurrent {
  static constexpr std::string_view name = Cell::name;

  RecurrentPlan plan;

  [[nodiscard]] constexpr Needs needs() const { return plan.needs(); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const RecurrentShape shape = plan.shape;
    const auto* const packed = reinterpret_cast<const float*>(buffers.packed);
    const auto* input = buffers.in<float>();
    auto* output = buffers.out<float>();
    auto* state = reinterpret_cast<float*>(buffers.state);
    for (int batch = 0; batch < shape.batches; ++batch, state += plan.state_size()) {
      for (int step = 0; step < shape.steps; ++step, input += shape.features, output += shape.units) {
        Sweep<T, Cell>(shape, packed, state).run(input, output);
      }
    }
  }
};

}  // namespace tyne::kernels
