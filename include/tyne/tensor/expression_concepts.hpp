// What may appear in an element-wise expression.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "tyne/tensor/element.hpp"

namespace tyne {

template <class X>
using ElementOf = typename std::remove_cvref_t<X>::value_type;

template <class X>
using ExtentsOf = decltype(std::declval<const X&>().extents());

/// A tensor, a view, or a calculation on them that has yet to run.
template <class X>
concept Expression = Element<ElementOf<X>> && requires(ExtentsOf<X> extents) { extents.sizes(); };

template <class X, class E>
concept ExpressionOf = Expression<X> && std::same_as<ElementOf<X>, E>;

template <class E>
concept RealElement = OneOf<E, float, Float16, BFloat16>;

template <class T>
concept WholeNumber = std::integral<T> && !std::same_as<T, bool>;

/// Has arithmetic. A quantised element has none, as its code is not its value.
template <class E>
concept NumericElement = RealElement<E> || (Element<E> && WholeNumber<E>);

/// A single value that can stand for an `E` without losing a fraction or a scale.
template <class S, class E>
concept ScalarOf =
    std::same_as<S, E> || (NumericElement<E> && WholeNumber<S>) || (RealElement<E> && std::floating_point<S>);

/// Gives elements of type `E`.
template <class X, class E>
concept SourceOf = ExpressionOf<X, E> || ScalarOf<std::remove_cvref_t<X>, E>;

}  // namespace tyne
