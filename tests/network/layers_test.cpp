// What a definition can hold, and layers used alone.
#include <algorithm>
#include <memory>
#include <tuple>
#include <vector>

#include "support/checks.hpp"
#include "tyne/runtime.hpp"
#include "tyne/tyne.hpp"

namespace tyne::test {
namespace {

using Floats = std::vector<float>;
using Pair = Tensor<float, 1, 2>;

struct Taps {
  Tensor<float, 1, 2, 1> weights;
};

struct Head {
  Tensor<float, 2> offset;
};

struct Weights {
  Tensor<float, 2, 2> matrix;
  Head head;
};

constexpr auto affine = [](auto x) {
  return dense(parameter<&Weights::matrix>)(x) + parameter<&Weights::head, &Head::offset>;
};

constexpr auto branching = [](auto a, auto b) {
  const auto shared = a * b;
  return std::tuple(shared + a, concat<0>(shared, b));
};

constexpr Tensor<float, 4, 1, 1, 2> expansion{1, 0, 0, 1, 1, 1, 1, -1};
constexpr auto expand = [](auto image) { return conv2d(expansion)(image); };

}  // namespace

TEST_CASE("transposes, eagerly and in a network") {
  const Tensor<float, 1, 2, 2, 2> cube{1, 2, 3, 4, 5, 6, 7, 8};
  const Tensor<float, 2, 2, 2, 1> first = transpose<2, 3, 1, 0>(cube);
  const Tensor<float, 1, 2, 2, 2> second = transpose<0, 2, 3, 1>(cube);
  CHECK(values_of<float>(first) == Floats{1, 5, 2, 6, 3, 7, 4, 8});
  CHECK(values_of<float>(second) == Floats{1, 5, 2, 6, 3, 7, 4, 8});

  using Pixels = Tensor<float, 1, 2, 2, 3>;
  Network<[](auto x) { return transpose<0, 3, 1, 2>(x); }, Pixels> to_planes;
  const TensorView<const float, 1, 3, 2, 2> planes = to_planes(Pixels{1, 2, 3, 11, 12, 13, 21, 22, 23, 31, 32, 33});
  CHECK(values_of<float>(planes) == Floats{1, 11, 21, 31, 2, 12, 22, 32, 3, 13, 23, 33});
}

TEST_CASE("a layer applies to a tensor or a view at once") {
  const Tensor<float, 1, 2, 2, 1> image{1, -2, 3, 4};
  CHECK(max_pool<{.size = {2, 2}}>(image.view())(0, 0, 0, 0) == 4);
  CHECK(values_of<float>(dense(Tensor<float, 1, 4>{1, 1, 1, 2})(flatten(image))) == Floats{10});
  const auto codes = relu(quantize<QInt8<0.5F, 1>>(image));
  CHECK(values_of<std::int8_t>(codes) == std::vector<std::int8_t>{3, 1, 7, 9});
}

TEST_CASE("a shared value is computed once, and outputs can be fed back in any order") {
  Network<branching, Pair, Pair> network;
  static_assert(network.steps.size() == 3);
  const auto [sum, stacked] = network(Pair{1, 2}, Pair{3, 4});
  CHECK(values_of<float>(sum) == Floats{4, 10});
  CHECK(values_of<float>(stacked) == Floats{3, 8, 3, 4});
  CHECK(values_of<float>(std::get<1>(network(Pair{2, 2}, sum))) == Floats{8, 20, 4, 10});
}

TEST_CASE("instances have their own weights, and keep no reference to them") {
  auto weights = std::make_unique<Weights>(Weights{{1, 0, 0, 1}, {{10, 20}}});
  Network<affine, Pair> first(*weights);
  *weights = {{0, 2, 2, 0}, {{0, 1}}};
  Network<affine, Pair> second(*weights);
  Model loaded = must(prepare({second.graph(*weights)}));
  CHECK(values_of<float>(must(loaded.run(Pair{1, 2}))[0]) == Floats{4, 3});
  weights.reset();
  CHECK(values_of<float>(first(Pair{1, 2})) == Floats{11, 22});
  CHECK(values_of<float>(second(Pair{1, 2})) == Floats{4, 3});
}

TEST_CASE("a user's layer sits between the library's") {
  constexpr auto largest = [](auto output, auto input) { output(0) = *std::max_element(input.begin(), input.end()); };
  Network<[](auto x) { return relu6(custom<Tensor<float, 1>>(decltype(largest){}, x + x)); }, Pair> network;
  CHECK(network(Pair{1, 2})(0) == 4);
  CHECK(network(Pair{9, 2})(0) == 6);
}

TEST_CASE("element-wise lambdas take expressions or single values") {
  constexpr auto definition = [](auto x, auto column) {
    const auto joined = map([](auto a, auto b) { return abs(a - b) * 2; }, x, column);
    return map([](float a) { return a > 3; }, joined);
  };
  Network<definition, Pair, Tensor<float, 2, 1>> network;
  const TensorView<const bool, 2, 2> far = network(Pair{1, 5}, Tensor<float, 2, 1>{0, 6});
  CHECK(values_of<bool>(far) == std::vector{false, true, true, false});
}

TEST_CASE("a causal convolution takes its weights from the instance") {
  using Sample = Tensor<float, 1, 1, 1>;
  Network<[](auto x) { return causal_conv1d(parameter<&Taps::weights>)(x); }, Sample> echo(Taps{{10, 1}});
  CHECK(echo(Sample{2})(0, 0, 0) == 2);
  CHECK(echo(Sample{3})(0, 0, 0) == 23);
}

TEST_CASE("planned for least RAM, an output overlaps its input") {
  using Image = Tensor<float, 1, 32, 32, 2>;
  using Lean = BasicNetwork<NetworkOptions<Planning::least_ram>, expand, Image>;
  static_assert(Network<expand, Image>::arena_bytes == 3 * sizeof(Image));
  static_assert(Lean::arena_bytes < 2.1 * sizeof(Image));

  const auto network = std::make_unique<Lean>();
  float next = 0;
  for (float& value : network->input()) value = next++;
  const auto output = network->run();
  for (int pixel = 0; pixel < 32 * 32; ++pixel) {
    REQUIRE(output(0, pixel / 32, pixel % 32, 2) == static_cast<float>(4 * pixel + 1));
  }
}

}  // namespace tyne::test
