// Random layers of awkward sizes, on every target, against the reference.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"
#include "support/weighted.hpp"
#include "tyne/runtime/targets.hpp"

namespace tyne::test {
namespace {

std::string_view check_layer(Random& random, const ops::Operator& op, const Shape& input, const Shape& weights,
                             int output_axis, std::optional<Mix> mix = {}) {
  const Mix types = mix ? *mix : draw_mix(random);
  const WeightedOperands operands(random, types, random.tensor(random.info(types.input, input)), weights, output_axis,
                                  weights.size() / weights[output_axis], !random.one_in(4));
  const Outcome outcome = run_everywhere(op, operands.inputs, operands.output);
  CHECK(outcome.tuned);
  return outcome.kernel;
}

const simd::Traits& best_target() { return available_targets()[0]->traits; }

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
    for (int seed = 0; seed < 600; ++seed) {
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
    for (int seed = 0; seed < 600; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const int channels = random.awkward();
      const int multiplier = channels < 10 && random.one_in(2) ? std::min(random.awkward(), 33) : 1;
      const Sliding<ops::DepthwiseConv2d> layer(random, channels);
      check_layer(random, layer.op, layer.input, {1, layer.taps.height, layer.taps.width, channels * multiplier}, 3);
    }
  }

  TEST_CASE("3x3 convolutions that are large enough for Winograd's way") {
    int transformed = 0;
    for (int seed = 0; seed < 40; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const DataType type = random.type();
      const ops::Conv2d op{.padding = random.pick({same, valid, Padding{3, 0, 0, 2}}),
                           .activation = random.activation()};
      const Shape input{random.between(1, 2), random.between(9, 14), random.between(9, 14), random.between(15, 41)};
      const Shape weights{random.between(15, 50), 3, 3, input[3]};
      transformed += check_layer(random, op, input, weights, 0, Mix{type, type, type}) == "winograd" ? 1 : 0;
    }
    CHECK((transformed > 0) == best_target().affords_special_cases());
  }

  TEST_CASE("the largest sums of a 3x3 convolution, either side of the limit of Winograd's way") {
    for (const int depth : {917, 918}) {
      const Shape input{1, 6, 8, depth};
      const Shape filter{16, 3, 3, depth};
      const AnyTensor image = tensor_of<std::uint8_t>(input, std::vector<std::uint8_t>(input.size(), 255), {1});
      const AnyTensor weights = tensor_of<std::uint8_t>(filter, std::vector<std::uint8_t>(filter.size(), 255), {1});
      const Outcome outcome =
          run_everywhere(ops::Conv2d{.padding = same}, {image, weights}, {DataType::uint8, {}, {0x1p22F}});
      CHECK(values_of<std::uint8_t>(outcome.outputs[0])[std::size_t{9} * 16] == 128);
    }
  }

  TEST_CASE("float depthwise convolutions with every tile that slides") {
    Random random(1);
    for (int index = 0; index < 4 * 20; ++index) {
      CAPTURE(index);
      const int taps = 3 + index % 2 * 2;
      const int stride = 1 + index / 2 % 2;
      const int outputs = 3 + index / 4;
      const ops::DepthwiseConv2d op{.stride = {random.between(1, 2), stride},
                                    .dilation = {random.between(1, 2), 1},
                                    .padding = same,
                                    .activation = random.activation()};
      const Shape input{random.between(1, 2), random.between(1, 6), outputs * stride - random.between(0, stride - 1),
                        random.between(16, 35)};
      const std::string_view kernel =
          check_layer(random, op, input, {1, random.between(1, 5), taps, input[3]}, 3, float_mix);
      CHECK((kernel == "sliding") == best_target().affords_special_cases());
    }
  }

  TEST_CASE("an infinity that two lengthwise steps read stays one") {
    std::vector<float> values(101, 1);
    values[97] = values[95] = std::numeric_limits<float>::infinity();
    const AnyTensor ones = tensor_of<float>({1, 101}, std::vector<float>(101, 1));
    CHECK(values_of<float>(result_of(ops::FullyConnected{}, {tensor_of<float>({101}, values), ones}))[0] == values[97]);
  }

