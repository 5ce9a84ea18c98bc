// Each operator on values small enough to check by hand.
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"

namespace tyne::test {
namespace {

using Floats = std::vector<float>;
using Codes = std::vector<std::int8_t>;

AnyTensor counting(const Shape& shape) {
  Floats values;
  while (std::ssize(values) < shape.size()) values.push_back(static_cast<float>(values.size() + 1));
  return tensor_of(shape, values);
}

AnyTensor ones(const Shape& shape) { return tensor_of(shape, Floats(shape.size(), 1)); }

Floats floats_of(const ops::Operator& op, const std::vector<AnyTensor>& inputs) {
  return values_of<float>(result_of(op, inputs));
}

Codes codes_of(const ops::Operator& op, const std::vector<AnyTensor>& inputs, Quantization output) {
  return values_of<std::int8_t>(result_of(op, inputs, {DataType::int8, {}, output}));
}

}  // namespace

TEST_CASE("SAME puts an odd pixel of padding after the input, and never pads by less than nothing") {
  CHECK(floats_of(ops::Conv2d{.padding = same}, {counting({1, 2, 2, 1}), ones({1, 2, 2, 1})}) == Floats{10, 6, 7, 4});
  CHECK(floats_of(ops::Conv2d{.stride = {2, 2}, .padding = same}, {counting({1, 4, 4, 1}), ones({1, 1, 1, 1})}) ==
        Floats{1, 3, 9, 11});
}

TEST_CASE("convolution with dilation, explicit padding and groups") {
  CHECK(floats_of(ops::Conv2d{.dilation = {2, 2}}, {counting({1, 3, 3, 1}), ones({1, 2, 2, 1})}) == Floats{20});
  CHECK(floats_of(ops::Conv2d{.padding = {.left = 2}}, {counting({1, 1, 2, 1}), ones({1, 1, 2, 1})}) ==
        Floats{0, 1, 3});
  CHECK(floats_of(ops::Conv2d{}, {counting({1, 1, 1, 4}), counting({2, 1, 1, 2}), counting({2})}) == Floats{6, 27});
}

TEST_CASE("a depth multiplier gives each input neighbouring outputs") {
  CHECK(floats_of(ops::DepthwiseConv2d{}, {counting({1, 1, 1, 2}), counting({1, 1, 1, 4})}) == Floats{1, 2, 6, 8});
}

TEST_CASE("a quantised dense layer takes off both zero points, and scales each output by its own") {
  const Floats scales{1, 0.25F};
  const AnyTensor input = tensor_of<std::int8_t>({1, 2}, {11, 13}, {0.5F, 10});
  const AnyTensor weights = tensor_of<std::int8_t>({2, 2}, {3, 5, 9, -15}, {.zero_point = 1, .scales = scales});
  const AnyTensor bias = tensor_of<std::int32_t>({2}, {2, 0});
  CHECK(codes_of(ops::FullyConnected{}, {input, weights, bias}, {1, -3}) == Codes{5, -8});
  CHECK(codes_of(ops::FullyConnected{.activation = activation::relu6}, {input, weights, bias}, {1, -3}) ==
        Codes{3, -3});
}

TEST_CASE("pooling leaves padding out, and rounds ties away from zero") {
  CHECK(floats_of(ops::Pool2d{{2, 2}, {1, 1}, same, {}, ops::Pooling::average}, {counting({1, 2, 2, 1})}) ==
        Floats{2.5, 3, 3.5, 4});
  const AnyTensor codes = tensor_of<std::int8_t>({1, 1, 5, 1}, {-1, -2, 1, 2, -9}, {1, 5});
  CHECK(codes_of(ops::Pool2d{{1, 2}, {1, 2}, same, {}, ops::Pooling::average}, {codes}, {1, 5}) == Codes{-2, 2, -9});
  CHECK(codes_of(ops::Pool2d{{1, 2}, {1, 2}, same}, {codes}, {1, 5}) == Codes{-1, 2, -9});
}

TEST_CASE("arithmetic broadcasts and rescales") {
  CHECK(floats_of(ops::Add{}, {counting({2, 1}), counting({3})}) == Floats{2, 3, 4, 3, 4, 5});
  CHECK(floats_of(ops::PRelu{}, {tensor_of<float>({2}, {-2, 2}), tensor_of<float>({}, {3})}) == Floats{-6, 2});
  const AnyTensor a = tensor_of<std::int8_t>({2}, {5, 127}, {0.5F, 1});
  const AnyTensor b = tensor_of<std::int8_t>({1}, {12}, {0.25F, 0});
  CHECK(codes_of(ops::Add{}, {a, b}, {0.5F, 0}) == Codes{10, 127});
  CHECK(codes_of(ops::Mul{}, {a, b}, {3, -1}) == Codes{1, 62});
}

TEST_CASE("the ReLUs and the logistic function") {
  const AnyTensor codes = tensor_of<std::int8_t>({3}, {-8, 0, 20}, {0.5F, 0});
  CHECK(codes_of(ops::Relu{{activation::relu6}}, {codes}, {0.25F, -100}) == Codes{-100, -100, -76});
  CHECK(codes_of(ops::Unary{.kind = ops::UnaryKind::leaky_relu, .slope = 0.25F}, {codes}, {0.5F, 0}) ==
        Codes{-2, 0, 20});
  CHECK(codes_of(ops::Unary{ops::UnaryKind::logistic}, {codes}, {1.0F / 256, -128}) == Codes{-123, 0, 127});
}

TEST_CASE("a tiny probability keeps its digits") {
  const AnyTensor tiny = result_of(ops::Unary{ops::UnaryKind::logistic}, {tensor_of<float>({1}, {-20})});
  CHECK(tiny.view().real(0) * 1e9 == doctest::Approx(2.0611537));
}

TEST_CASE("softmax") {
  const AnyTensor logits = tensor_of<float>({2}, {1000, 1001});
  const auto e = std::numbers::e_v<float>;
  check_agree(result_of(ops::Softmax{}, {logits}), tensor_of<float>({2}, {1 / (1 + e), e / (1 + e)}));
  const Quantization shares = ops::Softmax::output_quantization(DataType::int8);
  CHECK(codes_of(ops::Softmax{}, {tensor_of<std::int8_t>({3}, {10, 11, -128}, {1})}, shares) == Codes{-59, 59, -128});
  CHECK(codes_of(ops::Softmax{}, {tensor_of({9000}, Codes(9000), {1})}, shares) == Codes(9000, -128));
}

TEST_CASE("mean") {
  CHECK(floats_of(ops::Reduce{{0, -1}}, {counting({2, 2, 2})}) == Floats{3.5, 5.5});
  CHECK(result_of(ops::Reduce{{1, 1}, true}, {counting({2, 3, 4})}).info().shape == Shape{2, 1, 4});
  CHECK(codes_of(ops::Reduce{{0}}, {tensor_of<std::int8_t>({3}, {11, 12, 19}, {1, 10})}, {0.5F, 1}) == Codes{9});
}

TEST_CASE("moving values") {
  CHECK(floats_of(ops::Transpose{{2, 3, 1, 0}}, {counting({1, 2, 2, 2})}) == Floats{1, 5, 2, 6, 3, 7, 4, 8});
  CHECK(result_of(ops::Reshape{{-1, 2}}, {counting({2, 3})}).info().shape == Shape{3, 2});
  CHECK(floats_of(ops::Pad{{0, 1}, {1, 0}}, {counting({2, 1})}) == Floats{0, 1, 0, 2, 0, 0});
  CHECK(floats_of(ops::Pad{{1}, {}}, {counting({2}), tensor_of<float>({}, {9})}) == Floats{9, 1, 2});
  CHECK(floats_of(ops::Concat{1}, {counting({2, 1}), counting({2, 2})}) == Floats{1, 1, 2, 2, 3, 4});
  const AnyTensor codes = tensor_of<std::int8_t>({1}, {7}, {1, 3});
  CHECK(codes_of(ops::Pad{{}, {1}}, {codes}, {1, 3}) == Codes{7, 3});
  CHECK(codes_of(ops::Concat{}, {codes, tensor_of<std::int8_t>({1}, {7}, {2, 1})}, {1, 3}) == Codes{7, 15});
}

TEST_CASE("conversions") {
  const Floats scales{1, 0.5F};
  const AnyTensor codes =
      result_of(ops::Quantize{}, {counting({2, 2})}, {DataType::int16, {}, {.scales = scales, .axis = 1}});
  CHECK(values_of<std::int16_t>(codes) == std::vector<std::int16_t>{1, 4, 3, 8});
  CHECK(floats_of(ops::Dequantize{}, {codes}) == Floats{1, 2, 3, 4});
  CHECK(floats_of(ops::Dequantize{}, {tensor_of<Float16>({1}, {Float16(0.25F)})}) == Floats{0.25F});
  CHECK(codes_of(ops::Quantize{}, {tensor_of<std::uint8_t>({2}, {0, 255}, {1, 128})}, {1, 0}) == Codes{-128, 127});
}

TEST_CASE("detection suppresses overlaps across classes, or within each") {
  // Two boxes nearly coincide and favour different classes; the third is apart. The first score is the background's.
  const std::vector<AnyTensor> inputs{tensor_of({1, 3, 4}, Floats(12)),
                                      tensor_of<float>({1, 3, 3}, {1, 0.75, 0, 1, 0, 0.875, 1, 0.5, 0}),
                                      tensor_of<float>({3, 4}, {1, 1, 2, 2, 1, 1.125, 2, 2, 9, 9, 2, 4})};
  ops::DetectionPostProcess op{.classes = 2, .max_detections = 3, .score_threshold = 0.25F};
  const std::vector<AnyTensor> across = run_everywhere(op, inputs, {}, 4).outputs;
  CHECK(values_of<float>(across[0]) == Floats{0, 0.125, 2, 2.125, 8, 7, 10, 11, 0, 0, 0, 0});
  CHECK(values_of<float>(across[1]) == Floats{1, 0, 0});
  CHECK(values_of<float>(across[3]) == Floats{2});

  op.per_class = true;
  op.max_detections = 2;
  const std::vector<AnyTensor> within = run_everywhere(op, inputs, {}, 4).outputs;
  CHECK(values_of<float>(within[1]) == Floats{1, 0});
  CHECK(values_of<float>(within[2]) == Floats{0.875, 0.75});
}

}  // namespace tyne::test
