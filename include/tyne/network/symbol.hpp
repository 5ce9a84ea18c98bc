// What flows through a network's definition: a handle to a value in the graph that it records.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include "tyne/graph/graph.hpp"
#include "tyne/tensor/tensor.hpp"

namespace tyne {

/// The type holds only the element and the shape, so it stays small however deep the network is.
template <Element E, Shape S>
struct Symbol {
  using value_type = E;

  Graph* graph;
  ValueId id;

  static constexpr Shape shape() { return S; }
};

template <class T>
concept Symbolic = std::same_as<T, Symbol<typename T::value_type, T::shape()>>;

/// A tensor with constant extents. As weights, it must be a variable with static storage.
template <class T>
concept FixedTensor = TypedTensor<T> && requires { T::shape(); };

template <class T>
concept Operand = Symbolic<T> || FixedTensor<T>;

/// As an output's element type: that of the first input.
struct SameElement {};

template <class T>
concept OutputElement = Element<T> || std::same_as<T, SameElement>;

namespace detail {

/// Text that a compiler prints when it is a template argument.
struct Message {
  std::array<char, 160> text{};
};

struct Verdict {
  Shape shape{};
  bool accepted = false;
  Message message{};
};

template <Message message>
constexpr void refuse_layer() {
  static_assert(message.text[0] == '\0', "a layer refuses its inputs: see the message above");
}

template <Operand T>
inline constexpr TensorInfo operand_info = info_of<typename T::value_type>(T::shape());

template <ops::Operation Op, std::same_as<TensorInfo>... Infos>
constexpr Verdict judge(const Op& op, TensorInfo output, const Infos&... operands) {
  const std::array inputs{operands...};
  Verdict verdict;
  const Status status = ops::infer(op, inputs, {&output, 1});
  verdict.accepted = static_cast<bool>(status);
  verdict.shape = output.shape;
  const std::string_view text = status.error().text.view();
  std::copy_n(text.begin(), std::min(text.size(), verdict.message.text.size() - 1), verdict.message.text.begin());
  return verdict;
}

template <Operand... Operands>
constexpr Graph& graph_of(const Operands&... operands) {
  Graph* graph = nullptr;
  const auto look_at = [&]<class T>(const T& operand) {
    if constexpr (Symbolic<T>) graph = operand.graph;
  };
  (look_at(operands), ...);
  return *graph;
}

template <Operand T>
constexpr ValueId value_of(Graph& graph, const T& operand) {
  if constexpr (Symbolic<T>) {
    return operand.id;
  } else {
    return *graph.add_constant(operand_info<T>, operand.data());
  }
}

}  // namespace detail

/// Records any operator. Its own shape rule gives the result's type, or the compile error.
template <ops::Operation auto Op, OutputElement Output = SameElement, Operand First, Operand... Rest>
  requires(Symbolic<First> || ... || Symbolic<Rest>)
constexpr auto record(const First& first, const Rest&... rest) {
  using E = std::conditional_t<Element<Output>, Output, typename First::value_type>;
  constexpr detail::Verdict verdict =
      detail::judge(Op, info_of<E>({}), detail::operand_info<First>, detail::operand_info<Rest>...);
  if constexpr (!verdict.accepted) detail::refuse_layer<verdict.message>();

  Graph& graph = detail::graph_of(first, rest...);
  return Symbol<E, verdict.shape>{
      &graph,
      *graph.add_node(Op, {detail::value_of(graph, first), detail::value_of(graph, rest)...}, {{info_of<E>({})}})};
}

}  // namespace tyne
