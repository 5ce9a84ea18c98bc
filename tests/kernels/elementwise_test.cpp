// Every kernel but convolution, on random tensors of awkward sizes, on every target, against the reference.
#include <algorithm>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"

namespace tyne::test {
namespace {

void for_each_seed(int count, auto&& body) {
  for (int seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    body(random);
  }
}

Shape random_shape(Random& random, int least_rank = 0) {
  Shape shape;
  const int rank = random.between(least_rank, max_rank);
  for (int axis = 0; axis < rank; ++axis) shape.push_back(axis + 1 < rank ? random.between(1, 3) : random.awkward());
  return shape;
}

/// Drops leading axes and flattens others to 1.
Shape broadcastable(Random& random, const Shape& full) {
  Shape shape;
  for (int axis = random.one_in(2) ? 0 : random.between(0, full.rank); axis < full.rank; ++axis) {
    shape.push_back(random.one_in(4) ? 1 : full[axis]);
  }
  return shape;
}

}  // namespace

TEST_SUITE("kernels") {
  TEST_CASE("broadcasting arithmetic") {
    for_each_seed(300, [](Random& random) {
      const DataType type = random.type();
      const Shape full = random_shape(random);
      const auto op =
          random.pick<ops::Operator>({ops::Add{random.activation()}, ops::Mul{random.activation()}, ops::PRelu{}});
      const AnyTensor a = random.tensor(random.info(type, broadcastable(random, full)));
      const AnyTensor b = random.tensor(random.info(type, broadcastable(random, full)));
      TensorInfo output = random.info(type, {});
      if (random.one_in(8)) output.quantization.scale *= random.power_of_two(-24, 8);
      CHECK(run_everywhere(op, {a, b}, output).tuned);
    });
  }

  TEST_CASE("functions of one value") {
    for_each_seed(150, [](Random& random) {
      const DataType type = random.type();
      const auto op =
          random.pick<ops::Operator>({ops::Relu{{random.activation()}}, ops::Unary{ops::UnaryKind::logistic}});
      CHECK(run_everywhere(op, {random.tensor(random.info(type, random_shape(random)))}, random.info(type, {})).tuned);
    });
  }

  TEST_CASE("quantize and dequantize") {
    for_each_seed(100, [](Random& random) {
      const AnyTensor input = random.tensor(random.info(random.type(), random_shape(random)));
      const Outcome codes =
          run_everywhere(ops::Quantize{}, {input}, random.info(random.pick({DataType::int8, DataType::uint8}), {}));
      CHECK(codes.tuned);
      CHECK(run_everywhere(ops::Dequantize{}, codes.outputs, {}).tuned);
    });
  }

  TEST_CASE("quantize divides exactly, even at ties") {
    std::vector<float> ties;
    for (int code = -128; code < 128; ++code) ties.push_back(7 * (static_cast<float>(code) + 0.5F));
    const AnyTensor codes = result_of(ops::Quantize{}, {tensor_of({256}, ties)}, {DataType::int8, {}, {7}});
    CHECK(values_of<std::int8_t>(codes)[128 + 105] == 106);
  }

  TEST_CASE("infinities and NaN") {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const AnyTensor odd =
        tensor_of<float>({7}, {infinity, -infinity, std::numeric_limits<float>::quiet_NaN(), 1e30F, -110, 110, 0.5F});
    for (const ops::Operator& op : std::vector<ops::Operator>{ops::Relu{}, ops::Unary{ops::UnaryKind::logistic}}) {
      CHECK(run_everywhere(op, {odd}, {}).tuned);
    }
    CHECK(values_of<std::int8_t>(result_of(ops::Quantize{}, {odd}, {DataType::int8, {}, {1, 3}})) ==
          std::vector<std::int8_t>{127, -128, -128, 127, -107, 113, 4});
  }

  TEST_CASE("pooling") {
    for_each_seed(200, [](Random& random) {
      const Size2d size{random.between(1, 4), random.between(1, 4)};
      const Size2d stride{random.between(1, 3), random.between(1, 3)};
      const Padding padding = random.pick({same, valid, Padding{size.height - 1, 0, 0, size.width - 1}});
      const TensorInfo input = random.info(
          random.type(), {random.between(1, 2), random.between(4, 9), random.between(4, 9), random.awkward()});
      const auto op = random.pick<ops::Operator>({ops::MaxPool2d{size, stride, padding, random.activation()},
                                                  ops::AveragePool2d{size, stride, padding, random.activation()}});
      CHECK(run_everywhere(op, {random.tensor(input)}, input).tuned);
    });
  }

  TEST_CASE("mean over an image") {
    for_each_seed(60, [](Random& random) {
      const DataType type = random.type();
      const TensorInfo input = random.info(type, {2, random.between(2, 9), random.between(1, 9), random.awkward() + 1});
      CHECK(run_everywhere(ops::Mean{{1, 2}}, {random.tensor(input)}, random.info(type, {})).tuned);
    });
  }

  TEST_CASE("softmax") {
    for_each_seed(100, [](Random& random) {
      const DataType type = random.type();
      const TensorInfo input = random.info(type, {random.between(1, 3), random.one_in(8) ? 2000 : random.awkward()});
      const TensorInfo output{type, {}, is_8_bit(type) ? ops::Softmax::output_quantization(type) : Quantization{}};
      CHECK(run_everywhere(ops::Softmax{random.power_of_two(-4, 4)}, {random.tensor(input)}, output).tuned);
    });
  }

  TEST_CASE("transpose") {
    for_each_seed(200, [](Random& random) {
      const DataType type = random.pick({DataType::int8, DataType::int16, DataType::float32, DataType::int64});
      Shape shape = random_shape(random, 1);
      if (shape.rank < 5) shape[random.between(0, shape.rank - 1)] = random.between(1, 40);
      ops::Transpose op;
      for (int axis = 0; axis < shape.rank; ++axis) {
        op.permutation.push_back(axis);
        std::swap(op.permutation[axis], op.permutation[random.between(0, axis)]);
      }
      CHECK(run_everywhere(op, {random.tensor({type, shape})}, {type}).tuned);
    });
  }
}

}  // namespace tyne::test
