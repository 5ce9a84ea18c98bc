// Applies any operator to symbols or to tensors. Its own shape rule gives the result's type, or the error.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tyne/network/eager.hpp"
#include "tyne/network/message.hpp"
#include "tyne/network/symbol.hpp"

namespace tyne {

/// As an output's element type: that of the first input.
struct SameElement {};

template <class T>
concept OutputElement = Element<T> || std::same_as<T, SameElement>;

namespace detail {

/// What an operator makes of its operands.
template <ops::Operation auto Op, Element E, Operand... Operands>
struct Verdict {
  static constexpr std::size_t inputs = sizeof...(Operands);
  static constexpr std::size_t outputs = Op.arity.outputs;
  using Infos = std::array<TensorInfo, inputs + outputs>;

  static constexpr Status judge(Infos& all) {
    all = {operand_info<Operands>...};
    std::fill(all.begin() + inputs, all.end(), info_of<E>({}));
    for (std::size_t input = 0; input < inputs; ++input) {
      if (const Status status = check_quantization(all[input]); !status)
        return fail(ops::name_of(Op), ": ", status.error());
    }
    return ops::infer(Op, {all.data(), inputs}, {all.data() + inputs, outputs});
  }

  struct Outcome {
    Infos infos{};
    bool accepted = false;
  };
  static constexpr Outcome outcome = [] {
    Outcome result;
    result.accepted = static_cast<bool>(judge(result.infos));
    return result;
  }();
  static constexpr Infos infos = outcome.infos;

  static constexpr Text text() {
    Infos ignored{};
    return judge(ignored).error().text;
  }

  template <std::size_t Output>
  struct OutputShape {
    static constexpr Shape value = infos[inputs + Output].shape;
  };
  template <template <class, int...> class Family, std::size_t Output>
  using Result = typename Shaped<Family, E, OutputShape<Output>>::Type;
};

/// One result as it is; several as a tuple.
template <class... Results>
constexpr auto one_or_tuple(Results... results) {
  if constexpr (sizeof...(Results) == 1) {
    return (results, ...);
  } else {
    return std::tuple(results...);
  }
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

template <ops::Operation auto Op, class V, std::size_t... Output, Operand... Operands>
constexpr auto add_node(std::index_sequence<Output...> /*outputs*/, const Operands&... operands) {
  Graph& graph = graph_of(operands...);
  Node node{Op, {value_of(graph, operands)...}, {graph.append({V::infos[V::inputs + Output]})...}};
  const ValueId first = node.outputs[0];
  graph.nodes.push_back(std::move(node));
  return one_or_tuple(typename V::template Result<Symbol, Output>{&graph, first + Output}...);
}

template <simd::Target T, ops::Operation auto Op, class V, std::size_t... Output, FixedTensor... Operands>
auto compute(std::index_sequence<Output...> /*outputs*/, const Operands&... operands) {
  std::tuple<typename V::template Result<Tensor, Output>...> results;
  // Operators do not write to their inputs.
  Eager<T, Op, V::infos>::run(
      {const_cast<void*>(static_cast<const void*>(operands.data()))..., std::get<Output>(results).data()...});
  return one_or_tuple(std::get<Output>(results)...);
}

template <std::size_t... Output>
constexpr auto refusals(std::index_sequence<Output...> /*outputs*/) {
  return one_or_tuple(Refused{nullptr, Output}...);
}

}  // namespace detail

/// With a symbol among the operands, adds a node to its graph. With tensors alone, returns the result.
template <ops::Operation auto Op, OutputElement Output = SameElement, Operand First, Operand... Rest>
constexpr auto record(const First& first, const Rest&... rest) {
  using E = std::conditional_t<Element<Output>, Output, typename First::value_type>;
  using Verdict = detail::Verdict<Op, E, First, Rest...>;
  constexpr std::make_index_sequence<Op.arity.outputs> outputs;
  if constexpr (OneOf<Refused, First, Rest...>) {
    return detail::refusals(outputs);
  } else if constexpr (!Verdict::outcome.accepted) {
    static_assert(detail::layer_accepts<typename detail::Explanation<Verdict>::Type>);
    return detail::refusals(outputs);
  } else if constexpr ((Symbolic<First> || ... || Symbolic<Rest>)) {
    return detail::add_node<Op, Verdict>(outputs, first, rest...);
  } else {
    return detail::compute<simd::Native, Op, Verdict>(outputs, first, rest...);
  }
}

/// An operator bound to its weights, which it borrows: a function of one symbol or tensor.
template <ops::Operation auto Op, OutputElement Output = SameElement, Operand... Parameters>
constexpr auto layer(const Parameters&... parameters) {
  return [... kept = &parameters](const Operand auto& input) { return record<Op, Output>(input, *kept...); };
}

}  // namespace tyne
