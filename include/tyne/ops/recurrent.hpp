// LSTM, GRU and plain RNN layers.
//
// The inputs are the activations, [batch, features] or [batch, time, features], and then:
//   input weights      [gates * units, features]
//   recurrent weights  [gates * units, outputs], or [gates * units] for a diagonal
//   peephole weights   [(gates - 1) * units], with `peephole`; the candidate has none
//   gain               [gates * units], with `layer_norm`
//   projection         [outputs, units], with `projection`; without, there is an output for each unit
//   bias               [gates * units], optional
//   a second bias      optional: a GRU's recurrent bias, or the projection's
// An LSTM's gates are i, f, g, o, and a GRU's r, z, n, as in PyTorch. The output is the hidden state of every step.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tyne/kernels/recurrent/pack.hpp"
#include "tyne/ops/call.hpp"
#include "tyne/ops/recurrent/cells.hpp"
#include "tyne/ops/recurrent/operands.hpp"

namespace tyne::ops {

struct Recurrent {
  using Kind = kernels::CellKind;
  static constexpr Arity arity{3, 22};
  static constexpr bool stateful = true;
  static constexpr bool has_weights = true;

  Kind kind = Kind::lstm;
  Nonlinearity activation = Nonlinearity::tanh;
  bool time_major = false;        ///< the input and the output are [time, batch, ...]
  bool backward = false;          ///< steps run from the last time to the first
  bool separate_gates = false;    ///< each gate has a tensor of its own, wherever one would hold all
  bool asymmetric_input = false;  ///< floats get a zero point when they are quantised for 8-bit weights

  // Of an LSTM. A clip of zero is none.
  bool coupled_gates = false;  ///< the input gate has no weights, and is 1 - f
  bool peephole = false;
  bool layer_norm = false;
  bool projection = false;
  float cell_clip = 0;
  float projection_clip = 0;

  // Of an int8 LSTM. A scale of zero stands for the output's scale and zero point.
  int cell_bits = 4;                                     ///< integer bits of the 16-bit cell
  std::array<float, kernels::most_gates> gate_scales{};  ///< of the sums, with `layer_norm`
  float hidden_scale = 0;                                ///< of what the units emit
  int hidden_zero_point = 0;
  float state_scale = 0;  ///< of the output's codes, as the projection writes and the next step reads them
  int state_zero_point = 0;

  [[nodiscard]] constexpr std::string_view name() const {
    constexpr std::array<std::string_view, 3> names{"lstm", "gru", "rnn"};
    return names[static_cast<std::size_t>(kind)];
  }

  constexpr void describe(auto&& field) const {
    field("activation", activation);
    field("time_major", time_major);
    field("backward", backward);
    field("separate_gates", separate_gates);
    field("asymmetric_input", asymmetric_input);
    field("coupled_gates", coupled_gates);
    field("peephole", peephole);
    field("layer_norm", layer_norm);
    field("projection", projection);
    field("cell_clip", cell_clip);
    field("projection_clip", projection_clip);
    field("cell_bits", cell_bits);
    field("gate_scales", gate_scales);
    field("hidden_scale", hidden_scale);
    field("hidden_zero_point", hidden_zero_point);
    field("state_scale", state_scale);
    field("state_zero_point", state_zero_point);
  }

  [[nodiscard]] constexpr recurrent::Layout layout() const {
    return {kind, separate_gates, coupled_gates, peephole, layer_norm, projection};
  }

  TYNE_WHEN_USED
  constexpr Status infer(Inputs inputs, Outputs outputs) const {
    TYNE_TRY(recurrent::check_activations(inputs[0], outputs[0]));
    const Shape& input = inputs[0].shape;
    if (input.rank != 2 && input.rank != 3) {
      return fail("the input must be [batch,features] or [batch,time,features], but is ", input);
    }
    if (!(cell_clip >= 0 && projection_clip >= 0)) return fail("a clip must be positive, or zero for none");
    if (kind != Kind::lstm && (has_extras() || cell_clip > 0 || inputs[0].type != DataType::float32)) {
      return fail("only an LSTM has int8, coupled gates, peepholes, layer normalisation, a projection or a clip");
    }
    if (inputs[0].type != DataType::float32) TYNE_TRY(check_integer_options());
    TYNE_TRY(layout().check(inputs));
    outputs[0].shape = input;
    outputs[0].shape[input.rank - 1] = layout().outputs(inputs);
    const kernels::RecurrentShape shape = shape_of({inputs, outputs});
    // The state and the scratch.
    return check_size({DataType::float32, {shape.batches, 8, std::max(shape.units, outputs[0].shape.back())}});
  }

