#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"
#include "support/sketch.hpp"
#include "tyne/parsers/load.hpp"
#include "tyne/parsers/read_file.hpp"

namespace tyne::test {
namespace {

/// Of float tensors with four values. t0 is the input, and the last is the output.
Bytes plain(std::size_t tensors, const std::vector<Sketch::Operation>& operations) {
  return Sketch{{{std::vector<Sketch::Tensor>(tensors), operations}}}.write();
}

std::vector<float> result_for(const Sketch& sketch, const std::vector<float>& input, const Request& request = {}) {
  Model model = must(load(sketch.write(), {}, request));
  must(model.set_input(0, std::span(input)));
  return values_of<float>(must(model.run())[0]);
}

/// Rows of [2,4], as lists of blocks of two values.
Writer<format::Sparsity> listed_blocks(const Indices& row_starts, const std::vector<std::uint8_t>& columns) {
  return [=](flatbuffers::FlatBufferBuilder& builder) {
    const auto starts = format::CreateInt32ListDirect(builder, &row_starts).Union();
    const auto listed = format::CreateUInt8ListDirect(builder, &columns).Union();
    const std::vector levels{format::CreateSparseLevel(builder, 0, 2),
                             format::CreateSparseLevel(builder, 1, 0, format::IndexList::Int32List, starts,
                                                       format::IndexList::UInt8List, listed),
                             format::CreateSparseLevel(builder, 0, 2)};
    const Indices order{0, 1, 2};
    const Indices block_axes{1};
    return format::CreateSparsityDirect(builder, &order, &block_axes, &levels);
  };
}

/// Adds its one attribute to the input, and to everything that it has seen since a reset.
class RunningSum : public ops::Routine {
 public:
  explicit RunningSum(float offset) : offset_(offset) {}

  Status infer(ops::Inputs inputs, ops::Outputs outputs) const override {
    if (inputs.size() != 1 || outputs.size() != 1) return fail("it needs one input and one output");
    outputs[0] = inputs[0];
    return {};
  }
  [[nodiscard]] kernels::Needs needs(const ops::Site& site) const override {
    return {.state_bytes = site.input().bytes()};
  }
  void run(const ops::Call& call) const override {
    auto* const sums = reinterpret_cast<float*>(call.state);
    for (std::ptrdiff_t i = 0; i < call.input().size(); ++i)
      call.out<float>()[i] = (sums[i] += call.in<float>()[i]) + offset_;
  }

