// Stateful layers, typed and as graphs. The expected values are those of Keras 3 for the same weights.
#include "tyne/network/streaming.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "support/allocations.hpp"
#include "support/checks.hpp"
#include "support/harness.hpp"
#include "tyne/runtime.hpp"
#include "tyne/tyne.hpp"

namespace tyne::test {
namespace {

/// Random codes, or as floats those codes / 128.
template <Element E, int... Dims>
constexpr Tensor<E, Dims...> noise(unsigned seed) {
  Tensor<E, Dims...> tensor{};
  for (E& value : tensor) {
    seed = seed * 1664525 + 1013904223;
    if constexpr (std::same_as<E, float>) {
      value = static_cast<float>(static_cast<std::int8_t>(seed >> 24)) / 128;
    } else {
      value = E{static_cast<decltype(E::code)>(seed >> 24)};
    }
  }
  return tensor;
}

template <int Gates, int Units>
struct CellWeights {
  static constexpr auto input = noise<float, Gates * Units, 2>(2);
  static constexpr auto recurrent = noise<float, Gates * Units, Units>(3);
  static constexpr auto bias = noise<float, Gates * Units>(4);
  static constexpr auto recurrent_bias = noise<float, Gates * Units>(5);
};

template <int Units, class W = CellWeights<4, Units>>
constexpr auto lstm_of = [](auto x) { return lstm(W::input, W::recurrent, W::bias)(x); };

template <int Units, class W = CellWeights<3, Units>>
constexpr auto gru_of = [](auto x) { return gru(W::input, W::recurrent, W::bias, W::recurrent_bias)(x); };

template <Element Weight>
constexpr auto taps = noise<Weight, 2, 3, 2>(2);
constexpr auto tap_bias = noise<float, 2>(4);
constexpr auto float_conv = [](auto x) {
  return causal_conv1d<{.dilation = 2, .activation = activation::relu}>(taps<float>, tap_bias)(x);
};

struct Int8 {
  using Input = QInt8<0.02F, -37>;
  using Weight = QInt8<0.01F>;
  using Output = QInt8<0.06F, 5>;
};

struct UInt8 {
  using Input = QUInt8<0.02F, 91>;
  using Weight = QUInt8<0.01F, 120>;
  using Output = QUInt8<0.06F, 130>;
};

template <class Types>
constexpr auto quantized_conv =
    [](auto x) { return causal_conv1d<{.dilation = 3}, typename Types::Output>(taps<typename Types::Weight>)(x); };

constexpr auto six_frames = noise<float, 1, 6, 2>(1);

template <auto Definition>
void check_ends_with(const std::vector<float>& expected) {
  Network<Definition, Tensor<float, 1, 6, 2>> network;
  const auto all = network(six_frames);
  const Shape shape{static_cast<int>(expected.size())};
  check_agree(tensor_of<float>(shape, {all.end() - shape[0], all.end()}), tensor_of(shape, expected));
}

constexpr int batches = 2;
constexpr int frames = 15;

/// The results for a whole signal, frame by frame, when it is fed `Block` frames at a time.
template <int Block, Element E>
std::vector<double> stream(std::invocable<const Tensor<E, batches, Block, 2>&> auto&& run) {
  constexpr auto signal = noise<E, batches, frames, 2>(1);
  std::vector<double> results;
  for (int start = 0; start < frames; start += Block) {
    Tensor<E, batches, Block, 2> block{};
    for (int batch = 0; batch < batches; ++batch) std::copy_n(&signal(batch, start, 0), 2 * Block, &block(batch, 0, 0));
    const AnyView output = run(block);
    const int channels = output.info().shape.back();
    for (int frame = 0; frame < Block; ++frame) {
      for (int i = 0; i < batches * channels; ++i) {
        results.push_back(output.real((i / channels * Block + frame) * channels + i % channels));
      }
    }
  }
  return results;
}

template <auto Definition, Element E>
void check_streams() {
  Network<Definition, Tensor<E, batches, frames, 2>> whole;
  const std::vector<double> expected = stream<frames, E>(whole);
  CHECK(stream<frames, E>(whole) != expected);
  whole.reset();
  CHECK(stream<frames, E>(whole) == expected);

  // A compiler may fuse other float products in each network. One step of a code is far above this.
  const auto check_same = [&](const std::vector<double>& results) {
    CHECK(std::ranges::equal(results, expected, [](double a, double b) { return std::abs(a - b) < 1e-6; }));
  };
  Network<Definition, Tensor<E, batches, 1, 2>> by_frame;
  check_same(stream<1, E>(by_frame));
  CHECK(allocations_in([&] {
          by_frame.reset();
          by_frame(Tensor<E, batches, 1, 2>{});
        }) == 0);

  Network<Definition, Tensor<E, batches, 5, 2>> by_block;
  check_same(stream<5, E>(by_block));

  for (const Backend backend : {Backend::reference, Backend::cpu}) {
    Model model = must(prepare({by_block.graph()}, {.backend = backend}));
    const auto run = [&](const auto& block) -> AnyView { return must(model.run(block))[0]; };
    const std::vector<double> first = stream<5, E>(run);
    CHECK(std::ranges::equal(first, expected, [](double a, double b) { return std::abs(a - b) < 1e-4; }));
    CHECK(allocations_in([&] { model.run(); }) == 0);
    model.reset();
    CHECK(stream<5, E>(run) == first);
  }
}

}  // namespace

TEST_CASE("stateful layers give what Keras gives") {
  check_ends_with<lstm_of<3>>({-0.10279857F, 0.03516473F, -0.08663744F});
  check_ends_with<gru_of<3>>({0.91741884F, 0.84741700F, -0.28995609F});
  check_ends_with<float_conv>(
      {0.37353516F, 0, 0.89544678F, 0, 0.37878418F, 0, 0.45715332F, 0.66992188F, 0.82238770F, 0, 0, 0});
}

TEST_CASE("an LSTM streams") { check_streams<lstm_of<19>, float>(); }
TEST_CASE("a GRU streams") { check_streams<gru_of<19>, float>(); }
TEST_CASE("a float causal convolution streams") { check_streams<float_conv, float>(); }

TEST_CASE_TEMPLATE("a quantised causal convolution streams from real zeros", Types, Int8, UInt8) {
  using E = typename Types::Input;
  check_streams<quantized_conv<Types>, E>();

  using Frame = Tensor<E, batches, 1, 2>;
  Network<quantized_conv<Types>, Frame> network;
  CHECK(std::ranges::count(network.steps, "dot", [](const Step& step) { return kernels::name_of(step.kernel); }) == 1);
  Frame silence{};
  std::ranges::fill(silence, E::from(0));
  for (const auto code : network(silence)) CHECK(static_cast<float>(code) == 0);
}

}  // namespace tyne::test
