// The kernel under float LSTM and GRU layers. recurrent/plan.hpp describes it.
#pragma once

#include <cstddef>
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
  Cell cell{};

  [[nodiscard]] constexpr Needs needs() const { return plan.needs(); }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    const RecurrentShape shape = plan.shape;
    const auto* const packed = reinterpret_cast<const float*>(buffers.packed);
    const auto* const input = buffers.in<float>();
    auto* const output = buffers.out<float>();
    auto* const state = reinterpret_cast<float*>(buffers.state);
    shape.for_each_step([&](std::ptrdiff_t batch, std::ptrdiff_t row) TYNE_INLINE_LAMBDA {
      Sweep<T, Cell>(cell, shape, packed, state + batch * plan.state_size())
          .run(input + row * shape.features, output + row * shape.units);
    });
  }
};

}  // namespace tyne::kernels
