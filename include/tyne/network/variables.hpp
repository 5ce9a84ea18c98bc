// Constants and state as symbols. An `anchor` is any symbol of the network.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include "tyne/network/symbol.hpp"

namespace tyne {

/// A definition cannot return a tensor itself, which would be a copy.
template <FixedTensor T>
constexpr auto constant(const Symbolic auto& anchor, const T& tensor) {
  return detail::SymbolOf<T>{anchor.graph, detail::value_of(*anchor.graph, tensor)};
}

/// A value that carries over from one run to the next, starting from the constant `initial`.
template <FixedTensor Initial>
constexpr auto recall(const Symbolic auto& anchor, const Initial& initial) {
  return detail::SymbolOf<Initial>{anchor.graph, anchor.graph->add_variable(tyne::constant(anchor, initial).id)};
}

/// Sets what `variable`, which `recall` has returned, holds in the next run.
template <Symbolic V, Operand Next>
constexpr void remember(const V& variable, const Next& next) {
  static_assert(
      std::same_as<Next, Refused> || (shape_of<V> == shape_of<Next> &&
                                      element_type<typename V::value_type> == element_type<typename Next::value_type>),
      "remember: the value must have the variable's type and shape");
  std::vector<Variable>& all = variable.graph->variables;
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const Variable& one) { return one.value == variable.id; });
  expects(found != all.end());
  found->next = detail::value_of(*variable.graph, next);
}

}  // namespace tyne
