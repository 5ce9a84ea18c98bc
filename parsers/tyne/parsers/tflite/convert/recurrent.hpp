// Recurrent operators. Their state tensors give only scales: the state is in the operator, and follows the input's
// batch.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite::convert {

inline Nonlinearity nonlinearity(Source& source, format::Clamp clamp) {
  // The format's functions are Tyne's first ones.
  const auto index = static_cast<std::uint8_t>(clamp);
  if (index <= static_cast<int>(format::Clamp::SignBit)) return Nonlinearity{index};
  source.refuse("activation ", int{index}, " is not supported");
  return {};
}

/// Where the file has the operands of one direction of a layer.
struct Direction {
  std::size_t weights;
  std::size_t state;
  std::size_t gains = 0;  ///< zero for none
};

/// An operator and its weights.
struct Cell {
  ops::Recurrent op;
  std::vector<ValueId> weights{};

  [[nodiscard]] std::vector<ValueId> operands(ValueId input) const {
    std::vector<ValueId> all{input};
    all.insert(all.end(), weights.begin(), weights.end());
    return all;
  }
};

template <class Table>
Cell rnn_cell(Source& source, const Table& table, const Direction& at) {
  source.state(at.state);
  return {{.kind = ops::Recurrent::Kind::rnn,
           .activation = nonlinearity(source, table.clamp()),
           .asymmetric_input = table.asymmetric()},
          {source.input(at.weights), source.input(at.weights + 1), source.input(at.weights + 2)}};
}

inline void read_lstm_scales(Source& source, ops::Recurrent& op, const Quantization& state, const Quantization& cell) {
  if (count_of(source.operation().intermediates()) != 5) {
    return source.refuse("an int8 LSTM needs 5 intermediate tensors; the form with 8-bit gates is not supported");
  }
  const float bits = std::log2(cell.scale) + 15;
  if (!(std::abs(bits - std::round(bits)) < 1e-3F)) return source.refuse("the cell's scale must be a power of two");
  op.cell_bits = static_cast<int>(std::round(bits));
  for (std::size_t gate = op.coupled_gates ? 1 : 0; op.layer_norm && gate < op.gate_scales.size(); ++gate) {
    op.gate_scales[gate] = source.intermediate(gate).quantization.scale;
  }
  const Quantization hidden = source.intermediate(4).quantization;
  if (!hidden.per_tensor() || !state.per_tensor()) return source.refuse("the hidden state needs one scale");
  op.hidden_scale = hidden.scale;
  op.hidden_zero_point = hidden.zero_point;
  op.state_scale = state.scale;
  op.state_zero_point = state.zero_point;
}

/// The file has 4 input weights, 4 recurrent weights, 3 peepholes, 4 biases, the projection and its bias.
template <class Table>
Cell lstm_cell(Source& source, const Table& table, const Direction& at) {
  Cell cell{{.activation = nonlinearity(source, table.clamp()),
             .separate_gates = true,
             .asymmetric_input = table.asymmetric(),
             .coupled_gates = !source.has(at.weights),
             .cell_clip = table.cell_clip(),
             .projection_clip = table.projection_clip()}};
  // Each gate has its weights, except the input gate if it is coupled.
  const auto take_gates = [&](std::size_t first, std::size_t count) {
    for (std::size_t gate = cell.op.coupled_gates ? 1 : 0; gate < count; ++gate) {
      cell.weights.push_back(source.input(first + gate));
    }
  };
  cell.op.peephole = source.has(at.weights + 9);
  cell.op.layer_norm = at.gains > 0 && source.has(at.gains + 1);
  cell.op.projection = source.has(at.weights + 15);
  take_gates(at.weights, 4);
  take_gates(at.weights + 4, 4);
  if (cell.op.peephole) take_gates(at.weights + 8, 3);
  if (cell.op.layer_norm) take_gates(at.gains, 4);
  if (cell.op.projection) cell.weights.push_back(source.input(at.weights + 15));
  take_gates(at.weights + 11, 4);
  if (source.has(at.weights + 16)) cell.weights.push_back(source.input(at.weights + 16));

  const TensorInfo state = source.state(at.state);
  const TensorInfo carried = source.state(at.state + 1);
  if (source.info(source.input(0)).type == DataType::int8) {
    read_lstm_scales(source, cell.op, state.quantization, carried.quantization);
  }
  return cell;
}

template <class Table>
void emit_cell(Source& source, const Table& table, Cell cell) {
  if constexpr (requires { table.time_major(); }) cell.op.time_major = table.time_major();
  source.emit(cell.op, cell.operands(source.input(0)));
}

