// The recurrent kernel on random layers of awkward sizes, on every target, against the reference.
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"

namespace tyne::test {
namespace {

TensorInfo floats(const Shape& shape) { return {DataType::float32, shape}; }

/// Small enough that the gates do not saturate and rounding errors do not grow from step to step.
AnyTensor weights_of(Random& random, const Shape& shape) {
  AnyTensor weights(floats(shape));
  const float limit = 1 / std::sqrt(static_cast<float>(shape.back()));
  for (float& weight : std::span(static_cast<float*>(weights.data()), shape.size())) {
    weight = random.uniform(-limit, limit);
  }
  return weights;
}

std::vector<AnyTensor> operands_of(Random& random, const Shape& input, int gates, int units, int biases) {
  std::vector operands{random.tensor(floats(input)), weights_of(random, {gates * units, input.back()}),
                       weights_of(random, {gates * units, units})};
  for (int bias = 0; bias < biases; ++bias) operands.push_back(random.tensor(floats({gates * units})));
  return operands;
}

void check_random_layers(const ops::Operator& op, int gates, int most_biases) {
  for (int seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Shape input{random.between(1, 3)};
    if (!random.one_in(3)) input.push_back(random.between(1, 4));
    input.push_back(random.awkward());
    const int units = random.awkward();
    const int biases = random.between(0, most_biases);
    CHECK(run_everywhere(op, operands_of(random, input, gates, units, biases), {}).tuned);
  }
}

}  // namespace

TEST_SUITE("kernels") {
  TEST_CASE("lstm") { check_random_layers(ops::Lstm{}, 4, 1); }

  TEST_CASE("gru") { check_random_layers(ops::Gru{}, 3, 2); }

  TEST_CASE("an infinite input saturates the gates, whatever the padding of the units") {
    for (const int units : {3, 21}) {
      Random random(units);
      std::vector<AnyTensor> operands = operands_of(random, {1, 3, 1}, 4, units, 1);
      operands[0] = tensor_of<float>({1, 3, 1}, {1, std::numeric_limits<float>::infinity(), -1});
      for (const float value : values_of<float>(result_of(ops::Lstm{}, operands))) CHECK(std::abs(value) <= 1);
    }
  }
}

TEST_CASE("stateful operators refuse") {
  const TensorInfo input = floats({1, 5, 2});
  const TensorInfo weights = floats({12, 2});
  const TensorInfo recurrent = floats({12, 3});
  check_refused(infer(ops::Lstm{}, {floats({2}), weights, recurrent}), "[batch,time,features], but is [2]");
  check_refused(infer(ops::Gru{}, {input, weights, recurrent}), "gru: the recurrent weights must be [3*units,units]");
  check_refused(infer(ops::Lstm{}, {input, floats({12, 4}), recurrent}), "need input weights [12,2], not [12,4]");
  check_refused(infer(ops::Lstm{}, {input, weights, recurrent, floats({3})}), "need a bias [12], not [3]");
  check_refused(infer(ops::Lstm{}, {input, weights, recurrent, floats({12}), floats({12})}), "cannot have 5 inputs");
  check_refused(infer(ops::Lstm{}, {input, {DataType::int8, {12, 2}}, recurrent}), "cannot mix float32 with int8");
  check_refused(infer(ops::DelayLine{1}, {floats({5, 2})}), "must have rank 3");
  check_refused(infer(ops::DelayLine{-1}, {input}), "cannot keep -1 frames");
  check_refused(infer(ops::DelayLine{std::numeric_limits<int>::max()}, {input}), "over the limit");
  check_refused(infer(ops::DelayLine{1}, {{DataType::int8, {1, 5, 2}, {1}}}, {DataType::int8, {}, {2}}),
                "cannot change the scale");
}

}  // namespace tyne::test
