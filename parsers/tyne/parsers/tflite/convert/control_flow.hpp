// IF and WHILE. A condition that is known on load picks its branch or unrolls its loop, which lets shapes depend on a
// loop's counter, as they do in what Keras emits. Any other becomes a step with programs of its own.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tyne/parsers/tflite/subgraph.hpp"
#include "tyne/runtime/control_flow.hpp"
#include "tyne/runtime/rewrites.hpp"

namespace tyne::tflite::convert {

inline std::optional<bool> known_condition(const Source& source, ValueId id) {
  const TensorInfo info = source.info(id);
  if (source.data(id) == nullptr || info.type != DataType::boolean || info.size() != 1) return std::nullopt;
  return *static_cast<const bool*>(source.data(id));
}

inline void yield_all(Source& source, std::span<const ValueId> results) {
  if (results.size() != source.output_count()) {
    return source.refuse("it has ", source.output_count(), " outputs, but its graph has ", results.size());
  }
  for (std::size_t i = 0; i < results.size(); ++i) source.yield(results[i], i);
}

/// What crosses into nested programs: the arguments that are not fixed, then every variable.
class Boundary {
 public:
  enum class Returns : std::uint8_t { condition, results, unfixed_results };

  /// A fixed argument is a constant that the programs take over, so that weights and handles stay constants.
  Boundary(Source& source, std::vector<ValueId> arguments, std::vector<bool> is_fixed)
      : source_(source),
        outer_(source.scope().draft()),
        arguments_(std::move(arguments)),
        is_fixed_(std::move(is_fixed)) {}

  [[nodiscard]] std::vector<ValueId> operands() const {
    std::vector<ValueId> ids = unfixed(arguments_);
    for (const auto& [number, resource] : outer_.resources) ids.push_back(resource.current);
    return ids;
  }

  Result<detail::Nested> program(std::int32_t subgraph, Returns returns) const {
    Draft inner{outer_.context, true};
    Graph& graph = inner.builder.graph();
    const auto import = [&](ValueId id, bool is_fixed) {
      const Value& value = outer_.builder[id];
      if (is_fixed) return outer_.builder.is_empty(id) ? inner.builder.add_empty(value.info) : graph.append(value);
      return graph.inputs.emplace_back(graph.append({value.info, value.name}));
    };
    std::vector<ValueId> arguments(arguments_.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = import(arguments_[i], is_fixed_[i]);
    for (const auto& [number, resource] : outer_.resources)
      inner.resources[number].current = import(resource.current, false);
    const auto before = inner.resources;

    const Result<std::vector<ValueId>> results = call(inner, subgraph, arguments, source_.scope().depth() + 1);
    TYNE_TRY(results);
    if (inner.resources.size() != before.size()) return fail("a variable must have a value before a branch or a loop");
    if (returns == Returns::unfixed_results && results->size() != arguments.size()) {
      return fail("its body has ", arguments.size(), " inputs and ", results->size(), " outputs");
    }
    graph.outputs = returns == Returns::unfixed_results ? unfixed(*results) : *results;
    for (const auto& [number, resource] : inner.resources) {
      if (returns != Returns::condition) {
        graph.outputs.push_back(resource.current);
      } else if (resource.current != before.at(number).current) {
        return fail("its condition assigns to a variable");
      }
    }
    return prepare_nested(std::move(inner.builder).finish());
  }

  /// Adds the node, whose first outputs are `results`, and returns those.
  [[nodiscard]] std::vector<ValueId> add_node(ops::External op, std::vector<ValueId> inputs,
                                              std::vector<Value> results) const {
    std::vector<ValueId> ids(results.size());
    for (const auto& [number, resource] : outer_.resources) results.push_back({source_.info(resource.current)});
    if (source_.failed() || results.empty()) return {};
    ValueId next = source_.take(outer_.builder.add_node(op, std::move(inputs), results));
    if (source_.failed()) return {};
    for (ValueId& id : ids) id = next++;
    for (auto& [number, resource] : outer_.resources) resource.current = next++;
    return ids;
  }

 private:
  [[nodiscard]] std::vector<ValueId> unfixed(const std::vector<ValueId>& ids) const {
    std::vector<ValueId> kept;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (!is_fixed_[i]) kept.push_back(ids[i]);
    }
    return kept;
  }

  Result<detail::Nested> prepare_nested(OwningGraph graph) const {
    Budget& budget = outer_.context.budget;
    TYNE_TRY(budget.spend_nodes(graph.graph.inputs.size()));
    flatten_concats(graph.graph);
    Options options = outer_.context.options;
    options.limits.memory_bytes = budget.bytes_left();
    auto program = detail::make_program(std::move(graph), options);
    TYNE_TRY(program);
    TYNE_TRY(budget.spend_bytes((*program)->schedule.prepared_bytes));
    return detail::Nested(*std::move(program));
  }

