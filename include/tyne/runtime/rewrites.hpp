// Rewrites that matter for graphs read from files, where loops are unrolled and weights may sit in variables.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/passes.hpp"
#include "tyne/runtime/builder.hpp"

namespace tyne {

namespace detail {

inline bool is_dense(const ops::Slice& slice) {
  for (int axis = 0; axis < slice.size.rank; ++axis) {
    if (slice.step_at(axis) != 1) return false;
  }
  return true;
}

/// Null unless the node is a Concat along `axis` that converts nothing.
inline const Node* plain_concat(const Graph& graph, const Node* node, int axis) {
  const auto* const concat = node != nullptr ? std::get_if<ops::Concat>(&node->op) : nullptr;
  if (concat == nullptr) return nullptr;
  const TensorInfo& output = graph.values[node->outputs[0]].info;
  const auto is_copied = [&](ValueId id) { return graph.values[id].info.quantization == output.quantization; };
  return ops::from_start(concat->axis, output.shape) == axis && std::ranges::all_of(node->inputs, is_copied) ? node
                                                                                                             : nullptr;
}

/// Takes a dense slice from whatever its input was sliced from.
inline Result<ValueId> add_dense_slice(GraphBuilder& builder, ValueId input, ops::Slice slice, const Value& result) {
  if (slice.size == builder[input].info.shape) return input;
  const Node* const earlier = builder.producer<ops::Slice>(input);
  if (earlier != nullptr && is_dense(std::get<ops::Slice>(earlier->op)) &&
      keeps_quantization(builder.graph(), *earlier)) {
    slice.begin.rank = slice.size.rank;
    for (int axis = 0; axis < slice.size.rank; ++axis)
      slice.begin[axis] += std::get<ops::Slice>(earlier->op).begin[axis];
    input = earlier->inputs[0];
  }
  return builder.add_node(slice, {input}, {result});
}

}  // namespace detail

/// A loop that collects its results cuts a list apart and joins it again in every round. Here a slice of a join
/// becomes a join of just the parts that it covers, so that `flatten_concats` can leave one join for the whole loop.
inline Result<ValueId> add_slice(GraphBuilder& builder, ValueId input, const ops::Slice& slice, const Value& result) {
  constexpr std::size_t most_parts = 8;
  const TensorInfo whole = builder[input].info;
  TYNE_TRY(builder.graph().infer(slice, {input}, {result}));
  if (!detail::is_dense(slice) || result.info.quantization != whole.quantization) {
    return builder.add_node(slice, {input}, {result});
  }
  const int axis = static_cast<int>(std::ranges::mismatch(slice.size, whole.shape).in1 - slice.size.begin());
  const Node* const join = detail::plain_concat(builder.graph(), builder.producer<ops::Concat>(input), axis);
  if (join == nullptr || join->inputs.size() > most_parts)
    return detail::add_dense_slice(builder, input, slice, result);

  std::vector<ValueId> covered;
  int start = 0;
  for (const ValueId part : std::vector(join->inputs)) {
    const int end = start + builder[part].info.shape[axis];
    ops::Slice piece = slice;
    piece.begin.rank = whole.shape.rank;
    piece.begin[axis] = std::max(slice.begin[axis] - start, 0);
    piece.size[axis] = std::min(slice.begin[axis] + slice.size[axis], end) - start - piece.begin[axis];
    start = end;
    if (piece.size[axis] <= 0) continue;
    const Result<ValueId> taken = detail::add_dense_slice(builder, part, piece, result);
    TYNE_TRY(taken);
    covered.push_back(*taken);
  }
  if (covered.size() == 1) return covered[0];
  return builder.add_node(ops::Concat{axis}, std::move(covered), {result});
}

/// Merges a Concat into one along the same axis that is its only reader.
inline void flatten_concats(Graph& graph) {
  remove_dead_nodes(graph);
  const std::vector<detail::Links> links = detail::link_values(graph);
  for (std::size_t index = graph.nodes.size(); index-- > 0;) {
    Node& node = graph.nodes[index];
    const auto* const concat = std::get_if<ops::Concat>(&node.op);
    if (concat == nullptr) continue;
    const int axis = ops::from_start(concat->axis, graph.values[node.outputs[0]].info.shape);
    std::vector<ValueId> pending(node.inputs.rbegin(), node.inputs.rend());
    node.inputs.clear();
    while (!pending.empty()) {
      const ValueId part = pending.back();
      pending.pop_back();
      if (links[part].readers > 1 || detail::plain_concat(graph, links[part].producer, axis) == nullptr) {
        node.inputs.push_back(part);
        continue;
      }
      const std::vector<ValueId> parts = std::exchange(links[part].producer->inputs, {});
      pending.insert(pending.end(), parts.rbegin(), parts.rend());
    }
  }
  remove_dead_nodes(graph);
}

/// A variable that no run changes is a constant.
inline void freeze_idle_variables(Graph& graph) {
  std::vector<ValueId> stand_in(graph.values.size());
  for (ValueId id = 0; id < stand_in.size(); ++id) stand_in[id] = id;
  std::erase_if(graph.variables, [&](const Variable& variable) {
    if (variable.next == variable.value) stand_in[variable.value] = stand_in[variable.initial];
    return variable.next == variable.value;
  });
  for (Node& node : graph.nodes) {
    for (ValueId& input : node.inputs) input = stand_in[input];
  }
  detail::for_each_root(graph, [&](ValueId& root) { root = stand_in[root]; });
}

}  // namespace tyne
