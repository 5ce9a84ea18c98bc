// Turns element-wise operators on one 8-bit tensor, such as x * logistic(x), into one table.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/graph/passes.hpp"

namespace tyne {

namespace detail {

/// A table is the same operators on a constant with every code, which folds like any other, so the result is exact.
class Tabulator {
 public:
  explicit Tabulator(Graph& graph) : graph_(graph), varies_(varying_values(graph)), functions_(graph.values.size()) {}

  void run() && {
    for (Node& node : std::exchange(graph_.nodes, {})) {
      if (const std::optional<ValueId> argument = argument_of(node)) tabulate(node, *argument);
      graph_.nodes.push_back(std::move(node));
    }
  }

 private:
  struct Function {
    ValueId argument;
    ValueId table;
  };

  static constexpr auto every_byte = [] {
    std::array<std::uint8_t, ops::Lookup::entries> bytes{};
    std::iota(bytes.begin(), bytes.end(), 0);
    return bytes;
  }();

  /// A table could not report a division by zero.
  static bool is_elementwise(const ops::Operator& op) {
    if (const auto* const binary = std::get_if<ops::Binary>(&op)) return binary->kind != ops::BinaryKind::div;
    return std::holds_alternative<ops::Unary>(op) || std::holds_alternative<ops::Quantize>(op);
  }

  /// The one tensor that each of the node's results is a function of an element of.
  [[nodiscard]] std::optional<ValueId> argument_of(const Node& node) const {
    const auto is_codes = [](const TensorInfo& info) { return is_8_bit(info.type) && info.quantization.per_tensor(); };
    const TensorInfo& output = graph_.values[node.outputs[0]].info;
    if (!is_elementwise(node.op) || !is_codes(output)) return std::nullopt;
    std::optional<ValueId> found;
    for (const ValueId input : node.inputs) {
      const TensorInfo& info = graph_.values[input].info;
      if (varies_[input] == 0 && info.size() == 1) continue;
      const ValueId argument = functions_[input].value_or(Function{input, 0}).argument;
      if (varies_[input] == 0 || !is_codes(info) || info.shape != output.shape ||
          found.value_or(argument) != argument) {
        return std::nullopt;
      }
      found = argument;
    }
    return found;
  }

  void tabulate(Node& node, ValueId argument) {
    const auto as_table = [&](ValueId id, const void* data) {
      const TensorInfo& info = graph_.values[id].info;
      Shape shape = info.shape.rank > 0 ? info.shape : Shape{1};
      std::fill_n(shape.extents.begin(), shape.rank, 1);
      shape[shape.rank - 1] = ops::Lookup::entries;
      return graph_.append({{info.type, shape, info.quantization}, graph_.values[id].name, data});
    };
    Node on_every_code{node.op, node.inputs, {as_table(node.outputs[0], nullptr)}};
    bool is_chain = false;
    for (ValueId& input : on_every_code.inputs) {
      const std::optional<Function> earlier = functions_[input];
      is_chain = is_chain || earlier;
      if (varies_[input] != 0) input = earlier ? earlier->table : as_table(input, every_byte.data());
    }
    const ValueId table = on_every_code.outputs[0];
    functions_[node.outputs[0]] = Function{argument, table};
    graph_.nodes.push_back(std::move(on_every_code));
    if (is_chain) node = {ops::Lookup{}, {argument, table}, node.outputs};
  }

  Graph& graph_;
  std::vector<std::uint8_t> varies_;
  std::vector<std::optional<Function>> functions_;  ///< by value
};

}  // namespace detail

/// `simplify`, and what would cost a typed network memory for its tables.
inline void simplify_and_tabulate(Graph& graph) {
  simplify(graph);
  detail::Tabulator(graph).run();
  simplify(graph);
}

}  // namespace tyne
