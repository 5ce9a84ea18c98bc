// Finds the work on constants that nodes have in common, as the rounds of an unrolled loop do.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <variant>
#include <vector>

#include "tyne/graph/graph.hpp"
#include "tyne/graph/passes.hpp"

namespace tyne::detail {

/// Bytes that are equal only for nodes that do the same to the same constants.
class NodeKey {
 public:
  NodeKey(const Graph& graph, const Node& node, const std::vector<std::uint8_t>& varies) {
    bytes_ = ops::name_of(node.op);
    add(node.op.index());
    std::visit(
        [&](const auto& op) { ops::describe(op, [&](std::string_view /*name*/, const auto& value) { add(value); }); },
        node.op);
    add(node.inputs.size());
    for (const ValueId input : node.inputs) {
      add(varies[input]);
      varies[input] != 0 ? add(graph.values[input].info) : add(input);
    }
    for (const ValueId output : node.outputs) add(graph.values[output].info);
  }

  [[nodiscard]] std::string bytes() && { return std::move(bytes_); }

 private:
  template <class T>
    requires std::is_scalar_v<T>
  void add(T value) {
    const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
    bytes_.append(bytes.data(), bytes.size());
  }
  template <class T, std::size_t Count>
  void add(const std::array<T, Count>& values) {
    for (const T& value : values) add(value);
  }
  void add_all(const auto&... parts) { (add(parts), ...); }

  void add(const Shape& shape) { add_all(shape.rank, shape.extents); }
  void add(Size2d size) { add_all(size.height, size.width); }
  void add(Activation clamp) { add_all(clamp.low, clamp.high); }
  void add(const Padding& padding) { add_all(padding.top, padding.bottom, padding.left, padding.right, padding.same); }
  void add(const TensorInfo& info) {
    const Quantization& steps = info.quantization;
    add_all(info.type, info.shape, steps.scale, steps.zero_point, steps.axis,
            std::bit_cast<std::uintptr_t>(steps.scales.data()),
            std::bit_cast<std::uintptr_t>(steps.zero_points.data()));
  }

  std::string bytes_;
};

/// In a simplified graph, folds equal constants once, and lets equal layers share their packed data.
inline void share_constants(Graph& graph) {
  const std::vector<std::uint8_t> varies = varying_values(graph);
  std::vector<ValueId> first_equal(graph.values.size());
  for (ValueId id = 0; id < first_equal.size(); ++id) first_equal[id] = id;
  std::unordered_map<std::string, const Node*> seen;
  for (Node& node : graph.nodes) {
    for (ValueId& input : node.inputs) input = first_equal[input];
    // The code of these is not an attribute.
    if (std::holds_alternative<ops::Custom>(node.op) || std::holds_alternative<ops::External>(node.op)) continue;
    const Node& first = *seen.try_emplace(NodeKey(graph, node, varies).bytes(), &node).first->second;
    if (&first == &node) continue;
    if (!node.folded) node.twin = first.outputs[0];
    for (std::size_t i = 0; node.folded && i < node.outputs.size(); ++i)
      first_equal[node.outputs[i]] = first.outputs[i];
  }
  for_each_root(graph, [&](ValueId& root) { root = first_equal[root]; });
  remove_dead_nodes(graph);
}

}  // namespace tyne::detail
