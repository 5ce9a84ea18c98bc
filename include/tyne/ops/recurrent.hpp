// LSTM and GRU layers in float32, with PyTorch's layout of weights.
//
// The inputs are the activations, [batch, features] or [batch, time, features]; the input weights,
// [gates * units, features]; the recurrent weights, [gates * units, units]; and the optional biases,
// [gates * units]. The output is the hidden state after every step.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>

#include "tyne/kernels/recurrent/pack.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/unary.hpp"

namespace tyne::ops {

namespace cell {

/// One gate of one unit before its activation. Each part includes its bias.
struct Gate {
  float from_input;
  float from_hidden;

  [[nodiscard]] float sum() const { return from_input + from_hidden; }
  [[nodiscard]] float opening() const { return function::Logistic::on_float(sum()); }
};

/// Gates in the order i, f, g, o, and one bias.
struct Lstm {
  using Tuned = kernels::LstmCell;
  static constexpr std::size_t biases = 1;

  static float step(const std::array<Gate, Tuned::gates>& gates, float& cell) {
    const auto& [input, forget, candidate, output] = gates;
    cell = forget.opening() * cell + input.opening() * std::tanh(candidate.sum());
    return output.opening() * std::tanh(cell);
  }
};

/// Gates in the order r, z, n; an input bias, then a recurrent bias. The reset applies after the recurrent weights.
struct Gru {
  using Tuned = kernels::GruCell;
  static constexpr std::size_t biases = 2;

  static float step(const std::array<Gate, Tuned::gates>& gates, float& hidden) {
    const auto& [reset, update, candidate] = gates;
    const float kept = update.opening();
    hidden = kept * hidden + (1 - kept) * std::tanh(candidate.from_input + reset.opening() * candidate.from_hidden);
    return hidden;
  }
};

}  // namespace cell

/// `step` returns a unit's new hidden state, and updates the one value that it carries from step to step.
template <class C>
concept Cell = kernels::RecurrentCell<typename C::Tuned> &&
               requires(const std::array<cell::Gate, C::Tuned::gates>& gates, float& carried) {
                 { C::biases } -> std::convertible_to<std::size_t>;
                 { C::step(gates, carried) } -> std::same_as<float>;
               };

template <Cell C>
struct Recurrent {
  static constexpr std::string_view name = C::Tuned::name;
  static constexpr Arity arity{3, 3 + C::biases};
  static constexpr bool stateful = true;
  static constexpr bool has_weights = true;

  static constexpr Status infer(Inputs inputs, Outputs outputs) {
    if (outputs[0].type != DataType::float32) return fail(outputs[0].type, " is not supported, only float32");
    for (const TensorInfo& operand : inputs) TYNE_TRY(check_same_type(outputs[0], operand));
    const Shape& input = inputs[0].shape;
    const Shape& recurrent = inputs[2].shape;
    if (input.rank != 2 && input.rank != 3) {
      return fail("the input must be [batch,features] or [batch,time,features], but is ", input);
    }
    if (recurrent.rank != 2 || recurrent[0] != std::int64_t{gate_count} * recurrent[1]) {
      return fail("the recurrent weights must be [", gate_count, "*units,units], but are ", recurrent);
    }
    if (const Shape wanted{recurrent[0], input.back()}; inputs[1].shape != wanted) {
      return fail("the input ", input, " and the recurrent weights ", recurrent, " need input weights ", wanted,
                  ", not ", inputs[1].shape);
    }
    for (const TensorInfo& bias : inputs.subspan(3)) {
      if (bias.shape != Shape{recurrent[0]}) {
        return fail("the recurrent weights ", recurrent, " need a bias [", recurrent[0], "], not ", bias.shape);
      }
    }
    outputs[0].shape = input;
    outputs[0].shape[input.rank - 1] = recurrent[1];
    return {};
  }

  /// For each batch, the hidden state and then what the units carry.
  static constexpr kernels::Needs reference_needs(const Site& site) {
    const kernels::RecurrentShape shape = shape_of(site);
    return {.state_bytes = 2 * sizeof(float) * shape.batches * shape.units};
  }

  static void reference(const Call& call) {
    const auto [batches, steps, features, units] = shape_of(call);
    const kernels::RecurrentWeights weights = weights_of(call);
    const auto* input = call.in<float>();
    auto* output = call.out<float>();
    for (std::ptrdiff_t batch = 0; batch < batches; ++batch) {
      float* const hidden = reinterpret_cast<float*>(call.state) + 2 * batch * units;
      float* const carried = hidden + units;
      for (int step = 0; step < steps; ++step, input += features, output += units) {
        for (int unit = 0; unit < units; ++unit) {
          std::array<cell::Gate, gate_count> gates{};
          for (int row = unit; cell::Gate & gate : gates) {
            gate = {weigh(input, features, weights.input, weights.input_bias, row),
                    weigh(hidden, units, weights.recurrent, weights.recurrent_bias, row)};
            row += units;
          }
          output[unit] = C::step(gates, carried[unit]);
        }
        std::copy_n(output, units, hidden);
      }
    }
  }

  static constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& target) {
    const kernels::RecurrentPlan plan = plan_for(site, target);
    if (!site.constant_parameters || !plan.fits()) return {};
    return kernels::Recurrent<typename C::Tuned>{plan};
  }

  static void pack(const Call& call, const simd::Traits& target, std::byte* packed) {
    kernels::RecurrentPacker<typename C::Tuned>(plan_for(call, target), weights_of(call), packed).pack();
  }

 private:
  static constexpr int gate_count = C::Tuned::gates;

  static constexpr kernels::RecurrentShape shape_of(const Site& site) {
    const Shape& input = site.input().shape;
    return {.batches = input[0],
            .steps = input.rank == 3 ? input[1] : 1,
            .features = input.back(),
            .units = site.output().shape.back()};
  }

  static constexpr kernels::RecurrentPlan plan_for(const Site& site, const simd::Traits& target) {
    return {shape_of(site), kernels::RecurrentTile::of(target, gate_count)};
  }

  static kernels::RecurrentWeights weights_of(const Call& call) {
    return {call.in<float>(1), call.in<float>(2), call.optional_in<float>(3), call.optional_in<float>(4)};
  }

  static float weigh(const float* values, int count, const float* weights, const float* bias, std::ptrdiff_t row) {
    return std::inner_product(values, values + count, weights + row * count, bias != nullptr ? bias[row] : 0.0F);
  }
};

using Lstm = Recurrent<cell::Lstm>;
using Gru = Recurrent<cell::Gru>;

}  // namespace tyne::ops
