// Layers that remember earlier runs, until the network's `reset()`.
#pragma once

#include "tyne/network/layers.hpp"

namespace tyne {

/// On [batch, features] or [batch, time, features]. Takes input weights [4 * units, features], recurrent
/// weights [4 * units, units] and an optional bias [4 * units], with the gates in the order i, f, g, o.
/// ops/recurrent.hpp lists the weights that options add.
template <ops::Recurrent Op = ops::Recurrent{}, OutputElement Output = SameElement>
constexpr auto lstm(const Operand auto&... weights_and_bias) {
  return layer<ops::with_kind(Op, ops::Recurrent::Kind::lstm), Output>(weights_and_bias...);
}

/// As `lstm`, with the three gates r, z, n, and optionally an input bias and then a recurrent bias.
template <ops::Recurrent Op = ops::Recurrent{}, OutputElement Output = SameElement>
constexpr auto gru(const Operand auto&... weights_and_biases) {
  return layer<ops::with_kind(Op, ops::Recurrent::Kind::gru), Output>(weights_and_biases...);
}

/// As `lstm`, with one sum for each unit and no gates.
template <ops::Recurrent Op = ops::Recurrent{}, OutputElement Output = SameElement>
constexpr auto rnn(const Operand auto&... weights_and_bias) {
  return layer<ops::with_kind(Op, ops::Recurrent::Kind::rnn), Output>(weights_and_bias...);
}

/// On [batch, features]. Takes feature weights [units * rank, features], time weights [units * rank, memory],
/// whose last column meets the newest step, and an optional bias [units].
template <ops::Svdf Op = ops::Svdf{}, OutputElement Output = SameElement>
constexpr auto svdf(const Operand auto&... weights_and_bias) {
  return layer<Op, Output>(weights_and_bias...);
}

/// Puts the frames that came before in front of an input [batch, time, channels].
template <ops::DelayLine Op>
constexpr auto delay_line(const Symbolic auto& x) {
  return record<Op>(x);
}

struct CausalConv1d {
  int dilation = 1;
  Activation activation{};
};

namespace detail {

/// Weights [outputs, taps, inputs] as those of a 2-D convolution that is one row high. Unlike a reshape,
/// this keeps their scales per output.
template <FixedTensor Weights>
constexpr auto one_row_filter(Graph& graph, const Weights& weights) {
  constexpr Shape shape = shape_of<Weights>;
  using Filter = Symbol<typename Weights::value_type, shape[0], 1, shape[1], shape[2]>;
  const ValueId id = value_of(graph, weights);
  graph.values[id].info.shape = Filter::shape();
  return Filter{&graph, id};
}

}  // namespace detail

/// On [batch, time, channels]. Takes weights [outputs, taps, inputs], whose last tap meets the newest
/// frame, and an optional bias.
template <CausalConv1d Options = CausalConv1d{}, OutputElement Output = SameElement, FixedTensor Weights>
constexpr auto causal_conv1d(const Weights& weights, const FixedTensor auto&... bias) {
  static_assert(shape_of<Weights>.rank == 3, "causal_conv1d: the weights must be [outputs, taps, inputs]");
  static_assert(Options.dilation >= 1, "causal_conv1d: the dilation must be at least 1");
  return [taps = &weights, ... kept = &bias]<Symbolic X>(const X& input) {
    constexpr Shape shape = X::shape();
    constexpr ops::DelayLine delay{.frames = (shape_of<Weights>[1] - 1) * Options.dilation};
    constexpr ops::Conv2d convolve{.dilation = {1, Options.dilation}, .activation = Options.activation};
    const auto row = reshape<shape[0], 1, -1, shape[2]>(record<delay>(input));
    const auto filter = detail::one_row_filter(*input.graph, *taps);
    return reshape<shape[0], shape[1], -1>(record<convolve, Output>(row, filter, *kept...));
  };
}

}  // namespace tyne
