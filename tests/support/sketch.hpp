// Writes small .tflite files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tyne/parsers/tflite/format_generated.h"

namespace tyne::test {

namespace format = tflite::format;
using Bytes = std::vector<std::byte>;
using Indices = std::vector<std::int32_t>;

/// Writes one of the format's tables.
template <class Table>
using Writer = std::function<flatbuffers::Offset<Table>(flatbuffers::FlatBufferBuilder&)>;

/// Tensors are named t0, t1 and so on.
struct Sketch {
  struct Tensor {
    Indices shape{1, 4};
    format::Type type = format::Type::Float32;
    std::vector<std::uint8_t> data{};
    std::vector<float> scales{};
    int axis = 0;
    Writer<format::Sparsity> sparsity{};
  };

  struct Attributes {
    format::Attributes type = format::Attributes::NONE;
    Writer<void> write{};
  };

  struct Operation {
    format::Builtin code;  ///< CUSTOM is "MyOp", with the attributes {7}
    Indices inputs;
    Indices outputs;
    Attributes attributes{};
  };

  struct Graph {
    std::vector<Tensor> tensors;
    std::vector<Operation> operations;
    Indices inputs{0};
    Indices outputs{static_cast<std::int32_t>(tensors.size()) - 1};
  };

  std::vector<Graph> graphs;
  bool has_signatures = false;   ///< "g0", "g1" and so on, with ports "in0" and "out0" and so on
  bool data_comes_last = false;  ///< after the FlatBuffer, and not aligned
  bool has_old_opcodes = false;

  [[nodiscard]] Bytes write() const;
};

template <class T>
Sketch::Tensor constant(const Indices& shape, format::Type type, const std::vector<T>& values) {
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(values.data());
  return {shape, type, {bytes, bytes + values.size() * sizeof(T)}};
}

inline Sketch::Tensor floats(const Indices& shape, const std::vector<float>& values) {
  return constant(shape, format::Type::Float32, values);
}
inline Sketch::Tensor integers(const Indices& shape, const Indices& values) {
  return constant(shape, format::Type::Int32, values);
}

/// Takes one of flatc's Create functions, and all its arguments but the builder.
template <class Table, class... Parameters>
Sketch::Attributes attributes(flatbuffers::Offset<Table> (*create)(flatbuffers::FlatBufferBuilder&, Parameters...),
                              std::type_identity_t<Parameters>... arguments) {
  return {format::AttributesTraits<Table>::enum_value,
          [=](flatbuffers::FlatBufferBuilder& builder) { return create(builder, arguments...).Union(); }};
}

}  // namespace tyne::test
