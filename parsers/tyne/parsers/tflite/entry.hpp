// A model's entry points: its main graph, and the signatures that name graphs and their inputs and outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tyne/parsers/request.hpp"
#include "tyne/parsers/tflite/file.hpp"
#include "tyne/runtime/ports.hpp"

namespace tyne::tflite {

inline std::vector<std::string_view> signature_keys(const File& file) {
  std::vector<std::string_view> keys(count_of(file.root().signatures()));
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = text_of(item(file.root().signatures(), i).key());
  return keys;
}

class Entry {
 public:
  /// Without a key it is the main graph, with the names of a signature that it has.
  static Result<Entry> find(const File& file, std::string_view key) {
    const std::vector<std::string_view> keys = signature_keys(file);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const format::Signature& signature = item(file.root().signatures(), i);
      if (key.empty() ? signature.subgraph() != 0 : keys[i] != key) continue;
      if (signature.subgraph() >= file.subgraph_count()) return fail("there is no subgraph ", signature.subgraph());
      return Entry(file.subgraph(signature.subgraph()), names(signature.inputs()), names(signature.outputs()));
    }
    if (key.empty()) return Entry(file.subgraph(0), {}, {});
    Error error = fail("there is no signature '", key, "': the model has", keys.empty() ? " none" : "");
    for (std::size_t i = 0; i < keys.size() && i < most_listed; ++i)
      append(error.text, i == 0 ? " '" : ", '", keys[i], "'");
    return error;
  }

  [[nodiscard]] const format::Subgraph& graph() const { return *graph_; }
  [[nodiscard]] PortName input_name(std::size_t tensor) const { return name_in(input_names_, tensor); }
  [[nodiscard]] PortName output_name(std::size_t tensor) const { return name_in(output_names_, tensor); }

  Result<std::vector<DeclaredInput>> inputs() const {
    std::vector<DeclaredInput> declared;
    for (const std::int32_t index : span_of(graph_->inputs())) {
      const format::Tensor& tensor = item(graph_->tensors(), index);
      const PortName name = input_name(index);
      const Result<Shape> shape =
          to_shape(span_of(count_of(tensor.open_shape()) > 0 ? tensor.open_shape() : tensor.shape()));
      if (!shape) return fail("input '", name.tensor, "': ", shape.error());
      declared.emplace_back(name.tensor, name.in_signature, *shape);
    }
    return declared;
  }

  /// By the name of an output in the signature, or of any tensor.
  Result<std::size_t> find_tensor(std::string_view name) const {
    for (const std::int32_t index : span_of(graph_->outputs())) {
      if (!name.empty() && output_name(index).in_signature == name) return index;
    }
    for (std::size_t index = 0; index < count_of(graph_->tensors()); ++index) {
      if (text_of(item(graph_->tensors(), index).name()) == name) return index;
    }
    return fail("there is no tensor '", name, "'");
  }

 private:
  using Names = std::unordered_map<std::size_t, std::string_view>;  ///< by tensor

  Entry(const format::Subgraph& graph, Names inputs, Names outputs)
      : graph_(&graph), input_names_(std::move(inputs)), output_names_(std::move(outputs)) {}

  static Names names(const flatbuffers::Vector<flatbuffers::Offset<format::SignaturePort>>* ports) {
    Names found;
    for (std::size_t i = 0; i < count_of(ports); ++i)
      found.emplace(item(ports, i).tensor(), text_of(item(ports, i).name()));
    return found;
  }

  [[nodiscard]] PortName name_in(const Names& names, std::size_t tensor) const {
    const auto found = names.find(tensor);
    return {text_of(item(graph_->tensors(), tensor).name()), found != names.end() ? found->second : ""};
  }

  const format::Subgraph* graph_;
  Names input_names_;
  Names output_names_;
};

}  // namespace tyne::tflite
