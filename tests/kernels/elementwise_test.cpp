// Every kernel but convolution, on random tensors of awkward sizes, on every target, against the reference.
#include <algorithm>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"

namespace tyne::test {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// Counts up from the lowest signed value of its width.
AnyTensor every_code(const TensorInfo& info) {
  AnyTensor codes(info);
  const DataType stored = is_8_bit(info.type) ? DataType::int8 : DataType::int16;
  for (int i = 0; i < info.size(); ++i) ops::set_integer(codes.data(), stored, i, code_range(stored).low + i);
  return codes;
}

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
    for_each_seed(500, [](Random& random) {
      const DataType type = random.one_in(4) ? DataType::int16 : random.type();
      const Shape full = random_shape(random);
      const auto last_for_codes = is_8_bit(type) ? BinaryKind::squared_difference : BinaryKind::minimum;
      const auto last = type == DataType::float32 ? BinaryKind::div : last_for_codes;
      const ops::Binary op{static_cast<BinaryKind>(random.between(0, static_cast<int>(last))), random.activation()};
      TensorInfo a = random.info(type, broadcastable(random, full));
      TensorInfo b = random.info(type, broadcastable(random, full));
      TensorInfo output = random.info(type, {});
      if (random.one_in(8)) output.quantization.scale *= random.power_of_two(-24, 8);
      if (op.kind == BinaryKind::maximum || op.kind == BinaryKind::minimum)
        a.quantization = b.quantization = output.quantization;
      CHECK(run_everywhere(op, {random.tensor(a), random.tensor(b)}, output).tuned);
    });
  }

  TEST_CASE("many short rows") {
    for_each_seed(120, [](Random& random) {
      const Shape full{random.between(1, 2), random.between(4, 400), random.between(2, 20)};
      const TensorInfo type = random.info(random.one_in(4) ? DataType::int16 : random.type(), {});
      const auto draw = [&](const Shape& shape) { return random.tensor({type.type, shape, type.quantization}); };
      const AnyTensor part = draw(broadcastable(random, full));
      CHECK(run_everywhere(ops::Sub{}, {draw(full), part}, type).tuned);
      CHECK(run_everywhere(ops::Sub{}, {part, draw(broadcastable(random, full))}, type).tuned);
      if (type.type == DataType::int16) return;
      const AnyTensor condition = random.tensor({DataType::boolean, broadcastable(random, full)});
      CHECK(run_everywhere(ops::Select{}, {condition, part, draw(full)}, type).tuned);
      if (is_8_bit(type.type)) return;
      CHECK(run_everywhere(ops::Binary{BinaryKind::less}, {draw(full), part}, {DataType::boolean}).tuned);
    });
  }

  TEST_CASE("sums of every pair of 8-bit codes") {
    for_each_seed(24, [](Random& random) {
      const DataType type = random.pick({DataType::int8, DataType::uint8});
      TensorInfo output = random.info(type, {});
      output.quantization.scale *= random.pick({1.0F, 4.0F, 4.0F, 1000.0F});
      const ops::Binary op{random.pick({BinaryKind::add, BinaryKind::sub})};
      CHECK(run_everywhere(op, {every_code(random.info(type, {256, 1})), every_code(random.info(type, {256}))}, output)
                .tuned);
    });
  }

  TEST_CASE("functions of one value") {
    for_each_seed(400, [](Random& random) {
      const auto kind = static_cast<UnaryKind>(random.between(0, static_cast<int>(UnaryKind::tanh)));
      const ops::Unary op{kind, random.activation(), random.uniform(-1, 2)};
      const DataType coded = random.pick({DataType::int8, DataType::uint8, DataType::int16});
      const DataType type = op.signature().takes(ops::domain::codes) && random.one_in(2) ? coded : DataType::float32;
      CHECK(run_everywhere(op, {random.tensor(random.info(type, random_shape(random)))}, random.info(type, {})).tuned);
    });
  }

  TEST_CASE("tanh and logistic of every 16-bit code, at extreme scales") {
    for (const float scale : {1e-20F, 0x1p-12F, 0.003F, 4.0F, 1e20F}) {
      const ops::Unary op{scale == 0x1p-12F || scale == 4 ? UnaryKind::logistic : UnaryKind::tanh};
      const AnyTensor codes = every_code({DataType::int16, {65536}, {scale}});
      CHECK(std::ranges::is_sorted(values_of<std::int16_t>(result_of(op, {codes}, {DataType::int16, {}, {0x1p-15F}}))));
    }
  }

  TEST_CASE("every 16-bit float") {
    for (const DataType type : {DataType::float16, DataType::bfloat16}) {
      CHECK(run_everywhere(ops::Dequantize{}, {every_code({type, {65536}})}, {}, 1, 0).tuned);
    }
  }

  TEST_CASE("powers with one exponent") {
    const AnyTensor bases = tensor_of<float>({9}, {-2, -1, -0.7F, 0, 0.6F, 1, 1.1F, 1.5F, 2});
    for (const float exponent : {0.0F, 1.0F, 2.0F, 3.0F, 6.0F, -3.0F, 0.5F, -1.3F, 17.0F, infinity, not_a_number}) {
      CAPTURE(exponent);
      CHECK(
          run_everywhere(ops::Binary{BinaryKind::pow}, {bases, tensor_of<float>({}, {exponent})}, {}, 1, 1e-6F).tuned);
    }
  }

  TEST_CASE("quantize and dequantize") {
    for_each_seed(150, [](Random& random) {
      const DataType type = random.one_in(4) ? DataType::int16 : random.type();
      const AnyTensor input = random.tensor(random.info(type, random_shape(random)));
      const Outcome codes = run_everywhere(
          ops::Quantize{}, {input}, random.info(random.pick({DataType::int8, DataType::uint8, DataType::int16}), {}));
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
    const std::vector<float> values{infinity, -infinity, not_a_number, 1e30F, -110, 110, 0.5F};
    for (int index = 0; index <= static_cast<int>(UnaryKind::tanh); ++index) {
      const ops::Unary op{static_cast<UnaryKind>(index)};
      for (const float value : values) {
        // There the defining formula is infinity times zero, and the kernel gives the limit.
        if (op.kind == UnaryKind::gelu && value == -infinity) continue;
        CHECK(run_everywhere(op, {tensor_of<float>({}, {value})}, {}).tuned);
      }
    }
    const AnyTensor odd = tensor_of<float>({7}, values);
    for (int index = 0; index <= static_cast<int>(BinaryKind::greater_equal); ++index) {
      const ops::Binary op{static_cast<BinaryKind>(index)};
      const DataType result = op.gives_bools() ? DataType::boolean : DataType::float32;
      CHECK(run_everywhere(op, {odd, tensor_of<float>({7, 1}, values)}, {result}, 1, 0).tuned);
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
      const ops::Pool2d op{size, stride, padding, random.activation(),
                           random.pick({ops::Pooling::max, ops::Pooling::average})};
      CHECK(run_everywhere(op, {random.tensor(input)}, input).tuned);
    });
  }

  TEST_CASE("mean over an image") {
    for_each_seed(60, [](Random& random) {
      const DataType type = random.type();
      const TensorInfo input = random.info(type, {2, random.between(2, 9), random.between(1, 9), random.awkward() + 1});
      CHECK(run_everywhere(ops::Reduce{{1, 2}}, {random.tensor(input)}, random.info(type, {})).tuned);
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
