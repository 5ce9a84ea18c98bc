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

/// Takes weights [outputs, inputs] and an optional bias, and returns the layer.
template <ops::FullyConnected Op = ops::FullyConnected{}, OutputElement Output = SameElement>
constexpr auto dense(const Operand auto&... weights_and_bias) {
  return layer<Op, Output>(weights_and_bias...);
}

}  // namespace tyne
