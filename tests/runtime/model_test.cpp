#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "support/allocations.hpp"
#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"
#include "tyne/parsers/load.hpp"
#include "tyne/runtime/targets.hpp"

namespace tyne::test {
namespace {

using Level = QInt8<0.5F, 1>;

/// sum = a + b, on two codes each.
OwningGraph adder() {
  Graph graph;
  const TensorInfo pair = info_of<Level>({1, 2});
  const ValueId a = must(graph.add_input(pair, "a"));
  const ValueId b = must(graph.add_input(pair, "b"));
  graph.outputs = {must(graph.add_node(ops::Add{}, {a, b}, {{pair, "sum"}}))};
  return {graph};
}

void check_runs_without_allocating(const std::filesystem::path& path) {
  for (const Backend backend : {Backend::cpu, Backend::reference}) {
    Result<Model> model = Error{};
    CHECK(allocations_in([&] { model = load(path, {.backend = backend}); }) > 0);
    const AnyTensor input = Random(1).tensor(model->inputs()[0].info());
    bool ran = false;
    CHECK(allocations_in([&] { ran = model->run(input) && model->output(model->outputs()[0].name()); }) == 0);
    CHECK(ran);
  }
}

}  // namespace

TEST_CASE("inputs and outputs are found by name or position") {
  Model model = must(prepare(adder()));
  const std::array<std::int8_t, 2> codes{3, 11};
  must(model.set_input("b", std::span<const std::int8_t>(codes)));
  must(model.set_input(0, Tensor<Level, 1, 2>{Level::from(1), Level::from(-2)}));
  must(model.run());
  const Port sum = must(model.output("sum"));
  CHECK(sum.info() == info_of<Level>({1, 2}));
  CHECK(sum.real(0) == 2);
  CHECK(sum.real(1) == 3);
  CHECK(must(model.run())[0].real(1) == 3);
  CHECK(must(model.input(1)).name() == "b");
  check_refused(model.input("c"), "no input 'c': the model has 'a', 'b'");
  check_refused(model.output(-1), "no output -1");
}

TEST_CASE("a wrong input is refused with both shapes") {
  Model model = must(prepare(adder()));
  check_refused(model.set_input(0, Tensor<Level, 2, 1>{}), "'a' must be int8[1,2], but is int8[2,1]");
  check_refused(model.set_input(0, Tensor<float, 1, 2>{}), "int8[1,2], but is float32[1,2]");
  check_refused(model.set_input(0, Tensor<QInt8<0.5F, 2>, 1, 2>{}), "another scale or zero point");
  check_refused(model.set_input(0, std::span<const std::int8_t>()), "int8[1,2], but is int8[0]");
  check_refused(model.run(Tensor<Level, 1, 2>{}), "has 2 inputs, but was given 1");
}

TEST_CASE("options that cannot be met are refused") {
  check_refused(prepare(adder(), {.instruction_set = "mmx"}), "scalar");
  check_refused(prepare(adder(), {.limits = {.memory_bytes = 100}}), "over the limit of 100");
  check_refused(prepare(adder(), {.limits = {.nodes = 0}}), "1 nodes, over the limit of 0");
  check_refused(must(prepare(adder())).resize({{0, {2, 2}}}), "only a loaded model");
  OwningGraph dangling = adder();
  dangling.graph.outputs = {99};
  check_refused(prepare(dangling), "no value 99");
}

TEST_CASE("a profile has each layer's kernel and multiply-adds") {
  Graph graph;
  const Tensor<float, 5, 3> weights{};
  const ValueId input = must(graph.add_input({DataType::float32, {2, 3}}));
  const ValueId matrix = must(graph.add_constant(AnyView(weights).info(), weights.data()));
  const ValueId product = must(graph.add_node(ops::FullyConnected{}, {input, matrix}, {{{}, "a\"\n"}}));
  graph.outputs = {must(graph.add_node(ops::Reshape{{-1}}, {product}, {{}}))};
  Model model = must(prepare({graph}));
  const std::vector<LayerProfile> layers = must(profile(model, 3));
  REQUIRE(layers.size() == 1);
  CHECK(to_text(layers[0].op, " ", layers[0].kernel, " ", layers[0].multiply_adds) == "dense dot 30");
  CHECK(chrome_trace(layers).find(R"("tensor":"a\u0022\u000a")") != std::string::npos);
}

TEST_CASE("running allocates nothing") { check_runs_without_allocating(TYNE_DIGITS_MODEL); }

TEST_CASE("running published models allocates nothing" * doctest::test_suite("shared")) {
  for (const char* const name : {"kws_int8", "resnet8_f32", "blazeface_short_f16", "ssd_mobilenet_v1_u8",
                                 "microwakeword_alexa_int8", "mnist_lstm_int8", "kws_hybrid"}) {
    check_runs_without_allocating(std::filesystem::path(TYNE_SHARED_DIR) / "models" / name / "model.tflite");
  }
}

TEST_CASE("float16 arithmetic is used only on request, and stays near") {
  Random random(1);
  const AnyTensor image = random.tensor({DataType::float32, {1, 7, 9, 34}});
  AnyTensor weights = random.tensor({DataType::float32, {37, 1, 1, 34}});
  Graph graph;
  const std::vector operands{must(graph.add_input(image.info(), "image")),
                             must(graph.add_constant(weights.info(), weights.data()))};
  graph.outputs = {must(graph.add_node(ops::Conv2d{}, operands, {{{}, "features"}}))};

  for (const kernels::Table* target : available_targets()) {
    const std::string name(target->traits.name);
    Model exact = must(prepare({graph}, {.instruction_set = name}));
    Model rounded = must(prepare({graph}, {.float16_arithmetic = true, .instruction_set = name}));
    const Port expected = must(exact.run(image))[0];
    const Port got = must(rounded.run(image))[0];
    double worst = 0;
    for (int i = 0; i < got.info().size(); ++i) worst = std::max(worst, std::abs(got.real(i) - expected.real(i)));
    CHECK((worst > 0) == target->has_halves);
    // Sums reach about 100, where float16 has steps of 1/16.
    CHECK(worst < 0.25);
  }
}

TEST_CASE("run, reset, run gives the same" * doctest::test_suite("shared")) {
  for (const char* const name : {"microwakeword_alexa_int8", "mnist_lstm_f32", "mnist_lstm_int8"}) {
    Model model = must(load(std::filesystem::path(TYNE_SHARED_DIR) / "models" / name / "model.tflite"));
    const auto stream = [&] {
      Random random(1);
      std::vector<std::byte> outputs;
      for (int step = 0; step < 5; ++step) {
        const Port output = must(model.run(random.tensor(model.inputs()[0].info())))[0];
        outputs.insert(outputs.end(), output.bytes().begin(), output.bytes().end());
      }
      return outputs;
    };
    const std::vector<std::byte> first = stream();
    model.reset();
    CHECK(stream() == first);
  }
}

TEST_CASE("SSD has its published interface" * doctest::test_suite("shared")) {
  const Model model = must(load(TYNE_SHARED_DIR "/models/ssd_mobilenet_v1_u8/model.tflite"));
  CHECK(must(model.input("normalized_input_image_tensor")).info().size() == 270'000);
  std::string outputs;
  for (const Port& output : model.outputs()) outputs += to_text(output.info(), " ");
  CHECK(outputs == "float32[1,10,4] float32[1,10] float32[1,10] float32[1] ");
}

}  // namespace tyne::test
