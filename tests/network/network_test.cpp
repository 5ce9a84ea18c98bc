// One definition, run by the compile-time executor and, as a graph, by the run-time one.
#include <array>
#include <memory>
#include <string>

#include "support/allocations.hpp"
#include "support/checks.hpp"
#include "support/harness.hpp"
#include "support/random.hpp"
#include "tyne/runtime.hpp"
#include "tyne/tyne.hpp"

namespace tyne::test {
namespace {

template <class E, int... Dims>
constexpr Tensor<E, Dims...> scrambled(unsigned seed) {
  Tensor<E, Dims...> tensor{};
  for (E& value : tensor) {
    seed = seed * 1664525 + 1013904223;
    const auto byte = static_cast<std::int8_t>(seed >> 24);
    if constexpr (std::same_as<E, float>) {
      value = static_cast<float>(byte) / 512;
    } else {
      value = E{byte};
    }
  }
  return tensor;
}

template <class Weight, class ChannelWeight, class Bias, class Activations>
struct Residual {
  static constexpr auto stem_weights = scrambled<ChannelWeight, 4, 3, 3, 3>(1);
  static constexpr auto stem_bias = scrambled<Bias, 4>(2);
  static constexpr auto block_weights = scrambled<Weight, 4, 3, 3, 4>(3);
  static constexpr auto head_weights = scrambled<Weight, 5, 4 * 6 * 6>(4);

  static constexpr auto stem = conv2d<{.padding = same}, Activations>(stem_weights, stem_bias);
  static constexpr auto block = conv2d<{.padding = same}>(block_weights);
  static constexpr auto head = dense(head_weights);

  static constexpr auto definition = [](auto image) {
    const auto features = relu(stem(image));
    return softmax(head(flatten(transpose<0, 3, 1, 2>(features + block(features)))));
  };
};

constexpr std::array stem_scales{0.002F, 0.001F, 0.003F, 0.0025F};
using Pixel = QInt8<0.02F, 3>;
using FloatNetwork = Network<Residual<float, float, float, float>::definition, Tensor<float, 1, 6, 6, 3>>;
using Int8Network =
    Network<Residual<QInt8<0.002F>, PerAxis<std::int8_t, stem_scales>, std::int32_t, QInt8<0.03F, -20>>::definition,
            Tensor<Pixel, 1, 6, 6, 3>>;

template <class N>
std::string steps_of() {
  std::string names;
  for (const Step& step : N::steps) {
    // Which form of the dot kernel it is depends on the target.
    const std::string_view kernel = kernels::name_of(step.kernel);
    names += to_text(ops::name_of(step.op), "/", kernel.ends_with("_dot") ? "dot" : kernel, " ");
  }
  return names;
}

template <class N, class E>
void check_residual() {
  CHECK(steps_of<N>() ==
        to_text("conv2d/dot conv2d/dot add/broadcast transpose/strided_copy reshape/ dense/dot softmax/",
                std::same_as<E, float> ? "normalize_rows " : "softmax "));
  const auto network = std::make_unique<N>();
  Model reference = must(prepare({N::graph()}, {.backend = Backend::reference}));
  for (unsigned seed = 0; seed < 4; ++seed) {
    const auto image = scrambled<E, 1, 6, 6, 3>(seed);
    const AnyView scores = (*network)(image);
    check_agree(scores, must(reference.run(image))[0]);
    CHECK(scores.real(0) != scores.real(1));
    CHECK(allocations_in([&] { (*network)(image); }) == 0);
  }
}

constexpr Tensor<float, 2, 1> offsets{10, 20};

}  // namespace

TEST_CASE("a typed float network") {
  static_assert(std::same_as<decltype(FloatNetwork().run()), TensorView<const float, 1, 5>>);
  check_residual<FloatNetwork, float>();
}

TEST_CASE("a typed int8 network") {
  static_assert(std::same_as<decltype(Int8Network().run()), TensorView<const QInt8<1.0F / 256, -128>, 1, 5>>);
  check_residual<Int8Network, Pixel>();
}

TEST_CASE("a typed network with two inputs and a constant") {
  using Pair = Tensor<float, 1, 2>;
  Network<[](auto a, auto b) { return relu6(a * b) + offsets; }, Pair, Pair> network;
  static_assert(network.steps.size() == 2);
  const auto sums = network(Pair{2, 3}, Pair{-1, 4});
  CHECK(values_of<float>(sums) == std::vector<float>{10, 16, 20, 26});
}

}  // namespace tyne::test
