#include "support/recurrent.hpp"

#include "examples/example.hpp"

namespace tyne::test {
namespace {

using Drawn = std::optional<Example>;
using Kind = ops::Recurrent::Kind;

DataType matrices_for(Random& random, const AnyTensor& x) {
  return x.info().type == DataType::int8 || random.one_in(3) ? DataType::int8 : DataType::float32;
}

/// The sign bit is left out: it would turn a rounding error of an earlier layer into a whole step.
Nonlinearity function(Random& random) {
  using enum Nonlinearity;
  return random.pick({none, relu, relu_n1_to_1, relu6, tanh, logistic});
}

void draw_lstm_options(Random& random, ops::Recurrent& op) {
  op.cell_clip = random.pick({0.0F, 0.6F, 10.0F});
  op.cell_bits = random.between(0, 6);
  if (random.one_in(2)) return;
  op.coupled_gates = random.one_in(2);
  op.peephole = random.one_in(2);
  op.layer_norm = random.one_in(2);
  op.projection = random.one_in(2);
  op.projection_clip = random.pick({0.0F, 0.4F});
  for (float& scale : op.gate_scales) scale = random.power_of_two(-13, -10);
  op.hidden_scale = random.power_of_two(-8, -6);
  op.hidden_zero_point = random.between(-128, 127);
  op.state_scale = random.power_of_two(-8, -6);
  op.state_zero_point = random.between(-128, 127);
}

template <Kind kind>
Drawn cell(Random& random, const AnyTensor& x) {
  if (x.info().shape.rank != 2 && x.info().shape.rank != 3) return std::nullopt;
  const bool is_float = x.info().type == DataType::float32;
  ops::Recurrent op{.kind = kind,
                    .time_major = random.one_in(2),
                    .backward = random.one_in(3),
                    .separate_gates = random.one_in(2),
                    .asymmetric_input = random.one_in(2)};
  if (is_float && (kind == Kind::rnn || random.one_in(4))) op.activation = function(random);
  if (kind == Kind::lstm) draw_lstm_options(random, op);
  const DataType matrices = matrices_for(random, x);
  return recurrent_layer(random, op, x, matrices, is_float && random.one_in(6));
}

Drawn svdf(Random& random, const AnyTensor& x) {
  if (x.info().shape.rank != 2) return std::nullopt;
  const ops::Svdf op{.rank = random.between(1, 3),
                     .activation = x.info().type == DataType::float32 ? function(random) : Nonlinearity::none,
                     .asymmetric_input = random.one_in(2),
                     .memory_scale = random.power_of_two(-13, -9)};
  return svdf_layer(random, op, x, matrices_for(random, x));
}

Drawn delay_line(Random& random, const AnyTensor& x) {
  return Example{ops::DelayLine{random.between(0, 5)}, {x}, x.info()};
}

}  // namespace

std::vector<Drawer> recurrent_drawers() {
  return {cell<Kind::lstm>, cell<Kind::gru>, cell<Kind::rnn>, svdf, delay_line};
}

}  // namespace tyne::test
