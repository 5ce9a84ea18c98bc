#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"
#include "tyne/parsers/load.hpp"
#include "tyne/parsers/read_file.hpp"
#include "tyne/parsers/tflite/format_generated.h"

namespace tyne::test {
namespace {

namespace format = tflite::format;
using Bytes = std::vector<std::byte>;

/// A model of float tensors with four values, t0, t1 and so on. t0 is the input; the last is the output.
struct Sketch {
  struct Operation {
    format::Builtin code;
    std::vector<std::int32_t> inputs;
    std::vector<std::int32_t> outputs;
  };

  int tensors = 2;
  std::vector<Operation> operations;
  std::vector<std::uint8_t> data_of_t1{};

  [[nodiscard]] Bytes write() const {
    flatbuffers::FlatBufferBuilder builder;
    std::vector<flatbuffers::Offset<format::Tensor>> tensor_tables;
    const std::vector<std::int32_t> shape{1, 4};
    const std::vector<std::int32_t> open_shape{-1, 4};
    tensor_tables.reserve(tensors);
    for (int index = 0; index < tensors; ++index) {
      tensor_tables.push_back(format::CreateTensorDirect(builder, &shape, format::Type::Float32, index == 1 ? 1 : 0,
                                                         to_text("t", index).c_str(), 0, false, 0, &open_shape));
    }
    std::vector<flatbuffers::Offset<format::Opcode>> opcodes;
    std::vector<flatbuffers::Offset<format::Operation>> operation_tables;
    for (const Operation& operation : operations) {
      operation_tables.push_back(
          format::CreateOperationDirect(builder, opcodes.size(), &operation.inputs, &operation.outputs));
      opcodes.push_back(format::CreateOpcodeDirect(builder, 0, "MyOp", operation.code));
    }
    const std::vector<std::int32_t> inputs{0};
    const std::vector<std::int32_t> outputs{tensors - 1};
    const std::vector graphs{
        format::CreateSubgraphDirect(builder, &tensor_tables, &inputs, &outputs, &operation_tables)};
    const std::vector buffers{format::CreateBuffer(builder), format::CreateBufferDirect(builder, &data_of_t1)};
    format::FinishFileBuffer(builder, format::CreateFileDirect(builder, 3, &opcodes, &graphs, &buffers));
    const auto* const start = reinterpret_cast<const std::byte*>(builder.GetBufferPointer());
    return {start, start + builder.GetSize()};
  }
};

Bytes digits() {
  const AlignedBuffer file = must(read_file(TYNE_DIGITS_MODEL));
  return {file.bytes().begin(), file.bytes().end()};
}

using enum format::Builtin;

}  // namespace

TEST_CASE("bytes at any alignment load like the file, and need not outlive the call") {
  Model from_file = must(load(TYNE_DIGITS_MODEL));
  Model from_bytes = [] {
    Bytes shifted = digits();
    shifted.insert(shifted.begin(), std::byte{0});
    return must(load(std::span(shifted).subspan(1)));
  }();
  const AnyTensor image = Random(1).tensor(from_file.inputs()[0].info());
  CHECK(to_text(image.info()) == "int8[1,28,28,1]");
  CHECK(image.info().quantization == Quantization{1.0F / 255, -128});
  check_agree(must(from_bytes.run(image))[0], must(from_file.run(image))[0]);
}

TEST_CASE("each kind of bad file has its own message") {
  check_refused(load("no/such.tflite"), "Cannot read the file no/such.tflite: No such file");
  check_refused(load("."), "it is a directory");
  check_refused(load(Bytes()), "empty");
  check_refused(load(Bytes(100, std::byte{'x'})), "not a TensorFlow Lite model");
  const Bytes whole = digits();
  for (std::size_t size = 8; size < whole.size() - 8; size += 97)
    check_refused(load(std::span(whole).first(size)), "truncated");
}

TEST_CASE("unsupported operators are listed all at once") {
  const Sketch sketch{5, {{LSTM, {0}, {1}}, {CUSTOM, {1}, {2}}, {LSTM, {2}, {3}}, {format::Builtin{999}, {3}, {4}}}};
  check_refused(load(sketch.write()), "unsupported operators: LSTM (2x), MyOp (1x), builtin 999 (1x)");
}

TEST_CASE("a graph that makes no sense is refused") {
  check_refused(load(Sketch{2, {{RELU, {7}, {1}}}}.write()), "refers to tensor 7, but has 2");
  check_refused(load(Sketch{2, {{RELU, {1}, {1}}}}.write()), "operator 0 (RELU): tensor 1 't1': it has no data");
  check_refused(load(Sketch{2, {{RELU, {0}, {0}}}}.write()), "defined twice");
  check_refused(load(Sketch{2, {{RELU, {}, {1}}}}.write()), "no input");
  check_refused(load(Sketch{2, {{ADD, {-1, 0}, {1}}}}.write()), "input 0 is left out");
  check_refused(load(Sketch{2, {{TRANSPOSE, {0, 0}, {1}}}}.write()), "permutation must be a constant");
  check_refused(load(Sketch{3, {{ADD, {0, 1}, {2}}}, {1, 2, 3}}.write()), "needs 16 bytes, but has 3");
}

TEST_CASE("a request chooses shapes and outputs") {
  const ModelFile file = must(ModelFile::copy(Sketch{3, {{RELU, {0}, {1}}, {LSTM, {1}, {2}}}}.write()));
  CHECK(file.inputs()[0].shape() == Shape{dynamic, 4});
  const Model model = must(file.load({}, {.shapes = {{"t0", {3, 4}}}, .outputs = {"t1"}}));
  CHECK(to_text(model.outputs()[0].name(), model.outputs()[0].info()) == "t1float32[3,4]");
  check_refused(file.load({}, {.outputs = {"t9"}}), "no tensor 't9'");
  check_refused(file.load({}, {.shapes = {{"t9", {1}}}, .outputs = {"t1"}}), "no input 't9'");
}

TEST_CASE("a damaged file either runs or is refused") {
  const Bytes whole = digits();
  constexpr int tables_bytes = 7000;  // converters put the graph after the weights
  int refused = 0;
  for (int seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    Bytes damaged = whole;
    for (int wound = random.between(1, 3); wound > 0; --wound) {
      damaged[whole.size() - random.between(1, tables_bytes)] =
          static_cast<std::byte>(random.pick({0, 1, 2, 127, 255, seed}));
    }
    Result<Model> model = load(damaged, {.max_memory_bytes = 1 << 20});
    if (model) model->run();
    refused += model ? 0 : 1;
  }
  CHECK(refused > 100);
  CHECK(refused < 1000);
}

}  // namespace tyne::test
