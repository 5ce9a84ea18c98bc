// The reference loops of the recurrent cells.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tyne/kernels/recurrent/plan.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/recurrent/numbers.hpp"

namespace tyne::ops::recurrent {

template <Numbers N>
struct TimeStep {
  using Value = typename N::Value;
  using Sum = typename N::Sum;

  const N& numbers;
  const kernels::RecurrentWeights& weights;
  Signal<Value> input;
  Signal<Value> hidden;
  std::span<Sum> cells;  ///< what an LSTM's units carry
  Sum* sums;             ///< scratch for each unit of every gate
  Value* emitted;        ///< scratch for each unit
  std::span<Value> output;

  /// Gates i, f, g, o. The output gate peeps at the new cells, and the others at the old.
  void lstm() const {
    const bool is_coupled = !weights.input[0];
    const std::span<Sum> input_gate = is_coupled ? row(0) : gate(0);
    const std::span<Sum> forget = gate(1);
    const std::span<Sum> candidate = gate(2);
    for (std::size_t unit = 0; unit < cells.size(); ++unit) {
      const Sum kept = N::open(forget[unit]);
      const Sum admitted = is_coupled ? N::one - kept : N::open(input_gate[unit]);
      cells[unit] = numbers.update(cells[unit], admitted, kept, numbers.activate(candidate[unit]));
    }
    const std::span<Sum> output_gate = gate(3);
    const bool projects = static_cast<bool>(weights.projection[0]);
    std::transform(cells.begin(), cells.end(), output_gate.begin(), projects ? emitted : output.data(),
                   [&](Sum cell, Sum sum) { return numbers.emit(cell, N::open(sum)); });
    if (projects) numbers.project(output, weights.projection[0], weights.projection_bias[0], emitted);
  }

  /// Gates r, z, n. The reset applies after the recurrent weights.
  void gru() const {
    const std::span<Sum> reset = gate(0);
    const std::span<Sum> update = gate(1);
    const std::span<Sum> from_input = row(2);
    const std::span<Sum> from_hidden = row(3);
    numbers.add_product(from_input, 2, weights.input[2], weights.bias[2], input);
    numbers.add_product(from_hidden, 2, weights.recurrent[2], weights.recurrent_bias[2], hidden);
    for (std::size_t unit = 0; unit < output.size(); ++unit) {
      const Sum kept = N::open(update[unit]);
      const Sum candidate = numbers.activate(from_input[unit] + N::open(reset[unit]) * from_hidden[unit]);
      output[unit] = kept * hidden.values[unit] + (1 - kept) * candidate;
    }
  }

  void rnn() const {
    const std::span<Sum> all = gate(0);
    std::transform(all.begin(), all.end(), output.begin(), [&](Sum sum) { return numbers.activate(sum); });
  }

 private:
  /// Zeros for a gate's sums.
  [[nodiscard]] std::span<Sum> row(int index) const {
    const std::span<Sum> zeros(sums + index * cells.size(), cells.size());
    std::fill(zeros.begin(), zeros.end(), Sum{0});
    return zeros;
  }

  /// A gate's sums, ready for its activation. Normalising would undo a bias, so that then comes last.
  [[nodiscard]] std::span<Sum> gate(int index) const {
    const std::span<Sum> result = row(index);
    const Rows& gain = weights.gain[index];
    numbers.add_product(result, index, weights.input[index], gain ? Rows{} : weights.bias[index], input);
    numbers.add_product(result, index, weights.recurrent[index], weights.recurrent_bias[index], hidden);
    for (int unit = 0; weights.peephole[index] && unit < std::ssize(result); ++unit) {
      result[unit] = numbers.add_peephole(result[unit], index, weights.peephole[index], unit, cells[unit]);
    }
    if (gain) N::normalize(result, gain, weights.bias[index]);
    return result;
  }
};

/// The scratch is a step's sums, what it emits, and a vector of codes. The state is every batch's cells, and
/// then every batch's hidden values.
template <Numbers N>
constexpr kernels::Needs needs_of_steps(const kernels::RecurrentShape& shape, int outputs) {
  constexpr std::size_t sum = sizeof(typename N::Sum);
  constexpr std::size_t value = sizeof(typename N::Value);
  const std::size_t codes = std::max({outputs, shape.features, shape.units});
  return {.scratch_bytes = shape.units * (kernels::most_gates * sum + value) + codes,
          .state_bytes = shape.batches * (shape.units * sum + outputs * value)};
}

template <Numbers N, void (TimeStep<N>::*Advance)() const>
void run_steps(const Call& call, const kernels::RecurrentShape& shape, const kernels::RecurrentWeights& weights,
               N numbers) {
  using Value = typename N::Value;
  using Sum = typename N::Sum;
  const Quantization& steps = call.input().quantization;
  const std::size_t units = shape.units;
  const std::size_t outputs = call.output().shape.back();
  auto* const sums = reinterpret_cast<Sum*>(call.scratch);
  auto* const emitted = reinterpret_cast<Value*>(sums + kernels::most_gates * units);
  numbers.codes = reinterpret_cast<std::int8_t*>(emitted + units);
  auto* const cells = reinterpret_cast<Sum*>(call.state);
  shape.for_each_step([&](std::size_t batch, std::size_t row) {
    Value* const kept = reinterpret_cast<Value*>(cells + shape.batches * units) + batch * outputs;
    const TimeStep<N> step{.numbers = numbers,
                           .weights = weights,
                           .input = {call.in<Value>() + row * shape.features, steps.scale, steps.zero_point},
                           .hidden = numbers.recall({kept, outputs}),
                           .cells = {cells + batch * units, units},
                           .sums = sums,
                           .emitted = emitted,
                           .output = {call.out<Value>() + row * outputs, outputs}};
    (step.*Advance)();
    numbers.keep(step.output, kept);
  });
}

}  // namespace tyne::ops::recurrent
