// Users' own layers.
#pragma once

#include <concepts>
#include <cstddef>
#include <utility>

#include "tyne/network/record.hpp"
#include "tyne/ops/custom.hpp"
#include "tyne/tensor/expressions.hpp"

namespace tyne {

/// A function object with no state, such as a lambda that captures nothing.
template <class F>
concept Stateless = std::is_empty_v<F> && std::default_initializable<F>;

namespace detail {

template <Stateless F, FixedTensor Output, Operand... Inputs>
void call_with_views(const ops::Call& call) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    F{}(ViewOf<Output>(call.out<typename Output::value_type>()),
        ConstViewOf<Inputs>(call.in<typename Inputs::value_type>(Index))...);
  }(std::index_sequence_for<Inputs...>{});
}

/// A generic lambda builds an expression from whole views; any other takes an element of each.
template <Stateless F>
struct Mapping {
  TYNE_INLINE static auto expression(const auto&... inputs) {
    if constexpr (std::invocable<F, decltype(inputs)...>) {
      return F{}(inputs...);
    } else {
      return map(F{}, inputs...);
    }
  }

  void operator()(auto output, auto... inputs) const { assign_without_overlap(output, expression(inputs...)); }
};

}  // namespace detail

/// A layer that calls `function(output, inputs...)` with a TensorView of each. `Output` is a Tensor type.
template <FixedTensor Output, Stateless F, Operand... Inputs>
constexpr auto custom(F /*function*/, const Inputs&... inputs) {
  if constexpr (OneOf<Refused, Inputs...>) {
    return Refused{};
  } else if constexpr ((Symbolic<Inputs> || ...)) {
    // The function comes afterwards: for a local lambda, GCC 12 refuses its address as a template argument.
    const auto result = record<ops::Custom{.shape = shape_of<Output>}, typename Output::value_type>(inputs...);
    result.graph->nodes.back().op = ops::Custom{detail::call_with_views<F, Output, Inputs...>, shape_of<Output>};
    return result;
  } else {
    detail::TensorOf<Output> result{};
    F{}(result.view(), detail::ConstViewOf<Inputs>(inputs.data())...);
    return result;
  }
}

/// An element-wise layer in one loop, with broadcasting.
template <Stateless F, Operand... Inputs>
  requires(Symbolic<Inputs> || ...)
constexpr auto map(F /*function*/, const Inputs&... inputs) {
  if constexpr (OneOf<Refused, Inputs...>) {
    return Refused{};
  } else {
    using Output = decltype(evaluate(detail::Mapping<F>::expression(std::declval<detail::ConstViewOf<Inputs>>()...)));
    return custom<Output>(detail::Mapping<F>{}, inputs...);
  }
}

}  // namespace tyne
