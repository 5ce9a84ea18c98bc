// Functions of one value.
#pragma once

#include "tyne/network/layers/share.hpp"
#include "tyne/network/record.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

namespace detail {

/// A call that the lazy function of the same name does not take: one that names its output is not lazy.
template <class X, class Output>
concept NotLazy = SymbolOrCodes<X> || (Operand<X> && Element<Output>);

/// By default an 8-bit result from -1 to 1 is in steps of 1/128, and a 16-bit one in steps of 1/32768.
template <OutputElement Output, Element Input>
struct SignedShare : Share<Output, Input> {};
template <QuantizedElement Input>
  requires(is_8_bit(element_type<Input>))
struct SignedShare<SameElement, Input> {
  using Type = Quantized<decltype(Input::code), 1.0F / 128, code_range(element_type<Input>).low + 128>;
};

}  // namespace detail

template <Activation Clamp, OutputElement Output = SameElement>
constexpr auto relu(const Operand auto& x) {
  return record<ops::Unary(ops::Relu{Clamp}), Output>(x);
}

constexpr auto relu(const SymbolOrCodes auto& x) { return tyne::relu<activation::relu>(x); }
constexpr auto relu6(const Operand auto& x) { return tyne::relu<activation::relu6>(x); }

template <float Slope, OutputElement Output = SameElement>
constexpr auto leaky_relu(const Operand auto& x) {
  return record<ops::Unary{.kind = ops::UnaryKind::leaky_relu, .slope = Slope}, Output>(x);
}

/// Rounds floats as quantising them would.
template <ops::Grid Values = ops::Grid{}, OutputElement Output = SameElement>
constexpr auto fake_quant(const Operand auto& x) {
  return record<ops::Unary{.kind = ops::UnaryKind::fake_quant, .grid = Values}, Output>(x);
}

template <OutputElement Output = SameElement, detail::NotLazy<Output> X>
constexpr auto logistic(const X& x) {
  return record<ops::Unary{ops::UnaryKind::logistic}, typename detail::Share<Output, typename X::value_type>::Type>(x);
}

template <OutputElement Output = SameElement, detail::NotLazy<Output> X>
constexpr auto tanh(const X& x) {
  return record<ops::Unary{ops::UnaryKind::tanh}, typename detail::SignedShare<Output, typename X::value_type>::Type>(
      x);
}

template <OutputElement Output = SameElement>
constexpr auto abs(const detail::NotLazy<Output> auto& x) {
  return record<ops::Unary{ops::UnaryKind::abs}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto ceil(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::ceil}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto cos(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::cos}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto elu(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::elu}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto exp(const detail::NotLazy<Output> auto& x) {
  return record<ops::Unary{ops::UnaryKind::exp}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto floor(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::floor}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto gelu(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::gelu}, Output>(x);
}

/// The approximation of `gelu` by a tanh.
template <OutputElement Output = SameElement>
constexpr auto gelu_tanh(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::gelu_tanh}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto hard_swish(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::hard_swish}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto log(const detail::NotLazy<Output> auto& x) {
  return record<ops::Unary{ops::UnaryKind::log}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto logical_not(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::logical_not}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto neg(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::neg}, Output>(x);
}

/// Ties go to the even number.
template <OutputElement Output = SameElement>
constexpr auto round(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::round}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto rsqrt(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::rsqrt}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto sign(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::sign}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto sin(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::sin}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto sqrt(const detail::NotLazy<Output> auto& x) {
  return record<ops::Unary{ops::UnaryKind::sqrt}, Output>(x);
}

template <OutputElement Output = SameElement>
constexpr auto square(const detail::NotLazy<Output> auto& x) {
  return record<ops::Unary{ops::UnaryKind::square}, Output>(x);
}

/// x * logistic(x), on floats.
template <OutputElement Output = SameElement>
constexpr auto swish(const Operand auto& x) {
  return record<ops::Unary{ops::UnaryKind::swish}, Output>(x);
}

constexpr auto operator-(const Symbolic auto& x) { return tyne::neg(x); }

}  // namespace tyne
