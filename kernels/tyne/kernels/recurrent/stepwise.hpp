// The kernel under plain RNNs and recurrent layers with 8-bit weights. A step is two matrix products
// into scratch, and then a pass over the units.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/coding.hpp"
#include "tyne/kernels/recurrent/cells.hpp"
#include "tyne/kernels/recurrent/gate_math.hpp"
#include "tyne/kernels/recurrent/plan.hpp"
#include "tyne/kernels/recurrent/product.hpp"

namespace tyne::kernels {

/// The packed data is the input matrix, then the recurrent one. Each batch's state is its hidden
/// values and then what its units carry, in a word for each unit.
struct Stepwise {
  static constexpr std::string_view name = "stepwise";

  struct OnReals {
    CellKind kind;
    Nonlinearity activation;
    float cell_clip;
    bool asymmetric;
  };

  /// Always an LSTM. Its hidden codes are kept XOR their zero point, so that zero bytes mean real zero.
  struct OnCodes {
    gate_math::Cell cell;
    Multiplier emitted;
    Codes output;
    std::uint8_t state_zero_point;
  };

  RecurrentShape shape;
  MatrixPlan input;
  MatrixPlan recurrent;
  OnReals reals{};
  OnCodes codes{};

  [[nodiscard]] constexpr bool fits() const {
    return input.fits() && recurrent.fits() && std::int64_t{8} * input.pitch() * shape.batches <= max_tensor_bytes;
  }

  [[nodiscard]] constexpr Needs needs() const {
    const MatrixPlan& wider = input.columns > recurrent.columns ? input : recurrent;
    return {.packed_bytes = input.bytes() + recurrent.bytes(),
            .scratch_bytes = scratch_vectors * input.vector_bytes() + wider.scratch_bytes(),
            .state_bytes = std::size_t{8} * input.pitch() * shape.batches};
  }

  template <simd::Target T>
  TYNE_INLINE void run(const Buffers& buffers) const {
    if (input.format == NumberFormat::integer) return run_on_codes<T>(buffers);
    switch (reals.kind) {
      case CellKind::lstm: return run_on_reals<T>(LstmCell{reals.cell_clip}, buffers);
      case CellKind::gru: return run_on_reals<T>(GruCell{}, buffers);
      case CellKind::rnn: return run_on_reals<T>(RnnCell{reals.activation}, buffers);
    }
  }

 private:
  /// The two products, and what integer cells emit.
  static constexpr int scratch_vectors = 3;

  /// A run's memory, in the words that its sums have.
  template <simd::Target T, OneOf<float, std::int32_t> Word>
  struct Workspace {
    Product<T> weigh_input;
    Product<T> weigh_hidden;
    Word* from_input;
    Word* from_hidden;
    Word* emitted;
    Word* state;
  };

  template <simd::Target T, OneOf<float, std::int32_t> Word>
  [[nodiscard]] TYNE_INLINE Workspace<T, Word> workspace(const Buffers& buffers) const {
    const auto vector = [&](int index) TYNE_INLINE_LAMBDA { return buffers.scratch + index * input.vector_bytes(); };
    return {{input, buffers.packed, vector(scratch_vectors)},
            {recurrent, buffers.packed + input.bytes(), vector(scratch_vectors)},
            reinterpret_cast<Word*>(vector(0)),
            reinterpret_cast<Word*>(vector(1)),
            reinterpret_cast<Word*>(vector(2)),
            reinterpret_cast<Word*>(buffers.state)};
  }

  template <simd::Target T, RecurrentCell Cell>
  TYNE_INLINE void run_on_reals(const Cell cell, const Buffers& buffers) const {
    const Workspace<T, float> work = workspace<T, float>(buffers);
    const std::ptrdiff_t pitch = input.pitch();
    shape.for_each_step([&](std::ptrdiff_t batch, std::ptrdiff_t row) TYNE_INLINE_LAMBDA {
      float* const hidden = work.state + 2 * batch * pitch;
      float* const output = buffers.out<float>() + row * shape.units;
      work.weigh_input.of_reals(buffers.in<float>() + row * shape.features, reals.asymmetric, work.from_input);
      work.weigh_hidden.of_reals(hidden, reals.asymmetric, work.from_hidden);
      for (int unit = 0; unit < shape.units; unit += T::traits.lanes) {
        typename T::Floats carried = T::load(hidden + pitch + unit);
        const auto sums = activated<T>(cell, work.from_input + unit, work.from_hidden + unit, pitch);
        const auto result = cell.template step<T>(sums, carried);
        T::store(hidden + pitch + unit, carried);
        T::store(hidden + unit, result);
        store_before<T>(output + unit, result, output + shape.units);
      }
    });
  }

