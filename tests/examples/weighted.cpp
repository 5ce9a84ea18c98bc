#include "support/weighted.hpp"

#include <utility>

#include "examples/example.hpp"

namespace tyne::test {
namespace {

constexpr std::ptrdiff_t most_weights = 4096;

/// The operands that fit `x`, if it is of a type that has any.
std::optional<Example> with_weights(Random& random, const ops::Operator& op, const AnyTensor& x, const Shape& shape,
                                    int output_axis, bool may_have_bias = true) {
  if (shape.size() > most_weights) return std::nullopt;
  WeightedOperands operands(random, draw_mix(random, x.info().type), x, shape, output_axis,
                            shape.size() / shape[output_axis], may_have_bias && random.one_in(2));
  return Example{op, std::move(operands.inputs), operands.output};
}

Size2d small(Random& random, int most) { return {random.between(1, most), random.between(1, most)}; }
Padding any_padding(Random& random) { return random.pick({same, same, valid, Padding{1, 0, 0, 1}}); }

template <class Op>
std::optional<Example> convolution(Random& random, const AnyTensor& x) {
  if (x.info().shape.rank != 4) return std::nullopt;
  const Op op{small(random, 2), small(random, 2), any_padding(random), random.activation()};
  const int inputs = x.info().shape[3];
  const Size2d taps = small(random, 3);
  if (Op::is_depthwise)
    return with_weights(random, op, x, {1, taps.height, taps.width, inputs * random.between(1, 2)}, 3);
  const int groups = inputs % 2 == 0 ? random.between(1, 2) : 1;
  return with_weights(random, op, x, {groups * random.between(1, 9), taps.height, taps.width, inputs / groups}, 0);
}

std::optional<Example> transposed(Random& random, const AnyTensor& x) {
  if (x.info().shape.rank != 4) return std::nullopt;
  const Size2d size = random.one_in(3) ? small(random, 12) : Size2d{0, 0};
  const ops::TransposeConv2d op{small(random, 2), any_padding(random), size, random.activation()};
  return with_weights(random, op, x,
                      {random.between(1, 9), random.between(1, 3), random.between(1, 3), x.info().shape[3]}, 0);
}

template <ops::Conv3d::Kind Kind>
std::optional<Example> volume(Random& random, const AnyTensor& x) {
  if (x.info().shape.rank != 5) return std::nullopt;
  ops::Conv3d op{.kind = Kind, .padding = random.pick({same, same, valid}), .activation = random.activation()};
  const bool is_transposed = Kind == ops::Conv3d::Kind::transposed;
  Shape weights{1, 1, 1, x.info().shape[4], x.info().shape[4]};
  weights[is_transposed ? 3 : 4] = random.between(1, 5);
  for (int axis = 0; axis < 3; ++axis) {
    weights[axis] = random.between(1, 2);
    op.stride[axis] = random.between(1, 2);
    op.dilation[axis] = random.between(1, 2);
    if (is_transposed && random.one_in(4)) op.size[axis] = random.between(3, 8);
  }
  return with_weights(random, op, x, weights, is_transposed ? 3 : 4);
}

std::optional<Example> dense(Random& random, const AnyTensor& x) {
  if (x.info().shape.rank == 0) return std::nullopt;
  const ops::FullyConnected op{random.one_in(2), random.one_in(2), random.activation()};
  return with_weights(random, op, x, {random.between(1, 20), x.info().shape.back()}, 0);
}

std::optional<Example> matmul(Random& random, const AnyTensor& x) {
  const Shape& left = x.info().shape;
  if (left.rank < 2) return std::nullopt;
  const ops::MatMul op{random.one_in(2), random.one_in(2)};
  Shape right;
  for (int axis = random.between(0, left.rank - 2); axis < left.rank - 2; ++axis) {
    right.push_back(left[axis] == 1 ? random.between(1, 2) : random.pick({1, left[axis]}));
  }
  right.push_back(left.back());
  right.push_back(left.back());
  const int column_axis = right.rank - (op.transpose_right ? 2 : 1);
  right[column_axis] = random.between(1, 20);
  return with_weights(random, op, x, right, column_axis, false);
}

}  // namespace

std::vector<Drawer> weighted_drawers() {
  using Kind = ops::Conv3d::Kind;
  return {convolution<ops::Conv2d>,
          convolution<ops::DepthwiseConv2d>,
          transposed,
          volume<Kind::forward>,
          volume<Kind::transposed>,
          dense,
          matmul};
}

}  // namespace tyne::test
