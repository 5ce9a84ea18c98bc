// Rewrites of a graph. None changes a result, beyond the rounding of floats.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/graph.hpp"

namespace tyne {

namespace detail {

/// Visits what is read other than by a node.
constexpr void for_each_root(Graph& graph, std::invocable<ValueId&> auto&& visit) {
  for (ValueId& output : graph.outputs) visit(output);
  for (Variable& variable : graph.variables) {
    visit(variable.initial);
    visit(variable.next);
  }
}

struct Links {
  Node* producer = nullptr;
  int readers = 0;  ///< being a root counts
};

constexpr std::vector<Links> link_values(Graph& graph) {
  std::vector<Links> links(graph.values.size());
  for (Node& node : graph.nodes) {
    for (const ValueId input : node.inputs) ++links[input].readers;
    for (const ValueId output : node.outputs) links[output].producer = &node;
  }
  for_each_root(graph, [&](ValueId root) { ++links[root].readers; });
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

/// Drops the nodes that no output or variable depends on.
TYNE_WHEN_USED
constexpr void remove_dead_nodes(Graph& graph) {
  std::vector<std::uint8_t> needed(graph.values.size(), 0);
  detail::for_each_root(graph, [&](ValueId root) { needed[root] = 1; });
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
    const std::optional<Activation> clamp = std::visit([](const auto& op) { return ops::as_clamp(op); }, node.op);
    if (!clamp || !detail::keeps_quantization(graph, node)) continue;
    const auto [producer, readers] = links[node.inputs[0]];
    if (producer == nullptr || readers > 1 || !detail::absorb(producer->op, *clamp)) continue;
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

/// Files spell swish as x * logistic(x). For floats that is two passes over the tensor, and a copy of it.
TYNE_WHEN_USED
constexpr void fuse_swish(Graph& graph) {
  const auto is_logistic = [](const Node& node) {
    const auto* const unary = std::get_if<ops::Unary>(&node.op);
    return unary != nullptr && unary->kind == ops::UnaryKind::logistic;
  };
  if (std::none_of(graph.nodes.begin(), graph.nodes.end(), is_logistic)) return;
  const std::vector<detail::Links> links = detail::link_values(graph);
  for (Node& node : graph.nodes) {
    const auto* const product = std::get_if<ops::Binary>(&node.op);
    if (product == nullptr || product->kind != ops::BinaryKind::mul || product->activation != activation::none)
      continue;
    if (graph.values[node.outputs[0]].info.type != DataType::float32) continue;
    for (const std::size_t side : {0, 1}) {
      const auto [gate, readers] = links[node.inputs[side]];
      if (gate == nullptr || readers > 1 || !is_logistic(*gate) || gate->inputs[0] != node.inputs[1 - side]) continue;
      node = {ops::Unary{ops::UnaryKind::swish}, gate->inputs, node.outputs};
      break;
    }
  }
  remove_dead_nodes(graph);
}

/// By value, whether it can differ from one run to the next.
TYNE_WHEN_USED
constexpr std::vector<std::uint8_t> varying_values(const Graph& graph) {
  std::vector<std::uint8_t> varies(graph.values.size(), 0);
  for (const ValueId input : graph.inputs) varies[input] = 1;
  for (const Variable& variable : graph.variables) varies[variable.value] = 1;
  for (const Node& node : graph.nodes) {
    std::uint8_t result = ops::is_stateful(node.op) ? 1 : 0;
    for (const ValueId input : node.inputs) result |= varies[input];
    for (const ValueId output : node.outputs) varies[output] = result;
  }
  return varies;
}

/// Marks the nodes that depend on constants alone. The compiler cannot read a constant's bytes, so
/// they are computed when weights are packed.
TYNE_WHEN_USED
constexpr void fold_constants(Graph& graph) {
  const std::vector<std::uint8_t> varies = varying_values(graph);
  for (Node& node : graph.nodes) node.folded = varies[node.outputs[0]] == 0;
}

/// Variables are overwritten as a run ends, so an output or a next value that is a variable's memory gets a copy.
TYNE_WHEN_USED
constexpr void copy_out_of_variables(Graph& graph) {
  if (graph.variables.empty()) return;
  std::vector<std::uint8_t> is_variable(graph.values.size(), 0);
  for (const Variable& variable : graph.variables) is_variable[variable.value] = 1;
  for (const Node& node : graph.nodes) {
    if (std::holds_alternative<ops::Reshape>(node.op)) is_variable[node.outputs[0]] = is_variable[node.inputs[0]];
  }
  detail::for_each_root(graph, [&](ValueId& root) {
    if (is_variable[root] == 0) return;
    const Value copy{graph.values[root].info, graph.values[root].name};
    graph.nodes.push_back({ops::Slice{.size = copy.info.shape}, {root}, {graph.append(copy)}});
    root = graph.nodes.back().outputs[0];
  });
}

TYNE_WHEN_USED
constexpr void simplify(Graph& graph) {
  remove_dead_nodes(graph);
  fuse_activations(graph);
  fuse_padding(graph);
  fuse_swish(graph);
  copy_out_of_variables(graph);
  fold_constants(graph);
}

}  // namespace tyne
