// Sums, means and extremes: of everything, as a number, or along an axis, as an expression.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tyne/tensor/elementwise.hpp"
#include "tyne/tensor/lazy/reduced.hpp"

namespace tyne {

namespace lazy {

/// A negative axis counts from the last.
template <int Axis, bool Keep>
struct Along {
  template <Expression X>
  static constexpr int axis_of = Axis < 0 ? Axis + ExtentsOf<X>::rank : Axis;
};

template <class A, class X>
concept AxisOf = A::template axis_of<X> >= 0 && A::template axis_of<X> < ExtentsOf<X>::rank;

template <class X>
concept Reducible = Expression<X> && Storage<ElementOf<X>>;

/// Reals are folded as floats, and integers are summed in 64 bits.
template <class Operation, Storage E>
using Total =
    std::conditional_t<RealElement<E>, float, std::conditional_t<std::same_as<Operation, Plus>, std::int64_t, E>>;

template <class Operation, Reducible X>
auto reduce(const X& x) {
  return fold<Operation>(cast<Total<Operation, ElementOf<X>>>(borrow<ElementOf<X>>(x)));
}

template <class Operation, Reducible X, int Axis, bool Keep>
auto reduce(X&& x, Along<Axis, Keep> /*axis*/) {
  auto folded = cast<Total<Operation, ElementOf<X>>>(std::forward<X>(x));
  return Reduced<Operation, Along<Axis, Keep>::template axis_of<X>, Keep, decltype(folded)>(std::move(folded));
}

}  // namespace lazy

/// Drops the axis.
template <int Axis>
inline constexpr lazy::Along<Axis, false> along{};

/// Leaves the axis with one element, so that the result broadcasts against its operand.
template <int Axis>
inline constexpr lazy::Along<Axis, true> keeping{};

auto sum(const lazy::Reducible auto& x) { return lazy::reduce<lazy::Plus>(x); }
auto min(const lazy::Reducible auto& x) { return lazy::reduce<lazy::Min>(x); }
auto max(const lazy::Reducible auto& x) { return lazy::reduce<lazy::Max>(x); }

float mean(const lazy::Reducible auto& x) {
  return static_cast<float>(tyne::sum(x)) / static_cast<float>(x.extents().size());
}

template <lazy::Reducible X>
auto sum(X&& x, lazy::AxisOf<X> auto axis) {
  return lazy::reduce<lazy::Plus>(std::forward<X>(x), axis);
}

template <lazy::Reducible X>
auto min(X&& x, lazy::AxisOf<X> auto axis) {
  return lazy::reduce<lazy::Min>(std::forward<X>(x), axis);
}

template <lazy::Reducible X>
auto max(X&& x, lazy::AxisOf<X> auto axis) {
  return lazy::reduce<lazy::Max>(std::forward<X>(x), axis);
}

template <lazy::Reducible X, lazy::AxisOf<X> Axis>
auto mean(X&& x, Axis axis) {
  const int length = x.extents().sizes()[Axis::template axis_of<X>];
  return cast<float>(tyne::sum(std::forward<X>(x), axis)) / length;
}

}  // namespace tyne