  [[nodiscard]] constexpr std::int64_t multiply_adds(const Site& site) const {
    std::int64_t per_step = 0;
    layout().for_each_role(site.inputs.size(), [&](const recurrent::Role& role, std::size_t position) {
      for (const TensorInfo& weights : site.inputs.subspan(position, layout().tensors(role))) {
        if (role.use != recurrent::Use::bias) per_step += weights.size();
      }
    });
    return per_step * (site.input().size() / site.input().shape.back());
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Needs reference_needs(const Site& site) const {
    const int outputs = site.output().shape.back();
    return site.is_float() ? recurrent::needs_of_steps<recurrent::Reals<>>(shape_of(site), outputs)
                           : recurrent::needs_of_steps<recurrent::Integers<>>(shape_of(site), outputs);
  }

  template <recurrent::Numbers OnReals = recurrent::Reals<>, recurrent::Numbers OnCodes = recurrent::Integers<>>
  TYNE_INLINE void reference(const Call& call) const {
    using recurrent::run_steps, recurrent::TimeStep;
    const kernels::RecurrentShape shape = shape_of(call);
    const kernels::RecurrentWeights weights = layout().weights(call);
    if (!call.is_float()) return run_steps<OnCodes, &TimeStep<OnCodes>::lstm>(call, shape, weights, integers(call));
    const OnReals reals{activation, asymmetric_input, cell_clip, projection_clip};
    switch (kind) {
      case Kind::lstm: return run_steps<OnReals, &TimeStep<OnReals>::lstm>(call, shape, weights, reals);
      case Kind::gru: return run_steps<OnReals, &TimeStep<OnReals>::gru>(call, shape, weights, reals);
      case Kind::rnn: return run_steps<OnReals, &TimeStep<OnReals>::rnn>(call, shape, weights, reals);
    }
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Kernel kernel(const Site& site, const simd::Traits& target) const {
    if (!site.constant_parameters || !is_plain(site)) return {};
    if (!sweeps(site)) {
      const kernels::Stepwise chosen = stepwise(site, target);
      return chosen.fits() ? kernels::Kernel{chosen} : kernels::Kernel{};
    }
    const kernels::RecurrentPlan plan = sweep_plan(site, target);
    if (!plan.fits()) return {};
    if (kind == Kind::gru) return kernels::Recurrent<kernels::GruCell>{plan};
    return kernels::Recurrent<kernels::LstmCell>{plan, {cell_clip}};
  }

  TYNE_WHEN_USED
  TYNE_INLINE void pack(const Call& call, const simd::Traits& target, std::byte* packed) const {
    const kernels::RecurrentWeights weights = layout().weights(call);
    if (!sweeps(call)) return pack_stepwise(call, stepwise(call, target), weights, packed);
    const kernels::RecurrentPlan plan = sweep_plan(call, target);
    if (kind == Kind::gru) return kernels::RecurrentPacker<kernels::GruCell>(plan, weights, packed).pack();
    kernels::RecurrentPacker<kernels::LstmCell>(plan, weights, packed).pack();
  }

 private:
  [[nodiscard]] constexpr bool has_extras() const { return coupled_gates || peephole || layer_norm || projection; }

  [[nodiscard]] constexpr kernels::RecurrentShape shape_of(const Site& site) const {
    const Shape& input = site.input().shape;
    const bool has_time = input.rank == 3;
    return {.batches = input[has_time && time_major ? 1 : 0],
            .steps = has_time ? input[time_major ? 0 : 1] : 1,
            .features = input.back(),
            .units = layout().units(site.inputs),
            .time_major = time_major,
            .backward = backward};
  }

  [[nodiscard]] constexpr Status check_integer_options() const {
    if (activation != Nonlinearity::tanh)
      return fail("on int8 the activation must be tanh, not ", tyne::name_of(activation));
    if (cell_bits < 0 || cell_bits > kernels::gate_math::Cell::most_bits) {
      return fail("the cell must have 0 to 6 integer bits, not ", cell_bits);
    }
    TYNE_TRY(check_quantization({DataType::int8, {}, {hidden_scale, hidden_zero_point}}));
    TYNE_TRY(check_quantization({DataType::int8, {}, {state_scale, state_zero_point}}));
    for (int gate = coupled_gates ? 1 : 0; layer_norm && gate < kernels::most_gates; ++gate) {
      if (!recurrent::is_scale(gate_scales[gate])) return fail("layer normalisation needs a scale for gate ", gate);
    }
    return {};
  }

  [[nodiscard]] constexpr Quantization state_steps(const TensorInfo& output) const {
    return state_scale > 0 ? Quantization{state_scale, state_zero_point} : output.quantization;
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr recurrent::Integers<> integers(const Site& site) const {
    constexpr float fixed = kernels::gate_math::sum_scale;
    const Quantization& output = site.output().quantization;
    const Quantization hidden = hidden_scale > 0 ? Quantization{hidden_scale, hidden_zero_point} : output;
    const Quantization state = state_steps(site.output());
    const CodeRange cell = clip_range(cell_clip, 0x1p-15F * static_cast<float>(1 << cell_bits), DataType::int16);
    return {.sum_scales = layer_norm ? gate_scales : std::array{fixed, fixed, fixed, fixed},
            .cells = {cell_bits, static_cast<int>(cell.low), static_cast<int>(cell.high)},
            .emitted_scale = hidden.scale,
            // TensorFlow Lite has this sign on the way to a projection, where it only moves the point of saturation.
            .emitted_zero_point = projection ? -hidden.zero_point : hidden.zero_point,
            .state_scale = state.scale,
            .state_zero_point = state.zero_point,
            .projected = clip_range(projection_clip, output.scale, DataType::int8)};
  }

  /// Around code zero, whatever the zero point. A clip of less than a step is none.
  static constexpr CodeRange clip_range(float clip, float scale, DataType type) {
    const CodeRange all = code_range(type);
    const auto limit = static_cast<std::int32_t>(std::min(clip / scale, static_cast<float>(all.high)));
    return limit > 0 ? CodeRange{-limit, limit} : all;
  }

  /// Whether a kernel has these options and weights.
  [[nodiscard]] constexpr bool is_plain(const Site& site) const {
    const bool has_function =
        kind == Kind::rnn ? kernels::has_vector_form(activation) : activation == Nonlinearity::tanh;
    const Inputs matrices = site.inputs.subspan(1, 2 * layout().tensors(layout().roles()[0]));
    return has_function && !has_extras() &&
           std::all_of(matrices.begin(), matrices.end(), [&](const TensorInfo& matrix) {
             return matrix.shape.rank == 2 && matrix.type == matrices[0].type;
           });
  }

  [[nodiscard]] constexpr bool sweeps(const Site& site) const {
    return kind != Kind::rnn && site.inputs[1].type == DataType::float32;
  }

  [[nodiscard]] constexpr kernels::RecurrentPlan sweep_plan(const Site& site, const simd::Traits& target) const {
    return {shape_of(site), kernels::RecurrentTile::of(target, std::popcount(layout().gates()))};
  }

  TYNE_WHEN_USED
  [[nodiscard]] constexpr kernels::Stepwise stepwise(const Site& site, const simd::Traits& target) const {
    const kernels::RecurrentShape shape = shape_of(site);
    const auto matrix = [&](int columns) {
      return kernels::MatrixPlan{kernels::number_format(site.input(), site.inputs[1]),
                                 target.operand,
                                 target.lanes,
                                 std::popcount(layout().gates()),
                                 shape.units,
                                 columns};
    };
    kernels::Stepwise chosen{
        shape, matrix(shape.features), matrix(shape.units), {kind, activation, cell_clip, asymmetric_input}};
    if (site.is_float()) return chosen;
    const recurrent::Integers<> numbers = integers(site);
    chosen.codes = {numbers.cells, numbers.to_emitted(),
                    kernels::Codes::of({DataType::int8, {}, {numbers.emitted_scale, numbers.emitted_zero_point}}),
                    static_cast<std::uint8_t>(numbers.state_zero_point)};
    return chosen;
  }

  TYNE_WHEN_USED
  void pack_stepwise(const Call& call, const kernels::Stepwise& chosen, const kernels::RecurrentWeights& weights,
                     std::byte* packed) const {
    const auto add = [&](const kernels::MatrixPlan& plan, const Quantization& values, const kernels::GateRows& matrix,
                         const kernels::GateRows& bias) {
      kernels::MatrixPacker(plan, values, packed).pack([&](int gate) {
        return kernels::MatrixGroup{matrix[gate], bias[gate], kernels::gate_math::sum_scale};
      });
      packed += plan.bytes();
    };
    add(chosen.input, call.input().quantization, weights.input, weights.bias);
    add(chosen.recurrent, state_steps(call.output()), weights.recurrent, weights.recurrent_bias);
  }
};

}  // namespace tyne::ops