  Source& source_;
  Draft& outer_;
  std::vector<ValueId> arguments_;
  std::vector<bool> is_fixed_;
};

template <std::derived_from<detail::NestedPair> Routine>
const Routine* make_routine(Source& source, Result<detail::Nested> first, Result<detail::Nested> second) {
  if (!first) source.check(first.error());
  if (!second) source.check(second.error());
  if (source.failed()) return nullptr;
  return &source.builder().keep(std::make_shared<Routine>(*std::move(first), *std::move(second)));
}

inline void branch(Source& source) {
  const auto& table = source.attributes<format::If>();
  const ValueId condition = source.input(0);
  std::vector<ValueId> arguments = source.inputs();
  if (source.failed()) return;
  arguments.erase(arguments.begin());
  if (const std::optional<bool> holds = known_condition(source, condition)) {
    const std::int32_t taken = *holds ? table.when_true() : table.when_false();
    return yield_all(source, source.take(call(source.scope().draft(), taken, arguments, source.scope().depth() + 1)));
  }

  std::vector<bool> is_fixed(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) is_fixed[i] = source.data(arguments[i]) != nullptr;
  const Boundary boundary(source, arguments, is_fixed);
  Result<detail::Nested> when_true = boundary.program(table.when_true(), Boundary::Returns::results);
  if (!when_true) return source.refuse(when_true.error());
  const auto* const routine = make_routine<detail::Branch>(
      source, std::move(when_true), boundary.program(table.when_false(), Boundary::Returns::results));
  std::vector<ValueId> inputs = boundary.operands();
  inputs.insert(inputs.begin(), condition);
  std::vector<Value> results(source.output_count());
  for (std::size_t i = 0; i < results.size(); ++i) results[i] = source.output(i);
  yield_all(source, boundary.add_node({routine, ops::External::Kind::branch}, std::move(inputs), std::move(results)));
}

/// The rest of a loop, from `carried` on, as one step.
inline void add_loop_step(Source& source, const format::While& table, std::vector<ValueId>& carried) {
  const format::Subgraph* const body = source.take(find_subgraph(source.scope().draft().context.file, table.body()));
  if (source.failed()) return;
  const std::span<const std::int32_t> inputs = span_of(body->inputs());
  const std::span<const std::int32_t> outputs = span_of(body->outputs());
  std::vector<bool> is_fixed(carried.size());
  std::vector<Value> results;
  for (std::size_t i = 0; i < carried.size(); ++i) {
    const bool is_passed_on = i < inputs.size() && i < outputs.size() && inputs[i] == outputs[i];
    is_fixed[i] = is_passed_on && source.data(carried[i]) != nullptr;
    if (!is_fixed[i]) results.push_back({source.info(carried[i]), source.output(i).name});
  }
  const Boundary boundary(source, carried, is_fixed);
  Result<detail::Nested> condition = boundary.program(table.condition(), Boundary::Returns::condition);
  if (!condition) return source.refuse(condition.error());
  const auto* const routine = make_routine<detail::Loop>(
      source, std::move(condition), boundary.program(table.body(), Boundary::Returns::unfixed_results));
  const std::vector<ValueId> finals =
      boundary.add_node({routine, ops::External::Kind::loop}, boundary.operands(), std::move(results));
  for (std::size_t i = 0, next = 0; i < carried.size() && next < finals.size(); ++i) {
    if (!is_fixed[i]) carried[i] = finals[next++];
  }
}

inline void loop(Source& source) {
  const auto& table = source.attributes<format::While>();
  Draft& draft = source.scope().draft();
  const int depth = source.scope().depth() + 1;
  const Limits& limits = draft.context.options.limits;
  std::vector<ValueId> carried = source.inputs();
  for (std::int64_t round = 0; !source.failed(); ++round) {
    const std::vector<ValueId> verdict = source.take(call(draft, table.condition(), carried, depth));
    const std::optional<bool> holds = verdict.size() == 1 ? known_condition(source, verdict[0]) : std::nullopt;
    if (holds == false) break;
    // A long loop leaves half of the nodes to the rest of the model.
    if (!holds || round >= limits.loop_iterations || draft.context.budget.nodes_spent() > limits.nodes / 2) {
      add_loop_step(source, table, carried);
      break;
    }
    carried = source.take(call(draft, table.body(), carried, depth));
  }
  yield_all(source, carried);
}

inline constexpr auto control_flow_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({{IF, "if", branch}, {WHILE, "while", loop}});
}();

}  // namespace tyne::tflite::convert
