// Each pass does its rewrite, holds back when it must, and changes no result.
#include <deque>
#include <string>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"
#include "tyne/runtime.hpp"

namespace tyne::test {
namespace {

/// Builds a graph while computing every value one operator at a time.
class Builder {
 public:
  explicit Builder(DataType type) : like_(random_.info(type, {1, 6, 6, 4})) {
    must(graph_.add_input(values_.emplace_back(random_.tensor(like_)).info()));
  }

  static constexpr ValueId input = 0;

  ValueId constant(const Shape& shape) {
    AnyTensor& tensor = values_.emplace_back(random_.tensor({like_.type, shape, like_.quantization}));
    return must(graph_.add_constant(tensor.info(), tensor.data()));
  }

  ValueId add(const ops::Operator& op, const std::vector<ValueId>& operands, float rescaling = 1) {
    TensorInfo output = like_;
    output.quantization.scale *= rescaling;
    std::vector<AnyTensor> inputs;
    inputs.reserve(operands.size());
    for (const ValueId id : operands) inputs.push_back(values_[id]);
    values_.push_back(result_of(op, inputs, output));
    return must(graph_.add_node(op, operands, {{output}}));
  }

  ValueId convolve(ValueId image, Padding padding = same) {
    return add(ops::Conv2d{.stride = {2, 1}, .padding = padding}, {image, constant({4, 3, 3, 4})});
  }

  /// Checks the outputs, and lists the operators that run in an inference.
  std::string steps_for(const std::vector<ValueId>& outputs) {
    graph_.outputs = outputs;
    for (const Planning planning : {Planning::speed, Planning::least_ram}) {
      Model planned = must(prepare({graph_}, {.planning = planning}));
      const std::span<const Port> results = must(planned.run(values_[input]));
      for (std::size_t i = 0; i < outputs.size(); ++i) check_agree(results[i], values_[outputs[i]]);
    }
    const Model model = must(prepare({graph_}));
    std::string names;
    for (const Step& step : model.schedule().steps) {
      if (step.role != Step::Role::runs) continue;
      names +=
          to_text(names.empty() ? "" : " ", ops::name_of(step.op), kernels::is_tuned(step.kernel) ? "" : "(reference)");
    }
    return names;
  }

 private:
  Random random_{7};
  TensorInfo like_;
  Graph graph_;
  std::deque<AnyTensor> values_;
};

constexpr ops::Pad border{{0, 1, 2, 0}, {0, 2, 0, 0}};

}  // namespace

TEST_CASE_TEMPLATE("passes", T, float, std::int8_t, std::uint8_t) {
  Builder graph(data_type_of<T>);

  SUBCASE("ReLUs join the operator before them") {
    const ValueId rectified = graph.add(ops::Relu{}, {graph.convolve(Builder::input)});
    CHECK(graph.steps_for({graph.add(ops::Relu{{activation::relu_n1_to_1}}, {rectified})}) == "conv2d");
  }
  SUBCASE("unless its result is read elsewhere") {
    const ValueId sums = graph.convolve(Builder::input);
    CHECK(graph.steps_for({graph.add(ops::Relu{}, {sums}), sums}) == "conv2d relu");
  }
  SUBCASE("or the ReLU rescales") {
    const ValueId rescaled = graph.add(ops::Relu{}, {graph.convolve(Builder::input)}, 0.7F);
    CHECK(graph.steps_for({rescaled}) == (Code<T> ? "conv2d relu" : "conv2d"));
  }
  SUBCASE("a border of zeros joins a convolution's own padding") {
    const ValueId padded = graph.add(border, {Builder::input});
    CHECK(graph.steps_for({graph.convolve(padded), graph.convolve(padded, valid)}) == "conv2d conv2d");
  }
  SUBCASE("but not a pooling's") {
    CHECK(graph.steps_for({graph.add(ops::Pool2d{{2, 2}}, {graph.add(border, {Builder::input})})}) == "pad max_pool");
  }
  SUBCASE("and another value than zero stays a Pad") {
    CHECK(graph.steps_for({graph.convolve(graph.add(border, {Builder::input, graph.constant({})}))}) == "pad conv2d");
  }
  SUBCASE("weights computed from constants are folded, and still packed") {
    const ValueId flat = graph.add(ops::Transpose{{1, 0}}, {graph.constant({4, 5})});
    const ValueId weights = graph.add(ops::Reshape{{5, 1, 1, 4}}, {flat});
    CHECK(graph.steps_for({graph.add(ops::Conv2d{}, {Builder::input, weights}), flat}) == "conv2d");
  }
  SUBCASE("weights that vary are packed as the network runs") {
    CHECK(graph.steps_for({graph.add(ops::Conv2d{}, {Builder::input, Builder::input})}) == "conv2d");
  }
  SUBCASE("a reshape keeps its source's memory alive") {
    const ValueId flat = graph.add(ops::Reshape{{-1}}, {graph.convolve(Builder::input)});
    const ValueId later = graph.convolve(graph.convolve(Builder::input));
    CHECK(graph.steps_for({flat, later}) == "conv2d conv2d conv2d");
  }
  SUBCASE("an output takes over an input's memory only when nothing else reads it") {
    const auto grow = [&](ValueId image) {
      return graph.add(ops::Conv2d{.padding = same}, {image, graph.constant({4, 3, 3, 4})});
    };
    const ValueId skip = grow(grow(Builder::input));
    const ValueId sum = graph.add(ops::Add{}, {grow(grow(skip)), skip});
    CHECK(graph.steps_for({graph.add(ops::Mul{}, {sum, sum})}) == "conv2d conv2d conv2d conv2d add mul");
  }
  SUBCASE("a slice in one piece is a view, which nothing overwrites") {
    const ValueId whole = graph.convolve(Builder::input);
    const auto row = [&](int index) { return graph.add(ops::Slice::along({1, 3, 6, 4}, 1, index, 1), {whole}); };
    const ValueId sum = graph.add(ops::Add{}, {row(1), row(0)});
    CHECK(graph.steps_for({graph.add(ops::Transpose{{1, 0, 2, 3}}, {sum}), row(2)}) == "conv2d add");
  }
  SUBCASE("functions of one 8-bit tensor become one table") {
    const ValueId x = graph.convolve(Builder::input);
    const ValueId gate =
        graph.add(ops::Unary{ops::UnaryKind::hard_swish}, {graph.add(ops::Add{}, {graph.constant({1}), x})});
    CHECK(graph.steps_for({graph.add(ops::Mul{}, {x, gate})}) ==
          (Code<T> ? "conv2d lookup" : "conv2d add hard_swish mul"));
  }
  SUBCASE("x times its logistic is one function, unless something else reads the logistic") {
    const ValueId x = graph.convolve(Builder::input);
    const ValueId gate = graph.add(ops::Unary{ops::UnaryKind::logistic}, {x});
    const ValueId product = graph.add(ops::Mul{}, {gate, x});
    CHECK(graph.steps_for({product}) == (Code<T> ? "conv2d lookup" : "conv2d swish"));
    CHECK(graph.steps_for({product, gate}) == (Code<T> ? "conv2d logistic lookup" : "conv2d logistic mul"));
  }
  SUBCASE("what no output needs is dropped") {
    graph.convolve(Builder::input);
    CHECK(graph.steps_for({Builder::input}).empty());
  }
}

}  // namespace tyne::test