  TEST_CASE("small 8-bit weights with a few large ones, on inputs that would overflow 16 bits") {
    for (int seed = 0; seed < 60; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const Shape input{1, random.pick({1, 5}), random.pick({1, 7}), random.between(16, 70)};
      const Shape filter{random.awkward(), 1, random.between(1, 2), input[3]};
      std::vector<std::uint8_t> pixels(input.size());
      for (std::uint8_t& pixel : pixels) pixel = random.one_in(8) ? random.between(0, 255) : 255;
      // Four weights of 32 are just within the bound.
      const int common = random.pick({-32, -20, 0, 20, 32});
      const int zero_point = random.between(60, 190);
      std::vector<std::uint8_t> codes(filter.size());
      for (std::uint8_t& code : codes) code = random.one_in(300) ? random.between(0, 255) : zero_point + common;
      const AnyTensor image = tensor_of(input, pixels, {1, 250});
      const AnyTensor weights = tensor_of(filter, codes, {1, zero_point});
      CHECK(run_everywhere(ops::Conv2d{.padding = same}, {image, weights}, {DataType::uint8, {}, {200, 128}}).tuned);
    }
  }

  TEST_CASE("fully connected") {
    for (int seed = 0; seed < 400; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const int rows = random.pick({1, 1, random.between(2, 20), 400});
      const int depth = random.awkward();
      const int outputs = rows < 400 ? random.awkward() * random.between(1, 2) : random.between(1, 20);
      const ops::FullyConnected op{.asymmetric = random.one_in(2), .activation = random.activation()};
      check_layer(random, op, {rows, depth}, {outputs, depth}, 0);
    }
  }

  TEST_CASE("transposed convolution") {
    for (int seed = 0; seed < 400; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const Shape input{random.between(1, 2), random.between(1, 7), random.between(1, 7),
                        std::min(random.awkward(), 33)};
      const Shape weights{std::min(random.awkward(), 33), random.between(1, 5), random.between(1, 5), input[3]};
      ops::TransposeConv2d op{.stride = {random.between(1, 3), random.between(1, 4)},
                              .padding = random.pick({same, valid, Padding{weights[1] / 2, 0, 0, weights[2] - 1}}),
                              .activation = random.activation()};
      if (random.one_in(3)) op.size = {weights[1] + random.between(0, 20), weights[2] + random.between(0, 20)};
      check_layer(random, op, input, weights, 0);
    }
  }

  TEST_CASE("3-D convolution") {
    for (int seed = 0; seed < 300; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const bool transposed = random.one_in(2);
      ops::Conv3d op{.kind = transposed ? ops::Conv3d::Kind::transposed : ops::Conv3d::Kind::forward,
                     .padding = random.pick({same, valid}),
                     .activation = random.activation()};
      Shape input{random.between(1, 2), 1, 1, 1, random.between(1, 17)};
      Shape weights{1, 1, 1, input[4], input[4]};
      weights[transposed ? 3 : 4] = random.between(1, 19);
      for (int axis = 0; axis < 3; ++axis) {
        weights[axis] = random.between(1, 3);
        op.stride[axis] = random.between(1, 3);
        op.dilation[axis] = random.pick({1, 1, 2});
        input[axis + 1] = random.between(1, 3) + (transposed ? 0 : (weights[axis] - 1) * op.dilation[axis]);
      }
      check_layer(random, op, input, weights, transposed ? 3 : 4, float_mix);
    }
  }

  TEST_CASE("matrix products") {
    for (int seed = 0; seed < 600; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const ops::MatMul op{.transpose_right = random.one_in(2), .asymmetric = random.one_in(2)};
      const int depth = random.awkward();
      Shape left;
      Shape right;
      for (int axis = random.between(0, 3); axis > 0; --axis) {
        const int extent = random.between(1, 3);
        if (left.rank > 0 || !random.one_in(4)) left.push_back(random.pick({extent, extent, 1}));
        if (right.rank > 0 || !random.one_in(4)) right.push_back(random.pick({extent, extent, 1}));
      }
      left.push_back(random.one_in(10) ? 70 : random.between(1, 13));
      left.push_back(depth);
      right.push_back(depth);
      right.push_back(depth);
      const int column_axis = right.rank - (op.transpose_right ? 2 : 1);
      right[column_axis] = random.awkward();
      const Mix mix = random.one_in(8) ? Mix{DataType::int16, DataType::int16, DataType::int16} : draw_mix(random);
      const WeightedOperands operands(random, mix, random.tensor(random.info(mix.input, left)), right, column_axis,
                                      depth, false);
      const bool tuned = run_everywhere(op, operands.inputs, operands.output).tuned;
      CHECK((tuned || !operands.inputs[1].info().quantization.zero_points.empty()));
    }
  }

