// Layers with weights.
#pragma once

#include "tyne/network/record.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

/// Takes weights [outputs, height, width, inputs] and an optional bias, and returns the layer.
template <ops::Conv2d Op = ops::Conv2d{}, OutputElement Output = SameElement>
constexpr auto conv2d(const Operand auto&... weights_and_bias) {
  return layer<Op, Output>(weights_and_bias...);
}

/// Takes weights [1, height, width, outputs] and an optional bias, and returns the layer.
template <ops::DepthwiseConv2d Op = ops::DepthwiseConv2d{}, OutputElement Output = SameElement>
constexpr auto depthwise_conv2d(const Operand auto&... weights_and_bias) {
  return layer<Op, Output>(weights_and_bias...);
}

/// Takes weights [outputs, height, width, inputs] and an optional bias, and returns the layer.
template <ops::TransposeConv2d Op = ops::TransposeConv2d{}, OutputElement Output = SameElement>
constexpr auto transpose_conv2d(const Operand auto&... weights_and_bias) {
  return layer<Op, Output>(weights_and_bias...);
}

/// Takes weights [depth, height, width, inputs, outputs] and an optional bias, and returns the layer.
template <ops::Conv3d Op = ops::Conv3d{}, OutputElement Output = SameElement>
constexpr auto conv3d(const Operand auto&... weights_and_bias) {
  return layer<ops::with_kind(Op, ops::Conv3d::Kind::forward), Output>(weights_and_bias...);
}

/// Takes weights [depth, height, width, outputs, inputs] and an optional bias, and returns the layer.
template <ops::Conv3d Op = ops::Conv3d{}, OutputElement Output = SameElement>
constexpr auto transpose_conv3d(const Operand auto&... weights_and_bias) {
  return layer<ops::with_kind(Op, ops::Conv3d::Kind::transposed), Output>(weights_and_bias...);
}

/// Takes weights [outputs, inputs] and an optional bias, and returns the layer.
template <ops::FullyConnected Op = ops::FullyConnected{}, OutputElement Output = SameElement>
constexpr auto dense(const Operand auto&... weights_and_bias) {
  return layer<Op, Output>(weights_and_bias...);
}

/// Multiplies the last two axes; the others broadcast.
template <ops::MatMul Op = ops::MatMul{}, OutputElement Output = SameElement>
constexpr auto matmul(const Operand auto& left, const Operand auto& right) {
  return record<Op, Output>(left, right);
}

}  // namespace tyne
