// Stateful layers, typed and as graphs. The expected values are those of Keras 3 or TensorFlow Lite 2.19
// for the same weights.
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

/// Random codes; as floats, those codes / 128; and as a bias, 32 times as much.
template <Element E, int... Dims>
constexpr Tensor<E, Dims...> noise(unsigned seed) {
  Tensor<E, Dims...> tensor{};
  for (E& value : tensor) {
    seed = seed * 1664525 + 1013904223;
    if constexpr (std::same_as<E, float>) {
      value = static_cast<float>(static_cast<std::int8_t>(seed >> 24)) / 128;
    } else if constexpr (std::same_as<E, std::int32_t>) {
      value = static_cast<std::int8_t>(seed >> 24) * 32;
    } else {
      value = E{static_cast<decltype(E::code)>(static_cast<std::int8_t>(seed >> 24))};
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

template <Element E, unsigned Seed, int... Dims>
constexpr auto fixed = noise<E, Dims...>(Seed);

using Hidden = QInt8<0.008F, 5>;
using Factor = QInt16<0.01F>;

constexpr auto int8_lstm = [](auto x) {
  return lstm<{}, Hidden>(fixed<Int8::Weight, 2, 12, 2>, fixed<Int8::Weight, 3, 12, 3>, fixed<std::int32_t, 4, 12>)(x);
};

constexpr auto hybrid_lstm = [](auto x) {
  return lstm<{.asymmetric_input = true}>(fixed<Int8::Weight, 2, 12, 2>, fixed<Int8::Weight, 3, 12, 3>,
                                          fixed<float, 4, 12>)(x);
};

constexpr ops::Recurrent every_option{.coupled_gates = true,
                                      .peephole = true,
                                      .layer_norm = true,
                                      .projection = true,
                                      .cell_clip = 0.5F,
                                      .gate_scales = {0, 0x1p-11F, 0x1p-11F, 0x1p-11F},
                                      .hidden_scale = 0.007F,
                                      .hidden_zero_point = -9};

template <Element Weight, Element Peep, Element Bias, Element Output>
constexpr auto full_lstm = [](auto x) {
  return lstm<every_option, Output>(fixed<Weight, 2, 9, 2>, fixed<Weight, 3, 9, 3>, fixed<Peep, 5, 6>,
                                    fixed<Peep, 6, 9>, fixed<Weight, 7, 3, 3>, fixed<Bias, 4, 9>)(x);
};
constexpr auto full_float_lstm = full_lstm<float, float, float, float>;
constexpr auto full_int8_lstm = full_lstm<Int8::Weight, Factor, std::int32_t, Hidden>;

constexpr auto float_rnn = [](auto x) {
  return rnn(fixed<float, 2, 3, 2>, fixed<float, 3, 3, 3>, fixed<float, 4, 3>)(x);
};

constexpr auto float_svdf = [](auto x) {
  return svdf<{.rank = 2}>(fixed<float, 2, 6, 2>, fixed<float, 3, 6, 4>, fixed<float, 4, 3>)(x);
};
constexpr auto int8_svdf = [](auto x) {
  return svdf<{.rank = 2, .memory_scale = 0.001F}, Int8::Output>(fixed<Int8::Weight, 2, 6, 2>, fixed<Factor, 3, 6, 4>,
                                                                 fixed<std::int32_t, 4, 3>)(x);
};

/// The last results are these floats, or these codes.
void check_last(const auto& all, const std::vector<float>& expected) {
  std::vector<float> last(expected.size());
  std::transform(all.end() - std::ssize(last), all.end(), last.begin(), []<Element E>(E value) -> float {
    if constexpr (QuantizedElement<E>) {
      return value.code;
    } else {
      return value;
    }
  });
  const Shape shape{static_cast<int>(expected.size())};
  check_agree(tensor_of(shape, last), tensor_of(shape, expected));
}

template <auto Definition, Element E = float>
void check_ends_with(const std::vector<float>& expected) {
  Network<Definition, Tensor<E, 1, 6, 2>> network;
  check_last(network(fixed<E, 1, 1, 6, 2>), expected);
}

template <auto Definition, Element E>
void check_sixth_step(const std::vector<float>& expected) {
  Network<Definition, Tensor<E, 1, 2>> network;
  const auto frame = [](int step) { return Tensor<E, 1, 2>{fixed<E, 1, 6, 2>(step, 0), fixed<E, 1, 6, 2>(step, 1)}; };
  for (int step = 0; step < 5; ++step) network(frame(step));
  check_last(network(frame(5)), expected);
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
    CHECK(allocations_in([&] { must(model.run()); }) == 0);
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

TEST_CASE("stateful layers give what TensorFlow Lite gives") {
  check_ends_with<int8_lstm, Int8::Input>({-82, 6, 26, 4, -7, -44, -82, 5, 22, 4, -34, -10, 1, -17, 0, -91, 5, 22});
  check_ends_with<full_int8_lstm, Int8::Input>({8, 4, -6, 9, 4, 17, 10, 3, 6, 10, 6, 20, 15, 9, 22, 13, 5, 9});
  check_ends_with<full_float_lstm>({0.07517737F, 0.04771412F, -0.13047445F});
  check_ends_with<hybrid_lstm>({-0.21491250F, 0.01941813F, -0.03147242F});
  check_ends_with<float_rnn>({0.99311572F, -0.93290222F, -0.97835493F});
  check_sixth_step<float_svdf, float>({0.62408829F, -0.65448856F, -1.04217863F});
  check_sixth_step<int8_svdf, Int8::Input>({-17, -48, -87});
}

TEST_CASE("an LSTM streams") { check_streams<lstm_of<19>, float>(); }
TEST_CASE("an int8 LSTM streams") { check_streams<int8_lstm, Int8::Input>(); }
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
