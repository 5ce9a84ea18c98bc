// The layers and functions that a network's definition is written in.
// Those that can rescale take their output's element type as a template argument.
#pragma once

#include <concepts>

#include "tyne/network/symbol.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

/// An operator bound to its weights: a function of one symbol.
template <ops::Operation auto Op, OutputElement Output, FixedTensor... Parameters>
constexpr auto layer(const Parameters&... parameters) {
  return [... kept = &parameters](const Symbolic auto& input) { return record<Op, Output>(input, *kept...); };
}

/// Takes weights [outputs, height, width, inputs] and an optional bias.
template <ops::Conv2d Op = ops::Conv2d{}, OutputElement Output = SameElement>
constexpr auto conv2d(const FixedTensor auto&... weights_and_bias) {
  return layer<Op, Output>(weights_and_bias...);
}

/// Takes weights [1, height, width, outputs] and an optional bias.
template <ops::DepthwiseConv2d Op = ops::DepthwiseConv2d{}, OutputElement Output = SameElement>
constexpr auto depthwise_conv2d(const FixedTensor auto&... weights_and_bias) {
  return layer<Op, Output>(weights_and_bias...);
}

/// Acts on the last axis. Takes weights [outputs, inputs] and an optional bias.
template <OutputElement Output = SameElement>
constexpr auto dense(const FixedTensor auto&... weights_and_bias) {
  return layer<ops::FullyConnected{.keep_dims = true}, Output>(weights_and_bias...);
}

template <OutputElement Output = SameElement>
constexpr auto add(const Operand auto& a, const Operand auto& b) {
  return record<ops::Add{}, Output>(a, b);
}

template <OutputElement Output = SameElement>
constexpr auto mul(const Operand auto& a, const Operand auto& b) {
  return record<ops::Mul{}, Output>(a, b);
}

template <Operand A, Operand B>
  requires Symbolic<A> || Symbolic<B>
constexpr auto operator+(const A& a, const B& b) {
  return add(a, b);
}

template <Operand A, Operand B>
  requires Symbolic<A> || Symbolic<B>
constexpr auto operator*(const A& a, const B& b) {
  return mul(a, b);
}

constexpr auto relu(const Symbolic auto& x) { return record<ops::Relu{}>(x); }
constexpr auto relu6(const Symbolic auto& x) { return record<ops::Relu{{activation::relu6}}>(x); }

template <ops::MaxPool2d Op>
constexpr auto max_pool(const Symbolic auto& x) {
  return record<Op>(x);
}

template <ops::AveragePool2d Op>
constexpr auto average_pool(const Symbolic auto& x) {
  return record<Op>(x);
}

/// `Permutation` gives the input's axis for each of the output's.
template <int... Permutation>
constexpr auto transpose(const Symbolic auto& x) {
  return record<ops::Transpose{{Permutation...}}>(x);
}

/// One extent may be -1, for whatever is left.
template <int... Extent>
constexpr auto reshape(const Symbolic auto& x) {
  return record<ops::Reshape{{Extent...}}>(x);
}

/// Keeps the first axis and joins the rest.
template <Symbolic X>
constexpr auto flatten(const X& x) {
  return reshape<X::shape()[0], -1>(x);
}

/// Along the last axis. An 8-bit result is in steps of 1/256.
template <Symbolic X>
constexpr auto softmax(const X& x) {
  using E = typename X::value_type;
  if constexpr (QuantizedElement<E>) {
    constexpr Quantization fixed = ops::Softmax::output_quantization(element_type<E>);
    return record<ops::Softmax{}, Quantized<decltype(E::code), fixed.scale, fixed.zero_point>>(x);
  } else {
    return record<ops::Softmax{}>(x);
  }
}

template <QuantizedElement Output>
constexpr auto quantize(const Symbolic auto& x) {
  return record<ops::Quantize{}, Output>(x);
}

constexpr auto dequantize(const Symbolic auto& x) { return record<ops::Dequantize{}, float>(x); }

}  // namespace tyne
