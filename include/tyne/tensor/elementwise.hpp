// Element-wise operators and functions. Each returns an expression, and computes nothing until that is assigned.
#pragma once

#include <concepts>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tyne/simd/compiler.hpp"
#include "tyne/tensor/assign.hpp"
#include "tyne/tensor/lazy/nodes.hpp"
#include "tyne/tensor/lazy/operations.hpp"

namespace tyne {

template <class X>
concept NumericExpression = Expression<X> && NumericElement<ElementOf<X>>;

template <class X>
concept RealExpression = Expression<X> && RealElement<ElementOf<X>>;

/// Two expressions of one element type, or one and a scalar.
template <class A, class B>
concept NumericPair =
    (NumericExpression<A> && SourceOf<B, ElementOf<A>>) || (NumericExpression<B> && SourceOf<A, ElementOf<B>>);

namespace lazy {

template <class Operation, class First, class... Rest>
TYNE_INLINE auto elementwise(First&& first, Rest&&... rest) {
  using E = ElementOf<std::tuple_element_t<Expression<First> ? 0 : 1, std::tuple<First, Rest...>>>;
  return mapped<E>(OnBlocks<Operation, E>{}, node_of<E>(std::forward<First>(first)),
                   node_of<E>(std::forward<Rest>(rest))...);
}

/// No tensor holds doubles, which one stray literal makes of a float.
template <class T>
using Narrowed = std::conditional_t<std::floating_point<T>, float, T>;

template <class Function, Expression... Operands>
using MappedElement = Narrowed<std::remove_cvref_t<std::invoke_result_t<const Function&, ElementOf<Operands>...>>>;

}  // namespace lazy

template <class A, class B>
  requires NumericPair<A, B>
TYNE_INLINE auto operator+(A&& a, B&& b) {
  return lazy::elementwise<lazy::Plus>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires NumericPair<A, B>
TYNE_INLINE auto operator-(A&& a, B&& b) {
  return lazy::elementwise<lazy::Minus>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires NumericPair<A, B>
TYNE_INLINE auto operator*(A&& a, B&& b) {
  return lazy::elementwise<lazy::Times>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires NumericPair<A, B>
TYNE_INLINE auto operator/(A&& a, B&& b) {
  return lazy::elementwise<lazy::Divide>(std::forward<A>(a), std::forward<B>(b));
}

template <Writable Target, NumericPair<Target> Source>
TYNE_INLINE Target operator+=(Target&& target, const Source& source) {
  assign(target, as_view(target) + lazy::borrow<ElementOf<Target>>(source));
  return target;
}

template <Writable Target, NumericPair<Target> Source>
TYNE_INLINE Target operator-=(Target&& target, const Source& source) {
  assign(target, as_view(target) - lazy::borrow<ElementOf<Target>>(source));
  return target;
}

template <Writable Target, NumericPair<Target> Source>
TYNE_INLINE Target operator*=(Target&& target, const Source& source) {
  assign(target, as_view(target) * lazy::borrow<ElementOf<Target>>(source));
  return target;
}

template <Writable Target, NumericPair<Target> Source>
TYNE_INLINE Target operator/=(Target&& target, const Source& source) {
  assign(target, as_view(target) / lazy::borrow<ElementOf<Target>>(source));
  return target;
}

/// As `std::min` and `std::max`: a NaN in `b` is ignored, a NaN in `a` stays.
template <class A, class B>
  requires NumericPair<A, B>
TYNE_INLINE auto min(A&& a, B&& b) {
  return lazy::elementwise<lazy::Min>(std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B>
  requires NumericPair<A, B>
TYNE_INLINE auto max(A&& a, B&& b) {
  return lazy::elementwise<lazy::Max>(std::forward<A>(a), std::forward<B>(b));
}

template <NumericExpression X, SourceOf<ElementOf<X>> Low, SourceOf<ElementOf<X>> High>
TYNE_INLINE auto clamp(X&& x, Low&& low, High&& high) {
  return tyne::min(tyne::max(std::forward<X>(x), std::forward<Low>(low)), std::forward<High>(high));
}

template <NumericExpression X>
TYNE_INLINE auto operator-(X&& x) {
  return lazy::elementwise<lazy::Negate>(std::forward<X>(x));
}

template <NumericExpression X>
TYNE_INLINE auto abs(X&& x) {
  return lazy::elementwise<lazy::Abs>(std::forward<X>(x));
}

template <NumericExpression X>
TYNE_INLINE auto square(X&& x) {
  return lazy::elementwise<lazy::Square>(std::forward<X>(x));
}

template <RealExpression X>
TYNE_INLINE auto sqrt(X&& x) {
  return lazy::elementwise<lazy::Sqrt>(std::forward<X>(x));
}

template <RealExpression X>
TYNE_INLINE auto exp(X&& x) {
  return lazy::elementwise<lazy::Exp>(std::forward<X>(x));
}

template <RealExpression X>
TYNE_INLINE auto log(X&& x) {
  return lazy::elementwise<lazy::Log>(std::forward<X>(x));
}

template <RealExpression X>
TYNE_INLINE auto tanh(X&& x) {
  return lazy::elementwise<lazy::Tanh>(std::forward<X>(x));
}

template <ExpressionOf<float> X>
TYNE_INLINE auto logistic(X&& x) {
  return lazy::elementwise<lazy::Logistic>(std::forward<X>(x));
}

template <ExpressionOf<float> X>
TYNE_INLINE auto relu(X&& x) {
  return tyne::max(std::forward<X>(x), 0.0F);
}

/// Calls `function` once for each element of the result, with an element of every operand.
template <class Function, Expression... Operands>
  requires(sizeof...(Operands) > 0) && Element<lazy::MappedElement<Function, Operands...>>
TYNE_INLINE auto map(Function function, Operands&&... operands) {
  using E = lazy::MappedElement<Function, Operands...>;
  return lazy::mapped<E>(lazy::LaneByLane<E, Function>{std::move(function)},
                         lazy::node_of<ElementOf<Operands>>(std::forward<Operands>(operands))...);
}

/// Converts values. Quantised elements convert to and from real numbers, never integers.
template <Element To, Expression X>
  requires lazy::Castable<ElementOf<X>, To>
TYNE_INLINE auto cast(X&& x) {
  if constexpr (ExpressionOf<X, To>) {
    return lazy::elementwise<lazy::Unchanged>(std::forward<X>(x));
  } else {
    return tyne::map(lazy::Convert<To>{}, std::forward<X>(x));
  }
}

}  // namespace tyne
