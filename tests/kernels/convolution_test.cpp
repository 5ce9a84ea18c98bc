// Random layers of awkward sizes, on every target, against the reference.
#include <algorithm>
#include <cmath>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"

namespace tyne::test {
namespace {

/// Real weights are often small or zero, which the packer makes use of.
void thin_out(Random& random, AnyTensor& weights) {
  if (weights.info().type == DataType::float32) {
    for (float& weight : std::span(static_cast<float*>(weights.data()), weights.info().size())) weight /= 64;
  }
  const int style = random.between(0, 3);
  if (!is_8_bit(weights.info().type) || style > 1) return;
  for (std::byte& weight : weights.bytes()) {
    if (!random.one_in(style == 0 ? 40 : 400)) weight = static_cast<std::byte>(weights.info().quantization.zero_point);
  }
}

void check_layer(Random& random, const ops::Operator& op, const Shape& input_shape, const Shape& weight_shape,
                 int output_axis) {
  const DataType type = random.type();
  const int channels = weight_shape[output_axis];
  const TensorInfo input = random.info(type, input_shape);
  TensorInfo weights = random.info(type, weight_shape);
  TensorInfo output = random.info(type, {});
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  if (is_8_bit(type)) {
    // Mostly a scale that keeps the sums in range; sometimes one that amplifies or flattens them.
    const float depth = static_cast<float>(weight_shape.size()) / static_cast<float>(channels);
    const float fitting = input.quantization.scale * weights.quantization.scale * 100 * std::sqrt(depth);
    output.quantization.scale = fitting * (random.one_in(6) ? random.power_of_two(-14, 14) : 1);
    if (random.one_in(2)) {
      for (int channel = 0; channel < channels; ++channel) {
        scales.push_back(weights.quantization.scale *
                         (random.one_in(20) ? random.power_of_two(-30, 10) : random.uniform(0.5F, 2)));
        zero_points.push_back(random.info(type, {}).quantization.zero_point);
      }
      weights.quantization = {.zero_point = type == DataType::int8 ? 0 : 128, .scales = scales, .axis = output_axis};
      if (random.one_in(5)) weights.quantization.zero_points = zero_points;
    }
  }
  std::vector<AnyTensor> inputs{random.tensor(input), random.tensor(weights)};
  thin_out(random, inputs[1]);
  if (!random.one_in(4)) inputs.push_back(random.tensor({is_8_bit(type) ? DataType::int32 : type, {channels}}));
  CHECK(run_everywhere(op, inputs, output).tuned);
}

template <class Op>
struct Sliding {
  Op op;
  Size2d taps;
  Shape input;

  /// Large images have few channels, so that there are several bands and the reference stays quick.
  Sliding(Random& random, int channels) {
    const auto either = [&](int most) { return random.one_in(2) ? 1 : random.between(1, most); };
    taps = random.one_in(3) ? Size2d{3, 3} : Size2d{either(5), either(5)};
    op = {.stride = {either(3), either(3)}, .dilation = {either(3), either(3)}, .activation = random.activation()};
    op.padding = random.pick({same, valid, Padding{random.between(0, 4), either(3), random.between(0, 4), either(3)}});
    const int side = channels < 20 && random.one_in(6) ? 40 : 8;
    input = {either(2), (taps.height - 1) * op.dilation.height + random.between(1, side),
             (taps.width - 1) * op.dilation.width + random.between(1, side), channels};
  }
};

}  // namespace

TEST_SUITE("kernels") {
  TEST_CASE("convolution") {
    for (int seed = 0; seed < 400; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const int groups = random.one_in(4) ? random.between(2, 4) : 1;
      const int depth = std::min(random.awkward(), 33);
      const Sliding<ops::Conv2d> layer(random, groups * depth);
      const int outputs = groups * std::min(random.awkward(), layer.input.size() > 2000 ? 17 : 129);
      check_layer(random, layer.op, layer.input, {outputs, layer.taps.height, layer.taps.width, depth}, 0);
    }
  }

  TEST_CASE("depthwise convolution") {
    for (int seed = 0; seed < 400; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const int channels = random.awkward();
      const int multiplier = channels < 10 && random.one_in(2) ? std::min(random.awkward(), 33) : 1;
      const Sliding<ops::DepthwiseConv2d> layer(random, channels);
      check_layer(random, layer.op, layer.input, {1, layer.taps.height, layer.taps.width, channels * multiplier}, 3);
    }
  }

  TEST_CASE("fully connected") {
    for (int seed = 0; seed < 200; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const int rows = random.pick({1, 1, random.between(2, 20), 400});
      const int depth = random.awkward();
      const int outputs = rows < 400 ? random.awkward() * random.between(1, 2) : random.between(1, 20);
      check_layer(random, ops::FullyConnected{.activation = random.activation()}, {rows, depth}, {outputs, depth}, 0);
    }
  }

  TEST_CASE("a window that is nearly all padding runs on the reference loop") {
    Random random(1);
    const ops::Conv2d op{.dilation = {100'000, 100'000}, .padding = same};
    const AnyTensor image = random.tensor({DataType::float32, {1, 4, 4, 2}});
    CHECK_FALSE(run_everywhere(op, {image, random.tensor({DataType::float32, {2, 3, 3, 2}})}, {}).tuned);
  }
}

}  // namespace tyne::test
