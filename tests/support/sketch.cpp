#include "support/sketch.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "tyne/tensor/text.hpp"

namespace tyne::test {
namespace {

template <class Table>
using Tables = std::vector<flatbuffers::Offset<Table>>;

class SketchWriter {
 public:
  explicit SketchWriter(const Sketch& sketch) : sketch_(sketch), buffers_{format::CreateBuffer(builder_)} {}

  Bytes write() && {
    Tables<format::Subgraph> graphs;
    Tables<format::Signature> signatures;
    for (const Sketch::Graph& graph : sketch_.graphs) {
      if (sketch_.has_signatures) signatures.push_back(signature(graph, graphs.size()));
      Tables<format::Tensor> tensors;
      Tables<format::Operation> operations;
      tensors.reserve(graph.tensors.size());
      operations.reserve(graph.operations.size());
      for (const Sketch::Tensor& source : graph.tensors) tensors.push_back(tensor(source, tensors.size()));
      for (const Sketch::Operation& source : graph.operations) operations.push_back(operation(source));
      graphs.push_back(format::CreateSubgraphDirect(builder_, &tensors, &graph.inputs, &graph.outputs, &operations));
    }
    format::FinishFileBuffer(builder_,
                             format::CreateFileDirect(builder_, 3, &opcodes_, &graphs, &buffers_, &signatures));
    const auto* const start = reinterpret_cast<const std::byte*>(builder_.GetBufferPointer());
    Bytes file(start, start + builder_.GetSize());
    if (sketch_.data_comes_last) file.resize(tail_start);
    for (const std::uint8_t value : tail_) file.push_back(std::byte{value});
    return file;
  }

 private:
  static constexpr std::size_t tail_start = 4097;

  std::uint32_t buffer(const std::vector<std::uint8_t>& data) {
    if (data.empty()) return 0;
    if (sketch_.data_comes_last) {
      buffers_.push_back(format::CreateBuffer(builder_, 0, tail_start + tail_.size(), data.size()));
      tail_.insert(tail_.end(), data.begin(), data.end());
    } else {
      buffers_.push_back(format::CreateBufferDirect(builder_, &data));
    }
    return buffers_.size() - 1;
  }

  flatbuffers::Offset<format::Tensor> tensor(const Sketch::Tensor& source, std::size_t index) {
    Indices open_shape = source.shape;
    if (!open_shape.empty()) open_shape[0] = -1;
    const std::uint32_t data = buffer(source.data);
    const auto scales = format::CreateScalesDirect(builder_, &source.scales, nullptr, 0, source.axis);
    const auto sparsity = source.sparsity ? source.sparsity(builder_) : 0;
    return format::CreateTensorDirect(builder_, &source.shape, source.type, data, to_text("t", index).c_str(), scales,
                                      false, sparsity, &open_shape);
  }

  flatbuffers::Offset<format::Operation> operation(const Sketch::Operation& source) {
    const auto small_code = static_cast<std::int8_t>(std::min(static_cast<int>(source.code), 127));
    opcodes_.push_back(format::CreateOpcodeDirect(builder_, small_code, "MyOp",
                                                  sketch_.has_old_opcodes ? format::Builtin{} : source.code));
    const std::vector<std::uint8_t> custom{7};
    const auto table = source.attributes.write ? source.attributes.write(builder_) : 0;
    return format::CreateOperationDirect(builder_, opcodes_.size() - 1, &source.inputs, &source.outputs,
                                         source.attributes.type, table, &custom);
  }

  flatbuffers::Offset<format::Signature> signature(const Sketch::Graph& graph, std::size_t index) {
    const auto ports = [&](std::string_view role, const Indices& tensors) {
      Tables<format::SignaturePort> named;
      named.reserve(tensors.size());
      for (const std::int32_t tensor : tensors) {
        named.push_back(format::CreateSignaturePortDirect(builder_, to_text(role, named.size()).c_str(), tensor));
      }
      return named;
    };
    const auto inputs = ports("in", graph.inputs);
    const auto outputs = ports("out", graph.outputs);
    return format::CreateSignatureDirect(builder_, &inputs, &outputs, to_text("g", index).c_str(), index);
  }

  const Sketch& sketch_;
  flatbuffers::FlatBufferBuilder builder_;
  Tables<format::Buffer> buffers_;
  Tables<format::Opcode> opcodes_;
  std::vector<std::uint8_t> tail_;
};

}  // namespace

Bytes Sketch::write() const {
  Bytes file = SketchWriter(*this).write();
  // These files seed the fuzzer.
  if (const char* const folder = std::getenv("TYNE_KEEP_SKETCHES")) {
    const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
    std::ofstream(std::filesystem::path(folder) / to_text(std::hash<std::string_view>()(text), ".tflite"),
                  std::ios::binary)
        << text;
  }
  return file;
}

}  // namespace tyne::test