  template <simd::Target T, RecurrentCell Cell>
  TYNE_INLINE static CellSums<T> activated(const Cell& cell, const float* from_input, const float* from_hidden,
                                           std::ptrdiff_t pitch) {
    CellSums<T> sums;
    TYNE_UNROLL
    for (auto& sum : sums) sum = typename T::Floats(0.0F);
    simd::unroll<Cell::gates>([&](int gate) TYNE_INLINE_LAMBDA {
      sums[gate] = T::load(from_hidden + gate * pitch);
      auto& sum = sums[Cell::input_sum(gate)];
      sum = sum + T::load(from_input + gate * pitch);
      sums[gate] = cell.template activate<T>(gate, sums[gate]);
    });
    return sums;
  }

  template <simd::Target T>
  TYNE_INLINE void run_on_codes(const Buffers& buffers) const {
    const Workspace<T, std::int32_t> work = workspace<T, std::int32_t>(buffers);
    const Rescaler<T> rescale(codes.emitted);
    const Coder<T, std::uint8_t> coder(codes.output);
    const std::ptrdiff_t pitch = input.pitch();
    shape.for_each_step([&](std::ptrdiff_t batch, std::ptrdiff_t row) TYNE_INLINE_LAMBDA {
      std::int32_t* const state = work.state + 2 * batch * pitch;
      auto* const hidden = reinterpret_cast<std::uint8_t*>(state);
      std::uint8_t* const output = buffers.out<std::uint8_t>() + row * shape.units;
      work.weigh_input.of_codes(buffers.in<std::uint8_t>() + row * shape.features, 0, work.from_input);
      work.weigh_hidden.of_codes(hidden, codes.state_zero_point, work.from_hidden);
      update_cells<T>(codes.cell, pitch, work.from_input, work.from_hidden, state + pitch, work.emitted);
      for (int unit = 0; unit < shape.units; unit += 4 * T::traits.lanes) {
        simd::Widened<T> steps;
        TYNE_UNROLL
        for (int q = 0; q < 4; ++q) {
          const int first = unit + q * T::traits.lanes;
          steps[q] = first < pitch ? rescale(T::load(work.emitted + first)) : typename T::Ints(0);
        }
        const auto result = coder.encode(steps);
        T::store(hidden + unit, result ^ typename T::Bytes(codes.state_zero_point));
        store_before<T>(output + unit, result, output + shape.units);
      }
    });
  }

  /// The inner loop has a constant length and nothing overlaps, so the compiler vectorises it.
  template <simd::Target T>
  [[gnu::noinline]] static void update_cells(const gate_math::Cell cell, std::ptrdiff_t pitch,
                                             const std::int32_t* __restrict from_input,
                                             const std::int32_t* __restrict from_hidden,
                                             std::int32_t* __restrict carried, std::int32_t* __restrict emitted) {
    using namespace gate_math;
    for (std::ptrdiff_t first = 0; first < pitch; first += T::traits.lanes) {
      for (int lane = 0; lane < T::traits.lanes; ++lane) {
        const std::ptrdiff_t unit = first + lane;
        const auto sum = [&](int gate) TYNE_INLINE_LAMBDA {
          return accumulate(saturate(from_input[gate * pitch + unit]), from_hidden[gate * pitch + unit]);
        };
        carried[unit] = cell.update(carried[unit], logistic(sum(0)), logistic(sum(1)), tanh(sum(2), sum_bits));
        emitted[unit] = cell.emit(carried[unit], logistic(sum(3)));
      }
    }
  }
};

}  // namespace tyne::kernels