 private:
  float offset_;
};

Bytes digits() {
  const AlignedBuffer file = must(read_file(TYNE_DIGITS_MODEL));
  return {file.bytes().begin(), file.bytes().end()};
}

using enum format::Builtin;
using format::Type::Int32, format::Type::Int4, format::Type::Int8, format::Type::String;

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
  check_refused(
      load(plain(5,
                 {{SKIP_GRAM, {0}, {1}}, {CUSTOM, {1}, {2}}, {SKIP_GRAM, {2}, {3}}, {format::Builtin{999}, {3}, {4}}})),
      "unsupported operators: MyOp (1x), SKIP_GRAM (2x), builtin 999 (1x)");
}

TEST_CASE("a graph that makes no sense is refused") {
  check_refused(load(plain(2, {{RELU, {7}, {1}}})), "refers to tensor 7, but has 2");
  check_refused(load(plain(3, {{RELU, {2}, {1}}, {RELU, {1}, {2}}})), "tensor 2 't2': it has no data");
  check_refused(load(plain(2, {{RELU, {0}, {1}}, {RELU, {0}, {1}}})), "defined twice");
  check_refused(load(plain(2, {{RELU, {}, {1}}})), "cannot have 0 inputs");
  check_refused(load(plain(2, {{ADD, {-1, 0}, {1}}})), "input 0 is missing");
  check_refused(load(plain(2, {{GATHER, {0}, {1}}})), "input 1 is missing");
  check_refused(load(plain(2, {{TRANSPOSE, {0, 0}, {1}}})), "permutation must be a constant");
  const auto adding = [](const Sketch::Tensor& tensor) {
    return load(Sketch{{{{{}, tensor, {}}, {{ADD, {0, 1}, {2}}}}}}.write());
  };
  check_refused(adding({.data = {1, 2, 3}}), "needs 16 bytes, but has 3");
  check_refused(adding({.shape = {65536, 65536, 65536, 65536}, .data = {1}}), "over the limit");
  check_refused(adding({.shape = {-4}, .data = {1}}), "extent below 1");
  check_refused(adding({.shape = Indices(max_rank + 1, 1), .data = {1}}), to_text("over the limit of ", max_rank));
  check_refused(adding({{4}, Int8, {1, 2, 3, 4}, {1, 2, 3}}), "has 3 scales along axis 0");
  check_refused(adding({{4}, Int8, {1, 2, 3, 4}, {-1}}), "scale that is negative");
  check_refused(adding({{4}, String, {1, 2, 3, 4}}), "String is not supported");
}

TEST_CASE("no operator trusts its numbers of inputs and outputs") {
  for (int code = 0; code <= static_cast<int>(format::Builtin::MAX); ++code) {
    for (const Indices& inputs : {Indices{}, {0}, {0, -1}, {-1, 0}, {0, 0, 0, 0}}) {
      CAPTURE(code);
      CHECK_FALSE(load(plain(2, {{format::Builtin{code}, inputs, {}}})));
      Result<Model> model = load(plain(2, {{format::Builtin{code}, inputs, {1}}}));
      if (model) must(model->run());
    }
  }
}

TEST_CASE("a request chooses shapes and outputs") {
  const ModelFile file = must(ModelFile::copy(plain(3, {{RELU, {0}, {1}}, {SKIP_GRAM, {1}, {2}}})));
  CHECK(must(file.inputs())[0].shape() == Shape{dynamic, 4});
  const Model model = must(file.load({}, {.shapes = {{"t0", {3, 4}}}, .outputs = {"t1"}}));
  CHECK(to_text(model.outputs()[0].name(), model.outputs()[0].info()) == "t1float32[3,4]");
  check_refused(file.load({}, {.outputs = {"t9"}}), "no tensor 't9'");
  check_refused(file.load({}, {.shapes = {{"t9", {1}}}, .outputs = {"t1"}}), "no input 't9'");
}

TEST_CASE("shape arithmetic folds away, and follows a resize") {
  const Sketch::Tensor list{{2}, Int32};
  const Sketch::Graph graph{{{}, list, integers({1}, {0}), list, integers({2}, {1, 2}), list, floats({}, {2.5}), {}},
                            {{SHAPE, {0}, {1}}, {REVERSE_V2, {1, 2}, {3}}, {DIV, {3, 4}, {5}}, {FILL, {5, 6}, {7}}}};
  Model model = must(load(Sketch{{graph}}.write(), {}, {.shapes = {{"t0", {2, 3}}}}));
  CHECK(model.outputs()[0].info().shape == Shape{3, 1});
  CHECK(model.schedule().steps.empty());

  must(model.resize({{"t0", {4, 1}}}));
  CHECK(values_of<float>(must(model.run())[0]) == std::vector<float>{2.5, 2.5});
  check_refused(model.resize({{0, {4, 1, 1}}}), "do not broadcast");
  check_refused(model.resize({{"t9", {4, 1}}}), "no input 't9'");
  CHECK(must(model.clone()).inputs()[0].info().shape == Shape{4, 1});
}

TEST_CASE("signatures name graphs and ports") {
  const Sketch sketch{{{{{}, {}}, {{RELU, {0}, {1}}}}, {{{}, {}}, {{NEG, {0}, {1}}}}}, true};
  CHECK(must(ModelFile::copy(sketch.write())).signatures() == std::vector<std::string_view>{"g0", "g1"});
  CHECK(result_for(sketch, {-1, 2, -3, 4}) == std::vector<float>{0, 2, 0, 4});
  CHECK(result_for(sketch, {-1, 2}, {.shapes = {{"in0", {2}}}, .outputs = {"out0"}, .signature = "g1"}) ==
        std::vector<float>{1, -2});
  const Model model = must(load(sketch.write()));
  CHECK(must(model.input("in0")).name() == "t0");
  CHECK(must(model.output("t1")).signature_name() == "out0");
  check_refused(load(sketch.write(), {}, {.signature = "g2"}), "no signature 'g2': the model has 'g0', 'g1'");
}

TEST_CASE("a user's operator gets its attributes, and state that a reset clears") {
  Request request;
  request.custom_operators["MyOp"] = [](std::span<const std::byte> stored) {
    return std::make_shared<RunningSum>(std::to_integer<int>(stored[0]));
  };
  Model model = must(load(plain(3, {{RELU, {0}, {1}}, {CUSTOM, {1}, {2}}}), {}, request));
  const Tensor<float, 1, 4> input{1, 2, -3, 4};
  CHECK(values_of<float>(must(model.run(input))[0]) == std::vector<float>{8, 9, 7, 11});
  CHECK(values_of<float>(must(model.run())[0]) == std::vector<float>{9, 11, 7, 15});
  model.reset();
  CHECK(must(model.run())[0].real(0) == 8);
  check_refused(load(plain(2, {{CUSTOM, {0, 0}, {1}}}), {}, request), "(MyOp): custom: it needs one input");
}

TEST_CASE("the quirks of old and new converters change nothing") {
  Sketch sketch{{{{{}, floats({4}, {1, 2, 3, 4}), {}}, {{MUL, {0, 1}, {2}}}}}};
  SUBCASE("an opcode in the small field alone") { sketch.has_old_opcodes = true; }
  SUBCASE("data after the FlatBuffer, at an odd address") { sketch.data_comes_last = true; }
  SUBCASE("scales on a float tensor") { sketch.graphs[0].tensors[1].scales = {2}; }
  SUBCASE("a wrong shape on a result") { sketch.graphs[0].tensors[2].shape = {0, 9, 9}; }
  CHECK(result_for(sketch, {1, 1, 2, 2}) == std::vector<float>{1, 2, 6, 8});
}

TEST_CASE("int4 weights unpack, and a bias's scales may be on any axis") {
  Sketch::Tensor bias = integers({2}, {100, 0});
  bias.scales = {1, 1};
  bias.axis = 3;
  const Sketch::Tensor codes{{1, 3}, Int8, {}, {1}};
  const Sketch sketch{
      {{{codes, {{2, 3}, Int4, {0x87, 0x1F, 0x32}, {1}}, bias, codes}, {{FULLY_CONNECTED, {0, 1, 2}, {3}}}}}};
  Model model = must(load(sketch.write()));
  const auto result = must(model.run(Tensor<std::int8_t, 1, 3>{1, 2, 3}));
  CHECK(values_of<std::int8_t>(result[0]) == std::vector<std::int8_t>{100 + 7 - 16 - 3, 1 + 4 + 9});
}

TEST_CASE("a sparse constant expands, unless its layout is damaged") {
  const auto sketch = [](const Indices& row_starts, const std::vector<std::uint8_t>& columns) {
    Sketch::Tensor sparse = floats({2, 4}, {1, 2, 3, 4});
    sparse.sparsity = listed_blocks(row_starts, columns);
    return Sketch{{{{{}, sparse, {}, {}}, {{DENSIFY, {1}, {2}}, {ADD, {0, 2}, {3}}}}}};
  };
  CHECK(result_for(sketch({0, 1, 2}, {1, 0}), {0, 0, 0, 0}) == std::vector<float>{0, 0, 1, 2, 3, 4, 0, 0});
  check_refused(load(sketch({0, 1, 2}, {1, 2}).write()), "sparse layout is damaged");
  check_refused(load(sketch({0, 1}, {1, 0}).write()), "sparse layout is damaged");
  check_refused(load(sketch({0, 1, 3}, {1, 0, 1}).write()), "sparse layout is damaged");
}

TEST_CASE("an index that is out of range is an error, on load or as the model runs") {
  const Sketch::Graph graph{{{{2}, Int32}, floats({3}, {5, 6, 7}), {}}, {{GATHER, {1, 0}, {2}}}};
  Model model = must(load(Sketch{{graph}}.write()));
  check_refused(model.run(Tensor<std::int32_t, 2>{0, 3}), "gather 't2': an index is out of range: 3");
  check_refused(model.run(Tensor<std::int32_t, 2>{-1, 0}), "out of range: -1");
  CHECK(values_of<float>(must(model.run(Tensor<std::int32_t, 2>{2, 0}))[0]) == std::vector<float>{7, 5});
  check_refused(load(Sketch{{{{{}, integers({}, {1}), {}}, {{GATHER, {0, 1}, {2}}}}}}.write()), "out of range: 1");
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
    Result<Model> model = load(damaged, {.limits = {.memory_bytes = 1 << 20}});
    refused += model && model->run() ? 0 : 1;
  }
  CHECK(refused > 100);
  CHECK(refused < 1000);
}

}  // namespace tyne::test
