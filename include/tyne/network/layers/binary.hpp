// Functions of two values, with NumPy's broadcasting.
#pragma once

#include <concepts>
#include <type_traits>

#include "tyne/network/record.hpp"
#include "tyne/ops/operator.hpp"

namespace tyne {

template <ops::Add Op = ops::Add{}, OutputElement Output = SameElement>
constexpr auto add(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary(Op), Output>(a, b);
}

template <ops::Sub Op = ops::Sub{}, OutputElement Output = SameElement>
constexpr auto sub(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary(Op), Output>(a, b);
}

template <ops::Mul Op = ops::Mul{}, OutputElement Output = SameElement>
constexpr auto mul(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary(Op), Output>(a, b);
}

/// Integers are rounded towards zero.
template <ops::Div Op = ops::Div{}, OutputElement Output = SameElement>
constexpr auto div(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary(Op), Output>(a, b);
}

/// `b` is the slope below zero.
template <ops::PRelu Op = ops::PRelu{}, OutputElement Output = SameElement>
constexpr auto prelu(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary(Op), Output>(a, b);
}

template <ops::Clamped Op = ops::Clamped{}, OutputElement Output = SameElement>
constexpr auto maximum(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::maximum, Op.activation}, Output>(a, b);
}

template <ops::Clamped Op = ops::Clamped{}, OutputElement Output = SameElement>
constexpr auto minimum(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::minimum, Op.activation}, Output>(a, b);
}

template <ops::Clamped Op = ops::Clamped{}, OutputElement Output = SameElement>
constexpr auto squared_difference(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::squared_difference, Op.activation}, Output>(a, b);
}

template <ops::Clamped Op = ops::Clamped{}, OutputElement Output = SameElement>
constexpr auto pow(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::pow, Op.activation}, Output>(a, b);
}

/// The angle of the point (b, a).
template <ops::Clamped Op = ops::Clamped{}, OutputElement Output = SameElement>
constexpr auto atan2(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::atan2, Op.activation}, Output>(a, b);
}

template <ops::Clamped Op = ops::Clamped{}, OutputElement Output = SameElement>
constexpr auto floor_div(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::floor_div, Op.activation}, Output>(a, b);
}

/// The result has the sign of `b`.
template <ops::Clamped Op = ops::Clamped{}, OutputElement Output = SameElement>
constexpr auto floor_mod(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::floor_mod, Op.activation}, Output>(a, b);
}

template <ops::Clamped Op = ops::Clamped{}, OutputElement Output = SameElement>
constexpr auto bitwise_xor(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::bitwise_xor, Op.activation}, Output>(a, b);
}

/// Keeps the sign. A count is clamped to the bits that there are.
template <ops::Clamped Op = ops::Clamped{}, OutputElement Output = SameElement>
constexpr auto right_shift(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::right_shift, Op.activation}, Output>(a, b);
}

template <std::same_as<bool> Output = bool>
constexpr auto equal(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::equal}, Output>(a, b);
}

template <std::same_as<bool> Output = bool>
constexpr auto not_equal(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::not_equal}, Output>(a, b);
}

template <std::same_as<bool> Output = bool>
constexpr auto less(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::less}, Output>(a, b);
}

template <std::same_as<bool> Output = bool>
constexpr auto less_equal(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::less_equal}, Output>(a, b);
}

template <std::same_as<bool> Output = bool>
constexpr auto greater(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::greater}, Output>(a, b);
}

template <std::same_as<bool> Output = bool>
constexpr auto greater_equal(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::greater_equal}, Output>(a, b);
}

template <std::same_as<bool> Output = bool>
constexpr auto logical_and(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::logical_and}, Output>(a, b);
}

template <std::same_as<bool> Output = bool>
constexpr auto logical_or(const Operand auto& a, const Operand auto& b) {
  return record<ops::Binary{ops::BinaryKind::logical_or}, Output>(a, b);
}

template <Operand A, Operand B>
  requires Symbolic<A> || Symbolic<B>
constexpr auto operator+(const A& a, const B& b) {
  return tyne::add(a, b);
}

template <Operand A, Operand B>
  requires Symbolic<A> || Symbolic<B>
constexpr auto operator-(const A& a, const B& b) {
  return tyne::sub(a, b);
}

template <Operand A, Operand B>
  requires Symbolic<A> || Symbolic<B>
constexpr auto operator*(const A& a, const B& b) {
  return tyne::mul(a, b);
}

template <Operand A, Operand B>
  requires Symbolic<A> || Symbolic<B>
constexpr auto operator/(const A& a, const B& b) {
  return tyne::div(a, b);
}

/// `a` where the condition is true, and elsewhere `b`.
template <OutputElement Output = SameElement, Operand A>
constexpr auto select(const Operand auto& condition, const A& a, const Operand auto& b) {
  return record<ops::Select{}, std::conditional_t<Element<Output>, Output, typename A::value_type>>(condition, a, b);
}

}  // namespace tyne