template <class Table>
void rnn(Source& source) {
  const auto& table = source.attributes<Table>();
  emit_cell(source, table, rnn_cell(source, table, {.weights = 1, .state = 4}));
}

template <class Table>
void lstm(Source& source) {
  const auto& table = source.attributes<Table>();
  if constexpr (requires { table.is_basic(); }) {
    if (table.is_basic() != 0) return source.refuse("the basic kernel is not supported, only the full one");
  }
  emit_cell(source, table, lstm_cell(source, table, {.weights = 1, .state = 18, .gains = 20}));
}

/// Joins the weights for a second input to those for the first. They are floats then, as their scales differ.
inline void join_auxiliary(Source& source, Cell& cell, std::size_t first, std::size_t gates) {
  const auto as_floats = [&](ValueId id) {
    if (source.info(id).type == DataType::uint8) source.refuse("a second input cannot have uint8 weights");
    return source.info(id).type == DataType::int8 ? source.add(ops::Dequantize{}, {id}, {}) : id;
  };
  for (std::size_t gate = cell.op.coupled_gates ? 1 : 0, index = 0; gate < gates; ++gate, ++index) {
    ValueId& weights = cell.weights[index];
    weights = source.add(ops::Concat{}, {as_floats(weights), as_floats(source.input(first + gate))});
  }
}

/// A second input joins the first if it has weights. Otherwise the backward direction reads it instead.
template <class Table>
void emit_both_ways(Source& source, const Table& table, std::array<Cell, 2> cells, std::size_t second_input,
                    std::size_t gates) {
  std::array inputs{source.input(0), source.input(0)};
  if (source.has(second_input + gates)) {
    inputs.fill(source.add(ops::Concat{}, {source.input(0), source.input(second_input)}));
    for (std::size_t way = 0; way < 2; ++way) join_auxiliary(source, cells[way], second_input + 1 + way * gates, gates);
  } else if (source.has(second_input)) {
    inputs[1] = source.input(second_input);
  }
  std::vector<ValueId> results;
  for (std::size_t way = 0; way < 2; ++way) {
    cells[way].op.time_major = table.time_major();
    cells[way].op.backward = way == 1;
    results.push_back(source.add(cells[way].op, cells[way].operands(inputs[way])));
  }
  if (table.merge()) results = {source.add(ops::Concat{}, results)};
  for (std::size_t position = 0; position < results.size(); ++position) source.yield(results[position], position);
}

inline void two_way_rnn(Source& source) {
  const auto& table = source.attributes<format::TwoWayRnn>();
  emit_both_ways(
      source, table,
      {rnn_cell(source, table, {.weights = 1, .state = 4}), rnn_cell(source, table, {.weights = 5, .state = 8})}, 9, 1);
}

inline void two_way_lstm(Source& source) {
  const auto& table = source.attributes<format::TwoWayLstm>();
  if (source.info(source.input(0)).type != DataType::float32) return source.refuse("the input must be float32");
  emit_both_ways(
      source, table,
      {lstm_cell(source, table, {.weights = 1, .state = 35}), lstm_cell(source, table, {.weights = 18, .state = 37})},
      39, 4);
}

inline void svdf(Source& source) {
  const auto& table = source.attributes<format::Svdf>();
  ops::Svdf op{table.rank(), nonlinearity(source, table.clamp()), table.asymmetric(),
               source.state(4).quantization.scale};
  // On int8, TensorFlow Lite insists on a ReLU and leaves it to the output's range.
  const bool is_integer = source.info(source.input(0)).type == DataType::int8;
  if (is_integer && op.activation == Nonlinearity::relu) op.activation = Nonlinearity::none;
  std::vector operands{source.input(0), source.input(1), source.input(2)};
  if (source.has(3)) operands.push_back(source.input(3));
  source.emit(op, operands);
}

inline constexpr auto recurrent_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({
      {BIDIRECTIONAL_SEQUENCE_LSTM, "lstm", two_way_lstm},
      {BIDIRECTIONAL_SEQUENCE_RNN, "rnn", two_way_rnn},
      {LSTM, "lstm", lstm<format::Lstm>},
      {RNN, "rnn", rnn<format::Rnn>},
      {SVDF, "svdf", svdf},
      {UNIDIRECTIONAL_SEQUENCE_LSTM, "lstm", lstm<format::SequenceLstm>},
      {UNIDIRECTIONAL_SEQUENCE_RNN, "rnn", rnn<format::SequenceRnn>},
  });
}();

}  // namespace tyne::tflite::convert
