// Adds a subgraph's operators to a graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tyne/parsers/tflite/source.hpp"

namespace tyne::tflite {

/// Shapes are inferred from the inputs; those that the file gives to results are not trusted.
inline Status add_operation(Scope& scope, std::size_t index) {
  Context& context = scope.draft().context;
  const format::Operation& operation = item(scope.graph().operations(), index);
  const Converter convert = context.converters[operation.opcode()];
  const std::size_t spent = context.budget.nodes_spent();
  ++scope.draft().state_uses[&operation];
  Source source(scope, operation);
  convert != nullptr ? convert(source) : source.refuse("it is not supported");
  // Even an operator that adds no node takes time.
  const std::size_t operands = source.input_count() + source.output_count();
  source.check(context.budget.spend_nodes((context.budget.nodes_spent() == spent ? 1 : 0) + operands / 16));
  if (!source.failed()) return {};
  return fail("operator ", index, " (", name_of(context.file.opcode(operation)), "): ", source.status().error());
}

inline Result<const format::Subgraph*> find_subgraph(const File& file, std::int64_t index) {
  if (index < 0 || std::cmp_greater_equal(index, file.subgraph_count())) return fail("there is no subgraph ", index);
  return &file.subgraph(static_cast<std::size_t>(index));
}

/// Adds one use of a subgraph, and returns its outputs.
inline Result<std::vector<ValueId>> call(Draft& draft, std::int32_t subgraph, std::span<const ValueId> arguments,
                                         int depth) {
  const int most_depth = draft.context.options.limits.nesting;
  if (depth > most_depth) return fail("branches and loops nest more than ", most_depth, " deep, which is the limit");
  const Result<const format::Subgraph*> found = find_subgraph(draft.context.file, subgraph);
  TYNE_TRY(found);
  const format::Subgraph& graph = **found;
  const std::span<const std::int32_t> inputs = span_of(graph.inputs());
  if (inputs.size() != arguments.size()) {
    return fail("subgraph ", subgraph, " has ", inputs.size(), " inputs, but is given ", arguments.size());
  }
  TYNE_TRY(draft.context.budget.spend_nodes(1 + (inputs.size() + count_of(graph.outputs())) / 16));
  const auto located = [&](const Error& error) { return fail("subgraph ", subgraph, ": ", error); };

  Scope scope(draft, graph, depth);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (const Status status = scope.forward(inputs[i], arguments[i]); !status) return located(status.error());
  }
  for (std::size_t index = 0; index < count_of(graph.operations()); ++index) {
    if (const Status status = add_operation(scope, index); !status) return located(status.error());
  }
  std::vector<ValueId> outputs;
  for (const std::int32_t tensor : span_of(graph.outputs())) {
    const Result<ValueId> id = scope.value_of(tensor);
    if (!id) return located(id.error());
    outputs.push_back(*id);
  }
  return outputs;
}

}  // namespace tyne::tflite
