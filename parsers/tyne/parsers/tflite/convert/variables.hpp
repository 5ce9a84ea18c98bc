// Resource variables. A handle is a constant that holds the variable's number, and each read takes the value that
// was last assigned, so only the first and the last value of a run touch the model's state.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <span>

#include "tyne/parsers/tflite/convert/constants.hpp"
#include "tyne/parsers/tflite/subgraph.hpp"

namespace tyne::tflite::convert {

inline void variable_handle(Source& source) {
  const auto& table = source.attributes<format::VariableName>();
  auto& numbers = source.scope().draft().context.variable_numbers;
  const auto named = numbers.try_emplace({text_of(table.container()), text_of(table.name())}, numbers.size()).first;
  source.yield(source.scalar(named->second));
}

inline Draft::Resource add_variable(Draft& draft, ValueId initial, std::string_view name) {
  Graph& graph = draft.builder.graph();
  const ValueId value = graph.add_variable(initial, name);
  return {value, graph.variables.size() - 1};
}

/// A variable that nothing has assigned starts as zeros.
inline void read_variable(Source& source) {
  Draft& draft = source.scope().draft();
  const std::int32_t number = source.integer(0, "variable");
  if (!draft.resources.contains(number)) {
    if (draft.is_nested) return source.refuse("the variable has no value yet");
    const Value declared = source.output(0);
    const ValueId initial = zeros(source, declared.info);
    if (source.failed()) return;
    draft.resources.emplace(number, add_variable(draft, initial, declared.name));
  }
  source.yield(draft.resources.at(number).current);
}

inline void assign_variable(Source& source) {
  const std::int32_t number = source.integer(0, "variable");
  const ValueId value = source.input(1);
  if (!source.failed()) source.scope().draft().resources[number].current = value;
}

/// What its subgraph assigns becomes the state after a reset.
inline void call_once(Source& source) {
  Draft& draft = source.scope().draft();
  const std::int32_t subgraph = source.attributes<format::CallOnce>().subgraph();
  if (source.scope().depth() > 0) return source.refuse("it must be in the main graph");
  if (!draft.called_once.insert(subgraph).second) return;
  std::map<std::int32_t, Draft::Resource> earlier = std::exchange(draft.resources, {});
  source.take(call(draft, subgraph, {}, 1));
  for (const auto& [number, resource] : draft.resources) {
    const auto [place, is_new] =
        earlier.emplace(number, add_variable(draft, resource.current, draft.builder[resource.current].name));
    if (!is_new) source.refuse("it initialises a variable that is already in use");
  }
  draft.resources = std::move(earlier);
}

inline constexpr auto variable_rules = [] {
  using enum format::Builtin;
  return std::to_array<Rule>({
      {ASSIGN_VARIABLE, "", assign_variable},
      {CALL_ONCE, "", call_once},
      {READ_VARIABLE, "", read_variable},
      {VAR_HANDLE, "", variable_handle},
  });
}();

}  // namespace tyne::tflite::convert
