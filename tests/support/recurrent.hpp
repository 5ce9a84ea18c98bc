// Random recurrent layers whose gates do not all saturate, and whose rounding errors do not grow from step to step.
#pragma once

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "examples/example.hpp"

namespace tyne::test {

/// Hidden states are quantised as they run, and a last bit of difference can move a code by one.
inline constexpr float hybrid_tolerance = 0.03F;

/// Values up to 1 / sqrt(columns), in any type that weights can have.
inline AnyTensor recurrent_weights(Random& random, DataType type, const Shape& shape) {
  const float limit = shape.rank == 2 ? 1 / std::sqrt(static_cast<float>(shape[1])) : 1;
  if (type == DataType::int32) return random.tensor({type, shape});
  if (type != DataType::float32) {
    const float bits = std::log2(limit / static_cast<float>(code_range(type).high));
    if (type == DataType::int8 && random.one_in(3)) {
      return random.tensor({type, shape, {.scales = random.scales(shape[0], bits - 1, bits)}});
    }
    return random.tensor({type, shape, {random.power_of_two(bits - 1, bits)}});
  }
  AnyTensor weights({type, shape});
  for (float& weight : std::span(static_cast<float*>(weights.data()), shape.size())) {
    weight = random.uniform(-limit, limit);
  }
  return weights;
}

/// Draws the weights that an operator's options call for. `matrices` is float32 or int8.
inline Example recurrent_layer(Random& random, const ops::Recurrent& op, const AnyTensor& x, DataType matrices,
                               bool diagonal = false) {
  using ops::recurrent::Use;
  using W = kernels::RecurrentWeights;
  const bool is_integer = x.info().type == DataType::int8;
  const int units = op.layer_norm ? random.between(4, 33) : random.awkward();
  const int outputs = op.projection && !diagonal ? random.awkward() : units;
  Example example{op, {x}, random.info(x.info().type, {})};
  if (is_integer) example.output.quantization = {random.power_of_two(-8, -6), random.between(-30, 30)};
  if (!is_integer && matrices == DataType::int8) example.tolerance = hybrid_tolerance;

  const ops::recurrent::Layout layout = op.layout();
  for (const ops::recurrent::Role& role : layout.roles()) {
    if (role.use == Use::bias && random.one_in(5)) break;
    Shape shape{role.member == &W::projection_bias ? outputs : units * layout.gates_per_tensor(role)};
    if (role.member == &W::input) shape.push_back(x.info().shape.back());
    if (role.member == &W::recurrent && !diagonal) shape.push_back(outputs);
    if (role.member == &W::projection) shape = {outputs, units};
    DataType type = role.use == Use::bias ? DataType::float32 : matrices;
    if (is_integer && role.use != Use::matrix) type = role.use == Use::bias ? DataType::int32 : DataType::int16;
    for (int i = 0; i < layout.tensors(role); ++i) example.inputs.push_back(recurrent_weights(random, type, shape));
  }
  return example;
}

inline Example svdf_layer(Random& random, const ops::Svdf& op, const AnyTensor& x, DataType matrices) {
  const bool is_integer = x.info().type == DataType::int8;
  const int units = random.awkward();
  const int filters = units * op.rank;
  Example example{op, {x}, random.info(x.info().type, {})};
  example.inputs.push_back(recurrent_weights(random, matrices, {filters, x.info().shape.back()}));
  example.inputs.push_back(
      recurrent_weights(random, is_integer ? DataType::int16 : matrices, {filters, random.between(1, 4)}));
  if (random.one_in(4)) return example;
  example.inputs.push_back(recurrent_weights(random, is_integer ? DataType::int32 : DataType::float32, {units}));
  return example;
}

}  // namespace tyne::test
