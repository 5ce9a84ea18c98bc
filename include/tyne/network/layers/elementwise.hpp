// Layers that work on each element.
#pragma once

#include "tyne/network/layers/share.hpp"
#include "tyne/network/record.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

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

template <Activation Clamp = activation::relu, OutputElement Output = SameElement>
constexpr auto relu(const SymbolOrCodes auto& x) {
  return record<ops::Relu{{Clamp}}, Output>(x);
}

constexpr auto relu6(const Operand auto& x) { return record<ops::Relu{{activation::relu6}}>(x); }

template <float Slope, OutputElement Output = SameElement>
constexpr auto leaky_relu(const Operand auto& x) {
  return record<ops::LeakyRelu{{Slope}}, Output>(x);
}

template <OutputElement Output = SameElement, SymbolOrCodes X>
constexpr auto logistic(const X& x) {
  return record<ops::Logistic{}, typename detail::Share<Output, typename X::value_type>::Type>(x);
}

template <QuantizedElement Output>
constexpr auto quantize(const Operand auto& x) {
  return record<ops::Quantize{}, Output>(x);
}

template <std::same_as<float> Output = float>
constexpr auto dequantize(const Operand auto& x) {
  return record<ops::Dequantize{}, Output>(x);
}

}  // namespace tyne
