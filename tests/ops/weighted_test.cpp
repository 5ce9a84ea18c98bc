// Known values and refusals of the layers with weights.
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/harness.hpp"
#include "tyne/tyne.hpp"

namespace tyne::test {
namespace {

using Floats = std::vector<float>;
using Shorts = std::vector<std::int16_t>;
using enum DataType;

Floats floats_of(const ops::Operator& op, const std::vector<AnyTensor>& inputs) {
  return values_of<float>(result_of(op, inputs));
}

/// What a 16-bit dense layer makes of sums that are just its biases.
template <class Bias>
Shorts rescaled(const std::vector<Bias>& sums, float multiplier) {
  const auto count = static_cast<int>(sums.size());
  const AnyTensor weights({int8, {count, 1}, {multiplier}});
  return values_of<std::int16_t>(result_of(ops::FullyConnected{},
                                           {AnyTensor({int16, {1}, {1}}), weights, tensor_of<Bias>({count}, sums)},
                                           {int16, {}, {1}}));
}

}  // namespace

TEST_CASE("the bias's type chooses how a 16-bit layer rounds") {
  CHECK(rescaled<std::int64_t>({5, 6, -6, -7}, 0.25F) == Shorts{1, 2, -1, -2});
  CHECK(rescaled<std::int32_t>({5, 6, -6, -7}, 0.25F) == Shorts{2, 2, -2, -2});
  // In 15 bits the multiplier is one half.
  CHECK(rescaled<std::int64_t>({-65'001}, 0.5F + 0x1p-17F) == Shorts{-32'500});
  CHECK(rescaled<std::int32_t>({-65'001}, 0.5F + 0x1p-17F) == Shorts{-32'501});

  using Limits = std::numeric_limits<std::int64_t>;
  CHECK(rescaled<std::int64_t>({std::int64_t{7} << 40, Limits::max(), Limits::min()}, 0x1p-32F) ==
        Shorts{7 << 8, 32767, -32768});
  CHECK(rescaled<std::int64_t>({0, 1, -1}, 0x1p40F) == Shorts{0, 32767, -32768});
}

TEST_CASE("a 16-bit layer with a 32-bit bias does not overflow") {
  constexpr int depth = 1024;
  const AnyTensor input = tensor_of<std::int16_t>({depth}, Shorts(depth, -32768), {1});
  const AnyTensor weights = tensor_of<std::int8_t>({1, depth}, std::vector<std::int8_t>(depth, -128), {1});
  const AnyTensor bias = tensor_of<std::int32_t>({1}, {1 << 19});
  CHECK(values_of<std::int16_t>(result_of(ops::FullyConnected{}, {input, weights, bias}, {int16, {}, {0x1p20F}})) ==
        Shorts{4097});
}

TEST_CASE("8-bit weights meet float rows that are each quantised by their own range") {
  const AnyTensor second = tensor_of<std::int8_t>({1, 2}, {0, 2}, {0.5F});
  const AnyTensor rows = tensor_of<float>({3, 2}, {127, 2.5F, 254, 2.5F, 0, 0});
  CHECK(floats_of(ops::FullyConnected{}, {rows, second}) == Floats{3, 2, 0});
  CHECK(floats_of(ops::FullyConnected{.asymmetric = true}, {tensor_of<float>({2}, {255, 3.25F}), second}) == Floats{3});

  const float infinity = std::numeric_limits<float>::infinity();
  const Floats wild =
      floats_of(ops::FullyConnected{.asymmetric = true},
                {tensor_of<float>({3, 2}, {infinity, -infinity, std::nanf(""), 255, 1e-45F, 0}), second});
  CHECK_FALSE(std::isfinite(wild[0]));
  CHECK(wild[1] == 255);
  CHECK(wild[2] == 0);
}

TEST_CASE("a transposed convolution adds a window for each pixel") {
  const std::vector<AnyTensor> operands{tensor_of<float>({1, 1, 2, 1}, {1, 10}),
                                        tensor_of<float>({1, 1, 3, 1}, {1, 2, 3})};
  CHECK(floats_of(ops::TransposeConv2d{.stride = {1, 2}}, operands) == Floats{1, 2, 13, 20, 30});
  CHECK(floats_of(ops::TransposeConv2d{.stride = {1, 2}, .padding = same}, operands) == Floats{1, 2, 13, 20});
  CHECK(floats_of(ops::TransposeConv2d{.stride = {1, 2}, .padding = same, .size = {1, 3}}, operands) ==
        Floats{2, 13, 20});
  CHECK(floats_of(ops::TransposeConv2d{.stride = {1, 4}, .size = {1, 8}}, operands) ==
        Floats{1, 2, 3, 0, 10, 20, 30, 0});
}

TEST_CASE("an int32 product of 8-bit matrices is the sum itself") {
  const AnyTensor left = tensor_of<std::int8_t>({1, 2}, {-128, 127});
  const AnyTensor right = tensor_of<std::int8_t>({2, 1}, {-127, 4}, {1, 1});
  CHECK(values_of<std::int32_t>(result_of(ops::MatMul{}, {left, right}, {int32})) == std::vector<std::int32_t>{16765});
}

TEST_CASE("layers with weights say what does not fit") {
  constexpr int huge = std::numeric_limits<int>::max();
  const TensorInfo image{float32, {1, 4, 4, 3}};
  const TensorInfo weights{float32, {8, 3, 3, 3}};
  const TensorInfo shorts{int16, {2, 3}, {1}};
  const TensorInfo bytes{int8, {2, 3}, {1}};
  check_refused(infer(ops::Conv2d{}, {image, {int16, weights.shape, {1}}}), "int16 weights on float32 activations");
  check_refused(infer(ops::Conv2d{}, {image, {int8, weights.shape}}), "the weights have no scale");
  check_refused(infer(ops::FullyConnected{}, {shorts, bytes}, bytes), "cannot mix int16[2,3] with int8");
  check_refused(infer(ops::FullyConnected{}, {shorts, bytes}, {int16, {}, {1, 5}}), "zero point of 0, not 5");
  check_refused(infer(ops::FullyConnected{}, {bytes, bytes, {int64, {2}}}, bytes), "must be int32[2], but is int64[2]");
  check_refused(infer(ops::MatMul{}, {bytes, bytes}, bytes), "cannot multiply [2,3] by [2,3]");
  check_refused(infer(ops::MatMul{}, {image, {float32, {3, 3, 5}}}), "[1,4,4,3] and [3,3,5] do not broadcast");
  check_refused(infer(ops::TransposeConv2d{}, {image, {float32, {8, 3, 3, 2}}}), "do not fit the weights [8,3,3,2]");
  check_refused(infer(ops::TransposeConv2d{.stride = {huge, 1}}, {image, weights}), "over the limit");
  check_refused(infer(ops::TransposeConv2d{.padding = {.top = 6}}, {image, weights}), "an output of [1,0,6,8]");
  check_refused(infer(ops::TransposeConv2d{.size = {-1, 6}}, {image, weights}), "an output of [1,-1,6,8]");
  check_refused(infer(ops::TransposeConv2d{.size = {2, 6}}, {image, weights}), "3x3 does not fit the output [1,2,6,8]");
  const TensorInfo volume{float32, {1, 2, 4, 4, 3}};
  check_refused(infer(ops::Conv3d{}, {volume, {float32, {3, 1, 1, 3, 8}}}), "along axis 1 of [1,2,4,4,3]");
  check_refused(infer(ops::Conv3d{.padding = {.left = 1}}, {volume, {float32, {1, 1, 1, 3, 8}}}), "same or valid");
}

TEST_CASE("typed transposed and 3-D convolutions") {
  static constexpr Tensor<float, 1, 1, 2, 1> row{1, 10};
  const Tensor<float, 1, 1, 4, 1> doubled = transpose_conv2d<{.stride = {1, 2}}>(row)(row);
  CHECK(values_of<float>(doubled) == Floats{1, 10, 10, 100});

  static constexpr Tensor<float, 2, 1, 1, 1, 1> taps{1, 10};
  const Tensor<float, 1, 3, 1, 1, 1> planes{1, 2, 3};
  const Tensor<float, 1, 2, 1, 1, 1> fewer = conv3d(taps)(planes);
  const Tensor<float, 1, 5, 1, 1, 1> more = transpose_conv3d<{.dilation = {2, 1, 1}}>(taps)(planes);
  CHECK(values_of<float>(fewer) == Floats{21, 32});
  CHECK(values_of<float>(more) == Floats{1, 2, 13, 20, 30});
}

TEST_CASE("typed 8-bit weights take float and 16-bit activations") {
  using Half = Quantized<std::int8_t, 0.5F, 0>;
  using Short = Quantized<std::int16_t, 1.0F, 0>;
  static constexpr Tensor<Half, 1, 2> weights{Half{2}, Half{-4}};
  constexpr auto definition = [](auto x) { return dense(weights)(x); };
  Network<definition, Tensor<float, 2>> floats;
  Network<definition, Tensor<Short, 2>> shorts;
  CHECK(values_of<float>(floats(Tensor<float, 2>{127, 10})) == Floats{107});
  CHECK(values_of<std::int16_t>(shorts(Tensor<Short, 2>{Short{30'000}, Short{1000}})) == Shorts{28'000});
}

TEST_CASE("weights that are inputs are packed as the network runs") {
  using Matrix = Tensor<float, 2, 2>;
  Network<[](auto a, auto b) { return matmul(dense(b)(a), b); }, Matrix, Matrix> network;
  CHECK(kernels::name_of(network.steps[0].kernel) == "repacked_dot");
  CHECK(values_of<float>(network(Matrix{1, 0, 0, 1}, Matrix{1, 2, 3, 4})) == Floats{10, 14, 14, 20});
  CHECK(values_of<float>(network(Matrix{1, 2, 3, 4}, Matrix{2, 0, 0, 1})) == Floats{4, 2, 12, 4});
}

}  // namespace tyne::test
