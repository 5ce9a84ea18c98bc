// What flows through a network's definition: a handle to a value in the graph that it records.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "tyne/graph/graph.hpp"
#include "tyne/tensor/tensor.hpp"

namespace tyne {

/// The type holds only the element and the shape, so it stays small however deep the network is.
template <Element E, int... Dims>
struct Symbol {
  using value_type = E;

  Graph* graph;
  ValueId id;

  static constexpr Shape shape() { return {Dims...}; }
};

/// What a layer returns once it has refused its inputs. Later layers pass it on without a word, so that
/// one mistake makes one error.
using Refused = Symbol<float, 0>;

namespace detail {

template <class T>
inline constexpr bool is_symbol = false;
template <class E, int... Dims>
inline constexpr bool is_symbol<Symbol<E, Dims...>> = true;

template <class T>
struct FixedShape {};
template <class T>
  requires requires { typename std::bool_constant<T::shape().rank == 0>; }
struct FixedShape<T> {
  static constexpr Shape value = T::shape();
};
template <class E, int... Dims>
  requires ConstantDims<Dims...> && (!requires { TensorView<E, Dims...>::shape(); })
struct FixedShape<TensorView<E, Dims...>> {
  static constexpr Shape value{Dims...};
};

}  // namespace detail

template <class T>
concept Symbolic = detail::is_symbol<T>;

/// Its element type and all its extents are known to the compiler.
template <class T>
concept Operand = Element<typename T::value_type> && requires { detail::FixedShape<T>::value; } &&
                  (Symbolic<T> || requires(const T& tensor) { tensor.data(); } || requires { T::supply; });

/// A tensor, a view, or one of the weights of network/weights.hpp. In a definition, a tensor must be a
/// variable with static storage.
template <class T>
concept FixedTensor = Operand<T> && !Symbolic<T>;

template <Operand T>
inline constexpr Shape shape_of = detail::FixedShape<T>::value;

namespace detail {

template <Operand T>
inline constexpr TensorInfo operand_info = info_of<typename T::value_type>(shape_of<T>);

// A shape travels inside a type: GCC 12 crashes when it is deduced as a template argument.
template <template <class, int...> class Family, class E, class Holder,
          class Axes = std::make_integer_sequence<int, Holder::value.rank>>
struct Shaped;
template <template <class, int...> class Family, class E, class Holder, int... Axis>
struct Shaped<Family, E, Holder, std::integer_sequence<int, Axis...>> {
  using Type = Family<E, Holder::value.extents[Axis]...>;
};

template <Operand T>
using SymbolOf = typename Shaped<Symbol, typename T::value_type, FixedShape<T>>::Type;
template <Operand T>
using TensorOf = typename Shaped<Tensor, typename T::value_type, FixedShape<T>>::Type;
template <Operand T>
using ViewOf = typename Shaped<TensorView, typename T::value_type, FixedShape<T>>::Type;
template <Operand T>
using ConstViewOf = typename Shaped<TensorView, const typename T::value_type, FixedShape<T>>::Type;

/// A constant joins the graph each time that it is used.
template <Operand T>
constexpr ValueId value_of(Graph& graph, const T& operand) {
  if constexpr (Symbolic<T>) {
    return operand.id;
  } else if constexpr (requires { T::supply; }) {
    return graph.append({.info = operand_info<T>, .supply = &T::supply, .is_supplied = true});
  } else {
    return graph.append({.info = operand_info<T>, .data = operand.data()});
  }
}

}  // namespace detail

}  // namespace tyne
