// The core's own primitives against the scalar ones, which the host's tests hold to the reference.
// Channel counts are odd, so that vectors end early and rows are not aligned.
#include <algorithm>
#include <concepts>
#include <cstdint>
#include <random>
#include <tuple>

#include "board.hpp"
#include "tyne/tyne.hpp"

namespace {

using namespace tyne;

template <class Weight, class Bias>
struct Weights {
  Tensor<Weight, 21, 3, 3, 19> filter;
  Tensor<Weight, 1, 3, 3, 21> depthwise;
  Tensor<Weight, 7, 21> matrix;
  Tensor<Bias, 21> bias;
};

/// Every layer's result is an output, so that no later one can hide its mistake.
template <class W, class Rectified, class Centred>
constexpr auto layers = [](auto image) {
  const auto features = conv2d<{.padding = same, .activation = activation::relu}, Rectified>(
      parameter<&W::filter>, parameter<&W::bias>)(image);
  const auto spread = depthwise_conv2d<{.padding = same}, Centred>(parameter<&W::depthwise>)(features);
  const auto sum = features + spread;
  const auto largest = max_pool<{.size = {2, 2}}>(spread);
  const auto average = average_pool<{.size = {4, 4}}>(spread);
  return std::tuple(features, spread, sum, features * spread, largest, average, dense(parameter<&W::matrix>)(average));
};

std::minstd_rand engine;

template <TypedTensor T>
void randomise(T& tensor) {
  using E = typename T::value_type;
  for (E& value : tensor) {
    const auto code = static_cast<std::int8_t>(engine() >> 8);
    if constexpr (QuantizedElement<E>) {
      value.code = code;
    } else if constexpr (std::floating_point<E>) {
      // Small whole numbers, whose sums are exact in any order.
      value = code % 3;
    } else {
      value = code;
    }
  }
}

template <Element Input, Element Weight, Element Bias, Element Rectified, Element Centred>
bool check(const char* name) {
  using W = Weights<Weight, Bias>;
  using Image = Tensor<Input, 1, 5, 7, 19>;
  static W weights;
  static Image image;
  randomise(weights.filter);
  randomise(weights.depthwise);
  randomise(weights.matrix);
  randomise(weights.bias);
  randomise(image);

  static Network<layers<W, Rectified, Centred>, Image> native(weights);
  static BasicNetwork<NetworkOptions<Planning::speed, simd::Scalar>, layers<W, Rectified, Centred>, Image> plain(
      weights);
  const auto got = native(image);
  const auto expected = plain(image);
  bool all_agree = true;
  simd::unroll<std::tuple_size_v<decltype(got)>>([&](auto output) {
    if (std::ranges::equal(std::get<output>(got), std::get<output>(expected))) return;
    board::print(name, output);
    all_agree = false;
  });
  return all_agree;
}

}  // namespace

int board::run() {
  const bool signed_codes =
      check<QInt8<0.02F, 3>, QInt8<0.004F>, std::int32_t, QInt8<0.04F, -128>, QInt8<0.11F, 9>>("wrong int8 output ");
  const bool unsigned_codes =
      check<QUInt8<0.02F, 131>, QUInt8<0.004F, 120>, std::int32_t, QUInt8<0.04F>, QUInt8<0.11F, 99>>(
          "wrong uint8 output ");
  const bool floats = check<float, float, float, float, float>("wrong float output ");
  return signed_codes && unsigned_codes && floats ? 0 : 1;
}
