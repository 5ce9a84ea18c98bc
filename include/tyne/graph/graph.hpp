// The graph that parsers build and typed layers record into.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tyne/ops/operator.hpp"
#include "tyne/tensor/result.hpp"
#include "tyne/tensor/tensor_info.hpp"

namespace tyne {

/// An index into Graph::values.
using ValueId = std::size_t;

/// Finds a constant in the struct of weights that each instance of a typed network is given.
struct Supply {
  const void* (*locate)(const void* weights);
  const void* owner;  ///< stands for the struct's type
};

/// A tensor in a graph. Its name and data are borrowed.
struct Value {
  TensorInfo info{};
  std::string_view name{};
  const void* data = nullptr;  ///< of a constant, aligned for its type
  const Supply* supply = nullptr;
  bool is_supplied = false;  ///< instrumented builds cannot compare `supply` with null at compile time
};

struct Node {
  ops::Operator op;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  bool folded = false;  ///< it depends on constants alone, and runs once, before the first inference
  /// The output of an earlier node whose packed data would be the same; zero for none.
  ValueId twin = 0;
};

/// A tensor that carries over from one run to the next.
struct Variable {
  ValueId value;    ///< what it holds as a run begins
  ValueId initial;  ///< what it holds after a reset; it depends on constants alone
  ValueId next;     ///< what it takes as a run ends
};

/// A node can only read values that exist, so nodes are in an order that runs, and there is no cycle.
struct Graph {
  std::vector<Value> values;
  std::vector<Node> nodes;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::vector<Variable> variables{};

  constexpr Result<ValueId> add_input(const TensorInfo& info, std::string_view name = {}) {
    Result<ValueId> id = add_value({info, name});
    if (id) inputs.push_back(*id);
    return id;
  }

  constexpr Result<ValueId> add_constant(const TensorInfo& info, const void* data, std::string_view name = {}) {
    return add_value({info, name, data});
  }

  /// Returns the value at the start of a run. It stays as it is until `Variable::next` is set.
  constexpr ValueId add_variable(ValueId initial, std::string_view name = {}) {
    const ValueId value = append({values[initial].info, name});
    variables.push_back({value, initial, value});
    return value;
  }

  /// `results` give the outputs' types, quantisation and names; the operator gives their shapes.
  /// Returns the first output. Any others follow it.
  TYNE_WHEN_USED
  constexpr Result<ValueId> add_node(const ops::Operator& op, std::vector<ValueId> operands,
                                     const std::vector<Value>& results) {
    const Result<std::vector<TensorInfo>> infos = infer(op, operands, results);
    TYNE_TRY(infos);
    nodes.push_back({op, std::move(operands), {}});
    for (std::size_t index = 0; index < results.size(); ++index) {
      nodes.back().outputs.push_back(append({(*infos)[index], results[index].name}));
    }
    return nodes.back().outputs[0];
  }

  /// The checks of `add_node`, and the outputs that it would add.
  TYNE_WHEN_USED
  constexpr Result<std::vector<TensorInfo>> infer(const ops::Operator& op, const std::vector<ValueId>& operands,
                                                  const std::vector<Value>& results) const {
    std::vector<TensorInfo> operand_infos;
    operand_infos.reserve(operands.size());
    for (const ValueId operand : operands) {
      if (operand >= values.size()) return fail(ops::name_of(op), ": there is no value ", operand);
      if (const Status status = check_size(values[operand].info); !status)
        return fail(ops::name_of(op), ": ", status.error());
      operand_infos.push_back(values[operand].info);
    }
    std::vector<TensorInfo> result_infos;
    result_infos.reserve(results.size());
    for (const Value& result : results) result_infos.push_back(result.info);
    TYNE_TRY(std::visit([&](const auto& chosen) { return ops::infer(chosen, operand_infos, result_infos); }, op));
    return result_infos;
  }

  /// Unchecked, for a caller that has run the checks already.
  constexpr ValueId append(const Value& value) {
    values.push_back(value);
    return values.size() - 1;
  }

 private:
  constexpr Result<ValueId> add_value(const Value& value) {
    TYNE_TRY(check_size(value.info));
    TYNE_TRY(check_quantization(value.info));
    return append(value);
  }
};

}  // namespace tyne
