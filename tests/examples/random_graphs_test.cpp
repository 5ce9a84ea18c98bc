// A prepared graph, with its passes, shared weights and planned memory, against its operators run one at a time.
#include <deque>
#include <vector>

#include "examples/example.hpp"
#include "support/checks.hpp"
#include "support/harness.hpp"
#include "tyne/runtime.hpp"

namespace tyne::test {
namespace {

class RandomGraph {
 public:
  explicit RandomGraph(int seed) : random_(seed) {
    varying_.push_back(must(graph_.add_input(values_.emplace_back(random_.any_tensor()).info())));
  }

  /// Tries a use of an operator on a recent value. Its other inputs are constants, or earlier values that fit.
  void grow(const std::vector<Drawer>& drawers) {
    constexpr std::ptrdiff_t largest = 20'000;
    const int count = static_cast<int>(varying_.size());
    const ValueId x = varying_[random_.between(random_.one_in(3) ? 0 : count - 1, count - 1)];
    std::optional<Example> example =
        drawers[random_.between(0, static_cast<int>(drawers.size()) - 1)](random_, values_[x]);
    if (!example || ops::is_stateful(example->op)) return;
    // An earlier value may hold a zero.
    const auto* const binary = std::get_if<ops::Binary>(&example->op);
    if (binary != nullptr && ops::divides(binary->kind)) return;
    if (random_.one_in(4)) example = Example{ops::Relu{}, {values_[x]}, values_[x].info()};
    const std::optional<TensorInfo> output = output_of(*example);
    if (!output || output->size() > largest) return;

    std::vector<ValueId> operands;
    operands.reserve(example->inputs.size());
    for (AnyTensor& input : example->inputs)
      operands.push_back(operands.size() == example->subject ? x : operand_for(input));
    const ValueId first =
        must(graph_.add_node(example->op, operands, std::vector<Value>(example->outputs, {example->output})));
    for (AnyTensor& result : run_reference(example->op, example->inputs, example->output, example->outputs)) {
      values_.push_back(std::move(result));
    }
    varying_.push_back(first);
    if (random_.one_in(4)) graph_.outputs.push_back(first);
    // Rounding differs between a kernel and its reference loop, and a later threshold could magnify that.
    is_exact_ = is_exact_ && output->type != DataType::float32 && values_[x].info().type != DataType::float32;
  }

  [[nodiscard]] std::size_t size() const { return graph_.nodes.size(); }

  void check() {
    graph_.outputs.push_back(varying_.back());
    for (const Planning planning : {Planning::speed, Planning::least_ram}) {
      for (const Backend backend : {Backend::reference, Backend::cpu}) {
        Model model = must(prepare({graph_}, {.backend = backend, .planning = planning}));
        const std::span<const Port> results = must(model.run(values_[0]));
        const std::deque<AnyTensor> expected = backend == Backend::cpu && !is_exact_ ? one_kernel_at_a_time() : values_;
        for (std::size_t i = 0; i < results.size(); ++i) check_agree(results[i], expected[graph_.outputs[i]], 1e-3F);
      }
    }
  }

 private:
  ValueId operand_for(AnyTensor& input) {
    for (const ValueId earlier : varying_) {
      const TensorInfo& info = values_[earlier].info();
      const bool is_data = info.type == DataType::float32 || is_8_bit(info.type);
      if (!is_data || info.type != input.info().type || info.shape != input.info().shape || !random_.one_in(2))
        continue;
      if (info.quantization != input.info().quantization) continue;
      input = values_[earlier];
      return earlier;
    }
    AnyTensor& kept = values_.emplace_back(input);
    return must(graph_.add_constant(kept.info(), kept.data()));
  }

  /// Each node as a model of its own, which leaves the passes and the planner nothing to do.
  [[nodiscard]] std::deque<AnyTensor> one_kernel_at_a_time() const {
    std::deque<AnyTensor> values = values_;
    for (const Node& node : graph_.nodes) {
      Graph alone{graph_.values, {node}, {}, node.outputs};
      for (const ValueId id : node.inputs) {
        if (alone.values[id].data == nullptr && std::ranges::count(alone.inputs, id) == 0) alone.inputs.push_back(id);
      }
      Model model = must(prepare({alone}));
      for (std::size_t i = 0; i < alone.inputs.size(); ++i) must(model.set_input(i, values[alone.inputs[i]]));
      const std::span<const Port> results = must(model.run());
      for (std::size_t i = 0; i < results.size(); ++i) values[node.outputs[i]] = AnyTensor(results[i]);
    }
    return values;
  }

  Random random_;
  Graph graph_;
  std::deque<AnyTensor> values_;  ///< by ValueId
  std::vector<ValueId> varying_;
  bool is_exact_ = true;
};

}  // namespace

TEST_CASE("random graphs give the same, prepared or a node at a time" * doctest::test_suite("kernels")) {
  constexpr int graphs = 300;
  const std::vector<Drawer> drawers = all_drawers();
  std::size_t nodes = 0;
  for (int seed = 0; seed < graphs; ++seed) {
    CAPTURE(seed);
    RandomGraph graph(seed);
    for (int attempt = 0; attempt < 60 && graph.size() < 8; ++attempt) graph.grow(drawers);
    graph.check();
    nodes += graph.size();
  }
  CHECK(nodes > 5 * graphs);
}

}  // namespace tyne::test