  TEST_CASE("the largest sums of 16-bit inputs, either side of each limit") {
    // Whole inputs overflow from a depth of 509, and their bytes from 65794.
    for (const int depth : {508, 509, 513, 65793, 65794}) {
      for (const int code : {-32768, 32767}) {
        CAPTURE(depth);
        const AnyTensor input = tensor_of<std::int16_t>({depth}, std::vector<std::int16_t>(depth, code), {1});
        const AnyTensor weights = tensor_of<std::int8_t>({17, depth}, std::vector<std::int8_t>(17 * depth, -128), {1});
        const Outcome outcome =
            run_everywhere(ops::FullyConnected{}, {input, weights}, {DataType::int16, {}, {0x1p24F}});
        CHECK(outcome.tuned == (depth <= 65793));
        const std::int64_t sum = std::int64_t{-128} * code * depth;
        CHECK(values_of<std::int16_t>(outcome.outputs[0])[16] == (sum + (1 << 23)) >> 24);
      }
    }
  }

  TEST_CASE("the sums on either side of every step between two codes") {
    constexpr int codes = 256;
    std::vector<std::int8_t> ramp(codes);
    std::iota(ramp.begin(), ramp.end(), std::int8_t{-128});
    const AnyTensor input = tensor_of<std::int8_t>({1, 1, codes, 1}, ramp, {1});
    const AnyTensor ones = tensor_of<std::int8_t>({codes, 1, 1, 1}, std::vector<std::int8_t>(codes, 1), {1});
    Random random(1);
    for (int index = 0; index < 100; ++index) {
      CAPTURE(index);
      // Powers of two make exact ties. A zero point at the low end takes the short cut for a ReLU.
      const float step = index < 25 ? std::ldexp(1.0F, index - 2) : random.power_of_two(-2, 22);
      const int zero_point = random.one_in(2) ? -128 : random.between(-128, 127);
      std::vector<std::int32_t> edges(codes);
      for (int i = 0; i < codes; ++i) edges[i] = std::lround((ramp[i] - zero_point + 0.5) * step);
      const AnyTensor bias = tensor_of<std::int32_t>({codes}, edges, {1});
      CHECK(run_everywhere(ops::Conv2d{}, {input, ones, bias}, {DataType::int8, {}, {step, zero_point}}).tuned);
    }
  }

  TEST_CASE("an infinity reaches only the outputs of a transposed convolution that its window covers") {
    const float infinity = std::numeric_limits<float>::infinity();
    const AnyTensor image = tensor_of<float>({1, 1, 2, 1}, {infinity, 1});
    const AnyTensor ones = tensor_of<float>({1, 1, 3, 1}, {1, 1, 1});
    CHECK(values_of<float>(result_of(ops::TransposeConv2d{.stride = {1, 2}}, {image, ones})) ==
          std::vector<float>{infinity, infinity, infinity, 1, 1});
  }

  TEST_CASE("a transposed convolution that is nearly all gaps runs on the reference loop") {
    Random random(1);
    const ops::TransposeConv2d op{.stride = {10'000, 10'000}, .size = {4, 4}};
    const AnyTensor image = random.tensor({DataType::float32, {1, 2, 2, 2}});
    CHECK_FALSE(run_everywhere(op, {image, random.tensor({DataType::float32, {1, 3, 3, 2}})}, {}).tuned);
  }

  TEST_CASE("a window that is nearly all padding runs on the reference loop") {
    Random random(1);
    const ops::Conv2d op{.dilation = {100'000, 100'000}, .padding = same};
    const AnyTensor image = random.tensor({DataType::float32, {1, 4, 4, 2}});
    CHECK_FALSE(run_everywhere(op, {image, random.tensor({DataType::float32, {2, 3, 3, 2}})}, {}).tuned);
  }
}

}  // namespace tyne::test
