// An operator's refusal names it and the cause.
#include <limits>

#include "support/checks.hpp"
#include "support/harness.hpp"

namespace tyne::test {
namespace {

constexpr int huge = std::numeric_limits<int>::max();

TensorInfo floats(const Shape& shape) { return {DataType::float32, shape}; }
TensorInfo codes(const Shape& shape) { return {DataType::int8, shape, {1}}; }

}  // namespace

TEST_CASE("convolution refuses") {
  const TensorInfo image = floats({1, 4, 4, 3});
  const TensorInfo weights = floats({8, 3, 3, 3});
  check_refused(infer(ops::Conv2d{}, {image}), "conv2d: cannot have 1 inputs");
  check_refused(infer(ops::Conv2d{}, {image, floats({8, 3, 3, 2})}),
                "input [1,4,4,3] do not fit the weights [8,3,3,2]");
  check_refused(infer(ops::Conv2d{}, {image, floats({8, 5, 5, 3})}), "5x5 does not fit the input [1,4,4,3]");
  check_refused(infer(ops::Conv2d{}, {image, weights, floats({7})}), "float32[8], but is float32[7]");
  check_refused(infer(ops::Conv2d{.stride = {0, 1}}, {image, weights}), "at least 1");
  check_refused(infer(ops::Conv2d{.dilation = {huge, 1}, .padding = same}, {image, weights}), "over the limit");
  check_refused(infer(ops::Conv2d{.padding = {huge, huge}}, {image, weights}), "over the limit");
  check_refused(infer(ops::DepthwiseConv2d{}, {image, floats({1, 3, 3, 4})}), "a multiple of 3");
  check_refused(infer(ops::FullyConnected{.keep_dims = false}, {image, floats({2, 5})}),
                "[1,4,4,3] does not fit the weights [2,5]");
}

TEST_CASE("the other operators refuse") {
  check_refused(infer(ops::Add{}, {floats({2, 3}), floats({2})}), "add: [2,3] and [2] do not broadcast");
  check_refused(infer(ops::Add{}, {floats({60000, 1}), floats({60000})}), "over the limit");
  check_refused(infer(ops::Mul{}, {floats({2}), codes({2})}), "cannot mix float32[2] with int8[2]");
  check_refused(infer(ops::Relu{}, {{DataType::int8, {2}}}, codes({})), "needs one scale");
  check_refused(infer(ops::Pool2d{.size = {2, 2}, .padding = {.top = 2}}, {floats({1, 4, 4, 1})}),
                "smaller than the window");
  check_refused(infer(ops::Reduce{{2}}, {floats({2, 3})}), "[2,3] has no axis 2");
  check_refused(infer(ops::Reshape{{4, -1}}, {floats({2, 3})}), "cannot turn [2,3] into [4,-1]");
  check_refused(infer(ops::Reshape{{-1, -1}}, {floats({2, 3})}), "cannot turn");
  check_refused(infer(ops::Transpose{{0, 0}}, {floats({2, 3})}), "not a permutation");
  check_refused(infer(ops::Pad{{huge}, {huge}}, {floats({2})}), "over the limit");
  check_refused(infer(ops::Concat{0}, {floats({2, 3}), floats({2, 4})}), "cannot join [2,3] and [2,4]");
  check_refused(infer(ops::Softmax{}, {codes({4})}, codes({})), "scale 1/256");
  check_refused(infer(ops::Quantize{}, {floats({4})}), "cannot go from");
}

}  // namespace tyne::test
