#include "tyne/threads.hpp"

#include <atomic>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "support/allocations.hpp"
#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"
#include "tyne/parsers/load.hpp"

namespace tyne::test {
namespace {

/// Layers of every kind that has parts, and enough work to be given threads.
OwningGraph wide_network(DataType type) {
  Random random(3);
  auto constants = std::make_shared<std::deque<AnyTensor>>();
  Graph graph;
  const TensorInfo like{type, {1, 30, 31, 32}, is_8_bit(type) ? Quantization{0.05F, 3} : Quantization{}};
  const auto weights = [&](const Shape& shape) {
    AnyTensor& tensor = constants->emplace_back(random.tensor({type, shape, {is_8_bit(type) ? 0.001F : 0}}));
    return must(graph.add_constant(tensor.info(), tensor.data()));
  };
  const auto add = [&](const ops::Operator& op, const std::vector<ValueId>& operands) {
    return must(graph.add_node(op, operands, {{like}}));
  };
  const ValueId image = must(graph.add_input(like));
  ValueId x = add(ops::Conv2d{.padding = same}, {image, weights({32, 3, 3, 32})});
  x = add(ops::DepthwiseConv2d{.padding = same}, {x, weights({1, 3, 3, 32})});
  x = add(ops::Conv2d{}, {x, weights({32, 1, 1, 32})});
  x = add(ops::Unary{ops::UnaryKind::hard_swish}, {add(ops::Add{}, {x, image})});
  x = add(ops::ResizeBilinear{{20, 21}}, {add(ops::Pool2d{{2, 2}}, {add(ops::Concat{3}, {x, image})})});
  graph.outputs = {x, add(ops::FullyConnected{.keep_dims = false}, {x, weights({130, 20 * 21 * 64})})};
  return {graph, {constants}};
}

std::vector<AnyTensor> outputs_for(Model& model, int seed) {
  const std::span<const Port> outputs = must(model.run(Random(seed).tensor(model.inputs()[0].info())));
  return {outputs.begin(), outputs.end()};
}

void check_same(std::span<const Port> got, const std::vector<AnyTensor>& expected) {
  for (std::size_t index = 0; index < expected.size(); ++index) check_agree(got[index], expected[index], 0);
}

void check_same(Model& model, Model& alone, int seed = 1) {
  outputs_for(model, seed);
  check_same(model.outputs(), outputs_for(alone, seed));
}

/// Runs two clones, which outlive their original, at the same time.
void check_clones(Model original) {
  std::vector<Model> clones;
  std::vector<std::vector<AnyTensor>> expected;
  for (int seed = 0; seed < 2; ++seed) {
    expected.push_back(outputs_for(original, seed));
    must(clones.emplace_back(must(original.clone())).set_input(0, original.inputs()[0]));
  }
  original = must(load(TYNE_DIGITS_MODEL));
  {
    const auto repeat = [&](int index) {
      for (int run = 0; run < 5; ++run) expects(static_cast<bool>(clones[index].run()));
    };
    const std::jthread other(repeat, 0);
    repeat(1);
  }
  for (int index = 0; index < 2; ++index) check_same(clones[index].outputs(), expected[index]);
}

}  // namespace

TEST_CASE("a helper works while the caller does") {
  const std::shared_ptr<Team> team = threads(2);
  std::atomic<bool> helped = false;
  const auto meet = [&](kernels::Part part) {
    if (part.index == 1) helped = true;
    while (!helped) std::this_thread::yield();
  };
  team->share(2, Team::Job(&meet));
  CHECK(helped);
}

TEST_CASE("any number of threads gives the same bits") {
  for (const DataType type : {DataType::float32, DataType::int8}) {
    Model alone = must(prepare(wide_network(type)));
    for (const int count : {2, 3, 7}) {
      Model shared = must(prepare(wide_network(type), {.threads = threads(count)}));
      CHECK(shared.threads() == (shared.instruction_set() == "scalar" ? 1 : count));
      for (int seed = 0; seed < 2; ++seed) check_same(shared, alone, seed);
    }
  }
}

TEST_CASE("a pool that is too busy to help delays nothing, and may run its tasks after the model has gone") {
  std::vector<std::function<void()>> queue;
  {
    const auto team = threads(3, [&](std::function<void()> task) { queue.push_back(std::move(task)); });
    Model shared = must(prepare(wide_network(DataType::int8), {.threads = team}));
    Model alone = must(prepare(wide_network(DataType::int8)));
    check_same(shared, alone);
    CHECK(std::ssize(queue) == shared.threads() - 1);
  }
  for (const auto& task : queue) task();
}

TEST_CASE("a small model keeps to one thread") {
  CHECK(must(load(TYNE_DIGITS_MODEL, {.threads = threads(4)})).threads() == 1);
}

TEST_CASE("a run on threads allocates nothing") {
  Model model = must(prepare(wide_network(DataType::int8), {.threads = threads(2)}));
  CHECK(allocations_in([&] { expects(static_cast<bool>(model.run())); }) == 0);
}

TEST_CASE("clones run at the same time") { check_clones(must(load(TYNE_DIGITS_MODEL))); }

TEST_CASE("clones share their threads") {
  check_clones(must(prepare(wide_network(DataType::float32), {.threads = threads(2)})));
}

TEST_CASE("published models give the same bits on threads" * doctest::test_suite("shared")) {
  const std::shared_ptr<Team> team = threads(3);
  for (const char* const name :
       {"vww_int8", "blazeface_short_f16", "selfie_segmenter_f16", "keyword_transformer_f32", "ssd_mobilenet_v1_u8"}) {
    CAPTURE(name);
    const auto path = std::filesystem::path(TYNE_SHARED_DIR) / "models" / name / "model.tflite";
    Model shared = must(load(path, {.threads = team}));
    Model alone = must(load(path));
    check_same(shared, alone);
  }
}

}  // namespace tyne::test
