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
#include "tyne/parsers/tflite/file.hpp"
#include "tyne/parsers/tflite/operators.hpp"
#include "tyne/runtime/prepare.hpp"

namespace tyne::tflite {

inline Result<std::vector<DeclaredInput>> declared_inputs(const File& file) {
  std::vector<DeclaredInput> inputs;
  for (const std::int32_t index : span_of(file.graph().inputs())) {
    const format::Tensor& tensor = file.tensor(index);
    const Result<Shape> shape =
        to_shape(span_of(count_of(tensor.open_shape()) > 0 ? tensor.open_shape() : tensor.shape()));
    if (!shape) return fail("input '", text_of(tensor.name()), "': ", shape.error());
    inputs.emplace_back(std::string(text_of(tensor.name())), *shape);
  }
  return inputs;
}

/// Shapes are inferred from the inputs; those that the file gives to results are not trusted.
class Reader {
 public:
  Reader(const File& file, const Request& request)
      : file_(file), request_(request), values_(file.tensor_count(), undefined) {}

  Result<OwningGraph> read() && {
    const Result<std::vector<std::size_t>> outputs = output_tensors();
    TYNE_TRY(outputs);
    const std::vector<std::size_t> operations = needed_operations(*outputs);
    TYNE_TRY(check_supported(operations));
    TYNE_TRY(add_inputs());
    for (const std::size_t index : operations) {
      const format::Operation& operation = file_.operation(index);
      if (const Status status = add_operation(operation); !status) {
        return fail("operator ", index, " (", name_of(file_.opcode(operation)), "): ", status.error());
      }
    }
    for (const std::size_t tensor : *outputs) {
      const Result<ValueId> id = value_of(tensor);
      TYNE_TRY(id);
      result_.graph.outputs.push_back(*id);
    }
    return std::move(result_);
  }

 private:
  Result<std::vector<std::size_t>> output_tensors() const {
    const std::span<const std::int32_t> declared = span_of(file_.graph().outputs());
    if (request_.outputs.empty() && declared.empty()) return fail("the model has no outputs");
    if (request_.outputs.empty()) return std::vector<std::size_t>(declared.begin(), declared.end());
    std::vector<std::size_t> tensors;
    for (const std::string& name : request_.outputs) {
      std::size_t index = 0;
      while (index < file_.tensor_count() && text_of(file_.tensor(index).name()) != name) ++index;
      if (index == file_.tensor_count()) return fail("there is no tensor '", name, "'");
      tensors.push_back(index);
    }
    return tensors;
  }

  /// For the file's own outputs that is all of them, as an operator without results may change state.
  [[nodiscard]] std::vector<std::size_t> needed_operations(const std::vector<std::size_t>& outputs) const {
    std::vector<bool> needed(file_.tensor_count());
    for (const std::size_t tensor : outputs) needed[tensor] = true;
    std::vector<std::size_t> operations;
    for (std::size_t index = file_.operation_count(); index-- > 0;) {
      const format::Operation& operation = file_.operation(index);
      const auto is_needed = [&](std::int32_t tensor) -> bool { return needed[tensor]; };
      if (!request_.outputs.empty() && std::ranges::none_of(span_of(operation.outputs()), is_needed)) continue;
      operations.push_back(index);
      for (const std::int32_t tensor : span_of(operation.inputs())) {
        if (tensor >= 0) needed[tensor] = true;
      }
    }
    std::ranges::reverse(operations);
    return operations;
  }

  Status check_supported(const std::vector<std::size_t>& operations) const {
    std::map<std::string, int> missing;
    for (const std::size_t index : operations) {
      const format::Opcode& opcode = file_.opcode(file_.operation(index));
      if (converter_for(opcode) == nullptr) ++missing[name_of(opcode)];
    }
    if (missing.empty()) return {};
    std::string list;
    for (const auto& [name, uses] : missing) list += to_text(list.empty() ? "" : ", ", name, " (", uses, "x)");
    return fail("unsupported operators: ", list);
  }

  Status add_inputs() {
    const Result<std::vector<DeclaredInput>> declared = declared_inputs(file_);
    TYNE_TRY(declared);
    for (const auto& [name, shape] : request_.shapes) TYNE_TRY(PortKey(name).find(std::span(*declared), "input"));
    for (const std::int32_t tensor : span_of(file_.graph().inputs())) {
      TYNE_TRY(about(tensor, add_input(tensor)));
    }
    return {};
  }

  Status add_input(std::size_t tensor) {
    Result<Value> value = file_.describe(tensor, result_.keep_alive);
    TYNE_TRY(value);
    if (const auto given = request_.shapes.find(value->name); given != request_.shapes.end()) {
      value->info.shape = given->second;
    }
    return define(tensor, result_.graph.add_input(value->info, value->name));
  }

  Status add_constant(std::size_t tensor) {
    const Result<Value> value = file_.constant(tensor, result_.keep_alive);
    TYNE_TRY(value);
    return define(tensor, result_.graph.add_constant(value->info, value->data, value->name));
  }

  Status add_operation(const format::Operation& operation) {
    Source source{operation, result_.graph, {}};
    std::span<const std::int32_t> inputs = span_of(operation.inputs());
    while (!inputs.empty() && inputs.back() < 0) inputs = inputs.first(inputs.size() - 1);
    for (const std::int32_t tensor : inputs) {
      if (tensor < 0) return fail("input ", source.inputs.size(), " is left out");
      const Result<ValueId> id = value_of(tensor);
      TYNE_TRY(id);
      source.inputs.push_back(*id);
    }
    if (source.inputs.empty()) return fail("it has no input");
    const Result<ops::Operator> op = converter_for(file_.opcode(operation))(source);
    TYNE_TRY(op);

    const std::span<const std::int32_t> outputs = span_of(operation.outputs());
    std::vector<Value> results;
    for (const std::int32_t tensor : outputs) {
      const Result<Value> value = file_.describe(tensor, result_.keep_alive);
      if (!value) return about(tensor, value.error());
      results.push_back(*value);
    }
    const Result<ValueId> first = result_.graph.add_node(*op, std::move(source.inputs), results);
    TYNE_TRY(first);
    for (std::size_t i = 0; i < outputs.size(); ++i) TYNE_TRY(about(outputs[i], define(outputs[i], *first + i)));
    return {};
  }

  Result<ValueId> value_of(std::size_t tensor) {
    if (values_[tensor] == undefined) TYNE_TRY(about(tensor, add_constant(tensor)));
    return values_[tensor];
  }

  Status define(std::size_t tensor, const Result<ValueId>& id) {
    TYNE_TRY(id);
    if (values_[tensor] != undefined) return fail("it is defined twice");
    values_[tensor] = *id;
    return {};
  }

  Status about(std::size_t tensor, const Status& status) const {
    if (status) return {};
    return fail("tensor ", tensor, " '", text_of(file_.tensor(tensor).name()), "': ", status.error());
  }

  static constexpr ValueId undefined = ~ValueId{0};

  const File& file_;
  const Request& request_;
  std::vector<ValueId> values_;  ///< by tensor index
  OwningGraph result_;
};

}  // namespace tyne::tflite
