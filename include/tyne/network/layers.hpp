// A function for each operator. On symbols it records a node; on tensors it returns the result.
// The first template argument is the operator's attributes, and the second the output's element type.
#pragma once

#include <concepts>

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

template <ops::Add Op = ops::Add{}, OutputElement Output = SameElement>
constexpr auto add(const Operand auto& a, const Operand auto& b) {
  return record<Op, Output>(a, b);
}

template <ops::Mul Op = ops::Mul{}, OutputElement Output = SameElement>
constexpr auto mul(const Operand auto& a, const Operand auto& b) {
  return record<Op, Output>(a, b);
}

template <ops::PRelu Op = ops::PRelu{}, OutputElement Output = SameElement>
constexpr auto prelu(const Operand auto& x, const Operand auto& slope) {
  return record<Op, Output>(x, slope);
}

template <Operand A, Operand B>
  requires Symbolic<A> || Symbolic<B>
constexpr auto operator+(const A& a, const B& b) {
  return record<ops::Add{}>(a, b);
}

template <Operand A, Operand B>
  requires Symbolic<A> || Symbolic<B>
constexpr auto operator*(const A& a, const B& b) {
  return record<ops::Mul{}>(a, b);
}

/// On float tensors, `relu` and `logistic` are the lazy functions of tensor/expressions.hpp.
template <class T>
concept SymbolOrCodes = Symbolic<T> || (Operand<T> && QuantizedElement<typename T::value_type>);

template <Activation Clamp = activation::relu, OutputElement Output = SameElement>
constexpr auto relu(const SymbolOrCodes auto& x) {
  return record<ops::Relu{{Clamp}}, Output>(x);
}

constexpr auto relu6(const Operand auto& x) { return record<ops::Relu{{activation::relu6}}>(x); }

template <float Slope, OutputElement Output = SameElement>
constexpr auto leaky_relu(const Operand auto& x) {
  return record<ops::LeakyRelu{{Slope}}, Output>(x);
}

namespace detail {

/// By default an 8-bit result from 0 to 1 is in steps of 1/256.
template <OutputElement Output, Element Input>
struct Share {
  using Type = Output;
};
template <QuantizedElement Input>
struct Share<SameElement, Input> {
  static constexpr Quantization steps = ops::Softmax::output_quantization(element_type<Input>);
  using Type = Quantized<decltype(Input::code), steps.scale, steps.zero_point>;
};

}  // namespace detail

template <OutputElement Output = SameElement, SymbolOrCodes X>
constexpr auto logistic(const X& x) {
  return record<ops::Logistic{}, typename detail::Share<Output, typename X::value_type>::Type>(x);
}

/// Along the last axis.
template <ops::Softmax Op = ops::Softmax{}, OutputElement Output = SameElement, Operand X>
constexpr auto softmax(const X& x) {
  return record<Op, typename detail::Share<Output, typename X::value_type>::Type>(x);
}

template <ops::MaxPool2d Op, OutputElement Output = SameElement>
constexpr auto max_pool(const Operand auto& x) {
  return record<Op, Output>(x);
}

template <ops::AveragePool2d Op, OutputElement Output = SameElement>
constexpr auto average_pool(const Operand auto& x) {
  return record<Op, Output>(x);
}

template <ops::Mean Op, OutputElement Output = SameElement>
constexpr auto mean(const Operand auto& x) {
  return record<Op, Output>(x);
}

template <ops::Pad Op, OutputElement Output = SameElement>
constexpr auto pad(const Operand auto& x, const Operand auto&... value) {
  return record<Op, Output>(x, value...);
}

template <int Axis, OutputElement Output = SameElement>
constexpr auto concat(const Operand auto&... parts) {
  return record<ops::Concat{Axis}, Output>(parts...);
}

/// `Permutation` gives the input's axis for each of the output's.
template <int... Permutation>
constexpr auto transpose(const Operand auto& x) {
  return record<ops::Transpose{{Permutation...}}>(x);
}

/// One extent may be -1, for whatever is left.
template <int... Extent>
constexpr auto reshape(const Operand auto& x) {
  return record<ops::Reshape{{Extent...}}>(x);
}

/// Keeps the first axis and joins the rest.
template <Operand X>
constexpr auto flatten(const X& x) {
  return record<ops::Reshape{{shape_of<X>[0], -1}}>(x);
}

template <QuantizedElement Output>
constexpr auto quantize(const Operand auto& x) {
  return record<ops::Quantize{}, Output>(x);
}

constexpr auto dequantize(const Operand auto& x) { return record<ops::Dequantize{}, float>(x); }

/// Returns a tuple of boxes, classes, scores and count.
template <ops::DetectionPostProcess Op>
constexpr auto detection_postprocess(const Operand auto& encodings, const Operand auto& scores,
                                     const Operand auto& anchors) {
  return record<Op, float>(encodings, scores, anchors);
}

}  // namespace tyne
