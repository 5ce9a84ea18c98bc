// Rewrites of a graph. None changes a result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/graph.hpp"

namespace tyne {

namespace detail {

struct Links {
  Node* producer = nullptr;
  int readers = 0;  ///< being a graph's output counts
};

constexpr std::vector<Links> link_values(Graph& graph) {
  std::vector<Links> links(graph.values.size());
  for (Node& node : graph.nodes) {
    for (const ValueId input : node.inputs) ++links[input].readers;
    for (const ValueId output : node.outputs) links[output].producer = &node;
  }
  for (const ValueId output : graph.outputs) ++links[output].readers;
  return links;
}

constexpr bool keeps_quantization(const Graph& graph, const Node& node) {
  return graph.values[node.inputs[0]].info.quantization == graph.values[node.outputs[0]].info.quantization;
}

/// Returns whether the operator can clamp its result.
TYNE_WHEN_USED
constexpr bool absorb(ops::Operator& op, Activation clamp) {
  return std::visit(
      [&]<class Op>(Op& chosen) {
        if constexpr (ops::Activated<Op>) chosen.activation = chosen.activation.then(clamp);
        return ops::Activated<Op>;
      },
      op);
}

template <class Op>
concept Convolves = requires(Op op, Shape weights) {
  { op.sliding(weights) } -> std::same_as<ops::Sliding>;
  op.padding = Padding{};
};

}  // namespace detail

/// Drops the nodes that no output depends on.
TYNE_WHEN_USED
constexpr void remove_dead_nodes(Graph& graph) {
  std::vector<std::uint8_t> needed(graph.values.size(), 0);
  for (const ValueId output : graph.outputs) needed[output] = 1;
  const auto is_dead = [&](const Node& node) {
    return std::none_of(node.outputs.begin(), node.outputs.end(), [&](ValueId output) { return needed[output] != 0; });
  };
  for (std::size_t index = graph.nodes.size(); index-- > 0;) {
    if (is_dead(graph.nodes[index])) continue;
    for (const ValueId input : graph.nodes[index].inputs) needed[input] = 1;
  }
  std::erase_if(graph.nodes, is_dead);
}

/// Moves each ReLU into the operator before it, if nothing else reads what is between them.
TYNE_WHEN_USED
constexpr void fuse_activations(Graph& graph) {
  std::vector<detail::Links> links = detail::link_values(graph);
  for (Node& node : graph.nodes) {
    const auto* const relu = std::get_if<ops::Relu>(&node.op);
    if (relu == nullptr || !detail::keeps_quantization(graph, node)) continue;
    const auto [producer, readers] = links[node.inputs[0]];
    if (producer == nullptr || readers > 1 || !detail::absorb(producer->op, relu->function.clamp)) continue;
    links[node.outputs[0]].producer = producer;
    producer->outputs = std::exchange(node.outputs, {});
  }
  remove_dead_nodes(graph);
}

/// Moves zeros around an image into the convolutions that read it. Pooling ignores its own padding,
/// so it keeps the Pad.
TYNE_WHEN_USED
constexpr void fuse_padding(Graph& graph) {
  const std::vector<detail::Links> links = detail::link_values(graph);
  const auto fuse = [&](Node& node, detail::Convolves auto& convolution) {
    const Node* const producer = links[node.inputs[0]].producer;
    const auto* const pad = producer != nullptr ? std::get_if<ops::Pad>(&producer->op) : nullptr;
    if (pad == nullptr || producer->inputs.size() > 1 || !detail::keeps_quantization(graph, *producer)) return;
    if (std::max({pad->before[0], pad->after[0], pad->before[3], pad->after[3]}) > 0) return;
    const Padding own = convolution.sliding(graph.values[node.inputs[1]].info.shape)
                            .explicit_padding(graph.values[node.inputs[0]].info.shape);
    convolution.padding = {own.top + pad->before[1], own.bottom + pad->after[1], own.left + pad->before[2],
                           own.right + pad->after[2]};
    node.inputs[0] = producer->inputs[0];
  };
  for (Node& node : graph.nodes) {
    std::visit(
        [&]<class Op>(Op& op) {
          if constexpr (detail::Convolves<Op>) fuse(node, op);
        },
        node.op);
  }
  remove_dead_nodes(graph);
}

/// Marks the nodes that depend on constants alone. The compiler cannot read a constant's bytes, so
/// they are computed when weights are packed.
TYNE_WHEN_USED
constexpr void fold_constants(Graph& graph) {
  std::vector<std::uint8_t> varies(graph.values.size(), 0);
  for (const ValueId input : graph.inputs) varies[input] = 1;
  for (Node& node : graph.nodes) {
    node.folded = !ops::is_stateful(node.op) && std::none_of(node.inputs.begin(), node.inputs.end(),
                                                             [&](ValueId input) { return varies[input] != 0; });
    for (const ValueId output : node.outputs) varies[output] = node.folded ? 0 : 1;
  }
}

TYNE_WHEN_USED
constexpr void simplify(Graph& graph) {
  remove_dead_nodes(graph);
  fuse_activations(graph);
  fuse_padding(graph);
  fold_constants(graph);
}

}  // namespace tyne
