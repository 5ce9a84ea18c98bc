// Builds a graph from a .tflite file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tyne/parsers/request.hpp"
#include "tyne/parsers/tflite/entry.hpp"
#include "tyne/parsers/tflite/operators.hpp"
#include "tyne/parsers/tflite/subgraph.hpp"
#include "tyne/runtime/rewrites.hpp"

namespace tyne::tflite {

class Reader {
 public:
  Reader(const File& file, const Entry& entry, const Request& request, const Options& options)
      : entry_(entry), context_{file, request, options, {}} {
    for (std::size_t index = 0; index < count_of(file.root().opcodes()); ++index) {
      const format::Opcode& opcode = item(file.root().opcodes(), index);
      context_.converters.push_back(converter_for(opcode, request));
      has_variables_ = has_variables_ || builtin_of(opcode) == format::Builtin::VAR_HANDLE;
    }
  }

  Result<OwningGraph> read(std::span<const Shape> shapes) && {
    const Result<std::vector<std::size_t>> outputs = output_tensors();
    TYNE_TRY(outputs);
    const std::vector<std::size_t> operations = needed_operations(*outputs);
    TYNE_TRY(check_supported(operations));
    TYNE_TRY(add_inputs(shapes));
    for (const std::size_t index : operations) TYNE_TRY(add_operation(scope_, index));

    Graph& graph = draft_.builder.graph();
    for (const std::size_t tensor : *outputs) {
      const Result<ValueId> id = scope_.value_of(tensor);
      TYNE_TRY(id);
      TYNE_TRY(scope_.about(tensor, check_size(graph.values[*id].info)));
      graph.outputs.push_back(*id);
    }
    for (const auto& [number, resource] : draft_.resources) {
      if (resource.variable) graph.variables[*resource.variable].next = resource.current;
    }
    freeze_idle_variables(graph);
    flatten_concats(graph);

    OwningGraph result = std::move(draft_.builder).finish();
    for (const std::int32_t tensor : span_of(entry_.graph().inputs()))
      result.input_names.push_back(entry_.input_name(tensor));
    for (const std::size_t tensor : *outputs) result.output_names.push_back(entry_.output_name(tensor));
    return result;
  }

 private:
  [[nodiscard]] const format::Operation& operation(std::size_t index) const {
    return item(entry_.graph().operations(), index);
  }

  Result<std::vector<std::size_t>> output_tensors() const {
    const std::vector<std::string>& requested = context_.request.outputs;
    const std::span<const std::int32_t> declared = span_of(entry_.graph().outputs());
    if (requested.empty() && declared.empty()) return fail("the model has no outputs");
    if (requested.empty()) return std::vector<std::size_t>(declared.begin(), declared.end());
    std::vector<std::size_t> tensors;
    for (const std::string& name : requested) {
      const Result<std::size_t> tensor = entry_.find_tensor(name);
      TYNE_TRY(tensor);
      tensors.push_back(*tensor);
    }
    return tensors;
  }

  /// Those that the outputs depend on, and any that may assign to a variable.
  [[nodiscard]] std::vector<std::size_t> needed_operations(const std::vector<std::size_t>& outputs) const {
    std::vector<bool> needed(count_of(entry_.graph().tensors()));
    for (const std::size_t tensor : outputs) needed[tensor] = true;
    std::vector<std::size_t> operations;
    for (std::size_t index = count_of(entry_.graph().operations()); index-- > 0;) {
      const std::span<const std::int32_t> results = span_of(operation(index).outputs());
      const format::Builtin builtin = builtin_of(context_.file.opcode(operation(index)));
      const bool may_assign =
          results.empty() || (has_variables_ && (builtin == format::Builtin::IF || builtin == format::Builtin::WHILE));
      if (!may_assign && std::ranges::none_of(results, [&](std::int32_t tensor) -> bool { return needed[tensor]; }))
        continue;
      operations.push_back(index);
      for (const std::int32_t tensor : span_of(operation(index).inputs())) {
        if (tensor >= 0) needed[tensor] = true;
      }
    }
    std::ranges::reverse(operations);
    return operations;
  }

  Status check_supported(const std::vector<std::size_t>& operations) const {
    std::map<std::uint32_t, int> uses;
    for (const std::size_t index : operations) {
      if (context_.converters[operation(index).opcode()] == nullptr) ++uses[operation(index).opcode()];
    }
    if (uses.empty()) return {};
    std::map<std::string, int> missing;
    for (const auto& [opcode, count] : uses) {
      if (missing.size() < most_listed) missing[name_of(item(context_.file.root().opcodes(), opcode))] += count;
    }
    std::string list;
    for (const auto& [name, count] : missing) list += to_text(list.empty() ? "" : ", ", name, " (", count, "x)");
    return fail("unsupported operators: ", list);
  }

  Status add_inputs(std::span<const Shape> given) {
    const Result<std::vector<DeclaredInput>> declared = entry_.inputs();
    TYNE_TRY(declared);
    std::vector<const Shape*> shapes(declared->size());
    for (const auto& [name, shape] : context_.request.shapes) {
      const Result<std::size_t> position = PortKey(name).find(std::span(*declared), "input");
      TYNE_TRY(position);
      shapes[*position] = &shape;
    }
    for (std::size_t position = 0; position < given.size(); ++position) shapes[position] = &given[position];
    for (std::size_t position = 0; const std::int32_t tensor : span_of(entry_.graph().inputs())) {
      Result<Value> value = scope_.describe(tensor);
      TYNE_TRY(value);
      if (const Shape* const shape = shapes[position++]) value->info.shape = *shape;
      const Result<ValueId> id = scope_.about(tensor, add_input(*value, scope_.tensor(tensor).type()));
      TYNE_TRY(id);
      TYNE_TRY(scope_.define(tensor, *id));
    }
    return {};
  }

  Result<ValueId> add_input(const Value& value, format::Type type) {
    if (type == format::Type::Int4 || type == format::Type::Resource)
      return fail("an input cannot be ", format::EnumNameType(type));
    return draft_.builder.graph().add_input(value.info, value.name);
  }

  const Entry& entry_;
  Context context_;
  Draft draft_{context_};
  Scope scope_{draft_, entry_.graph(), 0};
  bool has_variables_ = false;
};

/// `shapes` is empty, or holds one for each input.
inline Result<OwningGraph> read(const File& file, const Request& request, const Options& options,
                                std::span<const Shape> shapes) {
  const Result<Entry> entry = Entry::find(file, request.signature);
  TYNE_TRY(entry);
  return Reader(file, *entry, request, options).read(shapes);
}

}  // namespace tyne::tflite
