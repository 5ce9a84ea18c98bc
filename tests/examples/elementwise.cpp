// Functions of one and two values, choices and conversions.
#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>

#include "examples/example.hpp"

namespace tyne::test {
namespace {

using ops::Binary;
using ops::BinaryKind;
using ops::Unary;
using ops::UnaryKind;

/// Drops leading axes and flattens others to 1.
Shape broadcastable(Random& random, const Shape& full) {
  Shape shape;
  for (int axis = random.one_in(2) ? 0 : random.between(0, full.rank); axis < full.rank; ++axis) {
    shape.push_back(random.one_in(4) ? 1 : full[axis]);
  }
  return shape;
}

/// Mostly no larger than `shape`, and now and then larger along an axis where that has 1.
Shape partner(Random& random, Shape shape) {
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape[axis] == 1 && random.one_in(4)) shape[axis] = random.between(2, 5);
  }
  return broadcastable(random, shape);
}

/// Calls `change` with a reference to each value.
void edit(AnyTensor& tensor, auto&& change) {
  with_storage(tensor.info().type, [&]<class T> {
    if constexpr (std::same_as<T, float> || (std::integral<T> && !std::same_as<T, bool>)) {
      for (T& value : std::span(static_cast<T*>(tensor.data()), tensor.info().size())) change(value);
    }
  });
}

Example draw_unary(UnaryKind kind, Random& random, const AnyTensor& x) {
  const Unary op{kind,
                 random.activation(),
                 random.uniform(-1, 2),
                 {random.uniform(-3, 0.5F), random.uniform(1, 3), random.between(2, 16), random.one_in(2)}};
  TensorInfo output = random.info(x.info().type, {});
  const bool is_sigmoid = kind == UnaryKind::tanh || kind == UnaryKind::logistic;
  if (is_sigmoid && output.type == DataType::int16 && !random.one_in(4)) output.quantization.scale = 0x1p-15F;
  if (kind == UnaryKind::relu && random.one_in(2)) output.quantization = x.info().quantization;
  return {op, {x}, output};
}

AnyTensor second_operand(BinaryKind kind, Random& random, const TensorInfo& info) {
  AnyTensor y = random.tensor(info);
  const int zero = info.quantization.zero_point;
  edit(y, [&]<class T>(T& value) {
    if (ops::divides(kind) && (value == T{0} || value == static_cast<T>(zero))) value = zero == 1 ? 2 : 1;
    if (kind == BinaryKind::right_shift) value = static_cast<T>(random.between(-1, 9));
    if (kind == BinaryKind::pow && (std::integral<T> || random.one_in(2))) value = static_cast<T>(random.between(0, 4));
  });
  return y;
}

Example draw_binary(BinaryKind kind, Random& random, const AnyTensor& x) {
  const DataType type = x.info().type;
  Binary op{kind};
  if (!op.gives_bools()) op.activation = random.activation();
  const auto narrower = [&](bool may_be) {
    return may_be && type == DataType::int16 && random.one_in(4) ? DataType::int8 : type;
  };
  TensorInfo second = random.info(narrower(kind == BinaryKind::prelu), partner(random, x.info().shape));
  TensorInfo output = random.info(op.gives_bools() ? DataType::boolean : narrower(kind == BinaryKind::mul), {});
  if (output.quantization && random.one_in(8)) output.quantization.scale *= random.power_of_two(-12, 8);
  if (second.type == type && output.type == type && random.one_in(2)) {
    second.quantization = output.quantization = x.info().quantization;
    op.by_shifts = (kind == BinaryKind::add || kind == BinaryKind::sub) && random.one_in(2);
    if (op.by_shifts) second.quantization.scale /= 8;
  }
  AnyTensor y = second_operand(kind, random, second);
  const bool takes_any_second = !ops::divides(kind) && kind != BinaryKind::pow && kind != BinaryKind::prelu;
  if (takes_any_second && random.one_in(3)) return {op, {y, x}, output, 1};
  return {op, {x, y}, output};
}

Example draw_select(Random& random, const AnyTensor& x) {
  const AnyTensor condition = random.tensor({DataType::boolean, partner(random, x.info().shape)});
  const AnyTensor other = random.tensor({x.info().type, broadcastable(random, x.info().shape), x.info().quantization});
  if (random.one_in(2)) return {ops::Select{}, {condition, x, other}, x.info(), 1};
  return {ops::Select{}, {condition, other, x}, x.info(), 2};
}

Example draw_quantize(Random& random, const AnyTensor& x) {
  TensorInfo output = random.info(random.pick({DataType::int8, DataType::uint8, DataType::int16}), {});
  const Shape& shape = x.info().shape;
  if (output.type == DataType::int16 && random.one_in(4))
    output.quantization.zero_point = random.between(-30000, 30000);
  if (x.info().type == DataType::float32 && shape.rank > 0 && random.one_in(8)) {
    const int axis = random.between(0, shape.rank - 1);
    output.quantization = {.scales = random.scales(shape[axis], -7, -2), .axis = axis};
  }
  return {ops::Quantize{}, {x}, output};
}

Example draw_cast(Random& random, const AnyTensor& x) {
  const auto type = static_cast<DataType>(random.between(0, static_cast<int>(DataType::boolean)));
  const TensorInfo output = random.info(random.one_in(3) ? DataType::float32 : type, {});
  const bool has_codes = ops::holds_codes(x.info()) || ops::holds_codes(output);
  return {ops::Cast{has_codes ? ops::Cast::Kind::codes : ops::Cast::Kind::values}, {x}, output};
}

}  // namespace

std::vector<Drawer> elementwise_drawers() {
  std::vector<Drawer> drawers{draw_select, draw_quantize, draw_cast, [](Random& /*random*/, const AnyTensor& x) {
                                return Example{ops::Dequantize{}, {x}, {}};
                              }};
  for (std::size_t kind = 0; kind < Unary::signatures.size(); ++kind) {
    drawers.emplace_back(
        [kind](Random& random, const AnyTensor& x) { return draw_unary(static_cast<UnaryKind>(kind), random, x); });
  }
  for (std::size_t kind = 0; kind < Binary::signatures.size(); ++kind) {
    drawers.emplace_back(
        [kind](Random& random, const AnyTensor& x) { return draw_binary(static_cast<BinaryKind>(kind), random, x); });
  }
  return drawers;
}

}  // namespace tyne::test
